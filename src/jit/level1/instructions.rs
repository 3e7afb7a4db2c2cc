//! One instruction: its operands go to registers, its template is emitted, and its slow path gets a site.

use bromo_arch::{Label, RAX, Reg, RegSet, Value};

use super::{Compiler, Context, SlowPath};
use crate::bytecode::{Instruction, Op, Operand, Slot};
use crate::classfile::Kind;
use crate::method_area::Note;
use crate::method_area::{Site, SiteKind};
use crate::templates::{Linkage, Variant, faults_on_null, takes_memory};

/// No template takes more.
const MOST_INPUTS: usize = 4;

/// Whether the slow path of a linked instruction can come back, as opposed to only throw.
fn resumes(op: Op) -> bool {
    matches!(op, Op::New | Op::NewArray(_) | Op::NewMultiArray | Op::MonitorEnter | Op::MonitorExit | Op::Call(..))
}

impl Compiler {
    #[inline]
    pub(super) fn instruction(&mut self, context: &Context, index: usize) {
        let instruction = &context.code.instructions[index];
        if let Some(notes) = &mut self.notes {
            notes.push(Note { offset: self.asm.position(), instruction: Some((context.scope, index)) });
        }
        self.registers.pinned = RegSet::EMPTY;
        match instruction.op {
            Op::Move(_) => {
                self.copy(context, index, context.code.inputs(instruction)[0], context.base + instruction.result)
            }
            Op::Literal(kind) => {
                let result = self.result_register(kind, context.base + instruction.result, RegSet::EMPTY);
                self.templates().literal(result, context.code.literal(instruction));
                self.registers.bind(result, context.base + instruction.result, true);
            }
            Op::If(test) => self.branch(context, index, test),
            Op::Goto => self.go_to(context, index, instruction.detail as usize),
            Op::TableSwitch | Op::LookupSwitch => self.switch(context, index),
            Op::Return(ty) if context.scope == 0 => {
                let value = context.code.inputs(instruction).first().map(|&operand| self.locate(context, operand));
                self.templates().return_value(ty, value.as_slice());
            }
            Op::Return(ty) => self.return_to_inliner(context, index, ty),
            Op::Call(kind, _) => self.call(context, index, kind),
            Op::CallNative(_) => self.call_native(context, index),
            Op::CallLeaf(leaf) => self.call_leaf(context, index, leaf),
            _ => self.by_template(context, index, instruction),
        }
    }

    /// Where an operand is now.
    #[inline]
    pub(super) fn locate(&self, context: &Context, operand: Operand) -> Value {
        operand.slot().map_or(Value::Imm(operand.constant()), |slot| self.registers.locate(context.base + slot))
    }

    /// An input, as the template takes it. One that is not needed again is left in memory if it may be.
    #[inline]
    pub(super) fn input(&mut self, context: &Context, index: usize, operand: Operand, may_be_memory: bool) -> Value {
        let Some(slot) = operand.slot() else { return Value::Imm(operand.constant()) };
        match self.registers.locate(context.base + slot) {
            place @ Value::Mem(_) if may_be_memory && !context.liveness.across(index).slots.contains(slot) => place,
            _ => self.registers.load(&mut self.asm, operand.kind(), context.base + slot).into(),
        }
    }

    /// The registers of the inputs that nothing needs after this instruction.
    #[inline]
    pub(super) fn dying(&self, context: &Context, index: usize, inputs: &[Operand]) -> RegSet {
        let live = context.liveness.across(index).slots;
        let dead = inputs.iter().filter_map(|input| input.slot()).filter(|&slot| !live.contains(slot));
        dead.filter_map(|slot| self.registers.find(context.base + slot)).fold(RegSet::EMPTY, RegSet::with)
    }

    /// Templates write their result last, so a slot's new value can go where its old one is.
    #[inline]
    pub(super) fn result_register(&mut self, kind: Kind, slot: Slot, dying: RegSet) -> Reg {
        let current = self.registers.find(slot).filter(|reg| reg.is_xmm() == kind.is_floating());
        current.unwrap_or_else(|| self.registers.allocate(&mut self.asm, kind, slot, dying))
    }

