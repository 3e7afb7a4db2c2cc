//! Starts the VM and carries out a [`Launch`].
//!
//! Java's main thread is a created one, so that its stack has the size that the user asked for. The process's first
//! thread is left to serve signals.

use std::error::Error;
use std::process::{self, ExitCode};

use super::{Action, Jdk, Launch, LaunchError, LaunchMode, Program, Stream, actions};
use crate::flags::{self, Flags, flags};
use crate::heap::Handle;
use crate::image::{self, Start};
use crate::jdk::crash;
use crate::jdk::jni::libraries;
use crate::jdk::monitoring::agent;
use crate::jdk::release::release;
use crate::jdk::{Settings, lifecycle, signals, threads};
use crate::method_area::metaspace;
use crate::runtime::loading::{self, BootPath};
use crate::runtime::{engine, exceptions, strings};
use crate::thread::{Thread, prepare_safepoints};
use crate::{call_virtual, field, gc, observe, report};

/// Returns only if there is no thread to run `launch` on.
pub fn run(launch: Launch, flags: Flags) -> ExitCode {
    signals::install();
    let Launch { jdk, java_home, properties, assertions, .. } = &launch;
    let (jdk_home, jdk_description, release) = (&*jdk.home, &*jdk.description, jdk.release);
    let main = if let Action::Run(program) = &launch.action { Some(main_of(program)) } else { None };
    let run = image::Run { jdk_home, jdk_description, release, java_home, properties, assertions, flags: &flags, main };
    let start = image::choose(&run);
    run_from(start, launch, flags)
}

/// Builds the image that a run of a program has ordered.
pub fn build_image() -> Result<ExitCode, LaunchError> {
    signals::install();
    let (worker, [home, java_home]) = image::Worker::for_program().map_err(|_| LaunchError::NoOrder)?;
    Ok(run_from(Start::Work(worker), Launch { jdk: Jdk::at(&home)?, java_home, ..Launch::default() }, Flags::default()))
}

fn main_of(Program { mode, name, .. }: &Program) -> image::Main {
    match mode {
        LaunchMode::Class => image::Main::Class(name.clone()),
        LaunchMode::Jar => image::Main::Jar,
        LaunchMode::Module | LaunchMode::Source => image::Main::Tool(name.clone()),
    }
}

fn run_from(start: Start, launch: Launch, flags: Flags) -> ExitCode {
    let (launch, flags) = match start.recipe() {
        Some(recipe) => (following(recipe, launch), recipe.flags.clone()),
        None => (launch, flags),
    };
    flags::install(flags);
    boot(launch, start)
}

/// The launch of a process that works on an image, which has nothing of the user's but the JDK.
fn following(recipe: &image::Recipe, Launch { jdk, java_home, .. }: Launch) -> Launch {
    let program = |name: &str| Program { mode: LaunchMode::Class, name: name.into(), arguments: Vec::new() };
    let action = recipe.main_class.map(program).map_or(Action::Exit, Action::Run);
    Launch { jdk, java_home, properties: recipe.properties.clone(), action, ..Launch::default() }
}

fn boot(launch: Launch, start: Start) -> ExitCode {
    prepare_safepoints();
    crash::install();
    let is_worker = start.recipe().is_some();
    match threads::spawn(flags().thread_stack_size(), || run_main_thread(launch, start)) {
        // A process that works on an image takes no signals, and tools don't see it.
        Ok(()) if is_worker => loop {
            std::thread::park();
        },
        Ok(()) => signals::dispatch(),
        Err(error) => {
            report(&format!("Could not create the main thread with the stack size of -Xss: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn report(cause: &str) {
    Stream::Error.print_line(format!("Error occurred during initialization of VM\n{cause}"));
}

fn run_main_thread(mut launch: Launch, start: Start) {
    let thread = &mut Thread::attach();
    if let Err(error) = thread.scope(|thread| start_vm(thread, &mut launch, &start)) {
        report(&error.to_string());
        process::exit(1);
    }
    let (programs, worker) = start.into_rest();
    let status = i32::from(thread.scope(|thread| actions::carry_out(thread, &launch, programs)).is_err());
    if let Some(worker) = worker {
        worker.finish(thread);
    }
    lifecycle::finish(thread, status)
}

fn start_vm(thread: &mut Thread, launch: &mut Launch, start: &Start) -> Result<(), Box<dyn Error>> {
    use std::mem::take;
    launch.jdk.traits().select();
    let library_folder = launch.jdk.home.join("lib");
    libraries::start(&library_folder)?;
    gc::start(start.builds_image())?;
    metaspace::reserve()?;
    observe::start()?;
    engine::start()?;
    start.fill_areas()?;
    image::report_use(start);
    report::start(&launch.jdk.home, &launch.properties, &launch.input_arguments)?;
    if !start.builds_image() {
        threads::services::wake_on_demand();
    }
    let (appended, patches) = (take(&mut launch.boot_class_path), take(&mut launch.module_patches));
    loading::start(thread, BootPath { image: library_folder.join("modules"), appended, patches }, release().dialect())?;
    start.lay_out(thread);
    let settings = Settings {
        library_folder,
        java_home: take(&mut launch.java_home),
        version: launch.jdk.version(),
        properties: take(&mut launch.properties),
        assertions: take(&mut launch.assertions),
        input_arguments: take(&mut launch.input_arguments),
    };
    let started = match start {
        Start::Restore(..) => lifecycle::resume(thread, settings, image::redo).map(|()| true),
        Start::Cold | Start::Work(_) => lifecycle::start(thread, settings),
    };
    if matches!(started, Ok(false)) {
        process::exit(1);
    }
    started.and_then(|_| agent::start_if_configured(thread)).map_err(|thrown| {
        let exception = thread.catch(thrown);
        describe(thread, exception).into()
    })
}

/// An exception and its causes. The library may be too broken to give more than their names and messages.
fn describe(thread: &mut Thread, exception: Handle) -> String {
    const THROWABLE: &str = "java/lang/Throwable";
    const MOST_CAUSES: usize = 8;
    let mut lines = Vec::new();
    let mut next = Some(exception);
    for prefix in std::iter::once("").chain(["Caused by: "; MOST_CAUSES]) {
        let Some(exception) = next else { break };
        let object = exception.get(thread);
        lines.push(format!("{prefix}{}", exceptions::summary(object)));
        next =
            object.reference(field!(THROWABLE, "cause")).filter(|&cause| cause != object).map(|it| thread.handle(it));
        let mut add_frames = || {
            let trace =
                call_virtual!(thread, THROWABLE, "getStackTrace", "()[Ljava/lang/StackTraceElement;", exception)?;
            let Some(trace) = trace.reference() else { return Ok(()) };
            for index in 0..trace.get(thread).length() {
                let Some(frame) = trace.get(thread).element(index).map(|frame| thread.handle(frame)) else { continue };
                let text = call_virtual!(thread, "java/lang/Object", "toString", "()Ljava/lang/String;", frame)?;
                lines.extend(text.reference().map(|text| format!("\tat {}", strings::to_string(text.get(thread)))));
            }
            Ok(())
        };
        if let Err(thrown) = add_frames() {
            thread.catch(thrown);
        }
    }
    lines.join("\n")
}
