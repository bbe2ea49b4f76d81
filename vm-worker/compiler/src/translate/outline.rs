//! Divides a method into regions of straight code, orders them, and finds its loops.
//!
//! Code that is entered in an inner loop would see that loop as the outermost. So it can be peeled: each time control
//! goes back to an earlier place than ever before, it goes on in a new copy of the method, where loops nest as written.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vm_classfile::bytecode::Instruction;
use vm_classfile::{Bci, Code};

use super::liveness::Liveness;
use crate::output::CompileError;

pub struct Region {
    pub start: Bci,
    /// The earliest bci that control has reached, which names the copy.
    copy: Bci,
    /// For a loop header: which locals the loop writes.
    pub written: Option<Vec<bool>>,
    /// The last instructions of the regions that go back to this one.
    pub latches: SmallVec<[Bci; 1]>,
}

pub struct Outline {
    /// In reverse postorder.
    pub regions: Vec<Region>,
    pub liveness: Liveness,
    /// If not, every region counts as a header that writes every local.
    pub is_reducible: bool,
    starts: Vec<bool>,
    numbers: FxHashMap<(Bci, Bci), usize>,
}

type Listing<'a> = [(Bci, Instruction<'a>)];

impl Outline {
    pub fn new(code: &Code, entry: Bci, peel: bool, shown_arguments: Option<usize>) -> Result<Outline, CompileError> {
        let listing: Vec<_> =
            code.instructions().collect::<Result<_, _>>().map_err(|it| CompileError::Unsupported(it.to_string()))?;
        let mut starts = vec![false; code.bytes.len() + 1];
        let targets = listing.iter().flat_map(|(_, instruction)| instruction.targets());
        for start in targets.chain(code.handlers.iter().map(|handler| handler.handler)).chain([entry]) {
            starts[usize::from(start)] = true;
        }
        for pair in listing.windows(2).filter(|pair| matches!(pair[0].1, Instruction::If { .. })) {
            starts[usize::from(pair[1].0)] = true;
        }
        let liveness = Liveness::new(code, &listing, shown_arguments);
        let mut outline =
            Outline { regions: Vec::new(), liveness, is_reducible: true, starts, numbers: Default::default() };
        outline.order_regions(code, &listing, (entry, if peel { entry } else { 0 }));
        if outline.regions.len() > 1 || !outline.successors(code, &listing, entry).is_empty() {
            outline.find_loops(code, &listing);
        }
        Ok(outline)
    }

    pub fn starts_region(&self, bci: Bci) -> bool {
        self.starts[usize::from(bci)]
    }

    /// The region that control reaches when it goes from one to `target`.
    pub fn successor(&self, from: usize, target: Bci) -> usize {
        self.numbers[&(target, self.regions[from].copy.min(target))]
    }

    fn body<'a, 'code>(&self, listing: &'a Listing<'code>, start: Bci) -> &'a Listing<'code> {
        let rest = &listing[self.liveness.position(start)..];
        let ends = |pair: &Listing| !pair[0].1.falls_through() || self.starts_region(pair[1].0);
        &rest[..rest.windows(2).position(ends).map_or(rest.len(), |last| last + 1)]
    }

    fn successors(&self, code: &Code, listing: &Listing, start: Bci) -> SmallVec<[Bci; 4]> {
        let &(end, last) = self.body(listing, start).last().expect("a region has an instruction");
        let following = listing.get(self.liveness.position(end) + 1).map(|&(bci, _)| bci);
        let next = if last.falls_through() { following } else { None };
        let handlers = code.handlers.iter().filter(|handler| handler.start <= end && start < handler.end);
        next.into_iter().chain(last.targets()).chain(handlers.map(|handler| handler.handler)).collect()
    }

    fn order_regions(&mut self, code: &Code, listing: &Listing, entry: (Bci, Bci)) {
        self.numbers.insert(entry, 0);
        let mut path = vec![(entry, self.successors(code, listing, entry.0))];
        while let Some(((start, copy), successors)) = path.last_mut() {
            let Some(target) = successors.pop() else {
                self.regions.push(Region { start: *start, copy: *copy, written: None, latches: SmallVec::new() });
                path.pop();
                continue;
            };
            let key = (target, target.min(*copy));
            if let Entry::Vacant(unseen) = self.numbers.entry(key) {
                unseen.insert(0);
                path.push((key, self.successors(code, listing, target)));
            }
        }
        self.regions.reverse();
        self.numbers.extend(self.regions.iter().enumerate().map(|(number, it)| ((it.start, it.copy), number)));
    }

    fn find_loops(&mut self, code: &Code, listing: &Listing) {
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); self.regions.len()];
        for (number, region) in self.regions.iter().enumerate() {
            for target in self.successors(code, listing, region.start) {
                predecessors[self.successor(number, target)].push(number);
            }
        }
        for header in 0..self.regions.len() {
            let mut pending: Vec<usize> = predecessors[header].iter().copied().filter(|&from| from >= header).collect();
            if pending.is_empty() {
                continue;
            }
            let body_of = |number: usize| self.body(listing, self.regions[number].start);
            let latches = pending.iter().filter_map(|&latch| Some(body_of(latch).last()?.0)).collect();
            let mut written = vec![false; code.max_locals.into()];
            let mut is_member = vec![false; self.regions.len()];
            pending.push(header);
            while let Some(member) = pending.pop() {
                if !std::mem::replace(&mut is_member[member], true) {
                    mark_writes(body_of(member), &mut written);
                    if member != header {
                        pending.extend(&predecessors[member]);
                    }
                }
            }
            self.is_reducible &= !is_member[..header].contains(&true);
            self.regions[header] = Region { written: Some(written), latches, ..self.regions[header] };
        }
        if !self.is_reducible {
            for region in &mut self.regions {
                region.written = Some(vec![true; code.max_locals.into()]);
            }
        }
    }
}

fn mark_writes(body: &Listing, written: &mut [bool]) {
    for (_, instruction) in body {
        if let Instruction::Store(_, local) | Instruction::Increment { local, .. } = *instruction {
            written[usize::from(local)] = true;
        }
    }
}
