//! Finding what a call runs: from the receiver's type, from constant method handles, or from the profile.

use std::sync::atomic::Ordering::Relaxed;

use super::flow::Edge;
use super::{Activation, Builder, Result};
use crate::bytecode::{CallKind, Op, Test};
use crate::classfile::instruction::{Condition, InvokeKind};
use crate::classfile::{AccessFlags, BasicType, Kind};
use crate::flags::flags;
use crate::jit::level2::graph::{Check, Id, Node, Operation, Property, Type};
use crate::method_area::{Class, Dispatch, Linked, Method, Reason, short_address};
use crate::templates::Templates;

/// Where a call has seen more than two classes, one is worth a test if it had this share of the calls.
const DOMINANT_SHARE: f32 = 0.3;
/// A class with less than this share of the calls is taken not to come again if it had fewer than so many: the first, which
/// the second has replaced, or the second, which came once.
const PASSING_SHARE: f32 = 0.03;
const PASSING_CALLS: [f32; 2] = [20.0, 1.5];

/// A receiver class from the profile.
#[derive(Clone, Copy)]
struct Seen {
    class: &'static Class,
    target: &'static Method,
    share: f32,
}

impl Builder<'_> {
    /// The call's result, or any node if it has none. `None` if it never returns.
    pub(super) fn call(&mut self, at: &mut Activation, linked: Linked, inputs: &[Id]) -> Result<Option<Id>> {
        let op = at.code.instructions[at.index].op;
        let Op::Call(kind, _) = op else { return Ok(Some(self.call_own_native(at, inputs))) };
        if Templates::has_receiver(kind) {
            self.guard_non_zero(at, Kind::Reference, inputs[0]);
        }
        let (named, arguments) = match (linked, kind) {
            (Linked::Method(method), _) => (Some(method), inputs),
            // A handle's form may be replaced, but only by one that does the same.
            (Linked::Path(path), CallKind::Basic) => (path.method_of(path.entry_of(self.object_of(inputs[0]))), inputs),
            (Linked::Path(path), _) => {
                (path.method_of(self.object_of(inputs[inputs.len() - 1])), &inputs[..inputs.len() - 1])
            }
            _ => (None, inputs),
        };
        let is_dispatched = matches!(kind, CallKind::Invoke(kind) | CallKind::LinkTo(kind) if matches!(kind, InvokeKind::Virtual | InvokeKind::Interface));
        let target = named.and_then(|named| match named.dispatch() {
            _ if !is_dispatched => Some(named),
            Dispatch::Direct => Some(named),
            _ => self.only_target(inputs[0], named),
        });
        match (target, linked) {
            (Some(target), _) => self.call_known(at, target, arguments),
            (None, Linked::Method(named)) => self.call_by_profile(at, named, inputs),
            (None, _) => Ok(Some(self.call_dynamically(at, linked, inputs))),
        }
    }

    /// The method that every possible receiver selects, if there is one. The class hierarchy counts only for a receiver
    /// that exists before the compiled code starts, which no class loaded later can be the class of.
    fn only_target(&mut self, receiver: Id, named: &'static Method) -> Option<&'static Method> {
        let ty = self
            .type_of(receiver)
            .filter(|ty| ty.class.is_subtype_of(named.class()))
            .unwrap_or(Type::below(named.class()));
        let target = ty.class.selected(named)?;
        if ty.is_exact || target.access.contains(AccessFlags::FINAL) {
            return Some(target);
        }
        let preexists = flags().use_cha
            && matches!(self.graph[receiver].op, Operation::Parameter(_))
            && named.vtable_offset().is_some();
        let is_final = preexists
            && self.graph.speculates
            && !target.access.contains(AccessFlags::ABSTRACT)
            && target.assume_final();
        is_final.then_some(target).inspect(|&target| self.graph.assumed_final.push(target))
    }

    /// The slow half of an inlined native method: a real call of it, made as its caller.
    fn call_own_native(&mut self, at: &mut Activation, inputs: &[Id]) -> Id {
        let kind = at.code.instructions[at.index].op.result();
        let call =
            self.add(Node { state: at.caller, ..Node::new(Operation::DirectCall(at.method.method), kind, inputs) });
        self.catching(at, call)
    }

    fn call_dynamically(&mut self, at: &mut Activation, linked: Linked, inputs: &[Id]) -> Id {
        let call = self.effect(at, at.code.instructions[at.index].op, Some(linked), inputs);
        self.catching(at, call)
    }

    pub(super) fn call_directly(&mut self, at: &mut Activation, target: &'static Method, arguments: &[Id]) -> Id {
        let (state, kind) = (self.state_within(at), at.code.instructions[at.index].op.result());
        let declared = crate::classfile::MethodDescriptor(target.descriptor()).result();
        let ty = self.declared_type(target.class(), declared).filter(|_| declared.basic == BasicType::Reference);
        let call = self.add(Node { state, ty, ..Node::new(Operation::DirectCall(target), kind, arguments) });
        self.catching(at, call)
    }

    /// The classes worth a test, likeliest first, and whether they are all that the call has seen.
    fn receivers(&self, at: &Activation, named: &'static Method, receiver: Id) -> (Vec<Seen>, bool) {
        let Some(profile) = at.method.receiver_profile(at.index) else { return (Vec::new(), false) };
        let calls = at.method.call_count(at.index).max(1) as f32;
        let [second, others] =
            [&profile.second_count, &profile.other_count].map(|count| (count.load(Relaxed) as f32 / calls).min(1.0));
        let mut is_complete = others == 0.0;
        let mut seen: Vec<Seen> = Vec::new();
        let first = (1.0 - second - others).max(0.0);
        let classes = [(profile.first.get(), first), (profile.second.get(), second)];
        let may_ignore = is_complete && self.may_guess(at, Reason::OneReceiver);
        for ((class, share), most_calls) in classes.into_iter().zip(PASSING_CALLS) {
            let class = class.filter(|_| !(may_ignore && share < PASSING_SHARE && share * calls < most_calls));
            // The profile is shared by all callers, and this one may rule a class out.
            let Some(class) =
                class.filter(|class| self.type_of(receiver).is_none_or(|ty| class.is_subtype_of(ty.class)))
            else {
                continue;
            };
            match class.selected(named).filter(|_| self.may_depend_on(class)) {
                Some(target) if others == 0.0 || share >= DOMINANT_SHARE => seen.push(Seen { class, target, share }),
                _ => is_complete = false,
            }
        }
        seen.sort_by(|first, second| second.share.total_cmp(&first.share));
        (seen, is_complete)
    }

    fn call_by_profile(&mut self, at: &mut Activation, named: &'static Method, inputs: &[Id]) -> Result<Option<Id>> {
        let (receiver, is_same) = (inputs[0], Test::new(Condition::Eq, Kind::Int));
        let (seen, is_complete) = self.receivers(at, named, receiver);
        let pointer = |builder: &mut Self, address: u32| builder.graph.constant(Operation::Pointer(address), Kind::Int);

        // Where many classes inherit one method, the test is of the method.
        if let (Some(offset), Some(shared)) = (named.vtable_offset(), self.shared_target(at, named))
            && self.may_guess(at, Reason::Target)
        {
            let (selected, expected) =
                (self.inspect(Property::VirtualMethod(offset), receiver), pointer(self, short_address(shared)));
            self.guard(at, Check::Holds(is_same), &[selected, expected], Reason::Target);
            self.show_type(receiver, Type::below(shared.class()));
            return self.call_known(at, shared, inputs);
        }

        let reason = if seen.len() == 1 { Reason::OneReceiver } else { Reason::TwoReceivers };
        let guesses_last = is_complete && !seen.is_empty() && self.may_guess(at, reason);
        let (mut exits, mut remaining): (Vec<Edge>, f32) = (Vec::new(), 1.0);
        for (position, &Seen { class, target, share }) in seen.iter().enumerate() {
            self.keep(class);
            let tested = [self.inspect(Property::Class, receiver), pointer(self, short_address(class))];
            let otherwise = if guesses_last && position + 1 == seen.len() {
                self.guard(at, Check::Holds(is_same), &tested, reason);
                None
            } else {
                let [matched, other] = self.fork(is_same, &tested, (share / remaining).clamp(0.01, 0.99));
                (self.block, remaining) = (matched, (remaining - share).max(0.01));
                Some(other)
            };
            self.show_type(receiver, Type::exact(class));
            exits.extend(self.call_known(at, target, inputs)?.map(|result| (self.block, vec![result])));
            self.block = otherwise.unwrap_or(self.block);
        }
        let op = at.code.instructions[at.index].op;
        if !guesses_last {
            let result = self.call_dynamically(at, Linked::Method(named), inputs);
            exits.push((self.block, vec![result]));
        }
        Ok(self.join_exits(exits, op.result().is_some()))
    }

    /// The method that both classes of a call's profile select, if they agree.
    fn shared_target(&self, at: &Activation, named: &'static Method) -> Option<&'static Method> {
        let profile = at.method.receiver_profile(at.index)?;
        let target = profile.first.get()?.selected(named)?;
        (profile.second.get()?.selected(named)? == target
            && target.class().can_be_assumed_by(self.graph.scopes[0].code.method))
        .then_some(target)
    }

    pub(super) fn join_exits(&mut self, exits: Vec<Edge>, has_result: bool) -> Option<Id> {
        (!exits.is_empty()).then(|| self.merge(exits, 0..usize::from(has_result)).first().copied().unwrap_or_default())
    }
}
