//! The diagnostic commands of `jcmd`. Each is declared once, in a table that drives parsing, help and the bean.

#![forbid(unsafe_code)]

use std::io;
use std::path::Path;

use super::agent;
use super::counters::vm_arguments;
use super::syntax::Form::{Family, Operand, OptionalOperand, Setting, Switch};
use super::syntax::{Arguments, Command, Parameter, Reply};
use crate::events::uptime;
use crate::flags::{self, flags};
use crate::gc::{self, Cause};
use crate::jdk::lang::properties::{VM_NAME, initial_property};
use crate::jdk::management::{options, thread_dump};
use crate::jdk::settings;
use crate::memory::KB;
use crate::method_area::code_cache;
use crate::observe::heap_dump::{self, expand_name};
use crate::observe::{heap_summary, histogram, perf_map};
use crate::thread::Thread;

const ALL: Parameter = ("-all", Switch, "Do not collect first.");
const OVERWRITE: Parameter = ("-overwrite", Switch, "Replace the file if it exists.");
const PARALLEL: Parameter = ("-parallel", Setting, "Ignored: one thread does the work.");
pub(super) const FILE: &str = "filename";

macro_rules! commands {
    ($($(#[doc = $description:literal])+ $name:literal [$($parameter:expr),* $(,)?] => $run:expr;)*) => {
        pub(super) static COMMANDS: &[Command] = &[$(Command {
            name: $name,
            description: concat!($($description),+).trim_ascii(),
            parameters: &[$($parameter),*],
            run: $run,
        }),*];
    };
}

commands! {
    /// Print how full the code cache is.
    "Compiler.codecache" [] => |_, _| Ok(code_cache_usage());
    /// List the compiled methods: number, level, 1 if obsolete, name and addresses.
    "Compiler.codelist" [] => |_, _| Ok(code_list());
    /// Write the file from which Linux perf takes the names of compiled methods.
    "Compiler.perfmap" [(FILE, OptionalOperand, "The default is /tmp/perf-%p.map.")] => |_, given| {
        save(&given.get(FILE).map_or_else(perf_map::default_path, expand_name), perf_map::write)
    };
    /// Count the reachable objects of each class.
    "GC.class_histogram" [ALL, PARALLEL] => |thread, given| Ok(histogram(thread, !given.has("-all")));
    /// Write the reachable objects to a file in the HPROF format.
    "GC.heap_dump" [
        ALL,
        ("-gz", Setting, "Compress with gzip at this level, from 1 to 9."),
        OVERWRITE,
        PARALLEL,
        (FILE, Operand, "%p stands for the process's number."),
    ] => |thread, given| {
        let (path, gzip_level) = (expand_name(given.get(FILE).unwrap_or_default()), gzip_level(given.get("-gz"))?);
        let (collects, overwrites) = (!given.has("-all"), given.has("-overwrite"));
        dump_heap(thread, &heap_dump::Request { path, collects, overwrites, gzip_level })
    };
    /// Print how full each space is.
    "GC.heap_info" [] => |_, _| Ok(heap_summary::lines()[1..].join("\n") + "\n");
    /// Collect the whole heap.
    "GC.run" [] => |thread, _| {
        gc::collect(thread, Cause::DiagnosticCommand);
        Ok(String::new())
    };
    /// Call System.runFinalization().
    "GC.run_finalization" [] => |thread, _| agent::run_finalization(thread);
    /// Start the JMX agent for other machines.
    "ManagementAgent.start" [
        ("config.file", Setting, "A file of settings."),
        ("jmxremote.", Family, "The property com.sun.management.jmxremote.<name>."),
    ] => agent::start_remote;
    /// Start the JMX agent for this machine's tools.
    "ManagementAgent.start_local" [] => |thread, _| agent::call(thread, "startLocalManagementAgent", "()V");
    /// Print the JMX agent's state.
    "ManagementAgent.status" [] => |thread, _| agent::call(thread, "getManagementAgentStatus", "()Ljava/lang/String;");
    /// Stop the JMX agent for other machines.
    "ManagementAgent.stop" [] => |thread, _| agent::call(thread, "stopRemoteManagementAgent", "()V");
    /// Write the stacks of all threads, virtual ones too, to a file. It needs JDK 21.
    "Thread.dump_to_file" [
        ("-format", Setting, "plain, the default, or json."),
        OVERWRITE,
        (FILE, Operand, "%p stands for the process's number."),
    ] => |thread, given| {
        let path = expand_name(given.get(FILE).unwrap_or_default());
        agent::dump_threads(thread, &path.to_string_lossy(), given.get("-format"), given.has("-overwrite"))
    };
    /// Print every thread's stack and locks, and the deadlocks.
    "Thread.print" [
        ("-l", Switch, "Also list the locks of java.util.concurrent that each thread owns."),
        ("-e", Switch, "Ignored: there is no more to show."),
    ] => |thread, given| Ok(thread_dump(thread, given.has("-l")));
    /// Print the command line.
    "VM.command_line" [] => |_, _| Ok(command_line());
    /// Print the process's memory map.
    "VM.dynlibs" [] => |_, _| Ok(std::fs::read_to_string("/proc/self/maps").map_err(|error| error.to_string())?);
    /// Print the flags that the user or the VM has set.
    "VM.flags" [("-all", Switch, "Print every flag.")] => |_, given| {
        Ok(if given.has("-all") { flags::final_values(flags()) } else { options::changed_options().join(" ") + "\n" })
    };
    /// Print the system properties.
    "VM.system_properties" [] => |thread, _| agent::system_properties(thread);
    /// Print the time since the start.
    "VM.uptime" [] => |_, _| Ok(format!("{:.3} s\n", uptime().as_secs_f64()));
    /// Print the versions of the VM and the JDK.
    "VM.version" [] => |_, _| Ok(format!("{VM_NAME} version {}\nJDK {}\n", settings().version, settings().java_version()));
    /// List the commands, or describe one.
    "help" [("command", OptionalOperand, "The command to describe.")] => |_, given| help(given);
}

pub(super) fn find(name: &str) -> Reply<&'static Command> {
    let command = COMMANDS.iter().find(|command| command.name == name);
    Ok(command.ok_or_else(|| format!("Unknown diagnostic command {name}; `help` lists Bromo's"))?)
}

pub(super) fn execute(thread: &mut Thread, line: &str) -> Reply {
    let (name, words) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    let command = find(if name.is_empty() { "help" } else { name })?;
    (command.run)(thread, &command.read(words)?)
}

fn help(given: &Arguments) -> Reply {
    if let Some(name) = given.get("command") {
        return Ok(find(name)?.help());
    }
    let names = String::from_iter(COMMANDS.iter().flat_map(|command| [command.name, "\n"]));
    Ok(format!("The following commands are available:\n{names}\nFor more about one, use 'help <command>'.\n"))
}

fn command_line() -> String {
    let [command, class_path] = ["sun.java.command", "java.class.path"].map(initial_property);
    let arguments = vm_arguments();
    format!("VM Arguments:\njvm_args: {arguments}\njava_command: {command}\njava_class_path (initial): {class_path}\n")
}

fn code_cache_usage() -> String {
    let (used, size) = code_cache::usage();
    format!("CodeCache: size={}Kb used={}Kb free={}Kb\n", size / KB, used / KB, (size - used) / KB)
}

fn code_list() -> String {
    String::from_iter(code_cache::methods().into_iter().map(|compiled| {
        let is_obsolete = u8::from(compiled.is_obsolete.load(std::sync::atomic::Ordering::Relaxed));
        let (id, level, name, code) = (compiled.id, compiled.level, compiled.method().short_name(), &compiled.code);
        format!("{id} {level} {is_obsolete} {name} [{:#018x} - {:#018x}]\n", code.start, code.end)
    }))
}

pub(super) fn save(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Reply {
    write(path).map_err(|error| format!("Unable to create {}: {error}", path.display()))?;
    Ok(String::new())
}

pub(super) fn histogram(thread: &mut Thread, collects: bool) -> String {
    if collects {
        gc::collect(thread, Cause::HeapInspection);
    }
    thread.stop_the_world(histogram::histogram)
}

pub(super) fn gzip_level(given: Option<&str>) -> Reply<u32> {
    let Some(text) = given else { return Ok(0) };
    let level = text.parse().ok().filter(|level| (1..=9).contains(level));
    Ok(level.ok_or_else(|| format!("Compression level out of range (1-9): {text}"))?)
}

pub(super) fn dump_heap(thread: &mut Thread, request: &heap_dump::Request) -> Reply {
    let mut text = String::new();
    request.write_reporting(thread, |line| text += &line);
    Ok(text)
}
