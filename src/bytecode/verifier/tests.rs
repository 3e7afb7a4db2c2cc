use super::VerifyError;
use super::test_hierarchy::verify_with;
use crate::classfile::samples::{SAMPLE, Sample, damage, jdk, jdk_classes};
use crate::classfile::{ClassFile, Version};

const ACCEPTED: &str = "Accepted";
const BAD_OPERAND: &str = "Bad type on operand stack";
const OLD: Sample<'static> = Sample { major: Version::JAVA_5, ..SAMPLE };
const CONSTRUCTOR: Sample<'static> = Sample { method_access: 0, name: "<init>", descriptor: "()V", ..SAMPLE };

fn verify(class: &ClassFile<'_>) -> (Result<(), VerifyError<String>>, Vec<String>) {
    verify_with(class, |name| jdk().find_class(name).unwrap().map(|(_, bytes)| bytes))
}

fn verdict(sample: Sample<'_>) -> String {
    match verify(&ClassFile::parse_checked(&sample.bytes(), 61, false).unwrap()).0 {
        Ok(()) => ACCEPTED.into(),
        Err(VerifyError::Rejected(rejection)) => rejection.message,
        Err(VerifyError::Load(name)) => format!("Missing {name}"),
    }
}

#[track_caller]
fn expect(sample: Sample<'_>, phrase: &str) {
    let verdict = verdict(sample);
    assert!(verdict.starts_with(phrase), "version {} of {}: {verdict}", sample.major, sample.code);
}

#[track_caller]
fn expect_of_both(sample: Sample<'_>, phrase: &str) {
    expect(sample, phrase);
    expect(Sample { major: OLD.major, ..sample }, phrase);
}

#[test]
fn a_rejection_names_its_place_and_cause() {
    let expected = "Bad type on operand stack\nException Details:\n  Location:\n    Sample.run(I)I @1: ireturn\n  \
                    Reason:\n    Type float is not assignable to integer";
    assert_eq!(verdict(Sample { code: "fconst_0 ireturn", ..SAMPLE }), expected);
}

#[test]
fn both_algorithms_apply_the_rules() {
    for (code, phrase) in [
        ("lconst_0 iload_0 dup_x2 pop pop2 ireturn", ACCEPTED),
        ("pop iload_0 ireturn", "Operand stack underflow"),
        ("lconst_0 dup2 iload_0 ireturn", "Operand stack overflow"),
        ("lconst_0 pop ireturn", BAD_OPERAND),
        ("lconst_0 iload_0 swap ireturn", BAD_OPERAND),
        ("iload_1 ireturn", "Bad local variable type"),
        ("lconst_0 lstore_1 iload_0 istore_2 lload_1 l2i ireturn", "Bad local variable type"),
        ("lconst_0 lstore_3 iload_0 ireturn", "Illegal local variable number"),
        ("return", "Method expects a return value"),
        ("aconst_null areturn", "Bad return type"),
        ("iload_0 newarray 4 iload_0 baload ireturn", ACCEPTED),
        ("iload_0 newarray 10 iload_0 aaload athrow", BAD_OPERAND),
        ("iload_0 iload_0 multianewarray [I 2 arraylength ireturn", "Illegal dimension in multianewarray"),
        ("new Sample invokevirtual Sample.size:()I ireturn", BAD_OPERAND),
        ("new Sample invokespecial java/lang/Object.<init>:()V iload_0 ireturn", "Call to wrong <init> method"),
        ("invokestatic Sample.f:I ireturn", "Illegal type at constant pool entry"),
        ("aconst_null checkcast Absent athrow", "Missing Absent"),
    ] {
        expect_of_both(Sample { code, ..SAMPLE }, phrase);
    }
}

