//! The class path as the launcher sees it: `lib/*` is expanded here, and the file of `-jar` must look like a jar.

#![forbid(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::error::LaunchError;

/// Replaces each entry that is `*`, or ends in `/*`, with the folder's jars, if it has any.
pub(super) fn expand(path: &OsStr) -> OsString {
    let mut entries = Vec::new();
    for entry in path.as_bytes().split(|&byte| byte == b':') {
        let folder = entry.strip_suffix(b"*").filter(|folder| folder.is_empty() || folder.ends_with(b"/"));
        match folder.map(|folder| jars_in(OsStr::from_bytes(folder).as_ref())) {
            Some(jars) if !jars.is_empty() => entries.extend(jars),
            _ => entries.push(OsStr::from_bytes(entry).to_owned()),
        }
    }
    entries.join(":".as_ref())
}

/// In the file system's order, as `java` has them: where two jars hold one class, the same one wins.
fn jars_in(folder: &Path) -> Vec<OsString> {
    let names = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten().map(|file| file.file_name());
    let is_jar = |name: &[u8]| (name.ends_with(b".jar") || name.ends_with(b".JAR")) && !name.contains(&b':');
    names.filter(|name| is_jar(name.as_bytes())).map(|name| folder.join(name).into()).collect()
}

/// Tells a missing or truncated jar apart, which the class library would report as "an unexpected error".
pub(super) fn check_jar(path: &Path) -> Result<(), LaunchError> {
    let file = File::open(path).map_err(|_| LaunchError::MissingJar(path.into()))?;
    if ends_like_a_zip(&file).unwrap_or(false) { Ok(()) } else { Err(LaunchError::DamagedJar(path.into())) }
}

/// A zip file ends in a record of 22 bytes, followed by a comment that is nearly always empty.
fn ends_like_a_zip(file: &File) -> io::Result<bool> {
    const END_RECORD_SIZE: u64 = 22;
    let size = file.metadata()?.len();
    for comment_size in [0, u16::MAX] {
        let mut tail = vec![0; size.min(END_RECORD_SIZE + u64::from(comment_size)) as usize];
        let start = size - tail.len() as u64;
        file.read_exact_at(&mut tail, start)?;
        if tail.windows(END_RECORD_SIZE as usize).any(|record| record.starts_with(b"PK\x05\x06")) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_the_jars_of_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["é b.jar", "notes.zip", "c:d.jar"] {
            File::create(folder.path().join(name)).unwrap();
        }
        let lib = folder.path().display();
        let expanded = expand(format!("a::{lib}/*:{lib}/none/*:{lib}/é*").as_ref());
        assert_eq!(expanded, *format!("a::{lib}/é b.jar:{lib}/none/*:{lib}/é*"));
    }

    #[test]
    fn a_jar_may_have_a_script_in_front_and_a_comment_behind() {
        let folder = tempfile::tempdir().unwrap();
        let jar = folder.path().join("app.jar");
        assert!(matches!(check_jar(&jar), Err(LaunchError::MissingJar(_))));
        assert!(matches!(check_jar(folder.path()), Err(LaunchError::DamagedJar(_))));
        let whole = [&b"#!/bin/sh\nPK\x05\x06"[..], &[0; 16], b"\x07\0comment"].concat();
        fs::write(&jar, &whole).unwrap();
        assert!(check_jar(&jar).is_ok());
        fs::write(&jar, &whole[..20]).unwrap();
        assert!(matches!(check_jar(&jar), Err(LaunchError::DamagedJar(_))));
    }
}
