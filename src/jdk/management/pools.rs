//! The memory pools and their managers, with the names that they have under HotSpot. Each has one bean,
//! made at its first use.

use parking_lot::Mutex;

use crate::events::{Occupancy, Usage};
use crate::flags::{Collector, flags};
use crate::heap::{GLOBAL_HANDLES, Handle, ReferenceCell};
use crate::method_area::code_cache;
use crate::runtime::call::Value;
use crate::runtime::{known, objects, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, class, construct, gc};

const HELPER: &str = "sun/management/ManagementFactoryHelper";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pool {
    CodeCache,
    Metaspace,
    Old,
    Eden,
    Survivor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    CodeCache,
    Metaspace,
    Minor,
    Full,
}

/// Something that has a bean.
pub trait Managed: Copy + PartialEq + 'static {
    const ALL: &[Self];
    const INTERFACE: &str;

    fn name(self) -> &'static str;

    fn make_bean(self, thread: &mut Thread, name: Handle) -> Result<Value>;

    fn bean(self, thread: &mut Thread) -> Result<Handle> {
        if let Some(bean) = known_bean(self.name()) {
            return Ok(bean);
        }
        let name = strings::from_str(thread, self.name())?;
        let made = self.make_bean(thread, name)?.reference().map(|bean| bean.get(thread));
        // If another thread made one meanwhile, that one comes first.
        BEANS.lock().push((self.name(), GLOBAL_HANDLES.create(made)));
        Ok(known_bean(self.name()).expect("the library's factories return beans"))
    }

    /// The inverse of [`Managed::bean`].
    fn of(bean: Handle) -> Self {
        let is_its = |known: Handle| known.cell().address() == bean.cell().address();
        *Self::ALL.iter().find(|it| known_bean(it.name()).is_some_and(is_its)).expect("only the VM makes these beans")
    }

    /// An array of the beans of those that `wanted` picks.
    fn beans(thread: &mut Thread, wanted: impl Fn(Self) -> bool) -> Result<Handle> {
        let interface = known::class(thread, Self::INTERFACE)?;
        let picked: Vec<Self> = Self::ALL.iter().copied().filter(|&it| wanted(it)).collect();
        objects::array_of(thread, interface, picked, |thread, it| it.bean(thread).map(Some))
    }
}

static BEANS: Mutex<Vec<(&str, &ReferenceCell)>> = Mutex::new(Vec::new());

fn known_bean(name: &str) -> Option<Handle> {
    BEANS.lock().iter().find(|(known, _)| *known == name)?.1.handle()
}

impl Managed for Pool {
    const ALL: &[Pool] = &[Pool::CodeCache, Pool::Metaspace, Pool::Old, Pool::Eden, Pool::Survivor];
    const INTERFACE: &str = "java/lang/management/MemoryPoolMXBean";

    fn name(self) -> &'static str {
        match self {
            Pool::CodeCache => "CodeCache",
            Pool::Metaspace => "Metaspace",
            Pool::Old => gc::names().pools[2],
            Pool::Eden => gc::names().pools[0],
            Pool::Survivor => gc::names().pools[1],
        }
    }

    fn make_bean(self, thread: &mut Thread, name: Handle) -> Result<Value> {
        let threshold = |is_supported: bool| if is_supported { 0i64 } else { -1 };
        let (on_usage, on_collection) = (threshold(!self.is_young()), threshold(self.is_heap()));
        let descriptor = "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;";
        call_static!(thread, HELPER, "createMemoryPool", descriptor, name, self.is_heap(), on_usage, on_collection)
    }
}

impl Managed for Manager {
    const ALL: &[Manager] = &[Manager::CodeCache, Manager::Metaspace, Manager::Minor, Manager::Full];
    const INTERFACE: &str = "java/lang/management/MemoryManagerMXBean";

    fn name(self) -> &'static str {
        match self {
            Manager::CodeCache => "CodeCacheManager",
            Manager::Metaspace => "Metaspace Manager",
            Manager::Minor => gc::names().managers[0],
            Manager::Full => gc::names().managers[1],
        }
    }

    fn make_bean(self, thread: &mut Thread, name: Handle) -> Result<Value> {
        const EXTENDED: &str = "com/sun/management/internal/GarbageCollectorExtImpl";
        if !matches!(self, Manager::Minor | Manager::Full) {
            let descriptor = "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;";
            return call_static!(thread, HELPER, "createMemoryManager", descriptor, name);
        }
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
        match class!(thread, EXTENDED) {
            Ok(_) => call_static!(thread, EXTENDED, "createGarbageCollector", descriptor, name, Value::NULL),
            // The module jdk.management is optional.
            Err(missing) => {
                thread.catch(missing);
                call_static!(thread, HELPER, "createGarbageCollector", descriptor, name, Value::NULL)
            }
        }
    }
}

impl Manager {
    pub fn of_collection(is_full: bool) -> Manager {
        if is_full { Manager::Full } else { Manager::Minor }
    }

    pub fn manages(self, pool: Pool) -> bool {
        match self {
            Manager::CodeCache => pool == Pool::CodeCache,
            Manager::Metaspace => pool == Pool::Metaspace,
            Manager::Minor if flags().collector() == Collector::G1 => pool.is_heap(),
            Manager::Minor => pool.is_young(),
            Manager::Full => pool.is_heap(),
        }
    }
}

impl Pool {
    fn is_young(self) -> bool {
        matches!(self, Pool::Eden | Pool::Survivor)
    }

    pub fn is_heap(self) -> bool {
        self.is_young() || self == Pool::Old
    }

    pub fn part_mut(self, occupancy: &mut Occupancy) -> &mut Usage {
        match self {
            Pool::CodeCache => &mut occupancy.code_cache,
            Pool::Metaspace => &mut occupancy.metaspace,
            Pool::Old => &mut occupancy.old,
            Pool::Eden => &mut occupancy.eden,
            Pool::Survivor => &mut occupancy.survivor,
        }
    }

    pub fn part(self, mut occupancy: Occupancy) -> Usage {
        *self.part_mut(&mut occupancy)
    }

    /// The size at start, and the largest if there is a limit.
    fn bounds(self) -> (usize, Option<usize>) {
        let [eden, survivor, old] = gc::pool_bounds().map(|bounds| (bounds.initial, Some(bounds.max)));
        match self {
            Pool::CodeCache => (0, Some(code_cache::usage().1)),
            Pool::Metaspace => (0, flags().max_metaspace_size),
            Pool::Old => old,
            Pool::Eden => eden,
            Pool::Survivor => survivor,
        }
    }
}

/// A `MemoryUsage` of these pools together.
pub fn usage_of(thread: &mut Thread, pools: &[Pool], occupancy: Occupancy) -> Result<Handle> {
    let Usage { used, committed } = pools.iter().fold(Usage::default(), |sum, pool| sum + pool.part(occupancy));
    let initial: usize = pools.iter().map(|pool| pool.bounds().0).sum();
    let max = pools.iter().map(|pool| pool.bounds().1).sum::<Option<usize>>().filter(|&max| max > 0);
    let max = max.map_or(-1, |max| max.max(committed) as i64);
    let [initial, used, committed] = [initial, used.min(committed), committed].map(|size| size as i64);
    construct!(thread, "java/lang/management/MemoryUsage", "(JJJJ)V", initial, used, committed, max)
}
