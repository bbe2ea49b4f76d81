//! Polls on back edges, the counters of levels 2 and 3, and the profile that level 3 records.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{Bci, Kind};

use super::{Flow, Translator};
use crate::abi::RuntimeCall;
use crate::fold::Claim;
use crate::graph::{Node, Op, Value};
use crate::output::{Reason, Resume};
use crate::profile::SeenTypes;
use crate::vm::Level;

/// From a method's invocation counter.
const BACK_EDGE_COUNTER: i64 = 4;

impl Translator<'_> {
    fn counts(&self) -> bool {
        matches!(self.request.level, Level::Counted | Level::Profiled)
    }

    fn increment(&mut self, address: i64) -> Value {
        let address = self.editor.long(address);
        self.emit(Op::Count, Some(Kind::Int), &[address])
    }

    /// Advances one of the method's counters, and claims that it has reached a multiple of the interval.
    fn advance_counter(&mut self, offset: i64, interval: u32) -> Claim {
        let counters = self.vm.method(self.request.method).counters;
        let count = self.increment(counters + offset);
        let remainder = self.editor.binary_with(BinaryOp::And, count, i64::from(interval) - 1);
        self.editor.is_zero(remainder)
    }

    pub(super) fn count_invocation(&mut self) -> Flow<()> {
        if let Some(profile) = &self.recording {
            self.increment(profile.entries_address());
        }
        if self.counts() {
            let is_due = self.advance_counter(0, self.request.invocation_interval);
            let report = |this: &mut Self| {
                this.safepoint(Node::new(Op::Runtime(RuntimeCall::InvocationEvent), None, &[]));
                Ok(None)
            };
            self.either(is_due, 0.0, report, |_| Ok(None))?;
        }
        Ok(())
    }

    pub(super) fn back_edge(&mut self, header: Bci) -> Flow<()> {
        let stack = self.top().frame.stack.clone();
        let exit = self.invalidation_exit(|this| this.state_with(header, &stack), Resume::Before);
        self.safepoint(Node { exit, ..Node::new(Op::Poll, None, &[]) });
        // Lower levels assume nothing, but a loop that never left would keep code that was given up.
        if !self.optimizes() {
            let (may_stay, state) = (self.may_stay(), self.state_with(header, &stack));
            self.guard_at(may_stay, Reason::Invalidated, state)?;
        }
        if self.counts() && stack.is_empty() {
            let is_due = self.advance_counter(BACK_EDGE_COUNTER, self.request.back_edge_interval);
            let report = |this: &mut Self| {
                let bci = this.editor.int(header.into());
                let promote =
                    this.safepoint(Node::new(Op::Runtime(RuntimeCall::BackEdgeEvent), Some(Kind::Int), &[bci]));
                let (stays, state) = (this.editor.is_zero(promote), this.state_with(header, &[]));
                this.guard_at(stays, Reason::Promote, state).map(|()| None)
            };
            self.either(is_due, 0.0, report, |_| Ok(None))?;
        }
        Ok(())
    }

    fn profile_cell(&self, cell: usize) -> Option<i64> {
        if self.activations.len() > 1 {
            return None;
        }
        self.recording.as_ref()?.cell_address(self.top().bci, cell)
    }

    pub(super) fn record_successor(&mut self, successor: usize) {
        if let Some(address) = self.profile_cell(successor) {
            self.increment(address);
        }
    }

    pub(super) fn record_type(&mut self, object: Value) {
        if let Some((cells, profile)) = self.profile_cell(0).zip(self.recording.as_ref()) {
            let args = [self.editor.long(cells), object, self.editor.long(profile.null_class_address())];
            self.emit(Op::RecordType, None, &args);
        }
    }

    /// What the current instruction has seen, if that may be relied on.
    pub(super) fn seen_types(&self) -> SeenTypes {
        let profile = if self.speculates() { self.top().profile.as_ref() } else { None };
        profile.map(|profile| profile.types(self.top().bci)).unwrap_or_default()
    }
}
