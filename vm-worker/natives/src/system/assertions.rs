//! Tells the library which classes run their `assert` statements.

use vm_classfile::BasicType;
use vm_runtime::library::system::{
    ASSERTION_DIRECTIVES, DIRECTIVES_CLASS_ENABLED, DIRECTIVES_CLASSES, DIRECTIVES_DEFAULT, DIRECTIVES_PACKAGE_ENABLED,
    DIRECTIVES_PACKAGES,
};
use vm_runtime::memory::allocate;
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, export, process};

use super::{Unused, string_array};

export! {
    JVM_AssertionStatusDirectives => directives,
    JVM_DesiredAssertionStatus => desired_status,
}

fn desired_status(_: &Thread, _: Unused, class: ClassRef) -> JavaResult<bool> {
    let has_code = !class.is_array() && !class.is_primitive();
    Ok(has_code && process::options().assertions.enabled_for(&class.name, class.loader.is_boot()))
}

fn directives(thread: &Thread) -> JavaResult<Handle> {
    let assertions = &process::options().assertions;
    let directives = allocate::instantiate(thread, &*ASSERTION_DIRECTIVES.load(thread)?)?;
    for (rules, names_field, enabled_field) in [
        (&assertions.classes, &DIRECTIVES_CLASSES, &DIRECTIVES_CLASS_ENABLED),
        (&assertions.packages, &DIRECTIVES_PACKAGES, &DIRECTIVES_PACKAGE_ENABLED),
    ] {
        let (names, enabled): (Vec<_>, Vec<_>) = rules.iter().map(|(name, is_on)| (name, u8::from(*is_on))).unzip();
        directives.set_reference(thread, names_field, string_array(thread, &names)?);
        directives.set_reference(
            thread,
            enabled_field,
            allocate::primitive_array(thread, BasicType::Boolean, &enabled)?,
        );
    }
    directives.set(&DIRECTIVES_DEFAULT, u8::from(assertions.user_default));
    Ok(directives)
}
