; What javac no longer writes: subroutines, every stack shuffle, and wide instructions.
.class public Old
.super java/lang/Object
.field static total J
.field value I

.method <init>(I)V
    .limit stack 3
    .limit locals 2
    aload_0
    dup
    iload_1
    putfield Old/value I
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method static shuffle(IJ)J
    .limit stack 10
    .limit locals 300
    iload_0
    iconst_3
    swap
    dup_x1
    isub
    dup2
    imul
    dup_x2
    iadd
    ixor
    lload_1
    dup2_x1
    pop2
    i2l
    dup2_x2
    lsub
    lmul
    lstore 280
    istore 290
    iinc 290 1000
    lload 280
    iload 290
    lshl
    lreturn
.end method

.method static subroutines(I)I
    .limit stack 4
    .limit locals 5
    .catch java/lang/ArithmeticException from Try to Done using Caught
Try:
    bipush 12
    iload_0
    idiv
    istore_1
Done:
    jsr Outer
    iload_1
    ireturn
Caught:
    astore_1
    jsr Outer
    aload_1
    instanceof java/lang/Exception
    ireturn
Outer:
    astore_2
    iload_0
    iconst_1
    if_icmple Skip
    jsr Inner
Skip:
    jsr Inner
    ret 2
Inner:
    astore_3
    getstatic Old/total J
    iload_0
    i2l
    ladd
    putstatic Old/total J
    iinc 0 1
    ret 3
.end method

.method public static run(I)J
    .limit stack 8
    .limit locals 2
    new Old
    dup
    astore_1
    iload_0
    ifge Positive
    iconst_5
    goto Make
Positive:
    iload_0
Make:
    invokespecial Old/<init>(I)V
    aload_1
    monitorenter
    aload_1
    getfield Old/value I
    invokestatic Old/subroutines(I)I
    aload_1
    monitorexit
    getstatic Old/total J
    invokestatic Old/shuffle(IJ)J
    lreturn
.end method
