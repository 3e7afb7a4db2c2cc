//! The state of each space, as both log formats print it at exit.

use super::regions;
use crate::events::{Occupancy, Usage};
use crate::flags::{Collector, flags};
use crate::gc;
use crate::heap::card_table::CARD_SIZE;
use crate::heap::{Space, generations};
use crate::memory::{Address, KB, METASPACE};

pub fn lines() -> Vec<String> {
    let now = gc::occupancy();
    let spaces = generations().sizes.region.map_or_else(|| spaces(&now), |size| regions::summary(&now, size).into());
    let [used, committed, reserved] = [now.metaspace.used, now.metaspace.committed, METASPACE.len()].map(|it| it / KB);
    let metaspace =
        format!(" Metaspace       used {used}K, capacity {used}K, committed {committed}K, reserved {reserved}K");
    [vec!["Heap".into()], spaces, vec![metaspace]].concat()
}

fn spaces(now: &Occupancy) -> Vec<String> {
    let heap = generations();
    let generation = |name: &str, usage: Usage, start: Address, limit: Address| {
        let bounds = addresses(&[start, start + usage.committed, limit]);
        format!(" {name:<20} total {}K, used {}K {bounds}", usage.committed / KB, usage.used / KB)
    };
    let space = |name: &str, space: &Space, size: usize, marks: &[Address]| {
        let bounds = addresses(&[&[space.start(), space.top()], marks, &[space.start() + size]].concat());
        format!("  {name} space {}K, {:3}% used {bounds}", size / KB, space.used() * 100 / size)
    };
    let (from, to, old) = (heap.survivor_from(), heap.survivor_to(), &heap.old);
    let [young, tenured] = gc::names().summaries;
    let old_space = match flags().collector() {
        Collector::Cms => None,
        Collector::Parallel => Some(space("object", old, now.old.committed, &[])),
        _ => Some(space(" the", old, now.old.committed, &[Address(old.top().0.next_multiple_of(CARD_SIZE))])),
    };
    let mut lines = vec![
        generation(young, now.young(), heap.eden.start(), heap.extent().end),
        space("eden", &heap.eden, now.eden.committed, &[]),
        space("from", from, from.capacity(), &[]),
        space("to  ", to, to.capacity(), &[]),
        generation(tenured, now.old, old.start(), old.start() + old.max_capacity()),
    ];
    lines.extend(old_space);
    lines
}

fn addresses(addresses: &[Address]) -> String {
    format!("[{})", addresses.iter().map(|address| format!("{:#018x}", address.0)).collect::<Vec<_>>().join(", "))
}
