//! The objects that stand for fields, methods, constructors, parameters and record components.

use super::{attribute_bytes, illegal_argument, signature};
use crate::classfile::{AccessFlags, MethodDescriptor, RecordComponent};
use crate::heap::{Handle, Object};
use crate::method_area::{Class, Field, Method};
use crate::runtime::linking::link;
use crate::runtime::{loading, objects, resolve, strings};
use crate::thread::{Result, Thread};
use crate::{class, construct, field};

const FIELD: &str = "java/lang/reflect/Field";
pub(super) const METHOD: &str = "java/lang/reflect/Method";
pub(super) const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";
const PARAMETER: &str = "java/lang/reflect/Parameter";
const COMPONENT: &str = "java/lang/reflect/RecordComponent";

const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

natives! {
    "java/lang/Class" {
        "getDeclaredFields0" => declared_fields,
        "getDeclaredMethods0" => declared_methods,
        "getDeclaredConstructors0" => declared_constructors,
        "getRecordComponents0" => record_components,
        "isRecord0" => |_: &mut Thread, class: &'static Class| Ok(class.is_record()),
    }
    "java/lang/reflect/Executable" {
        "getParameters0" => parameters,
        "getTypeAnnotationBytes0" => |thread: &mut Thread, method: Handle| {
            let attributes = method_of(method.get(thread)).attributes();
            attribute_bytes(thread, attributes, TYPE_ANNOTATIONS)
        },
    }
    "java/lang/reflect/Field" {
        "getTypeAnnotationBytes0" => |thread: &mut Thread, field: Handle| {
            let attributes = field_of(field.get(thread)).attributes();
            attribute_bytes(thread, attributes, TYPE_ANNOTATIONS)
        },
    }
}

fn holder_and_slot(member: Object, holder: usize, slot: usize) -> (&'static Class, usize) {
    (member.reference(holder).expect("a member has a class").mirrored_class(), member.get::<i32>(slot) as usize)
}

/// The field that a `Field` stands for.
pub fn field_of(object: Object) -> &'static Field {
    let (class, slot) = holder_and_slot(object, field!(FIELD, "clazz"), field!(FIELD, "slot"));
    &class.fields.get()[slot]
}

/// The method that a `Method` or a `Constructor` stands for.
pub fn method_of(object: Object) -> &'static Method {
    let (class, slot) = if object.class().name == METHOD.as_bytes() {
        holder_and_slot(object, field!(METHOD, "clazz"), field!(METHOD, "slot"))
    } else {
        holder_and_slot(object, field!(CONSTRUCTOR, "clazz"), field!(CONSTRUCTOR, "slot"))
    };
    &class.methods.get()[slot]
}

fn slot_of<T>(member: &T, members: &[T]) -> i32 {
    members.element_offset(member).expect("a class lists its members") as i32
}

/// A new `Field`.
pub fn field_object(thread: &mut Thread, field: &'static Field) -> Result<Handle> {
    let class = field.class();
    construct!(
        thread,
        FIELD,
        "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;IZILjava/lang/String;[B)V",
        class,
        strings::interned(thread, field.name())?,
        loading::load_type(thread, class.loader(), field.descriptor())?,
        i32::from(field.modifiers()),
        field.is_trusted_final(),
        slot_of(field, &class.fields),
        signature(thread, field.attributes())?,
        attribute_bytes(thread, field.attributes(), ANNOTATIONS)?,
    )
}

/// A new `Method` or `Constructor`.
pub fn method_object(thread: &mut Thread, method: &'static Method) -> Result<Handle> {
    let (class, attributes, descriptor) = (method.class(), method.attributes(), MethodDescriptor(method.descriptor()));
    let mirror_class = class!(thread, "java/lang/Class")?;
    let parameters = objects::array_of(thread, mirror_class, Vec::from_iter(descriptor.parameters()), |thread, ty| {
        Ok(Some(loading::load_type(thread, class.loader(), ty.descriptor)?.mirror()))
    })?;
    let exceptions = objects::array_of(thread, mirror_class, attributes.exceptions(), |thread, index| {
        Ok(Some(resolve::class(thread, class, index)?.mirror()))
    })?;
    let (modifiers, slot) = (i32::from(method.modifiers()), slot_of(method, &class.methods));
    let signature = signature(thread, attributes)?;
    let annotations = attribute_bytes(thread, attributes, ANNOTATIONS)?;
    let parameter_annotations = attribute_bytes(thread, attributes, "RuntimeVisibleParameterAnnotations")?;
    if method.name() == b"<init>" {
        return construct!(
            thread,
            CONSTRUCTOR,
            "(Ljava/lang/Class;[Ljava/lang/Class;[Ljava/lang/Class;IILjava/lang/String;[B[B)V",
            class,
            parameters,
            exceptions,
            modifiers,
            slot,
            signature,
            annotations,
            parameter_annotations,
        );
    }
    construct!(
        thread,
        METHOD,
        "(Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/Class;Ljava/lang/Class;[Ljava/lang/Class;IILjava/lang/String;[B[B[B)V",
        class,
        strings::interned(thread, method.name())?,
        parameters,
        loading::load_type(thread, class.loader(), descriptor.result().descriptor)?,
        exceptions,
        modifiers,
        slot,
        signature,
        annotations,
        parameter_annotations,
        attribute_bytes(thread, attributes, "AnnotationDefault")?,
    )
}

