//! The `JNIEnv` function table. Its layout comes from `jni-sys`, and compilation fails if a place is left empty.

use std::mem::offset_of;

use jni_sys::JNINativeInterface__24 as Interface;

use super::calls::{New, Nonvirtual, Static, Virtual, Void, family};
use super::{arrays, classes, exceptions, invocation, linking, objects, references, strings};
use crate::jdk::reflect;
use crate::memory::Address;
use crate::thread::Thread;

#[repr(transparent)]
pub struct Table<const LENGTH: usize>(pub [*const (); LENGTH]);

// SAFETY: the pointers are to functions.
unsafe impl<const LENGTH: usize> Sync for Table<LENGTH> {}

const PLACE: usize = size_of::<*const ()>();
const LENGTH: usize = size_of::<Interface>() / PLACE;

/// The thread's `JNIEnv`.
#[inline]
pub fn environment(thread: &Thread) -> Address {
    thread.native_stack.functions.set(Address::of(&FUNCTIONS));
    Address::of(&thread.native_stack)
}

/// An entry fills the place of one name, or those of a range of names. After `=>` comes a typed function, and after `=`
/// an array of C functions, which repeats. The entries come in the table's order.
macro_rules! table {
    ($($first:ident $(..= $last:ident)? $(=> $typed:expr,)? $(= $raw:expr,)?)*) => {{
        let mut table = [std::ptr::null(); LENGTH];
        let mut next = offset_of!(Interface, GetVersion) / PLACE;
        $(
            let first = offset_of!(Interface, $first) / PLACE;
            let names = [first $(, offset_of!(Interface, $last) / PLACE)?];
            let functions = $([adapt!($typed)])? $($raw)?;
            assert!(next == first);
            while next <= names[names.len() - 1] {
                table[next] = functions[(next - first) % functions.len()];
                next += 1;
            }
        )*
        assert!(next == LENGTH);
        Table(table)
    }};
}

static FUNCTIONS: Table<LENGTH> = table! {
    GetVersion => classes::version,
    DefineClass => classes::define,
    FindClass => classes::find,
    FromReflectedMethod => classes::from_reflected_method,
    FromReflectedField => classes::from_reflected_field,
    ToReflectedMethod => classes::to_reflected_method,
    GetSuperclass => classes::superclass,
    IsAssignableFrom => classes::is_assignable_from,
    ToReflectedField => classes::to_reflected_field,
    Throw => exceptions::throw_object,
    ThrowNew => exceptions::throw_new,
    ExceptionOccurred => exceptions::occurred,
    ExceptionDescribe = [exceptions::describe as *const ()],
    ExceptionClear => exceptions::clear,
    FatalError => exceptions::fatal_error,
    PushLocalFrame => references::push_local_frame,
    PopLocalFrame => references::pop_local_frame,
    NewGlobalRef => references::new_global,
    DeleteGlobalRef => references::delete_global,
    DeleteLocalRef => references::delete_local,
    IsSameObject => references::is_same_object,
    NewLocalRef => references::new_local,
    EnsureLocalCapacity => references::ensure_local_capacity,
    AllocObject => reflect::calls::instantiate,
    NewObject..=NewObjectA = family::<New>(),
    GetObjectClass => objects::class_of,
    IsInstanceOf => objects::is_instance_of,
    GetMethodID => classes::method_id::<false>,
    CallObjectMethod..=CallDoubleMethodA = family::<Virtual>(),
    CallVoidMethod..=CallVoidMethodA = family::<Void<Virtual>>(),
    CallNonvirtualObjectMethod..=CallNonvirtualDoubleMethodA = family::<Nonvirtual>(),
    CallNonvirtualVoidMethod..=CallNonvirtualVoidMethodA = family::<Void<Nonvirtual>>(),
    GetFieldID => classes::field_id::<false>,
    GetObjectField..=GetDoubleField => objects::get_field,
    SetObjectField..=SetDoubleField => objects::set_field,
    GetStaticMethodID => classes::method_id::<true>,
    CallStaticObjectMethod..=CallStaticDoubleMethodA = family::<Static>(),
    CallStaticVoidMethod..=CallStaticVoidMethodA = family::<Void<Static>>(),
    GetStaticFieldID => classes::field_id::<true>,
    GetStaticObjectField..=GetStaticDoubleField => objects::get_static,
    SetStaticObjectField..=SetStaticDoubleField => objects::set_static,
    NewString => strings::new,
    GetStringLength => strings::length,
    GetStringChars => strings::get_chars,
    ReleaseStringChars => objects::free_copy,
    NewStringUTF => strings::new_utf,
    GetStringUTFLength => strings::utf_length,
    GetStringUTFChars => strings::get_utf_chars,
    ReleaseStringUTFChars => objects::free_copy,
    GetArrayLength => arrays::length,
    NewObjectArray => arrays::new_object,
    GetObjectArrayElement => arrays::element,
    SetObjectArrayElement => arrays::set_element,
    NewBooleanArray => arrays::new_primitive::<b'Z'>,
    NewByteArray => arrays::new_primitive::<b'B'>,
    NewCharArray => arrays::new_primitive::<b'C'>,
    NewShortArray => arrays::new_primitive::<b'S'>,
    NewIntArray => arrays::new_primitive::<b'I'>,
    NewLongArray => arrays::new_primitive::<b'J'>,
    NewFloatArray => arrays::new_primitive::<b'F'>,
    NewDoubleArray => arrays::new_primitive::<b'D'>,
    GetBooleanArrayElements..=GetDoubleArrayElements => arrays::get_elements,
    ReleaseBooleanArrayElements..=ReleaseDoubleArrayElements => arrays::release_elements,
    GetBooleanArrayRegion..=GetDoubleArrayRegion => arrays::get_region,
    SetBooleanArrayRegion..=SetDoubleArrayRegion => arrays::set_region,
    RegisterNatives => linking::register,
    UnregisterNatives => linking::unregister,
    MonitorEnter => objects::monitor_enter,
    MonitorExit => objects::monitor_exit,
    GetJavaVM => invocation::get_java_vm,
    GetStringRegion => strings::get_region,
    GetStringUTFRegion => strings::get_utf_region,
    GetPrimitiveArrayCritical => arrays::get_critical,
    ReleasePrimitiveArrayCritical => arrays::release_critical,
    GetStringCritical => strings::get_chars,
    ReleaseStringCritical => objects::free_copy,
    NewWeakGlobalRef => references::new_weak,
    DeleteWeakGlobalRef => references::delete_global,
    ExceptionCheck = [exceptions::check as *const ()],
    NewDirectByteBuffer => objects::new_direct_buffer,
    GetDirectBufferAddress => objects::direct_buffer_address,
    GetDirectBufferCapacity => objects::direct_buffer_capacity,
    GetObjectRefType => references::kind,
    GetModule => classes::module,
    IsVirtualThread => objects::is_virtual_thread,
    GetStringUTFLengthAsLong => strings::long_utf_length,
};
