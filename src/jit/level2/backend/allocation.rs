//! Register allocation, in one walk over the blocks (after Braun and Hack, 2009).
//!
//! A value stays in its register until that is needed by another, when the value whose next use is furthest away makes
//! room. It is stored to a slot of its own only then, or when a call empties the registers, and so paths that are rare pay
//! for their own spills. What the registers hold at the start of a block is decided in [`joins`](super::joins).

use std::ops::Range;

use bromo_arch::{Mem, Move, RAX, Reg, RegSet, Value};
use smallvec::SmallVec;

use super::Step;
use super::liveness::Liveness;
use super::operands::{Takes, is_immediate, takes};
use crate::bytecode::{Op, Slot};
use crate::classfile::Kind;
use crate::classfile::instruction::BinaryOp;
use crate::jit::contents::Contents;
use crate::jit::level2::Request;
use crate::jit::level2::graph::{BlockId, Graph, Id, Operation};
use crate::jit::level2::passes::vectors;
use crate::jit::level2::shape::Shape;
use crate::method_area::{Arena, Root, Snapshot, short_address};
use crate::templates::VECTOR_REGISTERS;
use crate::templates::registers::{
    ALLOCATABLE, KEPT_BY_C, RESULT, allocatable_for, incoming_argument, outgoing_argument, slot,
};

pub struct Allocation {
    /// By block.
    pub steps: Vec<Vec<Step>>,
    pub snapshots: Vec<Snapshot>,
    pub slot_count: usize,
    pub most_arguments: usize,
}

pub struct Allocator<'a> {
    pub graph: &'a Graph,
    pub shape: &'a Shape,
    pub liveness: &'a Liveness,
    pub roots: &'a [Option<&'static Root>],
    arena: &'static Arena,
    is_on_stack: bool,
    pub out: Allocation,

    pub block: BlockId,
    pub position: u32,
    /// A dirty register's value is nowhere else. Any other live value is in its slot.
    pub registers: Contents<Id>,
    pinned: RegSet,
    /// The references that are live now.
    pub references: Vec<Id>,
    /// By block: what the registers hold at its start, and at its end.
    pub at_start: Vec<Contents<Id>>,
    pub at_end: Vec<Contents<Id>>,
    /// For a phi, the register that it has, or that one of its inputs has.
    pub phi_registers: Vec<Option<Reg>>,
    pub slots: Vec<Option<Slot>>,
    /// For each slot, the last position at which its present value is live.
    slot_ends: Vec<u32>,
    /// Where each literal that is too wide for an instruction is kept, or zero.
    cells: Vec<u32>,
}

