//! A program's statics, classes and methods, and calls of them.

use super::types::PRIMITIVES;
use super::types::Type::{self, *};
use super::{Generator, Scope, Variable};

/// `Node1` and `Node2` are in use from the start. The others may be loaded late, which breaks assumptions on the hierarchy.
pub(super) const SUBCLASSES: usize = 4;

const RECEIVERS: &[&str] =
    &["$N.", "$N.", "$n.", "((Shape) $N).", "((Shape) $N).", "($R ? null : (Shape) $N).", "nodeOrNull[$E]."];

/// What a call costs beyond its arguments and its body.
const CALL_COST: f64 = 10.0;

#[derive(Clone)]
pub(super) struct Method {
    name: String,
    /// Patterns for what comes before the name in a call.
    receivers: &'static [&'static str],
    parameters: Vec<Type>,
    result: Type,
    cost: f64,
}

impl Generator {
    pub(super) fn declare_state(&mut self) {
        let length = self.array_length;
        let (mut fill, mut digest) = (String::new(), String::new());
        for of in &PRIMITIVES {
            for modifier in ["", self.pick(&["", "volatile ", "final "])] {
                let value = self.literal(*of);
                let name = self.declare_static(modifier, *of, &value);
                digest += &format!("h = h * 31 + {};\n", of.digest(&name));
            }
            for modifier in ["", "final "] {
                let value = format!("new {of}[{}]", length + self.random.i32(0..8));
                let name = self.declare_static(modifier, Array(of), &value);
                let value = of.derived_from(&format!("i * {} + 1", self.random.i32(..)));
                fill += &format!("for (int i = 0; i < {length}; i++) {name}[i] = {value};\n");
                digest += &format!("for ({of} x : {name}) h = h * 31 + {};\n", of.digest("x"));
            }
            if *of == Int || self.chance(50) {
                let name = self.name("f");
                self.fields.push(Variable { name, of: *of, is_writable: true });
            }
        }
        self.declare_static("", Node, "new Node(1)");
        self.declare_static("final ", Node, "(Node) Node1.create(2)");
        let (one, two) = ("(Node) Node1.create(4)", "(Node) Node2.create(5)");
        let last = self.pick(&["new Node(6)", "(Node) Node3.create(6)"]);
        self.members += &format!(
            "static final int[][] grid = new int[{length}][{length}];\n\
             static final Node[] nodes = {{ new Node(3), {one}, {two}, {last}, {one}, {two}, {two}, new Node(7) }};\n\
             static final Node[] nodeOrNull = {{ nodes[1], null }};\n\
             static final Object[] nodeOrText = {{ nodes[0], \"\" }};\n\
             static {{\n{fill}}}\n\
             static long state() {{\nlong h = 0;\n{digest}for (int[] row : grid) for (int x : row) h = h * 31 + x;\n\
             for (Node node : nodes) h = h * 31 + node.digest();\nreturn h;\n}}\n"
        );
    }

    fn declare_static(&mut self, modifier: &str, of: Type, value: &str) -> String {
        let name = self.name("s");
        self.members += &format!("static {modifier}{of} {name} = {value};\n");
        self.statics.push(Variable { name: name.clone(), of, is_writable: modifier != "final " });
        name
    }

