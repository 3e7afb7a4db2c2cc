//! Emitting each step through the templates. Slow paths and failed guards go out of line, to the runtime's trap.

use std::sync::atomic::AtomicU32;

use bromo_arch::{Assembler, Cc, Label, Mem, Move, RAX, RDX, Reg, Size, Value, at};

use super::allocation::Allocation;
use super::layout::Layout;
use super::{Output, Step};
use crate::bytecode::Op;
use crate::classfile::BasicType;
use crate::flags::flags;
use crate::heap::layout::MIRRORED_CLASS_OFFSET;
use crate::jit::LOOP_ALIGNMENT;
use crate::jit::level2::Request;
use crate::jit::level2::graph::{BlockId, Check, Graph, Id, Node, Operation, Place, Property};
use crate::method_area::{Class, CompiledMethod, Entrance, Note, Poll, Residents, Site, SiteKind, short_address};
use crate::templates::registers::{METHOD, RESULT};
use crate::templates::{Linkage, Templates, Variant, register, size_of_kind, stubs};
use crate::thread::frame;

/// Adding this to a counter carries about once in a thousand times.
const STRESS_STEP: i32 = (u32::MAX / 997) as i32;

struct Trap {
    label: Label,
    stub: u32,
    site: Site,
    resume: Option<Label>,
    /// A class, and where to go on without trapping if this thread is initialising it.
    excuse: Option<(&'static Class, Label)>,
}

struct Emitter<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    asm: Assembler,
    labels: Vec<Label>,
    sites: Vec<Site>,
    traps: Vec<Trap>,
    notes: Vec<Note>,
    /// The block that comes next in memory.
    following: Option<BlockId>,
    /// An object that was allocated since the last safepoint, whose stores need no barrier.
    fresh: Option<Id>,
    stress_counter: Option<Mem>,
}

pub fn emit(graph: &Graph, layout: &Layout, allocation: Allocation, request: Request) -> Output {
    let mut asm = Assembler::default();
    let labels = graph.blocks.iter().map(|_| asm.label()).collect();
    let frame_size = frame::frame_size(allocation.slot_count, allocation.most_arguments);
    let mut polls = Vec::new();
    if request.loop_header.is_none() {
        Templates::new(&mut asm).check_stack(Value::Imm(frame_size as i32));
        polls.push(Poll { end: asm.position(), loop_header: None });
        if graph.is_provisional {
            Templates::new(&mut asm).count_down();
        }
        Templates::new(&mut asm).build_frame(Value::Imm(frame_size as i32));
    }
    let new_counter = || Mem::Absolute(short_address(request.code.method.class().arena.store(AtomicU32::new(0))));
    let (sites, traps, notes) = Default::default();
    let stress_counter = flags().deoptimize_a_lot.then(new_counter);
    let mut emitter =
        Emitter { graph, layout, asm, labels, sites, traps, notes, following: None, fresh: None, stress_counter };
    let mut steps = allocation.steps;
    for (position, &block) in layout.order.iter().enumerate() {
        (emitter.following, emitter.fresh) = (layout.order.get(position + 1).copied(), None);
        if layout.is_aligned[block] {
            emitter.asm.align_code(LOOP_ALIGNMENT);
        }
        emitter.asm.bind(emitter.labels[block]);
        std::mem::take(&mut steps[block]).into_iter().for_each(|step| emitter.step(step));
    }
    let body_size = emitter.asm.position();
    emitter.out_of_line();
    let method = CompiledMethod {
        level: 2,
        profiles: graph.is_provisional,
        loop_header: request.loop_header,
        body_size,
        frame_size,
        assumed_final: graph.assumed_final[..].into(),
        scopes: graph.scopes[..].into(),
        sites: emitter.sites.into(),
        snapshots: allocation.snapshots.into(),
        polls: polls.into(),
        entrances: request
            .loop_header
            .map(|instruction| Entrance { instruction, offset: 0, residents: Residents::default() })
            .into_iter()
            .collect(),
        ..CompiledMethod::default()
    };
    Output { asm: emitter.asm, method, notes: emitter.notes, inlining_log: String::new(), provisional_calls: 0 }
}

