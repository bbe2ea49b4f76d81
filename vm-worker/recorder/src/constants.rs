//! The pools of the constants that events name by key.
//!
//! A chunk has every constant that its events name. A key never stands for two things, since readers keep constants
//! from chunk to chunk.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use vm_runtime::Class;
use vm_runtime::metadata::owner::OwnerRef;

use super::encoding::{put_number, put_string};
use super::schema::{SCHEMA, Type};
use super::trace::Trace;

/// The library takes the keys of classes for type ids, and those below 500 for the VM's types.
static NEXT_KEY: AtomicU64 = AtomicU64::new(1_000);
pub(super) static POOLS: LazyLock<Mutex<Pools>> = LazyLock::new(Mutex::default);

/// The encoded entries of one type's pool.
#[derive(Default)]
pub(super) struct Pool {
    pub count: u64,
    pub entries: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Pools {
    /// By the metadata's address, for as long as it lives.
    keys: FxHashMap<u32, (u64, OwnerRef)>,
    pub chunk: InChunk,
    /// By type id.
    unwritten: BTreeMap<u64, Pool>,
}

/// What the current chunk has, or will have at the next write.
#[derive(Default)]
pub(super) struct InChunk {
    pub metadata: FxHashSet<u64>,
    pub threads: FxHashSet<u64>,
    pub names: FxHashMap<(u64, String), u64>,
    pub traces: FxHashMap<Trace, u64>,
}

pub(crate) fn new_key() -> u64 {
    NEXT_KEY.fetch_add(1, Relaxed)
}

/// For an event class, whose type id is needed before the class exists.
pub(super) fn assign_key(class: &Class, key: u64) {
    POOLS.lock().keys.insert(class.address(), (key, class.owner));
}

pub fn type_id(class: &Class) -> u64 {
    POOLS.lock().key_of(class.address(), class.owner)
}

/// The library pools the strings of its events, and chooses their keys.
pub fn add_string(key: u64, string: &str) {
    let mut entry = Vec::new();
    put_string(&mut entry, Some(string));
    POOLS.lock().add(SCHEMA.get("java.lang.String"), key, &entry);
}

pub(super) fn take_unwritten() -> BTreeMap<u64, Pool> {
    std::mem::take(&mut POOLS.lock().unwritten)
}

/// The world is stopped.
pub(super) fn begin_chunk() {
    POOLS.lock().chunk = InChunk::default();
}

/// Other metadata will get the addresses of the dead.
pub(super) fn forget_dead() {
    if let Some(mut pools) = LazyLock::get(&POOLS).map(Mutex::lock) {
        pools.keys.retain(|_, (_, owner)| owner.is_alive());
        pools.chunk.traces.retain(|trace, _| trace.frames.iter().all(|(method, ..)| method.holder.owner.is_alive()));
    }
}

impl Pools {
    pub fn key_of(&mut self, address: u32, owner: OwnerRef) -> u64 {
        self.keys.entry(address).or_insert_with(|| (new_key(), owner)).0
    }

    pub fn add(&mut self, of: &Type, key: u64, entry: &[u8]) {
        let pool = self.unwritten.entry(of.id).or_default();
        pool.count += 1;
        put_number(&mut pool.entries, key);
        pool.entries.extend(entry);
    }
}
