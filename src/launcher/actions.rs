//! What the launcher does once the class library is up, mostly through the library's own `LauncherHelper`.

#![forbid(unsafe_code)]

use super::{Action, Launch, LaunchMode, Program, Stream};
use crate::flags::flags;
use crate::heap::Handle;
use crate::image::{self, ProgramCache};
use crate::jdk::release::{MainMethodReport, release};
use crate::jdk::{platform_string, platform_strings};
use crate::method_area::{Class, Method};
use crate::observe::sampler;
use crate::runtime::call::{Value, call};
use crate::runtime::exceptions::throw;
use crate::runtime::initialization::initialize;
use crate::runtime::{known, resolve, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, class, field};

const HELPER: &str = "sun/launcher/LauncherHelper";

/// The helper reports a user's mistakes and exits by itself. An exception is left pending.
pub(super) fn carry_out(thread: &mut Thread, launch: &Launch, cache: Option<ProgramCache>) -> Result<()> {
    if let Some(option) = &launch.show_settings {
        let option = platform_string(thread, option)?;
        let [initial, largest] =
            [flags().initial_heap_size, flags().max_heap_size].map(|size| size.unwrap_or(0) as i64);
        let stack = flags().thread_stack_size() as i64;
        call_static!(
            thread,
            HELPER,
            "showSettings",
            "(ZLjava/lang/String;JJJ)V",
            true,
            option,
            initial,
            largest,
            stack
        )?;
    }
    if let Some(stream) = launch.show_version {
        call_static!(thread, "java/lang/VersionProps", "print", "(Z)V", stream == Stream::Error)?;
    }
    match &launch.action {
        Action::Run(program) => run_main(thread, program, cache),
        Action::Load(program) => load_main(thread, program).map(drop),
        Action::ListModules => call_static!(thread, HELPER, "listModules", "()V").map(drop),
        Action::DescribeModule(name) => {
            let name = platform_string(thread, name)?;
            call_static!(thread, HELPER, "describeModule", "(Ljava/lang/String;)V", name).map(drop)
        }
        Action::Exit => Ok(()),
    }
}

fn load_main(thread: &mut Thread, program: &Program) -> Result<&'static Class> {
    let (mode, name) = match image::stored_main_class() {
        Some(class) => (LaunchMode::Class, strings::from_str(thread, &class.java_name())?),
        None => (program.mode, platform_string(thread, &program.name)?),
    };
    let descriptor = "(ZILjava/lang/String;)Ljava/lang/Class;";
    let mirror = call_static!(thread, HELPER, "checkAndLoadMain", descriptor, true, mode as i32, name)?;
    Ok(mirror.reference().expect("the helper exits if there is no class").get(thread).mirrored_class())
}

/// Whether the `main` that the helper found is static, and whether it takes the arguments.
fn kind_of_main(thread: &mut Thread) -> Result<(bool, bool)> {
    const IS_INSTANCE: i32 = 2;
    const HAS_NO_PARAMETERS: i32 = 1;
    let statics = class!(thread, HELPER)?.mirror().get(thread);
    Ok(match release().main_method {
        MainMethodReport::None => (true, true),
        MainMethodReport::TypeBits => {
            let bits = statics.get::<i32>(field!(HELPER, "mainType"));
            (bits & IS_INSTANCE == 0, bits & HAS_NO_PARAMETERS == 0)
        }
        MainMethodReport::Booleans => (
            statics.get::<u8>(field!(HELPER, "isStaticMain")) != 0,
            statics.get::<u8>(field!(HELPER, "noArgMain")) == 0,
        ),
    })
}

fn find(thread: &mut Thread, class: &'static Class, name: &str, descriptor: &str) -> Result<&'static Method> {
    resolve::find_method(class, name.as_bytes(), descriptor.as_bytes())
        .ok_or_else(|| throw(thread, "java/lang/NoSuchMethodError", name))
}

fn run_main(thread: &mut Thread, program: &Program, cache: Option<ProgramCache>) -> Result<()> {
    let class = load_main(thread, program)?;
    if let (Some(cache), LaunchMode::Source, [file, ..]) = (cache, program.mode, &*program.arguments) {
        cache.serve_source(thread, class, file.as_ref())?;
    }
    let (is_static, takes_arguments) = kind_of_main(thread)?;
    sampler::start();
    initialize(thread, class)?;
    let main = find(thread, class, "main", if takes_arguments { "([Ljava/lang/String;)V" } else { "()V" })?;
    let arguments: Option<Handle> =
        takes_arguments.then(|| platform_strings(thread, &program.arguments)).transpose()?;
    let arguments = Vec::from_iter(arguments.map(Value::from));
    if is_static {
        return call(thread, main, &arguments).map(drop);
    }
    let constructor = find(thread, class, "<init>", "()V")?;
    let instance = known::construct(thread, constructor, &[])?;
    known::call_virtual(thread, main, instance, &arguments).map(drop)
}
