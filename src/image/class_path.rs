//! The builder's stand-in for the platform and application loaders, whose own code would open files that an image cannot hold.
//!
//! It searches as they do, notes every file that its answer rests on, and serves a class only if the recorded run got the
//! very same bytes. A class that it refuses is loaded by each run, in the usual way.

#![forbid(unsafe_code)]

use std::fs;
use std::path::PathBuf;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::inputs::{Inputs, Stamp};
use super::record::{Origin, Record};
use crate::heap::Handle;
use crate::jdk::platform_string;
use crate::jdk::release::release;
use crate::method_area::{Class, Loader, Root};
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::loading::{self, Definition, Jar, ahead, boot_loader};
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, call_virtual, construct, field, optional_field};

const LOADER: &str = "java/lang/ClassLoader";
const BUILT_IN: &str = "jdk/internal/loader/BuiltinClassLoader";
const MANIFEST: &str = "java/util/jar/Manifest";
const URL: &str = "java/net/URL";
const GIVES_STRING: &str = "()Ljava/lang/String;";
/// The first release that a multi-release jar can have classes for.
const FIRST_VERSION: u32 = 8;

/// The attributes of a manifest that the launcher acts on, besides `Main-Class`.
const LAUNCH_ATTRIBUTES: [&str; 5] =
    ["Add-Exports", "Add-Opens", "Enable-Native-Access", "Launcher-Agent-Class", "JavaFX-Application-Class"];

pub struct ClassPath {
    pub loader: &'static Loader,
    platform: &'static Loader,
    places: Vec<Place>,
    checksums: FxHashMap<String, u32>,
    pub inputs: Mutex<Inputs>,
}

/// A folder or a jar.
struct Place {
    path: PathBuf,
    url: &'static Root,
    jar: Option<Jar>,
    manifest: &'static Root,
    is_multi_release: bool,
    is_signed: bool,
}

fn keep(thread: &Thread, object: Option<Handle>) -> &'static Root {
    let root = boot_loader().arena.new_root();
    root.set(object.map(|object| object.get(thread)));
    root
}

fn text(thread: &Thread, string: Value) -> Option<String> {
    string.reference().map(|string| strings::to_string(string.get(thread)))
}

fn built_in_loader(thread: &mut Thread, offset: usize) -> Result<&'static Loader> {
    let loaders = crate::class!(thread, "jdk/internal/loader/ClassLoaders")?.mirror().get(thread);
    Ok(loading::loader_of(thread, loaders.reference(offset).map(|loader| thread.handle(loader))))
}

impl Place {
    /// `None` unless the URL is of a local file that Rust names as Java does.
    fn path_of(thread: &mut Thread, url: Handle) -> Result<Option<PathBuf>> {
        let host = call_virtual!(thread, URL, "getHost", GIVES_STRING, url)?;
        let file = call_virtual!(thread, URL, "getFile", GIVES_STRING, url)?;
        let file =
            call_static!(thread, "sun/net/www/ParseUtil", "decode", "(Ljava/lang/String;)Ljava/lang/String;", file)?;
        let (is_local, path) =
            (text(thread, host).is_none_or(|host| host.is_empty()), text(thread, file).unwrap_or_default());
        let read_back = platform_string(thread, path.as_ref())?;
        Ok((is_local && strings::to_string(read_back.get(thread)) == path).then(|| path.into()))
    }

    fn open(thread: &mut Thread, url: Handle, path: PathBuf) -> Result<Place> {
        let jar = Jar::open(&path);
        let in_folder = |name: &[u8]| name.to_ascii_uppercase().strip_prefix(b"META-INF/").map(<[u8]>::to_vec);
        let names = || jar.iter().flat_map(Jar::names);
        let is_signed = names().filter_map(in_folder).any(|name| name.ends_with(b".SF"));
        let manifest = names().find(|name| in_folder(name).is_some_and(|name| name == b"MANIFEST.MF"));
        let manifest = manifest.and_then(|name| jar.as_ref()?.read(str::from_utf8(name).ok()?)).map(|bytes| {
            let bytes = objects::new_byte_array(thread, &bytes)?;
            let stream = construct!(thread, "java/io/ByteArrayInputStream", "([B)V", bytes)?;
            construct!(thread, MANIFEST, "(Ljava/io/InputStream;)V", stream)
        });
        let manifest = manifest.transpose()?;
        let (url, manifest) = (keep(thread, Some(url)), keep(thread, manifest));
        let place = Place { path, url, jar, manifest, is_multi_release: false, is_signed };
        let is_multi_release =
            place.attribute(thread, "Multi-Release")?.is_some_and(|it| it.eq_ignore_ascii_case("true"));
        Ok(Place { is_multi_release, ..place })
    }

