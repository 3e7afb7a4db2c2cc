//! The code buffer, with labels, jumps and relocations. Code is assembled without knowing its address, and then linked.

use dynasmrt::{AssemblyOffset, DynasmApi};

use crate::{Cc, Reg, Size, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

/// Where a jump or a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Label(Label),
    /// Other code, in the low 2 GB.
    Address(u32),
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target::Label(label)
    }
}

impl From<u32> for Target {
    fn from(address: u32) -> Target {
        Target::Address(address)
    }
}

/// A forward jump over fewer than 128 bytes, to be ended by [`Assembler::land`].
#[must_use]
pub struct Skip(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// The displacement of a jump to other code.
    Jump,
    /// The displacement of a call that may be redirected while it runs.
    PatchableCall,
    /// An address outside the code.
    Pointer,
    /// An address within the code.
    Internal,
}

/// Four bytes of code that depend on where something lies.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub kind: RelocationKind,
}

const UNBOUND: u32 = u32::MAX;

fn word(code: &mut [u8], offset: u32) -> &mut [u8; 4] {
    code[offset as usize..].first_chunk_mut().expect("four bytes were emitted")
}

#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    labels: Vec<u32>,
    /// Where the displacements of forward jumps lie.
    forward: Vec<(u32, Label)>,
    relocations: Vec<Relocation>,
}

impl Extend<u8> for Assembler {
    #[inline(always)]
    fn extend<T: IntoIterator<Item = u8>>(&mut self, bytes: T) {
        self.code.extend(bytes);
    }
}

impl<'a> Extend<&'a u8> for Assembler {
    #[inline(always)]
    fn extend<T: IntoIterator<Item = &'a u8>>(&mut self, bytes: T) {
        self.code.extend(bytes);
    }
}

impl DynasmApi for Assembler {
    #[inline(always)]
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.code.len())
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.code.push(byte);
    }

    fn align(&mut self, alignment: usize, with: u8) {
        self.code.resize(self.code.len().next_multiple_of(alignment), with);
    }

    #[inline(always)]
    fn push_i32(&mut self, value: i32) {
        self.code.extend_from_slice(&value.to_le_bytes());
    }
}

impl Assembler {
    /// Empties the buffer and keeps its memory.
    pub fn clear(&mut self) {
        self.code.clear();
        self.labels.clear();
        self.forward.clear();
        self.relocations.clear();
    }

    #[inline]
    pub fn position(&self) -> u32 {
        self.code.len() as u32
    }

    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// Notes that the last four bytes need relocating.
    #[inline]
    pub(crate) fn relocate(&mut self, kind: RelocationKind) {
        self.relocations.push(Relocation { offset: self.position() - 4, kind });
    }

    /// Notes that the four bytes before the last `trailing` are an address.
    #[inline]
    pub(crate) fn relocate_pointer(&mut self, trailing: usize) {
        self.relocations
            .push(Relocation { offset: self.position() - 4 - trailing as u32, kind: RelocationKind::Pointer });
    }

    /// Scales the index of the last instruction, which ends in its SIB byte, a short displacement and `trailing` bytes.
    #[inline]
    pub(crate) fn set_scale(&mut self, scale: Size, trailing: usize) {
        let sib = self.code.len() - 2 - trailing;
        self.code[sib] |= (scale as u8) << 6;
    }

    /// Gives a condition to the last instruction, which ends in the opcode for `Overflow` and a ModRM byte.
    pub(crate) fn set_condition(&mut self, cc: Cc) {
        let opcode = self.code.len() - 2;
        self.code[opcode] += cc as u8;
    }

    /// Gives the arithmetic instruction from `start` on its one-byte immediate form, if `value` fits. `dynasm` doesn't.
    #[inline]
    pub(crate) fn shorten_immediate(&mut self, start: u32, value: i32) {
        if i8::try_from(value).is_ok() {
            let has_rex_prefix = self.code[start as usize] & 0xF0 == 0x40;
            let opcode = &mut self.code[start as usize + usize::from(has_rex_prefix)];
            debug_assert_eq!(*opcode, 0x81);
            *opcode = 0x83;
            self.code.truncate(self.code.len() - 3);
        }
    }

    /// Replaces the four-byte immediate of the instruction that ends at `end`.
    pub fn set_immediate(&mut self, end: u32, value: i32) {
        self.code[end as usize - 4..end as usize].copy_from_slice(&value.to_le_bytes());
    }

    /// Code that was linked for the address zero, to be linked again.
    pub fn holding(code: &[u8], relocations: &[Relocation]) -> Assembler {
        let mut asm = Assembler { code: code.into(), relocations: relocations.into(), ..Assembler::default() };
        for &Relocation { offset, kind } in relocations {
            let bytes = word(&mut asm.code, offset);
            let linked = u32::from_le_bytes(*bytes);
            let value = match kind {
                RelocationKind::Jump | RelocationKind::PatchableCall => linked.wrapping_add(offset + 4),
                RelocationKind::Internal => {
                    asm.labels.push(linked);
                    asm.labels.len() as u32 - 1
                }
                RelocationKind::Pointer => linked,
            };
            *bytes = value.to_le_bytes();
        }
        asm
    }

