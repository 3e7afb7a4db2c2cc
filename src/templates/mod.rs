//! Templates: the machine code of each operation, written once for the interpreter's handlers and the compilers.
//!
//! A template does the common case and nothing else. For the rest it jumps to a *slow path*, on which the runtime does the
//! whole instruction from its untouched inputs, so a template writes its result last and changes no input. The result may
//! share a register with an input. A null object is not tested for: the first access faults, which leads to the slow path
//! too. The scratch registers are a template's to overwrite.

#![forbid(unsafe_code)]

mod allocation;
mod arithmetic;
mod arrays;
mod calls;
mod control;
mod conversions;
mod division;
mod fields;
mod linkage;
mod monitors;
pub mod registers;
pub mod stubs;
mod types;
mod vectors;

use bromo_arch::{Assembler, Features, Label, Reg, Size, Value};
pub use control::ITERATION_BATCH;
pub use linkage::{Linkage, Variant};
use registers::RAX;
pub use vectors::{VECTOR_REGISTERS, VectorLoop, VectorStep};

use crate::bytecode::{Op, UnaryOp};
use crate::classfile::Kind;
use crate::classfile::instruction::BinaryOp;

pub struct Templates<'a> {
    pub asm: &'a mut Assembler,
    /// Set by a template that has a slow path. The tier binds it to code that calls the runtime, and resumes after the template.
    pub slow_path: Option<Label>,
}

/// The size of a value in a register or a slot.
#[inline]
pub fn size_of_kind(kind: Kind) -> Size {
    if matches!(kind, Kind::Int | Kind::Float) { Size::Dword } else { Size::Qword }
}

/// Whether this processor can do an intrinsic operation.
pub fn is_supported(op: Op) -> bool {
    use UnaryOp::*;
    match op {
        Op::Unary(Floor | Ceil | Rint, _) => Features::get().rounding,
        Op::Unary(BitCount | LeadingZeros | TrailingZeros, _) => Features::get().bit_manipulation,
        Op::FusedMultiplyAdd(_) => Features::get().fused_multiply_add,
        _ => true,
    }
}

/// Whether an input may stay in memory. Any other is in a register of its kind's class, or is a constant.
#[inline]
pub fn takes_memory(op: Op, index: usize) -> bool {
    match op {
        Op::Move(_) | Op::Return(_) => true,
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long) => false,
        Op::Binary(op, _) => index == 1 && !op.is_shift(),
        Op::If(_) | Op::Compare(..) => index == 1,
        _ => false,
    }
}

/// Whether the template reaches its slow path by a fault when its first input is null.
#[inline]
pub fn faults_on_null(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        GetField(_) | PutField(_) | ArrayLength | ArrayLoad(_) | ArrayStore(_) | MonitorEnter | MonitorExit | GetClass
    )
}

#[inline]
pub fn register(value: Value) -> Reg {
    match value {
        Value::Reg(reg) => reg,
        other => unreachable!("{other:?} where a register is needed"),
    }
}

impl<'a> Templates<'a> {
    pub fn new(asm: &'a mut Assembler) -> Templates<'a> {
        Templates { asm, slow_path: None }
    }

    pub fn slow(&mut self) -> Label {
        *self.slow_path.get_or_insert_with(|| self.asm.label())
    }

    pub fn always_slow(&mut self) {
        let slow = self.slow();
        self.asm.jump(slow);
    }

    pub fn slow_if(&mut self, cc: bromo_arch::Cc) {
        let slow = self.slow();
        self.asm.jump_if(cc, slow);
    }

    /// The value's own register, or `scratch` loaded with it.
    #[inline]
    fn in_register(&mut self, size: Size, value: Value, scratch: Reg) -> Reg {
        if let Value::Reg(reg) = value {
            return reg;
        }
        self.asm.mov(size, scratch, value);
        scratch
    }

    /// Emits any operation but those that jump or call, which each tier puts together from the parts in [`control`] and
    /// [`calls`]. `result` means nothing for an operation without one.
    pub fn emit(&mut self, op: Op, link: &Linkage, result: Reg, inputs: &[Value]) {
        let first = || register(inputs[0]);
        let is_volatile = link.variant == Variant::Volatile;
        match op {
            _ if link.variant == Variant::Runtime => self.always_slow(),
            Op::Move(kind) => self.asm.mov(size_of_kind(kind), result, inputs[0]),
            Op::Constant(_) => self.load_root(result, link.words[0]),
            Op::Binary(op, kind) => self.binary(op, kind, result, first(), inputs[1]),
            Op::Unary(op, kind) => self.unary(op, kind, result, first()),
            Op::Pair(op, kind) => self.pair(op, kind, result, first(), inputs[1]),
            Op::FusedMultiplyAdd(kind) => {
                self.fused_multiply_add(kind, result, [0, 1, 2].map(|index| register(inputs[index])))
            }
            Op::Convert(from, to) => self.convert(from, to, result, first()),
            Op::Compare(kind, nan) => self.three_way_compare(kind, nan, result, first(), inputs[1]),
            Op::Catch => self.catch(result),
            Op::GetField(ty) => self.get(ty, result, first(), link.words[0], Size::Dword),
            Op::PutField(ty) => self.put(ty, first(), link.words[0], Size::Dword, inputs[1], is_volatile),
            Op::GetStatic(ty) => {
                self.load_root(RAX, link.words[0]);
                self.get(ty, result, RAX, link.words[1], Size::Dword);
            }
            Op::PutStatic(ty) => {
                self.load_root(RAX, link.words[0]);
                self.put(ty, RAX, link.words[1], Size::Dword, inputs[0], is_volatile);
            }
            Op::Load(ty, _) => self.get(ty, result, first(), inputs[1], Size::Qword),
            Op::Store(ty, is_volatile) => self.put(ty, first(), inputs[1], Size::Qword, inputs[2], is_volatile),
            Op::CompareAndExchange(kind) => self.compare_and_exchange(kind, result, inputs, true),
            Op::CompareAndSet(kind) => self.compare_and_exchange(kind, result, inputs, false),
            Op::GetAndAdd(kind) => self.get_and_add(kind, result, first(), inputs[1], inputs[2]),
            Op::Fence(true) => self.asm.fence(),
            Op::Fence(false) => {}
            Op::ArrayLength => self.array_length(result, first()),
            Op::ArrayLoad(ty) => self.array_load(ty, result, first(), inputs[1]),
            Op::ArrayStore(ty) => self.array_store(ty, first(), inputs[1], inputs[2]),
            Op::New => self.new_instance(result, link.words[0], link.words[1]),
            Op::NewArray(ty) => self.new_array(ty, result, link.words[0], inputs[0]),
            Op::CheckCast => self.check_cast(first(), link),
            Op::InstanceOf => self.instance_of(result, first(), link),
            Op::GetClass => self.get_class(result, first()),
            Op::KnownHash => self.known_hash(result, first()),
            Op::CurrentThread => self.current_thread(result),
            Op::MonitorEnter => self.monitor_enter(first()),
            Op::MonitorExit => self.monitor_exit(first()),
            Op::NewMultiArray | Op::Throw | Op::Fail(_) | Op::Trace => self.always_slow(),
            Op::Literal(_) | Op::If(_) | Op::Goto | Op::TableSwitch | Op::LookupSwitch | Op::Return(_) => {
                unreachable!("{op:?}")
            }
            Op::Call(..) | Op::CallNative(_) | Op::CallLeaf(_) => unreachable!("{op:?}"),
        }
    }
}