#[test]
fn references_are_assignable_as_the_specification_says() {
    for (from, to, phrase) in [
        ("java/lang/Integer", "Ljava/lang/Number;", ACCEPTED),
        ("java/lang/Number", "Ljava/lang/Integer;", "Bad return type"),
        ("Absent", "Ljava/lang/Runnable;", ACCEPTED),
        ("[[LAbsent;", "[Ljava/io/Serializable;", ACCEPTED),
        ("[LAbsent;", "Ljava/lang/Runnable;", "Bad return type"),
        ("[I", "[Ljava/lang/Object;", "Bad return type"),
        ("[B", "[Z", "Bad return type"),
    ] {
        let (descriptor, code) = (format!("(){to}"), format!("aconst_null checkcast {from} areturn"));
        expect_of_both(Sample { descriptor: &descriptor, code: &code, ..SAMPLE }, phrase);
    }
}

#[test]
fn only_the_classes_that_matter_are_loaded() {
    let code = "aconst_null checkcast A putstatic B.f:Ljava/lang/Runnable; invokestatic C.get:()LD; areturn";
    let bytes = Sample { descriptor: "()LD;", code, ..SAMPLE }.bytes();
    let loaded = ["java/lang/Object", "java/lang/Runnable"].map(String::from);
    assert_eq!(verify(&ClassFile::parse(&bytes).unwrap()), (Ok(()), loaded.into()));
}

#[test]
fn protected_members_need_a_receiver_of_the_current_class() {
    for (receiver, phrase) in [("Sample", ACCEPTED), ("[I", ACCEPTED), ("java/lang/String", "Bad access to protected")]
    {
        let clone = "java/lang/Object.clone:()Ljava/lang/Object;";
        let code = format!("aconst_null checkcast {receiver} invokevirtual {clone} iload_0 ireturn");
        expect_of_both(Sample { code: &code, ..SAMPLE }, phrase);
    }
}

#[test]
fn a_constructor_initialises_its_object() {
    let code = "aload_0 invokespecial java/lang/Object.<init>:()V return";
    expect_of_both(Sample { code, ..CONSTRUCTOR }, ACCEPTED);
    expect_of_both(Sample { code: "return", ..CONSTRUCTOR }, "Constructor must call super() or this()");
    expect_of_both(Sample { code, superclass: "java/lang/Number", ..CONSTRUCTOR }, "Bad <init> method call");
    expect_of_both(Sample { code: "aload_0 iconst_0 putfield Sample.undeclared:I return", ..CONSTRUCTOR }, BAD_OPERAND);

    // A handler can't try the superclass's constructor again.
    let code = format!("{code} {code}");
    let code_attributes = &[("StackMapTable", "+1 69 7 java/lang/Throwable")];
    let retry = Sample { code: &code, handlers: &[[0, 4, 5]], code_attributes, ..CONSTRUCTOR };
    expect(retry, "Stack map does not match the one at exception handler 5");
    expect(Sample { major: OLD.major, ..retry }, "Bad local variable type");
}

#[test]
fn type_checking_holds_the_code_to_its_stack_map() {
    let branch = Sample { code: "iload_0 ifeq +3 iload_0 ireturn", ..SAMPLE };
    // In version 50, inference overrules a stale table, but not a damaged one.
    for (table, phrase, phrase_in_50) in [
        ("+1 4", ACCEPTED, ACCEPTED),
        ("+0", "Expecting a stackmap frame at branch target 4", ACCEPTED),
        ("+1 2", "StackMapTable error: bad offset", ACCEPTED),
        ("+1 252 +4 1", "Inconsistent stackmap frames at branch target 4", ACCEPTED),
        ("+1 250 +4", "Bad local variable type", ACCEPTED),
        ("+1 249 +4", "StackMapTable format error: bad chop", ACCEPTED),
        ("+1 68 8 +0", "StackMapTable format error: bad offset for Uninitialized", ACCEPTED),
        ("+1 68 9", "StackMapTable format error: bad verification type", "StackMapTable format error"),
    ] {
        let sample = Sample { code_attributes: &[("StackMapTable", table)], ..branch };
        expect(sample, phrase);
        expect(Sample { major: Version::JAVA_6, ..sample }, phrase_in_50);
    }
    expect(Sample { code: "iload_0 ireturn nop", ..SAMPLE }, "Expecting a stack map frame");
    expect(Sample { code: "nop", ..SAMPLE }, "Control flow falls through code end");
    expect(Sample { code: "jsr +3 iload_0 ireturn", ..SAMPLE }, "Bad instruction");
}

