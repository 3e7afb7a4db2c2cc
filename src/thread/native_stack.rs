//! The native method stack. Its frames are C's own, on the thread's one stack; this is what the VM keeps beside them.
//!
//! JNI's local references are local handles, so a frame of them is a handle scope. A deleted reference's cell goes on a free
//! list, of which each frame owns the top part, and so a loop that deletes what it makes needs no more room.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;

use super::Thread;
use crate::heap::{Handle, Object, ReferenceCell};
use crate::memory::Address;

/// What a `JNIEnv` pointer points to.
#[derive(Default)]
#[repr(C)]
pub struct NativeStack {
    /// JNI's function table.
    pub functions: Cell<Address>,
    current: Cell<NativeFrame>,
    /// Whether either list may have entries. Most native code needs neither.
    is_used: Cell<bool>,
    free: RefCell<Vec<Address>>,
    /// For each open `PushLocalFrame`, the handle count and the `free_floor` before it.
    pushed: RefCell<Vec<(usize, u32)>>,
}

/// The state of the innermost call of native code.
#[derive(Clone, Copy, Default)]
struct NativeFrame {
    free_floor: u32,
    pushed_floor: u32,
}

impl NativeStack {
    /// Returns the frame that was current.
    fn open_frame(&self) -> NativeFrame {
        let (free_floor, pushed_floor) = (self.free.borrow().len() as u32, self.pushed.borrow().len() as u32);
        self.current.replace(NativeFrame { free_floor, pushed_floor })
    }

    fn close_frame(&self, outer: NativeFrame) {
        let NativeFrame { free_floor, pushed_floor } = self.current.replace(outer);
        self.free.borrow_mut().truncate(free_floor as usize);
        self.pushed.borrow_mut().truncate(pushed_floor as usize);
        self.is_used.set(free_floor != 0 || pushed_floor != 0);
    }
}

impl Thread {
    /// Runs native code, which may call back. The caller's handle scope frees the local references that it leaves.
    #[inline]
    pub fn in_native<T>(&mut self, code: impl FnOnce() -> T) -> T {
        let stack = &self.block().native_stack;
        let outer = if stack.is_used.get() { stack.open_frame() } else { NativeFrame::default() };
        let result = self.blocked(code);
        if stack.is_used.get() {
            stack.close_frame(outer);
        }
        result
    }

    /// Runs the VM's code for native code that has called back.
    #[inline]
    pub fn out_of_native<T>(&mut self, body: impl FnOnce(&mut Thread) -> T) -> T {
        self.leave_blocked();
        let result = body(self);
        self.enter_blocked();
        result
    }

    /// False in native code, unless it was called without leaving the running state.
    pub fn is_running(&self) -> bool {
        self.running.load(Relaxed)
    }

    #[inline]
    pub fn new_local_reference(&self, object: Object) -> Handle {
        let mut free = self.native_stack.free.borrow_mut();
        if free.len() > self.native_stack.current.get().free_floor as usize
            && let Some(cell) = free.pop()
        {
            // SAFETY: a cell leaves the free list when its frame ends.
            let cell = unsafe { cell.as_ref::<ReferenceCell>() };
            cell.set(Some(object));
            return cell.handle().expect("the cell was just set");
        }
        self.handle(object)
    }

    /// `reference` came from [`Thread::new_local_reference`], in a frame that is still open.
    #[inline]
    pub fn delete_local_reference(&self, reference: Handle) {
        reference.cell().set(None);
        self.native_stack.is_used.set(true);
        self.native_stack.free.borrow_mut().push(Address::of(reference.cell()));
    }

    pub fn push_local_frame(&self) {
        let (stack, frame) = (&self.native_stack, self.native_stack.current.get());
        stack.is_used.set(true);
        stack.pushed.borrow_mut().push((self.handle_count(), frame.free_floor));
        stack.current.set(NativeFrame { free_floor: stack.free.borrow().len() as u32, ..frame });
    }

    /// Does nothing if the current native call has pushed no frame.
    pub fn pop_local_frame(&self) {
        let (stack, frame) = (&self.native_stack, self.native_stack.current.get());
        let mut pushed = stack.pushed.borrow_mut();
        if pushed.len() > frame.pushed_floor as usize
            && let Some((handle_count, free_floor)) = pushed.pop()
        {
            self.truncate_handles(handle_count);
            stack.free.borrow_mut().truncate(frame.free_floor as usize);
            stack.current.set(NativeFrame { free_floor, ..frame });
        }
    }
}
