.class public Liberal
.super java/lang/Object
.implements java/util/function/IntSupplier
.field static final count I

.method public <init>()V
    .limit stack 65535
    .limit locals 65535
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method public getAsInt()I
    .limit stack 3
    getstatic Liberal/count I
    iconst_1
    iadd
    dup
    putstatic Liberal/count I
    ireturn
.end method
