//! Finds the JDK whose class library Bromo runs on. A JDK is a folder with a `release` file.
//!
//! A home made by `bromo home` has such a file too, which names the JDK that it mirrors.

#![forbid(unsafe_code)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

use super::error::LaunchError;
use crate::jdk::release::Release;

/// The key under which a mirror's `release` file records its JDK.
pub(super) const MIRRORED_JDK: &str = "BROMO_JDK";

#[derive(Debug, Default)]
pub struct Jdk {
    /// The canonical path of the JDK itself, never of a mirror.
    pub home: PathBuf,
    /// The feature release: 17, 21 or 25.
    pub release: u32,
    /// The text of the `release` file, which differs between any two builds.
    pub description: Vec<u8>,
    /// The mirror whose command started this process.
    pub(super) started_from: Option<PathBuf>,
}

impl Jdk {
    /// The JDK in `JAVA_HOME`, else the one whose `java` is on `PATH`.
    pub fn find() -> Result<Jdk, LaunchError> {
        match env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            Some(home) => Jdk::at(home.as_ref()),
            None => Jdk::at(&home_of_command("java".as_ref()).ok_or(LaunchError::NoJdk)?),
        }
    }

    /// The JDK for a link to Bromo such as `javac`. A command in a mirror sticks to its JDK, whatever `JAVA_HOME` says.
    pub(super) fn of_command(command: &Path) -> Result<Jdk, LaunchError> {
        let Some(home) = home_of_command(command) else { return Jdk::find() };
        let jdk = Jdk::at(&home)?;
        Ok(Jdk { started_from: (home != jdk.home).then_some(home), ..jdk })
    }

    /// The JDK in the folder `home`, or the one that this folder mirrors.
    pub fn at(home: &Path) -> Result<Jdk, LaunchError> {
        let mut jdk = Jdk::read(home)?;
        if let Some(mirrored) = jdk.field(MIRRORED_JDK) {
            jdk = Jdk::read(mirrored.as_ref())?;
        }
        let version = jdk.field("JAVA_VERSION").ok_or_else(|| LaunchError::NotAJdk(home.into()))?.to_string_lossy();
        let feature = version.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
        match feature.filter(|&number| Release::of(number).is_some()) {
            Some(release) => Ok(Jdk { release, ..jdk }),
            None => Err(LaunchError::UnsupportedJdk { version: version.into_owned(), home: jdk.home }),
        }
    }

    fn read(home: &Path) -> Result<Jdk, LaunchError> {
        let read = |home: PathBuf| Ok(Jdk { description: fs::read(home.join("release"))?, home, ..Jdk::default() });
        fs::canonicalize(home).and_then(read).map_err(|_| LaunchError::NotAJdk(home.into()))
    }

    /// What sets its release apart from the others.
    pub fn traits(&self) -> &'static Release {
        Release::of(self.release).expect("the launcher finds only supported JDKs")
    }

    /// The value of a line `KEY="value"` in the `release` file.
    fn field(&self, key: &str) -> Option<&OsStr> {
        let mut lines = self.description.split(|&byte| byte == b'\n');
        let value = lines.find_map(|line| line.trim_ascii().strip_prefix(key.as_bytes())?.strip_prefix(b"=\""))?;
        value.strip_suffix(b"\"").map(OsStr::from_bytes)
    }

    /// The most exact version that the JDK states.
    pub fn version(&self) -> String {
        let version = self.field("JAVA_RUNTIME_VERSION").or_else(|| self.field("JAVA_VERSION"));
        version.unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// The JDK or mirror that `command` belongs to. A bare name is looked up on `PATH`.
fn home_of_command(command: &Path) -> Option<PathBuf> {
    if command.as_os_str().as_bytes().contains(&b'/') {
        return home_of_file(command);
    }
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .map(|folder| folder.join(command))
        .filter(|file| file.exists())
        .find_map(|file| home_of_file(&file))
}

/// Follows links one at a time, since those of a mirror lead out of it again, to Bromo.
fn home_of_file(file: &Path) -> Option<PathBuf> {
    /// The kernel's limit, which also ends a cycle.
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut homes =
        iter::successors(Some(file.to_owned()), follow).take(MAX_LINKS).map(|file| file.with_file_name(".."));
    fs::canonicalize(homes.find(|home| home.join("release").is_file())?).ok()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn fake_jdk(version: &str) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join("release"), format!("JAVA_VERSION_DATE=\"1\"\r\nJAVA_VERSION=\"{version}\"\r\n"))
            .unwrap();
        home
    }

    #[test]
    fn only_long_term_releases_from_17_are_supported() {
        for (version, release) in [("17.0.15", 17), ("21", 21), ("25-ea", 25)] {
            assert_eq!(Jdk::at(fake_jdk(version).path()).unwrap().release, release);
        }
        for version in ["1.8.0_402", "11.0.2", "22", ""] {
            let message = Jdk::at(fake_jdk(version).path()).unwrap_err().to_string();
            assert!(message.contains(&format!("is JDK {version}.")), "{message}");
        }
    }

    #[test]
    fn a_command_is_traced_through_links() {
        let (jdk, elsewhere) = (fake_jdk("21"), tempfile::tempdir().unwrap());
        let link = |name| elsewhere.path().join("bin").join(name);
        for folder in [&jdk, &elsewhere] {
            fs::create_dir(folder.path().join("bin")).unwrap();
        }
        symlink(jdk.path().join("bin/java"), link("alternative")).unwrap();
        symlink("alternative", link("java")).unwrap();
        symlink("cycle", link("cycle")).unwrap();
        assert_eq!(home_of_command(&link("java")), jdk.path().canonicalize().ok());
        assert_eq!(home_of_command(&link("cycle")), None);
    }
}
