//! Objects that are known while compiling, and the fields of theirs that will never change.

use super::Builder;
use crate::classfile::Version;
use crate::classfile::instruction::{Bytecode, instructions};
use crate::classfile::{AccessFlags, BasicType, Kind};
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::heap::{Handle, Object};
use crate::jit::level2::graph::{Graph, Id, Operation, Type};
use crate::method_area::{Arena, Class, ClassFlags, Field, Root};
use crate::thread::Thread;

struct Known {
    handle: Handle,
    root: Option<&'static Root>,
    /// It was in a `@Stable` field, so an element never changes once it is not zero.
    is_stable: bool,
    /// The code loads it.
    is_used: bool,
    /// It is the mirror of a class that only this code may be keeping loaded, and so needs a root of the code's own.
    is_kept: bool,
}

#[derive(Default)]
pub struct Objects(Vec<Known>);

impl Objects {
    /// For each object that the code still needs, the root that it loads it from.
    pub fn roots(&mut self, thread: &Thread, graph: &Graph, arena: &'static Arena) -> Vec<Option<&'static Root>> {
        let mut keep = |id: Id| {
            if let Operation::Object(number) = graph[id].op {
                self.0[number as usize].is_used = true;
            }
        };
        for &id in graph.blocks.iter().flat_map(|block| &block.nodes) {
            graph[id].inputs.iter().copied().for_each(&mut keep);
            graph.for_each_state_value(id, &mut keep);
        }
        let new_root = |known: &Known| {
            let root = arena.new_root();
            root.set(Some(known.handle.get(thread)));
            root
        };
        self.0
            .iter()
            .map(|known| {
                (known.is_used || known.is_kept)
                    .then(|| known.root.filter(|_| !known.is_kept).unwrap_or_else(|| new_root(known)))
            })
            .collect()
    }

    fn number_of(&mut self, thread: &Thread, object: Object) -> usize {
        self.0.iter().position(|known| known.handle.get(thread) == object).unwrap_or_else(|| {
            self.0.push(Known {
                handle: thread.handle(object),
                root: None,
                is_stable: false,
                is_used: false,
                is_kept: false,
            });
            self.0.len() - 1
        })
    }
}

/// Whether reflection cannot write a class's final instance fields, or the library doesn't.
fn has_trusted_finals(class: &Class) -> bool {
    let is_record = class.superclass.get().is_some_and(|superclass| superclass.name == b"java/lang/Record");
    let in_library = |name: &[u8]| name.starts_with(b"invoke/") || !name.contains(&b'/');
    class.flags.contains(ClassFlags::HIDDEN)
        || is_record
        || class.name.strip_prefix(b"java/lang/").is_some_and(in_library)
        || class.name.starts_with(b"java/util/concurrent/atomic/")
}

fn is_stable(field: &Field) -> bool {
    field.class().flags.contains(ClassFlags::PRIVILEGED)
        && field.attributes().annotation_types().any(|name| name == b"Ljdk/internal/vm/annotation/Stable;")
}

/// Before Java 9, any method of a class could write its final fields.
fn is_written_late(field: &Field) -> bool {
    let (class, initializer) = (field.class(), if field.is_static() { "<clinit>" } else { "<init>" });
    let writes = |(_, bytecode)| match bytecode {
        Bytecode::PutStatic(index) | Bytecode::PutField(index) => {
            class.pool().member(index).is_some_and(|written| written.name == field.name())
        }
        _ => false,
    };
    let others = class.methods.get().iter().filter(|method| method.name() != initializer.as_bytes());
    let mut codes = others.filter_map(|method| method.attributes().code());
    // The library's generated classes are of old versions, but do no such thing.
    class.pool().major_version() < Version::JAVA_9
        && !class.flags.contains(ClassFlags::BOOT)
        && codes.any(|code| instructions(code.bytecode).any(writes))
}

fn is_constant(field: &Field) -> bool {
    let class = field.class();
    match (field.access.contains(AccessFlags::FINAL), field.is_static()) {
        (false, _) => false,
        _ if is_written_late(field) => false,
        // `System.setOut` and its kin write final fields.
        (true, true) => class.is_initialized() && class.name != b"java/lang/System",
        // A call site's target is declared final, and changed by the VM.
        (true, false) => has_trusted_finals(class) && class.name != b"java/lang/invoke/CallSite",
    }
}

impl Builder<'_> {
    fn object_node(&mut self, handle: Option<Handle>, update: impl FnOnce(&mut Known)) -> Id {
        let Some(object) = handle.map(|handle| handle.get(self.thread)) else {
            return self.graph.number(Kind::Reference, 0);
        };
        let number = self.objects.number_of(self.thread, object);
        update(&mut self.objects.0[number]);
        let id = self.graph.constant(Operation::Object(number as u32), Kind::Reference);
        self.graph[id].ty = Some(Type::exact(object.class()));
        id
    }

