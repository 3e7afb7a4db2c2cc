//! Expressions, as tables of patterns. Each has exactly the type that was asked for. The holes in a pattern are:
//!
//! ```text
//! $T  an expression of the pattern's own type     $t  that type's name      $c  a constant of that type
//! $Z $I $J $F $D  an expression, by descriptor    $P  any number            $N  a Node
//! $n  the name of a Node variable                 $K  a subclass of Node    $k  an int constant
//! $d  a constant divisor                          $i  an index that every array has
//! $R  a condition that holds for a few ticks      $L  one that holds from some late tick on
//! $E  1 at one late tick, else 0                  $M  1 from some late tick on, else 0
//! ```
//!
//! `$E` and `$M` have no branch. Optimised code leaves at a branch that it has never seen taken, so only faults that are
//! made from these happen within it.

use super::members::SUBCLASSES;
use super::types::PRIMITIVES;
use super::types::Type::{self, *};
use super::{Generator, Variable};

#[rustfmt::skip]
const ARITHMETIC: &[&str] = &[
    "($T + $T)", "($T - $T)", "($T * $T)", "($T + $c)", "($c - $T)", "($T * $c)", "(-$T)", "(($t) $P)", "(($t) $P)",
    "($T + ($t) wide)",
];

#[rustfmt::skip]
const INTEGRAL: &[&str] = &[
    "($T & $T)", "($T | $T)", "($T ^ $T)", "($T & $c)", "($T ^ $c)", "(~$T)",
    "($T << $I)", "($T >> $I)", "($T >>> $J)", "($T << $k)", "($T >> $k)", "($T >>> $k)",
    "($T / $d)", "($T % $d)", "($T / $d)", "($T % $d)", "($T / ($T | 1))", "($T % ($T | 1))", "($T / ($R ? 0 : $d))",
    "($T % (7 - 7 * $E))", "($T / ($M * -4 + 3))", "(($T + ($t) wide) / $d)", "(($T - ($t) wide) % $d)", "($T ^ ($t) wide)",
    "($T + ($T << 2) + $c)", "(($t) (byte) $T)", "(($t) (char) $T)", "($T & 0xFF)",
];

#[rustfmt::skip]
const INT_LIBRARY: &[&str] = &[
    "Math.abs($I)", "Math.min($I, $I)", "Math.max($I, $I)", "Math.floorMod($I, $I | 1)", "Math.round($F)",
    "Integer.bitCount($I)", "Long.bitCount($J)", "Integer.rotateLeft($I, $I)", "Integer.reverseBytes($I)",
    "Integer.numberOfLeadingZeros($I)", "Long.numberOfTrailingZeros($J)", "Long.compare($J, $J)",
    "Integer.compareUnsigned($I, $I)", "Float.floatToIntBits($F)", "Double.compare($D, $D)",
    "Integer.valueOf($I).intValue()", "Math.addExact($I >> 1, $E * Integer.MAX_VALUE)",
    "((int) \"generated\".charAt($I & 7))",
];

#[rustfmt::skip]
const LONG_LIBRARY: &[&str] = &[
    "Math.abs($J)", "Math.min($J, $J)", "Math.max($J, $J)", "Math.multiplyHigh($J, $J)", "Math.round($D)",
    "Long.rotateRight($J, $k)", "Long.reverseBytes($J)", "Double.doubleToLongBits($D)", "Long.valueOf($J).longValue()",
    "($I & 0xFFFFFFFFL)",
];

#[rustfmt::skip]
const FLOATING: &[&str] = &[
    "($T / $T)", "($T / $c)", "($T * $T + $T)", "(($t) $I)", "(($t) $J)", "(($t) (short) $I % $c)",
    "Math.abs($T)", "Math.min($T, $T)", "Math.max($T, $T)", "(($t) Math.sqrt($T))",
    "(($t) Math.floor($T))", "(($t) Math.ceil($T))", "(($t) Math.rint($T))", "(($t) Float.intBitsToFloat($I))",
    "(($t) edges[$I & 7])", "(($t) edges[tick & 7])", "(($t) edges[$M])",
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "($I < $I)", "($I >= $k)", "($I > $I)", "($I <= 0)", "(($I & 3) == 0)", "(($I & $k) != 0)", "($I % 3 == 1)",
    "($J < $J)", "($J >= $I)", "($J != 0)", "($P == $P)", "($P <= $P)", "($P > $P)",
    "($F < $F)", "(!($F >= $F))", "($D > $D)", "(!($D <= $D))", "($D != $D)",
    "(edges[tick & 7] < $D)", "($F >= (float) edges[tick & 7])",
    "($Z && $Z)", "($Z || $Z)", "($Z ^ $Z)", "($Z & $Z)", "(!$Z)", "$L", "$R", "((tick & 1) == 0)",
    "($N == $N)", "($N.next == null)", "($N instanceof $K)", "($N instanceof Marked)", "($N.next instanceof $K)",
    "($N.getClass() == $K.class)",
];

