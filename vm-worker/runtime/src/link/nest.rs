//! Decides which nest a class belongs to (JVMS 5.4.4).

use crate::library::error;
use crate::{Class, ClassRef, JavaResult, Thread, exception};

impl Class {
    /// A class whose claimed host cannot be loaded, or does not list it, is its own host.
    pub fn nest_host(&self, thread: &Thread) -> JavaResult<ClassRef> {
        if let Some(&host) = self.nest_host.get() {
            return Ok(host);
        }
        let host = self.claimed_host(thread)?.unwrap_or(self.to_ref());
        Ok(*self.nest_host.get_or_init(|| host))
    }

    /// Why the class is not in the nest that it claims.
    pub(super) fn nest_complaint(&self, thread: &Thread) -> JavaResult<Option<String>> {
        if self.is_hidden { Ok(None) } else { self.claimed_host(thread).map(Result::err) }
    }

    /// The inner error says what is wrong with the claim.
    fn claimed_host(&self, thread: &Thread) -> JavaResult<Result<ClassRef, String>> {
        let version = self.version();
        let Some(index) = version.file.nest_host else { return Ok(Ok(self.to_ref())) };
        let host = match version.resolve_class(thread, index) {
            Ok(host) => host,
            Err(thrown) => {
                let cause = thread.scope(|| absorb_failure(thread)).ok_or(thrown)?;
                let host = version.file.pool.class_name(index).cloned().unwrap_or_default();
                return Ok(Err(format!("Nest host resolution of {self} with host {host} failed: {cause}")));
            }
        };
        let file = &host.file;
        let mut members = file.nest_members.iter().filter_map(|&index| file.pool.class_name(index));
        let flaw = if host.is_array() {
            "host is not an instance class"
        } else if host.package != self.package {
            "types are in different packages"
        } else if !members.any(|name| *name == self.name) {
            "current type is not listed as a nest member"
        } else {
            return Ok(Ok(host));
        };
        let [member, host] =
            [self, &host].map(|class| format!("{class} (loader: {})", class.loader.name_and_id(thread)));
        Ok(Err(format!("Type {member} is not a nest member of type {host}: {flaw}")))
    }
}

/// Takes the pending exception and describes it, unless it tells of a lack of memory or stack.
fn absorb_failure(thread: &Thread) -> Option<String> {
    let class = thread.exception()?.class();
    if error::STACK_OVERFLOW.is(&class) || error::OUT_OF_MEMORY.is(&class) {
        return None;
    }
    Some(exception::headline(thread, thread.take_exception()?))
}
