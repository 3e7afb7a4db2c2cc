//! The thread dump of `SIGQUIT` and `jstack`, in HotSpot's format. It allocates no object, so it works in a full heap.

use std::fmt::{self, Write};

use super::deadlocks::{self, Hindrance, exclusive_owner, hindrance};
use super::threads::{Stopped, stopped, total_time};
use crate::heap::{GLOBAL_HANDLES, Object, WEAK_HANDLES};
use crate::jdk::lang::properties::{VM_NAME, vm_info};
use crate::jdk::{settings, threads};
use crate::memory::Address;
use crate::method_area::Shape;
use crate::observe::calendar::{self, Zone};
use crate::runtime::backtrace;
use crate::thread::monitor::{self, Obstacle};
use crate::thread::{Status, Thread, ThreadBlock, World};

/// What the first and the second line about a thread say of each status.
const STATES: [(Status, &str, &str); 7] = [
    (Status::Runnable, "runnable", "RUNNABLE"),
    (Status::Blocked, "waiting for monitor entry", "BLOCKED (on object monitor)"),
    (Status::Waiting, "in Object.wait()", "WAITING (on object monitor)"),
    (Status::TimedWaiting, "in Object.wait()", "TIMED_WAITING (on object monitor)"),
    (Status::Parked, "waiting on condition", "WAITING (parking)"),
    (Status::TimedParked, "waiting on condition", "TIMED_WAITING (parking)"),
    (Status::Sleeping, "waiting on condition", "TIMED_WAITING (sleeping)"),
];

struct Dump<'a> {
    text: String,
    world: &'a World<'a>,
    running: &'a ThreadBlock,
}

/// Every thread's state, stack and locks, and then the deadlocks. Finding who owns which synchronizer walks the heap.
pub fn thread_dump(thread: &mut Thread, with_synchronizers: bool) -> String {
    threads::services::await_awake(thread);
    let (running, now) = (thread.block(), calendar::format(calendar::since_epoch(), Zone::Local, c"%F %T"));
    let text = format!("{now}\nFull thread dump {VM_NAME} ({} {}):\n\n", settings().version, vm_info());
    thread.stop_the_world(|world| {
        let mut dump = Dump { text, world, running };
        dump.all(with_synchronizers).expect("a string takes any text");
        dump.text
    })
}

fn address(object: Object) -> String {
    format!("{:#018x}", object.address().0)
}

/// `<0x00000000812a4f60> (a java.util.ArrayList)`.
fn identity(object: Object) -> String {
    let mirrored = (object.class().shape == Shape::Mirror).then(|| object.mirrored_class().java_name());
    let mirrored = mirrored.map(|name| format!(" for {name}")).unwrap_or_default();
    format!("<{}> (a {}{mirrored})", address(object), object.class().java_name())
}

impl Dump<'_> {
    fn all(&mut self, with_synchronizers: bool) -> fmt::Result {
        let synchronizers = with_synchronizers.then(|| deadlocks::owned_synchronizers(self.world));
        let mut all = Vec::from_iter(stopped(self.world, self.running));
        all.sort_by_key(|target| threads::id(target.object));
        for target in all {
            self.heading(target)?;
            self.stack(target)?;
            writeln!(self.text)?;
            synchronizers.iter().try_for_each(|synchronizers| self.synchronizers(target, synchronizers))?;
        }
        let [global, weak] = [&GLOBAL_HANDLES, &WEAK_HANDLES].map(|handles| {
            let mut count = 0;
            handles.for_each(|cell| count += usize::from(!cell.address().is_null()));
            count
        });
        writeln!(self.text, "JNI global refs: {global}, weak refs: {weak}\n")?;
        let cycles = deadlocks::cycles(self.world, self.running, false);
        cycles.iter().try_for_each(|cycle| self.deadlock(cycle))?;
        match cycles.len() {
            0 => Ok(()),
            1 => writeln!(self.text, "Found 1 deadlock.\n"),
            count => writeln!(self.text, "Found {count} deadlocks.\n"),
        }
    }

    fn heading(&mut self, Stopped { block, object }: Stopped) -> fmt::Result {
        let known = STATES.iter().find(|(status, ..)| *status as i32 == threads::status(object));
        let (activity, state) = known.map_or(("runnable", "TERMINATED"), |&(_, activity, state)| (activity, state));
        let (name, id, priority) = (threads::name(object), threads::id(object), threads::priority(object));
        let (daemon, time) = (if threads::is_daemon(object) { " daemon" } else { "" }, total_time(block) as f64 / 1e6);
        let (tid, nid, frame) = (Address::of(block).0, block.system_id, block.anchor.get().frame.0);
        write!(self.text, "\"{name}\" #{id}{daemon} prio={priority} os_prio=0 cpu={time:.2}ms ")?;
        writeln!(self.text, "tid={tid:#018x} nid={nid:#x} {activity}  [{frame:#018x}]")?;
        writeln!(self.text, "   java.lang.Thread.State: {state}")
    }

    fn stack(&mut self, target: Stopped) -> fmt::Result {
        let verb = match monitor::obstacle(self.world, target.block) {
            Some(Obstacle::Entering(_)) => "waiting to lock",
            Some(Obstacle::Waiting(_)) => "waiting on",
            Some(Obstacle::Reentering(_)) => "waiting to re-lock in wait()",
            None => "parking to wait for ",
        };
        let mut awaited = hindrance(self.world, self.running, target).map(|it| (verb, it.lock));
        for (frame, locks) in monitor::frames_with_locks(self.world, target.block) {
            writeln!(self.text, "\tat {}", backtrace::describe(frame))?;
            for (verb, lock) in awaited.take().into_iter().chain(locks.into_iter().map(|lock| ("locked", lock))) {
                writeln!(self.text, "\t- {verb} {}", identity(lock))?;
            }
        }
        Ok(())
    }

    fn synchronizers(&mut self, target: Stopped, all: &[Object]) -> fmt::Result {
        let owned = all.iter().filter(|&&lock| exclusive_owner(lock) == Some(target.object));
        let owned = Vec::from_iter(owned.map(|&lock| identity(lock)));
        let list = if owned.is_empty() { "None".into() } else { owned.join("\n\t- ") };
        writeln!(self.text, "   Locked ownable synchronizers:\n\t- {list}\n")
    }

    fn deadlock(&mut self, cycle: &[Stopped]) -> fmt::Result {
        writeln!(self.text, "\nFound one Java-level deadlock:\n{}", "=".repeat(29))?;
        for &target in cycle {
            let Some(hindrance) = hindrance(self.world, self.running, target) else { continue };
            let Hindrance { lock, owner, .. } = hindrance;
            let (at, class) = (address(lock), lock.class().java_name());
            let need = match hindrance.is_parked() {
                true => format!("waiting for ownable synchronizer {at}, (a {class})"),
                false => format!("waiting to lock monitor {at} (object {at}, a {class})"),
            };
            let (name, owner) = (threads::name(target.object), owner.map(threads::name).unwrap_or_default());
            writeln!(self.text, "\"{name}\":\n  {need},\n  which is held by \"{owner}\"\n")?;
        }
        writeln!(self.text, "Java stack information for the threads listed above:\n{}", "=".repeat(51))?;
        for &target in cycle {
            writeln!(self.text, "\"{}\":", threads::name(target.object))?;
            self.stack(target)?;
        }
        writeln!(self.text)
    }
}
