//! The code cache: all generated code. It has two views, so no address is ever both writable and executable.
//!
//! ```text
//! STUBS | CALL_STUB | HANDLERS, the interpreter | compiled methods, up to ReservedCodeCacheSize
//! ```

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};

use bromo_arch::Assembler;
use parking_lot::Mutex;

use super::{CompiledMethod, Method, MethodCode};
use crate::memory::{self, Address, CODE_CACHE, KB, MB, MapError, PAGE_SIZE, Table};

const START: u32 = CODE_CACHE.start as u32;
pub const STUBS: Range<u32> = START..START + 3 * KB as u32;
/// The stub through which Rust calls Java.
pub const CALL_STUB: Range<u32> = STUBS.end..START + 4 * KB as u32;
pub const HANDLERS: Range<u32> = CALL_STUB.end..START + 64 * MB as u32;
pub const METHODS_START: u32 = HANDLERS.end;

/// Compiled methods start on these boundaries, and each segment has an entry in the table that finds them.
const SEGMENT: u32 = 64;
/// The system counts a page twice while it is in both views, so the writable one is emptied after this many bytes.
const MOST_BYTES_IN_BOTH_VIEWS: u32 = 128 * KB as u32;

struct CodeCache {
    writable: Address,
    capacity: u32,
    owners: Table<AtomicPtr<CompiledMethod>>,
    space: Mutex<Space>,
}

struct Space {
    /// The size of each free run, by its start.
    free: BTreeMap<u32, u32>,
    methods: Vec<&'static CompiledMethod>,
    used: u32,
    recently_written: u32,
}

static CACHE: OnceLock<CodeCache> = OnceLock::new();

/// The level 2 code for on-stack replacement, by its method's first word and its loop.
pub static LOOP_CODE: Mutex<BTreeMap<(u32, Option<u32>), &CompiledMethod>> = Mutex::new(BTreeMap::new());

fn cache() -> &'static CodeCache {
    CACHE.get().expect("the code cache is reserved before any code is made")
}

/// Reserves room for the stubs, the interpreter, and `capacity` bytes of compiled methods or as many as fit the range.
pub fn reserve(capacity: usize) -> Result<(), MapError> {
    let capacity = capacity.next_multiple_of(PAGE_SIZE).min(CODE_CACHE.end - METHODS_START as usize) as u32;
    let writable =
        memory::reserve_code_at("code cache", CODE_CACHE.start, (METHODS_START - START + capacity) as usize)?;
    let owners = Table::new("code cache's index", (capacity / SEGMENT) as usize + 1)?;
    let space = Space { free: [(METHODS_START, capacity)].into(), methods: Vec::new(), used: 0, recently_written: 0 };
    CACHE.get_or_init(|| CodeCache { writable, capacity, owners, space: Mutex::new(space) });
    Ok(())
}

/// The bytes that compiled methods take, and the most that they may.
pub fn usage() -> (usize, usize) {
    (cache().space.lock().used as usize, cache().capacity as usize)
}

impl CodeCache {
    fn writable_at(&self, address: u32, size: usize) -> *mut u8 {
        assert!(address >= START && address as usize + size <= (METHODS_START + self.capacity) as usize);
        (self.writable + (address - START) as usize).pointer()
    }

    fn owners_of(&self, code: &Range<u32>) -> &[AtomicPtr<CompiledMethod>] {
        &self.owners
            [((code.start - METHODS_START) / SEGMENT) as usize..(code.end - METHODS_START).div_ceil(SEGMENT) as usize]
    }
}

/// Links the assembled code for `address`, where nothing runs yet, and puts it there. Returns where it ends.
pub fn place(asm: &mut Assembler, address: u32) -> u32 {
    let code = asm.link(address);
    // SAFETY: within the writable view.
    unsafe { cache().writable_at(address, code.len()).copy_from_nonoverlapping(code.as_ptr(), code.len()) };
    address + code.len() as u32
}

pub fn bytes(code: Range<u32>) -> &'static [u8] {
    cache().writable_at(code.start, code.len());
    // SAFETY: the range lies in the executable view, which is readable.
    unsafe { std::slice::from_raw_parts(Address(code.start as usize).pointer(), code.len()) }
}

/// Changes one byte of code that may be running.
pub fn patch_byte(address: u32, byte: u8) {
    // SAFETY: within the writable view.
    unsafe { cache().writable_at(address, 1).write_volatile(byte) }
}

