//! The functions of the [leaves](Leaf). Each is an ordinary typed function, which [`adapter`] makes callable.

mod adapter;
mod array;
mod arrays;
mod big_integers;
mod ciphers;
mod coding;
mod digests;
mod hashes;
mod math;
mod objects;
mod scan;
mod strings;

use adapter::Typed;

use crate::bytecode::{Leaf, with_leaves};

macro_rules! define_address {
    ($($leaf:ident: $result:ident, $effect:ident, $function:expr;)*) => {
        pub(super) fn address(leaf: Leaf) -> usize {
            match leaf {
                $(Leaf::$leaf => $function.entry(leaf.result())),*
            }
        }
    };
}
with_leaves!(define_address);
