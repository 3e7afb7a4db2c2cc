//! What the registers hold where a block starts. A merge takes them as its most frequent predecessor leaves them, and a loop
//! takes the values that it uses most. The other predecessors end in the moves that make it so.

use bromo_arch::{Move, Reg, RegSet, Value};

use super::Step;
use super::allocation::Allocator;
use super::liveness::phi_inputs;
use crate::classfile::Kind;
use crate::jit::contents::Contents;
use crate::jit::level2::graph::{BlockId, Id, Operation};
use crate::jit::level2::shape::Loop;
use crate::templates::registers::allocatable_for;

/// A block counts toward a loop's needs if it runs in this share of the iterations.
const COMMON_SHARE: f32 = 0.1;
/// A loop that calls in this share of its iterations keeps only its phis in registers.
const CALLING_SHARE: f32 = 0.5;

impl Allocator<'_> {
    pub fn begin_block(&mut self) {
        let (graph, block) = (self.graph, self.block);
        let around = self.shape.loop_headed_by(block);
        let forward = &graph.blocks[block].predecessors
            [..if around.is_some() { 1 } else { graph.blocks[block].predecessors.len() }];
        let likeliest = forward
            .iter()
            .max_by(|&&first, &&second| graph.blocks[first].frequency.total_cmp(&graph.blocks[second].frequency));
        let Some(&likeliest) = likeliest else { return };
        self.registers = match around {
            Some(around) => self.plan_loop(around, likeliest),
            None => self.plan_merge(likeliest),
        };
        self.at_start[block] = self.registers;
        graph.phis(block).for_each(|phi| self.phi_registers[phi.index()] = self.registers.search(phi));
        if graph.blocks[block].predecessors.len() > 1 || graph.phis(block).next().is_some() {
            forward.iter().for_each(|&from| self.conform(from, block));
        }
        self.references.clear();
        self.references
            .extend(self.liveness.live_in[block].iter().filter(|&&value| graph[value].kind == Some(Kind::Reference)));
    }

    pub fn end_block(&mut self) {
        self.at_end[self.block] = self.registers;
        if let [next] = self.graph.blocks[self.block].successors[..]
            && self.shape.position[next] <= self.shape.position[self.block]
        {
            self.conform(self.block, next);
        }
    }

    /// What a predecessor leaves that the current block has use for.
    fn inherited(&self, from: BlockId) -> Contents<Id> {
        let mut registers = self.at_end[from];
        let is_wanted = |value: Id| {
            self.liveness.is_live_at(self.block, value)
                || self.graph[value].is_constant() && self.distance(value) != u32::MAX
        };
        registers.release(registers.holding(|value| !is_wanted(value)));
        registers
    }

    fn plan_merge(&self, from: BlockId) -> Contents<Id> {
        let mut registers = self.inherited(from);
        let mut homeless = Vec::new();
        // What the other ways would mostly have to load is left to be loaded when it is needed.
        let ways = &self.graph.blocks[self.block].predecessors;
        let share_without = |value: Id| -> f32 {
            let lacking = ways.iter().filter(|&&way| self.at_end[way].search(value).is_none());
            lacking.map(|&way| self.graph.blocks[way].frequency).sum::<f32>() / self.graph.blocks[self.block].frequency
        };
        registers.release(registers.holding(|value| ways.len() > 1 && share_without(value) > 0.5));
        let is_free = |registers: &Contents<Id>, phi: Id, reg: &Reg| {
            allocatable_for(self.kind_of(phi)).minus(registers.occupied).contains(*reg)
        };
        for (input, phi) in phi_inputs(self.graph, from) {
            match self
                .hint(phi)
                .filter(|_| ways.len() > 2)
                .into_iter()
                .chain(self.at_end[from].search(input))
                .find(|reg| is_free(&registers, phi, reg))
            {
                Some(reg) => registers.assign(reg, phi, true),
                None => homeless.push(phi),
            }
        }
        for phi in homeless {
            let class = allocatable_for(self.kind_of(phi));
            let hinted = self.hint(phi).filter(|reg| is_free(&registers, phi, reg));
            let less_urgent = || {
                let others = class.iter().filter(|&reg| self.distance(registers.at(reg)) > self.distance(phi));
                others.max_by_key(|&reg| self.distance(registers.at(reg)))
            };
            if let Some(reg) = hinted.or(class.minus(registers.occupied).first()).or_else(less_urgent) {
                registers.assign(reg, phi, true);
            }
        }
        registers
    }

    /// The most values of a class that the loop's own nodes keep live at once, and how often it calls.
    fn survey(&self, around: &Loop, class: RegSet) -> (usize, f32) {
        let (graph, mut most, mut calls) = (self.graph, 0, 0.0);
        let is_own = |value: Id| {
            let node = &graph[value];
            let is_carried = node.op == Operation::Phi && node.block == around.header;
            node.kind.is_some_and(|kind| allocatable_for(kind) == class)
                && self.shape.contains(around, node.block)
                && !is_carried
        };
        for &block in around
            .blocks
            .iter()
            .filter(|&&block| graph.blocks[block].frequency >= graph.blocks[around.header].frequency * COMMON_SHARE)
        {
            let is_used = |value: Id| is_own(value) && !self.liveness.uses[value.index()].is_empty();
            let mut live = self.liveness.live_in[block].iter().filter(|&&value| is_used(value)).count();
            for &id in &graph.blocks[block].nodes {
                live += usize::from(is_used(id));
                live -= self.liveness.dying[id.index()].iter().filter(|&&value| is_used(value)).count();
                most = most.max(live);
                calls += if graph[id].is_call() { graph.blocks[block].frequency } else { 0.0 };
            }
        }
        (most, calls)
    }

    fn plan_loop(&self, around: &Loop, entry: BlockId) -> Contents<Id> {
        let (graph, before, mut registers) = (self.graph, self.at_end[entry], Contents::default());
        let positions = self.loop_positions().expect("this is a loop's header");
        let weight = |value: Id| -> f32 {
            let uses =
                self.liveness.uses_from(value, positions.start).iter().take_while(|next| next.position < positions.end);
            // A phi that is not in a register costs a store as well.
            uses.map(|next| next.weight).sum::<f32>()
                + if graph[value].block == around.header { graph.blocks[around.header].frequency } else { 0.0 }
        };
        let mut candidates: Vec<Id> = around
            .nodes(graph)
            .flat_map(|id| &graph[id].inputs)
            .copied()
            .filter(|&input| graph[input].is_constant())
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.extend(graph.phis(around.header).chain(self.liveness.live_in[around.header].iter().copied()));
        let mut candidates: Vec<(Id, f32)> = candidates.into_iter().map(|value| (value, weight(value))).collect();
        candidates.sort_by(|first, second| second.1.total_cmp(&first.1));

        let is_phi = |value: Id| graph[value].op == Operation::Phi && graph[value].block == around.header;
        let current = |value: Id| before.search(if is_phi(value) { graph[value].inputs[0] } else { value });
        let frequency = graph.blocks[around.header].frequency;
        for class in [Kind::Int, Kind::Double].map(allocatable_for) {
            let (temporaries, calls) = self.survey(around, class);
            let is_worthwhile = |&(value, weight): &(Id, f32)| {
                let stays_free = calls == 0.0 && !graph[value].is_constant() && current(value).is_some();
                allocatable_for(self.kind_of(value)) == class
                    && (is_phi(value)
                        || stays_free
                        || calls < frequency * CALLING_SHARE && weight > calls.max(frequency * COMMON_SHARE))
            };
            let room = class.size() - temporaries.clamp(1, class.size() * 2 / 3);
            let mut chosen: Vec<Id> =
                candidates.iter().copied().filter(is_worthwhile).take(room).map(|(value, _)| value).collect();
            // A value that the loop only reads keeps its register, and the others take theirs if it is left.
            chosen.sort_by_key(|&value| (current(value).is_none(), is_phi(value)));
            let is_roomy = calls == 0.0 && chosen.len() + temporaries <= class.size();
            for value in chosen {
                let free = class.minus(registers.occupied);
                let reg = current(value)
                    .filter(|&reg| free.contains(reg))
                    .or(free.minus(before.occupied).first())
                    .or(free.first());
                let is_unsaved = is_roomy && current(value).is_some_and(|old| before.dirty.contains(old));
                registers.assign(reg.expect("there is room"), value, is_phi(value) || is_unsaved);
            }
        }
        registers
    }

    /// Ends `from` with the moves that put its values where `to` has them.
    fn conform(&mut self, from: BlockId, to: BlockId) {
        let (have, want, mut moves) = (self.at_end[from], self.at_start[to], Vec::new());
        for (input, phi) in phi_inputs(self.graph, from) {
            moves.push(Move { to: self.locate(&want, phi), from: self.locate(&have, input) });
        }
        let is_phi = |value: Id| self.graph[value].op == Operation::Phi && self.graph[value].block == to;
        for reg in want.holding(|value| !is_phi(value)).iter() {
            moves.push(Move { to: reg.into(), from: self.locate(&have, want.at(reg)) });
        }
        for reg in have.dirty.iter() {
            let value = have.at(reg);
            if self.liveness.is_live_at(to, value) && !want.search(value).is_some_and(|kept| want.dirty.contains(kept))
            {
                moves.push(Move { to: self.home(value), from: Value::Reg(reg) });
            }
        }
        moves.retain(|next| next.to != next.from);
        if !moves.is_empty() {
            let steps = &mut self.out.steps[from];
            steps.insert(steps.len() - 1, Step::Parallel(moves));
        }
    }
}
