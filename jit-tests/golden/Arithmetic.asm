Arithmetic::divide(II)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @2 idiv  |  s2 = Binary(Div, Int) s0, s1
        test esi, esi
        je L2
        mov eax, edi
        cmp esi, 0xffffffff
        jne L0
        neg eax
        mov edx, 0
        jmp L1
L0:
        cdq
        idiv esi
L1:
        mov edi, eax
    ; @3 ireturn  |  Return(Int) s2
        mov eax, edi
        leave
        ret
L2:
    ; out of line
        call <execute>

Arithmetic::divideByConstants(IJ)J, frame of 64 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x40
    ; @3 idiv  |  s3 = Binary(Div, Int) s0, 7
        mov eax, 0x92492493
        movsxd rdx, edi
        imul rdx, rax
        sar rdx, 0x22
        mov eax, edi
        shr eax, 0x1f
        add eax, edx
        mov ecx, eax
    ; @7 irem  |  s4 = Binary(Rem, Int) s0, 8
        mov eax, edi
        sar eax, 0x1f
        shr eax, 0x1d
        add eax, edi
        sar eax, 3
        imul eax, 8
        sub edi, eax
    ; @8 iadd  |  s3 = Binary(Add, Int) s3, s4
        add ecx, edi
    ; @9 i2l  |  s3 = Convert(Int, Long) s3
        movsxd rcx, ecx
    ; @14 ldiv  |  s5 = Binary(Div, Long) s1, 10
        mov rax, 0xcccccccccccccccd
        imul rsi
        add rdx, rsi
        sar rdx, 3
        mov rax, rsi
        shr rax, 0x3f
        add rax, rdx
        mov rsi, rax
    ; @15 ladd  |  s3 = Binary(Add, Long) s3, s5
        add rcx, rsi
    ; @16 lreturn  |  Return(Long) s3
        mov rax, rcx
        leave
        ret

Arithmetic::floats(DF)D, frame of 64 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x40
    ; @2 dmul  |  s3 = Binary(Mul, Double) s0, s0
        movq xmm0, rdi
        mulsd xmm0, xmm0
    ; @4 ldc 2.5f  |  s6 = Literal(Float) 0x40200000
        mov eax, 0x40200000
        movq xmm1, rax
    ; @6 fdiv  |  s5 = Binary(Div, Float) s1, s6
        movd xmm2, esi
        divss xmm2, xmm1
    ; @7 f2d  |  s5 = Convert(Float, Double) s5
        cvtss2sd xmm2, xmm2
    ; @8 dsub  |  s3 = Binary(Sub, Double) s3, s5
        subsd xmm0, xmm2
    ; @9 dreturn  |  Return(Double) s3
        movq rax, xmm0
        leave
        ret

Arithmetic::ints(II)I, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @2 iadd  |  s2 = Binary(Add, Int) s0, s1
        lea ecx, [rdi+rsi]
    ; @5 imul  |  s2 = Binary(Mul, Int) s2, 10
        imul ecx, 0xa
    ; @9 ixor  |  s4 = Binary(Xor, Int) s1, -1
        xor esi, 0xffffffff
    ; @10 iand  |  s3 = Binary(And, Int) s0, s4
        and edi, esi
    ; @13 ixor  |  s3 = Binary(Xor, Int) s3, 7
        xor edi, 7
    ; @14 isub  |  s2 = Binary(Sub, Int) s2, s3
        sub ecx, edi
    ; @15 ireturn  |  Return(Int) s2
        mov eax, ecx
        leave
        ret

Arithmetic::library(IID)D, frame of 64 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x40
    ; @3 invokestatic java/lang/Integer.rotateLeft:(II)I  |  s5 = Pair(RotateLeft, Int) s1, 5
        rol esi, 5
    ; @6 invokestatic java/lang/Math.max:(II)I  |  s4 = Pair(Max, Int) s0, s5
        cmp edi, esi
        cmovl edi, esi
    ; @9 i2d  |  s4 = Convert(Int, Double) s4
        xorps xmm0, xmm0
        cvtsi2sd xmm0, edi
    ; @11 invokestatic java/lang/Math.sqrt:(D)D  |  s6 = Unary(Sqrt, Double) s2
        movq xmm1, r10
        sqrtsd xmm1, xmm1
    ; @14 dadd  |  s4 = Binary(Add, Double) s4, s6
        addsd xmm0, xmm1
    ; @15 dreturn  |  Return(Double) s4
        movq rax, xmm0
        leave
        ret

Arithmetic::longs(JI)J, frame of 64 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x40
    ; @1 lneg  |  s3 = Unary(Negate, Long) s0
        neg rdi
    ; @3 i2l  |  s5 = Convert(Int, Long) s1
        movsxd rsi, esi
    ; @4 lmul  |  s3 = Binary(Mul, Long) s3, s5
        imul rdi, rsi
    ; @5 ldc2_w 4886718345L  |  s5 = Literal(Long) 0x123456789
        mov rcx, 0x123456789
    ; @8 ladd  |  s3 = Binary(Add, Long) s3, s5
        add rdi, rcx
    ; @9 lreturn  |  Return(Long) s3
        mov rax, rdi
        leave
        ret

Arithmetic::narrow(I)F, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 i2b  |  s1 = Convert(Int, Byte) s0
        movsx ecx, dil
    ; @3 i2c  |  s2 = Convert(Int, Char) s0
        movzx ebx, di
    ; @4 iadd  |  s1 = Binary(Add, Int) s1, s2
        add ecx, ebx
    ; @6 i2s  |  s2 = Convert(Int, Short) s0
        movsx edi, di
    ; @7 iadd  |  s1 = Binary(Add, Int) s1, s2
        add ecx, edi
    ; @8 i2f  |  s1 = Convert(Int, Float) s1
        xorps xmm0, xmm0
        cvtsi2ss xmm0, ecx
    ; @9 freturn  |  Return(Float) s1
        movd eax, xmm0
        leave
        ret

Arithmetic::shifts(IJI)I, frame of 64 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x40
    ; @2 ishl  |  s4 = Binary(Shl, Int) s0, s2
        shlx ecx, edi, r10d
    ; @5 lushr  |  s5 = Binary(Ushr, Long) s1, s2
        shrx rsi, rsi, r10
    ; @6 l2i  |  s5 = Convert(Long, Int) s5
        mov esi, esi
    ; @7 ior  |  s4 = Binary(Or, Int) s4, s5
        or ecx, esi
    ; @10 ishr  |  s5 = Binary(Shr, Int) s0, 3
        sar edi, 3
    ; @11 ior  |  s4 = Binary(Or, Int) s4, s5
        or ecx, edi
    ; @12 ireturn  |  Return(Int) s4
        mov eax, ecx
        leave
        ret

Arithmetic::truncate(D)I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 d2i  |  s2 = Convert(Double, Int) s0
        movq xmm0, rdi
        cvttsd2si ecx, xmm0
        cmp ecx, 1
        jno L1
        xorps xmm15, xmm15
        ucomisd xmm0, xmm15
        jnp L0
        mov ecx, 0
L0:
        jb L1
        sub ecx, 1
L1:
    ; @2 ireturn  |  Return(Int) s2
        mov eax, ecx
        leave
        ret
