//! How a Java thread begins and ends: started from Java, attached from native code, or made as the first.

use std::ffi::c_void;
use std::io::{self, Write};

use super::{HOLDER, THREAD, current, held, holder, registry, release, services, set_parker};
use crate::events::{self, Event};
use crate::flags::flags;
use crate::heap::{Handle, Object};
use crate::memory::{self, KB, PAGE_SIZE};
use crate::method_area::{Link, Root};
use crate::runtime::call::call;
use crate::runtime::exceptions::{throw, throw_without_message};
use crate::runtime::loading::boot_loader;
use crate::runtime::{objects, strings};
use crate::thread::{Parker, Result, STACK_RESERVE, Status, THREAD_FIELDS, Thread, ThreadFields, monitor};
use crate::{call_virtual, class, construct, field, method};

const GROUP: &str = "java/lang/ThreadGroup";
const NORMAL_PRIORITY: i32 = 5;

/// A request for less gets this much, so that the thread can run the library's code.
const SMALLEST_STACK: usize = 64 * KB;

bromo_arch::kept! { static MAIN_GROUP: Link<Root> = Link::null(); }

/// Starts an OS thread with room for `stack_size` bytes of Java frames. Rust's own threads won't do: when the system is
/// out of mappings, they start, and then panic for want of a signal stack.
pub fn spawn(stack_size: usize, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    type Body = Box<dyn FnOnce() + Send>;
    extern "C" fn begin(body: *mut c_void) -> *mut c_void {
        // SAFETY: this thread alone was given the box.
        unsafe { Box::from_raw(body.cast::<Body>())() };
        std::ptr::null_mut()
    }
    let size = stack_size.clamp(SMALLEST_STACK, isize::MAX as usize / 2) + STACK_RESERVE;
    memory::check_room_for_stack(size)?;
    let body = Box::into_raw(Box::<Body>::new(Box::new(body)));
    // SAFETY: the attributes are initialised before use, and the box is freed here only if no thread has it.
    unsafe {
        let (mut attributes, mut id) = std::mem::zeroed();
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, size.next_multiple_of(PAGE_SIZE));
        libc::pthread_attr_setdetachstate(&mut attributes, libc::PTHREAD_CREATE_DETACHED);
        let error = libc::pthread_create(&mut id, &attributes, begin, body.cast());
        libc::pthread_attr_destroy(&mut attributes);
        if error != 0 {
            drop(Box::from_raw(body));
            return Err(io::Error::from_raw_os_error(error));
        }
    }
    Ok(())
}

/// Makes the thread groups, and the object of the main thread.
pub fn create_first(thread: &mut Thread) -> Result<()> {
    let system = construct!(thread, GROUP, "()V")?;
    let name = strings::from_str(thread, "main")?;
    let main = construct!(thread, GROUP, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", system, name)?;
    MAIN_GROUP.publish(boot_loader().arena.new_root()).set(Some(main.get(thread)));

    class!(thread, THREAD)?;
    let holder =
        release().has_thread_holder.then(|| class!(thread, HOLDER).map(|_| field!(THREAD, "holder"))).transpose()?;
    THREAD_FIELDS.get_or_init(|| ThreadFields {
        holder,
        status: held!("threadStatus"),
        interrupted: field!(THREAD, "interrupted"),
    });
    make_object(thread, Some(name), main, false)
}

fn main_group(thread: &Thread) -> Object<'_> {
    MAIN_GROUP.get().and_then(|root| root.get(thread)).expect("the first thread made the groups")
}

/// Makes a daemon in the system group of one of the VM's own threads, unless it is a Java thread already.
pub fn adopt_as_service(thread: &mut Thread, name: &[u8]) -> Result<()> {
    if thread.java_thread.handle().is_some() {
        return Ok(());
    }
    let group = main_group(thread).reference(field!(GROUP, "parent")).map(|group| thread.handle(group));
    adopt(thread, Some(name), group, true)
}

/// Makes a Java thread of one that has just attached. The defaults are a numbered name and the main group.
pub fn adopt(thread: &mut Thread, name: Option<&[u8]>, group: Option<Handle>, is_daemon: bool) -> Result<()> {
    let name = name.map(|name| strings::from_modified_utf8(thread, name)).transpose()?;
    let group = group.unwrap_or_else(|| thread.handle(main_group(thread)));
    make_object(thread, name, group, is_daemon)?;
    if release().groups_list_threads {
        call_virtual!(thread, GROUP, "add", "(Ljava/lang/Thread;)V", group, current(thread)).inspect_err(|_| {
            expire(current(thread).get(thread));
        })?;
    }
    Ok(())
}

