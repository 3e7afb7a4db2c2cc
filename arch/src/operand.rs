//! Registers, addresses and the other things that instructions name.

/// A general register (0 to 15) or an XMM register (16 to 31).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u8);

macro_rules! registers {
    ($($name:ident $number:literal)*) => { $(pub const $name: Reg = Reg($number);)* };
}
registers!(RAX 0 RCX 1 RDX 2 RBX 3 RSP 4 RBP 5 RSI 6 RDI 7 R8 8 R9 9 R10 10 R11 11 R12 12 R13 13 R14 14 R15 15);

impl Reg {
    pub const COUNT: usize = 32;

    pub const fn xmm(number: u8) -> Reg {
        Reg(16 + number)
    }

    #[inline]
    pub const fn is_xmm(self) -> bool {
        self.0 >= 16
    }

    #[inline]
    pub const fn index(self) -> usize {
        (self.0 % 32) as usize
    }

    /// The number in the instruction encoding.
    #[inline]
    pub(crate) const fn code(self) -> u8 {
        self.0 % 16
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u32);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const GENERAL: RegSet = RegSet(0xFFFF);
    pub const XMM: RegSet = RegSet(0xFFFF_0000);

    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet::of(rest).with(*first),
        }
    }

    #[inline]
    pub const fn with(self, reg: Reg) -> RegSet {
        RegSet(self.0 | 1 << reg.index())
    }

    #[inline]
    pub const fn without(self, reg: Reg) -> RegSet {
        RegSet(self.0 & !(1 << reg.index()))
    }

    #[inline]
    pub const fn minus(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    #[inline]
    pub const fn and(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }

    #[inline]
    pub const fn or(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 != 0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }
}

/// The size of an operand. For floats, `Dword` is single and `Qword` double precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
}

impl Size {
    pub fn of_bytes(bytes: usize) -> Size {
        [Size::Byte, Size::Word, Size::Dword, Size::Qword][bytes.trailing_zeros() as usize]
    }

    pub fn bytes(self) -> usize {
        1 << self as usize
    }

    pub fn bits(self) -> u8 {
        8 << self as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mem {
    Based(Reg, i32),
    /// Base, index, the size that scales the index, displacement.
    Indexed(Reg, Reg, Size, i8),
    /// An address in the low 2 GB, which gets a relocation record.
    Absolute(u32),
}

impl Mem {
    pub fn uses(self, reg: Reg) -> bool {
        match self {
            Mem::Based(base, _) => base == reg,
            Mem::Indexed(base, index, ..) => base == reg || index == reg,
            Mem::Absolute(_) => false,
        }
    }

    /// The address `bytes` further on.
    pub fn plus(self, bytes: usize) -> Mem {
        match self {
            Mem::Based(base, displacement) => Mem::Based(base, displacement + bytes as i32),
            Mem::Indexed(base, index, scale, displacement) => {
                Mem::Indexed(base, index, scale, displacement + bytes as i8)
            }
            Mem::Absolute(address) => Mem::Absolute(address + bytes as u32),
        }
    }
}

/// `[base + offset]`.
#[inline]
pub const fn at(base: Reg, offset: usize) -> Mem {
    Mem::Based(base, offset as i32)
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Reg(Reg),
    Mem(Mem),
    Imm(i32),
    /// An address in the low 2 GB, which gets a relocation record.
    Pointer(u32),
}

impl Value {
    #[inline]
    pub fn uses(self, reg: Reg) -> bool {
        match self {
            Value::Reg(own) => own == reg,
            Value::Mem(mem) => mem.uses(reg),
            Value::Imm(_) | Value::Pointer(_) => false,
        }
    }
}

impl From<Reg> for Value {
    #[inline]
    fn from(reg: Reg) -> Value {
        Value::Reg(reg)
    }
}

impl From<Mem> for Value {
    #[inline]
    fn from(mem: Mem) -> Value {
        Value::Mem(mem)
    }
}

impl From<i32> for Value {
    #[inline]
    fn from(immediate: i32) -> Value {
        Value::Imm(immediate)
    }
}

/// A condition code, numbered as in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Cc {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Cc {
    pub fn negated(self) -> Cc {
        use Cc::*;
        const OPPOSITES: [Cc; 16] = [
            NoOverflow,
            Overflow,
            AboveOrEqual,
            Below,
            NotEqual,
            Equal,
            Above,
            BelowOrEqual,
            NoSign,
            Sign,
            NoParity,
            Parity,
            GreaterOrEqual,
            Less,
            Greater,
            LessOrEqual,
        ];
        OPPOSITES[self as usize]
    }

    /// The byte that tells a long conditional jump's condition: the fifth from its end.
    pub fn long_jump_opcode(self) -> u8 {
        0x80 + self as u8
    }
}
