//! Whether a sealed class or interface permits a subtype (JVMS 5.3.5).

use crate::library::error;
use crate::{Class, JavaResult, Thread, process};

enum Breach {
    OtherModule,
    OtherPackage,
    NotListed,
}

pub(crate) fn check(thread: &Thread, class: &Class, supertype: &Class) -> JavaResult<()> {
    let Some(permitted) = &supertype.file.permitted_subclasses else { return Ok(()) };
    let breach = if class.module() != supertype.module() {
        Breach::OtherModule
    } else if !class.flags().is_public() && class.package != supertype.package {
        Breach::OtherPackage
    } else if !permitted.iter().any(|&index| supertype.file.pool.class_name(index) == Some(&class.name)) {
        Breach::NotListed
    } else {
        return Ok(());
    };
    // HotSpot names the cause from 25 on.
    let message =
        if process::jdk().release() < 25 { refusal(class, supertype) } else { cause(thread, class, supertype, breach) };
    Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message))
}

fn refusal(class: &Class, sealed: &Class) -> String {
    let relation = match (class.is_interface(), sealed.is_interface()) {
        (true, _) => "extend sealed interface",
        (false, true) => "implement sealed interface",
        (false, false) => "inherit from sealed class",
    };
    format!("class {class} cannot {relation} {sealed}")
}

fn cause(thread: &Thread, class: &Class, sealed: &Class, breach: Breach) -> String {
    let module = |class: &Class| {
        let name = class.module().name.clone().unwrap_or_else(|| "unnamed module".into());
        format!("{class} is in module '{name}' with loader {}", class.loader.name_and_id(thread))
    };
    let package = |class: &Class| {
        let name = if class.package.name.is_empty() { "unnamed" } else { class.package.name.as_str() };
        format!("{class} is in package '{name}' with classloader {}", class.loader.name_and_id(thread))
    };
    match breach {
        Breach::OtherModule => {
            format!("Failed same module check: subclass {}, and sealed class {}", module(class), module(sealed))
        }
        Breach::OtherPackage => format!(
            "Failed same package check: non-public subclass {}, and sealed class {}",
            package(class),
            package(sealed)
        ),
        Breach::NotListed => {
            format!("Failed listed permitted subclass check: class {class} is not a permitted subclass of {sealed}")
        }
    }
}
