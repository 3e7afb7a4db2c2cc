//! Notifications of collections and of memory thresholds. Their listeners are Java code, so a daemon thread delivers them.
//! It starts when the first is asked for. Thresholds are checked after each collection, and when one is set.

use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, Sender};

use parking_lot::Mutex;

use super::collectors;
use super::pools::{Managed, Manager, Pool, usage_of};
use crate::events::{self, Collection, Event, Occupancy};
use crate::flags::flags;
use crate::heap::{GLOBAL_HANDLES, Object, ReferenceCell};
use crate::jdk::threads;
use crate::observe::counters::counters;
use crate::runtime::exceptions::throw;
use crate::runtime::strings;
use crate::system::current_time_millis;
use crate::thread::{Result, Thread};
use crate::{call_virtual, gc};

const SENSOR: &str = "sun/management/Sensor";
const COLLECTOR: &str = "com/sun/management/internal/GarbageCollectorExtImpl";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    /// Fires when the usage rises past the threshold.
    Usage,
    /// Fires whenever a collection leaves the usage past the threshold.
    AfterCollection,
}

#[derive(Clone, Copy)]
struct Sensor {
    pool: Pool,
    watch: Watch,
    object: &'static ReferenceCell,
    /// Zero turns the sensor off.
    threshold: usize,
    is_on: bool,
}

enum Message {
    /// With its number among those of its kind.
    Collected(u64, Box<Collection>),
    ThresholdSet,
}

static SENSORS: Mutex<Vec<Sensor>> = Mutex::new(Vec::new());
static ANNOUNCING: Mutex<Vec<Manager>> = Mutex::new(Vec::new());

pub fn add_sensor(pool: Pool, watch: Watch, object: Object) {
    SENSORS.lock().push(Sensor {
        pool,
        watch,
        object: GLOBAL_HANDLES.create(Some(object)),
        threshold: 0,
        is_on: false,
    });
}

pub fn set_threshold(thread: &mut Thread, pool: Pool, watch: Watch, threshold: usize) -> Result<()> {
    SENSORS.lock().iter_mut().filter(|it| (it.pool, it.watch) == (pool, watch)).for_each(|it| it.threshold = threshold);
    // Sending fails only if the thread could not get its object.
    let _ = messenger(thread)?.send(Message::ThresholdSet);
    Ok(())
}

/// Turns the notifications of a collector on or off.
pub fn announce(thread: &mut Thread, collector: Manager, is_on: bool) -> Result<()> {
    messenger(thread)?;
    let mut announcing = ANNOUNCING.lock();
    announcing.retain(|&other| other != collector);
    announcing.extend(is_on.then_some(collector));
    Ok(())
}

fn messenger(thread: &mut Thread) -> Result<&'static Sender<Message>> {
    static MESSENGER: OnceLock<std::io::Result<Sender<Message>>> = OnceLock::new();
    let start = || {
        let (sender, receiver) = mpsc::channel();
        threads::spawn(flags().thread_stack_size(), move || run(&receiver))?;
        let collections = sender.clone();
        events::subscribe(move |event| {
            if let Event::Collected(collection) | Event::CycleEnded(collection) = *event
                && !collection.kind.is_part_of_cycle()
            {
                let index = counters().collections(collection.is_full()).count;
                let _ = collections.send(Message::Collected(index, Box::new(collection.clone())));
            }
        });
        Ok(sender)
    };
    MESSENGER.get_or_init(start).as_ref().map_err(|error| {
        throw(thread, "java/lang/OutOfMemoryError", format!("unable to create native thread: {error}"))
    })
}

fn run(messages: &Receiver<Message>) {
    let mut thread = Thread::attach();
    if threads::adopt_as_service(&mut thread, b"Notification Thread").is_ok() {
        while let Ok(message) = thread.blocked(|| messages.recv()) {
            // A listener's exception, or a full heap, loses only this notification.
            thread.scope(|thread| deliver(thread, &message).map_err(|thrown| thread.catch(thrown)).is_ok());
        }
    }
    threads::exit(thread);
}

fn deliver(thread: &mut Thread, message: &Message) -> Result<()> {
    let Message::Collected(index, collection) = message else {
        return check_sensors(thread, gc::occupancy(), None);
    };
    let collector = Manager::of_collection(collection.is_full());
    check_sensors(thread, collection.after, Some(collector))?;
    if !ANNOUNCING.lock().contains(&collector) {
        return Ok(());
    }
    let bean = collector.bean(thread)?;
    let descriptor = "()Lcom/sun/management/internal/GcInfoBuilder;";
    let builder = call_virtual!(thread, COLLECTOR, "getGcInfoBuilder", descriptor, bean)?;
    let info = collectors::info(thread, builder.reference().expect("the bean makes its builder"), *index, collection)?;
    let action = if collection.is_full() { "end of major GC" } else { "end of minor GC" };
    let mut string = |text| strings::from_str(thread, text);
    let (name, action, cause) = (string(collector.name())?, string(action)?, string(collection.cause.name())?);
    let descriptor = "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V";
    let now = current_time_millis();
    call_virtual!(thread, COLLECTOR, "createGCNotification", descriptor, bean, now, name, action, cause, info).map(drop)
}

fn check_sensors(thread: &mut Thread, occupancy: Occupancy, collector: Option<Manager>) -> Result<()> {
    let sensors = SENSORS.lock().clone();
    for (index, sensor) in sensors.into_iter().enumerate() {
        let is_due = sensor.watch == Watch::Usage || collector.is_some_and(|collector| collector.manages(sensor.pool));
        let Some(object) = sensor.object.handle().filter(|_| is_due) else { continue };
        let is_past = (1..=sensor.pool.part(occupancy).used).contains(&sensor.threshold);
        SENSORS.lock()[index].is_on = is_past;
        if is_past && (!sensor.is_on || sensor.watch == Watch::AfterCollection) {
            let usage = usage_of(thread, &[sensor.pool], occupancy)?;
            call_virtual!(thread, SENSOR, "trigger", "(ILjava/lang/management/MemoryUsage;)V", object, 1, usage)?;
        } else if sensor.is_on && !is_past {
            call_virtual!(thread, SENSOR, "clear", "()V", object)?;
        }
    }
    Ok(())
}
