//! The one bytecode decoder (JVMS chapter 6).
//!
//! It folds the 202 opcodes into a few dozen forms: the type becomes an operand, `wide`, `_0` to `_3` and `_w` forms
//! vanish, and branch targets are absolute. It checks only that the instruction is whole: pool indices, local
//! variables and targets (a negative one wraps to a huge number) are for the verifier to judge.

use super::{BasicType, Kind, Reader};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bytecode<'a> {
    Nop,
    NullConst,
    IntConst(i32),
    LongConst(i64),
    FloatConst(f32),
    DoubleConst(f64),
    /// `ldc` and `ldc_w`: a constant of one slot, by pool index.
    Ldc(u16),
    /// `ldc2_w`: a constant of two slots.
    Ldc2(u16),
    Load(Kind, u16),
    Store(Kind, u16),
    /// `iinc`: the local variable and the amount.
    Increment(u16, i16),
    /// `Byte` serves both byte and boolean arrays.
    ArrayLoad(BasicType),
    ArrayStore(BasicType),
    Stack(StackOp),
    /// The distance of a shift is an `Int`, whatever the kind.
    Binary(BinaryOp, Kind),
    Negate(Kind),
    /// From, to.
    Convert(Kind, BasicType),
    /// `lcmp`, `fcmp` and `dcmp`, with the result for a NaN operand: -1 or 1, and 0 for `lcmp`.
    Compare(Kind, i8),
    /// Compares an `Int` with zero or a `Reference` with null.
    If(Condition, Kind, usize),
    /// Compares two of `Int` or `Reference`.
    IfCompare(Condition, Kind, usize),
    Goto(usize),
    Jsr(usize),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(InvokeKind, u16),
    InvokeDynamic(u16),
    New(u16),
    /// `newarray`, with the element type.
    NewArray(BasicType),
    /// `anewarray`, with the element class.
    NewReferenceArray(u16),
    /// `multianewarray`, with the array class and the number of lengths on the stack.
    NewMultiArray(u16, u8),
    ArrayLength,
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl Bytecode<'_> {
    /// Whether control can pass straight to the next instruction. After `jsr` it does so only by a `ret`.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Jsr(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }

    /// Calls `visit` with each target that the instruction names.
    #[inline]
    pub fn for_each_target(&self, mut visit: impl FnMut(usize)) {
        let Ok(()) = self.try_for_each_target::<std::convert::Infallible>(|target| {
            visit(target);
            Ok(())
        });
    }

    #[inline]
    pub fn try_for_each_target<E>(&self, mut visit: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
        match *self {
            Self::If(.., target) | Self::IfCompare(.., target) | Self::Goto(target) | Self::Jsr(target) => {
                visit(target)
            }
            Self::Switch(switch) => switch.targets().try_for_each(visit),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

impl StackOp {
    /// How many slots are popped, and which of them are then pushed, in order. Slot 0 is the deepest one popped.
    #[inline]
    pub fn effect(self) -> (usize, &'static [u8]) {
        match self {
            Self::Pop => (1, &[]),
            Self::Pop2 => (2, &[]),
            Self::Dup => (1, &[0, 0]),
            Self::DupX1 => (2, &[1, 0, 1]),
            Self::DupX2 => (3, &[2, 0, 1, 2]),
            Self::Dup2 => (2, &[0, 1, 0, 1]),
            Self::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            Self::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            Self::Swap => (2, &[1, 0]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
}

/// A `tableswitch` or a `lookupswitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    bci: u32,
    default: i32,
    /// The first key of a `tableswitch`, whose table holds only offsets. A `lookupswitch` holds key-offset pairs.
    low: Option<i32>,
    table: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    fn read(reader: &mut Reader<'a>, bci: usize, is_table: bool) -> Result<Self, DecodeError> {
        let whole = DecodeError::Truncated;
        reader.bytes(3 - bci % 4).ok_or(whole)?;
        let mut word = || reader.array().map(i32::from_be_bytes).ok_or(whole);
        let (default, first) = (word()?, word()?);
        let (low, words) = if is_table {
            (Some(first), usize::try_from(i64::from(word()?) - i64::from(first)).map(|span| span + 1))
        } else {
            (None, usize::try_from(first).map(|pairs| 2 * pairs))
        };
        let table = reader.bytes(4 * words.or(Err(DecodeError::BadSwitch))?).ok_or(whole)?;
        Ok(Self { bci: bci as u32, default, low, table: table.as_chunks().0 })
    }

    /// Whether this is a `tableswitch`, whose keys are consecutive.
    pub fn is_table(self) -> bool {
        self.low.is_some()
    }

    pub fn default(self) -> usize {
        target(self.bci as usize, self.default)
    }

    /// Each key with its target. The keys ascend, in verified code.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, usize)> + DoubleEndedIterator + Clone {
        let count = if self.is_table() { self.table.len() } else { self.table.len() / 2 };
        let word = move |index: usize| i32::from_be_bytes(self.table[index]);
        (0..count).map(move |case| {
            let (key, offset) = match self.low {
                Some(low) => (low.wrapping_add(case as i32), word(case)),
                None => (word(2 * case), word(2 * case + 1)),
            };
            (key, target(self.bci as usize, offset))
        })
    }

    /// The default target, then that of each case.
    pub fn targets(self) -> impl Iterator<Item = usize> + Clone {
        std::iter::once(self.default()).chain(self.cases().map(|(_, target)| target))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("Bad instruction: it runs past the end of the code")]
    Truncated,
    #[error("Bad instruction: {0:x}")]
    BadOpcode(u8),
    #[error("Bad wide instruction")]
    BadWide,
    #[error("Bad instruction: a switch with a negative number of cases")]
    BadSwitch,
    #[error("Illegal primitive array type")]
    BadArrayType,
}

#[inline]
fn target(bci: usize, offset: i32) -> usize {
    bci.wrapping_add_signed(offset as isize)
}

/// The instruction at `bci`, and the index of the next one.
#[inline(always)]
pub fn decode(code: &[u8], bci: usize) -> Result<(Bytecode<'_>, usize), DecodeError> {
    use {BasicType as T, BinaryOp::*, Bytecode::*, Condition::*, StackOp::*};
    const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
    const ELEMENTS: [T; 8] = [T::Int, T::Long, T::Float, T::Double, T::Reference, T::Byte, T::Char, T::Short];
    const NEW_ELEMENTS: [T; 8] = [T::Boolean, T::Char, T::Float, T::Double, T::Byte, T::Short, T::Int, T::Long];
    const CONVERSIONS: [T; 12] = [
        T::Long,
        T::Float,
        T::Double,
        T::Int,
        T::Float,
        T::Double,
        T::Int,
        T::Long,
        T::Double,
        T::Int,
        T::Long,
        T::Float,
    ];
    const CONDITIONS: [Condition; 6] = [Eq, Ne, Lt, Ge, Gt, Le];

    let mut reader = Reader::at(code, bci);
    macro_rules! read {
        ($type:ty) => {
            <$type>::from_be_bytes(reader.array().ok_or(DecodeError::Truncated)?)
        };
    }
    let opcode = read!(u8);
    // The place of the opcode in the family that starts at `first`.
    let nth = |first: u8| usize::from(opcode - first);
    let bytecode = match opcode {
        0 => Nop,
        1 => NullConst,
        2..=8 => IntConst(i32::from(opcode) - 3),
        9 | 10 => LongConst((opcode - 9).into()),
        11..=13 => FloatConst((opcode - 11).into()),
        14 | 15 => DoubleConst((opcode - 14).into()),
        16 => IntConst(read!(i8).into()),
        17 => IntConst(read!(i16).into()),
        18 => Ldc(read!(u8).into()),
        19 => Ldc(read!(u16)),
        20 => Ldc2(read!(u16)),
        21..=25 => Load(KINDS[nth(21)], read!(u8).into()),
        26..=45 => Load(KINDS[nth(26) / 4], nth(26) as u16 % 4),
        46..=53 => ArrayLoad(ELEMENTS[nth(46)]),
        54..=58 => Store(KINDS[nth(54)], read!(u8).into()),
        59..=78 => Store(KINDS[nth(59) / 4], nth(59) as u16 % 4),
        79..=86 => ArrayStore(ELEMENTS[nth(79)]),
        87..=95 => Stack([Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap][nth(87)]),
        96..=115 => Binary([Add, Sub, Mul, Div, Rem][nth(96) / 4], KINDS[nth(96) % 4]),
        116..=119 => Negate(KINDS[nth(116)]),
        120..=131 => Binary([Shl, Shr, Ushr, And, Or, Xor][nth(120) / 2], KINDS[nth(120) % 2]),
        132 => Increment(read!(u8).into(), read!(i8).into()),
        133..=144 => Convert(KINDS[nth(133) / 3], CONVERSIONS[nth(133)]),
        145..=147 => Convert(Kind::Int, [T::Byte, T::Char, T::Short][nth(145)]),
        148 => Compare(Kind::Long, 0),
        149..=152 => Compare(KINDS[2 + nth(149) / 2], [-1, 1][nth(149) % 2]),
        153..=158 => If(CONDITIONS[nth(153)], Kind::Int, target(bci, read!(i16).into())),
        159..=164 => IfCompare(CONDITIONS[nth(159)], Kind::Int, target(bci, read!(i16).into())),
        165 | 166 => IfCompare(CONDITIONS[nth(165)], Kind::Reference, target(bci, read!(i16).into())),
        167 => Goto(target(bci, read!(i16).into())),
        168 => Jsr(target(bci, read!(i16).into())),
        169 => Ret(read!(u8).into()),
        170 | 171 => Switch(self::Switch::read(&mut reader, bci, opcode == 170)?),
        172..=176 => Return(Some(KINDS[nth(172)])),
        177 => Return(None),
        178 => GetStatic(read!(u16)),
        179 => PutStatic(read!(u16)),
        180 => GetField(read!(u16)),
        181 => PutField(read!(u16)),
        182..=184 => Invoke([InvokeKind::Virtual, InvokeKind::Special, InvokeKind::Static][nth(182)], read!(u16)),
        // These two end in two bytes that only the verifier reads.
        185 => Invoke(InvokeKind::Interface, (read!(u32) >> 16) as u16),
        186 => InvokeDynamic((read!(u32) >> 16) as u16),
        187 => New(read!(u16)),
        188 => NewArray(*NEW_ELEMENTS.get(usize::from(read!(u8)).wrapping_sub(4)).ok_or(DecodeError::BadArrayType)?),
        189 => NewReferenceArray(read!(u16)),
        190 => ArrayLength,
        191 => Throw,
        192 => CheckCast(read!(u16)),
        193 => InstanceOf(read!(u16)),
        194 => MonitorEnter,
        195 => MonitorExit,
        196 => match read!(u8) {
            widened @ 21..=25 => Load(KINDS[usize::from(widened - 21)], read!(u16)),
            widened @ 54..=58 => Store(KINDS[usize::from(widened - 54)], read!(u16)),
            132 => Increment(read!(u16), read!(i16)),
            169 => Ret(read!(u16)),
            _ => return Err(DecodeError::BadWide),
        },
        197 => NewMultiArray(read!(u16), read!(u8)),
        198 | 199 => If(CONDITIONS[nth(198)], Kind::Reference, target(bci, read!(i16).into())),
        200 => Goto(target(bci, read!(i32))),
        201 => Jsr(target(bci, read!(i32))),
        _ => return Err(DecodeError::BadOpcode(opcode)),
    };
    Ok((bytecode, reader.position()))
}

/// Each instruction with its index, up to the end of the code or the first that is malformed.
#[inline]
pub fn instructions(code: &[u8]) -> impl Iterator<Item = (usize, Bytecode<'_>)> + Clone {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (bytecode, after) = decode(code, next).ok()?;
        Some((std::mem::replace(&mut next, after), bytecode))
    })
}
