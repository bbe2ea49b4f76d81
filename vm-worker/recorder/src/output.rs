//! Where events go: into the current chunk's file, or nowhere until the library names one.
//!
//! One lock orders all writing, and only a safe thread waits for it. A chunk ends while the world is stopped, so each
//! event lies in the chunk that has its constants. A chunk that could not be written is an error when it ends.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::SystemTime;

use parking_lot::{Mutex, MutexGuard};
use vm_runtime::Thread;
use vm_runtime::thread::safepoint;

use super::chunk::{Chunk, Descriptor, Ending, Moment};
use super::constants::{self, Pool};
use super::settings::LIMITS;
use super::store::{self, Loss};
use super::{Event, Kind, allocation, buffer, ticks};

static OUTPUT: Mutex<Output> = Mutex::new(Output {
    first_path: None,
    chunk: None,
    start: Moment { nanos: 0, ticks: 0 },
    descriptor: Descriptor { id: 0, bytes: Vec::new() },
    is_final: false,
    lost_bytes: 0,
    has_writer: false,
});
static IS_RECORDING: AtomicBool = AtomicBool::new(false);
/// Mirrors `Output::start`, for the library to read without waiting.
static START_NANOS: AtomicI64 = AtomicI64::new(0);

struct Output {
    /// Where recording will begin.
    first_path: Option<PathBuf>,
    chunk: Option<Chunk>,
    /// Of the current chunk, whether or not it has a file yet.
    start: Moment,
    descriptor: Descriptor,
    is_final: bool,
    lost_bytes: u64,
    has_writer: bool,
}

/// Events, and the constants that they add to their chunk.
struct Harvest {
    events: VecDeque<Vec<u8>>,
    loss: Loss,
    pools: BTreeMap<u64, Pool>,
    time: Moment,
}

fn lock(thread: &Thread) -> MutexGuard<'static, Output> {
    thread.blocking(|| OUTPUT.lock())
}

pub fn is_recording() -> bool {
    IS_RECORDING.load(Relaxed)
}

pub fn chunk_start_nanos() -> i64 {
    START_NANOS.load(Relaxed)
}

pub fn set_descriptor(thread: &Thread, bytes: Vec<u8>) {
    let descriptor = &mut lock(thread).descriptor;
    *descriptor = Descriptor { id: descriptor.id + 1, bytes };
}

pub fn mark_final(thread: &Thread) {
    lock(thread).is_final = true;
}

/// A chunk that has failed stays, until the program itself ends it and hears of that.
pub fn is_chunk_full(thread: &Thread) -> bool {
    let is_full = |chunk: &Chunk| chunk.size() > LIMITS.chunk.load(Relaxed) as u64 && chunk.failure().is_none();
    lock(thread).chunk.as_ref().is_some_and(is_full)
}

/// For a chunk that the library has lost.
pub fn count_lost_bytes(bytes: u64) {
    store::count_loss(bytes, 0);
}

pub fn begin(thread: &Thread) -> Result<(), String> {
    vm_runtime::jit::dependencies::wake_dormant_methods(thread);
    let mut output = lock(thread);
    if !is_recording() {
        if !output.has_writer {
            start_writer().map_err(|cause| format!("Could not start the recorder's thread: {cause}"))?;
            output.has_writer = true;
        }
        safepoint::stop_the_world(thread, |world| {
            output.turn_over(thread);
            allocation::reset_weights(world);
        });
        let path = output.first_path.take();
        thread.blocking(|| output.open(path));
        IS_RECORDING.store(true, Relaxed);
    }
    Ok(())
}

/// Ends the current file, if there is one, and goes on in this one or in memory. What is in memory goes to the next
/// file. After an error, recording goes on in memory.
pub fn switch_to(thread: &Thread, path: Option<PathBuf>) -> Result<(), String> {
    let mut output = lock(thread);
    if is_recording() {
        output.finish_chunk(thread)?;
        thread.blocking(|| output.open(path));
    } else {
        output.first_path = path;
    }
    Ok(())
}

pub fn end(thread: &Thread) -> Result<(), String> {
    lock(thread).finish_chunk(thread)?;
    IS_RECORDING.store(false, Relaxed);
    store::take();
    Ok(())
}

/// Shows every committed event to those who read the file as it grows.
pub fn flush(thread: &Thread) {
    thread.blocking(|| {
        let mut output = OUTPUT.lock();
        if output.chunk.is_some() {
            buffer::drain_all();
            let harvest = output.harvest();
            output.write(harvest, Ending::Flush);
        }
    });
}

/// Empties the store into the file, if there is one. The caller is not a running thread.
pub(super) fn spill() {
    if let Some(chunk) = &mut OUTPUT.lock().chunk {
        store::take().iter().for_each(|block| chunk.append(block));
    }
}

fn start_writer() -> std::io::Result<()> {
    let write = || {
        loop {
            store::wait_until_worth_writing();
            spill();
        }
    };
    std::thread::Builder::new().name("JFR Recorder".into()).spawn(write).map(drop)
}

impl Output {
    fn open(&mut self, path: Option<PathBuf>) {
        self.chunk = path.map(|path| Chunk::create(path, self.start));
        store::set_goes_to_disk(self.chunk.is_some());
    }

    /// Constants are taken last, since an event's are there before it is.
    fn harvest(&self) -> Harvest {
        let (events, loss, pools) = (store::take(), store::take_loss(), constants::take_unwritten());
        let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64;
        // The library tells chunks apart by their starts.
        Harvest { events, loss, pools, time: Moment { nanos: nanos.max(self.start.nanos + 1), ticks: ticks() } }
    }

    /// Takes all that belongs to the current chunk, and begins the next. The world is stopped.
    fn turn_over(&mut self, thread: &Thread) -> Harvest {
        buffer::end_chunk(thread);
        let harvest = self.harvest();
        constants::begin_chunk();
        buffer::begin_chunk(thread);
        self.start = harvest.time;
        START_NANOS.store(self.start.nanos, Relaxed);
        harvest
    }

    fn finish_chunk(&mut self, thread: &Thread) -> Result<(), String> {
        if self.chunk.is_none() {
            return Ok(());
        }
        let harvest = safepoint::stop_the_world(thread, |_| self.turn_over(thread));
        let ending = if std::mem::take(&mut self.is_final) { Ending::Final } else { Ending::Finished };
        thread.blocking(|| self.write(harvest, ending));
        let failure = self.chunk.as_ref().and_then(Chunk::failure);
        self.open(None);
        failure.map_or(Ok(()), Err)
    }

    fn write(&mut self, Harvest { events, loss, pools, time }: Harvest, ending: Ending) {
        let Some(chunk) = &mut self.chunk else { return };
        self.lost_bytes += loss.bytes;
        let values = [("amount", loss.bytes.into()), ("total", self.lost_bytes.into()), ("events", loss.events.into())];
        let report = if loss.bytes > 0 { Event::past(Kind::DataLoss, time.ticks, Default::default()) } else { None };
        let report = report.and_then(|event| event.encode(None, &[], &values));
        events.iter().chain(&report).for_each(|records| chunk.append(records));
        chunk.publish(&pools, &self.descriptor, time, ending);
    }
}