    /// The finished code, for the address `base`. Call it once.
    pub fn link(&mut self, base: u32) -> &[u8] {
        for &(offset, Label(label)) in &self.forward {
            assert_ne!(self.labels[label as usize], UNBOUND, "a jump to a label that was never bound");
            *word(&mut self.code, offset) = (self.labels[label as usize] - (offset + 4)).to_le_bytes();
        }
        for &Relocation { offset, kind } in &self.relocations {
            let bytes = word(&mut self.code, offset);
            let value = u32::from_le_bytes(*bytes);
            let linked = match kind {
                RelocationKind::Jump | RelocationKind::PatchableCall => value.wrapping_sub(base + offset + 4),
                RelocationKind::Internal => base + self.labels[value as usize],
                RelocationKind::Pointer => value,
            };
            *bytes = linked.to_le_bytes();
        }
        &self.code
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    #[inline]
    pub fn bind(&mut self, Label(label): Label) {
        self.labels[label as usize] = self.position();
    }

    /// A new label, bound here.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn position_of(&self, Label(label): Label) -> Option<u32> {
        Some(self.labels[label as usize]).filter(|&position| position != UNBOUND)
    }

    fn displacement(&mut self, target: Target) {
        match target {
            Target::Address(address) => {
                self.push_i32(address as i32);
                self.relocate(RelocationKind::Jump);
            }
            Target::Label(label) => match self.position_of(label) {
                Some(position) => self.push_i32(position.wrapping_sub(self.position() + 4) as i32),
                None => {
                    self.forward.push((self.position(), label));
                    self.push_i32(0);
                }
            },
        }
    }

    /// Emits the two-byte form of a jump, if the target is a little way back.
    fn short_jump(&mut self, opcode: u8, target: Target) -> bool {
        let Target::Label(label) = target else { return false };
        let distance = self.position_of(label).map(|position| i64::from(position) - i64::from(self.position() + 2));
        let Some(Ok(distance)) = distance.map(i8::try_from) else { return false };
        self.code.extend([opcode, distance as u8]);
        true
    }

    pub fn jump(&mut self, target: impl Into<Target>) {
        let target = target.into();
        if !self.short_jump(0xEB, target) {
            self.code.push(0xE9);
            self.displacement(target);
        }
    }

    pub fn jump_if(&mut self, cc: Cc, target: impl Into<Target>) {
        let target = target.into();
        if !self.short_jump(0x70 + cc as u8, target) {
            self.long_jump_if(cc, target);
        }
    }

    /// Always the six-byte form, so that its condition can be patched.
    pub fn long_jump_if(&mut self, cc: Cc, target: impl Into<Target>) {
        self.code.extend([0x0F, cc.long_jump_opcode()]);
        self.displacement(target.into());
    }

    pub fn skip(&mut self) -> Skip {
        self.code.extend([0xEB, 0]);
        Skip(self.code.len())
    }

    pub fn skip_if(&mut self, cc: Cc) -> Skip {
        self.code.extend([0x70 + cc as u8, 0]);
        Skip(self.code.len())
    }

    pub fn land(&mut self, Skip(from): Skip) {
        self.code[from - 1] = i8::try_from(self.code.len() - from).expect("a skip is short") as u8;
    }

    pub fn call(&mut self, target: impl Into<Target>) {
        self.code.push(0xE8);
        self.displacement(target.into());
    }

    /// A call whose displacement lies within one aligned 16 bytes, so that one store replaces it atomically.
    pub fn patchable_call(&mut self, address: u32) {
        let within = (self.code.len() + 1) % 16;
        if within > 12 {
            self.nops(16 - within);
        }
        self.code.push(0xE8);
        self.push_i32(address as i32);
        self.relocate(RelocationKind::PatchableCall);
    }

    /// Jumps to `targets[index]`, through a table that follows the jump. Overwrites `index`.
    pub fn jump_through_table(&mut self, index: Reg, targets: impl Iterator<Item = Label>) {
        let table = self.label();
        let asm = &mut *self;
        x64!(asm; mov Rd(index.code()), DWORD [Rq(index.code()) * 4 + 0x7FFF_FFFF]);
        self.code.truncate(self.code.len() - 4);
        self.address_of(table);
        self.jump_to(Value::Reg(index));
        self.align(Size::Dword.bytes(), 0xCC);
        self.bind(table);
        targets.for_each(|target| self.address_of(target));
    }

    fn address_of(&mut self, Label(label): Label) {
        self.push_i32(label as i32);
        self.relocate(RelocationKind::Internal);
    }

    fn nops(&mut self, mut count: usize) {
        const NOPS: [&[u8]; 8] = [
            b"\x90",
            b"\x66\x90",
            b"\x0F\x1F\x00",
            b"\x0F\x1F\x40\x00",
            b"\x0F\x1F\x44\x00\x00",
            b"\x66\x0F\x1F\x44\x00\x00",
            b"\x0F\x1F\x80\x00\x00\x00\x00",
            b"\x0F\x1F\x84\x00\x00\x00\x00\x00",
        ];
        while count > 0 {
            let nop = NOPS[count.min(NOPS.len()) - 1];
            self.code.extend(nop);
            count -= nop.len();
        }
    }

    /// Pads with instructions that do nothing.
    pub fn align_code(&mut self, alignment: usize) {
        self.nops(self.code.len().next_multiple_of(alignment) - self.code.len());
    }
}
