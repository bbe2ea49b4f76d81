//! What level 3 code records about a method, for level 4 to speculate on.
//!
//! Compiled code updates the cells without synchronization. A lost update costs only precision, since every speculation
//! is guarded.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use smallvec::SmallVec;
use vm_classfile::bytecode::{Instruction, InvokeKind};
use vm_classfile::{BasicType, Bci, Code};

use crate::ids::ClassId;

/// Counts the method's invocations.
const ENTRIES: usize = 0;
/// Stays zero: compiled code reads it as the class of null.
const NULL_CLASS: usize = 1;

/// A type site has the counts of nulls and of the classes that found no row, then rows of a class and its count.
const NULLS: usize = 0;
const OTHERS: usize = 1;
const FIRST_ROW: usize = 2;
const ROWS: usize = 8;
const TYPE_CELLS: usize = FIRST_ROW + 2 * ROWS;

#[derive(Debug)]
pub struct Profile {
    /// Sorted by bci.
    sites: Box<[Site]>,
    cells: Box<[AtomicU32]>,
}

#[derive(Clone, Copy, Debug)]
struct Site {
    bci: Bci,
    records_types: bool,
    first_cell: u32,
}

/// The receivers or operands that an instruction has seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SeenTypes {
    /// The most frequent first.
    pub classes: SmallVec<[(ClassId, u32); ROWS]>,
    pub others: u32,
    pub nulls: u32,
}

impl SeenTypes {
    pub fn objects(&self) -> u64 {
        self.classes.iter().map(|&(_, count)| u64::from(count)).sum::<u64>() + u64::from(self.others)
    }
}

impl Profile {
    pub fn new(code: &Code) -> Profile {
        let mut sites = Vec::new();
        let mut cells = NULL_CLASS + 1;
        for (bci, instruction) in code.instructions().map_while(Result::ok) {
            let (size, records_types) = match instruction {
                Instruction::Goto(target) if target <= bci => (1, false),
                Instruction::If { .. } => (2, false),
                Instruction::Switch(switch) => (switch.cases().len() + 1, false),
                Instruction::Invoke(InvokeKind::Virtual | InvokeKind::Interface, _)
                | Instruction::CheckCast(_)
                | Instruction::InstanceOf(_)
                | Instruction::ArrayStore(BasicType::Reference) => (TYPE_CELLS, true),
                _ => continue,
            };
            sites.push(Site { bci, records_types, first_cell: cells as u32 });
            cells += size;
        }
        Profile { sites: sites.into(), cells: (0..cells).map(|_| AtomicU32::new(0)).collect() }
    }

    pub fn reset(&self) {
        for cell in &self.cells {
            cell.store(0, Relaxed);
        }
    }

    /// Every class that is recorded. One may repeat.
    pub fn classes(&self) -> Vec<ClassId> {
        self.rows().map(|row| ClassId(row[0].load(Relaxed))).filter(|class| class.0 != 0).collect()
    }

    /// Forgets the classes that are about to be unloaded.
    pub fn retain_classes(&self, mut is_alive: impl FnMut(ClassId) -> bool) {
        for row in self.rows() {
            let class = row[0].load(Relaxed);
            if class != 0 && !is_alive(ClassId(class)) {
                for cell in row.iter() {
                    cell.store(0, Relaxed);
                }
            }
        }
    }

    /// How often level 3 code of the method was called.
    pub fn entries(&self) -> u32 {
        self.cells[ENTRIES].load(Relaxed)
    }

    /// How often a branch went to a successor. They are numbered as [`Instruction::targets`] gives them, and the next
    /// instruction comes last.
    pub(crate) fn count(&self, bci: Bci, successor: usize) -> u32 {
        self.site(bci).map_or(0, |cells| cells[successor].load(Relaxed))
    }

    pub(crate) fn types(&self, bci: Bci) -> SeenTypes {
        let Some(cells) = self.site(bci) else { return SeenTypes::default() };
        let rows =
            cells[FIRST_ROW..TYPE_CELLS].chunks(2).map(|row| (ClassId(row[0].load(Relaxed)), row[1].load(Relaxed)));
        let mut classes: SmallVec<[_; ROWS]> = rows.filter(|&(class, count)| class.0 != 0 && count != 0).collect();
        classes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        SeenTypes { classes, others: cells[OTHERS].load(Relaxed), nulls: cells[NULLS].load(Relaxed) }
    }

    pub(crate) fn entries_address(&self) -> i64 {
        self.cells[ENTRIES].as_ptr() as i64
    }

    pub(crate) fn null_class_address(&self) -> i64 {
        self.cells[NULL_CLASS].as_ptr() as i64
    }

    pub(crate) fn cell_address(&self, bci: Bci, cell: usize) -> Option<i64> {
        self.site(bci).map(|cells| cells[cell].as_ptr() as i64)
    }

    /// As if the method had been called this often, and each site had recorded what `cells` gives for it.
    #[cfg(test)]
    pub(crate) fn fill(&self, entries: u32, mut cells: impl FnMut(Bci) -> Vec<u32>) {
        self.cells[ENTRIES].store(entries, Relaxed);
        for site in &self.sites {
            let recorded = self.cells[site.first_cell as usize..].iter().zip(cells(site.bci));
            for (cell, count) in recorded {
                cell.store(count, Relaxed);
            }
        }
    }

    /// The cells from the site's first on.
    fn site(&self, bci: Bci) -> Option<&[AtomicU32]> {
        let index = self.sites.binary_search_by_key(&bci, |site| site.bci).ok()?;
        Some(&self.cells[self.sites[index].first_cell as usize..])
    }

    fn rows(&self) -> impl Iterator<Item = &[AtomicU32]> {
        let sites = self.sites.iter().filter(|site| site.records_types);
        sites.flat_map(|site| self.cells[site.first_cell as usize..][FIRST_ROW..TYPE_CELLS].chunks(2))
    }
}

/// Level 3 code calls this with a class, or zero for null: a call is much quicker to compile than the same steps inline.
pub(crate) extern "C" fn record_type(cells: &[AtomicU32; TYPE_CELLS], class: u32) {
    let bump = |cell: &AtomicU32| cell.store(cell.load(Relaxed).saturating_add(1), Relaxed);
    if class == 0 {
        return bump(&cells[NULLS]);
    }
    for row in cells[FIRST_ROW..].chunks_exact(2) {
        match row[0].load(Relaxed) {
            0 => row[0].store(class, Relaxed),
            recorded if recorded == class => {}
            _ => continue,
        }
        return bump(&row[1]);
    }
    bump(&cells[OTHERS]);
}
