//! The run-time constant pool (JVMS 5.1): for each entry, zero or the 32-bit address of what it resolved to.
//!
//! The low bits of the address say what lies there, so an entry is never read as another type. The first outcome to be
//! stored is the one that every thread sees. A `LinkageError` is an outcome too, and is thrown afresh at each later use.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::heap::Handle;
use crate::memory::Address;
use crate::method_area::{Arena, CallSite, Class, Field, Link, Method, Root, short_address};
use crate::runtime::exceptions::{THROWABLE, is_pending, new_exception, throw, throw_made, throw_stack_overflow};
use crate::runtime::{loading, objects};
use crate::thread::{Result, Thread, Throw};
use crate::{class, field};

const TAG_MASK: u32 = 0b111;
/// The address is that of a root, which holds the error's class and message, and those of its cause.
const FAILURE: u32 = 1;

/// What an entry may resolve to. Each is aligned to 8 bytes.
pub trait Outcome: 'static {
    const TAG: u32;
}

macro_rules! outcomes {
    ($($ty:ty = $tag:literal),*) => {$(
        impl Outcome for $ty {
            const TAG: u32 = {
                assert!(align_of::<$ty>() > TAG_MASK as usize);
                $tag
            };
        }
    )*};
}
outcomes!(Class = 0, Field = 2, Method = 3, Root = 4, CallSite = 5, Sites = 6);

/// The instructions that use one `InvokeDynamic` entry, each of which is linked by itself.
#[derive(Default)]
#[repr(align(8))]
pub struct Sites(Link<Site>);

struct Site {
    method: Link<Method>,
    bci: u16,
    outcome: AtomicU32,
    next: Link<Site>,
}

pub struct Entry<T> {
    cell: &'static AtomicU32,
    arena: &'static Arena,
    outcome: PhantomData<T>,
}

impl Entry<Class> {
    #[inline]
    pub fn class(from: &Class, index: u16) -> Entry<Class> {
        Entry::at(from, index)
    }
}

impl Entry<CallSite> {
    /// The entry of one `invokedynamic` instruction.
    pub fn site(method: &'static Method, bci: u16, index: u16) -> Entry<CallSite> {
        let (arena, shared) = (method.class().arena, Entry::<Sites>::at(method.class(), index));
        let sites = shared.get().unwrap_or_else(|| shared.set(arena.store(Sites::default())));
        // Threads that race may each add a site, and then all use the oldest.
        let is_this = |site: &&Site| site.bci == bci && site.method.get() == Some(method);
        let find = || sites.0.chain(|site| &site.next).filter(is_this).last();
        let site = find().unwrap_or_else(|| {
            let site = Site { method: Link::new(Some(method)), bci, outcome: AtomicU32::new(0), next: Link::null() };
            let site: &Site = arena.store(site);
            sites.0.push(site, &site.next);
            find().unwrap_or(site)
        });
        Entry { cell: &site.outcome, arena, outcome: PhantomData }
    }
}

impl<T: Outcome> Entry<T> {
    /// An index out of range, which only unverified code can have, gives the unusable entry 0.
    #[inline]
    pub fn at(from: &Class, index: u16) -> Entry<T> {
        let cells = from.resolved.get();
        Entry { cell: cells.get(usize::from(index)).unwrap_or(&cells[0]), arena: from.arena, outcome: PhantomData }
    }

    #[inline]
    fn read<U>(&self, tag: u32) -> Option<&'static U> {
        let word = self.cell.load(Acquire);
        // SAFETY: a word is zero, or an address in a live arena with the tag of the type that lies there.
        (word & TAG_MASK == tag).then(|| unsafe { Address((word - tag) as usize).pointer::<U>().as_ref() })?
    }

    fn publish<U>(&self, outcome: &'static U, tag: u32) {
        self.cell.compare_exchange(0, short_address(outcome) | tag, AcqRel, Acquire).ok();
    }

    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        self.read(T::TAG)
    }

    pub fn replace(&self, outcome: &'static T) {
        self.cell.store(short_address(outcome) | T::TAG, Release);
    }

    /// Returns the outcome that won.
    pub fn set(&self, outcome: &'static T) -> &'static T {
        self.publish(outcome, T::TAG);
        self.get().unwrap_or(outcome)
    }

    #[inline]
    pub fn get_or_resolve(
        &self,
        thread: &mut Thread,
        resolve: impl FnOnce(&mut Thread) -> Result<&'static T>,
    ) -> Result<&'static T> {
        self.get().map_or_else(|| thread.scope(|thread| self.resolve(thread, resolve)), Ok)
    }

    #[inline(never)]
    fn resolve(
        &self,
        thread: &mut Thread,
        resolve: impl FnOnce(&mut Thread) -> Result<&'static T>,
    ) -> Result<&'static T> {
        self.repeat_failure(thread)?;
        // Dynamic constants may depend on each other to any depth, or in a circle.
        if thread.is_stack_exhausted() {
            return Err(throw_stack_overflow(thread));
        }
        match resolve(thread) {
            Ok(outcome) => {
                let outcome = self.set(outcome);
                self.repeat_failure(thread).map(|()| outcome)
            }
            Err(pending) if is_pending(thread, "java/lang/LinkageError") && !loading::is_ahead_of_time() => {
                let error = thread.catch(pending);
                let failure = summarize(thread, error)?;
                let root = self.arena.new_root();
                root.set(Some(failure.get(thread)));
                self.publish(root, FAILURE);
                self.get().ok_or_else(|| thread.throw(error.get(thread)))
            }
            Err(pending) => Err(pending),
        }
    }

    fn repeat_failure(&self, thread: &mut Thread) -> Result<()> {
        match self.read::<Root>(FAILURE).and_then(|root| root.cell().handle()) {
            Some(failure) => Err(throw_made(thread, |thread| recreate(thread, failure))),
            None => Ok(()),
        }
    }
}

/// The error itself is not kept, because its stack trace would keep other loaders alive.
fn summarize(thread: &mut Thread, error: Handle) -> Result<Handle> {
    let cause = error.get(thread).reference(field!(THROWABLE, "cause")).filter(|&cause| cause != error.get(thread));
    let parts = [Some(error.get(thread)), cause].map(|throwable| {
        let message = throwable.and_then(|throwable| throwable.reference(field!(THROWABLE, "detailMessage")));
        [throwable.map(|throwable| throwable.class().mirror()), message.map(|message| thread.handle(message))]
    });
    let object = class!(thread, "java/lang/Object")?;
    objects::array_of(thread, object, parts.as_flattened(), |_, &part| Ok(part))
}

fn recreate(thread: &mut Thread, failure: Handle) -> Result<Handle> {
    let mut make = |index, cause| {
        let Some(mirror) = failure.get(thread).element(index) else { return Ok(None) };
        let message = failure.get(thread).element(index + 1).map(|message| thread.handle(message));
        let class = mirror.mirrored_class();
        new_exception(thread, class, message, cause).map(Some)
    };
    let cause = make(2, None)?;
    Ok(make(0, cause)?.expect("a failure has a class"))
}

/// For code that was not verified, and names an entry of the wrong kind.
#[cold]
pub fn bad_index(thread: &mut Thread, from: &Class, index: u16) -> Throw {
    throw(thread, "java/lang/VerifyError", format!("Illegal constant pool index {index} in class {}", from.java_name()))
}
