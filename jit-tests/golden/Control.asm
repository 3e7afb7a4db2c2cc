Control::branch(IJ)I, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @3 if_icmple 16  |  If(Le, Int) s0, 10 -> B3
        cmp edi, 0xa
        jle L0
    ; @8 lcmp  |  If(Eq, Long) s1, 0 -> B3
        test rsi, rsi
        je L0
    ; @13 goto 17  |  s3 = Move(Int) s0
    ; @13 goto 17  |  Goto B4
        jmp L1
L0:
    ; @16 iconst_m1  |  s3 = Move(Int) -1
        mov ecx, 0xffffffff
        mov rdi, rcx
L1:
    ; @17 ireturn  |  Return(Int) s3
        mov eax, edi
        leave
        ret

Control::dense(I)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 tableswitch { 1: 40, 2: 45, 3: 50, 4: 55, 5: 60, 6: 65, default: 70 }  |  TableSwitch s0
        lea eax, [rdi-1]
        cmp eax, 5
        ja L7
        mov eax, [rax*4 + L0]
        jmp rax
L0:
        dd L1
        dd L2
        dd L3
        dd L4
        dd L5
        dd L6
L1:
    ; @42 goto 71  |  s1 = Move(Int) 10
        mov ecx, 0xa
    ; @42 goto 71  |  Goto B8
        jmp L8
L2:
    ; @47 goto 71  |  s1 = Move(Int) 20
        mov ecx, 0x14
    ; @47 goto 71  |  Goto B8
        jmp L8
L3:
    ; @52 goto 71  |  s1 = Move(Int) 30
        mov ecx, 0x1e
    ; @52 goto 71  |  Goto B8
        jmp L8
L4:
    ; @57 goto 71  |  s1 = Move(Int) 40
        mov ecx, 0x28
    ; @57 goto 71  |  Goto B8
        jmp L8
L5:
    ; @62 goto 71  |  s1 = Move(Int) 50
        mov ecx, 0x32
    ; @62 goto 71  |  Goto B8
        jmp L8
L6:
    ; @67 goto 71  |  s1 = Move(Int) 60
        mov ecx, 0x3c
    ; @67 goto 71  |  Goto B8
        jmp L8
L7:
    ; @70 iconst_0  |  s1 = Move(Int) 0
        mov ecx, 0
L8:
    ; @71 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret

Control::loop(I)I, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @1 istore_1  |  s1 = Move(Int) 1
        mov ecx, 1
    ; @3 istore_2  |  s2 = Move(Int) 1
        mov ebx, 1
        mov [rbp-0x10], rdi
        nop [rax+rax]
        nop [rax+rax]
        nop [rax+rax]
        nop
L0:
    ; @6 if_icmpgt 19  |  If(Gt, Int) s2, s0 -> B3
        cmp ebx, edi
        jg L1
    ; @11 imul  |  s1 = Binary(Mul, Int) s1, s2
        imul ecx, ebx
    ; @13 iinc 2, 1  |  s2 = Binary(Add, Int) s2, 1
        add ebx, 1
    ; @16 goto 4  |  Goto B1
        cmp rsp, [r15]
        jae L0
        call <poll>
        jmp L0
L1:
    ; @20 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret

Control::sparse(I)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 lookupswitch { -100: 36, 0: 40, 1000: 44, default: 48 }  |  LookupSwitch s0
        cmp edi, 0xffffff9c
        je L0
        test edi, edi
        je L1
        cmp edi, 0x3e8
        je L2
        jmp L3
L0:
    ; @37 goto 49  |  s1 = Move(Int) 1
        mov ecx, 1
    ; @37 goto 49  |  Goto B5
        jmp L4
L1:
    ; @41 goto 49  |  s1 = Move(Int) 2
        mov ecx, 2
    ; @41 goto 49  |  Goto B5
        jmp L4
L2:
    ; @45 goto 49  |  s1 = Move(Int) 3
        mov ecx, 3
    ; @45 goto 49  |  Goto B5
        jmp L4
L3:
    ; @48 iconst_0  |  s1 = Move(Int) 0
        mov ecx, 0
L4:
    ; @49 ireturn  |  Return(Int) s1
        mov eax, ecx
        leave
        ret

Control::throwAndCatch(Ljava/lang/RuntimeException;I)I, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @1 athrow  |  Throw s0
        jmp L0
    ; @2 astore_2  |  s3 = Catch
        mov rcx, [r15+0x68]
        mov qword ptr [r15+0x68], 0
    ; @2 astore_2  |  s2 = Move(Reference) s3
    ; @4 ireturn  |  Return(Int) s1
        mov eax, [rbp-0x18]
        leave
        ret
L0:
    ; out of line
        call <execute>

Control::unordered(DD)Z, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @2 dcmpg  |  If(Lt, Double) s0, s1 -> B2
        movq xmm0, rdi
        movq xmm1, rsi
        ucomisd xmm1, xmm0
        ja L0
    ; @7 goto 11  |  s4 = Move(Int) 1
        mov ecx, 1
    ; @7 goto 11  |  Goto B3
        jmp L1
L0:
    ; @10 iconst_0  |  s4 = Move(Int) 0
        mov ecx, 0
L1:
    ; @11 ireturn  |  Return(Boolean) s4
        mov eax, ecx
        and eax, 1
        leave
        ret
