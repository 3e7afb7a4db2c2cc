//! Finding the source file of a class. The places, in order:
//!
//! 1. for a class of the JDK, its `lib/src.zip`, and nowhere else
//! 2. `-XX:ReportSourcePath`, with or without the package's folders
//! 3. the class path's folders, and the `-sources.jar` beside each of its jars
//! 4. anywhere below the working folder, if just one file there fits

#![forbid(unsafe_code)]

use std::cell::LazyCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

use crate::classfile::modified_utf8;
use crate::flags::flags;
use crate::method_area::Class;
use crate::runtime::loading::search_path::SearchPath;

/// The search below the working folder gives up after this many entries.
const MOST_ENTRIES: usize = 50_000;
/// A class names its own source file, and must not get any other file into a page that is passed on.
const EXTENSIONS: [&str; 6] = ["java", "kt", "scala", "groovy", "clj", "j"];

pub(super) struct Sources {
    library: SearchPath,
    given: SearchPath,
    near_classes: SearchPath,
    nearby: LazyCell<Vec<PathBuf>>,
}

fn is_source(path: &Path) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|extension| EXTENSIONS.contains(&extension))
}

fn files_below_working_folder() -> Vec<PathBuf> {
    let is_visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.';
    let entries = WalkDir::new(".").same_file_system(true).into_iter().filter_entry(is_visible).flatten();
    let files = entries.take(MOST_ENTRIES).filter(|entry| entry.file_type().is_file() && is_source(entry.path()));
    files.map(walkdir::DirEntry::into_path).collect()
}

impl Sources {
    pub fn new(jdk_home: &Path, class_path: &OsStr) -> Sources {
        let near = |entry: PathBuf| match entry.to_str().and_then(|name| name.strip_suffix(".jar")) {
            Some(stem) => format!("{stem}-sources.jar").into(),
            None => entry,
        };
        Sources {
            library: SearchPath::new(vec![jdk_home.join("lib/src.zip")]),
            given: SearchPath::new(flags().report_source_path.iter().flat_map(env::split_paths).collect()),
            near_classes: SearchPath::new(env::split_paths(class_path).map(near).collect()),
            nearby: LazyCell::new(files_below_working_folder),
        }
    }

    /// `file` is the name that the class gives.
    pub fn text_of(&self, class: &Class, file: &str) -> Option<String> {
        if file.contains('/') || !is_source(file.as_ref()) {
            return None;
        }
        let package = modified_utf8::to_string(class.package().name);
        let path = if package.is_empty() { file.to_owned() } else { format!("{package}/{file}") };
        let read = |places: &SearchPath, name: &str| places.find(name).map(|(bytes, _)| bytes);
        let only_nearby = || match Vec::from_iter(self.nearby.iter().filter(|nearby| nearby.ends_with(&path)))[..] {
            [only] => fs::read(only).ok(),
            _ => None,
        };
        let bytes = if class.module().is_of_jdk() {
            read(&self.library, &format!("{}/{path}", modified_utf8::to_string(class.module().name)))
        } else {
            let given = read(&self.given, &path).or_else(|| read(&self.given, file));
            given.or_else(|| read(&self.near_classes, &path)).or_else(only_nearby)
        };
        Some(String::from_utf8_lossy(&bytes?).into_owned())
    }
}
