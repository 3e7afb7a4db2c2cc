Fields::addToStatic(I)V, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @0 getstatic Fields.total:J  |  s1 = GetStatic(Long)
        mov rax, [<Fields.class>]
        mov rcx, [rax+<static>]
    ; @4 i2l  |  s3 = Convert(Int, Long) s0
        movsxd rdi, edi
    ; @5 ladd  |  s1 = Binary(Add, Long) s1, s3
        add rcx, rdi
    ; @6 putstatic Fields.total:J  |  PutStatic(Long) s1
        mov rax, [<Fields.class>]
        mov [rax+<static>], rcx
    ; @9 return  |  Return(Void)
        leave
        ret

Fields::constant()[I, frame of 16 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x10
    ; @0 getstatic Fields.TABLE:[I  |  s0 = GetStatic(Reference)
        mov rax, [<Fields.class>]
        mov ecx, [rax+<static>]
        shl rcx, 3
    ; @3 areturn  |  Return(Reference) s0
        mov rax, rcx
        leave
        ret

Fields::increment(LFields;)V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @2 getfield Fields.count:I  |  s2 = GetField(Int) s0
        mov ecx, [rdi+0xc]
    ; @6 iadd  |  s2 = Binary(Add, Int) s2, 1
        add ecx, 1
    ; @7 putfield Fields.count:I  |  PutField(Int) s0, s2
        mov [rdi+0xc], ecx
    ; @10 return  |  Return(Void)
        leave
        ret

Fields::link(LFields;LFields;)V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @2 putfield Fields.next:LFields;  |  PutField(Reference) s0, s1
        mov rdx, rsi
        shr rdx, 3
        mov [rdi+8], edx
        lea rdx, [rdi+8]
        shr rdx, 9
        mov byte ptr [rdx+0x4000000], 1
    ; @5 return  |  Return(Void)
        leave
        ret

Fields::publish(LFields;)V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @2 getfield Fields.version:I  |  s2 = GetField(Int) s0
        mov ecx, [rdi+0x18]
    ; @6 iadd  |  s2 = Binary(Add, Int) s2, 1
        add ecx, 1
    ; @7 putfield Fields.version:I  |  PutField(Int) s0, s2
        mov [rdi+0x18], ecx
        lock add dword ptr [rsp-0x40], 0
    ; @10 return  |  Return(Void)
        leave
        ret

Fields::read(LFields;)D, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @1 getfield Fields.count:I  |  s1 = GetField(Int) s0
        mov ecx, [rdi+0xc]
    ; @5 getfield Fields.small:B  |  s2 = GetField(Byte) s0
        movsx ebx, byte ptr [rdi+0x1c]
    ; @8 iadd  |  s1 = Binary(Add, Int) s1, s2
        add ecx, ebx
    ; @9 i2d  |  s1 = Convert(Int, Double) s1
        xorps xmm0, xmm0
        cvtsi2sd xmm0, ecx
    ; @11 getfield Fields.weight:D  |  s3 = GetField(Double) s0
        movsd xmm1, [rdi+0x10]
    ; @14 dadd  |  s1 = Binary(Add, Double) s1, s3
        addsd xmm0, xmm1
    ; @15 dreturn  |  Return(Double) s1
        movq rax, xmm0
        leave
        ret

Fields::unlink(LFields;)V, frame of 16 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x10
    ; @2 putfield Fields.next:LFields;  |  PutField(Reference) s0, null
        mov dword ptr [rdi+8], 0
    ; @5 return  |  Return(Void)
        leave
        ret
