//! Turns a seed into a random Java program, which is deterministic, ends soon and prints checksums.
//!
//! A program is a few *scenes*: loops of hundreds to tens of thousands of iterations, which count them in `tick`.
//! Conditions on `tick` make behaviour change late, after the compilers have speculated on it. Values
//! tend to settle at zero, so each iteration stirs in random bits from `wide`.
//!
//! Three invariants keep a program from ending each iteration early, or never:
//! - No variable is null, and every array has at least `array_length` elements. Faults are put in on purpose, under
//!   conditions that seldom hold.
//! - Loop counters are never assigned, and a method calls only methods that were complete before it.
//! - Each construct is charged its cost times how often it runs, and loops and calls are made only while the scene can
//!   afford them.

mod expression;
mod loops;
mod members;
mod statement;
mod types;

use fastrand::Rng;

use members::Method;
use types::Type;

/// What a scene may cost, in operators evaluated.
const SCENE_BUDGET: f64 = 1_600_000.0;
const SCENES: usize = 3;
const STATEMENTS_PER_SCENE: u32 = 30;

/// The source of the class `P<seed>`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), ..Generator::default() };
    generator.array_length = generator.pick(&[8, 8, 16, 19, 33, 70]);
    generator.iterations = 2000;
    generator.declare_state();
    generator.declare_classes();
    let scenes: String = (0..SCENES).map(|_| generator.scene()).collect();
    let text = include_str!("Program.java.in").replace("$SEED", &seed.to_string());
    indent(&text.replace("$MEMBERS", &generator.members).replace("$SCENES", &scenes))
}

/// Anything that can be read by its name alone: a local, a static, or the element that a loop is at.
#[derive(Clone)]
struct Variable {
    name: String,
    of: Type,
    is_writable: bool,
}

/// What the statement being written may use.
#[derive(Clone, Default)]
struct Scope {
    locals: Vec<Variable>,
    labels: Vec<String>,
    /// The method's result, where it may return early.
    result: Option<Type>,
    is_in_try: bool,
    /// Blocks and calls around this point.
    nesting: u32,
}

#[derive(Default)]
struct Generator {
    random: Rng,
    names: u32,
    /// The finished members of the program's class.
    members: String,
    array_length: i32,
    statics: Vec<Variable>,
    fields: Vec<Variable>,
    methods: Vec<Method>,
    scope: Scope,
    /// Of the current scene.
    iterations: i32,
    statements_left: u32,
    budget: f64,
    /// How often the code being written runs.
    frequency: f64,
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_where<'a, T: Clone + 'a>(random: &mut Rng, choices: impl Iterator<Item = &'a T>) -> Option<T> {
        random.choice(choices.collect::<Vec<_>>()).cloned()
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn charge(&mut self, cost: f64) {
        self.budget -= cost * self.frequency;
    }

    fn can_afford(&self, cost: f64) -> bool {
        cost * self.frequency <= self.budget
    }

    /// Writes code in a scope of its own, which runs `times` as often as the code around it.
    fn nested<T>(&mut self, times: f64, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope.clone(), self.frequency);
        self.scope.nesting += 1;
        self.frequency *= times;
        let result = write(self);
        (self.scope, self.frequency) = outer;
        result
    }

    fn add_local(&mut self, name: &str, of: Type, is_writable: bool) {
        self.scope.locals.push(Variable { name: name.to_owned(), of, is_writable });
    }

    /// Declares a scene's method, and gives the statement that runs it.
    fn scene(&mut self) -> String {
        let name = self.name("scene");
        let iterations = self.pick(&[300, 300, 1000, 1000, 3000, 3000, 8000, 20_000, 40_000]);
        (self.iterations, self.statements_left) = (iterations, STATEMENTS_PER_SCENE);
        (self.scope, self.budget, self.frequency) = (Scope::default(), SCENE_BUDGET, 1.0);
        // These are outside the `try`, so they run at tick -1, when no fault is due.
        let locals: String = (0..self.pick(&[1, 3, 6, 18])).map(|_| self.declaration()).collect();
        let body = self.nested(iterations.into(), |it| {
            it.add_local("t", Type::Int, false);
            it.add_local("noise", Type::Int, false);
            it.add_local("wide", Type::Long, false);
            // Code in the loop itself is entered by on-stack replacement, and code in a method by a call.
            if it.chance(40) { it.block(12) } else { it.call_of_large_method() + &it.block(2) }
        });
        let folds = self.fold_locals(0);
        self.members += &format!(
            "static long {name}() {{\ntick = -1;\nlong h = 0;\n{locals}for (int t = 0; t < {iterations}; t++) {{\n\
             tick = t;\nwide = wide * 0x5851F42D4C957F2DL + 1;\nint noise = t * 0x9E3779B9 >> t;\ntry {{\n{body}}} catch (RuntimeException e) {{\n\
             h = h * 31 + caught(e);\n}}\n}}\n{folds}return h;\n}}\n"
        );
        format!("report(\"{name}\", {name}());\n")
    }
}

/// Indents code in which a block opens at the end of a line and closes at the start of one.
fn indent(code: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for line in code.lines().map(str::trim).filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        text += &format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    text
}