    /// `Node`, its interfaces, and subclasses that each override some of its methods.
    pub(super) fn declare_classes(&mut self) {
        let (mut interface, mut classes) = (String::new(), vec![String::new(); 1 + SUBCLASSES]);
        for result in [Int, Long, self.any_type(), self.any_type()] {
            let mut method = self.signature(result, RECEIVERS);
            let is_default = self.chance(25);
            let parameters: Vec<_> = method.parameters.iter().enumerate().map(|(n, of)| format!("{of} p{n}")).collect();
            if !is_default {
                interface += &format!("{result} {}({});\n", method.name, parameters.join(", "));
            }
            let overriding = self.pick(&[15, 50, 90]);
            for (index, class) in classes.iter_mut().enumerate() {
                if index > 0 && !self.chance(overriding) {
                    continue;
                }
                (self.budget, self.frequency, self.statements_left) = (30.0, 1.0, 2);
                if index == 0 && is_default {
                    interface += &self.definition("default", &mut method, Some("((Node) this)"), 0);
                } else {
                    let modifiers = self.pick(&["public", "public", "public", "public", "public synchronized"]);
                    let statements = self.pick(&[0, 0, 2]);
                    *class += &self.definition(modifiers, &mut method, Some("((Node) this)"), statements);
                }
            }
            self.methods.push(method);
        }
        let (mut fields, mut start, mut digest) = (String::new(), String::new(), String::new());
        for Variable { name, of, .. } in self.fields.clone() {
            fields += &format!("{}{of} {name};\n", if self.chance(8) { "volatile " } else { "" });
            if self.chance(50) {
                start += &format!("{name} = {};\n", of.derived_from("id"));
            }
            digest += &format!("h = h * 31 + {};\n", of.digest(&name));
        }
        self.members += &format!(
            "interface Marked {{\n}}\ninterface Shape {{\n{interface}}}\n\
             static class Node implements Shape {{\nfinal int id;\nNode next;\n{fields}\
             Node(int id) {{\nthis.id = id;\n{start}}}\nNode(int id, Node next) {{\nthis(id);\nthis.next = next;\n}}\n\
             final Node nextOrSelf() {{\nreturn next == null ? this : next;\n}}\n\
             long digest() {{\nlong h = id;\n{digest}return h;\n}}\n{}}}\n",
            classes[0]
        );
        for (index, methods) in classes.iter().enumerate().skip(1) {
            let parent = Some(self.random.usize(..index)).filter(|it| *it > 0).map(|it| it.to_string());
            let (parent, marker) = (parent.unwrap_or_default(), self.pick(&["", "", " implements Marked"]));
            // `create` returns `Object`, so that verifying its callers doesn't load the class.
            self.members += &format!(
                "static class Node{index} extends Node{parent}{marker} {{\nNode{index}(int id) {{\nsuper(id);\n}}\n\
                 static Object create(int id) {{\nreturn new Node{index}(id);\n}}\n{methods}}}\n"
            );
        }
    }

