//! Generating handlers. One loads its inputs, runs the shared template, stores the result, and jumps to the next handler.

use std::hash::BuildHasher;
use std::mem::offset_of;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{Alu, Assembler, Cc, Label, Mem, R11, R12, R13, RBP, Reg, Shift, Size, Value, at};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::WORD;
use super::shape::{Layout, Shape, Source, Stage};
use crate::bytecode::{CallKind, Op, Slot};
use crate::classfile::Kind;
use crate::flags::flags;
use crate::memory::PAGE_SIZE;
use crate::method_area::code_cache::{self, HANDLERS};
use crate::method_area::{BranchProfile, FrozenTable, Method};
use crate::templates::registers::{ARGUMENTS, METHOD, RAX, RDX, RESULT, incoming_argument, outgoing_argument, slot};
use crate::templates::stubs::{self, PROGRAM_COUNTER};
use crate::templates::{Linkage, Templates, size_of_kind, takes_memory};
use crate::thread::frame;

pub(super) const ACCUMULATOR: Reg = R11;
pub(super) const FLOAT_ACCUMULATOR: Reg = Reg::xmm(8);
/// Holds a slot's offset, which a template must not lose.
const OFFSET: Reg = R12;
const SPARE: Reg = R13;
const HANDLER_ALIGNMENT: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Instruction(Shape),
    /// The entry of methods with so many parameters.
    Entry(u16),
}

bromo_arch::kept! {
    static IN_IMAGE: FrozenTable<(Purpose, u32)> = FrozenTable::empty();
    static IMAGE_END: AtomicU32 = AtomicU32::new(HANDLERS.start);
}

fn hash_of(purpose: &Purpose) -> usize {
    FxBuildHasher.hash_one(purpose) as usize
}

pub(super) struct Handlers {
    addresses: FxHashMap<Purpose, u32>,
    asm: Assembler,
    end: u32,
}

impl Handlers {
    pub fn lock() -> MutexGuard<'static, Handlers> {
        static GENERATED: LazyLock<Mutex<Handlers>> = LazyLock::new(|| {
            let end = IMAGE_END.load(Relaxed);
            Mutex::new(Handlers { addresses: FxHashMap::default(), asm: Assembler::default(), end })
        });
        GENERATED.lock()
    }

    #[inline]
    pub fn handler(&mut self, shape: Shape) -> u32 {
        self.find(Purpose::Instruction(shape), |templates| Handler { templates, shape, layout: shape.layout() }.emit())
    }

    pub fn entry(&mut self, parameters: usize) -> u32 {
        self.find(Purpose::Entry(parameters as u16), |templates| method_entry(templates, parameters))
    }

    /// Declares the handlers so far to be the boot image's, and returns the end of their last page.
    pub fn freeze(&mut self) -> u32 {
        IN_IMAGE.fill(&Vec::from_iter(self.addresses.drain()), |(purpose, _)| hash_of(purpose));
        IMAGE_END.store(self.end.next_multiple_of(PAGE_SIZE as u32), Relaxed);
        IMAGE_END.load(Relaxed)
    }

    #[inline]
    fn find(&mut self, purpose: Purpose, emit: impl FnOnce(Templates)) -> u32 {
        let in_image = IN_IMAGE.find(hash_of(&purpose), |(other, _)| *other == purpose).map(|(_, address)| address);
        if let Some(&address) = in_image.or_else(|| self.addresses.get(&purpose)) {
            return address;
        }
        let address = self.generate(emit);
        *self.addresses.entry(purpose).or_insert(address)
    }

    #[cold]
    fn generate(&mut self, emit: impl FnOnce(Templates)) -> u32 {
        self.asm.clear();
        emit(Templates::new(&mut self.asm));
        let address = self.end.next_multiple_of(HANDLER_ALIGNMENT);
        assert!(address + self.asm.position() <= HANDLERS.end, "every shape's handler fits the region");
        self.end = code_cache::place(&mut self.asm, address);
        address
    }
}

/// A word of the current instruction.
const fn word(index: usize) -> Mem {
    at(PROGRAM_COUNTER, index * WORD)
}

/// Goes on to the instruction that starts `words` after the current one.
fn dispatch(asm: &mut Assembler, words: usize) {
    asm.mov(Size::Dword, RDX, word(words));
    if words != 0 {
        asm.alu(Alu::Add, Size::Dword, PROGRAM_COUNTER, (words * WORD) as i32);
    }
    asm.jump_to(RDX);
}

