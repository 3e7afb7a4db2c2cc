//! The instructions whose encodings are adjusted after `dynasm` has emitted them, read back by the disassembler.

use bromo_arch::*;

fn listing(emit: impl FnOnce(&mut Assembler)) -> Vec<String> {
    let mut asm = Assembler::default();
    emit(&mut asm);
    disassemble(asm.link(0x1000), 0x1000, &[], |_| None).into_iter().map(|(_, text)| text).collect()
}

#[test]
fn memory_forms() {
    let lines = listing(|asm| {
        asm.mov(Size::Dword, R13, Mem::Based(R13, 0));
        asm.mov(Size::Qword, RAX, Mem::Based(RSP, 300));
        asm.mov(Size::Qword, Reg::xmm(9), Mem::Indexed(RBP, R12, Size::Qword, 16));
        asm.store(Size::Word, Mem::Indexed(RSI, RDI, Size::Word, 16), -2);
        asm.store(Size::Byte, Mem::Indexed(RSI, RDI, Size::Byte, -8), RSI);
        asm.mov(Size::Qword, RAX, Mem::Absolute(0x1234_5678));
        asm.add_to_memory(Size::Dword, Mem::Absolute(0x1234_5678), -1);
        asm.compare_exchange(Size::Byte, Mem::Indexed(R8, R9, Size::Dword, 0), RDX);
        asm.test_bit(Mem::Based(RAX, 8), 63);
    });
    let expected = [
        "mov r13d, [r13]",
        "mov rax, [rsp+0x12c]",
        "movsd xmm9, [rbp+r12*8+0x10]",
        "mov word ptr [rsi+rdi*2+0x10], 0xfffe",
        "mov [rsi+rdi-8], sil",
        "mov rax, [0x12345678]",
        "add dword ptr [0x12345678], 0xffffffff",
        "lock cmpxchg [r8+r9*4], dl",
        "bt qword ptr [rax+8], 0x3f",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn immediates_and_conditions() {
    let lines = listing(|asm| {
        asm.alu(Alu::Sub, Size::Qword, R9, 5);
        asm.alu(Alu::And, Size::Dword, RAX, -256);
        asm.set_if(Cc::Less, RSI);
        asm.move_if(Cc::Above, Size::Qword, RBX, R14);
    });
    for op in [Alu::Add, Alu::Sub, Alu::And, Alu::Or, Alu::Xor, Alu::Cmp] {
        let expected = format!("{op:?} ebx, 7").to_lowercase();
        assert_eq!(listing(|asm| asm.alu(op, Size::Dword, RBX, 7)), [expected]);
    }
    assert_eq!(lines, ["sub r9, 5", "and eax, 0xffffff00", "setl sil", "movzx esi, sil", "cmova rbx, r14"]);
}

#[test]
fn jumps_are_linked_for_their_address() {
    let lines = listing(|asm| {
        let (start, end) = (asm.here(), asm.label());
        asm.jump_if(Cc::Equal, end);
        asm.jump(start);
        asm.call(0x800);
        asm.bind(end);
        asm.jump_through_table(RAX, std::iter::empty());
    });
    assert_eq!(lines[..5], ["je 0x100d", "jmp 0x1000", "call 0x800", "mov eax, [rax*4+0x1018]", "jmp rax"]);
}

#[test]
fn a_cycle_of_moves_goes_through_the_scratch_register() {
    let swap = [(RSI, RDI), (RDI, RSI)].map(|(to, from)| Move { to: to.into(), from: from.into() });
    let lines = listing(|asm| asm.parallel_move(&mut swap.into(), RAX));
    assert_eq!(lines, ["mov rax, rsi", "mov rsi, rdi", "mov rdi, rax"]);
}
