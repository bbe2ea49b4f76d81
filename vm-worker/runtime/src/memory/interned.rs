//! The set of interned strings, which holds them weakly and has no limit but the heap's.
//!
//! A young collection looks only at those that were added since the last collection.

use hashbrown::HashTable;
use parking_lot::Mutex;
use vm_heap::Object;

use super::oop::{NoSafepoint, Oop};

/// The hash of the string's contents, and the string.
type Entry = (u64, Object);

struct Strings {
    fresh: HashTable<Entry>,
    old: HashTable<Entry>,
}

static STRINGS: Mutex<Strings> = Mutex::new(Strings { fresh: HashTable::new(), old: HashTable::new() });

fn hash_of(entry: &Entry) -> u64 {
    entry.0
}

/// Returns the equal string that is in the set, or else adds this one.
pub(super) fn find_or_add<'a>(
    token: NoSafepoint<'a>,
    hash: u64,
    string: Oop<'a>,
    is_equal: impl Fn(Oop<'a>) -> bool,
) -> Oop<'a> {
    let Strings { fresh, old } = &mut *STRINGS.lock();
    // SAFETY: `sweep` brings every entry up to date before the threads resume.
    let string_of = |&(_, object): &Entry| unsafe { token.adopt(object) };
    let matches = |entry: &Entry| hash_of(entry) == hash && is_equal(string_of(entry));
    match old.find(hash, matches) {
        Some(entry) => string_of(entry),
        None => string_of(fresh.entry(hash, matches, hash_of).or_insert((hash, string.object())).get()),
    }
}

/// Ends a collection: drops the dead, and follows the others to where they have moved.
pub(crate) fn sweep(young: bool, survivor: &dyn Fn(Object) -> Option<Object>) {
    let Strings { fresh, old } = &mut *STRINGS.lock();
    if !young {
        old.retain(|(_, string)| {
            let Some(moved) = survivor(*string) else { return false };
            *string = moved;
            true
        });
        old.shrink_to(2 * old.len(), hash_of);
    }
    for (hash, string) in std::mem::take(fresh) {
        if let Some(moved) = survivor(string) {
            old.insert_unique(hash, (hash, moved), hash_of);
        }
    }
}
