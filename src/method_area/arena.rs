//! Arenas: the unit of metadata allocation and of unloading. Each class loader has one, and so has each hidden class that
//! can unload alone. An arena lives in its own first chunk, and its chunks double in size as it grows.

use std::alloc::Layout;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::metaspace::{SMALLEST_CHUNK, return_chunk, take_chunk};
use super::{Class, Link, List, Root};
use crate::memory::{Address, KB};

const LARGEST_REGULAR_CHUNK: usize = 64 * KB;

bromo_arch::kept! { static ARENAS: Link<Arena> = Link::null(); }

/// One for each [`Usage`], in the builder of a boot image.
static GATHERED: [Link<Arena>; 4] = [const { Link::null() }; 4];

/// Kinds of data that a boot image keeps apart from the rest, so that a run touches few of its pages.
#[derive(Clone, Copy)]
pub enum Usage {
    /// Methods and interpreter words, which change whenever they run.
    Written,
    /// Constant pools and register code, which the interpreter does not read.
    Rare,
    /// Stored code.
    Code,
    /// The small things that instructions link to.
    Linked,
}

pub struct Arena {
    space: Mutex<Space>,
    next: Link<Arena>,
    roots: Link<Root>,
    classes: Link<Class>,
    dependencies: Link<Dependency>,
    /// The object whose life is the arena's: the class loader, or the hidden class's mirror.
    pub holder: Root,
    /// Set for the built-in loaders, whose classes are never unloaded.
    permanent: AtomicBool,
    /// The collector's mark.
    pub reached: AtomicBool,
}

/// Another arena that this one points into, and so keeps alive.
struct Dependency {
    arena: Link<Arena>,
    next: Link<Dependency>,
}

struct Space {
    top: usize,
    end: usize,
    next_size: usize,
    is_permanent: bool,
    /// Each chunk starts with the address and size of the one before it.
    last_chunk: [u32; 2],
}

impl Space {
    fn allocate(&mut self, layout: Layout) -> Address {
        let start = self.top.next_multiple_of(layout.align());
        if start + layout.size() <= self.end {
            self.top = start + layout.size();
            return Address(start);
        }
        let header = size_of_val(&self.last_chunk).next_multiple_of(layout.align());
        let size = (header + layout.size()).next_power_of_two().max(self.next_size);
        self.next_size = (self.next_size * 2).min(LARGEST_REGULAR_CHUNK);
        let chunk = take_chunk(size, self.is_permanent);
        // SAFETY: the chunk is ours, and aligned.
        unsafe { chunk.pointer::<[u32; 2]>().write(self.last_chunk) };
        self.last_chunk = [chunk.0 as u32, size as u32];
        if size - header - layout.size() > self.end - self.top {
            (self.top, self.end) = (chunk.0 + header + layout.size(), chunk.0 + size);
        }
        chunk + header
    }
}

