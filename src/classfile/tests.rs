use super::instruction::{BinaryOp, Bytecode, Condition, DecodeError, decode, instructions};
use super::samples::{JDK_MODULES, SAMPLE, Sample, damage, jdk, jdk_classes};
use super::*;

fn refusal(bytes: &[u8]) -> String {
    ClassFile::parse_checked(bytes, 61, false).unwrap_err().message("Sample")
}

#[test]
fn the_image_finds_classes_and_their_modules() {
    let jdk = jdk();
    let (module, bytes) = jdk.find_class(b"java/sql/Date").unwrap().unwrap();
    assert_eq!(module, b"java.sql");
    assert_eq!(ClassFile::parse(&bytes).unwrap().super_name().unwrap(), b"java/util/Date");
    for absent in ["java/lang/Absent", "absent/Object", "Object", "", "/", "java.lang/Object"] {
        assert!(jdk.find_class(absent.as_bytes()).unwrap().is_none(), "{absent}");
    }
    assert!(jdk.modules().any(|module| module == b"java.base"));
    assert!(jdk.packages().any(|(package, module)| package == b"java/lang/invoke" && module == b"java.base"));
}

#[test]
fn a_damaged_image_is_refused() {
    assert_eq!(Jimage::new(b"PK").err(), Some(JimageError::NotAnImage));
    assert_eq!(Jimage::new(&JDK_MODULES[..1000]).err(), Some(JimageError::Damaged));
    let cut_short = Jimage::new(&JDK_MODULES[..2 << 20]).unwrap();
    assert_eq!(cut_short.find_class_in(b"java.sql", b"java/sql/Date"), Err(JimageError::Damaged));
}

#[test]
fn attributes_are_read() {
    let bytes = |name: &str| jdk().find_class(name.as_bytes()).unwrap().unwrap().1;
    let (integer, class) = (bytes("java/lang/Integer"), bytes("java/lang/Class"));
    let (integer, class) = (ClassFile::parse(&integer).unwrap(), ClassFile::parse(&class).unwrap());
    let maximum = integer.fields().find(|field| field.name == b"MAX_VALUE").unwrap();
    assert_eq!(maximum.attributes.constant_value(), Some(Constant::Integer(i32::MAX)));
    assert_eq!(integer.attributes().source_file().unwrap(), b"Integer.java");
    assert!(integer.attributes().inner_classes().any(|inner| inner.simple_name == Some(b"IntegerCache")));
    // One of these annotations has elements to step over.
    let method = class.methods().find(|method| method.name == b"newInstance").unwrap();
    let mut annotations: Vec<_> = method.attributes.annotation_types().collect();
    annotations.sort();
    assert_eq!(annotations, [&b"Ljava/lang/Deprecated;"[..], b"Ljdk/internal/reflect/CallerSensitive;"]);
    assert_eq!(method.attributes.exceptions().len(), 2);
}

#[test]
fn an_attribute_newer_than_its_file_means_nothing() {
    let has_host = |major| {
        let bytes = Sample { major, attributes: &[("NestHost", "Host")], ..SAMPLE }.bytes();
        ClassFile::parse_checked(&bytes, 61, false).unwrap().attributes().nest_host().is_some()
    };
    assert_eq!([54, 55].map(has_host), [false, true]);
}

#[test]
fn a_line_is_that_of_the_nearest_entry_in_any_table() {
    let code_attributes = &[("LineNumberTable", "+1 +3 +30"), ("LineNumberTable", "+1 +1 +10")];
    let bytes = Sample { code: "nop nop nop iload_0 ireturn", code_attributes, ..SAMPLE }.bytes();
    let class = ClassFile::parse(&bytes).unwrap();
    let code = class.methods().next().unwrap().attributes.code().unwrap();
    assert_eq!([0, 1, 2, 3, 4].map(|bci| code.line_at(bci)), [None, Some(10), Some(10), Some(30), Some(30)]);
}

