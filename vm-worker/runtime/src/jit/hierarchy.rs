//! Which linked classes extend which, for class hierarchy analysis.
//!
//! A class is added before it can have an instance, and the code that assumed otherwise is invalidated by then.

use std::sync::atomic::Ordering::Relaxed;

use crate::link::select;
use crate::metadata::Behaviour;
use crate::{Class, ClassRef, MethodRef};

/// A hierarchy larger than this hardly ever has one implementation.
const MAX_SEARCHED: usize = 200;

pub(super) fn add(class: &Class) {
    if !class.family.is_added.swap(true, Relaxed) {
        for supertype in class.superclass.iter().chain(&class.interfaces) {
            supertype.family.subtypes.lock().push(class.to_ref());
        }
    }
}

pub(crate) fn forget(dead: &[ClassRef]) {
    let supertypes = dead.iter().flat_map(|class| class.superclass.iter().chain(&class.interfaces));
    for supertype in supertypes.collect::<rustc_hash::FxHashSet<_>>() {
        supertype.family.subtypes.lock().retain(|class| class.owner.is_alive());
    }
}

/// The one method that every instantiable subtype of `bound` selects.
pub(crate) fn unique_target(bound: ClassRef, method: MethodRef) -> Option<MethodRef> {
    // Arrays are subtypes of `Object`, `Cloneable` and `Serializable`, but are not listed.
    if bound.is_array() || method.holder.superclass.is_none() && (bound.is_interface() || bound == method.holder) {
        return None;
    }
    let (mut waiting, mut target) = (vec![bound], None);
    for _ in 0..MAX_SEARCHED {
        let Some(class) = waiting.pop() else { return target };
        if class.is_instantiable() {
            let selected = select::try_select(&class, method).filter(|found| found.behaviour != Behaviour::Abstract)?;
            if *target.get_or_insert(selected) != selected {
                return None;
            }
        }
        waiting.extend(class.family.subtypes.lock().iter());
    }
    None
}