/// A site's receivers are of one class, of two, of many, or of a new one late in the run.
#[rustfmt::skip]
const NODES: &[&str] = &[
    "new Node($I)", "new Node($I)", "new Node($I, $N)", "((Node) new Node1($I))", "nodes[0]", "nodes[tick & 1]",
    "nodes[$I & 7]", "$N.nextOrSelf()", "($L ? (Node) $K.create($I) : $N)", "($R ? (Node) $K.create($I) : $N)",
    "((Node) (Object) $N)", "((Node) ($R ? \"\" : (Object) $N))", "((Node) ($R ? ($K) $n : $n))",
    "nodes[$M]", "nodes[7 * $E]", "((Node) nodeOrText[$E])",
];

const CHOICES: &[&str] = &["($Z ? $T : $T)", "($Z ? $T : $T)", "($L ? $T : $T)", "($R ? $T : $T)"];

impl Generator {
    /// Fills the holes of `pattern` with expressions at most `depth` deep.
    pub(super) fn expand(&mut self, pattern: &str, of: Type, depth: u32) -> String {
        // Library calls and allocations cost a few operators each.
        self.charge(if pattern.starts_with('(') { 1.0 } else { 5.0 });
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "T" => self.expression(of, depth),
                "Z" => self.expression(Boolean, depth),
                "I" => self.expression(Int, depth),
                "J" => self.expression(Long, depth),
                "F" => self.expression(Float, depth),
                "D" => self.expression(Double, depth),
                "N" => self.expression(Node, depth),
                "P" => {
                    let number = self.number_type();
                    self.expression(number, depth)
                }
                "n" => self.variable(Node, false),
                "t" => of.to_string(),
                "c" => self.literal(of),
                "k" => self.literal(Int),
                "d" => self.divisor(of),
                "i" => self.index(depth),
                "K" => format!("Node{}", self.random.usize(1..=SUBCLASSES)),
                "R" => self.rare_condition(),
                "L" => format!("(tick > {})", self.late_tick()),
                "E" => format!("(((tick ^ {}) - 1 & ~tick) >>> 31)", self.late_tick()),
                "M" => format!("({} - tick >>> 31)", self.late_tick()),
                _ => panic!("unknown hole in {pattern}"),
            };
            text += rest;
        }
        text
    }

    pub(super) fn expand_one_of(&mut self, patterns: &[&str], of: Type, depth: u32) -> String {
        let pattern = self.pick(patterns);
        self.expand(pattern, of, depth)
    }

    pub(super) fn expression(&mut self, of: Type, depth: u32) -> String {
        if depth == 0 || self.chance(if self.can_afford(20.0) { 15 } else { 60 }) {
            self.charge(1.0);
            let is_constant = !matches!(of, Boolean | Node | Array(_)) && self.chance(12);
            return if is_constant { self.literal(of) } else { self.variable(of, false) };
        }
        let depth = depth - 1;
        match (self.random.u32(..100), of) {
            (0..8, _) => self.expand_one_of(CHOICES, of, depth),
            (8..20, _) if self.can_afford(25.0) => self.call(of, depth),
            (20..23, _) => format!("({} = {})", self.variable(of, true), self.expression(of, depth)),
            (23..26, Byte | Char | Short | Int | Long) => {
                let variable = self.variable(of, true);
                self.pick(&[format!("({variable}++)"), format!("(--{variable})")])
            }
            (26..40, _) => self.place(of, depth),
            (_, Node) => self.expand_one_of(NODES, of, depth),
            (_, Array(element)) => self.array(element, depth),
            (_, Boolean) => self.expand_one_of(CONDITIONS, of, depth),
            (_, Byte | Char | Short) => self.expand_one_of(&["(($t) $I)", "(($t) $P)", "(($t) ($T + $T))"], of, depth),
            (..68, _) => self.expand_one_of(ARITHMETIC, of, depth),
            (_, Float | Double) => self.expand_one_of(FLOATING, of, depth),
            (..93, _) => self.expand_one_of(INTEGRAL, of, depth),
            (_, Int) => self.expand_one_of(INT_LIBRARY, of, depth),
            (_, Long) => self.expand_one_of(LONG_LIBRARY, of, depth),
        }
    }

    /// Mostly a local. There is a static of every type to fall back on.
    pub(super) fn variable(&mut self, of: Type, to_write: bool) -> String {
        let fits = |it: &&Variable| it.of == of && (it.is_writable || !to_write);
        let local = Self::pick_where(&mut self.random, self.scope.locals.iter().filter(fits));
        let local = local.filter(|_| self.chance(88));
        let found = local.or_else(|| Self::pick_where(&mut self.random, self.statics.iter().filter(fits)));
        found.expect("a static of every type").name
    }

    /// A field or an element that can be read and written, or else a variable.
    pub(super) fn place(&mut self, of: Type, depth: u32) -> String {
        let depth = depth.min(1);
        let field = Self::pick_where(&mut self.random, self.fields.iter().filter(|field| field.of == of));
        let element = PRIMITIVES.iter().find(|element| **element == of);
        match (field, element) {
            (Some(field), _) if self.chance(50) => format!("{}.{}", self.dereferenced(Node, depth), field.name),
            _ if of == Int && self.chance(15) => self.expand("grid[$i][$i]", of, depth),
            (_, Some(element)) => format!("{}[{}]", self.dereferenced(Array(element), depth), self.index(depth)),
            _ => self.variable(of, true),
        }
    }

    /// A reference that is used at once, so that it may be null.
    pub(super) fn dereferenced(&mut self, of: Type, depth: u32) -> String {
        match self.random.u32(..100) {
            0..3 => self.expand("($R ? null : $T)", of, depth),
            3..9 if of == Node => self.expand("nodeOrNull[$E]", of, depth),
            3..5 => self.expand("(new $t[] { $T, null })[$E]", of, depth),
            _ => self.expression(of, depth),
        }
    }

    fn array(&mut self, element: &'static Type, depth: u32) -> String {
        let length = self.array_length;
        if !self.can_afford(40.0) {
            return self.variable(Array(element), false);
        }
        self.charge(15.0);
        let patterns = [
            format!("(new {element}[{length}])"),
            format!("(new {element}[{length} + ($I & 7)])"),
            format!("(new {element}[{length} | -$E])"),
            format!("java.util.Arrays.copyOf($T, {length} + 3)"),
            "$T.clone()".to_owned(),
        ];
        let pattern = self.pick(&patterns);
        self.expand(&pattern, Array(element), depth)
    }

    fn index(&mut self, depth: u32) -> String {
        let length = self.array_length;
        match self.random.u32(..12) {
            0..3 => self.random.i32(0..length).to_string(),
            3..8 => self.expand("($I & 7)", Int, depth),
            8..11 => self.expand(&format!("($I >>> 1) % {length}"), Int, depth),
            _ => self.expand_one_of(&["($R ? $k : $I & 7)", "($I & 7) + $E * $k", "$I & 7 | -$E"], Int, depth),
        }
    }

    fn divisor(&mut self, of: Type) -> String {
        let (bits, suffix) = if of == Long { (64, "L") } else { (32, "") };
        let divisor = self.integer(bits);
        format!("({}{suffix})", if divisor == 0 { -1 } else { divisor })
    }

    fn late_tick(&mut self) -> i32 {
        self.random.i32(self.iterations / 2..self.iterations)
    }

    fn rare_condition(&mut self) -> String {
        match self.random.u32(..4) {
            0 => format!("(tick % 997 == {})", self.random.u32(..997)),
            1 => format!("(tick >> 2 == {})", self.late_tick() >> 2),
            _ => format!("(tick == {})", self.late_tick()),
        }
    }
}
