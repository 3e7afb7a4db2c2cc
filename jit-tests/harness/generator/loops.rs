//! Loops, in the shapes that range-check removal, hoisting, unrolling and vectorising look for, and in their near misses.

use super::Generator;
use super::types::Type::{self, *};

/// The most by which an array is longer than `array_length`.
const EXTRA_LENGTH: i32 = 7;

impl Generator {
    /// A loop over one to three arrays, up or down, with offsets and a stride. Now and then it runs off an end.
    pub(super) fn array_loop(&mut self) -> String {
        let (counter, element) = (self.name("i"), self.element_type());
        let (mut text, mut arrays) = (String::new(), Vec::new());
        for _ in 0..self.random.u32(1..=3) {
            let (name, element) = (self.name("a"), if self.chance(75) { element } else { self.element_type() });
            text += &format!("{element}[] {name} = {};\n", self.dereferenced(Array(element), 1));
            arrays.push((name, *element));
        }
        let (below, above) = (self.pick(&[0, 0, 0, 1, 2]), self.pick(&[0, 0, 0, 1, 3]));
        let length = match &arrays[..] {
            _ if self.chance(25) => self.array_length.to_string(),
            [(first, _), rest @ ..] => {
                rest.iter().fold(format!("{first}.length"), |length, it| format!("Math.min({length}, {}.length)", it.0))
            }
            [] => unreachable!("there is an array"),
        };
        let start = self.expand_one_of(&["0", "0", "0", "0", "0", "($I & 3)", "($R ? -1 : 0)", "(-$E)"], Int, 0);
        let slack = self.expand_one_of(&["0", "0", "0", "0", "0", "($I & 3)", "($R ? -2 : 0)", "(-$E)"], Int, 0);
        let (low, high) = (self.name("low"), self.name("high"));
        text += &format!("int {low} = {start} + {below}, {high} = {length} - {slack} - {above};\n");
        // The usual idiom names the array's length in the test itself.
        let (low, high) = match (start.as_str(), slack.as_str()) {
            ("0", "0") if above == 0 => (below.to_string(), length.clone()),
            ("0", "0") => (below.to_string(), format!("{length} - {above}")),
            _ => (low, high),
        };
        let stride = self.pick(&[1, 1, 1, 1, 2, 3, 4]);
        let header = match self.random.u32(..8) {
            0..4 => format!("int {counter} = {low}; {counter} < {high}; {counter} += {stride}"),
            4 => format!("int {counter} = {low}; {counter} <= {high} - 1; {counter} += {stride}"),
            5 => format!("int {counter} = {high}; --{counter} >= {low};"),
            6 => format!("int {counter} = {high} - 1; {counter} > {low} - 1; {counter} -= {stride}"),
            _ => format!("int {counter} = {high} - 1; {counter} >= {low}; {counter} -= {stride}"),
        };
        let label = self.name("loop");
        let body = self.nested(f64::from(self.array_length + EXTRA_LENGTH / 2), |it| {
            let mut elements = Vec::new();
            for (array, of) in arrays.iter().chain(&arrays) {
                let index = match it.random.i32(-below..=above) {
                    0 if it.chance(10) => format!("{array}.length - 1 - {counter}"),
                    0 => counter.clone(),
                    offset => format!("{counter} + {offset}"),
                };
                elements.push((format!("{array}[{index}]"), *of));
            }
            it.add_local(&counter, Int, false);
            let kernel = it.kernel(&elements);
            elements.iter().for_each(|(name, of)| it.add_local(name, *of, true));
            if it.chance(50) { kernel } else { kernel + &it.loop_body(&label) }
        });
        format!("{text}{label}: for ({header}) {{\n{body}}}\n")
    }

    /// One statement on the elements alone: a map, a fill or a reduction.
    fn kernel(&mut self, elements: &[(String, Type)]) -> String {
        let ((target, of), (left, left_type), (right, right_type)) =
            (self.pick(elements), self.pick(elements), self.pick(elements));
        self.charge(14.0);
        if [of, left_type, right_type].contains(&Boolean) {
            return format!("h = h * 31 + {};\n", of.digest(&target));
        }
        let is_integral = ![of, left_type, right_type].iter().any(|it| matches!(it, Float | Double));
        let operators = ["+", "-", "*", "^", "&", "|", ">>", "<<", ">>>"];
        let operator = self.pick(&operators[..if is_integral { operators.len() } else { 3 }]);
        let scalar = self.expression(of, 0);
        match self.random.u32(..7) {
            0 | 1 => format!("{target} = ({of}) ({left} {operator} {right});\n"),
            2 => format!("{target} = ({of}) ({left} {operator} {scalar});\n"),
            3 => format!("{target} += {left} * {scalar} + 1;\n"),
            4 => format!("{target} = {scalar};\n"),
            5 => format!("{} += {left} {operator} {right};\n", self.variable(of, true)),
            _ => format!("h = h * 31 + {};\n", of.digest(&target)),
        }
    }

    /// A short loop whose counter may be of any width, and may end at the edge of its range or wrap around it.
    pub(super) fn counting_loop(&mut self) -> String {
        let most = if self.can_afford(2000.0) { 40 } else { 6 };
        let (i, label, trips) = (self.name("i"), self.name("loop"), self.random.i32(1..=most));
        let start = self.expression(Int, 1);
        let (max, min) = ("Integer.MAX_VALUE", "Integer.MIN_VALUE");
        let (of, opening) = match self.random.u32(..10) {
            0..3 => (Int, format!("for (int {i} = 0; {i} < {trips}; {i}++)")),
            3 => (Int, format!("for (int {i} = {start} & 3; {i} <= {trips}; {i} += 2)")),
            4 => (Int, format!("for (int {i} = {max} - {trips}; {i} < {max}; {i}++)")),
            5 => (Int, format!("for (int {i} = {max} - 3 * {trips}; {i} > 0; {i} += 3)")),
            6 => (Int, format!("for (int {i} = {min} + {trips}; {i} != {min}; {i}--)")),
            7 => (Long, format!("for (long {i} = {max} - 2L; {i} < {max} - 2L + {trips}; {i}++)")),
            8 => (Byte, format!("for (byte {i} = (byte) (128 - {trips}); {i} > 0; {i}++)")),
            _ => (Int, "do".to_owned()),
        };
        let body = self.nested(trips.into(), |it| {
            it.add_local(&i, of, false);
            it.charge(4.0);
            it.loop_body(&label)
        });
        if opening == "do" {
            format!("int {i} = {trips};\n{label}: do {{\n{body}}} while (--{i} > 0);\n")
        } else {
            format!("{label}: {opening} {{\n{body}}}\n")
        }
    }

    fn loop_body(&mut self, label: &str) -> String {
        self.scope.labels.push(label.to_owned());
        self.block(3)
    }
}