#[test]
fn malformed_classes_are_refused_by_cause() {
    let good = SAMPLE.bytes();
    (0..good.len()).for_each(|length| assert_eq!(refusal(&good[..length]), "Truncated class file"));
    assert_eq!(refusal(&[&good[..], &[0]].concat()), "Extra bytes at the end of class file Sample");
    let (too_deep, too_many) = (format!("({}I)I", "[".repeat(256)), format!("({})I", "J".repeat(128)));
    for (sample, cause) in [
        (Sample { major: 62, ..SAMPLE }, "Sample has been compiled by a more recent version"),
        (Sample { major: 44, ..SAMPLE }, "Sample (class file version 44.0) was compiled with an invalid major"),
        (Sample { superclass: "a//b", ..SAMPLE }, "Illegal class name \"a//b\""),
        (Sample { superclass: "[I", ..SAMPLE }, "Bad superclass name"),
        (Sample { name: "a\0", ..SAMPLE }, "Illegal UTF8 string"),
        (Sample { name: "<run>", ..SAMPLE }, "Illegal method name"),
        (Sample { major: 48, name: "a-b", ..SAMPLE }, "Illegal method name"),
        (Sample { descriptor: "(V)I", ..SAMPLE }, "Method \"run\" in class Sample has illegal signature \"(V)I\""),
        (Sample { descriptor: &too_deep, ..SAMPLE }, "Method \"run\" in class Sample has illegal signature"),
        (Sample { descriptor: &too_many, ..SAMPLE }, "Too many arguments"),
        (Sample { method_access: 0x000B, ..SAMPLE }, "Method run in class Sample has illegal modifiers: 0xB"),
        (Sample { method_access: 0x0100, ..SAMPLE }, "Code attribute in native or abstract methods"),
        (Sample { max_locals: 0, ..SAMPLE }, "Arguments can't fit into locals"),
        (Sample { code: "", ..SAMPLE }, "Invalid method Code length 0"),
        (Sample { handlers: &[[0, 3, 0]], ..SAMPLE }, "Illegal exception table range"),
        (Sample { code_attributes: &[("LineNumberTable", "+1 +2 +1")], ..SAMPLE }, "Invalid pc in LineNumberTable"),
        (Sample { attributes: &[("NestHost", "A 0")], ..SAMPLE }, "Wrong NestHost attribute length 3"),
        (Sample { attributes: &[("NestHost", "A"), ("NestHost", "B")], ..SAMPLE }, "Multiple NestHost attributes"),
        (
            Sample { attributes: &[("NestMembers", "+0"), ("NestHost", "B")], ..SAMPLE },
            "Conflicting NestMembers and NestHost",
        ),
        (Sample { attributes: &[("NestHost", "+0")], ..SAMPLE }, "Nest-host class_info_index 0 has bad constant type"),
        (Sample { attributes: &[("Record", "+1 +1")], ..SAMPLE }, "Truncated class file"),
        (Sample { descriptor: "(La[b;)I", ..SAMPLE }, "Class name is empty or contains illegal character"),
    ] {
        let message = refusal(&sample.bytes());
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn a_damaged_class_that_passes_the_check_reads_whole() {
    let (mut random, mut passed) = (fastrand::Rng::with_seed(1), 0);
    for original in jdk_classes(50).iter().cycle().take(5000) {
        let bytes = damage(original, &mut random);
        let Ok(class) = ClassFile::parse_checked(&bytes, u16::MAX, true) else { continue };
        let pool = class.pool();
        assert!((0..pool.len() as u16).all(|index| pool.tag(index).is_some() == pool.get(index).is_some()));
        for method in class.methods() {
            let is_bodiless = method.access.intersects(AccessFlags::NATIVE | AccessFlags::ABSTRACT);
            assert_eq!(method.attributes.code().is_none(), is_bodiless);
            assert!(method.attributes.exceptions().all(|index| pool.class_name(index).is_some()));
            assert!(method.attributes.annotation_types().count() <= bytes.len());
        }
        passed += 1;
    }
    assert!(passed > 100);
}

#[test]
fn descriptors_are_split_into_types() {
    let descriptor = MethodDescriptor(b"(J[[La)b;Z)[D");
    let names: Vec<_> = descriptor.parameters().map(FieldType::external_name).collect();
    assert_eq!(names, ["long", "a)b[][]", "boolean"]);
    assert_eq!(descriptor.parameter_slots(), 4);
    assert_eq!(descriptor.result(), FieldType { basic: BasicType::Reference, descriptor: b"[D" });
}

#[test]
fn every_unit_survives_modified_utf8() {
    let bytes = modified_utf8::encode(0..=u16::MAX);
    assert!(modified_utf8::is_valid(&bytes, false) && modified_utf8::decode(&bytes).eq(0..=u16::MAX));
    assert_eq!(*modified_utf8::from_str("\0é😀"), *b"\xC0\x80\xC3\xA9\xED\xA0\xBD\xED\xB8\x80");
    assert_eq!(modified_utf8::to_string(b"\xC0\x80\xED\xA0\xBD\xED\xB8\x80\xED\xA0\xBD"), "\0😀\u{FFFD}");
    assert_eq!([false, true].map(|overlong| modified_utf8::is_valid(b"\xC1\x81", overlong)), [false, true]);
}

#[test]
fn instructions_are_normalised_and_printed() {
    let code = "dload_2 wide iinc +300 -2 lushr fcmpg ifnonnull -9 goto_w +0 +5 getfield Sample.f:I \
                tableswitch 0 0 0 +0 +1 -1 -1 +0 +0 +0 +2 -1 -3";
    let bytes = Sample { code, ..SAMPLE }.bytes();
    let class = ClassFile::parse(&bytes).unwrap();
    let code = class.methods().next().unwrap().attributes.code().unwrap().bytecode;
    let expected = [
        Bytecode::Load(Kind::Double, 2),
        Bytecode::Increment(300, -2),
        Bytecode::Binary(BinaryOp::Ushr, Kind::Long),
        Bytecode::Compare(Kind::Float, 1),
        Bytecode::If(Condition::Ne, Kind::Reference, 0),
        Bytecode::Goto(17),
    ];
    assert_eq!(instructions(code).take(6).map(|(_, bytecode)| bytecode).collect::<Vec<_>>(), expected);
    let lines: Vec<_> = instructions(code).map(|(bci, _)| describe_instruction(class.pool(), code, bci)).collect();
    assert_eq!(
        lines.join("; "),
        "dload_2; iinc_w 300, -2; lushr; fcmpg; ifnonnull 0; goto_w 17; getfield Sample.f:I; \
         tableswitch { -1: 22, 0: 17, default: 21 }"
    );
    assert_eq!(decode(&code[..code.len() - 1], 20), Err(DecodeError::Truncated));
    assert_eq!(decode(&[202], 0), Err(DecodeError::BadOpcode(202)));
}
