//! An event of the VM's own, from its start to the thread's buffer. There is no safepoint between naming its constants
//! and buffering it, so both land in one chunk.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use vm_runtime::events::Start;
use vm_runtime::stack::JavaFrame;
use vm_runtime::{Thread, stack};

use super::datum::{Datum, Fields};
use super::encoding::{put_number, put_record};
use super::settings::Kind;
use super::trace::Trace;
use super::{buffer, encoder, stack_filters, state, store, ticks};

#[must_use]
pub struct Event {
    kind: Kind,
    start: i64,
    end: Option<i64>,
}

/// For an event that the library writes.
pub fn stack_trace_key(thread: &Thread, skipped_frames: usize, filter: Option<usize>) -> u64 {
    let is_hidden = |frame: &JavaFrame| filter.is_some_and(|id| stack_filters::hides(id, &frame.method));
    let trace = Trace::of(stack::frames(thread).skip(skipped_frames).skip_while(is_hidden));
    trace.map_or(0, |trace| encoder::encode(Some(thread), |encoder| encoder.trace(trace)))
}

impl Event {
    /// `None` unless a recording wants this kind.
    #[inline]
    pub fn begin(kind: Kind) -> Option<Event> {
        kind.is_enabled().then(|| Event { kind, start: ticks(), end: None })
    }

    /// For one that the core has timed, and that ends now.
    pub(super) fn since(kind: Kind, start: Start) -> Option<Event> {
        if kind.is_enabled() { Event::past(kind, ticks(), start.elapsed()?) } else { None }
    }

    /// For what is known only afterwards.
    pub(super) fn past(kind: Kind, end: i64, duration: Duration) -> Option<Event> {
        kind.is_enabled().then(|| Event { kind, start: end - duration.as_nanos() as i64, end: Some(end) })
    }

    /// Records it, unless it was shorter than its threshold. The thread is running, and its stack can be walked.
    pub fn commit(self, thread: &Thread, values: &Fields) {
        self.commit_above(thread, &[], values);
    }

    /// With frames that are not on the stack any more, or not yet.
    pub(super) fn commit_above(self, thread: &Thread, newest: &[JavaFrame], values: &Fields) {
        if !state(thread).is_excluded.load(Relaxed)
            && !super::exclusion::excludes_virtual_thread(thread)
            && let Some(record) = self.encode(Some(thread), newest, values)
        {
            buffer::append(thread, &record);
        }
    }

    /// On a collector's thread, while the world is stopped.
    pub(super) fn commit_in_pause(self, values: &Fields) {
        if let Some(record) = self.encode(None, &[], values) {
            store::add(&record);
        }
    }

    pub(super) fn encode(self, thread: Option<&Thread>, newest: &[JavaFrame], values: &Fields) -> Option<Vec<u8>> {
        let (layout, setting) = (self.kind.layout(), self.kind.setting());
        let has = |name: &str| layout.fields.iter().any(|field| field.name == name);
        let duration = has("duration").then(|| self.end.unwrap_or(ticks()) - self.start);
        if duration.is_some_and(|duration| duration < setting.threshold.load(Relaxed)) {
            return None;
        }
        let traced = if has("stackTrace") && setting.has_stack_trace.load(Relaxed) { thread } else { None };
        let trace = traced.and_then(|thread| Trace::of(newest.iter().copied().chain(stack::frames(thread))));
        let mut body = Vec::with_capacity(64);
        put_number(&mut body, layout.id);
        encoder::encode(thread, |encoder| {
            let implicit: [(&str, Datum); _] = [
                ("startTime", self.start.into()),
                ("duration", duration.into()),
                ("eventThread", has("eventThread").then(|| encoder.current_thread()).into()),
                ("stackTrace", trace.map(|trace| encoder.trace(trace)).into()),
            ];
            encoder.put_fields(&mut body, layout, &[values, &implicit]);
        });
        let mut record = Vec::with_capacity(body.len() + 2);
        put_record(&mut record, &body);
        Some(record)
    }
}
