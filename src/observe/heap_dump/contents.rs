//! What a heap dump holds: every class, each thread's stack, the roots, and the objects that those lead to.
//!
//! A class stands for its mirror, whose own fields are left out. Nothing here allocates in the heap, which may be full.

use rustc_hash::FxHashMap;

use super::records::{Fields, Item, Record, Writer, dumped_length, size_of_value};
use crate::gc;
use crate::heap::{GLOBAL_HANDLES, Object};
use crate::memory::Address;
use crate::method_area::{Arena, Class, ClassFlags, Field, Shape};
use crate::runtime::backtrace::line_of;
use crate::runtime::loading::injected::{PROTECTION_DOMAIN, SIGNERS};
use crate::thread::{ThreadBlock, World};

/// The number of the empty stack trace, which stands for where each object was made.
const NO_TRACE: usize = 1;
const NO_FRAME: usize = u32::MAX as usize;

struct Dump<'a, 'b> {
    writer: &'a mut Writer<'b>,
    running: &'a ThreadBlock,
    class_numbers: FxHashMap<&'static Class, usize>,
    frame_count: usize,
}

/// `running` is the thread that stopped the world.
pub fn write(writer: &mut Writer, world: &World, running: &ThreadBlock) {
    let classes = Vec::from_iter(Arena::all().flat_map(Arena::classes).filter(|class| !is_primitive(class)));
    let threads = world.threads().iter().filter_map(|&block| Some((block, block.java_thread.get(running)?)));
    let threads = (1..).zip(threads);
    let mut dump = Dump { writer, running, class_numbers: FxHashMap::default(), frame_count: 0 };
    classes.iter().for_each(|class| dump.name_class(class));
    dump.writer.record(Record::Trace, Fields::default().int(NO_TRACE).int(0).int(0));
    threads.clone().for_each(|(number, (block, _))| dump.trace(number, block));
    classes.iter().for_each(|class| dump.class(class));
    threads.for_each(|(number, (block, object))| dump.thread_roots(number, block, object));
    dump.global_roots();
    gc::for_each_reachable(world, |object| dump.object(object));
}

fn is_primitive(class: &Class) -> bool {
    class.flags.contains(ClassFlags::PRIMITIVE)
}

/// Whether the object is dumped as a class. The mirror of a primitive type, or one not yet attached, is a plain instance.
fn is_class(object: Object) -> bool {
    let class = (object.class().shape == Shape::Mirror).then(|| object.mirrored_class());
    class.is_some_and(|class| !is_primitive(class) && class.mirror.cell().address() == object.address())
}

fn fields_of(class: &Class, are_static: bool) -> impl Iterator<Item = &'static Field> + Clone + use<> {
    class.fields.get().iter().filter(move |field| field.is_static() == are_static)
}

