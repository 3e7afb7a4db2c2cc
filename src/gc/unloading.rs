//! Class unloading: freeing the arenas that marking did not reach.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::events::{self, Event};
use crate::heap::generations;
use crate::method_area::{Arena, Root};
use crate::thread::World;

type Purge = fn(&World, is_dead: &dyn Fn(&Arena) -> bool);

static PURGES: Mutex<Vec<Purge>> = Mutex::new(Vec::new());

/// Adds a function that forgets whatever points into dead arenas, just before they are freed. The world is stopped, and
/// it must touch no object. An arena whose `holder` is still null is being set up, and counts as live.
pub fn before_unloading(purge: Purge) {
    PURGES.lock().push(purge);
}

fn is_dead(arena: &Arena) -> bool {
    !arena.reached.load(Relaxed)
}

/// Must follow marking directly.
pub(super) fn unload_dead_arenas(world: &World) {
    let dead: Vec<&Arena> = Arena::all().filter(|arena| is_dead(arena)).collect();
    if dead.is_empty() {
        return;
    }
    for class in dead.iter().flat_map(|arena| arena.classes()).filter(|class| !class.is_array()) {
        events::publish(Event::ClassUnloaded(class));
    }
    PURGES.lock().iter().for_each(|purge| purge(world, &is_dead));
    dead.iter().flat_map(|arena| arena.roots()).for_each(|root| root.cell().set(None));
    Root::retain_recent(|root| generations().is_young(root.cell().address()));
    // SAFETY: nothing live leads to these arenas, and their roots, being null, have just left the recent ones.
    unsafe { Arena::unload(is_dead) };
}
