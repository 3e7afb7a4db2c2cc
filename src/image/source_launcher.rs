//! The program cache's part in `bromo Hello.java`. The JDK's source launcher runs as always, but its calls of the methods
//! that parse and compile go to stand-ins, which answer from the cache or else call the method and fill the cache.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::compiled_source::{Compiled, Source};
use crate::heap::Handle;
use crate::jdk::settings;
use crate::method_area::{Class, Method};
use crate::runtime::call::{Value, call};
use crate::runtime::native::{Arguments, NativeFn};
use crate::runtime::{known, objects, resolve, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, call_virtual, class, construct};

const OBJECT: &str = "java/lang/Object";
const MAP: &str = "java/util/Map";
const WRITER: &str = "java/io/Writer";

/// The class, name and stand-in of each such method, in all releases. No class means the launcher's own.
const STAND_INS: [(Option<&str>, &str, NativeFn); 3] = [
    (None, "compile", compile),
    (Some("com/sun/tools/javac/launcher/ProgramDescriptor"), "of", describe_program),
    (Some("com/sun/tools/javac/launcher/MemoryContext"), "compileProgram", compile_program),
];

static SOURCE: OnceLock<(Source, Option<Compiled>)> = OnceLock::new();

/// The cache of a run that started from a boot image.
pub struct ProgramCache {
    pub(super) folder: PathBuf,
    pub(super) image_key: Vec<u8>,
}

impl ProgramCache {
    /// Comes after the source launcher's main class is loaded, and before it runs on `file`.
    pub fn serve_source(&self, thread: &mut Thread, launcher: &'static Class, file: &Path) -> Result<()> {
        let mut class_paths =
            settings().properties.iter().filter(|(name, _)| name.as_encoded_bytes().ends_with(b"class.path"));
        let context = [&self.image_key, format!("{:?}", settings().input_arguments).as_bytes()].concat();
        let has_only_this_folder = class_paths.all(|(_, path)| path == "." || path.is_empty());
        let Some(source) = has_only_this_folder.then(|| Source::read(&self.folder, file, &context)).flatten() else {
            return Ok(());
        };
        let compiled = source.load();
        SOURCE.get_or_init(|| (source, compiled));
        for (class, name, function) in STAND_INS {
            resolve::redirect(thread, launcher, class.map_or(launcher.name, str::as_bytes), name.as_bytes(), function)?;
        }
        Ok(())
    }
}

fn cached() -> Option<&'static Compiled> {
    SOURCE.get()?.1.as_ref()
}

pub(super) fn was_served() -> bool {
    cached().is_some()
}

fn store(compiled: &Compiled) {
    SOURCE.get().inspect(|(source, _)| _ = source.store(compiled));
}

fn original(stand_in: &Method) -> &'static Method {
    stand_in.class().declared_method(stand_in.name(), stand_in.descriptor()).expect("a stand-in is a copy")
}

fn argument(arguments: Arguments, index: usize) -> Handle {
    arguments.reference(index).expect("the launcher passes no null")
}

fn offset(thread: &Thread, object: Handle, name: &str) -> usize {
    object.get(thread).class().field_named(name).expect("the launcher's class has this field").offset as usize
}

fn read(thread: &Thread, object: Handle, name: &str) -> Handle {
    thread.handle(object.get(thread).reference(offset(thread, object, name)).expect("the launcher has set the field"))
}

fn returned(value: Value) -> Handle {
    value.reference().expect("the method never returns null")
}

/// `String Main.compile(Path, List, Context)`, which returns the main class's name.
fn compile(thread: &mut Thread, stand_in: &'static Method, arguments: Arguments, _: usize) -> Result<u64> {
    let arguments @ [launcher, .., context] = [0, 1, 2, 3].map(|index| argument(arguments, index));
    if let Some(compiled) = cached() {
        put_classes(thread, context, compiled)?;
        return Ok(Value::from(strings::from_str(thread, &compiled.candidates[0])?).bits());
    }
    let (name, was_silent) = call_listening(thread, launcher, original(stand_in), &arguments.map(Value::from))?;
    if was_silent {
        let candidates = vec![strings::to_string(returned(name).get(thread))];
        store(&Compiled { candidates, classes: classes(thread, context)? });
    }
    Ok(name.bits())
}

