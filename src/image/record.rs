//! A *record*: what a run has loaded, linked and profiled, in terms that another process understands. It only steers the
//! builder, which does all the work again and checks it. So a record that is out of date makes a slower image, not a wrong one.

#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::bytecode::{Instruction, Op, Source};
use crate::classfile::Constant;
use crate::flags::Flags;
use crate::method_area::{
    Arena, Class, ClassFlags, ClassState, Link, Linked, LoaderKind, Method, MethodCode, short_address,
};
use crate::runtime::loading::in_library;
use crate::runtime::strings;

/// Counts past this are scaled down, so that those of many runs don't overflow.
const LARGEST_COUNT: u32 = 1 << 24;

/// A position in [`Record::classes`].
pub type ClassId = u32;
/// A class, and a position among its methods.
pub type MethodId = (ClassId, u16);

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// In the order of their loading, as far as that is known.
    pub classes: Vec<ClassRecord>,
    /// Those that this run called come first, each part in the order of its first use.
    pub methods: Vec<MethodRecord>,
}

#[derive(Serialize, Deserialize)]
pub struct ClassRecord {
    pub origin: Origin,
    pub is_linked: bool,
    /// The interface methods that were called on its instances.
    pub selected: Vec<MethodId>,
}

#[derive(Serialize, Deserialize)]
pub enum Origin {
    Boot(String),
    /// One of the JDK's other modules.
    Module(String),
    ClassPath {
        name: String,
        checksum: u32,
    },
    Array(ClassId),
    /// Linking this instruction made it.
    Spun(MethodId, u32),
}

#[derive(Serialize, Deserialize)]
pub struct MethodRecord {
    pub id: MethodId,
    pub was_called: bool,
    pub is_warm: bool,
    pub is_overridden: bool,
    pub linked: Vec<u32>,
    /// The instructions that have a profile or a failed guess.
    pub profiles: Vec<InstructionRecord>,
}

#[derive(Serialize, Deserialize)]
pub struct InstructionRecord {
    pub index: u32,
    pub failures: u16,
    /// The two classes of a receiver profile.
    pub receivers: [Option<ClassId>; 2],
    /// The rest of the profile's words.
    pub counts: [u32; 3],
}

#[derive(Default)]
struct Recorder {
    record: Record,
    ids: FxHashMap<&'static Class, ClassId>,
    /// The classes, by their id.
    classes: Vec<&'static Class>,
}

impl Record {
    /// The caller is running, so no class is unloaded meanwhile.
    pub fn take() -> Record {
        let mut recorder = Recorder::default();
        let mut classes: Vec<_> = Arena::all().filter(|arena| arena.is_permanent()).flat_map(Arena::classes).collect();
        classes.reverse();
        classes.into_iter().filter_map(|class| Some((class, origin_by_name(class)?))).for_each(|(class, origin)| {
            recorder.add(class, origin);
        });
        recorder.translated().into_iter().for_each(|(id, code)| recorder.add_spun_classes(id, code));

        let mut methods = recorder.translated();
        methods.sort_by_key(|&(_, code)| (!was_called(code), short_address(code)));
        recorder.record.methods = methods.into_iter().map(|(id, code)| recorder.method(id, code)).collect();
        for (id, class) in recorder.classes.iter().enumerate() {
            recorder.record.classes[id].selected =
                class.cached_interface_methods().filter_map(|method| recorder.method_id(method)).collect();
        }
        recorder.record
    }
}

/// `None` for a class that was generated, or that the program defined.
fn origin_by_name(class: &Class) -> Option<Origin> {
    let name = str::from_utf8(class.name).ok().filter(|_| class.flags.contains(ClassFlags::LOCATED))?.to_owned();
    match (class.loader().kind, in_library(class.file)) {
        (LoaderKind::Boot, Some(_)) => Some(Origin::Boot(name)),
        (_, Some(_)) => Some(Origin::Module(name)),
        (LoaderKind::Application, None) => Some(Origin::ClassPath { name, checksum: crc32c::crc32c(class.file) }),
        (_, None) => None,
    }
}

