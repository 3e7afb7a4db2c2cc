//! Doing what a [`Record`] tells, without running the program. Whatever fails here is left for each run to do.

#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::record::{ClassId, InstructionRecord, MethodId, MethodRecord, Origin, Record};
use super::redo;
use crate::method_area::{Arena, Class, ClassState, Linked, Loader, Method, MethodCode};
use crate::runtime::initialization::{initialize, runs_nothing, set_constants};
use crate::runtime::loading::{self, ahead, boot_loader};
use crate::runtime::{engine, linking, resolve};
use crate::thread::{Result, Thread};

/// How classes are found that are not the boot loader's.
#[derive(Clone, Copy)]
pub struct Application<'a> {
    pub loader: &'static Loader,
    /// Whether the class of this name may be loaded without a reference to it.
    pub is_root: &'a dyn Fn(&str) -> bool,
}

pub struct Replay<'a> {
    record: &'a Record,
    classes: Vec<Option<&'static Class>>,
}

fn quietly<T>(thread: &mut Thread, body: impl FnOnce(&mut Thread) -> Result<T>) -> Option<T> {
    thread.scope(|thread| body(thread).map_err(|thrown| thread.catch(thrown)).ok())
}

fn load(thread: &mut Thread, loader: &'static Loader, name: &str) -> Option<&'static Class> {
    quietly(thread, |thread| loading::find(thread, loader, name.as_bytes()))?
}

/// Loads and translates the methods of `java.base` that the run called. Coming before all else, they lie side by side.
pub fn lay_out(thread: &mut Thread, record: &Record) {
    for &MethodRecord { id: (class, position), .. } in record.methods.iter().filter(|method| method.was_called) {
        if let Origin::Boot(name) = &record.classes[class as usize].origin
            && let Some(class) = load(thread, boot_loader(), name)
        {
            engine::prepare(&class.methods.get()[usize::from(position)]);
        }
    }
}

impl<'a> Replay<'a> {
    /// Loads, verifies, translates and links. Without an `application`, it does so for the boot loader alone.
    pub fn link(thread: &mut Thread, record: &'a Record, application: Option<Application>) -> Replay<'a> {
        let mut replay = Replay { record, classes: vec![None; record.classes.len()] };
        let mut waiting: Vec<&MethodRecord> = record.methods.iter().collect();
        // Linking brings in classes that are no roots, whose methods may come earlier.
        let mut is_done = false;
        while !is_done {
            let linked = waiting.extract_if(.., |method| {
                let code = replay.code(thread, method.id, application);
                code.inspect(|code| link_all(thread, code, method.linked.iter().map(|&index| index as usize))).is_some()
            });
            is_done = linked.count() == 0;
        }
        (0..record.classes.len()).for_each(|id| _ = replay.load(thread, id as ClassId, application));
        for (class, recorded) in replay.classes.iter().zip(&record.classes) {
            for (class, method) in recorded.selected.iter().filter_map(|&id| class.zip(replay.method(id))) {
                quietly(thread, |thread| resolve::select(thread, class, method));
            }
        }
        replay
    }

    fn load(&mut self, thread: &mut Thread, id: ClassId, application: Option<Application>) -> Option<&'static Class> {
        if let known @ Some(_) = self.classes[id as usize] {
            return known;
        }
        let recorded = &self.record.classes[id as usize];
        let class = match &recorded.origin {
            Origin::Boot(name) => load(thread, boot_loader(), name),
            Origin::ClassPath { name, .. } if !(application?.is_root)(name) => {
                loading::find_loaded(application?.loader, name.as_bytes())
            }
            Origin::Module(name) | Origin::ClassPath { name, .. } => load(thread, application?.loader, name),
            &Origin::Array(component) => {
                let component = self.load(thread, component, application)?;
                quietly(thread, |thread| loading::array_class(thread, component))
            }
            &Origin::Spun(method, index) => {
                let code = self.code(thread, method, application)?;
                link_all(thread, code, [index as usize]);
                if let Linked::Site(site) = code.linked(index as usize)? { site.spun } else { None }
            }
        }?;
        if recorded.is_linked && quietly(thread, |thread| linking::link(thread, class)).is_some() {
            quietly(
                thread,
                |thread| if runs_nothing(class) { initialize(thread, class) } else { set_constants(thread, class) },
            );
        }
        self.classes[id as usize] = Some(class);
        Some(class)
    }

    fn code(
        &mut self,
        thread: &mut Thread,
        id: MethodId,
        application: Option<Application>,
    ) -> Option<&'static MethodCode> {
        self.load(thread, id.0, application).filter(|class| class.state() >= ClassState::Linked)?;
        self.method(id).map(engine::prepare)
    }

    fn method(&self, (class, position): MethodId) -> Option<&'static Method> {
        self.classes[class as usize]?.methods.get().get(usize::from(position))
    }

    fn methods(&self) -> impl Iterator<Item = (&'a MethodRecord, &'static MethodCode)> {
        self.record.methods.iter().filter_map(|recorded| Some((recorded, self.method(recorded.id)?.code()?)))
    }

    /// How many of the record's methods the image lacks.
    pub fn left_out(&self) -> usize {
        self.record.methods.len() - self.methods().count()
    }

    /// Notes which methods were warm. With `optimizes`, it gives the methods their profiles, and compiles those.
    pub fn warm_up(&self, thread: &mut Thread, optimizes: bool) {
        self.methods().for_each(|(recorded, code)| code.is_warm.store(recorded.is_warm, Relaxed));
        for (recorded, code) in self.methods().filter(|_| optimizes) {
            recorded.profiles.iter().for_each(|instruction| _ = self.restore_profile(code, instruction));
            if recorded.is_overridden {
                code.method.note_override();
            }
        }
        let mut warm: Vec<_> = self.methods().filter(|(recorded, _)| optimizes && recorded.is_warm).collect();
        // Callees tend to be translated after their callers, and the size of their code decides what is inlined.
        warm.reverse();
        warm.into_iter().for_each(|(_, code)| engine::precompile(thread, code, redo::is_of_one_run));
    }

    fn restore_profile(&self, code: &MethodCode, recorded: &InstructionRecord) -> Option<()> {
        let index = Some(recorded.index as usize).filter(|&index| index < code.view().instructions.len())?;
        let mut counts = recorded.counts;
        if let Some(profile) = code.receiver_profile(index) {
            let [second, others, calls] = counts;
            let seen =
                recorded.receivers.into_iter().zip([calls.saturating_sub(second).saturating_sub(others), second]);
            // A class that the image lacks counts among the others.
            let kept: Vec<_> = seen.filter_map(|(id, count)| Some((self.classes[id? as usize]?, count))).collect();
            [&profile.first, &profile.second].iter().zip(&kept).for_each(|(link, &(class, _))| link.set(Some(class)));
            let accounted: u32 = kept.iter().map(|&(_, count)| count).sum();
            counts = [kept.get(1).map_or(0, |&(_, count)| count), calls.saturating_sub(accounted), calls];
        }
        code.counters(index).iter().zip(counts).for_each(|(counter, count)| counter.store(count, Relaxed));
        code.failures(index).store(recorded.failures, Relaxed);
        Some(())
    }
}

fn link_all(thread: &mut Thread, code: &'static MethodCode, instructions: impl IntoIterator<Item = usize>) {
    for index in instructions.into_iter().filter(|&index| index < code.view().instructions.len()) {
        quietly(thread, |thread| engine::prelink(thread, code, index));
    }
}

/// Finishes the classes that linking has generated. A record cannot name lambda forms, so all of theirs are linked.
pub fn finish_generated_classes(thread: &mut Thread) {
    let classes: Vec<_> = Arena::all().flat_map(Arena::classes).filter(|class| class.is_hidden()).collect();
    for class in classes.into_iter().filter(|class| class.is_initialized()) {
        if class.loader() != boot_loader() {
            class.nest_host.get().inspect(|host| ahead::set_origin(thread, class, ahead::origin(thread, host)));
        } else if class.name.starts_with(b"java/lang/invoke/") {
            for code in class.methods.get().iter().map(engine::prepare) {
                link_all(thread, code, 0..code.view().instructions.len());
            }
        }
    }
}