#[test]
fn inference_merges_paths() {
    let either = |class: &str| {
        let paths = "aconst_null checkcast java/lang/Long iload_0 ifeq +6 checkcast java/lang/Integer";
        format!("{paths} invokevirtual {class}.intValue:()I ireturn")
    };
    for (code, phrase) in [
        (either("java/lang/Number").as_str(), ACCEPTED),
        (&either("java/lang/Long"), BAD_OPERAND),
        ("iload_0 ifeq +4 iconst_0 iload_0 ireturn", "Inconsistent stack height"),
        ("iload_0 iload_0 ifeq +4 i2f iload_0 ireturn", "Mismatched stack types"),
        ("iload_0 fconst_0 fstore_0 ifeq -3 iconst_0 ireturn", "Bad local variable type"),
        ("goto +1", "Illegal target of jump or branch"),
        ("nop", "Falling off the end of the code"),
        ("iload_0 ireturn pop", ACCEPTED),
        ("iload_0 ireturn iload 9", "Illegal local variable number"),
    ] {
        expect(Sample { code, ..OLD }, phrase);
    }
}

#[test]
fn a_subroutine_leaves_untouched_locals_to_each_caller() {
    let callers = "jsr +14 iload_0 i2f fstore_0 jsr +8 fload_0 f2i nop nop ireturn";
    for (subroutine, phrase) in [
        ("astore_1 ret 1", ACCEPTED),
        ("astore_1 iconst_0 istore_0 ret 1", "Bad local variable type"),
        ("astore_1 aload_1 athrow", "Bad local variable type"),
        ("astore_1 ret 2", "Register 2 does not contain return address"),
        ("astore_1 jsr -1 ret 1", "Recursive call to jsr entry"),
        ("astore_1 iconst_0 ifeq +5 ret 1 ret 1", "Multiple returns to single jsr"),
    ] {
        expect(Sample { code: &format!("{callers} {subroutine}"), ..OLD }, phrase);
    }
    expect(Sample { code: "jsr +5 ret 1 astore_1 ret 1", ..OLD }, "Illegal return from subroutine");
}

#[test]
fn a_method_with_too_many_wide_frames_is_refused() {
    let code = format!("iload_0 wide istore +65000 {} iload_0 ireturn", "goto +3 ".repeat(600));
    expect(Sample { max_locals: u16::MAX, code: &code, ..OLD }, "Method is too complex to verify");
}

#[test]
fn the_jdk_verifies() {
    for bytes in jdk_classes(10) {
        assert_eq!(verify(&ClassFile::parse_checked(&bytes, u16::MAX, true).unwrap()).0, Ok(()));
    }
}

#[test]
fn damaged_classes_get_a_verdict() {
    let (mut random, mut rejected) = (fastrand::Rng::with_seed(2), 0);
    for original in jdk_classes(50).iter().cycle().take(10_000) {
        let mut bytes = damage(original, &mut random);
        if random.bool() {
            bytes[7] = OLD.major as u8;
        }
        if let Ok(class) = ClassFile::parse_checked(&bytes, u16::MAX, true) {
            rejected += usize::from(matches!(verify(&class).0, Err(VerifyError::Rejected(_))));
        }
    }
    assert!(rejected > 100);
}

#[test]
fn an_array_for_a_missing_class_is_not_verified_again_by_inference() {
    let bytes = Sample { major: 50, descriptor: "([I)LAbsent;", code: "aload_0 areturn", ..SAMPLE }.bytes();
    assert_eq!(verify(&ClassFile::parse(&bytes).unwrap()).0, Err(VerifyError::Load("Absent".into())));
}
