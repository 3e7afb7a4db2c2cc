//! Translation and liveness: on small methods, on random ones against a model, and on the JDK's.

mod liveness;
mod stack_model;
mod tracing;
mod translation;

use super::{MethodSource, RegisterCode, Translator};
use crate::classfile::samples::{Sample, jdk_classes};
use crate::classfile::{ClassFile, Code};

/// The most that a sample's operand stack may hold.
const MAX_STACK: u16 = 8;

fn with_translation<T>(sample: Sample, inspect: impl FnOnce(&RegisterCode) -> T) -> T {
    let bytes = sample.bytes();
    let class = ClassFile::parse(&bytes).unwrap();
    let mut source = MethodSource::of(&class, class.methods().next().unwrap());
    source.code.iter_mut().for_each(|code: &mut Code| code.max_stack = MAX_STACK);
    inspect(&Translator::default().translate(&source))
}

/// Visits the methods that have bytecode in one of every `step` classes, each with a name for messages.
fn for_each_jdk_method(step: usize, mut visit: impl FnMut(&str, &RegisterCode)) {
    let (mut translator, mut count) = (Translator::default(), 0);
    for bytes in jdk_classes(step) {
        let class = ClassFile::parse(&bytes).unwrap();
        for method in class.methods().filter(|method| method.attributes.code().is_some()) {
            let name = [class.name(), b".", method.name, method.descriptor].concat();
            visit(&String::from_utf8_lossy(&name), &translator.translate(&MethodSource::of(&class, method)));
            count += 1;
        }
    }
    assert!(count > 1000, "only {count} methods");
}
