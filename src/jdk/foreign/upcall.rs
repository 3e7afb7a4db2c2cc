//! Calls from C to a method handle. Each stub is a page of its own, which passes an [`Upcall`] to one common entry.

use std::collections::BTreeMap;

use bromo_arch::foreign::{self, Callee, Incoming, Place};
use memmap2::{Mmap, MmapMut};
use parking_lot::Mutex;
use smallvec::{SmallVec, smallvec};

use super::storage::{self, ResultRegisters, Storage};
use crate::classfile::BasicType;
use crate::field;
use crate::heap::{GLOBAL_HANDLES, Handle, Object, ReferenceCell};
use crate::jdk::crash;
use crate::jdk::jni::adapter::serve;
use crate::jdk::jni::{Reference, invocation, widen};
use crate::memory::Address;
use crate::runtime::call::{Value, call};
use crate::runtime::initialization::initialize;
use crate::runtime::method_handles::{self, Offsets};
use crate::thread::{Result, Thread};

const CALL_REGISTERS: &str = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";

/// The stubs that have not been freed, by address.
static STUBS: Mutex<BTreeMap<usize, (Mmap, Box<Upcall>)>> = Mutex::new(BTreeMap::new());

struct Upcall {
    handle: &'static ReferenceCell,
    offsets: Offsets,
    /// Each parameter's type and place; the return buffer has no place.
    parameters: Box<[(BasicType, Option<Place>)]>,
    result_registers: ResultRegisters,
}

impl Upcall {
    fn read(handle: Object, registers: Object, offsets: Offsets) -> Option<Upcall> {
        let types = storage::parameter_types(handle.reference(field!("java/lang/invoke/MethodHandle", "type"))?)?;
        let storages = storage::elements(registers.reference(field!(CALL_REGISTERS, "argRegs"))?);
        let parameters = types.into_iter().zip(storages).map(|(ty, storage)| match Storage::read(storage?)? {
            Storage::C(place) => Some((ty, Some(place))),
            Storage::ReturnBuffer => Some((ty, None)),
            Storage::Target | Storage::CapturedState => None,
        });
        Some(Upcall {
            parameters: parameters.collect::<Option<_>>()?,
            result_registers: ResultRegisters::read(registers.reference(field!(CALL_REGISTERS, "retRegs"))?)?,
            handle: GLOBAL_HANDLES.create(Some(handle)),
            offsets,
        })
    }

    /// Runs the handle's current form.
    fn invoke(&self, thread: &mut Thread, values: &mut [Value]) -> Result<Value> {
        let Offsets { form, vmentry, method, .. } = self.offsets;
        let handle = self.handle.get(thread).expect("a stub is not called once it is freed");
        let resolved = [form, vmentry, method].into_iter().try_fold(handle, Object::reference);
        let target = method_handles::target_of(resolved.expect("a method handle has a prepared form"));
        values[0] = thread.handle(handle).into();
        initialize(thread, target.class())?;
        call(thread, target, values)
    }
}

impl Drop for Upcall {
    fn drop(&mut self) {
        GLOBAL_HANDLES.destroy(self.handle);
    }
}

/// Returns zero if there is no memory for the stub.
pub fn make(thread: &mut Thread, handle: Handle, _abi: Handle, registers: Handle) -> Result<i64> {
    let offsets = method_handles::offsets(thread)?;
    let upcall = Upcall::read(handle.get(thread), registers.get(thread), offsets);
    let upcall = Box::new(upcall.ok_or_else(|| storage::unsupported(thread))?);
    let code = foreign::closure::<Upcall>(Address::of(&*upcall).0);
    let page = MmapMut::map_anon(code.len()).and_then(|mut page| {
        page.copy_from_slice(&code);
        page.make_exec()
    });
    Ok(page.map_or(0, |page| {
        let address = page.as_ptr() as usize;
        STUBS.lock().insert(address, (page, upcall));
        address as i64
    }))
}

pub fn free(_: &mut Thread, address: i64) -> Result<bool> {
    Ok(STUBS.lock().remove(&(address as usize)).is_some())
}

/// Detaches, when it ends, a thread that was attached for an upcall.
struct Attachment;

impl Drop for Attachment {
    fn drop(&mut self) {
        invocation::detach();
    }
}

fn calling_thread() -> Thread {
    thread_local!(static ATTACHMENT: Attachment = const { Attachment });
    let thread = invocation::current().or_else(|| {
        // A thread that is ending already stays attached.
        let _ = ATTACHMENT.try_with(|_| {});
        invocation::attach_current_thread(None, Reference::NULL, true)
    });
    match thread {
        None => crash::fatal("a native thread could not be attached for an upcall"),
        Some(thread) if thread.is_running() => crash::fatal("a critical foreign function made an upcall"),
        Some(thread) => thread,
    }
}

impl Callee for Upcall {
    unsafe extern "C" fn receive(incoming: &mut Incoming) {
        // SAFETY: the stub passes its upcall, which lasts as long as it does.
        let upcall: &Upcall = unsafe { Address(incoming.context).as_ref() };
        let mut storage = [0u64; 4];
        let buffer = Address::of(storage.as_mut_ptr());
        let mut values: SmallVec<[Value; 8]> = smallvec![Value::NULL];
        values.extend(upcall.parameters.iter().map(|&(ty, place)| {
            // SAFETY: the program vouches for the signature.
            Value::Bits(place.map_or(buffer.0 as u64, |place| widen(ty, unsafe { incoming.word(place) })))
        }));
        let invoke = |thread: &mut Thread| {
            upcall.invoke(thread, &mut values).or_else(|_| crash::fatal("an exception escaped from an upcall"))
        };
        let bits = calling_thread().out_of_native(|thread| serve(thread, invoke));

        if upcall.parameters.iter().any(|(_, place)| place.is_none()) {
            // SAFETY: the buffer has room for two registers of either kind.
            let load = |register: &mut u64, place: Address| *register = unsafe { place.read() };
            upcall.result_registers.pair_with(buffer, &mut incoming.results, load);
        } else {
            incoming.set_result(bits);
        }
    }
}