    fn signature(&mut self, result: Type, receivers: &'static [&'static str]) -> Method {
        let count = if self.chance(10) { self.random.u32(7..20) } else { self.random.u32(0..4) };
        let parameters = [Int].into_iter().chain((0..count).map(|_| self.any_type())).collect();
        Method { name: self.name("m"), receivers, parameters, result, cost: 0.0 }
    }

    /// Writes a body of at most so many statements for `method`, and raises its cost to cover that body.
    fn definition(&mut self, modifiers: &str, method: &mut Method, this: Option<&str>, statements: u32) -> String {
        let (budget, result) = (self.budget, method.result);
        let (parameters, body) = self.nested(1.0, |it| {
            let parameters = it.enter_method(&method.parameters);
            this.inspect(|this| it.add_local(this, Node, false));
            if statements == 0 {
                return (parameters, format!("return {};\n", it.expression(result, 2)));
            }
            it.scope.result = Some(result);
            let (block, folds) = (it.block(statements), it.fold_locals(0));
            let value = it.expression(result, 2);
            // Where the result can carry `h`, the method may have no side effects.
            let end = match result {
                Int | Long => format!("return ({result}) (h ^ h >>> 32) + {value};\n"),
                _ => format!("sum += h;\nreturn {value};\n"),
            };
            (parameters, format!("long h = 0;\n{block}{folds}{end}"))
        });
        method.cost = method.cost.max((budget - self.budget) / self.frequency);
        format!("{modifiers} {result} {}({parameters}) {{\n{body}}}\n", method.name)
    }

    /// Starts a scope that holds only these parameters, and gives their declarations.
    fn enter_method(&mut self, parameters: &[Type]) -> String {
        self.scope = Scope { is_in_try: self.scope.is_in_try, nesting: self.scope.nesting, ..Scope::default() };
        let declare = |of: &Type| {
            let name = self.name("p");
            self.add_local(&name, *of, true);
            format!("{of} {name}")
        };
        parameters.iter().map(declare).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn call_of_large_method(&mut self) -> String {
        let method = self.static_method(Long, 12);
        format!("h = h * 31 + {};\n", self.invocation(&method, 1))
    }

    pub(super) fn call(&mut self, result: Type, depth: u32) -> String {
        let fits = |method: &&Method| method.result == result && method.cost * self.frequency * 2.0 <= self.budget;
        let known = Self::pick_where(&mut self.random, self.methods.iter().filter(fits));
        let may_define = self.statements_left > 2;
        let method = match (self.random.u32(..20), known) {
            (..12, Some(method)) => {
                self.charge(method.cost);
                method
            }
            (12, _) if may_define && matches!(result, Int | Long | Double) => return self.lambda_call(result),
            (13, _) if may_define && self.can_afford(300.0) => self.recursive_method(result),
            _ if may_define => {
                let statements = self.pick(&[0, 0, 1, 2, 4]);
                self.static_method(result, statements)
            }
            _ => return self.variable(result, false),
        };
        self.invocation(&method, depth)
    }

    fn invocation(&mut self, method: &Method, depth: u32) -> String {
        self.charge(CALL_COST);
        let receiver = self.expand_one_of(method.receivers, Node, depth.max(1));
        let depth = if method.parameters.len() > 4 { 0 } else { depth.min(1) };
        let arguments: Vec<_> = method.parameters.iter().map(|of| self.expression(*of, depth)).collect();
        format!("{receiver}{}({})", method.name, arguments.join(", "))
    }

    fn static_method(&mut self, result: Type, statements: u32) -> Method {
        self.statements_left = self.statements_left.saturating_sub(1);
        let mut method = self.signature(result, &[""]);
        let modifiers = if self.chance(5) { "static synchronized" } else { "static" };
        let text = self.definition(modifiers, &mut method, None, statements);
        self.members += &text;
        // One that was written for a `try` may throw often, which would cut other callers short.
        if !self.scope.is_in_try {
            self.methods.push(method.clone());
        }
        method
    }

    /// Calls itself up to three deep, with its own parameters alive across the call.
    fn recursive_method(&mut self, result: Type) -> Method {
        self.statements_left -= 1;
        let method =
            Method { name: self.name("m"), receivers: &[""], parameters: vec![Int, result], result, cost: 0.0 };
        let text = self.nested(4.0, |it| {
            it.enter_method(&[]);
            it.add_local("depth", Int, false);
            it.add_local("value", result, true);
            it.charge(CALL_COST);
            let (name, argument) = (&method.name, it.expression(result, 2));
            it.add_local("inner", result, true);
            format!(
                "static {result} {name}(int depth, {result} value) {{\nif ((depth & 3) == 0) return value;\n\
                 {result} inner = {name}(depth - 1, {argument});\nreturn {};\n}}\n",
                it.expression(result, 2)
            )
        });
        self.members += &text;
        method
    }

    /// Calls one of two lambdas, of which one captures a value and the other may first appear late.
    fn lambda_call(&mut self, of: Type) -> String {
        self.statements_left -= 2;
        self.charge(3.0 * CALL_COST);
        let kind = if of == Int {
            "Int"
        } else if of == Long {
            "Long"
        } else {
            "Double"
        };
        let (name, captured) = (self.name("m"), self.any_type());
        let text = self.nested(1.0, |it| {
            it.enter_method(&[]);
            let condition = it.expand_one_of(&["$L", "$R", "(tick & 1) == 0"], Boolean, 0);
            it.add_local("x", of, true);
            let plain = it.expression(of, 2);
            it.add_local("captured", captured, false);
            format!(
                "static java.util.function.{kind}UnaryOperator {name}({captured} captured) {{\n\
                 if ({condition}) return x -> {plain};\nreturn x -> {} + {};\n}}\n",
                it.expression(of, 2),
                format_args!("({of}) {}", captured.digest("captured"))
            )
        });
        self.members += &text;
        format!("{name}({}).applyAs{kind}({})", self.expression(captured, 0), self.expression(of, 1))
    }
}