    /// Copies an input of the instruction at `index` to a frame slot. A value that dies there just changes its name.
    pub(super) fn copy(&mut self, context: &Context, index: usize, source: Operand, destination: Slot) {
        let dying = self.dying(context, index, &[source]);
        self.copy_value(source.kind(), self.locate(context, source), dying, destination);
    }

    pub(super) fn copy_value(&mut self, kind: Kind, value: Value, dying: RegSet, destination: Slot) {
        let is_non_null = matches!(value, Value::Reg(reg) if self.registers.state.non_null.contains(reg));
        if let Value::Reg(reg) = value {
            self.registers.pinned = RegSet::EMPTY.with(reg);
        }
        self.registers.forget(destination);
        let result = self.registers.allocate(&mut self.asm, kind, destination, dying);
        self.asm.mov(crate::templates::size_of_kind(kind), result, value);
        self.registers.state.release(dying);
        self.registers.bind(result, destination, true);
        if is_non_null {
            self.registers.note_non_null(result);
        }
    }

    fn by_template(&mut self, context: &Context, index: usize, instruction: &Instruction) {
        let (op, operands) = (instruction.op, context.code.inputs(instruction));
        let link = Linkage::of(op, context.method.linked(index));
        let runs_here = link.variant != Variant::Runtime;
        let mut inputs = [Value::Imm(0); MOST_INPUTS];
        for (position, &operand) in operands.iter().enumerate().filter(|_| runs_here) {
            inputs[position] = self.input(context, index, operand, takes_memory(op, position));
        }
        let dying = self.dying(context, index, operands);
        let defined = instruction.defined().map(|(kind, slot)| (kind, context.base + slot));
        // The first input's register is the one that a two-address instruction can reuse for free.
        let reusable = if let Value::Reg(first) = inputs[0]
            && dying.contains(first)
        {
            RegSet::EMPTY.with(first)
        } else {
            dying
        };
        let result = defined.map_or(RAX, |(kind, slot)| self.result_register(kind, slot, reusable));

        let start = self.asm.position();
        let mut templates = self.templates();
        templates.emit(op, &link, result, &inputs);
        let slow_path = templates.slow_path;
        let object = if let Value::Reg(object) = inputs[0]
            && faults_on_null(op)
        {
            Some(object)
        } else {
            None
        };
        let is_unsafe_access = matches!(op, Op::Load(..) | Op::Store(..) | Op::GetAndAdd(_));
        let may_fault =
            is_unsafe_access || object.is_some_and(|object| !self.registers.state.non_null.contains(object));
        self.add_sites(context, index, may_fault.then_some(start), slow_path, result);

        if let Some(object) = object {
            self.registers.note_non_null(object);
        }
        self.registers.state.release(dying);
        if let Some((_, slot)) = defined {
            self.registers.bind(result, slot, true);
            if matches!(op, Op::New | Op::NewArray(_)) {
                self.registers.note_non_null(result);
            }
        }
    }

    /// Adds the sites of a template that was just emitted, which may fault from `fault_start` on.
    #[inline]
    pub(super) fn add_sites(
        &mut self,
        context: &Context,
        index: usize,
        fault_start: Option<u32>,
        slow_path: Option<Label>,
        result: Reg,
    ) {
        if fault_start.is_none() && slow_path.is_none() {
            return;
        }
        let is_linked = context.method.linked(index).is_some();
        let op = context.code.instructions[index].op;
        // Another thread may have linked the instruction since its template was chosen.
        let comes_back = slow_path.is_some() && (resumes(op) || op.needs_link());
        let kind = if is_linked { SiteKind::Before } else { SiteKind::Unlinked };
        let site = Site { result, ..Compiler::site(context, index, kind, self.residents(comes_back)) };
        if let Some(offset) = fault_start {
            self.sites.push(Site { offset, ..site });
        }
        if let Some(label) = slow_path {
            self.slow_paths.push(SlowPath { label, site, resume: comes_back.then(|| self.asm.here()) });
        }
    }
}
