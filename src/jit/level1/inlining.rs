//! Inlining small methods that have no loops and no handlers. A virtual call is inlined behind a guard on the receiver.

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{RDX, RegSet, Value};

use super::{Compiler, Context, INLINING_SLOTS};
use crate::bytecode::{Op, Slot};
use crate::classfile::BasicType;
use crate::flags::flags;
use crate::jit::commands;
use crate::method_area::{Class, Linked, Method, MethodCode, MethodFlags, Scope};
use crate::templates::{Linkage, Variant};

const MOST_DEPTH: usize = 6;
/// The limit for the library's `@ForceInline` methods, in bytes of bytecode.
const LARGEST_FORCED: u32 = 100;
/// Inlining stops when a compilation has grown by this much bytecode.
const MOST_INLINED: u32 = 1500;

/// What must be checked before a call can assume its target.
#[derive(Clone, Copy)]
pub(super) enum Guard {
    None,
    /// That the receiver's vtable has the target at this offset.
    Method(Value),
    Class(&'static Class),
}

impl Compiler {
    /// The method that a call always runs, or nearly always has.
    pub(super) fn expected_target(&self, context: &Context, index: usize) -> Option<(&'static Method, Guard)> {
        let linked @ Linked::Method(resolved) = context.method.linked(index)? else { return None };
        let link = Linkage::of(context.code.instructions[index].op, Some(linked));
        if link.variant == Variant::Direct {
            return Some((resolved, Guard::None));
        }
        let profile = context.method.receiver_profile(index)?;
        let select = |class: &Class| class.selected(resolved);
        let class = profile.first.get().filter(|class| class.can_be_assumed_by(self.scopes[0].code.method))?;
        let (target, is_virtual) = (select(class)?, link.variant == Variant::Virtual);
        if is_virtual && profile.second.get().and_then(select) == Some(target) {
            return Some((target, Guard::Method(link.words[0])));
        }
        let misses = u64::from(profile.second_count.load(Relaxed)) + u64::from(profile.other_count.load(Relaxed));
        let guard = if is_virtual { Guard::Method(link.words[0]) } else { Guard::Class(class) };
        (misses * 8 <= context.method.call_count(index).into()).then_some((target, guard))
    }

    pub(super) fn inlinable(&self, context: &Context, index: usize, target: &Method) -> Option<&'static MethodCode> {
        let (callee, flags) = (target.code()?, flags());
        let largest =
            if target.flags.contains(MethodFlags::FORCE_INLINE) { LARGEST_FORCED } else { flags.max_inline_size };
        if !flags.inline || callee.bytecode_length > largest || target.flags.contains(MethodFlags::DONT_INLINE) {
            return None;
        }
        let (code, outermost) = (callee.view(), self.scopes[0].code);
        let scope_of = |scope: u16| &self.scopes[usize::from(scope)];
        let mut open = std::iter::successors(Some(scope_of(context.scope)), |scope| Some(scope_of(scope.caller?.0)));
        let slot_end = usize::from(context.base) + context.code.slot_count + code.slot_count;
        let is_fit = context.method.call_count(index) > 0
            && self.bytecode_length <= outermost.bytecode_length + MOST_INLINED
            && self.scopes.len() < MOST_INLINED as usize
            && slot_end <= (outermost.view().slot_count + INLINING_SLOTS).min(Slot::MAX.into())
            && commands::may_inline(target)
            && code.handlers.is_empty()
            && !code.blocks.iter().any(|block| block.is_loop_header())
            && open.clone().count() <= MOST_DEPTH
            && open.all(|scope| scope.code.method != target);
        is_fit.then_some(callee)
    }

    /// Whether the call would vanish, as far as can be told from its callee's own calls.
    pub(super) fn would_inline_a_leaf(&self, context: &Context, index: usize) -> bool {
        let callee =
            self.expected_target(context, index).and_then(|(target, _)| self.inlinable(context, index, target));
        callee.is_some_and(|callee| {
            let is_small = |index: usize| match callee.linked(index) {
                Some(Linked::Method(method)) => {
                    method.code().is_some_and(|code| (1..=flags().max_inline_size).contains(&code.bytecode_length))
                }
                other => other.is_none(),
            };
            let mut instructions = callee.view().instructions.iter().enumerate();
            instructions.all(|(index, instruction)| {
                !matches!(instruction.op, Op::Call(..) | Op::CallNative(_)) || is_small(index)
            })
        })
    }

    pub(super) fn inline(&mut self, caller: &Context, index: usize, callee: &'static MethodCode) {
        let base = caller.base + caller.code.slot_count as Slot;
        let context = self.open_scope(Scope { code: callee, base, caller: Some((caller.scope, index as u32)) });
        // An adapter may take fewer arguments than it is given.
        let arguments = &caller.code.inputs(&caller.code.instructions[index])[..context.code.parameters.len()];
        for (position, &argument) in arguments.iter().enumerate() {
            if context.liveness.at_block(0).slots.contains(position as Slot) {
                let is_last_use = !arguments[position + 1..].contains(&argument);
                let dying = if is_last_use { self.dying(caller, index, &[argument]) } else { RegSet::EMPTY };
                self.copy_value(argument.kind(), self.locate(caller, argument), dying, base + position as Slot);
            }
        }
        let live = caller.liveness.across(index).slots;
        self.registers.state.release(
            self.registers
                .state
                .holding(|slot| (caller.base..base).contains(&slot) && !live.contains(slot - caller.base)),
        );

        self.body(&context);
        let ends_in_return = matches!(context.code.instructions.last().map(|last| last.op), Some(Op::Return(_)));
        match self.joins[context.first_join + context.code.blocks.len()] {
            Some((label, state)) => {
                self.asm.bind(label);
                self.registers.restore(&state);
            }
            None if ends_in_return => {}
            // It never returns, so any state will do for the code after it.
            None => self.registers.restore(&Default::default()),
        }
        self.joins.truncate(context.first_join);
    }

    /// Gives the value to the inlined call's result, and goes on after that call.
    pub(super) fn return_to_inliner(&mut self, context: &Context, index: usize, ty: BasicType) {
        let (scope, call) = self.scopes[usize::from(context.scope)].caller.expect("an inlined scope has a caller");
        let caller = self.scopes[usize::from(scope)];
        let own = self.registers.state.holding(|slot| slot >= context.base);
        let value = context.code.inputs(&context.code.instructions[index]).first();
        match value.zip(caller.code.view().instructions[call as usize].defined()) {
            Some((&value, (kind, slot))) => {
                let (place, result) = (self.locate(context, value), caller.base + slot);
                let dying = if let Value::Reg(reg) = place { RegSet::EMPTY.with(reg) } else { RegSet::EMPTY };
                self.registers.state.release(own.minus(dying));
                self.copy_value(kind, place, dying, result);
                if let Some(reg) = self.registers.find(result).filter(|_| ty.size() < BasicType::Int.size()) {
                    self.templates().narrow(ty, reg, reg.into());
                }
            }
            None => self.registers.state.release(own),
        }
        let (exit, is_last) =
            (context.first_join + context.code.blocks.len(), index + 1 == context.code.instructions.len());
        if !is_last || self.joins[exit].is_some() {
            let label = self.edge_to_join(exit, |_| true);
            self.asm.parallel_move(&mut self.moves, RDX);
            if !is_last {
                self.asm.jump(label);
            }
        }
    }
}
