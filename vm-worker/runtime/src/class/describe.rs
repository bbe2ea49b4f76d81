//! Says where classes come from, in the words of HotSpot's error messages.

use vm_classfile::AccessFlags;

use crate::library::class::BUILTIN_LOADER;
use crate::library::field;
use crate::{Class, Loader, Thread};

pub(crate) fn home(thread: &Thread, class: &Class) -> String {
    let module = class.module().name.as_ref().map_or("unnamed module".into(), |name| format!("module {name}"));
    format!("{module} of loader {}", class.loader.name_and_id(thread))
}

/// `A is in module m of loader 'app', parent loader 'platform'`. The JDK's own loaders are given no parent.
pub(crate) fn lineage(thread: &Thread, class: &Class) -> String {
    let loader = class.loader.object(thread).filter(|loader| !BUILTIN_LOADER.is_supertype_of(&loader.class()));
    let parent = loader.map(|loader| Loader::of(thread, loader.get_reference(thread, &field::LOADER_PARENT)));
    let parent = parent.map(|parent| format!(", parent loader {}", parent.name_and_id(thread)));
    format!("{class} is in {}{}", home(thread, class), parent.unwrap_or_default())
}

/// `A and B are in module m of loader 'app'`.
pub fn homes(thread: &Thread, first: &Class, second: &Class) -> String {
    if first.module() == second.module() {
        format!("{first} and {second} are in {}", home(thread, first))
    } else {
        format!("{first} is in {}; {second} is in {}", home(thread, first), home(thread, second))
    }
}

pub fn kind(class: &Class) -> &'static str {
    if class.is_array() { "class" } else { kind_with(class.flags()) }
}

pub fn kind_with(flags: AccessFlags) -> &'static str {
    match flags.is_interface() {
        true => "interface",
        false if flags.is_abstract() => "abstract class",
        false => "class",
    }
}
