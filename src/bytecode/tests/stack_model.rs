//! Random bytecode that loads, stores, shuffles and branches over a stack that is seldom empty. It is run on a plain stack
//! machine as it is written, and its register code must give the same result.

use fastrand::Rng;

use super::{MAX_STACK, with_translation};
use crate::bytecode::{Op, RegisterCode, Test};
use crate::classfile::instruction::BinaryOp;
use crate::classfile::samples::{SAMPLE, Sample};

const ARGUMENTS: [i32; 4] = [3, -70, 1100, 0];

/// A mnemonic, how many values it pops, and which of those it pushes.
const SHUFFLES: [(&str, usize, &[usize]); 9] = [
    ("pop", 1, &[]),
    ("pop2", 2, &[]),
    ("swap", 2, &[1, 0]),
    ("dup", 1, &[0, 0]),
    ("dup_x1", 2, &[1, 0, 1]),
    ("dup_x2", 3, &[2, 0, 1, 2]),
    ("dup2", 2, &[0, 1, 0, 1]),
    ("dup2_x1", 3, &[1, 2, 0, 1, 2]),
    ("dup2_x2", 4, &[2, 3, 0, 1, 2, 3]),
];

#[derive(Clone)]
struct Machine {
    locals: [i32; 4],
    stack: Vec<i32>,
    /// Words of one byte each, but for those with a sign, which take two.
    code: Vec<String>,
}

impl Machine {
    fn write(&mut self, words: &str) {
        self.code.extend(words.split(' ').map(str::to_owned));
    }

    fn pop(&mut self) -> i32 {
        self.stack.pop().unwrap()
    }

    fn load(&mut self, local: usize) {
        self.write(&format!("iload_{local}"));
        self.stack.push(self.locals[local]);
    }

    fn store(&mut self, local: usize) {
        self.write(&format!("istore_{local}"));
        self.locals[local] = self.pop();
    }

    fn constant(&mut self, value: i32) {
        self.write(&format!("bipush {value}"));
        self.stack.push(value);
    }

    fn binary(&mut self, mnemonic: &str, operation: fn(i32, i32) -> i32) {
        self.write(mnemonic);
        let (right, left) = (self.pop(), self.pop());
        self.stack.push(operation(left, right));
    }

    fn step(&mut self, random: &mut Rng, may_branch: bool) {
        let (local, height) = (random.usize(..4), self.stack.len());
        let (shuffle, popped, pushed) = SHUFFLES[random.usize(..SHUFFLES.len())];
        // The last place is kept for folding the result.
        let has_room = |count| height + count < usize::from(MAX_STACK);
        match random.u32(..14) {
            0..3 if has_room(1) => self.load(local),
            3 if has_room(1) => self.constant(random.i32(0..100)),
            4 | 5 if height >= 1 => self.store(local),
            6 if height >= 2 => self.binary("iadd", i32::wrapping_add),
            7 if height >= 2 => self.binary("isub", i32::wrapping_sub),
            8..12 if height >= popped && has_room(2) => {
                self.write(shuffle);
                let old = self.stack.split_off(height - popped);
                self.stack.extend(pushed.iter().map(|&index| old[index]));
            }
            12 if height >= 2 && may_branch => self.branch(random),
            _ => {
                self.write(&format!("iinc {local} 5"));
                self.locals[local] = self.locals[local].wrapping_add(5);
            }
        }
    }

    /// May skip some steps, which leave the stack as high as they found it.
    fn branch(&mut self, random: &mut Rng) {
        let (right, left) = (self.pop(), self.pop());
        let mut guarded = Machine { code: Vec::new(), ..self.clone() };
        (0..random.u32(..6)).for_each(|_| guarded.step(random, false));
        while guarded.stack.len() != self.stack.len() {
            let local = random.usize(..4);
            if guarded.stack.len() > self.stack.len() { guarded.store(local) } else { guarded.load(local) }
        }
        self.write(&format!("if_icmplt +{}", 3 + guarded.code.len()));
        self.code.append(&mut guarded.code);
        if left >= right {
            (self.locals, self.stack) = (guarded.locals, guarded.stack);
        }
    }

    /// Returns a number that depends on all of the stack and the locals.
    fn finish(&mut self) -> i32 {
        let mut locals = 0..4;
        while self.stack.len() > 1 || !locals.is_empty() {
            if self.stack.len() < 2 {
                self.load(locals.next().unwrap());
            } else {
                self.constant(31);
                self.binary("imul", i32::wrapping_mul);
                self.binary("ixor", |left, right| left ^ right);
            }
        }
        self.write("ireturn");
        self.pop()
    }
}

fn run(code: &RegisterCode) -> i32 {
    let mut slots = vec![None; code.slot_count];
    slots[..4].copy_from_slice(&ARGUMENTS.map(Some));
    let mut next = 0;
    loop {
        let instruction = &code.instructions[next];
        next += 1;
        let inputs = code.inputs(instruction).iter();
        let values: Vec<i32> =
            inputs.map(|it| it.slot().map_or(it.constant(), |slot| slots[usize::from(slot)].unwrap())).collect();
        let result = match (instruction.op, &values[..]) {
            (Op::Move(_), &[value]) => value,
            (Op::Binary(BinaryOp::Add, _), &[left, right]) => left.wrapping_add(right),
            (Op::Binary(BinaryOp::Sub, _), &[left, right]) => left.wrapping_sub(right),
            (Op::Binary(BinaryOp::Mul, _), &[left, right]) => left.wrapping_mul(right),
            (Op::Binary(BinaryOp::Xor, _), &[left, right]) => left ^ right,
            (Op::If(test), &[left, right]) if !Test::holds(test.condition, left.cmp(&right) as i8) => continue,
            (Op::If(_) | Op::Goto, _) => {
                next = code.blocks[instruction.detail as usize].start as usize;
                continue;
            }
            (Op::Return(_), &[value]) => return value,
            _ => panic!("unexpected {}", code.describe(instruction)),
        };
        slots[usize::from(instruction.result)] = Some(result);
    }
}

#[test]
fn register_code_computes_what_the_stack_machine_does() {
    for seed in 0..5000 {
        let mut random = Rng::with_seed(seed);
        let mut machine = Machine { locals: ARGUMENTS, stack: Vec::new(), code: Vec::new() };
        (0..random.u32(..50)).for_each(|_| machine.step(&mut random, true));
        let (expected, code) = (machine.finish(), machine.code.join(" "));
        let result = with_translation(Sample { descriptor: "(IIII)I", code: &code, ..SAMPLE }, run);
        assert_eq!(result, expected, "seed {seed}: {code}");
    }
}
