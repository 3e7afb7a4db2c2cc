//! The source lines, bytecode and machine code of the hottest methods, each line with its samples.

#![forbid(unsafe_code)]

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::profile::{Compilation, MethodRecord, Profile};
use super::sources::Sources;
use crate::classfile::instruction::instructions;
use crate::classfile::{describe_instruction, modified_utf8};
use crate::jit::listing::machine_code;
use crate::method_area::{CompiledMethod, code_cache};

const MOST_METHODS: usize = 40;
/// For each method, of the compilations that it is part of.
const MOST_VERSIONS: usize = 4;
/// Shown before a method's first statement, where its signature is.
const CONTEXT_LINES: usize = 2;

pub(super) fn of_hottest(profile: &Profile, sources: &Sources) -> Value {
    let total = |&index: &usize| profile.methods[index].samples.iter().sum::<u32>();
    let mut hottest: Vec<usize> = (0..profile.methods.len()).filter(|index| total(index) > 0).collect();
    hottest.sort_by_key(|index| Reverse(total(index)));
    hottest.truncate(MOST_METHODS);

    let installed: BTreeMap<u32, _> = code_cache::methods().into_iter().map(|code| (code.id, code)).collect();
    let mut shown = BTreeSet::new();
    let methods = Vec::from_iter(hottest.into_iter().map(|index| {
        let mut versions = versions_of(index, profile);
        versions.retain(|id| installed.contains_key(id));
        versions.truncate(MOST_VERSIONS);
        shown.extend(versions.iter().copied());
        json!({ "method": index, "versions": versions, "text": text_of(&profile.methods[index], sources) })
    }));
    let codes = shown.into_iter().map(|id| (id, code_of(installed[&id], &profile.compilations[&id])));
    json!({ "methods": methods, "codes": BTreeMap::from_iter(codes) })
}

/// The ids of a method's own compilations, and of those that inline it and have samples in it. The hottest come first.
fn versions_of(method: usize, profile: &Profile) -> Vec<u32> {
    let mut versions = Vec::new();
    for (&id, compilation) in &profile.compilations {
        let own = compilation.samples_by_offset.iter().filter(|&(&offset, _)| compilation.method_at(offset) == method);
        let samples: u32 = own.map(|(_, count)| count).sum();
        versions.extend((samples > 0 || compilation.scopes[0].0 == method).then_some((samples, id)));
    }
    versions.sort();
    versions.into_iter().rev().map(|(_, id)| id).collect()
}

/// `None` for a native method, and for one that has been unloaded.
fn text_of(record: &MethodRecord, sources: &Sources) -> Option<Value> {
    let (class, code) = (record.loaded?.class(), record.loaded?.attributes().code()?);
    let bytecode = Vec::from_iter(instructions(code.bytecode).map(|(bci, _)| {
        let samples = record.samples_by_bci.get(&(bci as u16)).copied().unwrap_or(0);
        (bci, describe_instruction(class.pool(), code.bytecode, bci), samples, code.line_at(bci))
    }));
    let file = class.attributes().source_file().map(modified_utf8::to_string);
    let lines = || bytecode.iter().filter_map(|&(.., line)| line).map(usize::from);
    let source = lines().min().zip(lines().max()).and_then(|(first, last)| {
        let (text, shown) = (sources.text_of(class, file.as_ref()?)?, first.saturating_sub(CONTEXT_LINES)..=last + 1);
        let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(String::from));
        Some(Vec::from_iter(numbered.filter(|(number, _)| shown.contains(number))))
    });
    Some(json!({ "file": file, "source": source, "bytecode": bytecode }))
}

fn code_of(code: &CompiledMethod, compilation: &Compilation) -> Value {
    let mut instructions = machine_code(code).peekable();
    let lines = std::iter::from_fn(|| {
        let (offset, text) = instructions.next()?;
        let end = instructions.peek().map_or(u32::MAX, |&(next, _)| next);
        let samples: u32 = compilation.samples_by_offset.range(offset..end).map(|(_, count)| count).sum();
        Some((offset, text, samples, compilation.origin_of(offset)))
    });
    json!({ "scopes": compilation.scopes, "lines": Vec::from_iter(lines) })
}