pub fn allocate(
    graph: &Graph,
    shape: &Shape,
    liveness: &Liveness,
    roots: &[Option<&'static Root>],
    request: Request,
) -> Allocation {
    let (blocks, values) = (graph.blocks.len(), graph.nodes.len());
    let mut allocator = Allocator {
        graph,
        shape,
        liveness,
        roots,
        arena: request.code.method.class().arena,
        is_on_stack: request.loop_header.is_some(),
        out: Allocation {
            steps: (0..blocks).map(|_| Vec::new()).collect(),
            snapshots: Vec::new(),
            slot_count: 0,
            most_arguments: 0,
        },
        block: 0,
        position: 0,
        registers: Contents::default(),
        pinned: RegSet::EMPTY,
        references: Vec::new(),
        at_start: vec![Contents::default(); blocks],
        at_end: vec![Contents::default(); blocks],
        phi_registers: vec![None; values],
        slots: vec![None; values],
        slot_ends: Vec::new(),
        cells: vec![0; values],
    };
    allocator.place_parameters();
    for &block in &shape.order {
        (allocator.block, allocator.position) = (block, liveness.starts[block]);
        allocator.begin_block();
        for &id in &graph.blocks[block].nodes {
            allocator.node(id);
            allocator.position += 1;
        }
        allocator.end_block();
    }
    Allocation { slot_count: allocator.slot_ends.len(), ..allocator.out }
}

impl Allocator<'_> {
    fn place_parameters(&mut self) {
        for &id in &self.graph.blocks[0].nodes {
            let Operation::Parameter(number) = self.graph[id].op else { continue };
            if self.is_on_stack {
                self.slot_ends.resize(self.slot_ends.len().max(usize::from(number) + 1), 0);
                (self.slots[id.index()], self.slot_ends[usize::from(number)]) =
                    (Some(number), self.liveness.ends[id.index()]);
            } else if let Value::Reg(reg) = incoming_argument(number.into()) {
                self.registers.assign(reg, id, true);
            }
        }
    }

    fn push(&mut self, step: Step) {
        self.out.steps[self.block].push(step);
    }

    pub fn kind_of(&self, value: Id) -> Kind {
        self.graph[value].kind.expect("a value has a kind")
    }

    /// Where a value is when it is not in a register. A variable gets its slot when this is first asked.
    pub fn home(&mut self, value: Id) -> Value {
        match self.graph[value].op {
            Operation::Number(bits) if is_immediate(&self.graph[value]) => Value::Imm(bits as i32),
            Operation::Number(bits) => {
                if self.cells[value.index()] == 0 {
                    self.cells[value.index()] = short_address(self.arena.store(bits));
                }
                Mem::Absolute(self.cells[value.index()]).into()
            }
            Operation::Pointer(address) => Value::Pointer(address),
            Operation::Object(number) => {
                Mem::Absolute(short_address(self.roots[number as usize].expect("it is used"))).into()
            }
            _ => slot(self.slots[value.index()].unwrap_or_else(|| self.new_slot(value))).into(),
        }
    }

    fn new_slot(&mut self, value: Id) -> Slot {
        let free = self.slot_ends.iter().position(|&end| end < self.position).unwrap_or(self.slot_ends.len());
        self.slot_ends.resize(self.slot_ends.len().max(free + 1), 0);
        self.slot_ends[free] = self.liveness.ends[value.index()].max(self.position);
        *self.slots[value.index()].insert(free as Slot)
    }

    pub fn locate(&mut self, registers: &Contents<Id>, value: Id) -> Value {
        registers.search(value).map_or_else(|| self.home(value), Value::Reg)
    }

    fn spill(&mut self, registers: RegSet) {
        for reg in self.registers.dirty.and(registers).iter() {
            let to = self.home(self.registers.at(reg));
            self.push(Step::Move(Move { to, from: reg.into() }));
        }
        self.registers.release(registers);
    }

    /// The positions of the innermost loop around the current block.
    pub fn loop_positions(&self) -> Option<Range<u32>> {
        let around = &self.shape.loops[self.shape.loop_of[self.block]?];
        let last = *around.blocks.last()?;
        Some(
            self.liveness.starts[around.header]
                ..self.liveness.starts[last] + self.graph.blocks[last].nodes.len() as u32,
        )
    }

    /// How far it is to a value's next use. That may be in the next iteration, and a use after the loop is very far.
    pub fn distance(&self, value: Id) -> u32 {
        const AFTER_THE_LOOP: u32 = 1 << 24;
        let next = |from: u32| self.liveness.uses_from(value, from).first().map(|next| next.position);
        let ahead = next(self.position);
        let Some(around) = self.loop_positions().filter(|around| ahead.is_none_or(|ahead| ahead >= around.end)) else {
            return ahead.map_or(u32::MAX, |ahead| ahead - self.position);
        };
        let is_invariant =
            self.graph[value].is_constant() || self.liveness.starts[self.graph[value].block] < around.start;
        match next(around.start).filter(|&first| is_invariant && first < around.end) {
            Some(first) => around.end - self.position + (first - around.start),
            None => ahead.map_or(u32::MAX, |ahead| AFTER_THE_LOOP + ahead),
        }
    }

    /// The register of a phi that the value flows into, directly or through other phis. A loop's is settled, and so comes first.
    pub fn hint(&self, value: Id) -> Option<Reg> {
        let phis = std::iter::successors(Some(value), |&phi| self.liveness.flows_into[phi.index()]).take(4);
        let of_loops = phis.clone().filter(|&phi| self.shape.loop_headed_by(self.graph[phi].block).is_some());
        of_loops.chain(phis).find_map(|phi| self.phi_registers[phi.index()])
    }

    /// A register for a value: an empty one, one of `dying`, or one that is emptied for it.
    fn choose(&mut self, value: Id, dying: &[Reg]) -> Reg {
        let class = allocatable_for(self.kind_of(value));
        let (empty, dying) =
            (class.minus(self.registers.occupied), dying.iter().copied().filter(|&reg| class.contains(reg)));
        let at_header = self.shape.loop_of[self.block].map(|around| &self.at_start[self.shape.loops[around].header]);
        let hint = at_header.and_then(|header| header.search(value)).or_else(|| self.hint(value));
        let unwanted = empty.minus(at_header.map_or(RegSet::EMPTY, |header| header.occupied));
        let hinted = hint.filter(|&hint| empty.contains(hint) || dying.clone().any(|reg| reg == hint));
        hinted.or(dying.clone().next()).or(unwanted.first()).or(empty.first()).unwrap_or_else(|| {
            // Of two that are about as far, the one that needs no store goes.
            let cost = |reg: &Reg| {
                self.distance(self.registers.at(*reg)) / (1 + u32::from(self.registers.dirty.contains(*reg)))
            };
            let victim = class
                .minus(self.pinned)
                .iter()
                .max_by_key(cost)
                .expect("a node has fewer inputs than there are registers");
            self.spill(RegSet::EMPTY.with(victim));
            victim
        })
    }

    fn input(&mut self, value: Id, takes: Takes) -> Value {
        let (current, is_floating) = (self.registers.search(value), self.kind_of(value).is_floating());
        let reg = match current {
            _ if takes != Takes::Register && is_immediate(&self.graph[value]) => return self.home(value),
            // A float may have come in a general register, as an argument.
            Some(reg) if reg.is_xmm() == is_floating => reg,
            None if takes == Takes::Anything => return self.home(value),
            _ => {
                let reg = self.choose(value, &[]);
                let from = current.map_or_else(|| self.home(value), Value::Reg);
                self.push(Step::Move(Move { to: reg.into(), from }));
                let is_dirty = current.is_some_and(|old| self.registers.dirty.contains(old));
                self.registers.release(current.map_or(RegSet::EMPTY, |old| RegSet::EMPTY.with(old)));
                self.registers.assign(reg, value, is_dirty);
                reg
            }
        };
        self.pinned = self.pinned.with(reg);
        reg.into()
    }

    fn node(&mut self, id: Id) {
        self.pinned = RegSet::EMPTY;
        let node = &self.graph[id];
        let result = match node.op {
            Operation::Parameter(number)
                if !self.is_on_stack
                    && let from @ Value::Mem(_) = incoming_argument(number.into()) =>
            {
                let result = self.choose(id, &[]);
                self.push(Step::Move(Move { to: result.into(), from }));
                Some(result)
            }
            Operation::Phi | Operation::Parameter(_) => None,
            _ if node.is_call() => self.call(id),
            _ => self.operation(id),
        };
        let dying = &self.liveness.dying[id.index()];
        self.registers.release(self.registers.holding(|value| dying.contains(&value)));
        self.references.retain(|value| !dying.contains(value));
        if dying.contains(&id) {
            return;
        }
        if let Some(result) = result {
            self.registers.assign(result, id, true);
            self.liveness.flows_into[id.index()]
                .into_iter()
                .for_each(|phi| _ = self.phi_registers[phi.index()].get_or_insert(result));
        }
        if node.kind == Some(Kind::Reference) {
            self.references.push(id);
        }
    }

    fn operation(&mut self, id: Id) -> Option<Reg> {
        let node = &self.graph[id];
        // An instruction that the runtime always does may have any number of inputs, and finds them by the snapshot.
        let count = if node.inputs.len() > vectors::MOST_INPUTS { 0 } else { node.inputs.len() };
        if let Operation::VectorLoop(_) = node.op {
            self.spill(VECTOR_REGISTERS);
        }
        self.pinned = self.registers.holding(|value| node.inputs[..count].contains(&value));
        let inputs: SmallVec<[Value; 4]> =
            (0..count).map(|position| self.input(node.inputs[position], takes(self.graph, node, position))).collect();
        // A subtraction into the register of its right side takes two more moves.
        let is_ordered = matches!(node.op, Operation::Pure(Op::Binary(BinaryOp::Sub | BinaryOp::Div, _)));
        let is_dying = |&position: &usize| {
            self.liveness.dying[id.index()].contains(&node.inputs[position]) && !(is_ordered && position == 1)
        };
        let dying: SmallVec<[Reg; 4]> =
            (0..count).filter(is_dying).filter_map(|position| self.registers.search(node.inputs[position])).collect();
        let result = node.kind.map(|_| self.choose(id, &dying));
        let snapshot = self.snapshot(id);
        self.push(Step::Node { id, result: result.unwrap_or(RAX), inputs, snapshot });
        result
    }

    fn call(&mut self, id: Id) -> Option<Reg> {
        let node = &self.graph[id];
        if let Operation::Effect(Op::Call(..)) = node.op {
            let ends = node
                .inputs
                .first()
                .into_iter()
                .zip([takes(self.graph, node, 0)])
                .chain(node.inputs.last().zip(Some(Takes::Anything)));
            let inputs = ends.map(|(&value, takes)| self.input(value, takes)).collect();
            let snapshot = self.snapshot(id);
            self.push(Step::Node { id, result: RAX, inputs, snapshot });
        }
        let before = self.registers;
        let arguments = node
            .inputs
            .iter()
            .enumerate()
            .map(|(position, &value)| Move { to: outgoing_argument(position), from: self.locate(&before, value) });
        let arguments = Step::Parallel(arguments.collect());
        self.out.most_arguments = self.out.most_arguments.max(node.inputs.len());

        // What dies here is still needed if a handler's state names it.
        let mut in_state = SmallVec::<[Id; 16]>::new();
        self.graph.for_each_state_value(id, |value| in_state.push(value));
        let is_spent = |value: Id| self.liveness.dying[id.index()].contains(&value) && !in_state.contains(&value);
        self.registers.release(self.registers.holding(is_spent));
        self.references.retain(|&value| !is_spent(value));
        self.spill(if let Operation::Effect(Op::CallLeaf(_)) = node.op {
            ALLOCATABLE.minus(KEPT_BY_C)
        } else {
            ALLOCATABLE
        });
        self.push(arguments);
        let snapshot = self.snapshot_in_call(id);
        self.push(Step::Call { id, snapshot });

        self.pinned = RegSet::EMPTY;
        let result = node.kind.map(|_| self.choose(id, &[]))?;
        self.push(Step::Move(Move { to: result.into(), from: RESULT.into() }));
        Some(result)
    }
}
