//! The set of interned strings, which holds them weakly and has no limit but the heap's.
//!
//! A young collection looks only at those that were added since the last collection.

use hashbrown::HashTable;
use parking_lot::Mutex;
use vm_heap::Object;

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

/// Returns the equal string that is in the set, or else adds this one. `is_equal` must not reach a safepoint.
pub(super) fn find_or_add(hash: u64, string: Object, is_equal: impl Fn(Object) -> bool) -> Object {
    let Strings { fresh, old } = &mut *STRINGS.lock();
    let matches = |&(other_hash, other): &Entry| other_hash == hash && is_equal(other);
    match old.find(hash, matches) {
        Some(&(_, interned)) => interned,
        None => fresh.entry(hash, matches, hash_of).or_insert((hash, string)).get().1,
    }
}

/// Ends a collection: drops the dead, and follows the others to where they have moved.
pub(super) fn sweep(young: bool, survivor: &dyn Fn(Object) -> Option<Object>) {
    let Strings { fresh, old } = &mut *STRINGS.lock();
    if !young {
        old.retain(|(_, string)| survivor(*string).map(|moved| *string = moved).is_some());
        old.shrink_to(2 * old.len(), hash_of);
    }
    for (hash, string) in std::mem::take(fresh) {
        if let Some(moved) = survivor(string) {
            old.insert_unique(hash, (hash, moved), hash_of);
        }
    }
}
