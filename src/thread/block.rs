//! A thread's state. Generated code keeps the address of the [`ThreadBlock`] in a register; Rust passes the [`Thread`].
//!
//! ```text
//! high   thread start, Rust frames
//!        Java frames, with Rust and native frames between them
//!        ---- overflow_limit: a Java frame below this is a StackOverflowError
//!        STACK_RESERVE, for natives, the runtime and throwing
//! low    guard page
//! ```

use std::cell::Cell;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::monitor::{self, LockStack, Waiter};
use super::signal_stack::SignalStack;
use super::{Delays, NativeStack, Parker, safepoint};
use crate::heap::{Handle, Mutator, Object, ReferenceCell};
use crate::memory::{Address, KB};
use crate::system;

/// Stack kept below the Java limit. `libnet.so` alone has 64 KB frames.
pub const STACK_RESERVE: usize = 128 * KB;

/// Says that a Java exception is pending in the thread. Only [`ThreadBlock::throw`] makes one.
#[derive(Debug)]
pub struct Throw(());

pub type Result<T> = std::result::Result<T, Throw>;

/// Where generated code last left for the runtime: the start of a stack walk. `frame` is null if there are no Java frames.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Anchor {
    pub frame: Address,
    pub return_address: Address,
    /// Where a trap saved the registers, by number.
    pub registers: Address,
}

#[derive(Default)]
#[repr(C)]
pub struct ThreadBlock {
    /// Prologues and loops call the runtime when the stack pointer is below this. It is `overflow_limit`, or the highest
    /// address while a safepoint is wanted.
    pub poll_limit: AtomicUsize,
    pub overflow_limit: usize,
    pub mutator: Mutator,
    pub anchor: Cell<Anchor>,
    /// The pending exception.
    pub exception: ReferenceCell,
    /// The `java.lang.Thread`.
    pub java_thread: ReferenceCell,
    /// The table through which generated code calls the runtime.
    pub runtime_functions: Cell<Address>,
    /// Where a trap goes on, once it has restored every register.
    pub resume_at: Cell<Address>,
    pub lock_stack: LockStack,
    /// False while the thread is blocked or in native code, and so touches no object.
    pub(super) running: AtomicBool,
    parker: Option<&'static Parker>,
    pub(super) waiter: Waiter,
    pub delays: Delays,
    /// The number by which Linux knows the thread.
    pub system_id: libc::pid_t,
    /// The array in which `ScopedValue` caches its look-ups.
    pub scoped_value_cache: ReferenceCell,
    pub native_stack: NativeStack,
    /// The interpreter frames that a deoptimisation is about to put on the stack.
    pub new_frames: Cell<Vec<u64>>,
    _signal_stack: Option<SignalStack>,
}

// SAFETY: other threads touch a block's plain cells only while the world is stopped.
unsafe impl Sync for ThreadBlock {}

