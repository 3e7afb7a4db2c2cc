//! A compiled method's side tables. The code stores no program counter: a *site* maps each place where it can be stopped
//! back to an instruction of register code, and says which slots were in registers there.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32};

use bromo_arch::{Reg, Relocation};

use super::{Items, Method, MethodCode, Reason, Snapshot};
use crate::bytecode::Slot;

const SITE_STRIDE: u32 = 64;

#[derive(Default)]
pub struct CompiledMethod {
    pub id: u32,
    /// 1 or 2.
    pub level: u8,
    /// Whether it counts for level 2. Level 1 code then profiles too.
    pub profiles: bool,
    /// For level 2 code that is entered only at a loop, the loop's first instruction.
    pub loop_header: Option<u32>,
    pub code: Range<u32>,
    /// The bytes of code before the out-of-line part.
    pub body_size: u32,
    /// The methods that it takes to have no overrides.
    pub assumed_final: Items<&'static Method>,
    /// What the sites of level 2 code refer to.
    pub snapshots: Items<Snapshot>,
    /// The bytes of a frame below its frame pointer.
    pub frame_size: u32,
    /// The method itself, then each inlined call.
    pub scopes: Items<Scope>,
    /// By ascending offset.
    pub sites: Items<Site>,
    /// For each [`SITE_STRIDE`] bytes of code, how many sites come before them.
    pub site_index: Items<u32>,
    /// What [`Residents`] refer to.
    pub residents: Items<(Reg, Slot)>,
    /// The loop headers and exception handlers, by ascending instruction.
    pub entrances: Items<Entrance>,
    pub polls: Items<Poll>,
    pub relocations: Items<Relocation>,
    /// Set when the method has other code. Calls and loops then leave this code at their next poll.
    pub is_obsolete: AtomicBool,
    /// Set once on-stack replacement has entered it.
    pub was_entered_in_loop: AtomicBool,
    /// How often the runtime has done what new code would not need it for: at level 1 an instruction that was linked only
    /// after compilation, and at level 2 an exception that was not expected, or the initialisation of a class.
    pub late_executions: AtomicU32,
}

/// A poll whose conditional jump can be patched.
#[derive(Clone, Copy)]
pub struct Poll {
    /// The offset just past the jump.
    pub end: u32,
    /// The first instruction of the loop that it closes, or `None` for the prologue's.
    pub loop_header: Option<u32>,
}

/// One activation within a compiled frame.
#[derive(Clone, Copy)]
pub struct Scope {
    pub code: &'static MethodCode,
    /// The frame slot that is its slot 0.
    pub base: Slot,
    /// For an inlined one, its caller's scope and the call.
    pub caller: Option<(u16, u32)>,
}

/// The slots that are in registers somewhere: a run of [`CompiledMethod::residents`].
#[derive(Clone, Copy, Default)]
pub struct Residents(u32);

impl Residents {
    pub fn new(range: Range<usize>) -> Residents {
        Residents((range.start << 6 | range.len()) as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// The instruction has not had its effect, so its inputs are still needed.
    Before,
    /// As `Before`, for an instruction that was not linked, and so always leaves itself to the runtime.
    Unlinked,
    /// A call is in progress.
    Call,
    /// As `Call`, and its displacement can be patched.
    DirectCall,
    /// The frame is deoptimised.
    Guard(Reason),
}

/// It applies from its offset to the next site's. For a call, the offset is that of its last byte.
#[derive(Clone, Copy)]
pub struct Site {
    pub offset: u32,
    pub instruction: u32,
    pub residents: Residents,
    pub snapshot: u32,
    pub scope: u16,
    pub kind: SiteKind,
    /// Where the code expects the result, if the runtime does the instruction for it.
    pub result: Reg,
}

/// Where the code of an instruction, given by its scope and index, starts. `None` marks the out-of-line code.
#[derive(Clone, Copy)]
pub struct Note {
    pub offset: u32,
    pub instruction: Option<(u16, usize)>,
}

/// A place where a frame can enter the code from outside.
#[derive(Clone, Copy)]
pub struct Entrance {
    pub instruction: u32,
    pub offset: u32,
    pub residents: Residents,
}

impl CompiledMethod {
    pub fn method(&self) -> &'static Method {
        self.scopes[0].code.method
    }

    /// Fills `site_index` for code of this size.
    pub(super) fn index_sites(&mut self, size: u32) {
        let mut before = 0;
        let mut count_before = |offset: u32| {
            before += self.sites[before..].iter().take_while(|site| site.offset < offset).count();
            before as u32
        };
        self.site_index = (0..size.div_ceil(SITE_STRIDE)).map(|stride| count_before(stride * SITE_STRIDE)).collect();
    }

    /// The site that covers the byte at `address`.
    #[inline]
    pub fn site_at(&self, address: u32) -> Option<&Site> {
        let offset = address - self.code.start;
        let before = *self.site_index.get((offset / SITE_STRIDE) as usize)? as usize;
        self.sites[..before + self.sites[before..].iter().take_while(|site| site.offset <= offset).count()].last()
    }

    pub fn residents_of(&self, Residents(run): Residents) -> &[(Reg, Slot)] {
        &self.residents[run as usize >> 6..][..run as usize & 63]
    }

    pub fn entrance_at(&self, instruction: usize) -> Option<&Entrance> {
        let found = self.entrances.binary_search_by_key(&instruction, |entrance| entrance.instruction as usize);
        found.ok().map(|index| &self.entrances[index])
    }
}