impl Emitter<'_> {
    fn templates(&mut self) -> Templates<'_> {
        Templates::new(&mut self.asm)
    }

    fn site(&self, node: &Node, kind: SiteKind, result: Reg, snapshot: u32) -> Option<Site> {
        let state = &self.graph.states[node.state?];
        let residents = Residents::default();
        Some(Site {
            offset: self.asm.position(),
            instruction: state.index,
            residents,
            snapshot,
            scope: state.scope,
            kind,
            result,
        })
    }

    fn out_of_line(&mut self) {
        self.notes.push(Note { offset: self.asm.position(), instruction: None });
        for Trap { label, stub, site, resume, excuse } in std::mem::take(&mut self.traps) {
            self.asm.bind(label);
            if let Some((class, excused)) = excuse {
                self.templates().jump_if_initializing(class, excused);
            }
            self.asm.call(stub);
            self.sites.push(Site { offset: self.asm.position() - 1, ..site });
            resume.into_iter().for_each(|resume| self.asm.jump(resume));
        }
    }

    fn note_origin(&mut self, node: &Node) {
        let instruction = node.origin.map(|(scope, index)| (scope, index as usize));
        if instruction.is_some() && self.notes.last().is_none_or(|last| last.instruction != instruction) {
            self.notes.push(Note { offset: self.asm.position(), instruction });
        }
    }

    fn step(&mut self, step: Step) {
        if let Step::Call { id, .. } | Step::Node { id, .. } = step {
            self.note_origin(&self.graph[id]);
        }
        match step {
            Step::Move(Move { to, from }) => self.asm.copy(to, from),
            Step::Parallel(mut moves) => self.asm.parallel_move(&mut moves, RDX),
            Step::Call { id, snapshot } => self.call(&self.graph[id], snapshot),
            Step::Node { id, result, inputs, snapshot } => {
                let node = &self.graph[id];
                let kind = if matches!(node.op, Operation::Effect(_) | Operation::Raise | Operation::Poll) {
                    SiteKind::Before
                } else {
                    SiteKind::Guard(node.reason)
                };
                let site = self.site(node, kind, result, snapshot);
                // These reach the runtime by a fault.
                let may_fault = !matches!(node.op, Operation::Guard(_) | Operation::Poll | Operation::Deoptimize);
                self.sites.extend(site.filter(|_| may_fault));
                if let Some((label, site)) = self.node(id, result, &inputs).zip(site) {
                    let stub = if node.op == Operation::Poll { stubs::get().poll } else { stubs::get().execute };
                    let resume = (kind == SiteKind::Before).then(|| self.asm.here());
                    let excuse = match node.op {
                        Operation::Guard(Check::Initialized(class)) => Some((class, self.asm.here())),
                        _ => None,
                    };
                    self.traps.push(Trap { label, stub, site, resume, excuse });
                }
                if kind == SiteKind::Before {
                    let is_small = |class: &&Class| !class.is_array() || self.graph.short_length(node).is_some();
                    self.fresh = node.allocated_class().filter(is_small).map(|_| id);
                }
            }
        }
    }

    fn call(&mut self, node: &Node, snapshot: u32) {
        let kind = match node.op {
            Operation::Effect(Op::CallLeaf(leaf)) => {
                self.templates().call_leaf(leaf);
                None
            }
            // The code may be installed long after it is made, so even a compiled target is left for the first call to find.
            Operation::DirectCall(target) => {
                self.asm.mov(Size::Dword, METHOD, Value::Pointer(short_address(target)));
                self.asm.patchable_call(stubs::get().unlinked_call);
                Some(SiteKind::DirectCall)
            }
            _ => {
                self.templates().call_selected();
                Some(SiteKind::Call)
            }
        };
        if let Some(site) = kind.and_then(|kind| self.site(node, kind, RAX, snapshot)) {
            self.sites.push(Site { offset: site.offset - 1, ..site });
            self.fresh = None;
        }
        // Only Java code promises a clean upper half.
        if node.kind.is_some_and(|kind| size_of_kind(kind) == Size::Dword) && kind != Some(SiteKind::DirectCall) {
            self.asm.zero_extend(Size::Dword, RESULT, RESULT);
        }
    }

    /// Returns the label of the node's slow path, if it has one.
    fn node(&mut self, id: Id, result: Reg, inputs: &[Value]) -> Option<Label> {
        let node = &self.graph[id];
        if matches!(
            node.op,
            Operation::Jump | Operation::Branch(_) | Operation::BranchOnInstance(_) | Operation::Switch(_)
        ) {
            self.jump(node, inputs);
            return None;
        }
        let mut templates = Templates::new(&mut self.asm);
        let first = || register(inputs[0]);
        let place_of = |place: Place| match place {
            Place::Field(field) => at(first(), field.offset as usize),
            Place::Element(ty) => Templates::element(ty, first(), inputs[1]).plus(node.displacement.into()),
        };
        match node.op {
            Operation::Effect(op @ Op::Call(kind, _)) => {
                let receiver = if let [Value::Reg(receiver), ..] = inputs { *receiver } else { RAX };
                templates.select(
                    kind,
                    &Linkage::of(op, node.linked),
                    receiver,
                    inputs.last().copied().unwrap_or(Value::Imm(0)),
                    None,
                );
            }
            Operation::Effect(op) => templates.emit(op, &Linkage::of(op, node.linked), result, inputs),
            Operation::Pure(op) => templates.emit(op, &Linkage::PLAIN, result, inputs),
            Operation::Select(test) => templates.select_value(test, result, inputs),
            Operation::Inspect(Property::Length) => templates.emit(Op::ArrayLength, &Linkage::PLAIN, result, inputs),
            Operation::Inspect(Property::Mirror) => templates.emit(Op::GetClass, &Linkage::PLAIN, result, inputs),
            Operation::Inspect(Property::IsInstance(class)) => {
                templates.emit(Op::InstanceOf, &Linkage::type_check(class), result, inputs)
            }
            Operation::Inspect(Property::Mirrored) => {
                templates.load(BasicType::Int, result, at(first(), MIRRORED_CLASS_OFFSET))
            }
            Operation::Inspect(Property::Word(offset, ty)) => templates.load(ty, result, at(first(), offset.into())),
            Operation::Inspect(Property::IsSubtype) => templates.is_subtype(result, first(), register(inputs[1])),
            Operation::Inspect(Property::Class) => templates.load_class(result, first()),
            Operation::Inspect(Property::VirtualMethod(offset)) => {
                templates.load_class(RAX, first());
                templates.select_by_class(Variant::Virtual, offset.into());
                templates.asm.mov(Size::Dword, result, METHOD);
            }
            Operation::Load(place) => templates.load(place.basic_type(), result, place_of(place)),
            Operation::Store(place) => {
                match (place, inputs[inputs.len() - 1]) {
                    (Place::Element(BasicType::Boolean), value) => {
                        templates.store_byte_or_boolean(first(), place_of(place), value)
                    }
                    (_, value @ Value::Reg(_))
                        if place.basic_type() == BasicType::Reference && self.fresh == Some(node.inputs[0]) =>
                    {
                        templates.store_reference_without_barrier(place_of(place), value);
                    }
                    (_, value) => templates.store(place.basic_type(), place_of(place), value),
                }
                if place.is_volatile() {
                    templates.asm.fence();
                }
            }
            Operation::Guard(Check::Holds(test)) => {
                let holds = templates.compare(test, first(), inputs[1]);
                templates.slow_if(holds.negated());
            }
            Operation::Guard(Check::InBounds) => templates.check_bounds(inputs[0], inputs[1]),
            Operation::Guard(Check::Cast(class)) => {
                templates.emit(Op::CheckCast, &Linkage::type_check(class), result, inputs)
            }
            Operation::Guard(Check::Instance(class, wanted)) => {
                templates.require_instance(first(), &Linkage::type_check(class), wanted)
            }
            Operation::Guard(Check::Storable) => templates.check_array_store(first(), register(inputs[1])),
            Operation::Guard(Check::Initialized(class)) => templates.check_initialized(class),
            Operation::Guard(Check::Stress) => {
                templates.asm.add_to_memory(Size::Dword, self.stress_counter?, STRESS_STEP);
                templates.slow_if(Cc::Below);
            }
            Operation::VectorLoop(number) => templates.vector_loop(&self.graph.vector_loops[number], result, inputs),
            Operation::VectorResult(step) => templates.vector_result(node.kind?, result, step),
            Operation::Interior => {
                let address = templates.address(first(), inputs[1], Size::Qword);
                templates.asm.lea(Size::Qword, result, address)
            }
            Operation::KeepAlive => {}
            Operation::Poll => {
                let slow = templates.slow();
                templates.poll(true, slow);
            }
            Operation::Deoptimize | Operation::Raise => templates.always_slow(),
            Operation::Return(ty) => templates.return_value(ty, inputs),
            _ => unreachable!("constants, parameters, phis and direct calls have no step of this sort"),
        }
        templates.slow_path
    }

    /// Returns the condition on which a branch takes its first way. It may jump to `second` instead.
    fn test(&mut self, node: &Node, inputs: &[Value], second: Label) -> Cc {
        match node.op {
            Operation::BranchOnInstance(class) => {
                self.templates().test_nullable_instance(register(inputs[0]), &Linkage::type_check(class), second);
                Cc::Equal
            }
            Operation::Branch(test) => self.templates().compare(test, register(inputs[0]), inputs[1]),
            _ => unreachable!("only branches test"),
        }
    }

    fn jump(&mut self, node: &Node, inputs: &[Value]) {
        let targets: Vec<BlockId> =
            self.graph.blocks[node.block].successors.iter().map(|&next| self.layout.destination[next]).collect();
        let last = match node.op {
            Operation::Branch(_) | Operation::BranchOnInstance(_) => {
                let holds = self.test(node, inputs, self.labels[targets[1]]);
                let frequency = |arm: usize| self.graph.blocks[self.graph.blocks[node.block].successors[arm]].frequency;
                // The conditional jump goes to the arm that doesn't follow, or else to the likelier.
                let jumps_if_not = self.following == Some(targets[0])
                    || self.following != Some(targets[1]) && frequency(1) > frequency(0);
                self.asm.jump_if(
                    if jumps_if_not { holds.negated() } else { holds },
                    self.labels[targets[usize::from(jumps_if_not)]],
                );
                targets[usize::from(!jumps_if_not)]
            }
            Operation::Switch(table) => {
                let cases: Vec<(i32, Label)> =
                    self.graph.switches[table].iter().map(|&(key, arm)| (key, self.labels[targets[arm]])).collect();
                let default = self.labels[targets[0]];
                return self.templates().switch(register(inputs[0]), &cases, default);
            }
            _ => targets[0],
        };
        if self.following != Some(last) {
            self.asm.jump(self.labels[last]);
        }
    }
}
