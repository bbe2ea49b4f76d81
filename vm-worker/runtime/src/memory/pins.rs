//! What a thread keeps from being unloaded while it holds no object that would.

use std::sync::Arc;

use vm_compiler::profile::Profile;
use vm_heap::Slot;

use crate::metadata::owner::OwnerRef;
use crate::{Class, Meta};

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