/// Every call counts down from the usual threshold, or installs the stored code.
fn was_called(code: &MethodCode) -> bool {
    code.method.execution.stored.get().is_none()
        && code.method.execution.countdown.load(Relaxed) != Flags::USUAL_COMPILE_THRESHOLD as i32
}

impl Recorder {
    fn add(&mut self, class: &'static Class, origin: Origin) -> ClassId {
        *self.ids.entry(class).or_insert_with(|| {
            self.classes.push(class);
            let is_linked = class.state() >= ClassState::Linked;
            self.record.classes.push(ClassRecord { origin, is_linked, selected: Vec::new() });
            self.classes.len() as ClassId - 1
        })
    }

    fn class_id(&mut self, class: &'static Class) -> Option<ClassId> {
        self.ids.get(class).copied().or_else(|| {
            let component = self.class_id(class.component.get()?)?;
            Some(self.add(class, Origin::Array(component)))
        })
    }

    fn method_id(&self, method: &Method) -> Option<MethodId> {
        Some((*self.ids.get(method.class())?, method.class().methods.element_offset(method)? as u16))
    }

    fn translated(&self) -> Vec<(MethodId, &'static MethodCode)> {
        let methods = (0..).zip(&self.classes).flat_map(|(id, class)| {
            class.methods.get().iter().enumerate().map(move |(position, method)| ((id, position as u16), method))
        });
        methods.filter_map(|(id, method)| Some((id, method.code()?))).collect()
    }

    fn add_spun_classes(&mut self, id: MethodId, code: &MethodCode) {
        for (index, instruction) in code.view().instructions.iter().enumerate() {
            if instruction.op == Op::Constant(Source::DynamicSite)
                && let Some(Linked::Site(site)) = code.linked(index)
                && let Some(class) = site.spun
            {
                self.add(class, Origin::Spun(id, index as u32));
            }
        }
    }

    fn method(&mut self, id: MethodId, code: &MethodCode) -> MethodRecord {
        let instructions = code.view().instructions;
        let is_linked = |&index: &usize| {
            let Instruction { op, detail, .. } = instructions[index];
            let is_adopted = op == Op::Constant(Source::Pool)
                && matches!(code.method.class().pool().get(detail as u16), Some(Constant::String(text)) if strings::was_adopted(text));
            op.needs_link() && code.resolved(index).is_some() && !is_adopted
        };
        let counts = (0..instructions.len()).flat_map(|index| counts_of(code, index));
        let divisor = 1 + counts.max().unwrap_or(0) / LARGEST_COUNT;
        MethodRecord {
            id,
            was_called: was_called(code),
            is_warm: code.is_warm.load(Relaxed),
            is_overridden: code.method.is_overridden(),
            linked: (0..instructions.len()).filter(is_linked).map(|index| index as u32).collect(),
            profiles: (0..instructions.len()).filter_map(|index| self.instruction(code, index, divisor)).collect(),
        }
    }

    fn instruction(&mut self, code: &MethodCode, index: usize, divisor: u32) -> Option<InstructionRecord> {
        let (failures, mut counts) = (code.failures(index).load(Relaxed), [0; 3]);
        counts.iter_mut().zip(counts_of(code, index)).for_each(|(scaled, count)| *scaled = count.div_ceil(divisor));
        let mut id_of = |class: &Link<Class>| self.class_id(class.get()?);
        let receivers =
            code.receiver_profile(index).map_or([None; 2], |seen| [id_of(&seen.first), id_of(&seen.second)]);
        (failures != 0 || counts != [0; 3]).then_some(InstructionRecord {
            index: index as u32,
            failures,
            receivers,
            counts,
        })
    }
}

fn counts_of(code: &MethodCode, index: usize) -> impl Iterator<Item = u32> {
    code.counters(index).iter().map(|count| count.load(Relaxed))
}
