//! One chunk of a JFR file: a header, then events, the types' descriptor and checkpoints with constants, in any order.
//!
//! Readers may follow a chunk as it grows. They see only what the header covers, and it covers only what is complete.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use vm_runtime::log;

use super::TICKS_PER_SECOND;
use super::constants::Pool;
use super::encoding::{put_number, put_record};
use super::schema::SCHEMA;

const MAGIC_AND_VERSION: [u8; 8] = *b"FLR\0\0\x02\0\x01";
const HEADER_SIZE: usize = 68;
/// Of the byte that holds one of the next two, or else counts the updates of an open chunk.
const STATE_POSITION: usize = 64;
const FINISHED: u8 = 0;
const UPDATING: u8 = 255;
const COMPRESSED_INTEGERS: u8 = 1;
const FINAL_CHUNK: u8 = 2;

const DESCRIPTOR_EVENT: u64 = 0;
const CHECKPOINT_EVENT: u64 = 1;
/// A checkpoint's flags: it ends a flush, and it is a copy of the header, for readers that get the file as a stream.
const ENDS_FLUSH: u8 = 1;
const HOLDS_HEADER: u8 = 2;

#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// Since the epoch.
    pub nanos: i64,
    pub ticks: i64,
}

/// The library's description of all types. Its id changes when it does.
pub(super) struct Descriptor {
    pub id: u64,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The chunk goes on.
    Flush,
    Finished,
    /// No chunk follows in this repository.
    Final,
}

#[derive(Clone, Copy)]
struct Header {
    size: u64,
    /// The newest of each; zero for none.
    checkpoint: u64,
    descriptor: u64,
    start: Moment,
    duration: i64,
    state: u8,
    flags: u8,
}

pub(super) struct Chunk {
    path: PathBuf,
    /// After an error nothing more is written.
    file: io::Result<File>,
    header: Header,
    /// As readers last saw it.
    published: Header,
    descriptor_id: Option<u64>,
}

impl Header {
    fn encode(&self) -> Vec<u8> {
        let (positions, Moment { nanos, ticks }) = ([self.size, self.checkpoint, self.descriptor], self.start);
        let times = [nanos, self.duration, ticks, TICKS_PER_SECOND].map(i64::to_be_bytes);
        let words = [MAGIC_AND_VERSION].into_iter().chain(positions.map(u64::to_be_bytes)).chain(times);
        words.flatten().chain([self.state, 0, 0, self.flags]).collect()
    }

    /// A reader looks at the state before and after the rest.
    fn publish(&self, file: &File) -> io::Result<()> {
        file.write_all_at(&[UPDATING], STATE_POSITION as u64)?;
        file.write_all_at(&Header { state: UPDATING, ..*self }.encode(), 0)?;
        file.write_all_at(&[self.state], STATE_POSITION as u64)
    }
}

impl Chunk {
    pub fn create(path: PathBuf, start: Moment) -> Chunk {
        let flags = COMPRESSED_INTEGERS;
        let header =
            Header { size: HEADER_SIZE as u64, checkpoint: 0, descriptor: 0, start, duration: 0, state: 1, flags };
        let mut chunk = Chunk { file: File::create(&path), path, header, published: header, descriptor_id: None };
        chunk.attempt(|file| file.write_all_at(&header.encode(), 0));
        chunk
    }

    pub fn size(&self) -> u64 {
        self.header.size
    }

    pub fn failure(&self) -> Option<String> {
        let cause = self.file.as_ref().err()?;
        Some(format!("Could not write the recording to {}: {cause}", self.path.display()))
    }

    /// After a failure the file is cut back to its last flush, or to nothing, so that it can still be read.
    fn attempt(&mut self, write: impl FnOnce(&File) -> io::Result<()>) {
        let Ok(file) = &self.file else { return };
        let Err(cause) = write(file) else { return };
        // These may fail too, and the first error is the one to report.
        _ = match self.published.descriptor {
            0 => file.set_len(0),
            _ => file.set_len(self.published.size).and(Header { state: FINISHED, ..self.published }.publish(file)),
        };
        self.file = Err(cause);
        log::write(log::TagSet::Jfr, log::Level::Error, self.failure().unwrap_or_default());
    }

    pub fn append(&mut self, records: &[u8]) {
        let end = self.header.size;
        self.attempt(|file| file.write_all_at(records, end));
        self.header.size += records.len() as u64;
    }

    /// Shows readers every event so far. `pools` has the constants that no earlier call was given.
    pub fn publish(&mut self, pools: &BTreeMap<u64, Pool>, descriptor: &Descriptor, now: Moment, ending: Ending) {
        if self.descriptor_id.replace(descriptor.id) != Some(descriptor.id) {
            self.header.descriptor = self.header.size;
            self.append(&record([DESCRIPTOR_EVENT, now.ticks as u64, 0, descriptor.id], &descriptor.bytes));
        }
        if !pools.is_empty() {
            let checkpoint = self.checkpoint(now, 0, pools);
            self.append(&checkpoint);
        }
        self.header.duration = now.nanos - self.header.start.nanos;
        self.header.state = if ending == Ending::Flush { self.header.state % (UPDATING - 1) + 1 } else { FINISHED };
        self.header.flags |= if ending == Ending::Final { FINAL_CHUNK } else { 0 };
        self.append_copy_of_header(now, if ending == Ending::Flush { ENDS_FLUSH } else { 0 });
        let header = self.header;
        self.attempt(|file| header.publish(file));
        self.published = header;
    }

    fn append_copy_of_header(&mut self, now: Moment, flags: u8) {
        const KEY: u8 = 1;
        let entries = [&[KEY, HEADER_SIZE as u8][..], &[0; HEADER_SIZE]].concat();
        let pools = BTreeMap::from([(SCHEMA.get("jdk.types.ChunkHeader").id, Pool { count: 1, entries })]);
        let mut checkpoint = self.checkpoint(now, flags | HOLDS_HEADER, &pools);
        let header = Header { size: self.header.size + checkpoint.len() as u64, ..self.header };
        checkpoint.splice(checkpoint.len() - HEADER_SIZE.., header.encode());
        self.append(&checkpoint);
    }

    /// The record to append next. Each checkpoint has the distance to the one before it.
    fn checkpoint(&mut self, now: Moment, flags: u8, pools: &BTreeMap<u64, Pool>) -> Vec<u8> {
        let previous = std::mem::replace(&mut self.header.checkpoint, self.header.size);
        let distance = if previous == 0 { 0 } else { previous.wrapping_sub(self.header.size) };
        let mut contents = vec![flags];
        put_number(&mut contents, pools.len() as u64);
        for (&type_id, pool) in pools {
            put_number(&mut contents, type_id);
            put_number(&mut contents, pool.count);
            contents.extend(&pool.entries);
        }
        record([CHECKPOINT_EVENT, now.ticks as u64, 0, distance], &contents)
    }
}

/// The numbers are the event's type, start and duration, and its first field.
fn record(numbers: [u64; 4], rest: &[u8]) -> Vec<u8> {
    let (mut body, mut record) = (Vec::new(), Vec::new());
    for number in numbers {
        put_number(&mut body, number);
    }
    body.extend(rest);
    put_record(&mut record, &body);
    record
}