fn method_entry(mut templates: Templates, parameters: usize) {
    let frame_size = at(METHOD, offset_of!(Method, execution.frame_size)).into();
    templates.check_stack(frame_size);
    if flags().compiles() {
        templates.count_down();
    }
    templates.build_frame(frame_size);
    let asm = templates.asm;
    asm.mov(Size::Dword, PROGRAM_COUNTER, at(METHOD, offset_of!(Method, execution.first_word)));
    asm.store(Size::Dword, Mem::Based(RBP, frame::METHOD_OFFSET), METHOD);
    for index in 0..parameters {
        let argument = ARGUMENTS.get(index).copied().unwrap_or(SPARE);
        asm.mov(Size::Qword, argument, incoming_argument(index));
        asm.store(Size::Qword, slot(index as Slot), argument);
    }
    dispatch(asm, 0);
}

struct Handler<'a> {
    templates: Templates<'a>,
    shape: Shape,
    layout: Layout,
}

fn accumulator(kind: Kind) -> Reg {
    if kind.is_floating() { FLOAT_ACCUMULATOR } else { ACCUMULATOR }
}

impl Handler<'_> {
    fn emit(mut self) {
        let (op, result) = (self.shape.op, self.shape.op.result().map_or(ACCUMULATOR, accumulator));
        match op {
            Op::If(test) => {
                self.count(word(self.layout.profile).plus(offset_of!(BranchProfile, reached)));
                let inputs = self.inputs();
                let Value::Reg(left) = inputs[0] else { unreachable!("the first input is in a register") };
                let (holds, not_taken) = (self.templates.compare(test, left, inputs[1]), self.templates.asm.label());
                self.templates.asm.jump_if(holds.negated(), not_taken);
                self.take_branch();
                self.templates.asm.bind(not_taken);
                self.count(word(self.layout.profile).plus(offset_of!(BranchProfile, not_taken)));
            }
            Op::Goto => {
                if self.shape.is_backward {
                    self.count(word(self.layout.profile).plus(offset_of!(BranchProfile, reached)));
                }
                return self.take_branch();
            }
            Op::TableSwitch | Op::LookupSwitch => return self.switch(),
            Op::Return(ty) => {
                let inputs = self.inputs();
                return self.templates.return_value(ty, &inputs);
            }
            Op::Literal(_) => self.templates.asm.mov(Size::Qword, result, word(self.layout.detail)),
            Op::Call(..) | Op::CallLeaf(_) | Op::CallNative(_) => {
                self.call();
                if let Some(kind) = op.result() {
                    self.templates.asm.mov(size_of_kind(kind), result, RESULT);
                }
            }
            _ => {
                let (inputs, link) = (self.inputs(), self.linkage());
                self.templates.emit(op, &link, result, &inputs);
            }
        }
        if op.result().is_some() {
            let destination = self.slot_at(Layout::RESULT, RAX);
            self.templates.asm.store(Size::Qword, destination, result);
        }
        dispatch(self.templates.asm, self.layout.end);
        if let Some(slow_path) = self.templates.slow_path {
            self.templates.asm.bind(slow_path);
            self.templates.asm.jump(stubs::get().interpreter_execute);
        }
    }

    /// The slot that a word names.
    fn slot_at(&mut self, index: usize, offset: Reg) -> Mem {
        self.templates.asm.sign_extend(Size::Dword, offset, word(index));
        Mem::Indexed(RBP, offset, Size::Byte, 0)
    }

    /// Where an input is. It may overwrite `offset`.
    fn input(&mut self, index: usize, offset: Reg) -> Value {
        let (source, kind) = self.shape.inputs.get(index).copied().unwrap_or((Source::Slot, Kind::Long));
        match source {
            Source::Accumulator => accumulator(kind).into(),
            Source::Slot => self.slot_at(self.layout.inputs + index, offset).into(),
            Source::Constant if kind == Kind::Int => word(self.layout.inputs + index).into(),
            Source::Constant => {
                self.templates.asm.sign_extend(Size::Dword, offset, word(self.layout.inputs + index));
                offset.into()
            }
        }
    }

    /// The inputs, as the template takes them.
    fn inputs(&mut self) -> SmallVec<[Value; 4]> {
        let inputs = (0..self.shape.input_count.into()).map(|index: usize| {
            let (own, kind) = (ARGUMENTS[index], self.shape.inputs[index].1);
            match self.input(index, own) {
                place @ Value::Mem(_) if !takes_memory(self.shape.op, index) => {
                    let reg = if kind.is_floating() { Reg::xmm(index as u8) } else { own };
                    self.templates.asm.mov(size_of_kind(kind), reg, place);
                    reg.into()
                }
                value => value,
            }
        });
        inputs.collect()
    }

    fn linkage(&self) -> Linkage {
        Linkage {
            variant: self.shape.variant,
            words: std::array::from_fn(|index| word(self.layout.linkage + index).into()),
        }
    }

    fn count(&mut self, counter: Mem) {
        if flags().compiles() {
            self.templates.count(counter);
        }
    }

    /// A backward branch polls at its target, and now and then lets the runtime compile the loop.
    fn take_branch(&mut self) {
        let (counts_iterations, poll) = (self.shape.is_backward && flags().compiles(), stubs::get().interpreter_poll);
        if counts_iterations {
            self.templates.test_batch(word(self.layout.profile));
        }
        self.templates.asm.mov(Size::Dword, PROGRAM_COUNTER, word(self.layout.detail));
        if counts_iterations {
            self.templates.asm.jump_if(Cc::Equal, poll);
        }
        if self.shape.is_backward {
            self.templates.poll(true, poll);
        }
        dispatch(self.templates.asm, 0);
    }

    /// The table is the default target, the number of cases, and a key and a target for each.
    fn switch(&mut self) {
        let Value::Reg(key) = self.inputs()[0] else { unreachable!("the key is in a register") };
        let (asm, table) = (&mut *self.templates.asm, self.layout.detail);
        let case = |number: Reg| Mem::Indexed(PROGRAM_COUNTER, number, Size::Qword, ((table + 2) * WORD) as i8);
        let default: Label = asm.label();
        if self.shape.op == Op::TableSwitch {
            asm.mov(Size::Dword, RAX, key);
            asm.alu(Alu::Sub, Size::Dword, RAX, word(table + 2));
            asm.cmp(Size::Dword, RAX, word(table + 1));
            asm.jump_if(Cc::AboveOrEqual, default);
        } else {
            let (low, high) = (OFFSET, SPARE);
            asm.mov(Size::Dword, low, 0);
            asm.mov(Size::Dword, high, word(table + 1));
            let halve = asm.here();
            asm.cmp(Size::Dword, low, high);
            asm.jump_if(Cc::AboveOrEqual, default);
            asm.lea(Size::Dword, RAX, Mem::Indexed(low, high, Size::Byte, 0));
            asm.shift(Shift::RightUnsigned, Size::Dword, RAX, 1);
            asm.lea(Size::Dword, RDX, at(RAX, 1));
            asm.cmp(Size::Dword, key, case(RAX));
            asm.move_if(Cc::Greater, Size::Dword, low, RDX);
            asm.move_if(Cc::Less, Size::Dword, high, RAX);
            asm.jump_if(Cc::NotEqual, halve);
        }
        asm.mov(Size::Dword, PROGRAM_COUNTER, case(RAX).plus(WORD));
        dispatch(asm, 0);
        asm.bind(default);
        asm.mov(Size::Dword, PROGRAM_COUNTER, word(table));
        dispatch(asm, 0);
    }

    fn pass_arguments(&mut self) {
        for index in 0..self.shape.input_count.into() {
            let reg = ARGUMENTS.get(index).copied().unwrap_or(SPARE);
            let value = self.input(index, reg);
            self.templates.asm.mov(Size::Qword, reg, value);
            self.templates.asm.copy(outgoing_argument(index), reg.into());
        }
    }

    fn call(&mut self) {
        match self.shape.op {
            Op::CallLeaf(leaf) => {
                self.pass_arguments();
                // C code preserves the program counter's register.
                return self.templates.call_leaf(leaf);
            }
            Op::Call(..) if self.shape.stage == Stage::Returned => {}
            Op::Call(kind, _) => {
                self.pass_arguments();
                if self.shape.stage == Stage::Start {
                    self.select(kind);
                }
                self.count(word(self.layout.end - 1));
                self.templates.save_program_counter();
                self.templates.call_selected();
            }
            _ => {
                self.templates.save_program_counter();
                self.templates.call_native(word(self.layout.linkage).into(), 0);
            }
        }
        self.templates.asm.mov(Size::Dword, PROGRAM_COUNTER, Mem::Based(RBP, frame::PROGRAM_COUNTER_OFFSET));
    }

    fn select(&mut self, kind: CallKind) {
        let last = outgoing_argument(usize::from(self.shape.input_count).saturating_sub(1));
        let profile = flags().compiles().then_some(word(self.layout.profile));
        self.templates.select(kind, &self.linkage(), ARGUMENTS[0], last, profile);
    }
}
