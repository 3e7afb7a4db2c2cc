//! The boot loader (JVMS 5.3.1). A class in one of its modules comes from that module's patches or from the JDK's image,
//! where it is used in place and trusted. Any other comes from `-Xbootclasspath/a`.

use std::borrow::Cow;
use std::fs::File;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::define::{Outcome, derive, parse};
use super::search_path::SearchPath;
use super::{Definition, arrays, constraints, mirror, package_name};
use crate::classfile::modified_utf8::to_string;
use crate::classfile::{ClassFile, Jimage};
use crate::gc;
use crate::memory::{self, CLASS_LIBRARY};
use crate::method_area::{Class, Link, Loader, LoaderKind, Module};
use crate::runtime::exceptions::throw;
use crate::runtime::{known, modules, strings};
use crate::thread::{Result, Thread};

const JAVA_BASE: &[u8] = b"java.base";
const IMAGE_URL: &str = "jrt:/";
const MIRROR_CLASS: &str = "java/lang/Class";

/// Where the boot loader looks.
pub struct BootPath {
    /// The JDK's `lib/modules`.
    pub image: PathBuf,
    pub appended: Vec<PathBuf>,
    pub patches: Vec<(String, Vec<PathBuf>)>,
}

/// What depends on the release of the class library.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The highest major version of a class file.
    pub class_file_version: u16,
    /// Whether a `NoSuchFieldError` also names the class and the field's type.
    pub describes_missing_fields: bool,
}

struct Library {
    mapping: &'static [u8],
    image: Jimage<'static>,
    appended: SearchPath,
    patches: Vec<(String, SearchPath)>,
    dialect: Dialect,
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

bromo_arch::kept! {
    static LOADER: Link<Loader> = Link::null();
    static BASE_MODULE: Link<Module> = Link::null();
}

#[inline]
fn library() -> &'static Library {
    LIBRARY.get().expect("loading has started")
}

#[inline]
pub fn boot_loader() -> &'static Loader {
    LOADER.get().expect("loading has started")
}

/// It has classes before the library defines it, and until then no object.
pub fn java_base() -> &'static Module {
    BASE_MODULE.get().expect("loading has started")
}

pub fn dialect() -> Dialect {
    library().dialect
}

/// All of `lib/modules`.
pub fn library_mapping() -> &'static [u8] {
    library().mapping
}

/// The same bytes, if they lie in the image and so last for ever.
pub fn in_library(bytes: &[u8]) -> Option<&'static [u8]> {
    let start = (bytes.as_ptr() as usize).checked_sub(CLASS_LIBRARY)?;
    library().mapping.get(start..start + bytes.len())
}

/// The image's file of a class that `loader` would define from there.
pub fn library_class(loader: &Loader, name: &[u8]) -> Option<&'static [u8]> {
    let module = loader.packages.get(package_name(name))?.module();
    if !loader.kind.is_built_in() || !module.location.get()?.starts_with(IMAGE_URL.as_bytes()) {
        return None;
    }
    in_library(&library().image.find_class_in(module.name, name).ok()??)
}

