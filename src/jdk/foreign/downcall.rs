//! Calls from Java to C. The "stub" of a `NativeEntryPoint` is a [`Downcall`], which `MethodHandle.linkToNative` carries out.

use bromo_arch::foreign::{self, Place};
use smallvec::SmallVec;

use super::storage::{self, ResultRegisters, Storage};
use crate::classfile::{BasicType, MethodDescriptor};
use crate::field;
use crate::heap::{Handle, Object};
use crate::jdk::jni::widen;
use crate::memory::Address;
use crate::method_area::{ClassFlags, Method};
use crate::runtime::exceptions::throw_null_pointer;
use crate::runtime::native::{Arguments, Binding};
use crate::thread::{Result, Thread};

struct Downcall {
    moves: Box<[Move]>,
    words: usize,
    result_registers: ResultRegisters,
    result: BasicType,
    /// A critical function is called with the thread still running, so it may be given addresses in the heap.
    is_critical: bool,
}

struct Move {
    argument: usize,
    /// The argument is an array or null, and the next one is an offset from it.
    has_base: bool,
    to: Storage,
}

impl Downcall {
    fn read(method_type: Object, arguments: Object, results: Object, is_critical: bool) -> Option<Downcall> {
        let typed = storage::parameter_types(method_type)?.into_iter().zip(storage::elements(arguments));
        let moves = typed.enumerate().filter_map(|(argument, (ty, storage))| {
            Some(Storage::read(storage?).map(|to| Move { argument, has_base: ty == BasicType::Reference, to }))
        });
        let moves: Box<[Move]> = moves.collect::<Option<_>>()?;
        let places = moves.iter().filter_map(|step| if let Storage::C(place) = step.to { Some(place) } else { None });
        Some(Downcall {
            words: Place::words_for(places),
            moves,
            result_registers: ResultRegisters::read(results)?,
            result: storage::result_type(method_type)?,
            is_critical,
        })
    }
}

#[allow(clippy::too_many_arguments, reason = "the class library declares them")]
pub fn make(
    thread: &mut Thread,
    method_type: Handle,
    _abi: Handle,
    arguments: Handle,
    results: Handle,
    _needs_return_buffer: bool,
    _captured_state: i32,
    needs_transition: bool,
) -> Result<i64> {
    let downcall =
        Downcall::read(method_type.get(thread), arguments.get(thread), results.get(thread), !needs_transition);
    Ok(Box::into_raw(Box::new(downcall.ok_or_else(|| storage::unsupported(thread))?)) as i64)
}

pub fn free(_: &mut Thread, downcall: i64) -> Result<bool> {
    // SAFETY: the library frees what `make` returned, once its entry point is unreachable.
    drop(unsafe { Box::from_raw(downcall as *mut Downcall) });
    Ok(true)
}

/// The binding of `method`, if it is an instance of the signature-polymorphic `linkToNative`.
pub fn link_to_native(method: &Method) -> Option<Binding> {
    let class = method.class();
    let is_linker = method.name() == b"linkToNative" && class.name == b"java/lang/invoke/MethodHandle";
    (is_linker && class.flags.contains(ClassFlags::BOOT))
        .then(|| Binding { function: call, data: MethodDescriptor(method.descriptor()).parameters().count() - 1 })
}

fn call(thread: &mut Thread, _: &'static Method, arguments: Arguments, last: usize) -> Result<u64> {
    let entry_point = arguments.reference(last).ok_or_else(|| throw_null_pointer(thread))?;
    let stub = field!("jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress");
    // SAFETY: `make` returned it, and the frame keeps the entry point reachable.
    let downcall: &Downcall = unsafe { entry_point.get(thread).get::<Address>(stub).as_ref() };

    let mut words = SmallVec::from_buf([0; Place::REGISTERS]);
    words.resize(downcall.words, 0);
    let (mut target, mut return_buffer, mut captured_state) = (0, 0, 0);
    for step in &downcall.moves {
        let offset = if step.has_base { arguments.bits(step.argument + 1) } else { 0 };
        *match step.to {
            Storage::C(place) => &mut words[place.index()],
            Storage::Target => &mut target,
            Storage::ReturnBuffer => &mut return_buffer,
            Storage::CapturedState => &mut captured_state,
        } = arguments.bits(step.argument).wrapping_add(offset);
    }

    // SAFETY: the program vouches for the function's signature, and the library has checked the size of the captured state.
    let call = || unsafe {
        let results = foreign::call(target as usize, &words);
        if captured_state != 0 {
            Address(captured_state as usize).write(*libc::__errno_location());
        }
        results
    };
    let mut results = if downcall.is_critical { call() } else { thread.in_native(call) };
    thread.check_exception()?;
    if return_buffer != 0 {
        // SAFETY: the library made the buffer to hold these registers.
        let store = |register: &mut u64, place: Address| unsafe { place.write(*register) };
        downcall.result_registers.pair_with(Address(return_buffer as usize), &mut results, store);
    }
    Ok(downcall.result_registers.scalar(&mut results).map_or(0, |bits| widen(downcall.result, *bits)))
}
