//! The operations of register code. An operation holds no operands, so it is also the key of an interpreter handler.

use super::Leaf;
use crate::classfile::instruction::{BinaryOp, Condition, InvokeKind};
use crate::classfile::{BasicType, Kind};

/// "Target", "pool" and "data" below say what an instruction's `detail` is: a block, a constant pool index, or an index
/// into [`RegisterCode::data`](super::RegisterCode::data).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Move(Kind),
    /// Data: a number's bits, low word first.
    Literal(Kind),
    /// Loads a reference from the method area.
    Constant(Source),
    /// `Rem` is for integers only.
    Binary(BinaryOp, Kind),
    Unary(UnaryOp, Kind),
    Pair(PairOp, Kind),
    FusedMultiplyAdd(Kind),
    Convert(Kind, BasicType),
    /// -1, 0 or 1, with the result for a NaN.
    Compare(Kind, i8),

    /// Target: taken when the test holds for the two inputs.
    If(Test),
    /// Target.
    Goto,
    /// Data: the default target, the number of cases, then a key and a target for each. The keys are consecutive.
    TableSwitch,
    /// Data: as for `TableSwitch`, with ascending keys.
    LookupSwitch,
    /// Narrows the value to the type.
    Return(BasicType),
    Throw,
    /// The first instruction of a handler: takes the pending exception.
    Catch,
    /// Throws the error that stands in for a body.
    Fail(Failure),

    /// Pool.
    GetField(BasicType),
    /// Pool. The object, then the value.
    PutField(BasicType),
    /// Pool.
    GetStatic(BasicType),
    /// Pool.
    PutStatic(BasicType),
    ArrayLength,
    ArrayLoad(BasicType),
    /// The array, the index, the value. `Boolean` means that the array may hold bytes or booleans.
    ArrayStore(BasicType),

    /// Pool.
    New,
    /// Pool, if the element type is `Reference`.
    NewArray(BasicType),
    /// Pool. One input for each length.
    NewMultiArray,
    /// Pool. It has no result.
    CheckCast,
    /// Pool.
    InstanceOf,
    MonitorEnter,
    MonitorExit,

    /// Pool, for the kinds that resolve.
    Call(CallKind, Option<Kind>),
    /// The body of a native method. Its inputs are the parameters.
    CallNative(Option<Kind>),
    CallLeaf(Leaf),

    /// An unchecked read at an object, or null, plus an offset; and whether it is volatile.
    Load(BasicType, bool),
    /// The object, the offset, the value; and whether the store is volatile.
    Store(BasicType, bool),
    /// The object, the offset, the expected value, the new one. Gives the value found.
    CompareAndExchange(Kind),
    /// As `CompareAndExchange`, but gives whether it succeeded.
    CompareAndSet(Kind),
    /// The object, the offset, the amount.
    GetAndAdd(Kind),
    /// Orders memory accesses; if true, a store before it with a load after it too.
    Fence(bool),
    GetClass,
    CurrentThread,
    /// The hash in an object's header: zero if it has none yet, or is null.
    KnownHash,
    /// Prints the bytecode that comes next. The inputs are the top of the operand stack. Only the interpreter meets it.
    Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Pool.
    Pool,
    /// The method's own class, which a static synchronized method locks.
    OwnClass,
    /// Pool: links an `invokedynamic`, and gives its appendix. The call of the adapter comes next.
    DynamicSite,
    /// Pool: the same for a signature-polymorphic method.
    PolymorphicSite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    BitCount,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
    /// The same bits, as an integer if they were a float and the other way round.
    Reinterpret,
}

/// The library's operations on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PairOp {
    Min,
    Max,
    RotateLeft,
    RotateRight,
    MultiplyHigh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub condition: Condition,
    pub kind: Kind,
    /// Whether the test holds when a float is NaN.
    pub holds_for_nan: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    Invoke(InvokeKind),
    /// Calls the adapter of the site that the instruction before linked.
    Adapter,
    /// `MethodHandle.invokeBasic`: calls the receiver's lambda form.
    Basic,
    /// `MethodHandle.linkTo*`: calls the method that the last input, a `MemberName`, names.
    LinkTo(InvokeKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Abstract,
    /// Only unverified bytecode can be.
    Malformed,
    TooLarge,
}

impl Test {
    pub fn new(condition: Condition, kind: Kind) -> Test {
        Test { condition, kind, holds_for_nan: false }
    }

