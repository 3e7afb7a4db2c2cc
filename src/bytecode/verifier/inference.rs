//! Verification by type inference (JVMS 4.10.2), for class files without stack maps.
//!
//! Each place where paths may meet keeps a state. Running the rules from it merges into the states that it reaches,
//! and those that widen are run again, until none does.
//!
//! A subroutine is verified once for all its callers. A state lists the subroutines that it is inside, with the
//! locals that each has touched; at `ret`, a caller gets those from the subroutine and keeps the rest of its own.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Hierarchy;
use super::error::{Fault, Step, ensure};
use super::frame::Frame;
use super::method::{COST_OF_KEEPING, Marks, Method};
use super::types::Type;
use crate::classfile::instruction::{Bytecode, InvokeKind, instructions};

/// A subroutine that has been entered and not left.
#[derive(Clone)]
struct Activation {
    entry: usize,
    /// By local variable.
    touched: Vec<bool>,
}

#[derive(Clone)]
struct State {
    frame: Frame,
    /// The outermost comes first.
    activations: Vec<Activation>,
}

#[derive(Default)]
struct Subroutine {
    /// The index of each `jsr` to it, and of the instruction after that.
    calls: Vec<(usize, usize)>,
    /// The index of its one `ret`, once that has been reached.
    exit: Option<usize>,
}

#[derive(Default)]
struct Inference {
    /// By bytecode index: whether a state is kept there.
    is_leader: Vec<bool>,
    states: FxHashMap<usize, State>,
    /// The states that have changed since they were last run.
    pending: BTreeSet<usize>,
    /// By entry.
    subroutines: FxHashMap<usize, Subroutine>,
    /// The subroutines that the current instruction is inside.
    activations: Vec<Activation>,
}

pub(super) fn infer<H: Hierarchy>(method: &mut Method<'_, '_, H>) -> Step {
    let mut inference = Inference::survey(method)?;
    method.bci = 0;
    inference.reach(method, 0)?;
    while let Some(leader) = inference.pending.pop_first() {
        let state = &inference.states[&leader];
        method.bci = leader;
        method.frame.clone_from(&state.frame);
        method.handlers_are_stale = true;
        inference.activations.clone_from(&state.activations);
        inference.run_block(method)?;
    }
    Ok(())
}

impl Inference {
    /// Checks each instruction's operands, and finds the leaders and the subroutines.
    fn survey<H: Hierarchy>(method: &mut Method<'_, '_, H>) -> Step<Self> {
        let code = method.code.bytecode;
        let mut inference = Self { is_leader: vec![false; code.len() + 1], ..Self::default() };
        for entry in method.code.handlers() {
            inference.is_leader[usize::from(entry.handler)] = true;
        }
        for (bci, bytecode) in instructions(code) {
            method.bci = bci;
            method.check_operands(bytecode)?;
            bytecode.try_for_each_target(|target| {
                ensure!(method.is_marked(target, Marks::INSTRUCTION), "Illegal target of jump or branch");
                inference.is_leader[target] = true;
                Ok(())
            })?;
            // A return combines the states at the `jsr` and at the `ret`, so both are kept.
            inference.is_leader[bci] |= matches!(bytecode, Bytecode::Jsr(_) | Bytecode::Ret(_));
            if let Bytecode::Jsr(entry) = bytecode {
                inference.subroutines.entry(entry).or_default().calls.push((bci, method.decode()?.1));
            }
        }
        Ok(inference)
    }

    /// Runs the rules up to the next leader, or until control leaves.
    fn run_block<H: Hierarchy>(&mut self, method: &mut Method<'_, '_, H>) -> Step {
        loop {
            let (bytecode, next) = method.decode()?;
            method.spend(1)?;
            if matches!(bytecode, Bytecode::Jsr(_) | Bytecode::Ret(_)) {
                // A new object can't be followed into or out of a subroutine.
                let slots = method.frame.slots_mut();
                slots.filter(|slot| matches!(slot, Type::Uninitialized(_))).for_each(|slot| *slot = Type::Top);
            }
            self.note_touched_locals(method, bytecode)?;
            method.step(bytecode, |method, handler| self.reach(method, handler))?;
            match bytecode {
                Bytecode::Jsr(entry) => self.enter(method, entry)?,
                Bytecode::Ret(local) => self.leave(method, method.return_address(local)?.into())?,
                _ => bytecode.try_for_each_target(|target| self.reach(method, target))?,
            }
            if !bytecode.falls_through() {
                return Ok(());
            }
            if self.is_leader[next] || next == method.code.bytecode.len() {
                return self.reach(method, next);
            }
            method.bci = next;
        }
    }

