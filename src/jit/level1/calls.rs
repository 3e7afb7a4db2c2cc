//! Calls. A call empties the registers, so all that outlives it is in the frame, where the collector finds it.

use bromo_arch::{Cc, Label, Mem, Move, RAX, RDX, Reg, RegSet, Size, Value};

use super::inlining::Guard;
use super::registers::State;
use super::{Compiler, Context};
use crate::bytecode::{CallKind, Leaf};
use crate::method_area::{Method, Residents, SiteKind, short_address};
use crate::templates::registers::{ALLOCATABLE, KEPT_BY_C, METHOD, RESULT, outgoing_argument};
use crate::templates::{Linkage, Templates, Variant, size_of_kind, stubs};

/// The out-of-line general call, for a receiver that is not the one expected.
pub(super) struct GuardFailure {
    label: Label,
    scope: u16,
    index: usize,
    kind: CallKind,
    before: State,
    rejoin: (Label, State),
}

impl Compiler {
    pub(super) fn call(&mut self, context: &Context, index: usize, kind: CallKind) {
        self.count(|| context.method.call_counter_address(index));
        let Some((target, guard)) = self.expected_target(context, index) else {
            return self.general_call(context, index, kind);
        };
        let inlined = self.inlinable(context, index, target);
        if inlined.is_none() && matches!(guard, Guard::Method(_)) {
            return self.general_call(context, index, kind);
        }
        let failure =
            self.check_receiver(context, index, kind, target, guard).map(|label| (label, self.registers.state));
        match inlined {
            Some(callee) => self.inline(context, index, callee),
            None => self.direct_call(context, index, target),
        }
        if let Some((label, before)) = failure {
            self.registers.state.non_null = RegSet::EMPTY;
            let rejoin = (self.asm.here(), self.registers.state);
            self.guard_failures.push(GuardFailure { label, scope: context.scope, index, kind, before, rejoin });
        }
    }

    fn receiver(&mut self, context: &Context, index: usize, kind: CallKind) -> Option<Reg> {
        let operand = *context
            .code
            .inputs(&context.code.instructions[index])
            .first()
            .filter(|_| Templates::has_receiver(kind))?;
        Some(self.registers.load(&mut self.asm, operand.kind(), context.base + operand.slot()?))
    }

    /// Checks the receiver for null, and that it selects `target`. Returns where the code goes if it doesn't.
    fn check_receiver(
        &mut self,
        context: &Context,
        index: usize,
        kind: CallKind,
        target: &Method,
        guard: Guard,
    ) -> Option<Label> {
        let receiver = self.receiver(context, index, kind)?;
        let (start, may_be_null) = (self.asm.position(), !self.registers.state.non_null.contains(receiver));
        let mut templates = self.templates();
        let expected = match guard {
            Guard::None => {
                if may_be_null {
                    templates.check_null(receiver);
                }
                None
            }
            Guard::Class(class) => {
                templates.load_class(RAX, receiver);
                Some(short_address(class))
            }
            Guard::Method(vtable_offset) => {
                templates.load_class(RAX, receiver);
                templates.select_by_class(Variant::Virtual, vtable_offset);
                Some(short_address(target))
            }
        };
        self.add_sites(context, index, may_be_null.then_some(start), None, RAX);
        self.registers.note_non_null(receiver);
        expected.map(|expected| {
            let failed = self.asm.label();
            self.asm.cmp(Size::Dword, RAX, Value::Pointer(expected));
            self.asm.jump_if(Cc::NotEqual, failed);
            failed
        })
    }

    pub(super) fn call_after_failed_guard(&mut self, failure: GuardFailure) {
        let (context, (rejoin, after)) = (self.context_of(failure.scope), failure.rejoin);
        self.asm.bind(failure.label);
        self.registers.restore(&failure.before);
        self.registers.pinned = RegSet::EMPTY;
        self.general_call(&context, failure.index, failure.kind);
        self.conform(&after, |_| true);
        self.asm.parallel_move(&mut self.moves, RDX);
        self.asm.jump(rejoin);
    }

