Calls$Square::corners()I, frame of 16 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x10
    ; @1 ireturn  |  Return(Int) 4
        mov eax, 4
        leave
        ret

Calls::inlined(I)I, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @1 invokestatic Calls.twice:(I)I  |  s1 = Call(Invoke(Static), Some(Int)) s0
    ; [Calls::twice] @2 iadd  |  s1 = Binary(Add, Int) s0, s0
        add edi, edi
    ; [Calls::twice] @3 ireturn  |  Return(Int) s1
    ; @5 iadd  |  s1 = Binary(Add, Int) s1, 1
        add edi, 1
    ; @6 ireturn  |  Return(Int) s1
        mov eax, edi
        leave
        ret

Calls::manyArguments(IIIIIIJD)J, frame of 112 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x70
        mov rax, [rbp+0x10]
        mov [rbp-0x40], rax
        mov rax, [rbp+0x18]
        mov [rbp-0x48], rax
    ; @1 ifne 9  |  If(Ne, Int) s0, 0 -> B2
        test edi, edi
        jne L0
    ; @6 goto 24  |  s10 = Move(Long) s6
        mov rcx, [rbp-0x40]
    ; @6 goto 24  |  Goto B3
        jmp L1
L0:
    ; @21 invokestatic Calls.manyArguments:(IIIIIIJD)J  |  s10 = Call(Invoke(Static), Some(Long)) 0, s2, s1, 1, s4, s5, s6, s7
        mov rdx, [rbp-0x48]
        mov [rsp+8], rdx
        mov rdx, [rbp-0x40]
        mov [rsp], rdx
        mov ecx, 1
        mov edi, 0
        mov rdx, r10
        mov r10, rsi
        mov rsi, rdx
        mov eax, <Calls::manyArguments>
        nop [rax]
        call <unlinked call>
        mov rcx, rax
L1:
    ; @24 lreturn  |  Return(Long) s10
        mov rax, rcx
        leave
        ret

Calls::manyClasses(LCalls$Square;)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 invokevirtual Calls$Square.corners:()I  |  s1 = Call(Invoke(Virtual), Some(Int)) s0
        mov eax, [rdi]
        and eax, 0xffffff00
        mov eax, [rax+0x124]
        mov edx, [rax]
        call rdx
        mov ecx, eax
    ; @4 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret

Calls::oneClass(LCalls$Square;)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 invokevirtual Calls$Square.corners:()I  |  s1 = Call(Invoke(Virtual), Some(Int)) s0
        mov eax, [rdi]
        and eax, 0xffffff00
        mov eax, [rax+0x124]
        cmp eax, <Calls$Square::corners>
        jne L1
    ; [Calls$Square::corners] @1 ireturn  |  Return(Int) 4
        mov ecx, 4
L0:
    ; @4 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret
L1:
    ; out of line
        mov eax, [rdi]
        and eax, 0xffffff00
        mov eax, [rax+0x124]
        mov edx, [rax]
        call rdx
        mov ecx, eax
        jmp L0

Calls::recursive(I)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 ifne 8  |  If(Ne, Int) s0, 0 -> B2
        test edi, edi
        jne L0
    ; @5 goto 16  |  s1 = Move(Int) 0
        mov ecx, 0
    ; @5 goto 16  |  Goto B3
        jmp L1
L0:
    ; @11 isub  |  s2 = Binary(Sub, Int) s0, 1
        lea ecx, [rdi-1]
    ; @12 invokestatic Calls.recursive:(I)I  |  s2 = Call(Invoke(Static), Some(Int)) s2
        mov [rbp-0x10], rdi
        mov rdi, rcx
        mov eax, <Calls::recursive>
        xchg ax, ax
        call <unlinked call>
        mov ecx, eax
    ; @15 iadd  |  s1 = Binary(Add, Int) s0, s2
        mov ebx, [rbp-0x10]
        add ebx, ecx
        mov rcx, rbx
L1:
    ; @16 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret

Calls::throughInterface(LCalls$Shape;)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 invokeinterface Calls$Shape.corners:()I  |  s1 = Call(Invoke(Interface), Some(Int)) s0
        mov eax, [rdi]
        and eax, 0xffffff00
        mov eax, [rax+0x58]
        mov edx, <Calls$Shape::corners>
        and edx, [rax]
        add eax, edx
        mov edx, <Calls$Shape::corners>
L0:
        cmp edx, [rax+8]
        je L1
        cmp dword ptr [rax+8], 0
        je L3
        add eax, 8
        jmp L0
L1:
        mov eax, [rax+0xc]
L2:
        mov edx, [rax]
        call rdx
        mov ecx, eax
    ; @6 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret
L3:
    ; out of line
        call <execute>
        jmp L2
