Allocation::array(I)[I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 newarray int  |  s1 = NewArray(Int) s0
        mov edx, edi
        shl rdx, 2
        add rdx, 0x17
        and rdx, 0xfffffffffffffff8
        mov rax, [r15+0x10]
        add rdx, rax
        cmp rdx, [r15+0x18]
        ja L1
        mov [r15+0x10], rdx
        mov dword ptr [rax], <[I>
        mov [rax+8], edi
        mov rdi, rax
L0:
    ; @3 areturn  |  Return(Reference) s1
        mov rax, rdi
        leave
        ret
L1:
    ; out of line
        call <execute>
        jmp L0

Allocation::matrix(I)[[I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @2 multianewarray [[I, 2  |  s1 = NewMultiArray s0, 3
        jmp L1
L0:
    ; @6 areturn  |  Return(Reference) s1
        mov rax, rdi
        leave
        ret
L1:
    ; out of line
        call <execute>
        jmp L0

Allocation::object(I)LAllocation$Point;, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @0 new Allocation$Point  |  s2 = New
        mov edx, 0x10
        mov rax, [r15+0x10]
        add rdx, rax
        cmp rdx, [r15+0x18]
        ja L1
        mov [r15+0x10], rdx
        mov dword ptr [rax], <Allocation$Point>
        mov rcx, rax
L0:
    ; @4 invokespecial Allocation$Point.<init>:()V  |  Call(Invoke(Special), None) s2
        mov rbx, rcx
    ; [Allocation$Point::<init>] @1 invokespecial java/lang/Object.<init>:()V  |  Call(Invoke(Special), None) s0
    ; [java.lang.Object::<init>] @0 return  |  Return(Void)
    ; [Allocation$Point::<init>] @4 return  |  Return(Void)
    ; @7 astore_1  |  s1 = Move(Reference) s2
    ; @10 putfield Allocation$Point.x:I  |  PutField(Int) s1, s0
        mov [rcx+8], edi
    ; @14 areturn  |  Return(Reference) s1
        mov rax, rcx
        leave
        ret
L1:
    ; out of line
        call <execute>
        jmp L0

Allocation::smallArray()[LAllocation$Point;, frame of 16 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x10
    ; @1 anewarray Allocation$Point  |  s0 = Move(Int) 2
        mov ecx, 2
    ; @1 anewarray Allocation$Point  |  s0 = NewArray(Reference) s0
        mov edx, ecx
        shl rdx, 2
        add rdx, 0x17
        and rdx, 0xfffffffffffffff8
        mov rax, [r15+0x10]
        add rdx, rax
        cmp rdx, [r15+0x18]
        ja L1
        mov [r15+0x10], rdx
        mov dword ptr [rax], <[LAllocation$Point;>
        mov [rax+8], ecx
        mov rcx, rax
L0:
    ; @4 areturn  |  Return(Reference) s0
        mov rax, rcx
        leave
        ret
L1:
    ; out of line
        call <execute>
        jmp L0
