//! Which parts of the large arrays have been written since a collection last scanned them.
//!
//! The write barrier remembers whole objects, and a young collection scans what it remembered. In a large array of
//! references it scans only the dirty cards. Invariant: every element that may hold a young object is on a dirty card.
//! A new array is dirty throughout, so filling it needs no barrier. Large objects start on a page, and share no card.

use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::instance::heap;

const CLEAN: u8 = 0;

pub struct Cards {
    /// The addresses that have cards. Empty unless the collector is generational.
    covered: Range<usize>,
    table: &'static [AtomicU8],
}

pub fn cards() -> &'static Cards {
    &heap().cards
}

impl Cards {
    /// A card stands for two to this power bytes.
    pub const SHIFT: u32 = 9;
    pub const DIRTY: u8 = 1;

    pub(crate) fn over(covered: Range<usize>) -> Cards {
        let length = covered.len() >> Cards::SHIFT;
        if length == 0 {
            return Cards { covered, table: &[] };
        }
        // `calloc` might touch every page.
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: an anonymous mapping that replaces no other.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        assert!(start != libc::MAP_FAILED, "the system refused to map the heap's card table");
        // SAFETY: the mapping has this length, is zeroed, and is never removed.
        Cards { covered, table: unsafe { std::slice::from_raw_parts(start.cast(), length) } }
    }

    /// For compiled code, which marks cards itself.
    pub fn covered(&self) -> Range<usize> {
        self.covered.clone()
    }

    pub fn table_address(&self) -> usize {
        self.table.as_ptr() as usize
    }

    #[inline]
    fn index(&self, address: usize) -> usize {
        address.wrapping_sub(self.covered.start) >> Cards::SHIFT
    }

    #[inline]
    pub(crate) fn covers(&self, address: usize) -> bool {
        self.covered.contains(&address)
    }

    /// Does nothing for an address that has no card.
    #[inline]
    pub(crate) fn mark(&self, address: usize) {
        if let Some(card) = self.table.get(self.index(address)) {
            card.store(Cards::DIRTY, Relaxed);
        }
    }

    /// The addresses are one object's.
    #[inline]
    pub(crate) fn mark_all(&self, addresses: Range<usize>) {
        if self.covers(addresses.start) && !addresses.is_empty() {
            for card in &self.table[self.index(addresses.start)..=self.index(addresses.end - 1)] {
                card.store(Cards::DIRTY, Relaxed);
            }
        }
    }

    pub(crate) fn is_dirty(&self, address: usize) -> bool {
        self.table[self.index(address)].load(Relaxed) != CLEAN
    }

    /// Cleans the cards of these addresses, and visits the part of them that lay on each dirty one.
    pub(crate) fn take_dirty(&self, addresses: Range<usize>, mut visit: impl FnMut(Range<usize>)) {
        let first = self.index(addresses.start);
        for (index, card) in (first..).zip(&self.table[first..=self.index(addresses.end - 1)]) {
            if card.load(Relaxed) != CLEAN {
                card.store(CLEAN, Relaxed);
                let start = self.covered.start + (index << Cards::SHIFT);
                visit(start.max(addresses.start)..(start + (1 << Cards::SHIFT)).min(addresses.end));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_written_parts_of_an_array_are_visited_and_only_once() {
        let cards = Cards::over(0x10000..0x20000);
        let dirty = || {
            let mut parts: Vec<Range<usize>> = Vec::new();
            cards.take_dirty(0x11010..0x13008, |part| parts.push(part));
            parts
        };
        for address in [0x100, 0x11010, 0x13004, 0x20000] {
            cards.mark(address);
        }
        cards.mark_all(0x121fc..0x12400);
        assert_eq!(dirty(), [0x11010..0x11200, 0x12000..0x12200, 0x12200..0x12400, 0x13000..0x13008]);
        assert!(dirty().is_empty());
    }
}
