//! The library's threads that serve references. They have no work until a collection finds some, so until then, or until
//! someone inspects threads, they are *dormant*: alive to the program, but without an OS thread.
//! That is also how a boot image holds them.

use parking_lot::{Condvar, Mutex};

use super::{THREAD, life, registry};
use crate::class;
use crate::events::{self, Event};
use crate::gc::pending;
use crate::heap::Object;
use crate::method_area::{Link, Root};
use crate::runtime::loading::boot_loader;
use crate::runtime::objects;
use crate::thread::{Parker, Result, Thread};

struct Services {
    /// The identifier and parker of each.
    dormant: Vec<(i64, &'static Parker)>,
    /// How many have an OS thread that is not attached yet.
    waking: usize,
}

/// Its holder never reaches a safepoint.
static SERVICES: Mutex<Services> = Mutex::new(Services { dormant: Vec::new(), waking: 0 });
static AWAKE: Condvar = Condvar::new();

bromo_arch::kept! {
    /// The live threads of a boot image: the main one, and then the dormant ones.
    static SAVED: Link<Root> = Link::null();
}

pub(super) fn is_service(java_thread: Object) -> bool {
    match java_thread.class().name {
        b"java/lang/ref/Reference$ReferenceHandler" | b"java/lang/ref/Finalizer$FinalizerThread" => true,
        b"jdk/internal/misc/InnocuousThread" => super::name(java_thread) == "Common-Cleaner",
        _ => false,
    }
}

/// Starts a service as a dormant thread.
pub(super) fn start(java_thread: Object) {
    let parker = Parker::lease();
    life::come_alive(java_thread, parker);
    SERVICES.lock().dormant.push((super::id(java_thread), parker));
}

/// One for which there is no OS thread to be had stays dormant.
fn wake() {
    let Services { dormant, waking } = &mut *SERVICES.lock();
    *waking += dormant.extract_if(.., |&mut (id, parker)| life::launch(id, parker, None, is_awake).is_ok()).count();
}

fn is_awake() {
    SERVICES.lock().waking -= 1;
    AWAKE.notify_all();
}

pub(in crate::jdk) fn are_woken() -> bool {
    SERVICES.lock().dormant.is_empty()
}

/// Returns once a stop of the world finds the services.
pub(in crate::jdk) fn await_awake(thread: &mut Thread) {
    wake();
    thread.blocked(|| AWAKE.wait_while(&mut SERVICES.lock(), |services| services.waking > 0));
}

/// From now on, a collection that leaves references to process gives each dormant thread its OS thread.
pub fn wake_on_demand() {
    events::subscribe(|event| {
        if matches!(event, Event::Paused(_)) && !pending::is_empty() {
            wake();
        }
    });
}

/// Notes the live threads for [`restore`]. Returns false if any but the caller is more than dormant.
pub fn save(thread: &mut Thread) -> Result<bool> {
    let (class, live) = (class!(thread, THREAD)?, registry::all(thread));
    let saved = objects::array_of(thread, class, &live, |_, &listed| Ok(Some(listed)))?;
    SAVED.publish(boot_loader().arena.new_root()).set(Some(saved.get(thread)));
    Ok(live.len() == 1 + SERVICES.lock().dormant.len())
}

/// Makes the caller the image's main thread, and starts the image's services.
pub fn restore(thread: &Thread) {
    let saved = SAVED.get().and_then(|root| root.get(thread)).expect("an image has its threads");
    let mut saved = (0..saved.length()).filter_map(|index| saved.element(index));
    let main = saved.next().expect("the main thread has the lowest identifier");
    thread.java_thread.set(Some(main));
    life::come_alive(main, thread.parker());
    saved.for_each(start);
}
