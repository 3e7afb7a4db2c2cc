//! Class files for tests: the installed JDK's, damaged copies of them, and small ones assembled from text.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use super::{Jimage, Tag, mnemonic};

pub static JDK_MODULES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let on_path = || {
        let java = env::split_paths(&env::var_os("PATH")?).find_map(|dir| dir.join("java").canonicalize().ok())?;
        java.ancestors().nth(2).map(PathBuf::from)
    };
    let home = env::var_os("JAVA_HOME").map(PathBuf::from).or_else(on_path).expect("the tests need a JDK");
    fs::read(home.join("lib/modules")).unwrap()
});

pub fn jdk() -> Jimage<'static> {
    Jimage::new(&JDK_MODULES).unwrap()
}

/// One class in every `step`, from all over the JDK.
pub fn jdk_classes(step: usize) -> Vec<Cow<'static, [u8]>> {
    let jdk = jdk();
    let classes = jdk.resources().filter(|file| file.extension == b"class" && file.base != b"module-info");
    classes.step_by(step).map(|class| jdk.read(&class).unwrap()).collect()
}

/// A copy with up to three bytes changed.
pub fn damage(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    for _ in 0..random.usize(1..=3) {
        let byte = &mut copy[random.usize(..bytes.len())];
        *byte = if random.bool() { random.u8(..) } else { *byte ^ 1 << random.u8(..8) };
    }
    copy
}

/// A class `Sample` with one method.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub major: u16,
    pub superclass: &'a str,
    pub method_access: u16,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub max_locals: u16,
    /// Words: a mnemonic, a byte, `+3` or `-3` for two bytes, or a constant, as `java/lang/String` or `Sample.f:I`.
    pub code: &'a str,
    /// The start, end and handler of entries that catch anything.
    pub handlers: &'a [[u16; 3]],
    /// The attributes of the code, and then of the class: a name, and words for the contents.
    pub code_attributes: &'a [(&'a str, &'a str)],
    pub attributes: &'a [(&'a str, &'a str)],
}

/// `static int run(int)`, with room for four locals and four operands.
pub const SAMPLE: Sample<'static> = Sample {
    major: 61,
    superclass: "java/lang/Object",
    method_access: 0x0009,
    name: "run",
    descriptor: "(I)I",
    max_locals: 4,
    code: "iload_0 ireturn",
    handlers: &[],
    code_attributes: &[],
    attributes: &[],
};

impl Sample<'_> {
    pub fn bytes(self) -> Vec<u8> {
        let mut pool = Pool::default();
        let code = [
            shorts(&[4, self.max_locals]),
            with_length(pool.assemble(self.code)),
            shorts(&[self.handlers.len() as u16]),
            self.handlers.iter().flat_map(|&[start, end, handler]| shorts(&[start, end, handler, 0])).collect(),
            pool.attributes(self.code_attributes),
        ];
        let body = [
            shorts(&[0x0021, pool.class("Sample"), pool.class(self.superclass), 0, 0, 1]),
            shorts(&[self.method_access, pool.utf8(self.name), pool.utf8(self.descriptor), 1, pool.utf8("Code")]),
            with_length(code.concat()),
            pool.attributes(self.attributes),
        ];
        [shorts(&[0xCAFE, 0xBABE, 0, self.major, pool.0.len() as u16 + 1]), pool.0.concat(), body.concat()].concat()
    }
}

fn shorts(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn with_length(bytes: Vec<u8>) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), &bytes[..]].concat()
}

#[derive(Default)]
struct Pool(Vec<Vec<u8>>);

impl Pool {
    fn add(&mut self, tag: Tag, operands: &[u16], text: &str) -> u16 {
        self.0.push([&[tag as u8], &shorts(operands)[..], text.as_bytes()].concat());
        self.0.len() as u16
    }

    fn utf8(&mut self, text: &str) -> u16 {
        self.add(Tag::Utf8, &[text.len() as u16], text)
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.add(Tag::Class, &[name], "")
    }

    fn constant(&mut self, word: &str) -> u16 {
        let Some((class, member)) = word.split_once('.') else { return self.class(word) };
        let (name, descriptor) = member.split_once(':').unwrap();
        let strings = [self.utf8(name), self.utf8(descriptor)];
        let operands = [self.class(class), self.add(Tag::NameAndType, &strings, "")];
        self.add(if descriptor.starts_with('(') { Tag::Method } else { Tag::Field }, &operands, "")
    }

    fn assemble(&mut self, words: &str) -> Vec<u8> {
        let encode = |word: &str| match word.parse::<i32>() {
            Ok(number) if word.starts_with(['+', '-']) => shorts(&[number as u16]),
            Ok(number) => vec![number as u8],
            Err(_) => match (0..=u8::MAX).find(|&opcode| mnemonic(opcode) == word) {
                Some(opcode) => vec![opcode],
                None => shorts(&[self.constant(word)]),
            },
        };
        words.split_whitespace().flat_map(encode).collect()
    }

    fn attributes(&mut self, table: &[(&str, &str)]) -> Vec<u8> {
        let mut bytes = shorts(&[table.len() as u16]);
        for (name, contents) in table {
            bytes.extend([shorts(&[self.utf8(name)]), with_length(self.assemble(contents))].concat());
        }
        bytes
    }
}