/// `static ProgramDescriptor ProgramDescriptor.of(ProgramFileObject)`, which parses the file.
fn describe_program(thread: &mut Thread, stand_in: &'static Method, arguments: Arguments, _: usize) -> Result<u64> {
    let (file, descriptor) = (argument(arguments, 0), stand_in.class());
    let Some(compiled) = cached() else { return Ok(call(thread, original(stand_in), &[file.into()])?.bits()) };
    let named = |name: &str| {
        descriptor.methods.get().iter().find(|method| method.name() == name.as_bytes()).expect("the class has it")
    };
    let string = class!(thread, "java/lang/String")?;
    let names = objects::array_of(thread, string, &compiled.candidates, |thread, name| {
        strings::from_str(thread, name).map(Some)
    })?;
    let names = call_static!(thread, "java/util/List", "of", "([Ljava/lang/Object;)Ljava/util/List;", names)?;
    let package = call_static!(thread, "java/util/Optional", "empty", "()Ljava/util/Optional;")?;
    let (path, unnamed) = (read(thread, file, "file"), strings::from_str(thread, "")?);
    let root = known::call_static(thread, named("computeSourceRootPath"), &[path.into(), unnamed.into()])?;
    Ok(Value::from(known::construct(thread, named("<init>"), &[file.into(), package, names, root])?).bits())
}

/// `void MemoryContext.compileProgram()`.
fn compile_program(thread: &mut Thread, stand_in: &'static Method, arguments: Arguments, _: usize) -> Result<u64> {
    let context = argument(arguments, 0);
    if let Some(compiled) = cached() {
        put_classes(thread, context, compiled)?;
    } else if let (_, true) = call_listening(thread, context, original(stand_in), &[context.into()])? {
        let names = read(thread, read(thread, context, "descriptor"), "qualifiedTypeNames");
        let candidates = elements(thread, names)?.iter().map(|name| strings::to_string(name.get(thread))).collect();
        store(&Compiled { candidates, classes: classes(thread, context)? });
    }
    Ok(0)
}

/// Calls the compiler, and also returns whether it printed nothing to the field `out` of `owner`. Classes that came with a
/// warning are not kept, so that the warning comes every time.
fn call_listening(
    thread: &mut Thread,
    owner: Handle,
    method: &'static Method,
    arguments: &[Value],
) -> Result<(Value, bool)> {
    let (out, place) = (read(thread, owner, "out"), offset(thread, owner, "out"));
    let messages = construct!(thread, "java/io/StringWriter", "()V")?;
    let listener = construct!(thread, "java/io/PrintWriter", "(Ljava/io/Writer;)V", messages)?;
    owner.get(thread).set_reference(place, Some(listener.get(thread)));
    let outcome = call(thread, method, arguments).map_err(|thrown| thread.catch(thrown));
    owner.get(thread).set_reference(place, Some(out.get(thread)));
    let text = returned(call_virtual!(thread, OBJECT, "toString", "()Ljava/lang/String;", messages)?);
    call_virtual!(thread, WRITER, "write", "(Ljava/lang/String;)V", out, text)?;
    call_virtual!(thread, WRITER, "flush", "()V", out)?;
    let result = outcome.map_err(|exception| thread.throw(exception.get(thread)))?;
    Ok((result, strings::units(text.get(thread)).len() == 0))
}

fn elements(thread: &mut Thread, collection: Handle) -> Result<Vec<Handle>> {
    let array = call_virtual!(thread, "java/util/Collection", "toArray", "()[Ljava/lang/Object;", collection)?;
    let array = returned(array).get(thread);
    Ok((0..array.length()).filter_map(|index| array.element(index)).map(|element| thread.handle(element)).collect())
}

fn classes(thread: &mut Thread, context: Handle) -> Result<Vec<(String, Vec<u8>)>> {
    let map = read(thread, context, "inMemoryClasses");
    let names = returned(call_virtual!(thread, MAP, "keySet", "()Ljava/util/Set;", map)?);
    let names = elements(thread, names)?;
    let class = |name: Handle| {
        let bytes = returned(call_virtual!(thread, MAP, "get", "(Ljava/lang/Object;)Ljava/lang/Object;", map, name)?);
        let bytes = bytes.get(thread).elements().iter().map(std::cell::Cell::get).collect();
        Ok((strings::to_string(name.get(thread)), bytes))
    };
    names.into_iter().map(class).collect()
}

fn put_classes(thread: &mut Thread, context: Handle, compiled: &Compiled) -> Result<()> {
    let map = read(thread, context, "inMemoryClasses");
    compiled.classes.iter().try_for_each(|(name, bytes)| {
        let (name, bytes) = (strings::from_str(thread, name)?, objects::new_byte_array(thread, bytes)?);
        call_virtual!(thread, MAP, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", map, name, bytes)
            .map(drop)
    })
}
