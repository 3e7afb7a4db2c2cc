//! `Method.invoke` and `Constructor.newInstance`, until the library has generated an accessor of its own.

use smallvec::SmallVec;

use super::conversion::widen;
use super::members::{CONSTRUCTOR, METHOD};
use super::{illegal_argument, method_of};
use crate::classfile::{AccessFlags, BasicType, MethodDescriptor};
use crate::heap::{Handle, Object};
use crate::method_area::{Class, ClassFlags};
use crate::runtime::call::{Value, call};
use crate::runtime::exceptions::{throw, throw_null_pointer, throw_without_message};
use crate::runtime::initialization::initialize;
use crate::runtime::{objects, resolve};
use crate::thread::{Result, Thread, Throw};
use crate::{construct, field};

natives! {
    "jdk/internal/reflect/NativeMethodAccessorImpl" | "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor" {
        "invoke0" => invoke,
    }
    "jdk/internal/reflect/NativeConstructorAccessorImpl"
    | "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor" {
        "newInstance0" => new_instance,
    }
}

type Arguments = SmallVec<[Value; 8]>;

fn invoke(
    thread: &mut Thread,
    object: Handle,
    receiver: Option<Handle>,
    given: Option<Handle>,
) -> Result<Option<Handle>> {
    let mut method = method_of(object.get(thread));
    initialize(thread, method.class())?;
    let mut arguments = Arguments::new();
    if !method.is_static() {
        let receiver = receiver.ok_or_else(|| throw_null_pointer(thread))?;
        let class = receiver.get(thread).class();
        if !class.is_subtype_of(method.class()) {
            return Err(illegal_argument(thread, "object is not an instance of declaring class"));
        }
        method = resolve::select(thread, class, method).map_err(|thrown| wrap(thread, thrown))?;
        arguments.push(receiver.into());
    }
    convert_arguments(thread, object, field!(METHOD, "parameterTypes"), given, &mut arguments)?;
    let result = call(thread, method, &arguments).map_err(|thrown| wrap(thread, thrown))?;
    match MethodDescriptor(method.descriptor()).result().basic {
        BasicType::Reference | BasicType::Void => Ok(result.reference()),
        primitive => objects::boxed(thread, primitive, result.bits()).map(Some),
    }
}

fn new_instance(thread: &mut Thread, constructor: Handle, given: Option<Handle>) -> Result<Handle> {
    let method = method_of(constructor.get(thread));
    let object = instantiate(thread, method.class())?;
    let mut arguments = Arguments::from_slice(&[object.into()]);
    convert_arguments(thread, constructor, field!(CONSTRUCTOR, "parameterTypes"), given, &mut arguments)?;
    call(thread, method, &arguments).map_err(|thrown| wrap(thread, thrown))?;
    Ok(object)
}

/// As the instruction `new`, but with the checked exceptions of reflection.
pub(in crate::jdk) fn instantiate(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    if class.is_array() || class.access.intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) {
        return Err(throw(thread, "java/lang/InstantiationException", class.java_name()));
    }
    if class.name == b"java/lang/Class" {
        return Err(throw(thread, "java/lang/IllegalAccessException", class.java_name()));
    }
    objects::new_instance(thread, class)
}

/// `types` is the offset of the parameter types in `executable`.
fn convert_arguments(
    thread: &mut Thread,
    executable: Handle,
    types: usize,
    given: Option<Handle>,
    arguments: &mut Arguments,
) -> Result<()> {
    let types = executable.get(thread).reference(types).expect("an executable has parameter types");
    let given = given.map(|given| given.get(thread));
    if given.map_or(0, Object::length) != types.length() {
        return Err(illegal_argument(thread, "wrong number of arguments"));
    }
    for index in 0..types.length() {
        let ty = types.element(index).expect("a parameter has a type").mirrored_class();
        let is_primitive = ty.flags.contains(ClassFlags::PRIMITIVE);
        let converted = match given.and_then(|given| given.element(index)) {
            None if is_primitive => return Err(throw_without_message(thread, "java/lang/IllegalArgumentException")),
            None => Some(Value::NULL),
            Some(object) if is_primitive => {
                objects::unboxed(object).and_then(|(from, bits)| widen(from, bits, ty.element_type)).map(Value::Bits)
            }
            Some(object) => object.class().is_subtype_of(ty).then(|| thread.handle(object).into()),
        };
        let Some(converted) = converted else { return Err(illegal_argument(thread, "argument type mismatch")) };
        arguments.push(converted);
    }
    Ok(())
}

fn wrap(thread: &mut Thread, thrown: Throw) -> Throw {
    let cause = thread.catch(thrown);
    match construct!(thread, "java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", cause) {
        Ok(wrapper) => thread.throw(wrapper.get(thread)),
        Err(thrown) => thrown,
    }
}
