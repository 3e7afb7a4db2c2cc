//! The address space. Every area has a fixed place, so that generated code and stored images can name it:
//!
//! ```text
//! 0x0_0400_0000  card table     64 MB   one byte for each 512 bytes below HEAP.end
//! 0x0_1000_0000  metaspace       1 GB   arenas; pointers into it fit 32 bits
//! 0x0_5000_0000  code cache    512 MB   the executable view; pointers into it fit 32 bits
//! 0x0_8000_0000  heap           30 GB   a reference is an address / 8, in 32 bits
//! 0x9_0000_0000  class library          the JDK's lib/modules
//! ```

mod address;
mod limit;
mod mapping;
mod table;

use std::ops::Range;

pub use address::{Address, Plain, move_bytes, move_ends};
pub use limit::{check_room_for_stack, within_share};
pub use mapping::{
    MapError, avoid_huge_pages, map_file_at, overlay, populate, prefer_huge_pages, release_pages, reserve_at,
    reserve_code_at,
};
pub use table::Table;

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;
pub const PAGE_SIZE: usize = 4 * KB;

pub const CARD_TABLE: Range<usize> = 0x0400_0000..0x0800_0000;
pub const METASPACE: Range<usize> = 0x1000_0000..0x5000_0000;
pub const CODE_CACHE: Range<usize> = 0x5000_0000..0x7000_0000;
pub const HEAP: Range<usize> = 0x8000_0000..0x8_0000_0000;
pub const CLASS_LIBRARY: usize = 0x9_0000_0000;