    /// Whether the condition holds for two values that compare as -1, 0 or 1.
    pub fn holds(condition: Condition, order: i8) -> bool {
        match condition {
            Condition::Eq => order == 0,
            Condition::Ne => order != 0,
            Condition::Lt => order < 0,
            Condition::Ge => order >= 0,
            Condition::Gt => order > 0,
            Condition::Le => order <= 0,
        }
    }

    pub fn negated(self) -> Test {
        use Condition::*;
        let condition = [Ne, Eq, Ge, Lt, Le, Gt][self.condition as usize];
        Test { condition, kind: self.kind, holds_for_nan: self.kind.is_floating() && !self.holds_for_nan }
    }

    /// The same test with its inputs exchanged.
    pub fn swapped(self) -> Test {
        use Condition::*;
        Test { condition: [Eq, Ne, Gt, Le, Lt, Ge][self.condition as usize], ..self }
    }
}

/// Calls take constants only among this many first arguments, which keeps the interpreter's handlers few.
pub const CONSTANT_ARGUMENTS: usize = 6;

impl Op {
    /// The kind of the value that the operation defines.
    #[inline]
    pub fn result(self) -> Option<Kind> {
        use {Kind::*, Op::*, UnaryOp::*};
        match self {
            Unary(BitCount | LeadingZeros | TrailingZeros, _) | Unary(Reinterpret, Float) => Some(Int),
            Unary(Reinterpret, Int) => Some(Float),
            Unary(Reinterpret, Long) => Some(Double),
            Unary(Reinterpret, Double) => Some(Long),
            Move(kind) | Literal(kind) | Binary(_, kind) | Unary(_, kind) | Pair(_, kind) => Some(kind),
            FusedMultiplyAdd(kind) | CompareAndExchange(kind) | GetAndAdd(kind) => Some(kind),
            Convert(_, ty) | GetField(ty) | GetStatic(ty) | ArrayLoad(ty) | Load(ty, _) => ty.kind(),
            Compare(..) | ArrayLength | InstanceOf | CompareAndSet(_) | KnownHash => Some(Int),
            Constant(_) | Catch | New | NewArray(_) | NewMultiArray | GetClass | CurrentThread => Some(Reference),
            Call(_, kind) | CallNative(kind) => kind,
            CallLeaf(leaf) => Some(leaf.result()),
            If(_) | Goto | TableSwitch | LookupSwitch | Return(_) | Throw | Fail(_) => None,
            PutField(_) | PutStatic(_) | ArrayStore(_) | Store(..) | Fence(_) => None,
            CheckCast | MonitorEnter | MonitorExit | Trace => None,
        }
    }

    /// Whether the input at `index` may be a constant.
    #[inline]
    pub fn takes_constant(self, index: usize) -> bool {
        use Op::*;
        match self {
            Move(_) | Return(_) | PutStatic(_) | NewMultiArray | CallLeaf(_) => index < CONSTANT_ARGUMENTS,
            Binary(..) | Pair(..) | Compare(..) | If(_) | PutField(_) | ArrayLoad(_) | ArrayStore(_) => index > 0,
            Load(..) | Store(..) | CompareAndExchange(_) | CompareAndSet(_) | GetAndAdd(_) => index > 0,
            Call(CallKind::Invoke(InvokeKind::Static) | CallKind::Adapter, _) => index < CONSTANT_ARGUMENTS,
            Call(CallKind::Invoke(_) | CallKind::Basic, _) => (1..CONSTANT_ARGUMENTS).contains(&index),
            _ => false,
        }
    }

    pub fn is_commutative(self) -> bool {
        use {BinaryOp::*, PairOp::*};
        matches!(self, Op::Binary(Add | Mul | And | Or | Xor, _) | Op::Pair(Min | Max, _))
    }

    /// Whether the first execution has to resolve something.
    #[inline]
    pub fn needs_link(self) -> bool {
        use Op::*;
        matches!(
            self,
            Constant(_)
                | GetField(_)
                | PutField(_)
                | GetStatic(_)
                | PutStatic(_)
                | New
                | NewArray(_)
                | CheckCast
                | InstanceOf
                | Call(..)
        )
    }

    /// Whether control can pass to the next instruction.
    #[inline]
    pub fn falls_through(self) -> bool {
        !matches!(self, Op::Goto | Op::TableSwitch | Op::LookupSwitch | Op::Return(_) | Op::Throw | Op::Fail(_))
    }
}