/// Redirects the patchable call that returns to `return_address`, which may be running.
pub fn patch_call(return_address: u32, target: u32) {
    let displacement = cache().writable_at(return_address - 4, 4).cast::<[u8; 4]>();
    // SAFETY: within the writable view. The four bytes share a cache line, so this one store is atomic.
    unsafe { displacement.cast::<u32>().write_unaligned(target.wrapping_sub(return_address)) }
}

/// Where the call that returns to `return_address` goes.
pub fn call_target(return_address: u32) -> u32 {
    let displacement = bytes(return_address - 4..return_address).first_chunk().expect("four bytes");
    return_address.wrapping_add(u32::from_le_bytes(*displacement))
}

/// Adds a method with its code. If the cache is too full, it gives the method back.
pub fn install(asm: &mut Assembler, method: CompiledMethod) -> Result<&'static CompiledMethod, Box<CompiledMethod>> {
    let mut method = Box::new(method);
    if method.site_index.is_empty() {
        method.relocations = asm.relocations().into();
        method.index_sites(asm.position());
    }
    let (cache, size) = (cache(), asm.position().next_multiple_of(SEGMENT));
    let mut space = cache.space.lock();
    let Some((&start, &room)) = space.free.iter().find(|&(_, &room)| room >= size) else { return Err(method) };
    space.free.remove(&start);
    if room > size {
        space.free.insert(start + size, room - size);
    }
    method.code = start..place(asm, start);
    let compiled: &'static CompiledMethod = Box::leak(method);
    cache
        .owners_of(&compiled.code)
        .iter()
        .for_each(|owner| owner.store(std::ptr::from_ref(compiled).cast_mut(), Release));
    space.methods.push(compiled);
    space.used += size;
    space.recently_written += size;
    if space.recently_written > MOST_BYTES_IN_BOTH_VIEWS {
        space.recently_written = 0;
        // SAFETY: the mapping is shared, so its pages keep their contents.
        unsafe { memory::release_pages(cache.writable, (METHODS_START - START + cache.capacity) as usize) };
    }
    Ok(compiled)
}

/// The compiled method that holds an address. It takes no lock, so a signal handler may call it.
#[inline]
pub fn find(address: Address) -> Option<&'static CompiledMethod> {
    let owner = CACHE.get()?.owners.get(address.0.checked_sub(METHODS_START as usize)? / SEGMENT as usize)?;
    // SAFETY: an entry is null or an installed method, which is freed only when no thread can be using it.
    unsafe { owner.load(Acquire).as_ref() }
}

/// Every compiled method, oldest first.
pub fn methods() -> Vec<&'static CompiledMethod> {
    cache().space.lock().methods.clone()
}

/// Frees the methods that `is_doomed` picks.
///
/// # Safety
/// The world is stopped, and no frame, entry or call leads to them.
pub unsafe fn remove(is_doomed: impl Fn(&CompiledMethod) -> bool) {
    let cache = cache();
    LOOP_CODE.lock().retain(|_, compiled| !is_doomed(compiled));
    let Space { free, methods, used, .. } = &mut *cache.space.lock();
    for doomed in methods.extract_if(.., |compiled| is_doomed(compiled)) {
        cache.owners_of(&doomed.code).iter().for_each(|owner| owner.store(std::ptr::null_mut(), Release));
        let (mut start, mut end) = (doomed.code.start, doomed.code.end.next_multiple_of(SEGMENT));
        *used -= end - start;
        end += free.remove(&end).unwrap_or(0);
        if let Some((&before, _)) = free.range(..start).next_back().filter(|&(before, size)| before + size == start) {
            start = before;
        }
        free.insert(start, end - start);
        // SAFETY: `install` leaked the box, and the caller's promise.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(doomed).cast_mut()) });
    }
}

impl Method {
    /// The compiled code that calls go to, if any.
    pub fn compiled(&self) -> Option<&'static CompiledMethod> {
        find(Address(AtomicU32::load(&self.entry, Acquire) as usize))
    }
}

impl MethodCode {
    /// The level 1 code, which stays in reserve while there is level 2 code.
    pub fn baseline(&self) -> Option<&'static CompiledMethod> {
        find(Address(self.baseline.load(Acquire) as usize))
    }
}
