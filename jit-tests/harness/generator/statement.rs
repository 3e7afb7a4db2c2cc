//! Statements. Every method with statements has a `long h`, into which values are folded so that they count.
//!
//! A jump is always under an `if`, since javac refuses unreachable code.

use std::collections::BTreeSet;

use super::Generator;
use super::types::Type::{self, *};

const DEEPEST_NESTING: u32 = 7;

#[rustfmt::skip]
const EFFECTS: &[&str] = &[
    "sum = sum * 31 + $J;", "sum += $I;", "h = h * 31 + $I;", "h ^= $J;",
    "nodes[2 + ($I & 3)] = $N;", "$N.next = $N;", "$N.next = null;", "if ($R) nodes[7] = $N;",
    "((Object[]) nodes)[6] = $R ? \"\" : $N;", "((Object[]) nodes)[6] = nodeOrText[$E];",
    "if ($R) throw new Failure($I);", "if ($R) throw new IllegalStateException();",
];

impl Generator {
    /// From one to `most` statements.
    pub(super) fn block(&mut self, most: u32) -> String {
        let outer_locals = self.scope.locals.len();
        let mut text = self.statement();
        for _ in 1..self.random.u32(most.div_ceil(2)..=most) {
            if self.statements_left > 0 && self.can_afford(10.0) {
                text += &self.statement();
            }
        }
        text += &self.fold_locals(outer_locals);
        self.scope.locals.truncate(outer_locals);
        text
    }

    /// Keeps most locals from the `first` on alive up to here.
    pub(super) fn fold_locals(&mut self, first: usize) -> String {
        let mut text = String::new();
        for local in self.scope.locals.clone().split_off(first) {
            if self.chance(85) {
                self.charge(4.0);
                text += &format!("h = h * 31 + {};\n", local.of.digest(&local.name));
            }
        }
        text
    }

    pub(super) fn declaration(&mut self) -> String {
        let (name, of) = (self.name("v"), self.any_type());
        let value = self.expression(of, 2);
        self.add_local(&name, of, true);
        format!("{of} {name} = {value};\n")
    }

    fn statement(&mut self) -> String {
        self.statements_left = self.statements_left.saturating_sub(1);
        let may_nest = self.statements_left > 0 && self.scope.nesting < DEEPEST_NESTING && self.can_afford(25.0);
        match self.random.u32(..if may_nest { 100 } else { 50 }) {
            0..12 => self.declaration(),
            12..28 => self.assignment(),
            28..37 => self.observation(),
            37..44 => self.expand_one_of(EFFECTS, Int, 2) + "\n",
            44..50 => self.jump(),
            50..70 if self.can_afford(f64::from(self.array_length) * 15.0) => self.array_loop(),
            50..76 if self.can_afford(100.0) => self.counting_loop(),
            76..80 => self.switch(),
            80..86 => self.try_statement(),
            86..89 => self.synchronized(),
            89..92 => self.short_lived_object(),
            92..94 if self.can_afford(200.0) => self.many_locals(),
            94..96 if self.can_afford(60.0) => self.array_copy(),
            _ => self.if_statement(),
        }
    }

    /// A value that is sure to count, as an assigned one may be overwritten.
    fn observation(&mut self) -> String {
        let of = *self.element_type();
        self.charge(4.0);
        format!("h = h * 31 + {};\n", of.digest(&self.expression(of, 3)))
    }

    pub(super) fn assignment(&mut self) -> String {
        let of = self.any_type();
        let target = if self.chance(60) { self.variable(of, true) } else { self.place(of, 1) };
        let operator = match of {
            Node | Array(_) => "=",
            Boolean => self.pick(&["=", "^=", "|="]),
            Float | Double => self.pick(&["=", "=", "=", "+=", "-=", "*="]),
            _ => self.pick(&["=", "=", "=", "+=", "+=", "-=", "^=", "^=", "+=", "-=", "^=", "*=", ">>>="]),
        };
        self.charge(2.0);
        format!("{target} {operator} {};\n", self.expression(of, 3))
    }

    fn jump(&mut self) -> String {
        let label = Self::pick_where(&mut self.random, self.scope.labels.iter());
        let jump = match (label, self.scope.result) {
            _ if self.scope.is_in_try && self.can_afford(60.0) && self.chance(60) => {
                self.charge(40.0);
                self.expand("throw new Failure($I)", Int, 1)
            }
            (Some(label), _) if self.chance(80) => format!("{} {label}", self.pick(&["break", "continue"])),
            (_, Some(result)) => format!("{{\nsum += h;\nreturn {};\n}}", self.expression(result, 1)),
            _ => return self.assignment(),
        };
        let condition = self.expand_one_of(&["($I & 7) == 3", "$Z && $Z && $Z", "$R", "$L && $Z"], Int, 1);
        format!("if ({condition}) {jump}{}\n", if jump.ends_with('}') { "" } else { ";" })
    }