impl Arena {
    pub fn new(permanent: bool) -> &'static Arena {
        let mut space =
            Space { top: 0, end: 0, next_size: SMALLEST_CHUNK, is_permanent: permanent, last_chunk: [0; 2] };
        let place = space.allocate(Layout::new::<Arena>());
        let arena = Arena {
            space: Mutex::new(space),
            next: Link::null(),
            roots: Link::null(),
            classes: Link::null(),
            dependencies: Link::null(),
            holder: Root::default(),
            permanent: AtomicBool::new(permanent),
            reached: AtomicBool::new(false),
        };
        // SAFETY: the place was just allocated for an arena.
        let arena: &'static Arena = unsafe {
            place.pointer::<Arena>().write(arena);
            place.as_ref()
        };
        arena.adopt(&arena.holder);
        ARENAS.push(arena, &arena.next);
        arena
    }

    /// From now on, the data of each [`Usage`] is allocated in one arena, whichever class it belongs to.
    pub fn gather() {
        GATHERED.iter().for_each(|arena| arena.set(Some(Arena::new(true))));
    }

    pub fn are_gathered() -> bool {
        GATHERED[0].get().is_some()
    }

    /// Where this arena's data of such a kind goes.
    pub fn for_usage(&self, usage: Usage) -> &Arena {
        GATHERED[usage as usize].get().unwrap_or(self)
    }

    pub fn all() -> impl Iterator<Item = &'static Arena> {
        ARENAS.chain(|arena| &arena.next)
    }

    pub fn is_permanent(&self) -> bool {
        self.permanent.load(Relaxed)
    }

    /// Zeroed memory.
    pub fn allocate(&self, layout: Layout) -> Address {
        self.space.lock().allocate(layout)
    }

    pub fn store<T>(&self, value: T) -> &'static mut T {
        &mut self.store_all([value])[0]
    }

    /// Stores the items side by side. Making one may itself allocate in this arena.
    pub fn store_all<T>(&self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> &'static mut [T] {
        const { assert!(!std::mem::needs_drop::<T>(), "arenas hold plain data") };
        let items = items.into_iter();
        let capacity = items.len();
        let start =
            self.allocate(Layout::array::<T>(capacity).expect("metadata is far below isize::MAX")).pointer::<T>();
        let mut length = 0;
        for item in items.take(capacity) {
            // SAFETY: within the fresh allocation.
            unsafe { start.add(length).write(item) };
            length += 1;
        }
        // SAFETY: `length` items were written, and nothing else refers to them.
        unsafe { std::slice::from_raw_parts_mut(start, length) }
    }

    pub fn store_bytes(&self, bytes: &[u8]) -> &'static [u8] {
        let start = self.allocate(Layout::for_value(bytes)).pointer();
        // SAFETY: the allocation is fresh, and as long as `bytes`.
        unsafe {
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), start, bytes.len());
            std::slice::from_raw_parts(start, bytes.len())
        }
    }

    pub fn list<T>(&self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> List<T> {
        List::new(self.store_all(items))
    }

    /// A list that belongs to no class, and that a link can hold.
    pub fn permanent_list<T>(items: Vec<T>) -> &'static List<T> {
        let arena = Arena::new(true);
        arena.store(arena.list(items))
    }

    /// A new, null reference from this arena into the heap.
    pub fn new_root(&self) -> &'static Root {
        let root = self.for_usage(Usage::Linked).store(Root::default());
        self.adopt(root);
        root
    }

    /// Makes a root that is a field of something in this arena known to the collector.
    pub fn adopt(&self, root: &'static Root) {
        self.roots.push(root, &root.next_in_arena);
    }

    pub fn roots(&self) -> impl Iterator<Item = &'static Root> + use<> {
        self.roots.chain(|root| &root.next_in_arena)
    }

    /// Notes that this arena points into `other`. The first time that this matters, it returns a new root, which the
    /// caller sets to the holder of `other`.
    pub fn add_dependency(&self, other: &'static Arena) -> Option<&'static Root> {
        let is_other = |arena: &Arena| std::ptr::eq(arena, other);
        let mut known = self.dependencies.chain(|known| &known.next).filter_map(|known| known.arena.get());
        if other.is_permanent() || is_other(self) || known.any(is_other) {
            return None;
        }
        let dependency = self.store(Dependency { arena: Link::new(Some(other)), next: Link::null() });
        self.dependencies.push(dependency, &dependency.next);
        Some(self.new_root())
    }

    pub fn add_class(&self, class: &'static Class) {
        self.classes.push(class, &class.next_in_arena);
    }

    pub fn classes(&self) -> impl Iterator<Item = &'static Class> + use<> {
        self.classes.chain(|class| &class.next_in_arena)
    }

    /// Frees every arena that `is_dead` picks.
    ///
    /// # Safety
    /// The world is stopped, and nothing will use those arenas again. None of their roots is among the recent ones.
    pub unsafe fn unload(is_dead: impl Fn(&Arena) -> bool) {
        let mut link = &ARENAS;
        while let Some(arena) = link.get() {
            if !is_dead(arena) {
                link = &arena.next;
                continue;
            }
            link.set(arena.next.get());
            let [mut start, mut size] = arena.space.lock().last_chunk;
            while start != 0 {
                let chunk = Address(start as usize);
                // SAFETY: the caller's promise; the header is read before its chunk goes.
                unsafe {
                    let before = chunk.pointer::<[u32; 2]>().read();
                    return_chunk(chunk, size as usize);
                    [start, size] = before;
                }
            }
        }
    }
}
