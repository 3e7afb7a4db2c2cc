//! `StackWalker`. The first native notes the frames below it and calls back into the library, which takes them in
//! batches. The library knows the walk by its address, and gives that up before the first native returns.

use std::vec;

use crate::heap::Handle;
use crate::jdk::natives::{nothing, yes};
use crate::jdk::release::{StackWalkProtocol, release};
use crate::method_area::{ClassFlags, MethodFlags};
use crate::runtime::exceptions::throw;
use crate::runtime::{method_handles, strings};
use crate::thread::{JavaFrame, Result, Thread};
use crate::{call_virtual, field};

const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";
const FRAME: &str = "java/lang/StackFrameInfo";
const CLASS_FRAME: &str = "java/lang/ClassFrameInfo";

/// The bits of a walk's mode.
const CLASSES_ONLY: i32 = 0x2;
const FINDS_CALLER: i32 = 0x4;
const SHOWS_HIDDEN: i32 = 0x20;

natives! {
    "java/lang/StackStreamFactory" {
        "checkStackWalkModes" => yes,
    }
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk" ("(JIII[Ljava/lang/Object;)Ljava/lang/Object;") => walk,
        "callStackWalk" => |thread: &mut Thread, walker, mode, skip, _scope: Option<Handle>, _continuation: Option<Handle>, size, start, buffer| {
            walk(thread, walker, mode, skip, size, start, buffer)
        },
        "fetchStackFrames" ("(JJII[Ljava/lang/Object;)I") => fetch,
        "fetchStackFrames" => |thread: &mut Thread, walker, mode, anchor, _last_batch: i32, size, start, buffer| {
            fetch(thread, walker, mode, anchor, size, start, buffer)
        },
        "setContinuation" => nothing,
    }
    "java/lang/StackFrameInfo" {
        "expandStackFrameInfo" => expand,
    }
}

type Frames = vec::IntoIter<JavaFrame>;

fn is_walkers_own(frame: &JavaFrame) -> bool {
    let class = frame.method.class();
    class.flags.contains(ClassFlags::BOOT)
        && (class.name == b"java/lang/StackWalker" || class.name.starts_with(b"java/lang/StackStreamFactory$"))
}

fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i32,
    skip: i32,
    size: i32,
    start: i32,
    buffer: Handle,
) -> Result<Option<Handle>> {
    let shows_hidden = mode & (SHOWS_HIDDEN | FINDS_CALLER) == SHOWS_HIDDEN;
    let frames = thread.frames().skip_while(is_walkers_own).skip(skip as usize);
    let frames: Vec<_> =
        frames.filter(|frame| shows_hidden || !frame.method.flags.contains(MethodFlags::HIDDEN)).collect();
    if mode & FINDS_CALLER != 0
        && let Some(asker) = frames.first().filter(|frame| frame.method.flags.contains(MethodFlags::CALLER_SENSITIVE))
    {
        let message = format!("StackWalker::getCallerClass called from @CallerSensitive {}", asker.method.short_name());
        return Err(throw(thread, "java/lang/UnsupportedOperationException", message));
    }
    let mut frames: Frames = frames.into_iter();
    let count = fill_batch(thread, &mut frames, mode, size, start, buffer)?;
    let anchor = &raw mut frames as i64;
    let descriptor = "(JIIII)Ljava/lang/Object;";
    Ok(call_virtual!(thread, WALKER, "doStackWalk", descriptor, walker, anchor, skip, count, start, start + count)?
        .reference())
}

fn fetch(
    thread: &mut Thread,
    _walker: Handle,
    mode: i32,
    anchor: i64,
    size: i32,
    start: i32,
    buffer: Handle,
) -> Result<i32> {
    // SAFETY: the library checks that the walk is open and is this thread's, so `walk` is still below on the stack.
    let frames = unsafe { &mut *(anchor as *mut Frames) };
    let count = fill_batch(thread, frames, mode, size, start, buffer)?;
    Ok(if release().stack_walk == StackWalkProtocol::MemberNames { start + count } else { count })
}

/// Returns how many frames it described.
fn fill_batch(
    thread: &mut Thread,
    frames: &mut Frames,
    mode: i32,
    size: i32,
    start: i32,
    buffer: Handle,
) -> Result<i32> {
    let protocol = release().stack_walk;
    let end = if protocol == StackWalkProtocol::MemberNames { start + size } else { size };
    let mut count = 0;
    for (index, frame) in (start as usize..end as usize).zip(frames) {
        let classes_only = mode & CLASSES_ONLY != 0;
        if protocol == StackWalkProtocol::MemberNames && classes_only {
            buffer.get(thread).set_element(index, Some(frame.method.class().mirror().get(thread)));
        } else {
            thread.scope(|thread| {
                let info = thread.handle(buffer.get(thread).element(index).expect("the library fills its buffer"));
                match protocol {
                    StackWalkProtocol::MemberNames => describe_by_member_name(thread, info, frame),
                    StackWalkProtocol::ResolvedMethods => describe_by_method(thread, info, frame, classes_only),
                }
            })?;
        }
        count += 1;
    }
    Ok(count)
}

fn describe_by_member_name(thread: &mut Thread, info: Handle, frame: JavaFrame) -> Result<()> {
    info.get(thread).set(field!(FRAME, "bci"), i32::from(frame.bci));
    let member = info.get(thread).reference(field!(FRAME, "memberName")).expect("a frame is made with a member name");
    let member = thread.handle(member);
    method_handles::init_member_name(thread, member, frame.method)
}

fn describe_by_method(thread: &mut Thread, info: Handle, frame: JavaFrame, class_only: bool) -> Result<()> {
    /// `MemberName`'s flags.
    const MARKS: [(MethodFlags, i32); 2] = [(MethodFlags::CALLER_SENSITIVE, 1 << 20), (MethodFlags::HIDDEN, 1 << 22)];
    let method = frame.method;
    let subject = if class_only {
        method.class().mirror()
    } else {
        info.get(thread).set(field!(FRAME, "bci"), i32::from(frame.bci));
        method_handles::resolved_method_name(thread, method)?
    };
    let marks = MARKS.iter().filter(|(flag, _)| method.flags.contains(*flag)).map(|(_, mark)| mark).sum::<i32>();
    let (info, flags) = (info.get(thread), field!(CLASS_FRAME, "flags"));
    info.set_reference(field!(CLASS_FRAME, "classOrMemberName"), Some(subject.get(thread)));
    info.set(flags, info.get::<i32>(flags) & !0xFF_FFFF | marks | i32::from(method.access.bits()));
    Ok(())
}

fn expand(thread: &mut Thread, info: Handle) -> Result<()> {
    let subject = info.get(thread).reference(field!(CLASS_FRAME, "classOrMemberName"));
    let method = method_handles::target_of(subject.expect("a frame that was walked has a method"));
    for (offset, text) in [(field!(FRAME, "name"), method.name()), (field!(FRAME, "type"), method.descriptor())] {
        let text = strings::interned(thread, text)?;
        info.get(thread).exchange_reference(offset, None, Some(text.get(thread)));
    }
    Ok(())
}
