//! Which calls are inlined: small methods wherever they ran, and larger ones where they are hot.

use std::fmt::Write;

use super::{Activation, Builder, Result};
use crate::bytecode::Op;
use crate::flags::{CompileAction, flags};
use crate::jit::commands;
use crate::jit::level2::graph::{Id, Node, Operation};
use crate::method_area::{Method, MethodCode, MethodFlags};

/// Inlining stops after this much bytecode, but for tiny methods and those that the library forces.
const BUDGET: u32 = 5000;
const FORCED_BUDGET: u32 = 15_000;
/// A recursive method is inlined in itself as many times as it fits in this.
const RECURSION_BUDGET: u32 = 140;
const TINY: u32 = 12;
const LARGEST_FOR_NEW_OBJECT: u32 = 70;
/// A call is hot if it runs this often for each execution of the compiled method.
const HOT: f32 = 0.2;
const COLD: f32 = 0.002;
/// A method whose own optimised code is larger than this gains too little.
const LARGEST_COMPILED: usize = 3000;
/// Bounds the builder's own recursion.
const MOST_DEPTH: usize = 48;
/// Bounds the stack that deoptimisation takes from the thread's reserve.
const MOST_STACKED_SLOTS: usize = 1500;

/// Whether the runtime looks at the slots of this method's frames.
pub(super) fn has_frame_that_is_read(method: &Method) -> bool {
    method.class().name == b"java/security/AccessController" && method.name() == b"executePrivileged"
}

impl Builder<'_> {
    /// As [`Builder::call`], for a call whose target is certain.
    pub(super) fn call_known(
        &mut self,
        at: &mut Activation,
        target: &'static Method,
        arguments: &[Id],
    ) -> Result<Option<Id>> {
        if let Some(result) = self.intrinsic(at, target, arguments) {
            return Ok(Some(result));
        }
        if commands::is_blackhole(target) {
            return Ok(Some(self.add(Node::new(Operation::KeepAlive, None, arguments))));
        }
        self.keep(target.class());
        let verdict = self.judge(at, target, arguments);
        if flags().print_inlining {
            let (depth, bci) = (self.graph.frames(at.caller).count(), at.code.instructions[at.index].bci);
            let (size, outcome) =
                (target.code().map_or(0, |code| code.bytecode_length), verdict.err().unwrap_or("inline"));
            _ = writeln!(
                self.inlining_log,
                "{:1$}@ {bci}   {2} ({size} bytes)   {outcome}",
                "",
                28 + 2 * depth,
                target.short_name()
            );
        }
        let Ok(callee) = verdict else { return Ok(Some(self.call_directly(at, target, arguments))) };
        self.inlined += callee.bytecode_length.max(1);
        let mut inner = self.open(callee, Some(at));
        // An adapter may take fewer arguments than it is given.
        let count = inner.code.parameters.len();
        inner.values[..count].copy_from_slice(&arguments[..count]);
        let exits = self.read_blocks(&mut inner, 0)?;
        exits.throws.into_iter().for_each(|(block, exception)| at.note_throw(block, exception));
        let result = self.join_exits(exits.returns, at.code.instructions[at.index].op.result().is_some());
        Ok(result.map(|result| self.noting_box(target, arguments, result)))
    }

    /// The code to inline, or why not.
    fn judge(
        &self,
        at: &Activation,
        target: &'static Method,
        arguments: &[Id],
    ) -> std::result::Result<&'static MethodCode, &'static str> {
        let (callee, flags) = (target.code().ok_or("never executed")?, flags());
        let (code, size, frequency) = (callee.view(), callee.bytecode_length, self.graph.blocks[self.block].frequency);
        let callers = || {
            self.graph
                .frames(at.caller)
                .map(|state| self.graph.scopes[usize::from(state.scope)].code.method)
                .chain([at.method.method])
        };
        let is_plumbing =
            |method: &Method| method.flags.intersects(MethodFlags::FORCE_INLINE | MethodFlags::LAMBDA_FORM);
        let (is_forced, is_small) =
            (is_plumbing(target) || commands::applies(CompileAction::Inline, target), size <= flags.max_inline_size);
        let is_optional = !is_forced && size > TINY;
        let own_size = target.compiled().filter(|own| own.level == 2).map(|own| own.body_size);
        let own_size = own_size.or_else(|| Some(target.execution.stored.get()?.body_size()));
        // However rare the call, its receiver would have to be allocated for it.
        let is_new = |&receiver: &Id| self.graph[receiver].op == Operation::Effect(Op::New);
        let frees_receiver =
            size <= LARGEST_FOR_NEW_OBJECT && !target.is_static() && arguments.first().is_some_and(is_new);
        let most_copies = (RECURSION_BUDGET / size.max(1)).clamp(1, 3) as usize;
        let refusals = [
            (!commands::may_inline(target), "disallowed by CompileCommand"),
            (!flags.inline, "inlining is off"),
            (target.flags.contains(MethodFlags::DONT_INLINE) || has_frame_that_is_read(target), "don't inline"),
            (
                code.instructions.first().is_some_and(|first| matches!(first.op, Op::CallNative(_) | Op::Fail(_))),
                "no bytecode",
            ),
            (size == 0 && !code.handlers.is_empty(), "synchronized native"),
            (self.inlined > if is_optional { BUDGET } else { FORCED_BUDGET }, "over budget"),
            (at.stacked_slots + code.slot_count > MOST_STACKED_SLOTS || callers().count() > MOST_DEPTH, "too deep"),
            (
                is_optional
                    && callers().filter(|caller| !is_plumbing(caller)).count() > flags.max_inline_level as usize,
                "too deep",
            ),
            (!is_forced && callers().filter(|&caller| caller == target).count() > most_copies, "recursive"),
            (is_optional && !frees_receiver && frequency < COLD, "cold"),
            (is_optional && size > flags.freq_inline_size, "too large"),
            (is_optional && !frees_receiver && !is_small && frequency < HOT, "not hot enough"),
            (
                is_optional && !is_small && own_size.is_some_and(|size| size as usize > LARGEST_COMPILED),
                "already large",
            ),
        ];
        refusals.into_iter().find(|&(holds, _)| holds).map_or(Ok(callee), |(_, why)| Err(why))
    }
}
