//! The Java object layout and the MMTk binding.
//!
//! Collections stop the world and move objects. The heap reaches threads and roots only through [`Host`].

mod affinity;
mod binding;
mod blocks;
mod cards;
mod collector;
mod compaction;
mod host;
mod instance;
mod mutator;
mod object;
mod object_set;
mod references;
mod room;
mod shape;
mod sizing;
mod slot;
mod tracing;
mod verify;

pub use cards::{Cards, cards};
pub use collector::{
    Collector, Config, MAX_COMPRESSED_HEAP, Usage, initialize, prepare_to_fork, restart_after_fork, usage,
};
pub use host::{Collection, Host};
pub use instance::{is_generational, is_tracing_all};
pub use mutator::Mutator;
pub use object::{Object, Primitive, layout};
pub use object_set::ObjectSet;
pub use references::{ReferenceOffsets, clear_soft_references_once, set_reference_offsets};
pub use shape::{Scan, Shape, Strength};
pub use sizing::set_maximum;
pub use slot::{Slot, compressed_references, reference_size};
pub use verify::{fault, for_each_reachable};
