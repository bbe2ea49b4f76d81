//! The framing of an HPROF file, version 1.0.2: big-endian numbers, 8-byte identifiers, and tagged records.
//!
//! A record states its length first. The heap's entries are gathered into segments in memory, so that the output need
//! not be seekable.

use std::io::{self, Write};
use std::time::SystemTime;

use vm_classfile::BasicType;

const MAGIC: &[u8] = b"JAVA PROFILE 1.0.2\0";
/// A segment ends at the first entry that takes it past this.
const SEGMENT_SIZE: usize = 1 << 20;
pub const ID_SIZE: usize = size_of::<u64>();

#[derive(Clone, Copy)]
pub enum Record {
    Text = 0x01,
    LoadClass = 0x02,
    Frame = 0x04,
    Trace = 0x05,
    Segment = 0x1c,
    End = 0x2c,
}

/// What a segment holds.
#[derive(Clone, Copy)]
pub enum Entry {
    GlobalRoot = 0x01,
    HandleRoot = 0x02,
    FrameRoot = 0x03,
    StickyClassRoot = 0x05,
    ThreadRoot = 0x08,
    Class = 0x20,
    Instance = 0x21,
    ObjectArray = 0x22,
    PrimitiveArray = 0x23,
    UnknownRoot = 0xff,
}

/// A type's code, and the size of its values.
fn encoding(basic_type: BasicType) -> (u8, usize) {
    match basic_type {
        BasicType::Reference => (2, ID_SIZE),
        BasicType::Boolean => (4, 1),
        BasicType::Char => (5, 2),
        BasicType::Float => (6, 4),
        BasicType::Double => (7, 8),
        BasicType::Byte => (8, 1),
        BasicType::Short => (9, 2),
        BasicType::Int => (10, 4),
        BasicType::Long => (11, 8),
    }
}

pub fn value_size(basic_type: BasicType) -> usize {
    encoding(basic_type).1
}

/// The body of a record or of an entry.
#[derive(Default)]
pub struct Body(Vec<u8>);

impl Body {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Body {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn u16(&mut self, value: u16) -> &mut Body {
        self.bytes(&value.to_be_bytes())
    }

    pub fn u32(&mut self, value: u32) -> &mut Body {
        self.bytes(&value.to_be_bytes())
    }

    pub fn id(&mut self, id: u64) -> &mut Body {
        self.bytes(&id.to_be_bytes())
    }

    pub fn type_code(&mut self, basic_type: BasicType) -> &mut Body {
        self.bytes(&[encoding(basic_type).0])
    }

    /// The value is in the low bits.
    pub fn value(&mut self, basic_type: BasicType, bits: u64) -> &mut Body {
        self.bytes(&bits.to_be_bytes()[size_of::<u64>() - value_size(basic_type)..])
    }
}

pub struct Writer<'a> {
    output: &'a mut dyn Write,
    segment: Body,
}

impl<'a> Writer<'a> {
    pub fn begin(output: &'a mut dyn Write) -> io::Result<Writer<'a>> {
        let millis = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        output.write_all(&Body::default().bytes(MAGIC).u32(ID_SIZE as u32).bytes(&millis.to_be_bytes()).0)?;
        Ok(Writer { output, segment: Body::default() })
    }

    /// The zero is the record's time.
    fn header(&mut self, record: Record, length: usize) -> io::Result<()> {
        let length = u32::try_from(length).expect("arrays are cut to fit a record");
        self.output.write_all(&Body::default().bytes(&[record as u8]).u32(0).u32(length).0)
    }

    /// Records come before the first entry.
    pub fn record(&mut self, record: Record, body: &Body) -> io::Result<()> {
        self.header(record, body.0.len())?;
        self.output.write_all(&body.0)
    }

    /// Begins an entry, whose body the caller appends.
    pub fn entry(&mut self, entry: Entry) -> io::Result<&mut Body> {
        if self.segment.0.len() >= SEGMENT_SIZE {
            self.end_segment(0)?;
        }
        Ok(self.segment.bytes(&[entry as u8]))
    }

    /// How many elements an array may have. A record's length has 32 bits, so HotSpot too cuts a longer one.
    pub fn longest_array(element: BasicType) -> usize {
        (u32::MAX as usize - 2 * SEGMENT_SIZE) / value_size(element)
    }

    /// Completes the entry of an array. A large one ends its segment, and passes through memory in pieces.
    pub fn elements(&mut self, element: BasicType, length: usize, bits_at: impl Fn(usize) -> u64) -> io::Result<()> {
        let size = length * value_size(element);
        let is_large = size > SEGMENT_SIZE;
        if is_large {
            self.end_segment(size)?;
        }
        for index in 0..length {
            self.segment.value(element, bits_at(index));
            if is_large && (self.segment.0.len() >= SEGMENT_SIZE || index + 1 == length) {
                self.drain()?;
            }
        }
        Ok(())
    }

    /// The segment goes on for `rest` bytes, which the caller writes.
    fn end_segment(&mut self, rest: usize) -> io::Result<()> {
        self.header(Record::Segment, self.segment.0.len() + rest)?;
        self.drain()
    }

    fn drain(&mut self) -> io::Result<()> {
        self.output.write_all(&self.segment.0)?;
        self.segment.0.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.segment.0.is_empty() {
            self.end_segment(0)?;
        }
        self.header(Record::End, 0)
    }
}
