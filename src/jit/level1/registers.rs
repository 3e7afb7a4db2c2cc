//! Registers as a cache of the frame's slots. A slot is in at most one register. It is loaded when first read, and stored
//! only when its register is needed, or a call or a join demands it.

use bromo_arch::{Assembler, RAX, Reg, RegSet, Size, Value};

use crate::bytecode::Slot;
use crate::classfile::Kind;
use crate::jit::contents::Contents;
use crate::templates::registers::{allocatable_for, slot as in_frame};
use crate::templates::size_of_kind;

pub(super) type State = Contents<Slot>;

#[derive(Default)]
pub(super) struct Registers {
    pub state: State,
    /// What the innermost loop caches at its header. Values go back to those registers where they can.
    pub preferred: State,
    /// The registers of the current instruction's operands.
    pub pinned: RegSet,
    /// For each slot, the register that it was last in. The state says whether it still is.
    last_register: Vec<Reg>,
    last_use: [u32; Reg::COUNT],
    clock: u32,
}

impl Registers {
    pub fn reset(&mut self) {
        (self.state, self.preferred, self.pinned) = Default::default();
        (self.last_use, self.clock) = Default::default();
    }

    pub fn cover(&mut self, slot_count: usize) {
        self.last_register.resize(self.last_register.len().max(slot_count + 1), RAX);
    }

    pub fn restore(&mut self, state: &State) {
        self.state = *state;
        state.occupied.iter().for_each(|reg| self.last_register[usize::from(state.at(reg))] = reg);
    }

    #[inline]
    pub fn find(&self, slot: Slot) -> Option<Reg> {
        Some(self.last_register[usize::from(slot)])
            .filter(|&reg| self.state.occupied.contains(reg) && self.state.at(reg) == slot)
    }

    /// Where the slot's value is.
    #[inline]
    pub fn locate(&self, slot: Slot) -> Value {
        self.find(slot).map_or(in_frame(slot).into(), Value::Reg)
    }

    #[inline]
    pub fn forget(&mut self, slot: Slot) {
        if let Some(reg) = self.find(slot) {
            self.state.release(RegSet::EMPTY.with(reg));
        }
    }

    /// Says that `reg`, and no other, now holds the slot.
    #[inline]
    pub fn bind(&mut self, reg: Reg, slot: Slot, is_dirty: bool) {
        self.forget(slot);
        self.state.assign(reg, slot, is_dirty);
        self.last_register[usize::from(slot)] = reg;
        self.touch(reg);
    }

    #[inline]
    fn touch(&mut self, reg: Reg) {
        self.clock += 1;
        self.last_use[reg.index()] = self.clock;
    }

    pub fn note_non_null(&mut self, reg: Reg) {
        self.state.non_null = self.state.non_null.with(reg);
    }

    /// Brings the frame up to date for these registers.
    pub fn flush(&mut self, asm: &mut Assembler, registers: RegSet) {
        for reg in self.state.dirty.and(registers).iter() {
            asm.store(Size::Qword, in_frame(self.state.at(reg)), reg);
        }
        self.state.dirty = self.state.dirty.minus(registers);
    }

    /// A register for the slot: an empty one, one of `dying`, or the one that has gone unused longest, which is emptied.
    #[inline]
    pub fn allocate(&mut self, asm: &mut Assembler, kind: Kind, slot: Slot, dying: RegSet) -> Reg {
        let class = allocatable_for(kind);
        let (empty, dying) = (class.minus(self.state.occupied), class.and(dying));
        let wanted = self.preferred.search(slot).filter(|&reg| empty.or(dying).contains(reg));
        let unwanted = |registers: RegSet| registers.minus(self.preferred.occupied).first();
        let found = wanted.or_else(|| unwanted(dying)).or_else(|| unwanted(empty)).or(dying.first()).or(empty.first());
        found.unwrap_or_else(|| self.evict(asm, class))
    }

    #[cold]
    fn evict(&mut self, asm: &mut Assembler, class: RegSet) -> Reg {
        let victim = class.minus(self.pinned).iter().min_by_key(|reg| self.last_use[reg.index()]);
        let victim = victim.expect("an instruction has fewer operands than there are registers");
        self.flush(asm, RegSet::EMPTY.with(victim));
        self.state.release(RegSet::EMPTY.with(victim));
        victim
    }

    /// Puts the slot in a register of its kind's class, and pins it. A float may have come in a general one, as an argument.
    #[inline]
    pub fn load(&mut self, asm: &mut Assembler, kind: Kind, slot: Slot) -> Reg {
        let reg = match self.find(slot) {
            Some(reg) if reg.is_xmm() == kind.is_floating() => reg,
            current => {
                let (source, reg) = (self.locate(slot), self.allocate(asm, kind, slot, RegSet::EMPTY));
                asm.mov(size_of_kind(kind), reg, source);
                self.bind(reg, slot, current.is_some_and(|old| self.state.dirty.contains(old)));
                reg
            }
        };
        self.touch(reg);
        self.pinned = self.pinned.with(reg);
        reg
    }
}
