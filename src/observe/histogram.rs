//! The reachable objects, counted by class, as `jmap -histo` prints them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::gc;
use crate::memory::Address;
use crate::method_area::Class;
use crate::thread::World;

pub fn histogram(world: &World) -> String {
    let mut totals = FxHashMap::<Address, (&Class, (usize, usize))>::default();
    gc::for_each_reachable(world, |object| {
        let (_, (count, bytes)) = totals.entry(object.class_address()).or_insert((object.class(), (0, 0)));
        (*count, *bytes) = (*count + 1, *bytes + object.size());
    });
    let mut rows = Vec::from_iter(totals.into_values());
    rows.sort_by_key(|&(class, (_, bytes))| (Reverse(bytes), class.name));
    let mut text = format!(" num     #instances         #bytes  class name (module)\n{}\n", "-".repeat(55));
    for (rank, (class, (count, bytes))) in (1..).zip(&rows) {
        let module = class.module().versioned_name().map(|name| format!(" ({name})")).unwrap_or_default();
        text += &format!("{rank:4}: {count:13} {bytes:14}  {}{module}\n", class.java_name());
    }
    let (count, bytes) = rows.iter().fold((0, 0), |sum, (_, (count, bytes))| (sum.0 + count, sum.1 + bytes));
    text + &format!("Total {count:13} {bytes:14}\n")
}
