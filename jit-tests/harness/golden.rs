//! What the templates emit: `golden/NAME.asm` is level 1's listing of the methods of `golden/NAME.java`.
//!
//! A listing is freed of all that depends on the run or the JDK. Labels stand for offsets, so a change to one
//! instruction changes one line.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use bromo_arch::Features;
use libtest_mimic::{Completion, Failed};

use crate::builder::Builder;
use crate::case::Case;
use crate::execute::{self, Expectation, execute};
use crate::{ROOT, files_under};

pub fn read_all() -> Result<Vec<Arc<Case>>, Failed> {
    let mut sources = files_under(&Path::new(ROOT).join("golden"))?;
    sources.retain(|file| file.extension().is_some_and(|it| it == "java"));
    Ok(sources.iter().map(|source| Arc::new(Case::new(source))).collect())
}

pub fn check(case: &Case, builder: &Builder) -> Result<Completion, Failed> {
    if !Features::get().bit_manipulation {
        return Ok(Completion::ignored_with("the listings are for a processor with BMI2"));
    }
    let mut command = execute::command(execute::vm(), &builder.jdk);
    command.args(["-XX:TieredStopAtLevel=1", "-XX:+PrintAssembly", "-cp"]).arg(builder.classes(case)?).arg(&case.class);
    let mut outcome = execute(&mut command, case.timeout)?;
    outcome.require_status(0)?;

    let is_own = |listing: &&str| listing.split([':', '$']).next() == Some(&case.class);
    let mut listings: Vec<_> = outcome.output.split("Compiled method ").filter(is_own).map(normalise).collect();
    listings.sort();
    outcome.output = listings.join("\n");
    if outcome.output.is_empty() {
        return Err(outcome.failure("nothing was compiled"));
    }
    let file = case.source.with_extension("asm");
    if env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(&file, &outcome.output)?;
    }
    let output = fs::read_to_string(&file).unwrap_or_default();
    let advice =
        |it: Failed| format!("{}If it is meant, UPDATE_GOLDEN=1 records it.", it.message().unwrap_or_default());
    Expectation { output, ..Expectation::default() }.check(&outcome).map_err(advice)?;
    Ok(Completion::Completed)
}

fn normalise(listing: &str) -> String {
    let (title, body) = listing.split_once('\n').unwrap_or_default();
    // Sets a jump table's offset apart from the index that it is added to.
    let body = body.replace("+@0x", " + @0x");
    let lines: Vec<_> = body.lines().map(|line| line.trim_start().split_once(' ').unwrap_or_default()).collect();
    let words = lines.iter().flat_map(|(_, rest)| rest.split([' ', '[', ']']));
    let mentioned: BTreeSet<_> = words.filter_map(offset).collect();
    let label = |word: &str| offset(word).map(|it| format!("L{}", mentioned.range(..it).count()));

    let mut text = format!("{}\n", before(title, ", at 0x"));
    let (mut note, mut notes) = ("", String::new());
    for (start, rest) in lines {
        if start == ";" {
            note = rest;
            notes += &format!("    ; {}\n", normalise_note(note));
            continue;
        }
        if offset(start).is_some_and(|it| mentioned.contains(&it)) {
            text += &format!("{}:\n", label(start).unwrap_or_default());
        }
        text += &std::mem::take(&mut notes);
        let instruction = normalise_instruction(rest.trim_start(), note);
        let pieces = instruction.split_inclusive([' ', '[', ']']).map(|piece| {
            let word = piece.trim_end_matches([' ', '[', ']']);
            label(word).map_or(piece.to_owned(), |label| piece.replace(word, &label))
        });
        text += &format!("        {}\n", pieces.collect::<String>());
    }
    text + &notes
}

/// Drops the source line, which for the library's methods depends on the JDK, and the profile.
fn normalise_note(note: &str) -> String {
    let Some((place, rest)) = note.split_once("  @") else { return note.to_owned() };
    let inlined = place.rfind("] ").map_or("", |end| &place[..end + 2]);
    format!("{inlined}@{}", before(rest, "  ("))
}

fn normalise_instruction(instruction: &str, note: &str) -> String {
    // Statics follow the fields of `java.lang.Class`, which depend on the JDK.
    if note.contains("Static(")
        && let Some((start, rest)) = instruction.split_once("+0x")
        && let Some((_, end)) = rest.split_once(']')
    {
        return format!("{start}+<static>]{end}");
    }
    // An interface's bit in the filter of supertypes is a hash.
    if instruction.starts_with("bt ") { format!("{}, <bit>", before(instruction, ",")) } else { instruction.to_owned() }
}

fn offset(word: &str) -> Option<u32> {
    u32::from_str_radix(word.strip_prefix("@0x")?, 16).ok()
}

fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}