    fn if_statement(&mut self) -> String {
        let (pattern, share) = self.pick(&[("$Z", 0.7), ("$Z", 0.7), ("$L", 0.5), ("$R", 0.02), ("(!$L)", 1.0)]);
        let condition = self.expand(pattern, Boolean, 2);
        let text = format!("if ({condition}) {{\n{}}}", self.nested(share, |it| it.block(3)));
        if self.chance(50) {
            text + "\n"
        } else {
            format!("{text} else {{\n{}}}\n", self.nested(0.8, |it| it.block(2)))
        }
    }

    /// Dense or sparse, with keys that may lie at either end of `int`, and with cases that fall through.
    fn switch(&mut self) -> String {
        let (base, step) = (self.integer(32) as i32, self.pick(&[1, 1, 1, 2, 1000, 0x1111_1111]));
        let mask = self.pick(&[3, 7, 15]);
        let selector = self.expand_one_of(&["$I", "tick", "($L ? $I : 1)"], Int, 2);
        let keys: BTreeSet<i32> = (0..self.random.u32(2..8)).map(|_| self.random.i32(0..=mask)).collect();
        let mut text = format!("switch (({selector} & {mask}) * {step} + {base}) {{\n");
        let labels = keys.into_iter().map(|key| format!("case {}", key.wrapping_mul(step).wrapping_add(base)));
        for label in labels.chain(self.chance(70).then(|| "default".to_owned())) {
            let body = self.nested(0.3, |it| it.block(1));
            text += &format!("{label}: {{\n{body}{}}}\n", self.pick(&["break;\n", "break;\n", "break;\n", ""]));
        }
        text + "}\n"
    }

    fn try_statement(&mut self) -> String {
        let catches = self.chance(80);
        let body = self.nested(1.0, |it| {
            it.scope.is_in_try |= catches;
            it.block(3) + &it.jump() + &it.assignment()
        });
        let mut text = format!("try {{\n{body}}}");
        if catches {
            let classes = ["RuntimeException", "Failure | IndexOutOfBoundsException", "Failure | NullPointerException"];
            let (class, name) = (self.pick(&classes), self.name("e"));
            let handler = self.nested(0.2, |it| it.block(2));
            text += &format!(" catch ({class} {name}) {{\nh = h * 31 + caught({name});\n{handler}}}");
        }
        if !catches || self.chance(25) {
            text += &format!(" finally {{\n{}}}", self.nested(1.0, Self::assignment));
        }
        text + "\n"
    }

    fn synchronized(&mut self) -> String {
        self.charge(15.0);
        format!("synchronized ({}) {{\n{}}}\n", self.dereferenced(Node, 1), self.nested(1.0, |it| it.block(3)))
    }

    /// An object that escapes late or never, so that deoptimisation has to rebuild it.
    fn short_lived_object(&mut self) -> String {
        let name = self.name("o");
        let value = self.expand_one_of(&["new Node($I)", "new Node($I, new Node($I))", "new Node1($I)"], Node, 1);
        let escape = self.expand_one_of(&["$R", "$L", "false"], Boolean, 0);
        self.charge(25.0);
        self.nested(1.0, |it| {
            let first = it.scope.locals.len();
            for field in it.fields.clone() {
                it.add_local(&format!("{name}.{}", field.name), field.of, true);
            }
            let body = it.assignment() + &it.block(3);
            let folds = it.fold_locals(first);
            format!("Node {name} = {value};\n{body}if ({escape}) nodes[5] = {name};\n{folds}")
        })
    }

    /// More live values than there are registers.
    fn many_locals(&mut self) -> String {
        let kinds: &[Type] = self.pick(&[&[Int, Long, Node][..], &[Float, Double], &[Int, Long, Double, Node]]);
        let mut text = String::new();
        for _ in 0..self.random.u32(12..22) {
            let (name, of) = (self.name("v"), self.pick(kinds));
            text += &format!("{of} {name} = {};\n", self.expression(of, 1));
            self.add_local(&name, of, true);
        }
        text
    }

    fn array_copy(&mut self) -> String {
        self.charge(40.0);
        let array = Array(self.element_type());
        let count = self.random.i32(0..self.array_length - 3);
        let patterns = [
            &format!("System.arraycopy($T, $I & 3, $T, $I & 3, $E * 99 + {count});\n"),
            "System.arraycopy($T, 0, $T, 1, $I & 7);\n",
            "h += java.util.Arrays.equals($T, $T) ? 1 : 2;\n",
        ];
        self.expand_one_of(&patterns, array, 1)
    }
}