fn instance_fields(class: &'static Class) -> impl Iterator<Item = &'static Field> {
    class.ancestry().flat_map(|class| fields_of(class, false))
}

fn instance_size(class: &'static Class) -> usize {
    instance_fields(class).map(|field| size_of_value(field.basic_type)).sum()
}

impl<'a> Dump<'a, '_> {
    fn mirror(&self, class: &Class) -> Option<Object<'a>> {
        class.mirror.get(self.running)
    }

    fn name_class(&mut self, class: &'static Class) {
        let (number, name) = (self.class_numbers.len() + 1, self.writer.text(class.name));
        self.class_numbers.insert(class, number);
        class.fields.iter().for_each(|field| _ = self.writer.text(field.name()));
        let mirror = self.mirror(class);
        self.writer.record(Record::LoadClass, Fields::default().int(number).object(mirror).int(NO_TRACE).id(name));
    }

    fn trace(&mut self, thread: usize, block: &ThreadBlock) {
        let mut trace = Fields::default();
        trace.int(NO_TRACE + thread).int(thread).int(block.frames().count());
        for frame in block.frames() {
            self.frame_count += 1;
            let (method, class) = (frame.method, frame.method.class());
            let source = class.attributes().source_file().unwrap_or(b"Unknown Source");
            let [name, descriptor, source] =
                [method.name(), method.descriptor(), source].map(|it| self.writer.text(it));
            // Here a native method is line -3.
            let line = Some(line_of(frame)).filter(|&line| line >= -1).unwrap_or(-3);
            let mut fields = Fields::default();
            fields.id(self.frame_count).id(name).id(descriptor).id(source);
            self.writer.record(Record::Frame, fields.int(self.class_numbers[class]).int(line as usize));
            trace.id(self.frame_count);
        }
        self.writer.record(Record::Trace, &trace);
    }

    fn class(&mut self, class: &'static Class) {
        let Some(mirror) = self.mirror(class) else { return };
        let superclass = class.superclass.get().and_then(|superclass| self.mirror(superclass));
        let mut named = |are_static| {
            Vec::from_iter(fields_of(class, are_static).map(|field| (self.writer.text(field.name()), field)))
        };
        let (statics, members) = (named(true), named(false));
        let item = self.writer.item(Item::Class).object(mirror).int(NO_TRACE).object(superclass);
        item.object(class.loader().object().map(|loader| loader.get(self.running)));
        item.object(mirror.reference(SIGNERS)).object(mirror.reference(PROTECTION_DOMAIN)).id(0).id(0);
        item.int(instance_size(class)).short(0).short(statics.len());
        for (name, field) in statics {
            item.id(name).type_code(field.basic_type).value(mirror, field.offset as usize, field.basic_type);
        }
        item.short(members.len());
        members.into_iter().for_each(|(name, field)| _ = item.id(name).type_code(field.basic_type));
    }

    fn thread_roots(&mut self, thread: usize, block: &ThreadBlock, object: Object) {
        self.writer.item(Item::ThreadRoot).object(object).int(thread).int(NO_TRACE + thread);
        let mut depth = 0;
        for frame in block.physical_frames() {
            // What inlined methods hold is credited to the method that they are compiled into.
            depth += frame.activations().count();
            frame.for_each_reference(&mut |cell| {
                if let Some(object) = cell.get(self.running) {
                    self.writer.item(Item::FrameRoot).object(object).int(thread).int(depth - 1);
                }
            });
        }
        for object in block.handles().filter_map(|cell| cell.get(self.running)) {
            self.writer.item(Item::LocalRoot).object(object).int(thread).int(NO_FRAME);
        }
    }

    fn global_roots(&mut self) {
        GLOBAL_HANDLES.for_each(|cell| {
            if let Some(object) = cell.get(self.running) {
                self.writer.item(Item::GlobalRoot).object(object).id(Address::of(cell).0);
            }
        });
        let roots = Arena::all().filter(|arena| arena.is_permanent()).flat_map(Arena::roots);
        for object in roots.filter_map(|root| root.get(self.running)) {
            self.writer.item(if is_class(object) { Item::StickyClass } else { Item::UnknownRoot }).object(object);
        }
    }

    fn object(&mut self, object: Object) {
        let (class, mirror) = (object.class(), self.mirror(object.class()));
        match class.shape {
            Shape::ObjectArray => {
                let item = self.writer.item(Item::ObjectArray).object(object).int(NO_TRACE);
                item.int(dumped_length(object)).object(mirror);
                self.writer.elements(object);
            }
            Shape::PrimitiveArray => {
                let item = self.writer.item(Item::PrimitiveArray).object(object).int(NO_TRACE);
                item.int(dumped_length(object)).type_code(class.element_type);
                self.writer.elements(object);
            }
            Shape::Mirror if is_class(object) => {}
            Shape::Mirror | Shape::Instance | Shape::Reference(_) => {
                let item = self.writer.item(Item::Instance).object(object).int(NO_TRACE);
                item.object(mirror).int(instance_size(class));
                instance_fields(class).for_each(|it| _ = item.value(object, it.offset as usize, it.basic_type));
            }
        }
    }
}
