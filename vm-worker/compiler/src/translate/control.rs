//! Branches, switches and returns. At level 4, a way that the profile never saw taken becomes an exit.

use vm_classfile::bytecode::{BinaryOp, Comparands, Condition, Switch};
use vm_classfile::{Bci, Kind};

use super::{Flow, Stop, Translator};
use crate::fold::Claim;
use crate::graph::{Barrier, Block, Op, Relation, Value};
use crate::output::Reason;

/// A profile with fewer samples than this is not speculated on.
pub const MATURE: u64 = 32;
/// For a way that the profile never saw taken, but that is compiled.
const UNSEEN: f32 = 0.01;
/// Fewer cases than this are tested one by one.
const MIN_HALVED_CASES: usize = 5;
/// A few branches are predicted better than one indirect jump.
const MIN_TABLE_CASES: usize = 10;

/// One way out of a switch.
#[derive(Clone, Copy)]
struct Case {
    key: i32,
    target: Bci,
    /// Its number in the profile.
    successor: usize,
    count: u32,
}

impl Translator<'_> {
    fn count_of(&self, successor: usize) -> u32 {
        self.top().profile.as_ref().map_or(0, |profile| profile.count(self.top().bci, successor))
    }

    pub(super) fn branch(&mut self, condition: Condition, comparands: Comparands, target: Bci, next: Bci) -> Flow<()> {
        let (kind, operands) = comparands.operands();
        let right = if operands == 2 { self.pop(kind)? } else { self.editor.graph.zero(kind) };
        let left = self.pop(kind)?;
        let claim = self.editor.compare(condition, left, right);
        let blocks = self.split_by_counts(claim, [self.count_of(0), self.count_of(1)])?;
        for (successor, (block, target)) in blocks.into_iter().zip([target, next]).enumerate() {
            self.arm(block, |this| this.take(successor, target))?;
        }
        Err(Stop::Unreachable)
    }

    /// Like `split`, given how often the claim has held and failed.
    pub(super) fn split_by_counts(&mut self, claim: Claim, counts: [u32; 2]) -> Flow<[Option<Block>; 2]> {
        let total = u64::from(counts[0]) + u64::from(counts[1]);
        let is_open = self.editor.decide(claim).is_none();
        if is_open && total >= MATURE && counts.contains(&0) && self.may_speculate(Reason::Unreached) {
            self.guard(if counts[0] == 0 { !claim } else { claim }, Reason::Unreached)?;
        }
        let likelihood = if total == 0 { 0.5 } else { counts[0] as f32 / total as f32 };
        let margin = if counts.contains(&0) { UNSEEN } else { f32::EPSILON };
        Ok(self.split(claim, likelihood.clamp(margin, 1.0 - margin)))
    }

    /// Goes to one of the current instruction's successors.
    pub(super) fn take<T>(&mut self, successor: usize, target: Bci) -> Flow<T> {
        self.record_successor(successor);
        self.go_to(target)
    }

    pub(super) fn switch(&mut self, switch: Switch) -> Flow<()> {
        let key = self.pop(Kind::Int)?;
        let case = |successor, (key, target)| Case { key, target, successor, count: self.count_of(successor) };
        let default = case(0, (0, switch.default));
        let mut cases: Vec<Case> = switch.cases().zip(1..).map(|(it, successor)| case(successor, it)).collect();
        let range = self.editor.range(key);
        cases.retain(|case| (range.0..=range.1).contains(&case.key.into()));
        let total = cases.iter().chain([&default]).map(|case| u64::from(case.count)).sum::<u64>();
        let prunes = total >= MATURE && range.0 != range.1 && self.may_speculate(Reason::Unreached);
        self.select_case(key, cases, default, prunes)
    }

    fn take_case<T>(&mut self, case: Case, prunes: bool) -> Flow<T> {
        if prunes && case.count == 0 { self.leave(Reason::Unreached) } else { self.take(case.successor, case.target) }
    }

    /// Tests for a case that is taken half the time, or else uses a table, or else halves the cases.
    fn select_case<T>(&mut self, key: Value, mut cases: Vec<Case>, default: Case, prunes: bool) -> Flow<T> {
        let weigh = |cases: &[Case]| cases.iter().map(|case| case.count as f32 + 1.0).sum::<f32>();
        let total = weigh(&cases) + weigh(&[default]);
        let Some(likeliest) = (0..cases.len()).rev().max_by_key(|&index| cases[index].count) else {
            return self.take_case(default, prunes);
        };
        let likelihood = (weigh(&cases[likeliest..=likeliest]) / total).min(1.0 - UNSEEN);
        let span = i64::from(cases[cases.len() - 1].key) - i64::from(cases[0].key) + 1;
        if cases.len() < MIN_HALVED_CASES || likelihood >= 0.5 {
            let case = cases.remove(likeliest);
            let wanted = self.editor.int(case.key);
            let matches = self.editor.test(Relation::Equal, key, wanted);
            // Unlike a branch, a guard can leave a loop.
            if prunes && case.count > 0 && cases.iter().chain([&default]).all(|other| other.count == 0) {
                self.guard(matches, Reason::Unreached)?;
                return self.take_case(case, prunes);
            }
            let rest = |this: &mut Self| this.select_case(key, cases, default, prunes);
            self.either(matches, likelihood, |this| this.take_case(case, prunes), rest)?;
        } else if cases.len() >= MIN_TABLE_CASES && span <= 4 * cases.len() as i64 {
            self.jump_through_table(key, &cases, default, prunes, total)?;
        } else {
            let upper = cases.split_off(cases.len() / 2);
            let pivot = self.editor.int(upper[0].key);
            let is_lower = self.editor.test(Relation::Less, key, pivot);
            let half = |cases| move |this: &mut Self| this.select_case(key, cases, default, prunes);
            self.either(is_lower, weigh(&cases) / total, half(cases), half(upper))?;
        }
        Err(Stop::Unreachable)
    }

    fn jump_through_table(&mut self, key: Value, cases: &[Case], default: Case, prunes: bool, total: f32) -> Flow<()> {
        let lowest = cases[0].key;
        let index = self.editor.binary_with(BinaryOp::Sub, key, lowest.into());
        // Cases share a way if they go to one target, unless each must be counted.
        let way = |case: &Case| match self.recording {
            Some(_) => (case.target, case.successor),
            None if prunes && case.count == 0 => (0, usize::MAX),
            None => (case.target, 0),
        };
        let mut ways = vec![default];
        let mut table = Vec::new();
        for case in cases {
            let position = ways.iter().position(|known| way(known) == way(case)).unwrap_or(ways.len());
            match ways.get_mut(position) {
                Some(known) => known.count = known.count.saturating_add(case.count),
                None => ways.push(*case),
            }
            table.resize(case.key.abs_diff(lowest) as usize, 0);
            table.push(position as u32);
        }
        self.emit(Op::Table(self.editor.graph.tables.len() as u32), None, &[index]);
        self.editor.graph.tables.push(table);
        let blocks: Vec<Block> = ways.iter().map(|way| self.add_successor((way.count as f32 + 1.0) / total)).collect();
        for (block, way) in blocks.into_iter().zip(ways) {
            self.arm(Some(block), |this| this.take_case(way, prunes))?;
        }
        Ok(())
    }

    /// Freezes the final fields as a constructor returns.
    fn publish_receiver(&mut self) {
        match self.top().receiver {
            Some(receiver) if self.top().has_stored_final => _ = self.emit(Op::Publish, None, &[receiver]),
            Some(_) => {}
            // OSR code knows neither its receiver nor what was stored before its loop.
            None => _ = self.emit(Op::Fence(Barrier::Release), None, &[]),
        }
    }

    pub(super) fn return_from(&mut self, kind: Option<Kind>) -> Flow<()> {
        let mut result = kind.map(|kind| self.pop(kind)).transpose()?;
        if let Some((value, declared)) = result.zip(self.top().facts.info.signature.result) {
            result = Some(self.editor.narrow(value, declared));
        }
        if let Some(receiver) = self.top().receiver
            && self.is_object_constructor(&self.top().facts)
        {
            self.register_finalizer(receiver)?;
        }
        if self.top().facts.info.name == "<init>" {
            self.publish_receiver();
        }
        if let Some(lock) = self.top().taken_lock() {
            self.unlock(lock);
        }
        if self.activations.len() == 1 {
            self.emit(Op::Return, None, result.as_slice());
        } else {
            let block = self.editor.block;
            self.top_mut().returns.push((block, result));
        }
        Err(Stop::Unreachable)
    }
}