/// The right to run Java code and touch objects on the current thread. Whatever takes it by `&mut` may reach a safepoint.
#[repr(transparent)]
pub struct Thread(&'static ThreadBlock, std::marker::PhantomData<*const ()>);

thread_local! {
    static CURRENT: Cell<Option<&'static ThreadBlock>> = const { Cell::new(None) };
}

/// The lowest address of the calling thread's stack.
fn stack_end() -> usize {
    let (mut start, mut size) = (std::ptr::null_mut(), 0);
    let mut attributes = std::mem::MaybeUninit::uninit();
    // SAFETY: `pthread_getattr_np` initialises the attributes before they are read.
    unsafe {
        assert_eq!(libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()), 0);
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    start as usize
}

impl Thread {
    /// Makes the calling OS thread a running Java thread. Its stack should be [`STACK_RESERVE`] larger than Java may use.
    pub fn attach() -> Thread {
        Thread::attach_with(Parker::lease())
    }

    /// As [`Thread::attach`], with a parker that others may have been signalling already.
    pub fn attach_with(parker: &'static Parker) -> Thread {
        let overflow_limit = stack_end() + STACK_RESERVE;
        let block = ThreadBlock {
            poll_limit: AtomicUsize::new(overflow_limit),
            overflow_limit,
            parker: Some(parker),
            system_id: system::thread_id(),
            _signal_stack: Some(SignalStack::install()),
            ..Default::default()
        };
        let mut thread = Thread(Box::leak(Box::new(block)), std::marker::PhantomData);
        CURRENT.set(Some(thread.0));
        safepoint::register(&mut thread);
        thread
    }

    /// Ends this thread's life as a Java thread.
    ///
    /// # Safety
    /// No other thread holds a reference to its block.
    pub unsafe fn detach(mut self) {
        monitor::release_all(&self);
        safepoint::unregister(&mut self);
        self.parker().give_back();
        CURRENT.set(None);
        // SAFETY: `attach` leaked the box, and nothing refers to it now.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(self.0).cast_mut()) });
    }

    /// The calling thread, if it is attached, for entries from native code.
    ///
    /// # Safety
    /// Any other `Thread` of this OS thread is mutably borrowed by a call that is still in progress.
    #[inline]
    pub unsafe fn current() -> Option<Thread> {
        CURRENT.get().map(|block| Thread(block, std::marker::PhantomData))
    }

    /// The block, which lasts until the thread detaches.
    #[inline]
    pub fn block(&self) -> &'static ThreadBlock {
        self.0
    }

    /// Runs `body`, then frees the local handles that it made.
    #[inline]
    pub fn scope<T>(&mut self, body: impl FnOnce(&mut Thread) -> T) -> T {
        let count = self.handle_count();
        let result = body(self);
        self.truncate_handles(count);
        result
    }

    /// As [`Thread::scope`], but the handle that `body` returns survives.
    pub fn scope_returning(&mut self, body: impl FnOnce(&mut Thread) -> Result<Handle>) -> Result<Handle> {
        let result = self.scope(body)?;
        Ok(self.handle(result.get(self)))
    }
}

impl Deref for Thread {
    type Target = ThreadBlock;

    #[inline]
    fn deref(&self) -> &ThreadBlock {
        self.0
    }
}

impl Deref for ThreadBlock {
    type Target = Mutator;

    #[inline]
    fn deref(&self) -> &Mutator {
        &self.mutator
    }
}

impl ThreadBlock {
    /// What other threads signal to unpark or interrupt this one. It outlasts the thread.
    #[inline]
    pub fn parker(&self) -> &'static Parker {
        self.parker.expect("an attached thread has a parker")
    }

    /// Makes `exception` the pending one.
    pub fn throw(&self, exception: Object) -> Throw {
        self.exception.set(Some(exception));
        Throw(())
    }

    /// Takes the pending exception, so that none is pending.
    pub fn catch(&self, _pending: Throw) -> Handle {
        let exception = self.handle(self.exception.get(self).expect("a throw leaves an exception pending"));
        self.exception.set(None);
        exception
    }

    /// Fails if an exception is pending.
    #[inline]
    pub fn check_exception(&self) -> Result<()> {
        if self.exception.address().is_null() { Ok(()) } else { Err(Throw(())) }
    }

    /// Whether Rust code that recurses should throw `StackOverflowError` rather than go deeper.
    pub fn is_stack_exhausted(&self) -> bool {
        let here = 0u8;
        Address::of(&here).0 < self.overflow_limit - STACK_RESERVE / 4
    }

    /// Shows the collector every cell through which this thread holds an object, each once. Some may be null.
    pub fn for_each_root(&self, mut visit: impl FnMut(&ReferenceCell)) {
        self.lock_stack.for_each(&mut visit);
        self.handles()
            .chain([&self.exception, &self.java_thread, &self.scoped_value_cache, &self.waiter.object])
            .for_each(&mut visit);
        self.for_each_frame_reference(&mut visit);
    }
}
