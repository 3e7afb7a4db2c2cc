//! Prints an instruction on one line, much as `javap -c` does.

use super::instruction::{Bytecode, decode};
use super::modified_utf8::to_string as text;
use super::{Constant, ConstantPool};

/// The mnemonics, in the order of their opcodes.
const MNEMONICS: &str = "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 \
    lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload \
    iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 \
    dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload baload caload saload istore \
    lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 \
    fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3 iastore lastore \
    fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd \
    fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl \
    lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b \
    i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge \
    if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn \
    areturn return getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface \
    invokedynamic new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide \
    multianewarray ifnull ifnonnull goto_w jsr_w";

const WIDE: u8 = 196;

pub fn mnemonic(opcode: u8) -> &'static str {
    MNEMONICS.split(' ').nth(opcode.into()).unwrap_or("<illegal>")
}

/// The instruction at `bci`, such as `getfield java/lang/String.value:[B`.
pub fn describe_instruction(pool: ConstantPool<'_>, code: &[u8], bci: usize) -> String {
    use Bytecode::*;
    let (bytecode, next) = match decode(code, bci) {
        Ok(decoded) => decoded,
        Err(error) => return format!("<{error}>"),
    };
    let name = match code[bci..next] {
        [opcode] => return mnemonic(opcode).to_owned(),
        [WIDE, opcode, ..] => format!("{}_w", mnemonic(opcode)),
        _ => mnemonic(code[bci]).to_owned(),
    };
    match bytecode {
        IntConst(value) => format!("{name} {value}"),
        Load(_, local) | Store(_, local) | Ret(local) => format!("{name} {local}"),
        Increment(local, amount) => format!("{name} {local}, {amount}"),
        If(.., target) | IfCompare(.., target) | Goto(target) | Jsr(target) => format!("{name} {}", target as isize),
        Switch(switch) => {
            let cases: String = switch.cases().map(|(key, target)| format!("{key}: {}, ", target as isize)).collect();
            format!("{name} {{ {cases}default: {} }}", switch.default() as isize)
        }
        NewArray(element) => format!("{name} {}", element.name()),
        NewMultiArray(index, dimensions) => format!("{name} {}, {dimensions}", describe_constant(pool, index)),
        Ldc(index)
        | Ldc2(index)
        | GetStatic(index)
        | PutStatic(index)
        | GetField(index)
        | PutField(index)
        | Invoke(_, index)
        | InvokeDynamic(index)
        | New(index)
        | NewReferenceArray(index)
        | CheckCast(index)
        | InstanceOf(index) => format!("{name} {}", describe_constant(pool, index)),
        _ => name,
    }
}

fn describe_constant(pool: ConstantPool<'_>, index: u16) -> String {
    match pool.get(index) {
        Some(Constant::Integer(value)) => value.to_string(),
        Some(Constant::Long(value)) => format!("{value}L"),
        Some(Constant::Float(value)) => format!("{value:?}f"),
        Some(Constant::Double(value)) => format!("{value:?}"),
        Some(Constant::String(value)) => format!("{:?}", text(value)),
        Some(Constant::Class(name) | Constant::MethodType(name)) => text(name).into_owned(),
        Some(Constant::Field(member) | Constant::Method(member) | Constant::InterfaceMethod(member)) => {
            format!("{}.{}:{}", text(member.class), text(member.name), text(member.descriptor))
        }
        Some(Constant::Dynamic(site) | Constant::InvokeDynamic(site)) => {
            format!("#{}:{}:{}", site.bootstrap, text(site.name), text(site.descriptor))
        }
        Some(Constant::MethodHandle(kind, member)) => format!("{kind:?} #{member}"),
        _ => format!("#{index}"),
    }
}