    pub(super) fn object_in(&mut self, root: &'static Root) -> Id {
        self.object_node(root.cell().handle(), |known| known.root = Some(root))
    }

    /// Keeps a class, whose methods the code runs, loaded for as long as the compiled method's is.
    pub(super) fn keep(&mut self, class: &'static Class) {
        if !class.can_be_assumed_by(self.graph.scopes[0].code.method) {
            self.object_node(Some(class.mirror()), |known| known.is_kept = true);
        }
    }

    /// Whether the code may name a class that only the profile has shown. Keeping that loaded must not keep a program's
    /// loader, and an accessor that reflection has generated has a loader to itself.
    pub(super) fn may_depend_on(&self, class: &'static Class) -> bool {
        let is_accessor_of_lasting_class = || {
            let loader = class.loader().object()?.get(self.thread);
            (loader.class().name == b"jdk/internal/reflect/DelegatingClassLoader").then_some(())?;
            let parent = loader.reference(loader.class().superclass.get()?.field_named("parent")?.offset as usize);
            Some(parent.is_none_or(|parent| parent.class().name.starts_with(b"jdk/internal/loader/ClassLoaders$")))
        };
        class.can_be_assumed_by(self.graph.scopes[0].code.method) || is_accessor_of_lasting_class() == Some(true)
    }

    fn known(&self, id: Id) -> Option<&Known> {
        if let Operation::Object(number) = self.graph[id].op { Some(&self.objects.0[number as usize]) } else { None }
    }

    pub(super) fn object_of(&self, id: Id) -> Option<Object<'_>> {
        self.known(id).map(|known| known.handle.get(self.thread))
    }

    /// What an object holds at an offset, unless that is zero and may yet change.
    fn read(&mut self, holder: Id, offset: usize, ty: BasicType, is_stable: bool, is_final: bool) -> Option<Id> {
        let holder = self.object_of(holder)?;
        if ty == BasicType::Reference {
            let handle = holder.reference(offset).map(|object| self.thread.handle(object));
            return (is_final || handle.is_some())
                .then(|| self.object_node(handle, |known| known.is_stable |= is_stable));
        }
        let (bits, kind) = (holder.load_bits(offset, ty), ty.kind()?);
        (is_final || bits != 0).then(|| self.graph.number(kind, bits as i64))
    }

    pub(super) fn constant_field(&mut self, holder: Id, field: &Field) -> Option<Id> {
        self.object_of(holder).filter(|object| field.is_static() || object.class().is_subtype_of(field.class()))?;
        if self.lookups.is_of_one_run.is_some_and(|is_of_one_run| is_of_one_run(field)) {
            return None;
        }
        let (is_stable, is_final) = (is_stable(field), is_constant(field));
        (is_stable || is_final)
            .then(|| self.read(holder, field.offset as usize, field.basic_type, is_stable, is_final))
            .flatten()
    }

    pub(super) fn constant_length(&mut self, array: Id) -> Option<Id> {
        let length = self.object_of(array).filter(|array| array.class().is_array())?.length();
        Some(self.graph.number(Kind::Int, length as i64))
    }

    pub(super) fn constant_element(&mut self, array: Id, index: Id) -> Option<Id> {
        self.known(array).filter(|known| known.is_stable)?;
        let object = self.object_of(array).filter(|array| array.class().is_array())?;
        let (ty, index) = (object.class().element_type, usize::try_from(self.graph.number_of(index)?).ok()?);
        (index < object.length())
            .then(|| self.read(array, ELEMENTS_OFFSET + index * ty.size(), ty, true, false))
            .flatten()
    }
}
