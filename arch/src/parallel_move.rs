//! Moves that happen as if all at once: passing arguments, and joining control flow.

use crate::{Assembler, Reg, Size, Value};

/// A 64-bit move to a register or to memory. Memory operands are based only on registers that no move writes.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Value,
    pub from: Value,
}

impl Assembler {
    /// Copies 64 bits between any two places. From memory to memory it goes by the stack, and so needs no register.
    pub fn copy(&mut self, to: Value, from: Value) {
        match (to, from) {
            _ if to == from => {}
            (Value::Reg(to), _) => self.mov(Size::Qword, to, from),
            (Value::Mem(to), Value::Mem(from)) => {
                self.push_memory(from);
                self.pop_memory(to);
            }
            (Value::Mem(to), _) => self.store(Size::Qword, to, from),
            _ => unreachable!("a move to a constant"),
        }
    }

    /// Emits the moves, whose destinations differ, and leaves the list empty. It overwrites the general register `scratch`.
    pub fn parallel_move(&mut self, moves: &mut Vec<Move>, scratch: Reg) {
        moves.retain(|next| next.to != next.from);
        let mut is_scratch_free = true;
        while !moves.is_empty() {
            let is_unread = |place: Value| moves.iter().all(|other| other.from != place);
            let Some(ready) = moves.iter().rposition(|next| is_unread(next.to)) else {
                // Only cycles are left. Setting one value aside opens one, which then unrolls whole.
                let blocked = moves[0].to;
                self.copy(scratch.into(), blocked);
                moves.iter_mut().filter(|next| next.from == blocked).for_each(|next| next.from = scratch.into());
                is_scratch_free = false;
                continue;
            };
            let Move { to, from } = moves.swap_remove(ready);
            if is_scratch_free && matches!((to, from), (Value::Mem(_), Value::Mem(_))) {
                self.copy(scratch.into(), from);
                self.copy(to, scratch.into());
            } else {
                self.copy(to, from);
            }
        }
    }
}
