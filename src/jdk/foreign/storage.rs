//! Reads the class library's description of a call: its `MethodType` and its `VMStorage`s.

use bromo_arch::foreign::{Place, Results};

use crate::classfile::BasicType;
use crate::field;
use crate::heap::Object;
use crate::memory::Address;
use crate::method_area::ClassFlags;
use crate::runtime::exceptions::throw;
use crate::thread::{Thread, Throw};

const STORAGE: &str = "jdk/internal/foreign/abi/VMStorage";
const METHOD_TYPE: &str = "java/lang/invoke/MethodType";

// The values of `X86_64Architecture.StorageType`.
const INTEGER: u8 = 0;
const VECTOR: u8 = 1;
const STACK: u8 = 3;
const PLACEHOLDER: u8 = 4;

/// Where an argument goes: to C, or to the VM itself.
#[derive(Clone, Copy)]
pub enum Storage {
    C(Place),
    Target,
    ReturnBuffer,
    CapturedState,
}

fn type_and_index(storage: Object) -> (u8, u32) {
    (storage.get(field!(STORAGE, "type")), storage.get(field!(STORAGE, "indexOrOffset")))
}

impl Storage {
    pub fn read(storage: Object) -> Option<Storage> {
        match type_and_index(storage) {
            (INTEGER, encoding) => Place::integer_register(encoding).map(Storage::C),
            (VECTOR, number) => Place::float_register(number).map(Storage::C),
            (STACK, offset) => Some(Storage::C(Place::stack(offset))),
            (PLACEHOLDER, ordinal) => {
                [Storage::Target, Storage::ReturnBuffer, Storage::CapturedState].get(ordinal as usize).copied()
            }
            _ => None,
        }
    }
}

/// The registers of a result. If there are two, Java exchanges them through a return buffer.
pub struct ResultRegisters(Box<[ResultRegister]>);

#[derive(Clone, Copy)]
struct ResultRegister {
    is_float: bool,
    index: usize,
}

impl ResultRegister {
    fn of(self, results: &mut Results) -> &mut u64 {
        &mut (if self.is_float { &mut results.floats } else { &mut results.integers })[self.index]
    }
}

impl ResultRegisters {
    pub fn read(storages: Object) -> Option<ResultRegisters> {
        let register = |storage: Option<Object>| match type_and_index(storage?) {
            (INTEGER, encoding @ (0 | 2)) => Some(ResultRegister { is_float: false, index: encoding as usize / 2 }),
            (VECTOR, number @ (0 | 1)) => Some(ResultRegister { is_float: true, index: number as usize }),
            _ => None,
        };
        elements(storages).map(register).collect::<Option<_>>().map(ResultRegisters)
    }

    /// The register of a scalar result.
    pub fn scalar<'a>(&self, results: &'a mut Results) -> Option<&'a mut u64> {
        self.0.first().map(|register| register.of(results))
    }

    /// Visits each register together with its address in a return buffer, where a vector register takes 16 bytes.
    pub fn pair_with(&self, mut buffer: Address, results: &mut Results, mut visit: impl FnMut(&mut u64, Address)) {
        for register in &self.0 {
            visit(register.of(results), buffer);
            buffer = buffer + if register.is_float { 16 } else { 8 };
        }
    }
}

pub fn elements(array: Object<'_>) -> impl Iterator<Item = Option<Object<'_>>> {
    (0..array.length()).map(move |index| array.element(index))
}

fn basic_type(mirror: Option<Object>) -> Option<BasicType> {
    let class = mirror?.mirrored_class();
    Some(if class.flags.contains(ClassFlags::PRIMITIVE) { class.element_type } else { BasicType::Reference })
}

pub fn parameter_types(method_type: Object) -> Option<Vec<BasicType>> {
    elements(method_type.reference(field!(METHOD_TYPE, "ptypes"))?).map(basic_type).collect()
}

pub fn result_type(method_type: Object) -> Option<BasicType> {
    basic_type(method_type.reference(field!(METHOD_TYPE, "rtype")))
}

pub fn unsupported(thread: &mut Thread) -> Throw {
    let message = "Bromo does not support a register that this foreign function needs";
    throw(thread, "java/lang/UnsupportedOperationException", message)
}
