Arrays::<init>()V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 invokespecial java/lang/Object.<init>:()V  |  Call(Invoke(Special), None) s0
    ; [java.lang.Object::<init>] @0 return  |  Return(Void)
    ; @4 return  |  Return(Void)
        leave
        ret

Arrays::length([I)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 arraylength  |  s1 = ArrayLength s0
        mov edi, [rdi+8]
    ; @2 ireturn  |  Return(Int) s1
        mov eax, edi
        leave
        ret

Arrays::load([II)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @2 iaload  |  s2 = ArrayLoad(Int) s0, s1
        cmp esi, [rdi+8]
        jae L0
        mov edi, [rdi+rsi*4+0x10]
    ; @3 ireturn  |  Return(Int) s2
        mov eax, edi
        leave
        ret
L0:
    ; out of line
        call <execute>

Arrays::loadNarrow([B[C)I, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @2 baload  |  s2 = ArrayLoad(Byte) s0, 1
        cmp dword ptr [rdi+8], 1
        jbe L0
        movsx edi, byte ptr [rdi+0x11]
    ; @5 caload  |  s3 = ArrayLoad(Char) s1, 2
        cmp dword ptr [rsi+8], 2
        jbe L1
        movzx esi, word ptr [rsi+0x14]
    ; @6 iadd  |  s2 = Binary(Add, Int) s2, s3
        add edi, esi
    ; @7 ireturn  |  Return(Int) s2
        mov eax, edi
        leave
        ret
L0:
    ; out of line
        call <execute>
L1:
        call <execute>

Arrays::store([DID)V, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @3 dastore  |  ArrayStore(Double) s0, s1, s2
        movq xmm0, r10
        cmp esi, [rdi+8]
        jae L0
        movsd [rdi+rsi*8+0x10], xmm0
    ; @4 return  |  Return(Void)
        leave
        ret
L0:
    ; out of line
        call <execute>

Arrays::storeFlag([ZZ)V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @3 bastore  |  ArrayStore(Boolean) s0, 0, s1
        cmp dword ptr [rdi+8], 0
        jbe L1
        mov eax, [rdi]
        and eax, 0xffffff00
        mov edx, esi
        cmp byte ptr [rax+2], 0
        jne L0
        and edx, 1
L0:
        mov [rdi+0x10], dl
    ; @4 return  |  Return(Void)
        leave
        ret
L1:
    ; out of line
        call <execute>

Arrays::storeReference([Ljava/lang/Object;ILjava/lang/Object;)V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @3 aastore  |  ArrayStore(Reference) s0, s1, s2
        cmp esi, [rdi+8]
        jae L1
        mov edx, [rdi]
        and edx, 0xffffff00
        mov edx, [rdx+0x54]
        cmp dword ptr [rdx+0x50], 0
        je L0
        test r10, r10
        je L0
        mov eax, [r10]
        and eax, 0xffffff00
        cmp eax, edx
        je L0
        call <subtype>
        jne L1
L0:
        mov rdx, r10
        shr rdx, 3
        mov [rdi+rsi*4+0x10], edx
        lea rdx, [rdi+rsi*4+0x10]
        shr rdx, 9
        mov byte ptr [rdx+0x4000000], 1
    ; @4 return  |  Return(Void)
        leave
        ret
L1:
    ; out of line
        call <execute>

Arrays::sum([I)J, frame of 96 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x60
    ; @1 lstore_1  |  s1 = Move(Long) 0
        mov ecx, 0
    ; @3 astore_3  |  s3 = Move(Reference) s0
    ; @5 arraylength  |  s4 = ArrayLength s3
        mov ebx, [rdi+8]
    ; @9 istore 5  |  s5 = Move(Int) 0
        mov esi, 0
        mov [rbp-0x28], rdi
        mov [rbp-0x30], rbx
        nop [rax+rax]
        nop [rax]
L0:
    ; @15 if_icmpge 36  |  If(Ge, Int) s5, s4 -> B3
        cmp esi, ebx
        jge L1
    ; @21 iaload  |  s6 = ArrayLoad(Int) s3, s5
        cmp esi, [rdi+8]
        jae L2
        mov r8d, [rdi+rsi*4+0x10]
    ; @27 i2l  |  s9 = Convert(Int, Long) s6
        movsxd r8, r8d
    ; @28 ladd  |  s1 = Binary(Add, Long) s1, s9
        add rcx, r8
    ; @30 iinc 5, 1  |  s5 = Binary(Add, Int) s5, 1
        add esi, 1
    ; @33 goto 11  |  Goto B1
        cmp rsp, [r15]
        jae L0
        call <poll>
        jmp L0
L1:
    ; @37 lreturn  |  Return(Long) s1
        mov rax, rcx
        leave
        ret
L2:
    ; out of line
        call <execute>