    fn note_touched_locals<H: Hierarchy>(&mut self, method: &mut Method<'_, '_, H>, bytecode: Bytecode<'_>) -> Step {
        if self.activations.is_empty() {
            return Ok(());
        }
        let touched: Vec<usize> = match bytecode {
            Bytecode::Load(kind, local) | Bytecode::Store(kind, local) => (local.into()..).take(kind.slots()).collect(),
            Bytecode::Increment(local, _) | Bytecode::Ret(local) => vec![local.into()],
            // A constructor changes the type of each local that holds its receiver.
            Bytecode::Invoke(InvokeKind::Special, index) => {
                let receiver = method.constructor_receiver(index);
                let locals = method.frame.locals.iter().enumerate();
                locals.filter(|&(_, &local)| Some(local) == receiver).map(|(index, _)| index).collect()
            }
            _ => return Ok(()),
        };
        method.spend(method.frame.locals.len() + self.activations.len() * touched.len())?;
        for activation in &mut self.activations {
            touched.iter().for_each(|&local| activation.touched[local] = true);
        }
        method.handlers_are_stale = true;
        Ok(())
    }

    fn enter<H: Hierarchy>(&mut self, method: &mut Method<'_, '_, H>, entry: usize) -> Step {
        ensure!(self.activations.iter().all(|activation| activation.entry != entry), "Recursive call to jsr entry");
        self.activations.push(Activation { entry, touched: vec![false; method.code.max_locals.into()] });
        // Even if the subroutine's own state stays as it is, it must return to this caller's new one.
        self.pending.extend(self.subroutines[&entry].exit);
        self.reach(method, entry)
    }

    fn leave<H: Hierarchy>(&mut self, method: &mut Method<'_, '_, H>, entry: usize) -> Step {
        let depth = self.activations.iter().rposition(|activation| activation.entry == entry);
        let depth = depth.ok_or_else(|| Fault::new("Illegal return from subroutine"))?;
        let touched = self.activations.split_off(depth).swap_remove(0).touched;
        let subroutine = self.subroutines.entry(entry).or_default();
        ensure!(*subroutine.exit.get_or_insert(method.bci) == method.bci, "Multiple returns to single jsr");
        let callee = method.frame.clone();
        for (call, after) in subroutine.calls.clone() {
            method.spend(1)?;
            let Some(State { frame: caller, .. }) = self.states.get(&call) else { continue };
            let local = |index: usize| if touched[index] { callee.local(index) } else { caller.local(index) };
            method.frame.locals = (0..callee.locals.len().max(caller.locals.len())).map(local).collect();
            self.reach(method, after)?;
        }
        Ok(())
    }

    /// Brings the current state to `target`.
    fn reach<H: Hierarchy>(&mut self, method: &mut Method<'_, '_, H>, target: usize) -> Step {
        ensure!(target < method.code.bytecode.len(), "Falling off the end of the code");
        let activation_size = self.activations.len() * (1 + usize::from(method.code.max_locals));
        let size = 1 + method.frame.locals.len() + method.frame.stack.len() + activation_size;
        let has_changed = match self.states.get_mut(&target) {
            Some(state) => {
                method.spend(size + state.frame.locals.len())?;
                merge_frame(method, &mut state.frame)? | merge_activations(&self.activations, &mut state.activations)
            }
            None => {
                method.spend(COST_OF_KEEPING * size)?;
                self.states
                    .insert(target, State { frame: method.frame.clone(), activations: self.activations.clone() });
                true
            }
        };
        if has_changed {
            self.pending.insert(target);
        }
        Ok(())
    }
}

/// Widens `kept` to admit the current frame too, and says whether that changed it.
fn merge_frame<H: Hierarchy>(method: &mut Method<'_, '_, H>, kept: &mut Frame) -> Step<bool> {
    let Method { frame, types, .. } = method;
    let (old, new) = (kept.stack.len(), frame.stack.len());
    ensure!(old == new, "Inconsistent stack height {new} != {old}");
    let mut has_changed = frame.this_uninitialized && !kept.this_uninitialized;
    kept.this_uninitialized |= frame.this_uninitialized;
    for (old, &new) in kept.stack.iter_mut().zip(&frame.stack) {
        let merged = types.merge(*old, new)?;
        ensure!(merged != Type::Top, "Mismatched stack types");
        has_changed |= std::mem::replace(old, merged) != merged;
    }
    for (index, old) in kept.locals.iter_mut().enumerate() {
        let merged = types.merge(*old, frame.local(index))?;
        has_changed |= std::mem::replace(old, merged) != merged;
    }
    Ok(has_changed)
}

/// Keeps the subroutines that both paths are inside, with the locals that either touched.
fn merge_activations(mut current: &[Activation], kept: &mut Vec<Activation>) -> bool {
    let mut has_changed = false;
    kept.retain_mut(|activation| {
        let Some(index) = current.iter().position(|other| other.entry == activation.entry) else {
            has_changed = true;
            return false;
        };
        for (old, &new) in activation.touched.iter_mut().zip(&current[index].touched) {
            has_changed |= new && !*old;
            *old |= new;
        }
        current = &current[index + 1..];
        true
    });
    has_changed
}
