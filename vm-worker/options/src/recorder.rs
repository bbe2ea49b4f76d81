//! `-XX:FlightRecorderOptions`. The library itself reads the text of `-XX:StartFlightRecording`.

use std::ops::RangeInclusive;

use crate::flags::parse_size;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;
const GB: usize = 1 << 30;
const DEFAULT_ALLOCATION_INTERVAL: usize = 1024;

/// `None` leaves a size to the library's default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecorderOptions {
    /// The folder in which chunks wait to be dumped.
    pub repository: Option<String>,
    pub stack_depth: Option<usize>,
    pub thread_buffer_size: Option<usize>,
    pub global_buffer_size: Option<usize>,
    pub global_buffer_count: Option<usize>,
    pub memory_size: Option<usize>,
    pub max_chunk_size: Option<usize>,
    pub skips_execution_samples: bool,
    /// Level 4 code samples one allocation in so many. `None` unless `sampleobjectallocations` is on.
    pub allocation_interval: Option<u32>,
}

impl RecorderOptions {
    /// Takes `name=value` pairs joined by commas.
    pub(crate) fn apply(&mut self, text: &str) -> Result<(), String> {
        let (mut samples_allocations, mut interval) = (false, DEFAULT_ALLOCATION_INTERVAL);
        for option in text.split(',').filter(|option| !option.is_empty()) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let wrong = |wanted: String| format!("FlightRecorderOptions: {name} must be {wanted}, not '{value}'");
            let switch = || value.to_ascii_lowercase().parse::<bool>().map_err(|_| wrong("true or false".into()));
            let number = |range: RangeInclusive<usize>| {
                let number = parse_size(value).map(|number| number as usize).filter(|number| range.contains(number));
                number.ok_or_else(|| wrong(format!("a number from {} to {}", range.start(), range.end())))
            };
            match name {
                "repository" if value.is_empty() => return Err(wrong("a folder".into())),
                "repository" => self.repository = Some(value.into()),
                "stackdepth" => self.stack_depth = Some(number(1..=2048)?),
                "threadbuffersize" => self.thread_buffer_size = Some(number(4 * KB..=2 * GB)?),
                "globalbuffersize" => self.global_buffer_size = Some(number(64 * KB..=2 * GB)?),
                "numglobalbuffers" => self.global_buffer_count = Some(number(2..=MB)?),
                "memorysize" => self.memory_size = Some(number(MB..=KB * GB)?),
                "maxchunksize" => self.max_chunk_size = Some(number(MB..=KB * GB)?),
                "samplethreads" => self.skips_execution_samples = !switch()?,
                "sampleobjectallocations" => samples_allocations = switch()?,
                "objectallocationssamplinginterval" => interval = number(1..=GB)?,
                // Event classes are never redefined, and old objects are not sampled.
                "retransform" => _ = switch()?,
                "old-object-queue-size" => _ = number(0..=GB)?,
                _ => return Err(format!("FlightRecorderOptions: unknown option '{name}'")),
            }
        }
        self.allocation_interval = samples_allocations.then_some(interval as u32);
        Ok(())
    }
}