    fn attribute(&self, thread: &mut Thread, name: &str) -> Result<Option<String>> {
        const ATTRIBUTES: &str = "java/util/jar/Attributes";
        let Some(manifest) = self.manifest.cell().handle() else { return Ok(None) };
        let all = call_virtual!(thread, MANIFEST, "getMainAttributes", "()Ljava/util/jar/Attributes;", manifest)?;
        let (all, name) = (all.reference().expect("a manifest has them"), strings::from_str(thread, name)?);
        let value = call_virtual!(thread, ATTRIBUTES, "getValue", "(Ljava/lang/String;)Ljava/lang/String;", all, name)?;
        Ok(text(thread, value))
    }

    /// The URLs of its `Class-Path` attribute.
    fn dependencies(&self, thread: &mut Thread) -> Result<Vec<Handle>> {
        const JAR_LOADER: &str = "jdk/internal/loader/URLClassPath$JarLoader";
        let Some(list) = self.attribute(thread, "Class-Path")? else { return Ok(Vec::new()) };
        let (list, descriptor) =
            (strings::from_str(thread, &list)?, "(Ljava/net/URL;Ljava/lang/String;)[Ljava/net/URL;");
        let urls = call_static!(thread, JAR_LOADER, "parseClassPath", descriptor, self.url.cell().handle(), list)?;
        let Some(urls) = urls.reference().map(|urls| urls.get(thread)) else { return Ok(Vec::new()) };
        Ok((0..urls.length()).filter_map(|index| urls.element(index)).map(|url| thread.handle(url)).collect())
    }

    /// The name under which it holds a class file, if it does.
    fn locate(&self, file: &str, inputs: &mut Inputs) -> Option<String> {
        let Some(jar) = &self.jar else { return inputs.note_below(&self.path, file).then(|| file.to_owned()) };
        let versions = (FIRST_VERSION..=release().number).rev().filter(|_| self.is_multi_release);
        let names = versions.map(|version| format!("META-INF/versions/{version}/{file}"));
        names.chain([file.to_owned()]).find(|name| jar.has(name))
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.jar.as_ref().map_or_else(|| fs::read(self.path.join(name)).ok(), |jar| jar.read(name))
    }
}

impl ClassPath {
    /// The search ends early at an entry that it might not read as the library does.
    pub fn open(thread: &mut Thread, entries: &[PathBuf], record: &Record) -> Result<ClassPath> {
        let (mut inputs, mut places, mut unopened) = (Inputs::default(), Vec::<Place>::new(), Vec::new());
        for entry in entries.iter().rev() {
            inputs.note(entry);
            let (entry, descriptor) = (platform_string(thread, entry.as_ref())?, "(Ljava/lang/String;)Ljava/net/URL;");
            unopened.extend(
                call_static!(thread, "jdk/internal/loader/URLClassPath", "toFileURL", descriptor, entry)?.reference(),
            );
        }
        while let Some(url) = unopened.pop() {
            let Some(path) = Place::path_of(thread, url)? else { break };
            let names_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            let is_there =
                matches!((inputs.note(&path), names_folder), (Stamp::Folder(_), true) | (Stamp::File { .. }, false));
            if !is_there || places.iter().any(|place| place.path == path) {
                continue;
            }
            let place = Place::open(thread, url, path)?;
            if !names_folder && place.jar.is_none() {
                break;
            }
            match place.jar.as_ref().is_some_and(|jar| jar.has("META-INF/INDEX.LIST")) {
                true => unopened.clear(),
                false => unopened.extend(place.dependencies(thread)?.into_iter().rev()),
            }
            places.push(place);
        }
        let checksums = record.classes.iter().filter_map(|class| match &class.origin {
            Origin::ClassPath { name, checksum } => Some((name.clone(), *checksum)),
            _ => None,
        });
        let loader = built_in_loader(thread, field!("jdk/internal/loader/ClassLoaders", "APP_LOADER"))?;
        Ok(ClassPath {
            loader,
            platform: loader.parent(thread),
            places,
            checksums: checksums.collect(),
            inputs: inputs.into(),
        })
    }

    /// The main class of the first jar, if that is all that the launcher would take from it.
    pub fn plain_main_class(&self, thread: &mut Thread) -> Result<Option<String>> {
        let Some(jar) = self.places.first() else { return Ok(None) };
        for name in LAUNCH_ATTRIBUTES {
            if jar.attribute(thread, name)?.is_some() {
                return Ok(None);
            }
        }
        Ok(jar.attribute(thread, "Main-Class")?.map(|name| name.trim().to_owned()))
    }

    fn locate(&self, name: &str, inputs: &mut Inputs) -> Option<(&Place, String)> {
        self.places.iter().find_map(|place| Some((place, place.locate(&format!("{name}.class"), inputs)?)))
    }

    pub fn is_in_jar(&self, name: &str) -> bool {
        self.locate(name, &mut Inputs::default()).is_some_and(|(place, _)| place.jar.is_some())
    }

