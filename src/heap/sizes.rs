//! The sizes of the generations, from the flags and the machine, by the rules of HotSpot.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use super::generations::MAX_HEAP_SIZE;
use crate::flags::{Collector, Flags};
use crate::memory::{KB, MB, PAGE_SIZE, within_share};

/// Every generation and space is a multiple of this.
pub const SPACE_GRAIN: usize = 64 * KB;
const HEAP_GRAIN: usize = 2 * MB;
const MIN_YOUNG_SIZE: usize = 3 * SPACE_GRAIN;
/// CMS keeps its minor pauses short, and leaves the old generation room to fill while a cycle runs.
const CMS_YOUNG_PER_THREAD: usize = 64 * MB;
const MIN_DEFAULT_HEAP_SIZE: usize = 8 * MB;
/// G1's regions have a size in this range, and by default one that makes about `USUAL_REGIONS` of them. A heap that would
/// have fewer than `FEWEST_REGIONS` gets smaller ones.
const REGION_SIZES: RangeInclusive<usize> = MB..=32 * MB;
const USUAL_REGIONS: usize = 2048;
const FEWEST_REGIONS: usize = 16;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("Too small maximum heap: -Xmx must be at least {}m", HEAP_GRAIN / MB)]
    MaximumTooSmall,
    #[error("Too small initial heap: -Xms must be at least 1m")]
    InitialTooSmall,
    #[error("Too large heap: {0} must be at most {limit}m", limit = MAX_HEAP_SIZE / MB)]
    TooLarge(&'static str),
    #[error("Initial heap size set to a larger value than the maximum heap size: -Xms must be at most -Xmx ({}k)", .0 / KB)]
    InitialAboveMaximum(usize),
    #[error("Too large young generation: {0} must be less than the maximum heap size, -Xmx ({limit}k)", limit = .1 / KB)]
    YoungFillsHeap(&'static str, usize),
    #[error("Too large young generation: -XX:NewSize must be at most -XX:MaxNewSize ({}k)", .0 / KB)]
    YoungAboveMaximum(usize),
    #[error("-XX:MinHeapFreeRatio must be below 100 and at most -XX:MaxHeapFreeRatio ({0})")]
    FreeRatios(u32),
    #[error("-XX:G1HeapRegionSize must be at most {}m", REGION_SIZES.end() / MB)]
    RegionTooLarge,
}

/// The size of something at start, which is also its least, and its largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub initial: usize,
    pub max: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    pub young: Bounds,
    pub old: Bounds,
    /// The size of G1's regions. They are all counted as the old generation.
    pub region: Option<usize>,
    survivor_ratio: usize,
    /// The user chose neither the young generation's size nor the heap's initial one, so the collector may.
    pub adaptive: bool,
}

fn round_down(size: usize) -> usize {
    size - size % SPACE_GRAIN
}

impl Sizes {
    pub fn new(flags: &Flags) -> Result<Sizes, SizeError> {
        if flags.min_heap_free_ratio > flags.max_heap_free_ratio.min(99) {
            return Err(SizeError::FreeRatios(flags.max_heap_free_ratio));
        }
        let heap = heap_bounds(flags)?;
        let young = young_bounds(flags, heap)?;
        let region = (flags.collector() == Collector::G1).then(|| region_size(flags, heap.max)).transpose()?;
        let (heap, young) =
            region.map_or((heap, young), |size| (in_regions(heap, size), Bounds { initial: 0, max: 0 }));
        let max_old = heap.max - young.max;
        let initial_old = heap.initial.saturating_sub(young.initial).clamp(SPACE_GRAIN, max_old);
        Ok(Sizes {
            young,
            old: Bounds { initial: initial_old, max: max_old },
            region,
            survivor_ratio: flags.survivor_ratio as usize,
            adaptive: [flags.new_size, flags.max_new_size, flags.initial_heap_size].iter().all(Option::is_none),
        })
    }

