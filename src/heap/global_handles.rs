//! Global handles: cells that belong to no thread and last until they are destroyed, for JNI and for the VM itself.

use parking_lot::Mutex;

use super::{Object, ReferenceCell};
use crate::memory::Address;

const FIRST_BLOCK_LENGTH: usize = 64;

/// Cells that keep their objects alive.
pub static GLOBAL_HANDLES: GlobalHandles = GlobalHandles::new();
/// Cells that become null when their objects die, after any finaliser has run.
pub static WEAK_HANDLES: GlobalHandles = GlobalHandles::new();

pub struct GlobalHandles(Mutex<Cells>);

struct Cells {
    /// Each is twice as long as the one before.
    blocks: Vec<&'static [ReferenceCell]>,
    free: Vec<&'static ReferenceCell>,
}

impl GlobalHandles {
    const fn new() -> GlobalHandles {
        GlobalHandles(Mutex::new(Cells { blocks: Vec::new(), free: Vec::new() }))
    }

    /// A new cell that holds `object`. Its owner may set it to any other.
    pub fn create(&self, object: Option<Object>) -> &'static ReferenceCell {
        let mut cells = self.0.lock();
        let cell = cells.free.pop().unwrap_or_else(|| {
            let block = Vec::from_iter((0..FIRST_BLOCK_LENGTH << cells.blocks.len()).map(|_| ReferenceCell::null()));
            let block: &'static [ReferenceCell] = block.leak();
            cells.blocks.push(block);
            cells.free.extend(block[1..].iter().rev());
            &block[0]
        });
        cell.set(object);
        cell
    }

    /// Gives back a cell that [`GlobalHandles::create`] made. The calling thread must be running.
    pub fn destroy(&self, cell: &'static ReferenceCell) {
        cell.set(None);
        self.0.lock().free.push(cell);
    }

    /// The cell at `address`, if it is one of these.
    pub fn find(&self, address: Address) -> Option<&'static ReferenceCell> {
        let cell_in = |block: &&'static [ReferenceCell]| {
            block.get(address.0.checked_sub(block.as_ptr() as usize)? / size_of::<ReferenceCell>())
        };
        self.0.lock().blocks.iter().find_map(cell_in)
    }

    /// Shows the collector every cell. Free ones are null.
    pub fn for_each(&self, visit: impl FnMut(&ReferenceCell)) {
        self.0.lock().blocks.iter().copied().flatten().for_each(visit);
    }
}
