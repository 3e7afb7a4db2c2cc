//! The stored classes of one source file, and the rule for when they are what javac would make now.
//!
//! Their key is the source's text and name, the options, and the key of the boot image. Javac could also read other files
//! from the working directory and the source's folder, but only ones that the text leads to by name. So the classes are kept
//! and used only while those folders have nothing whose name is a word of the text.

#![forbid(unsafe_code)]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::folder::{self, Entry, identity};

/// What javac made of a source file.
#[derive(Debug, PartialEq)]
pub struct Compiled {
    /// The classes that the source launcher looks for `main` in.
    pub candidates: Vec<String>,
    /// Binary names, and class files.
    pub classes: Vec<(String, Vec<u8>)>,
}

pub struct Source {
    path: PathBuf,
    identity: String,
    text: Vec<u8>,
    /// The rest of the key.
    context: Vec<u8>,
    entry: Entry,
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl Source {
    /// `None` for a file whose classes cannot be kept.
    pub fn read(cache: &Path, path: &Path, context: &[u8]) -> Option<Source> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        // The launcher would cancel `link/..`, where the system follows the link.
        let mut inner = path.components().skip_while(|part| !matches!(part, Component::Normal(_)));
        let text =
            fs::read(path).ok().filter(|text| is_plain(text) && inner.all(|part| part != Component::ParentDir))?;
        let place = checksum(std::path::absolute(path).ok()?.as_os_str().as_encoded_bytes());
        let entry = Entry::at(cache.join(format!("source-{:016x}", place ^ checksum(context))));
        let context = [context, path.file_name()?.as_encoded_bytes()].concat();
        Some(Source { path: path.to_owned(), identity: identity(&metadata), text, context, entry })
    }

    pub fn load(&self) -> Option<Compiled> {
        let (mut file, mut bytes) = (File::open(self.entry.contents()).ok()?, Vec::new());
        file.metadata().ok().filter(folder::is_private)?;
        file.read_to_end(&mut bytes).ok()?;
        let (_, mut rest) = bytes.split_first_chunk().filter(|(sum, rest)| **sum == checksum(rest).to_ne_bytes())?;
        let mut parts = std::iter::from_fn(|| {
            let length = u64::from_ne_bytes(*rest.split_off(..size_of::<u64>())?.first_chunk()?);
            rest.split_off(..length as usize)
        });
        (parts.next()? == self.context && parts.next()? == self.text).then_some(())?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let candidates = text(parts.next()?).split(' ').map(String::from).collect();
        let classes = std::iter::from_fn(|| Some((text(parts.next()?), parts.next()?.to_vec()))).collect();
        Some(Compiled { candidates, classes }).filter(|compiled| self.stands_alone(compiled))
    }

    /// Keeps the classes, unless they may have come from anything but the text that was read.
    pub fn store(&self, compiled: &Compiled) -> io::Result<()> {
        if identity(&fs::metadata(&self.path)?) != self.identity || !self.stands_alone(compiled) {
            return Ok(());
        }
        let candidates = compiled.candidates.join(" ");
        let classes = compiled.classes.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        let parts = [&self.context, &self.text, candidates.as_bytes()].into_iter().chain(classes);
        let bytes: Vec<u8> = parts.flat_map(|part| [&(part.len() as u64).to_ne_bytes(), part].concat()).collect();
        folder::make_private(&self.entry.folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.entry.folder)?;
        draft.write_all(&[&checksum(&bytes).to_ne_bytes(), &*bytes].concat())?;
        draft.persist(self.entry.contents())?;
        folder::evict_for(&self.entry)
    }

    fn stands_alone(&self, compiled: &Compiled) -> bool {
        let has_nothing_named = |folder: &Path, own: Option<&OsStr>| {
            fs::read_dir(folder).is_ok_and(|mut files| {
                files.all(|file| {
                    let name = file.map(|file| file.file_name());
                    name.is_ok_and(|name| Some(&*name) == own || !may_be_read(&name, &self.text, compiled))
                })
            })
        };
        let here = Path::new(".");
        match self.path.parent().filter(|&folder| folder != "" && folder != here) {
            Some(folder) => {
                let is_here = fs::canonicalize(folder).ok() == fs::canonicalize(here).ok();
                has_nothing_named(folder, self.path.file_name()) && (is_here || has_nothing_named(here, None))
            }
            None => has_nothing_named(here, self.path.file_name()),
        }
    }
}

/// Whether the text is in no package, and spells no ASCII character as an escape.
fn is_plain(text: &[u8]) -> bool {
    let hides_ascii = |five: &[u8]| matches!(five, [b'\\', b'u', b'u', ..] | [b'\\', b'u', b'0', b'0', b'0'..=b'7']);
    !has_word(text, b"package") && !text.windows(5).any(hides_ascii)
}

/// Whether `word` could start a name in the text. Control characters, which Java ignores in a name, could hide any word.
fn has_word(text: &[u8], word: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_at = |start: usize| {
        let (before, after) = (text[..start].last(), text.get(start + word.len()));
        text[start..].starts_with(word)
            && !before.is_some_and(|it| is_letter(it) || *it == b'.')
            && !after.is_some_and(is_letter)
    };
    (0..text.len()).any(|start| is_at(start) || text[start].is_ascii_control() && !text[start].is_ascii_whitespace())
}

/// Whether javac may read the file or folder of this name when it compiles the text.
fn may_be_read(name: &OsStr, text: &[u8], compiled: &Compiled) -> bool {
    let name = name.as_encoded_bytes();
    let stem = name.strip_suffix(b".class").or_else(|| name.strip_suffix(b".java")).unwrap_or(name);
    let outer = stem.split(|&byte| byte == b'$').next().unwrap_or(stem);
    let is_compiled = || compiled.classes.iter().any(|(class, _)| class.as_bytes() == outer);
    match stem {
        b"META-INF" | b"module-info" | b"package-info" => true,
        _ if stem.contains(&b'.') || name.ends_with(b".class") && is_compiled() => false,
        _ if !stem.is_ascii() => !text.is_ascii() || text.windows(2).any(|two| two == b"\\u"),
        _ => outer.is_empty() || has_word(text, outer),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_text_names_may_be_read() {
        let text = b"import lib.Tool; class Main { Helper.Inner x; { System.out.println(1); } }";
        let compiled = Compiled { candidates: vec![], classes: vec![("Main".into(), vec![])] };
        let may_read = |name: &str| may_be_read(name.as_ref(), text, &compiled);
        for name in ["lib", "Helper.java", "Helper$Inner.class", "System.class", "Main.java", "module-info.java"] {
            assert!(may_read(name), "{name}");
        }
        for name in ["out", "Help.java", "Tool.class", "Main.class", "Main$1.class", "Main.txt", ".git", "é"] {
            assert!(!may_read(name), "{name}");
        }
    }

    #[test]
    fn escapes_and_packages_are_not_plain() {
        assert!(is_plain(b"class A { String s = \"\\u00e9\\n\"; }\r\n"));
        for text in ["package a;", "class A { \\u0042 b; }", "class A { \\uu0042 b; }", "class A { B\0c b; }"] {
            assert!(!is_plain(text.as_bytes()), "{text}");
        }
    }
}