    /// The size of each survivor space in a young generation of `young` bytes.
    pub fn survivor(&self, young: usize) -> usize {
        round_down(young / (self.survivor_ratio + 2)).max(SPACE_GRAIN).min(young)
    }

    pub fn eden(&self, young: usize) -> usize {
        young - 2 * self.survivor(young)
    }
}

fn heap_bounds(flags: &Flags) -> Result<Bounds, SizeError> {
    // As in HotSpot, a size of zero asks for the default.
    let initial = flags.initial_heap_size.filter(|&size| size > 0);
    for (flag, size) in [("-Xmx", flags.max_heap_size), ("-Xms", initial), ("-Xmn", flags.new_size)] {
        if size.is_some_and(|size| size > MAX_HEAP_SIZE) {
            return Err(SizeError::TooLarge(flag));
        }
    }
    let memory = flags.max_ram.unwrap_or_else(physical_memory);
    let share = |percentage: f64| ((memory as f64 * percentage / 100.0) as usize).max(MIN_DEFAULT_HEAP_SIZE);
    let around_young = flags.new_size.map_or(0, |young| young + MIN_DEFAULT_HEAP_SIZE);
    let default_max = || within_share(share(flags.max_ram_percentage), 3).max(initial.unwrap_or(0)).max(around_young);
    let max = flags.max_heap_size.unwrap_or_else(default_max).min(MAX_HEAP_SIZE);
    match initial {
        _ if max < HEAP_GRAIN => Err(SizeError::MaximumTooSmall),
        Some(initial) if initial < MB => Err(SizeError::InitialTooSmall),
        Some(initial) if initial > max => Err(SizeError::InitialAboveMaximum(max)),
        _ => {
            let initial = initial.unwrap_or_else(|| share(flags.initial_ram_percentage).max(around_young).min(max));
            Ok(Bounds { initial: initial.next_multiple_of(HEAP_GRAIN), max: max.next_multiple_of(HEAP_GRAIN) })
        }
    }
}

fn young_bounds(flags: &Flags, heap: Bounds) -> Result<Bounds, SizeError> {
    let (initial, max) = (flags.new_size, flags.max_new_size);
    if let Some(size) = initial.max(max).filter(|&size| size >= heap.max) {
        let flag = match (initial == Some(size), max == Some(size)) {
            (true, true) => "-Xmn",
            (true, false) => "-XX:NewSize",
            (false, _) => "-XX:MaxNewSize",
        };
        return Err(SizeError::YoungFillsHeap(flag, heap.max));
    }
    if let Some(max) = max.filter(|&max| initial > Some(max)) {
        return Err(SizeError::YoungAboveMaximum(max));
    }
    let by_ratio = |heap: usize| heap / (flags.new_ratio as usize + 1);
    let usable = |size: usize| round_down(size).max(MIN_YOUNG_SIZE);
    let largest =
        if flags.use_conc_mark_sweep_gc { flags.parallel_threads() * CMS_YOUNG_PER_THREAD } else { usize::MAX };
    let max = usable(max.unwrap_or_else(|| by_ratio(heap.max).min(largest).max(initial.unwrap_or(0))));
    // A heap that cannot grow has generations that cannot either.
    let initial = if heap.initial == heap.max { max } else { usable(initial.unwrap_or(by_ratio(heap.initial))) };
    Ok(Bounds { initial: initial.min(max), max })
}

fn region_size(flags: &Flags, heap: usize) -> Result<usize, SizeError> {
    let wanted = match flags.g1_heap_region_size.filter(|&size| size > 0) {
        Some(size) if size > *REGION_SIZES.end() => return Err(SizeError::RegionTooLarge),
        chosen => chosen.unwrap_or(heap / USUAL_REGIONS),
    };
    let size = wanted.clamp(*REGION_SIZES.start(), *REGION_SIZES.end()).next_power_of_two();
    Ok(size.min(1 << (heap / FEWEST_REGIONS).ilog2()))
}

