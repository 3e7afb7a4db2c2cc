//! Linking an instruction: resolving what it names, and initialising the class that it needs.

use crate::bytecode::{CallKind, Op, Source};
use crate::classfile::BasicType;
use crate::classfile::instruction::InvokeKind;
use crate::interpreter;
use crate::method_area::{Class, HandlePath, Link, Linked, MethodCode};
use crate::runtime::{initialization, known, loading, method_handles, objects, resolve};
use crate::thread::{Result, Thread};

/// While a class is being initialised, only its own static methods stay linked to it. Another thread that would run one
/// must first wait for the initialisation, whereas it may well run any other method.
pub(super) fn must_await(code: &MethodCode, class: &Class) -> bool {
    !(class.is_initialized() || code.method.class() == class && code.method.is_static())
}

pub(super) fn link(thread: &mut Thread, code: &'static MethodCode, index: usize) -> Result<Linked> {
    let (linked, needed) = match (code.awaited(index), code.resolved(index)) {
        (None, Some(linked)) => return Ok(linked),
        (awaited, Some(linked)) => (linked, awaited),
        (_, None) => resolve(thread, code, index)?,
    };
    if let Some(class) = needed.filter(|class| !class.is_initialized()) {
        initialization::initialize(thread, class)?;
        if must_await(code, class) {
            return Ok(linked);
        }
    }
    // A pending link counts once its class is initialised, and writing it would copy a page of the image.
    if code.linked(index).is_none() {
        code.link(index, linked, false);
    }
    interpreter::relink(code, index);
    Ok(linked)
}

/// What the instruction names, and the class that it initialises.
pub(super) fn resolve(
    thread: &mut Thread,
    code: &'static MethodCode,
    index: usize,
) -> Result<(Linked, Option<&'static Class>)> {
    let (instruction, method) = (code.view().instructions[index], code.method);
    let (class, entry) = (method.class(), instruction.detail as u16);
    let linked = match instruction.op {
        Op::Constant(Source::Pool) => Linked::Root(resolve::constant(thread, class, entry)?),
        Op::Constant(Source::OwnClass) => Linked::Root(&class.mirror),
        Op::Constant(Source::DynamicSite) => Linked::Site(resolve::call_site(thread, method, instruction.bci, entry)?),
        Op::Constant(Source::PolymorphicSite) => Linked::Site(resolve::polymorphic(thread, method, entry)?),
        op @ (Op::GetField(_) | Op::PutField(_) | Op::GetStatic(_) | Op::PutStatic(_)) => {
            let is_static = matches!(op, Op::GetStatic(_) | Op::PutStatic(_));
            let field = resolve::field(thread, method, entry, is_static, op.result().is_none())?;
            return Ok((Linked::Field(field), is_static.then(|| field.class())));
        }
        Op::Call(CallKind::Invoke(kind), _) => {
            let callee = resolve::method(thread, method, entry, kind)?;
            return Ok((Linked::Method(callee), (kind == InvokeKind::Static).then(|| callee.class())));
        }
        Op::Call(CallKind::Adapter, _) => match code.linked(index - 1) {
            Some(Linked::Site(site)) => Linked::Method(site.adapter),
            _ => unreachable!("an adapter's call follows its site"),
        },
        Op::Call(..) => Linked::Path(handle_path(thread)?),
        Op::New => {
            let instantiated = resolve::class(thread, class, entry)?;
            objects::check_instantiable(thread, instantiated)?;
            return Ok((Linked::Class(instantiated), Some(instantiated)));
        }
        Op::NewArray(BasicType::Reference) => {
            let component = resolve::class(thread, class, entry)?;
            Linked::Class(loading::array_class(thread, component)?)
        }
        Op::NewArray(element) => Linked::Class(loading::primitive_array_class(element)),
        _ => Linked::Class(resolve::class(thread, class, entry)?),
    };
    Ok((linked, None))
}

fn handle_path(thread: &mut Thread) -> Result<&'static HandlePath> {
    bromo_arch::kept! { static PATH: Link<HandlePath> = Link::null(); }
    known::cached(&PATH, || {
        let method_handles::Offsets { form, vmentry, method, vmtarget } = method_handles::offsets(thread)?;
        let [form, vmentry, method, vmtarget] = [form, vmentry, method, vmtarget].map(|offset| offset as u32);
        Ok(&*loading::boot_loader().arena.store(HandlePath { form, vmentry, method, vmtarget }))
    })
}