/// Gives a running thread its object, whose constructor already sees it as the current thread.
fn make_object(thread: &mut Thread, name: Option<Handle>, group: Handle, is_daemon: bool) -> Result<()> {
    let class = class!(thread, THREAD)?;
    let object = objects::new_instance(thread, class)?;
    if !release().has_thread_holder {
        // The constructor copies the priority from the current thread.
        object.get(thread).set(field!(THREAD, "priority"), NORMAL_PRIORITY);
    }
    let former = thread.java_thread.get(thread).map(|former| thread.handle(former));
    thread.java_thread.set(Some(object.get(thread)));
    let constructor = match name {
        Some(_) => method!(thread, THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"),
        None => method!(thread, THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"),
    };
    let constructed = constructor.and_then(|method| call(thread, method, &[object.into(), group.into(), name.into()]));
    constructed.inspect_err(|_| thread.java_thread.set(former.map(|former| former.get(thread))))?;
    holder(object.get(thread)).set(held!("daemon"), u8::from(is_daemon));
    come_alive(object.get(thread), thread.parker());
    Ok(())
}

pub(super) fn come_alive(java_thread: Object, parker: &'static Parker) {
    holder(java_thread).set(held!("threadStatus"), Status::Runnable as i32);
    set_parker(java_thread, Some(parker));
    registry::add(java_thread);
}

fn expire(java_thread: Object) {
    set_parker(java_thread, None);
    registry::remove(java_thread);
}

/// `Thread.start`.
pub(super) fn start(thread: &mut Thread, java_thread: Handle) -> Result<()> {
    let object = java_thread.get(thread);
    if super::status(object) != 0 {
        return Err(throw_without_message(thread, "java/lang/IllegalThreadStateException"));
    }
    if services::is_service(object) {
        services::start(object);
        return Ok(());
    }
    let requested = usize::try_from(holder(object).get::<i64>(held!("stackSize"))).ok().filter(|&size| size > 0);
    let (id, parker) = (super::id(object), Parker::lease());
    come_alive(object, parker);
    if launch(id, parker, requested, || ()).is_ok() {
        return Ok(());
    }
    expire(object);
    holder(object).set(held!("threadStatus"), 0);
    parker.give_back();
    let message = "unable to create native thread: possibly out of memory or process/resource limits reached";
    Err(throw(thread, "java/lang/OutOfMemoryError", message))
}

/// Gives a thread that has come alive its OS thread, which calls `attached` before it runs any Java code.
pub(super) fn launch(id: i64, parker: &'static Parker, stack_size: Option<usize>, attached: fn()) -> io::Result<()> {
    spawn(stack_size.unwrap_or_else(|| flags().thread_stack_size()), move || run(id, parker, attached))
}

fn run(id: i64, parker: &'static Parker, attached: fn()) {
    let mut thread = Thread::attach_with(parker);
    let object = registry::find(&thread, id).expect("a started thread is listed");
    thread.java_thread.set(Some(object));
    set_native_name(&super::name(object));
    attached();
    // What it throws stays pending, for `end` to report.
    let _ = thread.scope(|thread| call_virtual!(thread, THREAD, "run", "()V", current(thread)));
    exit(thread);
}

/// Names the calling OS thread, for tools such as `top`.
pub(super) fn set_native_name(name: &str) {
    events::publish(Event::ThreadNamed(name));
    let mut text = [0u8; 16];
    text[..15].iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
    // SAFETY: the text ends in a zero.
    unsafe { libc::prctl(libc::PR_SET_NAME, text.as_ptr()) };
}

/// Ends a Java thread, on its own OS thread. A pending exception is reported as uncaught.
pub fn exit(mut thread: Thread) {
    if thread.java_thread.handle().is_some() {
        end(&mut thread);
    }
    // SAFETY: other threads reach a block only while the world is stopped.
    unsafe { thread.detach() };
}

/// Reports a pending exception, lets the library clean up, and wakes those that join this thread.
pub fn end(thread: &mut Thread) {
    thread.scope(|thread| {
        let object = current(thread);
        if let Err(thrown) = thread.check_exception() {
            let exception = thread.catch(thrown);
            report_uncaught(thread, exception);
        }
        if let Err(thrown) = call_virtual!(thread, THREAD, "exit", "()V", object) {
            thread.catch(thrown);
        }
        monitor::release_all(thread);
        monitor::enter(thread, object);
        thread.set_status(Status::Terminated);
        let object = object.get(thread);
        expire(object);
        monitor::notify_all(thread, object).and_then(|()| monitor::exit(thread, object)).expect("the lock is held");
    });
}

fn report_uncaught(thread: &mut Thread, exception: Handle) {
    let (object, descriptor) = (current(thread), "(Ljava/lang/Throwable;)V");
    if let Err(thrown) = call_virtual!(thread, THREAD, "dispatchUncaughtException", descriptor, object, exception) {
        let (class, name) = (thread.catch(thrown).get(thread).class().java_name(), super::name(object.get(thread)));
        let _ = writeln!(
            io::stderr(),
            "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""
        );
    }
}