fn in_regions(heap: Bounds, region: usize) -> Bounds {
    let whole = |size: usize| size.next_multiple_of(region).min(MAX_HEAP_SIZE - MAX_HEAP_SIZE % region);
    Bounds { initial: whole(heap.initial), max: whole(heap.max) }
}

/// The machine's memory, or the limit of the process's control group if that is lower.
pub fn physical_memory() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    let machine = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as usize * PAGE_SIZE;
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    control_group_limit(Path::new("/sys/fs/cgroup"), &groups).map_or(machine, |limit| limit.min(machine))
}

/// The lowest memory limit on the way from the process's group to the root, in either version of control groups.
fn control_group_limit(mount: &Path, groups: &str) -> Option<usize> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
    });
    limits.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(initial: Option<usize>, max: Option<usize>, young: Option<usize>) -> Result<Sizes, SizeError> {
        let megabytes = |size: Option<usize>| size.map(|size| size * MB);
        Sizes::new(&Flags {
            initial_heap_size: megabytes(initial),
            max_heap_size: megabytes(max),
            new_size: megabytes(young),
            max_new_size: megabytes(young),
            max_ram: Some(12288 * MB),
            ..Flags::default()
        })
    }

    #[test]
    fn chosen_sizes_are_exact() {
        let sizes = sizes(Some(60), Some(60), Some(10)).unwrap();
        assert_eq!((sizes.eden(sizes.young.max), sizes.survivor(sizes.young.max)), (8 * MB, MB));
        assert_eq!(sizes.old, Bounds { initial: 50 * MB, max: 50 * MB });
        assert!(!sizes.adaptive);
    }

    #[test]
    fn defaults_follow_memory() {
        let sizes = sizes(None, None, None).unwrap();
        assert_eq!(sizes.young, Bounds { initial: 64 * MB, max: 1024 * MB });
        assert_eq!(sizes.old, Bounds { initial: 128 * MB, max: 2048 * MB });
        assert!(sizes.adaptive);
    }

    #[test]
    fn regions_follow_the_heap() {
        let sizes = |heap: usize, g1_heap_region_size| {
            let flags =
                Flags { use_g1_gc: true, max_heap_size: Some(heap * MB), g1_heap_region_size, ..Flags::default() };
            Sizes::new(&flags).map(|sizes| (sizes.region.unwrap() / KB, sizes.old.max / MB))
        };
        assert_eq!([2, 64, 3072].map(|heap| sizes(heap, None)), [Ok((128, 2)), Ok((1024, 64)), Ok((2048, 3072))]);
        assert_eq!(sizes(30_456, None), Ok((16 * 1024, 30_448)));
        assert_eq!(sizes(130, Some(3 * MB)), Ok((4096, 132)));
        assert_eq!(sizes(3072, Some(33 * MB)), Err(SizeError::RegionTooLarge));
    }

    #[test]
    fn contradictions_are_refused() {
        assert_eq!(sizes(Some(64), Some(32), None), Err(SizeError::InitialAboveMaximum(32 * MB)));
        assert_eq!(sizes(None, Some(32), Some(32)), Err(SizeError::YoungFillsHeap("-Xmn", 32 * MB)));
        assert_eq!(sizes(None, Some(1), None), Err(SizeError::MaximumTooSmall));
        assert_eq!(sizes(None, Some(40_000), None), Err(SizeError::TooLarge("-Xmx")));
    }

    #[test]
    fn the_lowest_control_group_limit_counts() {
        let mount = tempfile::tempdir().unwrap();
        fs::create_dir_all(mount.path().join("outer/inner")).unwrap();
        fs::write(mount.path().join("outer/memory.max"), "1000\n").unwrap();
        fs::write(mount.path().join("outer/inner/memory.max"), "max\n").unwrap();
        assert_eq!(control_group_limit(mount.path(), "0::/outer/inner\n"), Some(1000));
        assert_eq!(control_group_limit(mount.path(), "0::/\n"), None);
    }
}