fn is_wanted(access: AccessFlags, public_only: bool) -> bool {
    !public_only || access.contains(AccessFlags::PUBLIC)
}

fn declared_fields(thread: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    link(thread, class)?;
    let fields: Vec<_> = class.fields.get().iter().filter(|field| is_wanted(field.access, public_only)).collect();
    let component = class!(thread, FIELD)?;
    objects::array_of(thread, component, fields, |thread, field| field_object(thread, field).map(Some))
}

fn declared_methods(thread: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    let component = class!(thread, METHOD)?;
    executables(thread, class, component, |method| {
        is_wanted(method.access, public_only) && !method.name().starts_with(b"<")
    })
}

fn declared_constructors(thread: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    let component = class!(thread, CONSTRUCTOR)?;
    executables(thread, class, component, |method| is_wanted(method.access, public_only) && method.name() == b"<init>")
}

fn executables(
    thread: &mut Thread,
    class: &'static Class,
    component: &'static Class,
    is_listed: impl Fn(&Method) -> bool,
) -> Result<Handle> {
    link(thread, class)?;
    let methods: Vec<_> = class.methods.get().iter().filter(|method| is_listed(method)).collect();
    objects::array_of(thread, component, methods, |thread, method| method_object(thread, method).map(Some))
}

fn parameters(thread: &mut Thread, executable: Handle) -> Result<Option<Handle>> {
    let attributes = method_of(executable.get(thread)).attributes();
    let Some(parameters) = attributes.method_parameters() else { return Ok(None) };
    let component = class!(thread, PARAMETER)?;
    let array = objects::array_of(thread, component, parameters.enumerate(), |thread, (index, parameter)| {
        let name = match attributes.pool().utf8(parameter.name_index) {
            Some(name) => Some(strings::from_modified_utf8(thread, name)?),
            None if parameter.name_index == 0 => None,
            None => return Err(illegal_argument(thread, "Wrong type at constant pool index")),
        };
        let (descriptor, modifiers) =
            ("(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V", parameter.access.bits());
        construct!(thread, PARAMETER, descriptor, name, i32::from(modifiers), executable, index as i32).map(Some)
    });
    array.map(Some)
}

fn record_components(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let Some(components) = class.attributes().record_components() else { return Ok(None) };
    let component_class = class!(thread, COMPONENT)?;
    let array = objects::array_of(thread, component_class, Vec::from_iter(components), |thread, component| {
        let object = objects::new_instance(thread, component_class)?;
        describe_component(thread, class, component, object).map(|()| Some(object))
    });
    array.map(Some)
}

fn describe_component(
    thread: &mut Thread,
    class: &'static Class,
    component: RecordComponent,
    object: Handle,
) -> Result<()> {
    let RecordComponent { name, descriptor, attributes } = component;
    let accessor = class.declared_method(name, &[b"()", descriptor].concat());
    for (offset, value) in [
        (field!(COMPONENT, "clazz"), Some(class.mirror())),
        (field!(COMPONENT, "name"), Some(strings::interned(thread, name)?)),
        (field!(COMPONENT, "type"), Some(loading::load_type(thread, class.loader(), descriptor)?.mirror())),
        (field!(COMPONENT, "accessor"), accessor.map(|accessor| method_object(thread, accessor)).transpose()?),
        (field!(COMPONENT, "signature"), attributes.signature().map(|it| strings::interned(thread, it)).transpose()?),
        (field!(COMPONENT, "annotations"), attribute_bytes(thread, attributes, ANNOTATIONS)?),
        (field!(COMPONENT, "typeAnnotations"), attribute_bytes(thread, attributes, TYPE_ANNOTATIONS)?),
    ] {
        object.get(thread).set_reference(offset, value.map(|value| value.get(thread)));
    }
    Ok(())
}
