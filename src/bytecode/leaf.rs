//! Leaves: functions of the runtime that neither throw nor reach a safepoint, so that generated code calls them as it would C.

use crate::classfile::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    FloatRemainder,
    DoubleRemainder,
    /// `System.arraycopy`. Gives zero, and copies nothing, in the cases that it leaves to the native method.
    ArrayCopy,
}

/// What an optimiser must assume of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the inputs alone.
    Pure,
    /// It may also depend on fields and array elements.
    Reads,
    /// The call may also write array elements, but no field. It is never dropped, merged or moved.
    Writes,
}

impl Leaf {
    pub const ALL: [Leaf; 3] = [Leaf::FloatRemainder, Leaf::DoubleRemainder, Leaf::ArrayCopy];

    pub fn result(self) -> Kind {
        match self {
            Leaf::FloatRemainder => Kind::Float,
            Leaf::DoubleRemainder => Kind::Double,
            Leaf::ArrayCopy => Kind::Int,
        }
    }

    pub fn effect(self) -> Effect {
        match self {
            Leaf::FloatRemainder | Leaf::DoubleRemainder => Effect::Pure,
            Leaf::ArrayCopy => Effect::Writes,
        }
    }
}
