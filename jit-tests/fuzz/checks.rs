//! What must hold for any bytes. Each check panics if it doesn't, and returns whether the input got past the first refusal.
//! `cargo test` runs them on seeded mutations, and `jit-tests/fuzz/run` under libFuzzer.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bromo::bytecode::verifier::{Hierarchy, verify};
use bromo::bytecode::{self, HeldReferences, Liveness, MethodSource, Op, RegisterCode, Translator};
use bromo::classfile::instruction::instructions;
use bromo::classfile::{ClassFile, Jimage, MemberRef, describe_instruction};
use bromo::heap::Sizes;
use bromo::launcher::{self, Jdk};

const NEWEST_VERSION: u16 = 69;

fn checked(bytes: &[u8]) -> Option<ClassFile<'_>> {
    ClassFile::parse_checked(bytes, NEWEST_VERSION, true).ok()
}

/// Every view of a file that parses can be read, and in one that passes the format check, every constant is whole.
pub fn class_file(bytes: &[u8]) -> bool {
    let Ok(class) = ClassFile::parse(bytes) else { return false };
    let pool = class.pool();
    let members = class.fields().chain(class.methods()).map(|member| member.attributes);
    for attributes in members.chain([class.attributes()]) {
        let lists =
            [attributes.annotations().count(), attributes.inner_classes().count(), attributes.exceptions().len()];
        assert!(lists.into_iter().chain([attributes.bootstrap_methods().count()]).all(|length| length <= bytes.len()));
        if let Some(code) = attributes.code() {
            assert!(code.local_variables().count() + code.handlers().len() <= bytes.len());
            for (bci, _) in instructions(code.bytecode) {
                assert!(!describe_instruction(pool, code.bytecode, bci).is_empty());
                _ = code.line_at(bci);
            }
        }
    }
    let is_whole = (0..pool.len() as u16).all(|index| pool.tag(index).is_some() == pool.get(index).is_some());
    assert!(is_whole || checked(bytes).is_none());
    true
}

/// A world in which every class exists, and all but `Object` are interfaces. It lets the most code through.
struct Interfaces(Vec<Vec<u8>>);

impl Hierarchy for Interfaces {
    type Class = usize;
    type Error = ();

    fn current(&self) -> usize {
        1
    }

    fn load(&mut self, name: &[u8]) -> Result<usize, ()> {
        Ok(self.0.iter().position(|known| known == name).unwrap_or_else(|| {
            self.0.push(name.into());
            self.0.len() - 1
        }))
    }

    fn name(&self, class: usize) -> &[u8] {
        &self.0[class]
    }

    fn superclass(&self, class: usize) -> Option<usize> {
        (class != 0).then_some(0)
    }

    fn is_interface(&self, class: usize) -> bool {
        class != 0
    }

    fn is_protected_elsewhere(&self, _: usize, _: &MemberRef<'_>) -> bool {
        false
    }
}

fn verifies(class: &ClassFile) -> bool {
    verify(class, &mut Interfaces(vec![b"java/lang/Object".into(), class.name().into()])).is_ok()
}

/// The verifier reaches a verdict.
pub fn verifier(bytes: &[u8]) -> bool {
    checked(bytes).is_some_and(|class| verifies(&class))
}

/// Any method translates, as under `-Xverify:none`. One that verifies is never malformed, and reads no slot before writing it.
pub fn translator(bytes: &[u8]) -> bool {
    let Some(class) = checked(bytes) else { return false };
    let (is_verified, mut translator) = (verifies(&class), Translator::default());
    for method in class.methods() {
        let code = translator.translate(&MethodSource::of(&class, method));
        if is_verified {
            check_register_code(&code);
        }
    }
    is_verified
}

fn check_register_code(code: &RegisterCode) {
    for instruction in code.instructions {
        let read = code.inputs(instruction).iter().filter_map(|input| input.slot());
        assert!(read.chain(instruction.defined().map(|it| it.1)).all(|slot| usize::from(slot) < code.slot_count));
        assert_ne!(instruction.op, Op::Fail(bytecode::Failure::Malformed));
    }
    let (liveness, _) = (Liveness::compute(code), HeldReferences::compute(code));
    let at_entry = bytecode::kinds_at(code, Liveness::new(code, &liveness), 0);
    assert!(at_entry.into_iter().all(|(slot, kind)| code.parameters.get(usize::from(slot)) == Some(&kind)));
}

/// Whatever an image lists can be looked up and read, or is refused.
pub fn jimage(bytes: &[u8]) -> bool {
    let Ok(image) = Jimage::new(bytes) else { return false };
    assert!(image.packages().count().max(image.modules().count()) <= bytes.len());
    let found = image.resources().take(16).filter(|resource| {
        image.read(resource).is_ok()
            && matches!(image.find_class(&[resource.parent, b"/", resource.base].concat()), Ok(Some(_)))
    });
    found.count() > 0
}

/// The arguments are the input's lines up to the first blank one, and the rest is the file `@arguments`. They make a launch,
/// or an error with a message.
pub fn command_line(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (line, file) = bytes.split_at(bytes.windows(2).position(|pair| pair == b"\n\n").unwrap_or(bytes.len()));
    // With no slash in it, a path can't lead to a device.
    let harmless = |text: &[u8]| Vec::from_iter(text.iter().copied().filter(|&byte| byte != b'/'));
    std::fs::write(folder.path().join("arguments"), harmless(file)).unwrap();
    let argument = |word: &[u8]| match word.strip_prefix(b"@") {
        Some(name) => ["@".as_ref(), folder.path().join(OsStr::from_bytes(name)).as_os_str()].into_iter().collect(),
        None => OsStr::from_bytes(word).to_owned(),
    };
    let arguments = harmless(line).split(|&byte| byte == b'\n' || byte == 0).map(argument).collect();
    let mut jdk = Jdk::default();
    jdk.release = 17;
    let sized = launcher::flags_of(arguments, jdk).map(|flags| Sizes::new(&flags).map_err(|it| it.to_string()));
    sized.map_err(|error| error.to_string()).flatten().inspect_err(|message| assert!(!message.is_empty())).is_ok()
}
