//! What a thread keeps from being unloaded while it holds no object that would.

use std::sync::Arc;

use vm_compiler::profile::Profile;
use vm_heap::Slot;

use super::owner::OwnerRef;
use crate::{Class, Meta, Thread};

#[derive(Default)]
pub(crate) struct Pins {
    pub owners: Vec<OwnerRef>,
    /// The compiler may read any class that these hold, now or later.
    pub profiles: Vec<Arc<Profile>>,
}

impl Pins {
    pub fn reach(&self, visit: &mut dyn FnMut(Slot)) {
        // SAFETY: a class leaves every profile before it is freed.
        let profiled =
            self.profiles.iter().flat_map(|profile| profile.classes()).map(|id| unsafe { Meta::<Class>::at(id.0) });
        profiled.map(|class| class.owner).chain(self.owners.iter().copied()).for_each(|owner| owner.reach(visit));
    }
}

impl Thread {
    /// Runs `body`, then drops the pins that it made.
    pub(crate) fn with_pins<R>(&self, body: impl FnOnce() -> R) -> R {
        let (owners, profiles) = {
            let pins = self.pins.lock();
            (pins.owners.len(), pins.profiles.len())
        };
        let result = body();
        let mut pins = self.pins.lock();
        pins.owners.truncate(owners);
        pins.profiles.truncate(profiles);
        result
    }
}
