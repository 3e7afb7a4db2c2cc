use crate::bytecode::{
    HeldReferences, Liveness, MethodSource, Op, RegisterCode, Translator, for_each_reference, locals_at,
};
use crate::classfile::instruction::{Bytecode, instructions};
use crate::classfile::samples::{SAMPLE, Sample, jdk_classes};
use crate::classfile::{ClassFile, Kind};

fn steps(code: &RegisterCode) -> impl Iterator<Item = usize> {
    (0..code.instructions.len()).filter(|&index| code.instructions[index].op == Op::Trace)
}

#[test]
fn every_bytecode_has_a_step_that_shows_what_it_loads() {
    let mut translator = Translator::default();
    for bytes in jdk_classes(200) {
        let class = ClassFile::parse(&bytes).unwrap();
        for method in class.methods().filter(|it| it.attributes.code().is_some_and(|code| code.bytecode.len() < 500)) {
            let source = MethodSource { is_traced: true, trusted: true, ..MethodSource::of(&class, method) };
            let code = translator.translate(&source);
            let (liveness, held) = (Liveness::compute(&code), HeldReferences::compute(&code));
            let (liveness, held) = (Liveness::new(&code, &liveness), Some(HeldReferences(&held)));
            for (bci, bytecode) in instructions(source.code.unwrap().bytecode) {
                let step = steps(&code).find(|&step| usize::from(code.instructions[step].bci) == bci).unwrap();
                let (locals, mut updated) = (locals_at(&code, step), Vec::new());
                if let Bytecode::Load(kind, local) = bytecode {
                    assert_eq!(locals[usize::from(local)].map(|local| local.kind()), Some(kind));
                }
                for_each_reference(&code, step, liveness, held, true, |slot| updated.push(Some(slot)));
                let mut references = locals.iter().flatten().filter(|local| local.kind() == Kind::Reference);
                assert!(references.all(|local| updated.contains(&local.slot())));
            }
        }
    }
}

#[test]
fn a_write_cuts_a_long_in_half_and_paths_that_disagree_leave_nothing() {
    for (code, expected) in [
        ("lconst_0 lstore_1 iconst_0 istore_2", [Some(Kind::Int), None, Some(Kind::Int), None]),
        ("iconst_0 istore_2 lconst_0 lstore_1", [Some(Kind::Int), Some(Kind::Long), None, None]),
        ("iload_0 ifeq +5 fconst_0 fstore_0", [None; 4]),
    ] {
        let bytes = Sample { code: &format!("{code} iconst_0 ireturn"), ..SAMPLE }.bytes();
        let (class, mut translator) = (ClassFile::parse(&bytes).unwrap(), Translator::default());
        let traced = translator
            .translate(&MethodSource { is_traced: true, ..MethodSource::of(&class, class.methods().next().unwrap()) });
        let locals = locals_at(&traced, steps(&traced).last().unwrap());
        assert_eq!(Vec::from_iter(locals.iter().map(|local| local.map(|local| local.kind()))), expected, "{code}");
    }
}
