//! What was compiled, and where the samples fell. A sample counts for the innermost method there, even if that is inlined.
//!
//! Code may be freed and classes unloaded before the exit, so whatever a sample needs is copied when its code is made.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::samples::{self, Position, Sample};
use super::seconds;
use crate::classfile::modified_utf8;
use crate::events::{Event, uptime};
use crate::method_area::{Arena, Class, CompiledMethod, Method, Note, Reason, code_cache, short_address};
use crate::observe::sampler::Place;
use crate::system;

/// Of later ones, only those that have samples and last to the exit are recorded.
const MOST_COMPILATIONS: usize = 100_000;

/// From a call's first byte to its last, where its site is.
const CALL_TAIL: u32 = 4;

/// What a thread was doing. The order is that of the page's legend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Activity {
    Interpreter,
    Level1,
    Level2,
    Runtime,
    Collector,
}

type ByActivity = [u32; Activity::Collector as usize + 1];

#[derive(Serialize)]
pub(super) struct MethodRecord {
    name: String,
    descriptor: String,
    pub samples: ByActivity,
    #[serde(skip)]
    pub samples_by_bci: FxHashMap<u16, u32>,
    /// `None` once its class is unloaded.
    #[serde(skip)]
    pub loaded: Option<&'static Method>,
}

