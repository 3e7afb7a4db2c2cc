Locks::block(LLocks;)V, frame of 48 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x30
    ; @2 astore_1  |  s1 = Move(Reference) s0
        mov rcx, rdi
    ; @3 monitorenter  |  MonitorEnter s0
        movzx eax, byte ptr [rdi]
        cmp qword ptr [r15+0x88], 0x10
        jae L7
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rdi, [rdx+0x98]
        je L0
        and eax, 0xfffffffc
        lea edx, [rax+1]
        lock cmpxchg [rdi], dl
        jne L7
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
L0:
        mov [rdx+0xa0], rdi
        add qword ptr [r15+0x88], 1
L1:
    ; @6 getfield Locks.count:I  |  s4 = GetField(Int) s0
        mov ebx, [rdi+8]
    ; @10 iadd  |  s4 = Binary(Add, Int) s4, 1
        add ebx, 1
    ; @11 putfield Locks.count:I  |  PutField(Int) s0, s4
        mov [rdi+8], ebx
    ; @15 monitorexit  |  MonitorExit s1
        movzx eax, byte ptr [rcx]
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rcx, [rdx+0x98]
        jne L8
        cmp rcx, [rdx+0x90]
        je L2
        and eax, 0xfffffffc
        mov edx, eax
        or eax, 1
        cmpxchg [rcx], dl
        jne L8
L2:
        add qword ptr [r15+0x88], 0xffffffffffffffff
L3:
    ; @16 goto 24  |  Goto B6
        jmp L6
    ; @19 astore_2  |  s3 = Catch
        mov rcx, [r15+0x68]
        mov qword ptr [r15+0x68], 0
    ; @19 astore_2  |  s2 = Move(Reference) s3
    ; @21 monitorexit  |  MonitorExit s1
        mov rbx, [rbp-0x18]
        movzx eax, byte ptr [rbx]
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rbx, [rdx+0x98]
        jne L9
        cmp rbx, [rdx+0x90]
        je L4
        and eax, 0xfffffffc
        mov edx, eax
        or eax, 1
        cmpxchg [rbx], dl
        jne L9
L4:
        add qword ptr [r15+0x88], 0xffffffffffffffff
L5:
    ; @23 athrow  |  Throw s2
        jmp L10
L6:
    ; @24 return  |  Return(Void)
        leave
        ret
L7:
    ; out of line
        call <execute>
        jmp L1
L8:
        call <execute>
        jmp L3
L9:
        call <execute>
        jmp L5
L10:
        call <execute>

Locks::method()I, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @0 aload_0  |  s1 = Move(Reference) s0
        mov rcx, rdi
    ; @0 aload_0  |  MonitorEnter s1
        movzx eax, byte ptr [rcx]
        cmp qword ptr [r15+0x88], 0x10
        jae L6
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rcx, [rdx+0x98]
        je L0
        and eax, 0xfffffffc
        lea edx, [rax+1]
        lock cmpxchg [rcx], dl
        jne L6
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
L0:
        mov [rdx+0xa0], rcx
        add qword ptr [r15+0x88], 1
L1:
    ; @1 getfield Locks.count:I  |  s2 = GetField(Int) s0
        mov edi, [rdi+8]
    ; @4 ireturn  |  MonitorExit s1
        movzx eax, byte ptr [rcx]
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rcx, [rdx+0x98]
        jne L7
        cmp rcx, [rdx+0x90]
        je L2
        and eax, 0xfffffffc
        mov edx, eax
        or eax, 1
        cmpxchg [rcx], dl
        jne L7
L2:
        add qword ptr [r15+0x88], 0xffffffffffffffff
L3:
    ; @4 ireturn  |  Return(Int) s2
        mov eax, edi
        leave
        ret
    ; @4 ireturn  |  s2 = Catch
        mov rcx, [r15+0x68]
        mov qword ptr [r15+0x68], 0
    ; @4 ireturn  |  MonitorExit s1
        mov rbx, [rbp-0x18]
        movzx eax, byte ptr [rbx]
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rbx, [rdx+0x98]
        jne L8
        cmp rbx, [rdx+0x90]
        je L4
        and eax, 0xfffffffc
        mov edx, eax
        or eax, 1
        cmpxchg [rbx], dl
        jne L8
L4:
        add qword ptr [r15+0x88], 0xffffffffffffffff
L5:
    ; @4 ireturn  |  Throw s2
        jmp L9
L6:
    ; out of line
        call <execute>
        jmp L1
L7:
        call <execute>
        jmp L3
L8:
        call <execute>
        jmp L5
L9:
        call <execute>

Locks::staticMethod()V, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @0 return  |  s0 = Constant(OwnClass)
        mov rcx, [<constant>]
    ; @0 return  |  MonitorEnter s0
        movzx eax, byte ptr [rcx]
        cmp qword ptr [r15+0x88], 0x10
        jae L6
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rcx, [rdx+0x98]
        je L0
        and eax, 0xfffffffc
        lea edx, [rax+1]
        lock cmpxchg [rcx], dl
        jne L6
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
L0:
        mov [rdx+0xa0], rcx
        add qword ptr [r15+0x88], 1
L1:
    ; @0 return  |  MonitorExit s0
        movzx eax, byte ptr [rcx]
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rcx, [rdx+0x98]
        jne L7
        cmp rcx, [rdx+0x90]
        je L2
        and eax, 0xfffffffc
        mov edx, eax
        or eax, 1
        cmpxchg [rcx], dl
        jne L7
L2:
        add qword ptr [r15+0x88], 0xffffffffffffffff
L3:
    ; @0 return  |  Return(Void)
        leave
        ret
    ; @0 return  |  s1 = Catch
        mov rcx, [r15+0x68]
        mov qword ptr [r15+0x68], 0
    ; @0 return  |  MonitorExit s0
        mov rbx, [rbp-0x10]
        movzx eax, byte ptr [rbx]
        mov rdx, [r15+0x88]
        lea rdx, [r15+rdx*8]
        cmp rbx, [rdx+0x98]
        jne L8
        cmp rbx, [rdx+0x90]
        je L4
        and eax, 0xfffffffc
        mov edx, eax
        or eax, 1
        cmpxchg [rbx], dl
        jne L8
L4:
        add qword ptr [r15+0x88], 0xffffffffffffffff
L5:
    ; @0 return  |  Throw s1
        jmp L9
L6:
    ; out of line
        call <execute>
        jmp L1
L7:
        call <execute>
        jmp L3
L8:
        call <execute>
        jmp L5
L9:
        call <execute>
