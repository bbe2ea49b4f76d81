//! Tells beans of collections and of crossed thresholds, from a thread that starts when the first one wants that.
//!
//! It looks after each collection and at short intervals, so collections in quick succession may share a notification.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use vm_runtime::library::management::{LAST_COLLECTION, NOTIFY_OF_COLLECTION, SENSOR_CLEAR, SENSOR_TRIGGER};
use vm_runtime::memory::{collection, strings};
use vm_runtime::thread::lifecycle;
use vm_runtime::{Handle, JavaResult, Root, Thread, Value, process};

use super::memory;
use super::memory::milliseconds;
use super::pools::{Manager, Pool, Usage};

const INTERVAL: Duration = Duration::from_millis(20);
/// The kinds of threshold. Each has a low one too, which the library keeps equal to it.
const USAGE: i32 = 901;
const USAGE_AFTER_COLLECTION: i32 = 903;

struct Sensor {
    pool: Pool,
    kind: i32,
    object: Root,
    /// Zero turns it off.
    threshold: usize,
    is_on: bool,
    /// The threshold was raised above the usage, which may have caught up before the next look.
    has_fallen_short: bool,
    collections_seen: u64,
}

struct Listener {
    full: bool,
    bean: Root,
    collections_told: u64,
}

static SENSORS: Mutex<Vec<Sensor>> = Mutex::new(Vec::new());
static LISTENERS: Mutex<Vec<Listener>> = Mutex::new(Vec::new());
static IS_STARTED: AtomicBool = AtomicBool::new(false);

fn start(thread: &Thread) -> JavaResult<()> {
    if IS_STARTED.swap(true, Relaxed) { Ok(()) } else { lifecycle::start_daemon(thread, "Notification Thread", watch) }
}

pub(super) fn set_sensor(thread: &Thread, pool: Handle, kind: i32, sensor: Handle) -> JavaResult<()> {
    let pool = memory::pool_of(thread, pool)?;
    SENSORS.lock().push(Sensor {
        pool,
        kind,
        object: Root::new(sensor),
        threshold: 0,
        is_on: false,
        has_fallen_short: false,
        collections_seen: all_collections(),
    });
    start(thread)
}

/// Returns the earlier threshold.
pub(super) fn set_threshold(thread: &Thread, pool: Handle, kind: i32, threshold: usize) -> JavaResult<usize> {
    let pool = memory::pool_of(thread, pool)?;
    let used = pool.usage().used;
    let mut sensors = SENSORS.lock();
    let Some(sensor) = sensors.iter_mut().find(|sensor| (sensor.pool, sensor.kind) == (pool, kind)) else {
        return Ok(threshold);
    };
    sensor.has_fallen_short |= sensor.is_on && kind == USAGE && used < threshold;
    Ok(std::mem::replace(&mut sensor.threshold, threshold))
}

pub(super) fn enable_for_collector(thread: &Thread, bean: Handle, is_enabled: bool) -> JavaResult<()> {
    let full = memory::collector_of(thread, bean)?;
    let listener = Listener { full, bean: Root::new(bean), collections_told: collections(full) };
    LISTENERS.lock().retain(|listener| listener.full != full);
    LISTENERS.lock().extend(is_enabled.then_some(listener));
    start(thread)
}

fn collections(full: bool) -> u64 {
    collection::last(full).map_or(0, |last| last.number)
}

fn all_collections() -> u64 {
    collections(false) + collections(true)
}

fn watch(thread: &Thread) -> JavaResult<()> {
    loop {
        thread.scope(|| {
            // A listener's exception must not end the notifications.
            if check_sensors(thread).and_then(|()| tell_listeners(thread)).is_err() {
                thread.take_exception();
            }
        });
        collection::wait_for_next(thread, INTERVAL);
    }
}

impl Sensor {
    /// The usage that triggers it, or `Some(None)` if it is to be cleared.
    fn change(&mut self) -> Option<Option<Usage>> {
        let has_collected = std::mem::replace(&mut self.collections_seen, all_collections()) != self.collections_seen;
        let usage = match self.kind {
            USAGE => self.pool.usage(),
            USAGE_AFTER_COLLECTION if has_collected => self.pool.usage_after_collection()?,
            _ => return None,
        };
        let is_exceeded =
            !std::mem::take(&mut self.has_fallen_short) && self.threshold > 0 && usage.used >= self.threshold;
        let was_on = std::mem::replace(&mut self.is_on, is_exceeded);
        // Every collection that leaves too much counts; plain usage counts only as it crosses.
        (is_exceeded != was_on || is_exceeded && self.kind != USAGE).then_some(is_exceeded.then_some(usage))
    }
}

fn check_sensors(thread: &Thread) -> JavaResult<()> {
    let changed = |sensor: &mut Sensor| Some((sensor.change()?, sensor.object.get(thread)));
    let changes: Vec<_> = SENSORS.lock().iter_mut().filter_map(changed).collect();
    for (usage, sensor) in changes {
        match usage {
            Some(usage) => {
                SENSOR_TRIGGER.call(thread, &[sensor.into(), 1.into(), memory::usage_object(thread, usage)?.into()])?
            }
            None => SENSOR_CLEAR.call(thread, &[sensor.into(), 0.into()])?,
        };
    }
    Ok(())
}

fn tell_listeners(thread: &Thread) -> JavaResult<()> {
    let news = |listener: &mut Listener| {
        let last = collection::last(listener.full).filter(|last| last.number > listener.collections_told)?;
        listener.collections_told = last.number;
        Some((Value::from(listener.bean.get(thread)), last.details))
    };
    let untold: Vec<_> = LISTENERS.lock().iter_mut().filter_map(news).collect();
    for (bean, vm_heap::Collection { full, requested, .. }) in untold {
        let text = |text: &str| strings::new(thread, text).map(Value::from);
        let arguments = [
            bean,
            milliseconds(process::uptime()).into(),
            text(&Manager::Collector { full }.name())?,
            text(if full { "end of major GC" } else { "end of minor GC" })?,
            text(if requested { "System.gc()" } else { "Allocation Failure" })?,
            LAST_COLLECTION.call(thread, &[bean])?,
        ];
        NOTIFY_OF_COLLECTION.call(thread, &arguments)?;
    }
    Ok(())
}