    /// The error is no `LinkageError`, which would be taken for an answer.
    pub fn find(&self, thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
        let in_module =
            [self.platform, self.loader].into_iter().find_map(|it| Some((it, loading::library_class(it, name)?)));
        let class = match (str::from_utf8(name), in_module) {
            (Ok(name), Some((owner, bytes))) => Some(define_from_module(thread, owner, name, bytes)?),
            (Ok(name), None) if loader == self.loader => self.define_from_path(thread, name)?,
            _ => None,
        };
        class.ok_or_else(|| throw(thread, "java/lang/InternalError", "The class is left for each run to load"))
    }

    fn define_from_path(&self, thread: &mut Thread, name: &str) -> Result<Option<&'static Class>> {
        const DESCRIPTOR: &str = "(Ljava/lang/String;Ljava/util/jar/Manifest;Ljava/net/URL;)Ljava/lang/Package;";
        let Some(&checksum) = self.checksums.get(name) else { return Ok(None) };
        let Some((place, file)) = self.locate(name, &mut self.inputs.lock()) else { return Ok(None) };
        let Some(bytes) = place.read(&file).filter(|bytes| !place.is_signed && crc32c::crc32c(bytes) == checksum)
        else {
            return Ok(None);
        };
        let url = place.url.cell().handle();
        if let Some((package, _)) = name.rsplit_once('/') {
            let (package, manifest) = (java_name(thread, package)?, place.manifest.cell().handle());
            call_virtual!(
                thread,
                BUILT_IN,
                "defineOrCheckPackage",
                DESCRIPTOR,
                object_of(self.loader),
                package,
                manifest,
                url
            )?;
        }
        define(thread, self.loader, name, &bytes, url).map(Some)
    }

    /// Lets go of the manifests, which the image has no use for.
    pub fn close(&self) {
        self.places.iter().for_each(|place| place.manifest.set(None));
    }
}

fn object_of(loader: &Loader) -> Handle {
    loader.object().expect("only the boot loader has no object")
}

fn java_name(thread: &mut Thread, name: &str) -> Result<Handle> {
    strings::from_str(thread, &name.replace('/', "."))
}

fn define_from_module(
    thread: &mut Thread,
    loader: &'static Loader,
    name: &str,
    bytes: &[u8],
) -> Result<&'static Class> {
    const MODULE: &str = "jdk/internal/loader/BuiltinClassLoader$LoadedModule";
    const DESCRIPTOR: &str = "(Ljava/lang/String;)Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;";
    if let Some(class) = loading::find_loaded(loader, name.as_bytes()) {
        return Ok(class);
    }
    let dotted = java_name(thread, name)?;
    let module = call_virtual!(thread, BUILT_IN, "findLoadedModule", DESCRIPTOR, object_of(loader), dotted)?;
    let module = module.reference().expect("the VM knows the module from the loader");
    let url = call_virtual!(thread, MODULE, "codeSourceURL", "()Ljava/net/URL;", module)?;
    define(thread, loader, name, bytes, url.reference())
}

/// What `ClassLoader.defineClass` does.
fn define(
    thread: &mut Thread,
    loader: &'static Loader,
    name: &str,
    bytes: &[u8],
    url: Option<Handle>,
) -> Result<&'static Class> {
    const SOURCE: &str = "java/security/CodeSource";
    const NAMES_PACKAGE: &str = "(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/NamedPackage;";
    let source = construct!(thread, SOURCE, "(Ljava/net/URL;[Ljava/security/CodeSigner;)V", url, Value::NULL)?;
    let (object, dotted) = (object_of(loader), java_name(thread, name)?);
    call_virtual!(
        thread,
        LOADER,
        "checkCerts",
        "(Ljava/lang/String;Ljava/security/CodeSource;)V",
        object,
        dotted,
        source
    )?;
    // A library that reads the domain from a field has no permissions in it, so it can be made here.
    let protection_domain = match optional_field!("java/lang/Class", "protectionDomain") {
        Some(_) => ahead::domain_of_source(thread, loader, source)?,
        None => Some(source),
    };
    let location = url.map(|url| call_virtual!(thread, URL, "toString", GIVES_STRING, url)).transpose()?;
    let location = location.and_then(|location| text(thread, location));
    let (name, source) = (Some(name.as_bytes()), location.as_deref());
    let class = loading::define(
        thread,
        loader,
        Definition { name, bytes, protection_domain, source, ..Definition::default() },
    )?;
    let package = java_name(thread, &String::from_utf8_lossy(class.package().name))?;
    let (package, module) = (strings::intern(thread, package)?, class.module().object.cell().handle());
    call_virtual!(thread, LOADER, "getNamedPackage", NAMES_PACKAGE, object, package, module)?;
    Ok(class)
}
