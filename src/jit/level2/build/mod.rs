//! Building the graph, by abstract interpretation of register code: each slot holds a node.

mod calls;
mod exceptions;
mod flow;
mod inlining;
mod instructions;
mod intrinsics;
mod objects;

use objects::Objects;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{BlockId, Check, Graph, Id, Node, Operation, Property, State, Type};
use super::{Lookups, Refusal, Request};
use crate::bytecode::{self, Liveness, Op, Operand, RegisterCode, Test};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{BasicType, FieldType, Kind, MethodDescriptor};
use crate::flags::flags;
use crate::method_area::{Class, MethodCode, Reason, Scope};
use crate::thread::Thread;

/// Bounds the time and memory of every pass.
const MOST_NODES: usize = 30_000;
/// A method that has been optimised this often is compiled without guesses.
const MOST_SPECULATIVE_COMPILATIONS: u32 = 10;

type Result<T> = std::result::Result<T, Refusal>;

pub struct Built {
    pub graph: Graph,
    pub objects: Objects,
    pub inlining_log: String,
}

struct Builder<'a> {
    thread: &'a mut Thread,
    lookups: Lookups,
    graph: Graph,
    objects: Objects,
    /// Where nodes go.
    block: BlockId,
    /// What guards and branches have shown of references, each from some block on.
    types: FxHashMap<Id, SmallVec<[(BlockId, Type); 2]>>,
    /// The bytecode inlined so far.
    inlined: u32,
    inlining_log: String,
}

/// The method being read: the outermost one, or one that is inlined.
struct Activation {
    scope: u16,
    method: &'static MethodCode,
    code: RegisterCode<'static>,
    liveness: Liveness<'static>,
    /// The caller's state in the call.
    caller: Option<usize>,
    /// Whether a caller has a handler around the call.
    is_in_try: bool,
    /// Whether that handler, or another further out, has been needed.
    is_in_used_try: bool,
    /// The slots that the interpreter's frames for it and its callers would have.
    stacked_slots: usize,
    values: Vec<Id>,
    /// The current instruction, and its state once there is one.
    index: usize,
    state_before: Option<usize>,
    thrown: Vec<exceptions::Thrown>,
}

pub fn build(thread: &mut Thread, request: Request, lookups: Lookups) -> Result<Built> {
    let Request { code, loop_header } = request;
    if inlining::has_frame_that_is_read(code.method) {
        return Err(Refusal::FrameIsRead);
    }
    let speculates = code.optimizations.load(std::sync::atomic::Ordering::Relaxed) <= MOST_SPECULATIVE_COMPILATIONS;
    let (graph, objects, types, inlining_log) = Default::default();
    let mut builder = Builder { thread, lookups, graph, objects, block: 0, types, inlined: 0, inlining_log };
    builder.graph.new_block(1.0);
    builder.graph.speculates = speculates;
    builder.graph.has_receiver = loop_header.is_none() && !code.method.is_static();
    let mut outermost = builder.open(code, None);
    let first_block = match loop_header {
        None => builder.take_arguments(&mut outermost),
        Some(header) => builder.take_frame(&mut outermost, header as usize),
    };
    builder.read_blocks(&mut outermost, first_block)?;
    builder.graph.reading = None;
    Ok(Built { graph: builder.graph, objects: builder.objects, inlining_log: builder.inlining_log })
}