    fn general_call(&mut self, context: &Context, index: usize, kind: CallKind) {
        let instruction = &context.code.instructions[index];
        let link = Linkage::of(instruction.op, context.method.linked(index));
        let receiver = self.receiver(context, index, kind);
        let member = context.code.inputs(instruction).last().map_or(Value::Imm(0), |&last| self.locate(context, last));
        let (start, profile) =
            (self.asm.position(), self.profiles.then(|| Mem::Absolute(context.method.profile_address(index))));
        let mut templates = self.templates();
        templates.select(kind, &link, receiver.unwrap_or(RAX), member, profile);
        let slow_path = templates.slow_path;
        let may_be_null = receiver.is_some_and(|receiver| !self.registers.state.non_null.contains(receiver));
        self.add_sites(context, index, may_be_null.then_some(start), slow_path, METHOD);
        self.pass_arguments(context, index, ALLOCATABLE);
        self.templates().call_selected();
        self.finish_call(context, index, Some(SiteKind::Call));
    }

    /// The call goes to a stub until its method is compiled, and is then patched.
    fn direct_call(&mut self, context: &Context, index: usize, target: &Method) {
        self.pass_arguments(context, index, ALLOCATABLE);
        self.asm.mov(Size::Dword, METHOD, Value::Pointer(short_address(target)));
        self.asm.patchable_call(target.compiled().map_or(stubs::get().unlinked_call, |compiled| compiled.code.start));
        self.finish_call(context, index, Some(SiteKind::DirectCall));
    }

    pub(super) fn call_leaf(&mut self, context: &Context, index: usize, leaf: Leaf) {
        self.pass_arguments(context, index, ALLOCATABLE.minus(KEPT_BY_C));
        self.templates().call_leaf(leaf);
        self.finish_call(context, index, None);
    }

    pub(super) fn call_native(&mut self, context: &Context, index: usize) {
        self.registers.flush(&mut self.asm, ALLOCATABLE);
        self.registers.state.release(ALLOCATABLE);
        self.templates().call_native(Value::Pointer(short_address(context.method.method)), context.base);
        self.finish_call(context, index, Some(SiteKind::Before));
    }

    /// The registers that hold nothing that outlives the instruction.
    pub(super) fn dead_across(&self, context: &Context, index: usize) -> RegSet {
        let live = context.liveness.across(index).slots;
        self.registers.state.holding(|slot| slot >= context.base && !live.contains(slot - context.base))
    }

    /// Saves what is in the registers that the call overwrites, and puts the arguments in place.
    fn pass_arguments(&mut self, context: &Context, index: usize, overwritten: RegSet) {
        let (arguments, dead) =
            (context.code.inputs(&context.code.instructions[index]), self.dead_across(context, index));
        self.registers.flush(&mut self.asm, overwritten.minus(dead));
        for (position, &argument) in arguments.iter().enumerate() {
            self.moves.push(Move { to: outgoing_argument(position), from: self.locate(context, argument) });
        }
        self.asm.parallel_move(&mut self.moves, RDX);
        self.most_arguments = self.most_arguments.max(arguments.len());
        self.registers.state.release(overwritten.or(dead));
    }

    fn finish_call(&mut self, context: &Context, index: usize, site: Option<SiteKind>) {
        if let Some(kind) = site {
            self.add_call_site(Compiler::site(context, index, kind, Residents::default()));
        }
        if let Some((kind, slot)) = context.code.instructions[index].defined() {
            self.registers.pinned = RegSet::EMPTY;
            let result = self.result_register(kind, context.base + slot, RegSet::EMPTY);
            self.asm.mov(size_of_kind(kind), result, RESULT);
            self.registers.bind(result, context.base + slot, true);
        }
    }
}