/// Opens the class library, and loads the first classes unless a boot image has them. It needs the heap and the metaspace,
/// and runs no Java code.
pub fn start(thread: &mut Thread, path: BootPath, dialect: Dialect) -> std::result::Result<(), String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("Could not read {}: {cause}", path.image.display());
    let file = File::open(&path.image).map_err(|error| unreadable(&error))?;
    let size = file.metadata().map_err(|error| unreadable(&error))?.len() as usize;
    let mapping =
        memory::map_file_at("class library", CLASS_LIBRARY, &file, size).map_err(|error| unreadable(&error))?;
    let image = Jimage::new(mapping).map_err(|error| unreadable(&error))?;
    let patches = path.patches.into_iter().map(|(module, paths)| (module, SearchPath::new(paths))).collect();
    let appended = SearchPath::new(path.appended);
    let library = LIBRARY.get_or_init(|| Library { mapping, image, appended, patches, dialect });
    gc::before_unloading(|_, is_dead| {
        constraints::purge(is_dead);
        modules::purge(is_dead);
    });
    if LOADER.get().is_some() {
        return Ok(());
    }

    let loader = Loader::new(LoaderKind::Boot);
    let java_base: &Module =
        loader.arena.store(Module { name: loader.arena.store_bytes(JAVA_BASE), ..Module::default() });
    java_base.loader.set(Some(loader));
    loader.arena.adopt(&java_base.object);
    LOADER.set(Some(loader));
    BASE_MODULE.set(Some(java_base));

    let found = library.find(Some(java_base), MIRROR_CLASS.as_bytes()).map_err(|error| unreadable(&error))?;
    let bytes = found.ok_or_else(|| unreadable(&"it has no java.lang.Class"))?.bytes;
    let file = ClassFile::parse(&bytes).map_err(|error| unreadable(&error))?;
    mirror::measure(&file);
    thread.scope(load_first_classes).map_err(|_| unreadable(&"its first classes are damaged"))
}

fn load_first_classes(thread: &mut Thread) -> Result<()> {
    known::class(thread, "java/lang/Object")?;
    let mirror_class = known::class(thread, MIRROR_CLASS)?;
    mirror::catch_up(thread, mirror_class)?;
    arrays::make_primitives(thread)?;
    strings::start(thread)?;
    gc::describe_references(known::class(thread, "java/lang/ref/SoftReference")?);
    known::class(thread, "java/lang/StackOverflowError")?;
    Ok(())
}

/// The boot loader's named module that has the package of this class.
pub fn module_for(class_name: &[u8]) -> Option<&'static Module> {
    Some(boot_loader().packages.get(package_name(class_name))?.module()).filter(|module| module.is_named())
}

struct Found {
    bytes: Cow<'static, [u8]>,
    /// The folder or jar, unless the class is in the image.
    origin: Option<String>,
}

impl Library {
    /// Looks in a module, or with none in the appended path.
    fn find(&self, module: Option<&Module>, name: &[u8]) -> std::result::Result<Option<Found>, String> {
        let search = |path: &SearchPath| {
            let (bytes, origin) = path.find(&format!("{}.class", to_string(name)))?;
            Some(Found { bytes: bytes.into(), origin: Some(origin.display().to_string()) })
        };
        let Some(module) = module else { return Ok(search(&self.appended)) };
        let mut patches = self.patches.iter().filter(|(patched, _)| patched.as_bytes() == module.name);
        if let Some(found) = patches.find_map(|(_, path)| search(path)) {
            return Ok(Some(found));
        }
        let bytes = self.image.find_class_in(module.name, name).map_err(|error| error.to_string())?;
        Ok(bytes.map(|bytes| Found { bytes, origin: None }))
    }
}

pub fn load(thread: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
    let (library, loader, java_base) = (library(), boot_loader(), java_base());
    let is_base_undefined = java_base.object.get(thread).is_none();
    let module = module_for(name).or(is_base_undefined.then_some(java_base));
    let found = library
        .find(module, name)
        .map_err(|cause| throw(thread, super::NOT_FOUND, format!("{}: {cause}", to_string(name))))?;
    let Some(Found { bytes, origin }) = found else { return Ok(None) };

    let package = loader.package(package_name(name), module.unwrap_or(loader.unnamed_module));
    let is_trusted = origin.is_none();
    let source = origin.unwrap_or_else(|| [IMAGE_URL, &to_string(package.module().name)].concat());
    let definition = Definition { name: Some(name), bytes: &bytes, source: Some(&source), ..Definition::default() };
    let file = parse(thread, loader, &definition, is_trusted)?;
    let (Outcome::Defined(class) | Outcome::Existing(class)) = derive(thread, loader, &file, &definition, is_trusted)?;
    if package.source.get().is_none() {
        package.source.set(Some(loader.arena.store(loader.arena.store_bytes(source.as_bytes()))));
    }
    Ok(Some(class))
}
