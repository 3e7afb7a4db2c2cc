//! `jdk.internal.reflect.ConstantPool`, through which the library parses annotations. Its token for a pool is the class.

use super::{field_object, illegal_argument, method_object};
use crate::classfile::{Constant, MemberRef, Reader, Tag};
use crate::heap::Handle;
use crate::method_area::Class;
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::{loading, objects, resolve, strings};
use crate::thread::{Result, Thread, Throw};
use crate::{class, field};

const POOL: &str = "jdk/internal/reflect/ConstantPool";

natives! {
    "java/lang/Class" {
        "getConstantPool" => pool_of,
    }
    "jdk/internal/reflect/ConstantPool" {
        "getSize0" => |_: &mut Thread, _: Handle, class: &'static Class| Ok(class.pool().len() as i32),
        "getTagAt0" => tag,
        "getIntAt0" => literal(Tag::Integer),
        "getLongAt0" => literal(Tag::Long),
        "getFloatAt0" => literal(Tag::Float),
        "getDoubleAt0" => literal(Tag::Double),
        "getStringAt0" => literal(Tag::String),
        "getUTF8At0" => literal(Tag::Utf8),
        "getClassAt0" => named_class(true),
        "getClassAtIfLoaded0" => named_class(false),
        "getFieldAt0" => member(true, &[Tag::Field]),
        "getFieldAtIfLoaded0" => member(false, &[Tag::Field]),
        "getMethodAt0" => member(true, METHODS),
        "getMethodAtIfLoaded0" => member(false, METHODS),
        "getMemberRefInfoAt0" => member_texts,
        "getNameAndTypeRefInfoAt0" => name_and_type_texts,
        "getClassRefIndexAt0" => class_index,
        "getNameAndTypeRefIndexAt0" => name_and_type_index,
    }
}

const METHODS: &[Tag] = &[Tag::Method, Tag::InterfaceMethod];
const MEMBERS: &[Tag] = &[Tag::Field, Tag::Method, Tag::InterfaceMethod];

fn pool_of(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    if class.file.is_empty() {
        return Ok(None);
    }
    let pool_class = class!(thread, POOL)?;
    let pool = objects::new_instance(thread, pool_class)?;
    pool.get(thread).set_reference(field!(POOL, "constantPoolOop"), Some(class.mirror().get(thread)));
    Ok(Some(pool))
}

fn wrong_type(thread: &mut Thread) -> Throw {
    illegal_argument(thread, "Wrong type at constant pool index")
}

fn in_bounds(thread: &mut Thread, class: &Class, index: i32) -> Result<u16> {
    let index = u16::try_from(index).ok().filter(|&index| (1..class.pool().len()).contains(&index.into()));
    index.ok_or_else(|| illegal_argument(thread, "Constant pool index out of bounds"))
}

/// The index, if its entry has one of these tags.
fn checked(thread: &mut Thread, class: &Class, index: i32, tags: &[Tag]) -> Result<u16> {
    let index = in_bounds(thread, class, index)?;
    class.pool().tag(index).filter(|tag| tags.contains(tag)).map(|_| index).ok_or_else(|| wrong_type(thread))
}

fn member_at(thread: &mut Thread, class: &Class, index: i32, tags: &[Tag]) -> Result<MemberRef<'static>> {
    class.pool().member(checked(thread, class, index, tags)?).ok_or_else(|| wrong_type(thread))
}

fn tag(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i8> {
    Ok(class.pool().tag(in_bounds(thread, class, index)?).map_or(0, |tag| tag as i8))
}

fn literal(tag: Tag) -> impl Fn(&mut Thread, Handle, &'static Class, i32) -> Result<Value> {
    move |thread, _, class, index| match class.pool().get(checked(thread, class, index, &[tag])?) {
        Some(Constant::Integer(value)) => Ok(value.into()),
        Some(Constant::Long(value)) => Ok(value.into()),
        Some(Constant::Float(value)) => Ok(value.into()),
        Some(Constant::Double(value)) => Ok(value.into()),
        Some(Constant::String(text)) => Ok(strings::interned(thread, text)?.into()),
        Some(Constant::Utf8(text)) => Ok(strings::from_modified_utf8(thread, text)?.into()),
        _ => Err(wrong_type(thread)),
    }
}

fn class_at(thread: &mut Thread, class: &'static Class, index: u16, loads: bool) -> Result<Option<&'static Class>> {
    let is_loaded = || class.pool().class_name(index).and_then(|name| loading::find_loaded(class.loader(), name));
    (loads || is_loaded().is_some()).then(|| resolve::class(thread, class, index)).transpose()
}

fn named_class(loads: bool) -> impl Fn(&mut Thread, Handle, &'static Class, i32) -> Result<Option<&'static Class>> {
    move |thread, _, class, index| {
        let index = checked(thread, class, index, &[Tag::Class])?;
        class_at(thread, class, index, loads)
    }
}

fn member(loads: bool, tags: &[Tag]) -> impl Fn(&mut Thread, Handle, &'static Class, i32) -> Result<Option<Handle>> {
    move |thread, _, class, index| {
        let MemberRef { tag, class_index, name, descriptor, .. } = member_at(thread, class, index, tags)?;
        let Some(holder) = class_at(thread, class, class_index, loads)? else { return Ok(None) };
        let object = match tag {
            Tag::Field => resolve::find_field(holder, name, descriptor).map(|field| field_object(thread, field)),
            _ => resolve::find_method(holder, name, descriptor).map(|method| method_object(thread, method)),
        };
        object
            .ok_or_else(|| throw(thread, "java/lang/RuntimeException", "Unable to look up member in target class"))?
            .map(Some)
    }
}

fn texts(thread: &mut Thread, texts: &[&[u8]]) -> Result<Handle> {
    let string = class!(thread, "java/lang/String")?;
    objects::array_of(thread, string, texts, |thread, text| strings::from_modified_utf8(thread, text).map(Some))
}

fn member_texts(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let member = member_at(thread, class, index, MEMBERS)?;
    texts(thread, &[member.class, member.name, member.descriptor])
}

fn name_and_type_texts(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let pair = class.pool().name_and_type(in_bounds(thread, class, index)?).ok_or_else(|| wrong_type(thread))?;
    texts(thread, &[pair.name, pair.descriptor])
}

fn class_index(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i32> {
    Ok(member_at(thread, class, index, MEMBERS)?.class_index.into())
}

fn name_and_type_index(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i32> {
    let index = checked(thread, class, index, &[Tag::Field, Tag::Method, Tag::InterfaceMethod, Tag::InvokeDynamic])?;
    // In each of these it follows the tag and one other index.
    let mut entry = Reader::at(class.file, class.pool_offsets[usize::from(index)] as usize + 3);
    entry.u16().map(i32::from).ok_or_else(|| wrong_type(thread))
}
