//! Stack traces, and the messages of `NullPointerException`.

use crate::bytecode::null_message::null_message;
use crate::field;
use crate::flags::flags;
use crate::heap::Handle;
use crate::optional_field;
use crate::runtime::exceptions::throw_null_pointer;
use crate::runtime::{backtrace, method_handles, strings};
use crate::thread::{JavaFrame, Result, Thread};

natives! {
    "java/lang/Throwable" {
        "fillInStackTrace" => |thread: &mut Thread, this: Handle| backtrace::fill_in(thread, this).map(|()| this),
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElements" ("([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V") => describe_throwable,
        "initStackTraceElements" => describe_record,
        "initStackTraceElement" => describe_walked_frame,
    }
    "java/lang/NullPointerException" {
        "getExtendedNPEMessage" => explain_null,
    }
}

fn describe_throwable(thread: &mut Thread, elements: Handle, throwable: Handle) -> Result<()> {
    let record = throwable.get(thread).reference(field!("java/lang/Throwable", "backtrace"));
    describe_record(thread, elements, record.map(|record| thread.handle(record)))
}

fn describe_record(thread: &mut Thread, elements: Handle, record: Option<Handle>) -> Result<()> {
    let frames = record.map(|record| backtrace::recorded_frames(record.get(thread))).unwrap_or_default();
    let length = elements.get(thread).length();
    frames.into_iter().take(length).enumerate().try_for_each(|(index, frame)| {
        thread.scope(|thread| {
            let element = elements.get(thread).element(index).map(|element| thread.handle(element));
            let element = element.ok_or_else(|| throw_null_pointer(thread))?;
            backtrace::fill_element(thread, element, frame)
        })
    })
}

fn describe_walked_frame(thread: &mut Thread, element: Handle, info: Handle) -> Result<()> {
    const FRAME: &str = "java/lang/StackFrameInfo";
    let info = info.get(thread);
    let method = match optional_field!(FRAME, "memberName") {
        Some(member) => info.reference(member).and_then(method_handles::method_of),
        None => info.reference(field!("java/lang/ClassFrameInfo", "classOrMemberName")).map(method_handles::target_of),
    };
    let bci = info.get::<i32>(field!(FRAME, "bci")) as u16;
    let method = method.ok_or_else(|| throw_null_pointer(thread))?;
    backtrace::fill_element(thread, element, JavaFrame { method, bci })
}

fn explain_null(thread: &mut Thread, this: Handle) -> Result<Option<Handle>> {
    let origin = backtrace::origin(this.get(thread)).filter(|_| flags().show_code_details_in_exception_messages);
    let message = origin.and_then(|JavaFrame { method, bci }| {
        let code = method.attributes().code()?;
        null_message(method.class().pool(), &code, method.descriptor(), method.is_static(), bci.into())
    });
    message.map(|message| strings::from_str(thread, &message)).transpose()
}
