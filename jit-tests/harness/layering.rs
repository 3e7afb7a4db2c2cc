//! Checks that the source tree is in layers. A module uses only those that `src/lib.rs` lists before it, and within a module
//! no folders use each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use libtest_mimic::Failed;

use crate::files_under;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The paths from `crate` or `super` in a module's text, each from the crate's root and as far as it is written out.
fn paths_in(text: &str, module: &[String]) -> Vec<Vec<String>> {
    let code = text.lines().take_while(|line| *line != "mod tests {").flat_map(|line| line.split("//").next());
    let code = code.collect::<Vec<_>>().join(" ");
    let mut paths = Vec::new();
    for word in code.split(|it: char| !(it.is_alphanumeric() || "_:".contains(it))) {
        let names = Vec::from_iter(word.split("::").filter(|name| !name.is_empty()).map(str::to_owned));
        let steps_up = names.iter().take_while(|name| *name == "super").count();
        let path = match names.first() {
            Some(first) if first == "crate" => names[1..].to_vec(),
            _ if steps_up > 0 => [&module[..module.len().saturating_sub(steps_up)], &names[steps_up..]].concat(),
            _ => continue,
        };
        // A word that ends in `::` is followed by a list in braces.
        let list = &code[word.as_ptr().addr() - code.as_ptr().addr() + word.len()..];
        let members = list.strip_prefix('{').and_then(|list| list.split('}').next()).unwrap_or_default().split(',');
        paths.extend(
            members.map(|member| [path.clone(), member.trim().split("::").map(str::to_owned).collect()].concat()),
        );
    }
    paths
}

pub fn check() -> Result<(), Failed> {
    let root = fs::read_to_string(format!("{SOURCES}/lib.rs"))?;
    let layers = Vec::from_iter(root.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')));
    let height = |path: &[String]| layers.iter().position(|layer| layer == &path[0]);
    let folder = |path: &[String]| Some(path.get(..2)?.join("/")).filter(|it| Path::new(SOURCES).join(it).is_dir());
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for file in files_under(SOURCES.as_ref())?.iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let name = file.strip_prefix(SOURCES)?.with_extension("").display().to_string();
        let module = Vec::from_iter(name.split('/').filter(|name| *name != "mod").map(str::to_owned));
        for path in paths_in(&fs::read_to_string(file)?, &module) {
            if height(&path) > height(&module) {
                return Err(format!("src/{name}.rs uses {}, which lies above it", path[0]).into());
            }
            if let Some((user, used)) = folder(&module).zip(folder(&path)).filter(|(user, used)| user != used) {
                uses.entry(user).or_default().insert(used);
            }
        }
    }
    while let Some(lowest) = uses.keys().find(|user| uses[*user].iter().all(|used| !uses.contains_key(used))).cloned() {
        uses.remove(&lowest);
    }
    if uses.is_empty() { Ok(()) } else { Err(format!("there is a circle among these folders: {uses:#?}").into()) }
}