impl Builder<'_> {
    fn open(&mut self, method: &'static MethodCode, caller: Option<&Activation>) -> Activation {
        let code = method.view();
        self.graph.scopes.push(Scope {
            code: method,
            base: 0,
            caller: caller.map(|caller| (caller.scope, caller.index as u32)),
        });
        Activation {
            scope: self.graph.scopes.len() as u16 - 1,
            method,
            code,
            liveness: method.liveness(),
            caller: caller.map(|caller| self.state(caller, false, true)),
            is_in_try: caller.is_some_and(Activation::may_catch),
            is_in_used_try: caller.is_some_and(Activation::expects_exceptions),
            stacked_slots: code.slot_count + caller.map_or(0, |caller| caller.stacked_slots),
            values: vec![Id::default(); code.slot_count],
            index: 0,
            state_before: None,
            thrown: Vec::new(),
        }
    }

    fn take_arguments(&mut self, at: &mut Activation) -> usize {
        let method = at.method.method;
        let declared = MethodDescriptor(method.descriptor())
            .parameters()
            .map(|parameter| self.declared_type(method.class(), parameter));
        let types: Vec<Option<Type>> =
            (!method.is_static()).then(|| Self::verified_type(method.class())).into_iter().chain(declared).collect();
        for (slot, (&kind, ty)) in at.code.parameters.iter().zip(types).enumerate() {
            at.values[slot] = self.add(Node { ty, ..Node::new(Operation::Parameter(slot as u16), Some(kind), &[]) });
        }
        0
    }

    /// A live slot's kind is that of a read that it reaches, so the kinds flow back from the reads.
    fn take_frame(&mut self, at: &mut Activation, header: usize) -> usize {
        let block = at.code.blocks.iter().position(|block| block.start as usize == header && block.is_loop_header());
        let block = block.expect("loops are entered at their headers");
        for (slot, kind) in bytecode::kinds_at(&at.code, at.liveness, block) {
            at.values[usize::from(slot)] = self.add(Node::new(Operation::Parameter(slot), Some(kind), &[]));
        }
        block
    }

    /// The verifier lets any object pass for an interface, so only classes count.
    fn verified_type(class: &'static Class) -> Option<Type> {
        class.is_primary().then(|| Type::below(class))
    }

    /// What a descriptor in `user` promises. Lambda forms declare only `Object`, and the library's own are sound.
    fn declared_type(&self, user: &Class, declared: FieldType) -> Option<Type> {
        let name = declared.class_name()?;
        Self::verified_type((self.lookups.loaded_class)(user.loader(), name)?)
    }

    /// Adds a node to the current block, unless it folds.
    fn add(&mut self, mut node: Node) -> Id {
        self.graph.fold(&mut node).unwrap_or_else(|| self.graph.append(self.block, node))
    }

    fn value(&mut self, op: Operation, kind: Kind, inputs: &[Id]) -> Id {
        self.add(Node::new(op, Some(kind), inputs))
    }

    fn binary(&mut self, op: BinaryOp, left: Id, right: Id) -> Id {
        let kind = self.graph[left].kind.expect("a value has a kind");
        self.value(Operation::Pure(Op::Binary(op, kind)), kind, &[left, right])
    }

    fn widened(&mut self, int: Id) -> Id {
        self.value(Operation::Pure(Op::Convert(Kind::Int, BasicType::Long)), Kind::Long, &[int])
    }

    fn library_class(&self, name: &str) -> Option<&'static Class> {
        let object = self.graph.scopes[0].code.method.class().ancestry().last()?;
        (self.lookups.loaded_class)(object.loader(), name.as_bytes())
    }

    fn operand(&mut self, at: &Activation, operand: Operand) -> Id {
        operand.slot().map_or_else(
            || self.graph.number(operand.kind(), operand.constant().into()),
            |slot| at.values[usize::from(slot)],
        )
    }

    fn inspect(&mut self, property: Property, object: Id) -> Id {
        let kind = if property == Property::Mirror { Kind::Reference } else { Kind::Int };
        let folded = self.graph.fold_property(property, object, self.type_of(object));
        folded.unwrap_or_else(|| self.value(Operation::Inspect(property), kind, &[object]))
    }

    fn type_of(&self, id: Id) -> Option<Type> {
        let shown =
            self.types.get(&id).into_iter().flatten().filter(|(from, _)| self.graph.dominates(*from, self.block));
        let narrower =
            |best: Type, next: Type| if !best.is_exact && next.class.is_subtype_of(best.class) { next } else { best };
        self.graph[id].ty.into_iter().chain(shown.map(|&(_, ty)| ty)).reduce(narrower)
    }

    fn show_type(&mut self, id: Id, ty: Type) {
        self.types.entry(id).or_default().push((self.block, ty));
    }

    fn state(&mut self, at: &Activation, has_inputs: bool, has_values: bool) -> usize {
        let values = has_values.then(|| {
            let live = bytecode::live_slots(&at.code, at.index, at.liveness, has_inputs);
            live.into_iter().map(|(slot, _)| at.values[usize::from(slot)]).collect()
        });
        self.graph.states.push(State {
            scope: at.scope,
            index: at.index as u32,
            has_inputs,
            values,
            caller: at.caller,
        });
        self.graph.states.len() - 1
    }

    /// The state from which the interpreter would do the current instruction.
    fn state_before(&mut self, at: &mut Activation) -> Option<usize> {
        if at.state_before.is_none() {
            at.state_before = Some(self.state(at, true, true));
            if flags().deoptimize_a_lot {
                self.guard(at, Check::Stress, &[], Reason::Stress);
            }
        }
        at.state_before
    }

    /// The state for an instruction that may throw, or collect.
    fn state_within(&mut self, at: &Activation) -> Option<usize> {
        Some(self.state(at, false, at.may_catch()))
    }

    fn guard(&mut self, at: &mut Activation, check: Check, inputs: &[Id], reason: Reason) {
        if !self.graph.passes(check, inputs) {
            // The guard stays even so, since it is what keeps the access after it from being hoisted.
            if reason == Reason::Throws && at.method.has_failed(at.index, reason) {
                self.throw_unless(at, check, inputs);
            }
            let state = self.state_before(at);
            self.add(Node { state, reason, ..Node::new(Operation::Guard(check), None, inputs) });
        }
    }

    fn guard_non_zero(&mut self, at: &mut Activation, kind: Kind, value: Id) {
        let zero = self.graph.number(kind, 0);
        self.guard(at, Check::Holds(Test::new(Condition::Ne, kind)), &[value, zero], Reason::Throws);
    }

    /// Whether the current instruction may rest on a guess of this sort.
    fn may_guess(&self, at: &Activation, reason: Reason) -> bool {
        self.graph.speculates && !at.method.has_failed(at.index, reason)
    }
}

impl Activation {
    fn may_catch(&self) -> bool {
        let has_handler = || !self.code.handlers_of(&self.code.blocks[self.code.block_of(self.index)]).is_empty();
        self.is_in_try || !self.code.handlers.is_empty() && has_handler()
    }

    fn expects_exceptions(&self) -> bool {
        self.is_in_used_try || self.method.has_failed(self.index, Reason::Catches)
    }

    fn move_to(&mut self, index: usize) {
        (self.index, self.state_before) = (index, None);
    }
}