/// A method, by its index in [`Profile::methods`], and for an inlined one the caller's scope and bytecode index.
pub(super) type Scope = (usize, Option<(u16, u16)>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compilation {
    /// `None` if no event told of it, as for code from an earlier run.
    time: Option<f64>,
    length: f64,
    method: usize,
    pub level: u8,
    /// For on-stack replacement, the loop's bytecode index.
    at_loop: Option<u16>,
    size: usize,
    /// When it went out of use, and why.
    invalidated: Option<(f64, &'static str)>,
    #[serde(skip)]
    pub scopes: Vec<Scope>,
    /// Where the code of each scope and bytecode index starts, by ascending offset.
    #[serde(skip)]
    origins: Vec<(u32, Option<(u16, u16)>)>,
    #[serde(skip)]
    pub samples_by_offset: BTreeMap<u32, u32>,
}

impl Compilation {
    pub fn origin_of(&self, offset: u32) -> Option<(u16, u16)> {
        self.origins[..self.origins.partition_point(|&(start, _)| start <= offset)].last()?.1
    }

    pub fn method_at(&self, offset: u32) -> usize {
        self.scopes[self.origin_of(offset).map_or(0, |(scope, _)| scope.into())].0
    }
}

#[derive(Default, Serialize)]
pub(super) struct Profile {
    pub methods: Vec<MethodRecord>,
    /// By id.
    pub compilations: BTreeMap<u32, Compilation>,
    /// By name.
    threads: BTreeMap<String, ByActivity>,
    #[serde(skip)]
    thread_names: FxHashMap<libc::pid_t, String>,
    /// By the method's address.
    #[serde(skip)]
    method_indices: FxHashMap<u32, usize>,
    /// The samples that count for no method yet: by the interpreter's program counter, or by id and offset, and activity.
    #[serde(skip)]
    interpreted: BTreeMap<(u32, Activity), u32>,
    #[serde(skip)]
    compiled: FxHashMap<(u32, u32, Activity), u32>,
}

impl Profile {
    pub fn note(&mut self, event: &Event) {
        match *event {
            Event::Compiled { code, time, notes } if self.compilations.len() < MOST_COMPILATIONS => {
                self.add_compilation(code, Some(time), notes)
            }
            Event::Invalidated(code, reason) => {
                let invalidated = Some((seconds(uptime()), Reason::ALL[reason as usize].1));
                self.compilations.entry(code.id).and_modify(|compilation| compilation.invalidated = invalidated);
            }
            Event::ClassUnloaded(class) => self.unload(class),
            Event::ThreadNamed(name) => _ = self.thread_names.insert(system::thread_id(), name.to_owned()),
            _ => {}
        }
    }

    fn index_of(&mut self, method: &'static Method) -> usize {
        *self.method_indices.entry(short_address(method)).or_insert_with(|| {
            let (name, descriptor) = (method.short_name(), modified_utf8::to_string(method.descriptor()).into_owned());
            let (samples, samples_by_bci) = Default::default();
            self.methods.push(MethodRecord { name, descriptor, samples, samples_by_bci, loaded: Some(method) });
            self.methods.len() - 1
        })
    }

    fn add_compilation(&mut self, code: &CompiledMethod, length: Option<Duration>, notes: &[Note]) {
        let origin =
            |scope: u16, index: usize| (scope, code.scopes[usize::from(scope)].code.view().instructions[index].bci);
        let scopes = code.scopes.iter().map(|scope| {
            (self.index_of(scope.code.method), scope.caller.map(|(caller, index)| origin(caller, index as usize)))
        });
        let scopes: Vec<Scope> = scopes.collect();
        let origins =
            notes.iter().map(|note| (note.offset, note.instruction.map(|(scope, index)| origin(scope, index))));
        // Notes leave out the slow paths, each of which ends in a call with a site. Stored code has sites only.
        let sites = code.sites.iter().filter(|site| site.offset >= code.body_size || notes.is_empty());
        let sites = sites
            .map(|site| (site.offset.saturating_sub(CALL_TAIL), Some(origin(site.scope, site.instruction as usize))));
        let mut origins = Vec::from_iter(origins.chain(sites));
        origins.sort_by_key(|&(offset, _)| offset);
        let compilation = Compilation {
            time: length.map(|_| seconds(uptime())),
            length: seconds(length.unwrap_or_default()),
            method: scopes[0].0,
            level: code.level,
            at_loop: code.loop_header.map(|header| origin(0, header as usize).1),
            size: code.code.len(),
            invalidated: None,
            scopes,
            origins,
            samples_by_offset: BTreeMap::new(),
        };
        self.compilations.insert(code.id, compilation);
    }

    pub fn take_samples(&mut self) {
        for Sample { thread, place, position } in samples::drain() {
            let activity = match (place, position) {
                (Place::Interpreter, _) => Activity::Interpreter,
                (Place::CompiledCode, Some(Position::Compiled { level: 1, .. })) => Activity::Level1,
                (Place::CompiledCode, _) => Activity::Level2,
                (Place::Elsewhere, _) => Activity::Runtime,
                (Place::Collector, _) => Activity::Collector,
            };
            let name = self.thread_names.entry(thread).or_insert_with(|| {
                let name = std::fs::read_to_string(format!("/proc/self/task/{thread}/comm"));
                format!("VM: {}", name.as_deref().map_or("ended", str::trim_end))
            });
            self.threads.entry(name.clone()).or_default()[activity as usize] += 1;
            match position {
                Some(Position::Interpreted(at)) => *self.interpreted.entry((at, activity)).or_default() += 1,
                Some(Position::Compiled { id, offset, .. }) => {
                    *self.compiled.entry((id, offset, activity)).or_default() += 1
                }
                None => {}
            }
        }
    }

    fn credit(&mut self, method: usize, bci: Option<u16>, activity: Activity, count: u32) {
        let method = &mut self.methods[method];
        method.samples[activity as usize] += count;
        if let Some(bci) = bci {
            *method.samples_by_bci.entry(bci).or_default() += count;
        }
    }

    fn credit_interpreted(&mut self, class: &Class) {
        for code in class.methods.get().iter().filter_map(Method::code) {
            let start = code.word_address(0);
            let words =
                (start, Activity::Interpreter)..(start + size_of_val(code.words.get()) as u32, Activity::Interpreter);
            for ((at, activity), count) in Vec::from_iter(self.interpreted.extract_if(words, |_, _| true)) {
                let bci = code.view().instructions.get(code.instruction_at(at)).map(|instruction| instruction.bci);
                let method = self.index_of(code.method);
                self.credit(method, bci, activity, count);
            }
        }
    }

    fn unload(&mut self, class: &Class) {
        self.take_samples();
        self.credit_interpreted(class);
        for method in class.methods.get() {
            if let Some(index) = self.method_indices.remove(&short_address(method)) {
                self.methods[index].loaded = None;
            }
        }
    }

    /// Credits every sample to its method. The caller is a running thread, so no class or code goes meanwhile.
    pub fn finish(&mut self) {
        self.take_samples();
        Arena::all().flat_map(Arena::classes).for_each(|class| self.credit_interpreted(class));
        let installed: FxHashMap<u32, _> = code_cache::methods().into_iter().map(|code| (code.id, code)).collect();
        for ((id, offset, activity), count) in std::mem::take(&mut self.compiled) {
            if let Some(code) = installed.get(&id).filter(|_| !self.compilations.contains_key(&id)) {
                self.add_compilation(code, None, &[]);
            }
            let Some(compilation) = self.compilations.get_mut(&id) else { continue };
            *compilation.samples_by_offset.entry(offset).or_default() += count;
            let (method, origin) = (compilation.method_at(offset), compilation.origin_of(offset));
            self.credit(method, origin.map(|(_, bci)| bci), activity, count);
        }
    }
}
