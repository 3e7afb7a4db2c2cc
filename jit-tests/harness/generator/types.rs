//! The types of generated programs, and their constants.

use std::fmt;

use super::Generator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// The root of the program's class hierarchy.
    Node,
    Array(&'static Type),
}

use Type::*;

pub(super) static PRIMITIVES: [Type; 8] = [Boolean, Byte, Char, Short, Int, Long, Float, Double];

/// The common ones repeat.
static NUMBERS: [Type; 14] = [Byte, Char, Short, Int, Int, Int, Int, Int, Long, Long, Long, Float, Double, Double];

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Boolean => "boolean",
            Byte => "byte",
            Char => "char",
            Short => "short",
            Int => "int",
            Long => "long",
            Float => "float",
            Double => "double",
            Node => "Node",
            Array(element) => return write!(formatter, "{element}[]"),
        })
    }
}

impl Type {
    /// A `long` or `int` that depends on `value`. All NaNs give the same, since their bits are not specified.
    pub fn digest(self, value: &str) -> String {
        match self {
            Boolean => format!("({value} ? 1 : 0)"),
            Float => format!("Float.floatToIntBits({value})"),
            Double => format!("Double.doubleToLongBits({value})"),
            Node => format!("{value}.id"),
            Array(element) => element.digest(&format!("{value}[5]")),
            _ => value.to_owned(),
        }
    }

    /// A primitive value made from the `int` expression `value`.
    pub fn derived_from(self, value: &str) -> String {
        match self {
            Boolean => format!("(({value}) & 4) != 0"),
            Long => format!("({value}) * 0x123456789L"),
            Float | Double => format!("({self}) ({value}) / 8"),
            _ => format!("({self}) ({value})"),
        }
    }
}

impl Generator {
    pub(super) fn number_type(&mut self) -> Type {
        self.pick(&NUMBERS)
    }

    pub(super) fn element_type(&mut self) -> &'static Type {
        if self.chance(5) { &Boolean } else { &NUMBERS[self.random.usize(..NUMBERS.len())] }
    }

    pub(super) fn any_type(&mut self) -> Type {
        match self.random.u32(..10) {
            0 | 1 => Node,
            2 => Array(self.element_type()),
            _ => *self.element_type(),
        }
    }

    /// Mostly small, or beside a power of two, where encodings and strength reductions change.
    pub(super) fn integer(&mut self, bits: u32) -> i64 {
        let value = match self.random.u32(..10) {
            0..4 => self.random.i64(-4..20),
            4 => self.pick(&[3, 5, 7, 10, 31, 100, 641, 1000, 1_000_000_007]),
            5 => self.random.i64(..),
            6 | 7 => (1i64 << self.random.u32(..bits)).wrapping_mul(self.pick(&[1, 1, -1])),
            _ => (1i64 << self.pick(&[7, 8, 15, 16, 31, 32, bits - 1])).wrapping_sub(self.random.i64(-1..=1)),
        };
        value << (64 - bits) >> (64 - bits)
    }

    /// A constant of a primitive type.
    pub(super) fn literal(&mut self, of: Type) -> String {
        match of {
            Boolean => self.random.bool().to_string(),
            Int => format!("({})", self.integer(32)),
            Long => format!("({}L)", self.integer(64)),
            Float | Double if self.chance(8) => {
                let class = if of == Float { "Float" } else { "Double" };
                let edges = ["NaN", "POSITIVE_INFINITY", "NEGATIVE_INFINITY", "MAX_VALUE", "MIN_VALUE", "MIN_NORMAL"];
                format!("{class}.{}", self.pick(&edges))
            }
            Float | Double => {
                let edges =
                    ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "-2.5", "3.0", "1e-7", "0x1p31", "-0x1p63"];
                format!("({}{})", self.pick(&edges), if of == Float { "f" } else { "" })
            }
            _ => format!("(({of}) {})", self.integer(32)),
        }
    }
}
