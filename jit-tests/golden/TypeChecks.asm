TypeChecks::anInterface(Ljava/lang/Object;)Z, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 instanceof TypeChecks$Marker  |  s1 = InstanceOf s0
        test rdi, rdi
        je L0
        mov eax, [rdi]
        and eax, 0xffffff00
        bt qword ptr [rax+0x40], <bit>
        jae L0
        mov edx, <TypeChecks$Marker>
        call <secondary subtype>
        sete dil
        movzx edi, dil
        jmp L1
L0:
        mov edi, 0
L1:
    ; @4 ireturn  |  Return(Boolean) s1
        mov eax, edi
        and eax, 1
        leave
        ret

TypeChecks::array(Ljava/lang/Object;)Z, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 instanceof [LTypeChecks$Base;  |  s1 = InstanceOf s0
        test rdi, rdi
        je L0
        mov eax, [rdi]
        and eax, 0xffffff00
        cmp dword ptr [rax+0x28], <[LTypeChecks$Base;>
        sete dil
        movzx edi, dil
        jmp L1
L0:
        mov edi, 0
L1:
    ; @4 ireturn  |  Return(Boolean) s1
        mov eax, edi
        and eax, 1
        leave
        ret

TypeChecks::cast(Ljava/lang/Object;)LTypeChecks$Base;, frame of 16 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x10
    ; @1 checkcast TypeChecks$Base  |  CheckCast s0
        test rdi, rdi
        je L0
        mov eax, [rdi]
        and eax, 0xffffff00
        cmp dword ptr [rax+0x24], <TypeChecks$Base>
        jne L1
L0:
    ; @4 areturn  |  Return(Reference) s0
        mov rax, rdi
        leave
        ret
L1:
    ; out of line
        call <execute>
        jmp L0

TypeChecks::finalClass(Ljava/lang/Object;)Z, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 instanceof TypeChecks$Leaf  |  s1 = InstanceOf s0
        test rdi, rdi
        je L0
        mov eax, [rdi]
        and eax, 0xffffff00
        cmp eax, <TypeChecks$Leaf>
        sete dil
        movzx edi, dil
        jmp L1
L0:
        mov edi, 0
L1:
    ; @4 ireturn  |  Return(Boolean) s1
        mov eax, edi
        and eax, 1
        leave
        ret

TypeChecks::superclass(Ljava/lang/Object;)Z, frame of 32 bytes
        cmp rsp, [r15]
        jb <enter>
        push rbp
        mov rbp, rsp
        sub rsp, 0x20
    ; @1 instanceof TypeChecks$Base  |  s1 = InstanceOf s0
        test rdi, rdi
        je L0
        mov eax, [rdi]
        and eax, 0xffffff00
        cmp dword ptr [rax+0x24], <TypeChecks$Base>
        sete dil
        movzx edi, dil
        jmp L1
L0:
        mov edi, 0
L1:
    ; @4 ireturn  |  Return(Boolean) s1
        mov eax, edi
        and eax, 1
        leave
        ret
