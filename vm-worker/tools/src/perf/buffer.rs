//! The memory of the counters, in version 2.0 of the layout that `sun.jvmstat` reads: a prologue, then entries.
//!
//! Entries are only ever appended. Readers in other processes take no lock, and stop at the first whose length is zero,
//! so that word is written last.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::sync::atomic::{Ordering::Release, fence};

use parking_lot::Mutex;

const SIZE: usize = 32 << 10;
const MAGIC: [u8; 4] = 0xcafe_c0c0_u32.to_be_bytes();
const ENTRY_HEADER_SIZE: usize = 20;
const ALIGNMENT: usize = 8;

/// The offsets of the prologue's words.
mod prologue {
    pub const USED: usize = 8;
    pub const OVERFLOW: usize = 12;
    pub const FIRST_ENTRY: usize = 24;
    pub const ENTRY_COUNT: usize = 28;
    pub const SIZE: usize = 32;
}

/// The first and last codes, and those that the VM uses.
pub enum Units {
    None = 1,
    Text = 5,
    Hertz = 6,
}

/// The first and last codes.
pub enum Variability {
    Constant = 1,
    Variable = 3,
}

pub enum Value<'a> {
    Long(i64),
    /// `capacity` includes a zero at the end, and the bytes are cut to fit.
    Bytes {
        bytes: &'a [u8],
        capacity: usize,
    },
}

pub struct Counter<'a> {
    pub name: &'a str,
    pub units: u8,
    pub variability: u8,
    pub value: Value<'a>,
}

#[derive(Debug, thiserror::Error)]
pub enum CounterError {
    #[error("The counter {0} exists already")]
    Duplicate(String),
    #[error("The counter {0} has unknown units or variability")]
    UnknownCode(String),
}

/// Mapped memory.
#[derive(Clone, Copy)]
pub struct Region {
    pub start: usize,
    pub size: usize,
}

struct Buffer {
    start: usize,
    used: usize,
    /// The size of the entries that found no room, and are in private memory.
    overflow: usize,
    entries: u32,
    names: BTreeSet<String>,
}

static BUFFER: Mutex<Option<Buffer>> = Mutex::new(None);

fn with_buffer<R>(body: impl FnOnce(&mut Buffer) -> R) -> R {
    body(BUFFER.lock().get_or_insert_with(Buffer::new))
}

pub fn region() -> Region {
    with_buffer(|buffer| Region { start: buffer.start, size: SIZE })
}

/// Returns where its value lies, for as long as the process lives.
pub fn add(counter: &Counter) -> Result<Region, CounterError> {
    let has_known_codes = (Units::None as u8..=Units::Hertz as u8).contains(&counter.units)
        && (Variability::Constant as u8..=Variability::Variable as u8).contains(&counter.variability);
    if !has_known_codes {
        return Err(CounterError::UnknownCode(counter.name.into()));
    }
    let (entry, value) = counter.encode();
    with_buffer(|buffer| {
        if !buffer.names.insert(counter.name.into()) {
            return Err(CounterError::Duplicate(counter.name.into()));
        }
        Ok(Region { start: buffer.append(&entry) + value.start, size: value.len() })
    })
}

/// Copies the counters to the empty file, and maps that in their place. An update in between is lost.
pub fn move_into(mut file: &File) -> io::Result<()> {
    with_buffer(|buffer| {
        // Writing every page now means that a full disk is an error here, and not a SIGBUS later.
        // SAFETY: the pages are never freed.
        file.write_all(unsafe { std::slice::from_raw_parts(buffer.start as *const u8, SIZE) })?;
        let (access, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_FIXED);
        // SAFETY: the pages are the buffer's alone, and the file has the same contents.
        let mapped = unsafe { libc::mmap(buffer.start as _, SIZE, access, sharing, file.as_raw_fd(), 0) };
        if mapped == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    })
}

impl Counter<'_> {
    /// The entry, and where in it the value is.
    fn encode(&self) -> (Vec<u8>, std::ops::Range<usize>) {
        let (type_code, vector_length, value) = match self.value {
            Value::Long(number) => (b'J', 0, number.to_ne_bytes().to_vec()),
            Value::Bytes { bytes, capacity } => {
                let mut value = bytes[..bytes.len().min(capacity - 1)].to_vec();
                value.resize(capacity, 0);
                (b'B', capacity, value)
            }
        };
        let value_offset = (ENTRY_HEADER_SIZE + self.name.len() + 1).next_multiple_of(ALIGNMENT);
        let length = (value_offset + value.len()).next_multiple_of(ALIGNMENT);
        let is_supported = self.name.starts_with("java.") || self.name.starts_with("com.sun.");
        let word = |number: usize| (number as u32).to_ne_bytes();
        let kinds = [type_code, is_supported.into(), self.units, self.variability];
        let mut entry =
            [word(length), word(ENTRY_HEADER_SIZE), word(vector_length), kinds, word(value_offset)].concat();
        entry.extend(self.name.as_bytes());
        entry.resize(value_offset, 0);
        entry.extend(&value);
        entry.resize(length, 0);
        (entry, value_offset..value_offset + value.len())
    }
}

impl Buffer {
    fn new() -> Buffer {
        let (access, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the kernel chooses the addresses.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), SIZE, access, sharing, -1, 0) };
        assert!(start != libc::MAP_FAILED, "there is no memory for the performance counters");
        let start = start as usize;
        let mut buffer = Buffer { start, used: prologue::SIZE, overflow: 0, entries: 0, names: BTreeSet::new() };
        let (is_little_endian, major, minor, is_accessible) = (cfg!(target_endian = "little").into(), 2, 0, 1);
        buffer.write(0, &[MAGIC, [is_little_endian, major, minor, is_accessible]].concat());
        buffer.write_word(prologue::FIRST_ENTRY, prologue::SIZE);
        buffer.write_word(prologue::USED, prologue::SIZE);
        buffer
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= SIZE);
        // SAFETY: the bytes fit, and Java code writes only to the values of earlier entries.
        unsafe { ((self.start + offset) as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }

    fn write_word(&mut self, offset: usize, value: usize) {
        self.write(offset, &(value as u32).to_ne_bytes());
    }

    /// Returns the entry's address.
    fn append(&mut self, entry: &[u8]) -> usize {
        let offset = self.used;
        if offset + entry.len() > SIZE {
            self.overflow += entry.len();
            self.write_word(prologue::OVERFLOW, self.overflow);
            let words: Vec<u64> = entry.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).collect();
            return words.leak().as_mut_ptr() as usize;
        }
        let (length, rest) = entry.split_at(size_of::<u32>());
        self.write(offset + length.len(), rest);
        fence(Release);
        self.write(offset, length);
        self.used += entry.len();
        self.entries += 1;
        self.write_word(prologue::USED, self.used);
        self.write_word(prologue::ENTRY_COUNT, self.entries as usize);
        self.start + offset
    }
}
