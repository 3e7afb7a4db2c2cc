//! What each register holds at a point in the code: a slot at level 1, a value at level 2.

use bromo_arch::{Reg, RegSet};

#[derive(Clone, Copy, Default)]
pub struct Contents<T> {
    held: [T; Reg::COUNT],
    pub occupied: RegSet,
    /// The registers whose contents the frame lacks.
    pub dirty: RegSet,
    /// The registers that are known to hold an object.
    pub non_null: RegSet,
}

impl<T: Copy + PartialEq> Contents<T> {
    #[inline]
    pub fn at(&self, reg: Reg) -> T {
        self.held[reg.index()]
    }

    #[inline]
    pub fn search(&self, held: T) -> Option<Reg> {
        self.occupied.iter().find(|&reg| self.at(reg) == held)
    }

    #[inline]
    pub fn assign(&mut self, reg: Reg, held: T, is_dirty: bool) {
        self.release(RegSet::EMPTY.with(reg));
        self.held[reg.index()] = held;
        self.occupied = self.occupied.with(reg);
        if is_dirty {
            self.dirty = self.dirty.with(reg);
        }
    }

    #[inline]
    pub fn release(&mut self, registers: RegSet) {
        self.occupied = self.occupied.minus(registers);
        self.dirty = self.dirty.minus(registers);
        self.non_null = self.non_null.minus(registers);
    }

    /// The registers whose contents pass the test.
    #[inline]
    pub fn holding(&self, test: impl Fn(T) -> bool) -> RegSet {
        self.occupied.iter().filter(|&reg| test(self.at(reg))).fold(RegSet::EMPTY, RegSet::with)
    }
}
