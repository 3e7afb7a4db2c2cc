//! Bromo's Java home: a mirror of the JDK, made of links, that has Bromo for every command and no HotSpot.
//!
//! It is each program's `java.home`, so that the VMs that a program starts are Bromo too. Its name is a hash of all
//! that it depends on, and it appears by one rename, so a mirror that exists is complete and current.

#![forbid(unsafe_code)]

use std::ffi::OsStr;
use std::hash::BuildHasher;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::error::LaunchError;
use super::is_jdk_command;
use super::jdk::{Jdk, MIRRORED_JDK};
use crate::image::cache_folder;

/// The parts of `lib` that are HotSpot, or that start it.
const HOTSPOT: [&str; 8] = ["server", "client", "minimal", "zero", "jvm.cfg", "jvm.cfg-default", "libjli.so", "jexec"];

/// The mirror of `jdk`, made now if this is its first use.
pub(super) fn ensure(jdk: &Jdk) -> Result<PathBuf, LaunchError> {
    match &jdk.started_from {
        Some(mirror) => Ok(mirror.clone()),
        None => {
            cache_folder().and_then(|cache| ensure_in(&cache, jdk, &env::current_exe()?)).map_err(LaunchError::Home)
        }
    }
}

fn ensure_in(cache: &Path, jdk: &Jdk, bromo: &Path) -> io::Result<PathBuf> {
    let key = rustc_hash::FxBuildHasher.hash_one((&jdk.home, &jdk.description, bromo));
    let mirror = cache.join(format!("jdk-{}-{key:016x}", jdk.release));
    let is_complete = || mirror.join("release").exists();
    if !is_complete() {
        let draft = tempfile::tempdir_in(cache)?;
        fill(draft.path(), jdk, bromo)?;
        // The rename fails if another process was faster, and then its mirror serves.
        fs::rename(&draft, &mirror).or_else(|error| if is_complete() { Ok(()) } else { Err(error) })?;
    }
    Ok(mirror)
}

fn fill(mirror: &Path, jdk: &Jdk, bromo: &Path) -> io::Result<()> {
    let link_entries = |folder: &str, target: &dyn Fn(&OsStr, PathBuf) -> Option<PathBuf>| {
        fs::create_dir_all(mirror.join(folder))?;
        fs::read_dir(jdk.home.join(folder))?.try_for_each(|entry| {
            let entry = entry?;
            let name = entry.file_name();
            target(&name, entry.path()).map_or(Ok(()), |target| symlink(target, mirror.join(folder).join(&name)))
        })
    };
    link_entries("", &|name, original| ["bin", "lib", "release"].iter().all(|own| name != *own).then_some(original))?;
    link_entries("lib", &|name, original| HOTSPOT.iter().all(|part| name != *part).then_some(original))?;
    link_entries("bin", &|name, _| is_jdk_command(name.as_ref()).then(|| bromo.to_owned()))?;
    let record = [MIRRORED_JDK.as_bytes(), b"=\"", jdk.home.as_os_str().as_bytes(), b"\"\n"].concat();
    fs::write(mirror.join("release"), [&record[..], &jdk.description].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_has_bromo_for_commands_and_leads_back_to_its_jdk() {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("my jdk é");
        for folder in ["bin/java", "bin/javac", "bin/strange", "lib/server", "lib/security", "conf"] {
            fs::create_dir_all(home.join(folder)).unwrap();
        }
        fs::write(home.join("release"), "JAVA_VERSION=\"21.0.1\"").unwrap();
        let jdk = Jdk::of_command(&home.join("bin/java")).unwrap();
        let (cache, bromo) = (root.path().canonicalize().unwrap().join("cache"), Path::new("/opt/bromo"));

        fs::create_dir(&cache).unwrap();
        let mirror = ensure_in(&cache, &jdk, bromo).unwrap();
        let target = |name| fs::read_link(mirror.join(name)).ok();
        assert_eq!([target("bin/java"), target("bin/javac")], [Some(bromo.into()), Some(bromo.into())]);
        assert_eq!(
            [target("conf"), target("lib/security")],
            [Some(home.join("conf")), Some(home.join("lib/security"))]
        );
        assert_eq!([target("bin/strange"), target("lib/server")], [None, None]);
        assert_eq!(ensure_in(&cache, &jdk, bromo).unwrap(), mirror);
        assert_ne!(ensure_in(&cache, &jdk, "/usr/bin/bromo".as_ref()).unwrap(), mirror);

        let child = Jdk::of_command(&mirror.join("bin/javac")).unwrap();
        assert_eq!((&child.home, child.release), (&home, 21));
        assert_eq!(ensure(&child).unwrap(), mirror);
    }
}
