//! Lets the security manager veto a class that code of some protection domain gets from a loader.

use std::cell::RefCell;

use crate::library::{class, field, method};
use crate::{Class, ClassRef, Handle, JavaResult, Loader, Thread};

thread_local! {
    /// The manager's own code may need the very class about which it is being asked.
    static UNDER_REVIEW: RefCell<Vec<ClassRef>> = const { RefCell::new(Vec::new()) };
}

impl Class {
    pub fn protection_domain(&self, thread: &Thread) -> Option<Handle> {
        self.mirror.get(thread)?.get_reference(thread, &field::CLASS_PROTECTION_DOMAIN)
    }

    /// Loads a class that this one names, by a field descriptor.
    pub fn resolve_type(&self, thread: &Thread, field_descriptor: &str) -> JavaResult<ClassRef> {
        let class = self.loader.resolve_descriptor(thread, field_descriptor)?;
        self.loader.check_package_access(thread, &class, || self.protection_domain(thread)).map(|()| class)
    }
}

impl Loader {
    /// Code of the boot loader, or with no domain, may have any class, and all code may have those of its own domain.
    pub fn check_package_access(
        &self,
        thread: &Thread,
        class: &Class,
        domain: impl Fn() -> Option<Handle>,
    ) -> JavaResult<()> {
        thread.scope(|| {
            let Some(loader) = self.object(thread) else { return Ok(()) };
            if !field::SECURITY_MANAGER.is_declared() {
                return Ok(());
            }
            let manager = class::SYSTEM.java_class(thread).get_reference(thread, &field::SECURITY_MANAGER);
            let Some(domain) = manager.and_then(|_| domain()) else { return Ok(()) };
            let class = class.innermost_element();
            let is_own = class.protection_domain(thread) == Some(domain);
            if is_own || class.is_primitive() || UNDER_REVIEW.with_borrow(|classes| classes.contains(&class)) {
                return Ok(());
            }
            thread.require_java()?;
            UNDER_REVIEW.with_borrow_mut(|classes| classes.push(class));
            let verdict = method::CHECK_PACKAGE_ACCESS
                .call(thread, &[loader.into(), class.java_class(thread).into(), domain.into()]);
            UNDER_REVIEW.with_borrow_mut(Vec::pop);
            verdict.map(drop)
        })
    }
}
