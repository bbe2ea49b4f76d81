//! The library's lists of methods to leave out at the top of an event's stack trace.

use parking_lot::RwLock;
use vm_runtime::Method;

/// A class's internal name, and one of its methods or else all.
pub type Pattern = (String, Option<String>);

static FILTERS: RwLock<Vec<Vec<Pattern>>> = RwLock::new(Vec::new());

/// Returns its id.
pub fn register(patterns: Vec<Pattern>) -> usize {
    let mut filters = FILTERS.write();
    filters.push(patterns);
    filters.len() - 1
}

pub fn unregister(id: usize) {
    if let Some(patterns) = FILTERS.write().get_mut(id) {
        *patterns = Vec::new();
    }
}

pub(crate) fn hides(id: usize, method: &Method) -> bool {
    let matches = |(class, name): &Pattern| {
        method.holder.name == class.as_str() && name.as_ref().is_none_or(|name| method.name() == name.as_str())
    };
    FILTERS.read().get(id).is_some_and(|patterns| patterns.iter().any(matches))
}
