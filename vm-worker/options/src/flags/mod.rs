//! Every `-XX` flag, under HotSpot's name. A flag is implemented, or accepted without effect, or unknown.

#[macro_use]
mod declare;

mod compiler;
mod flag;
mod inert;
mod later;
mod memory;
mod mode;
mod runtime;
mod setting;
mod tuning;

pub use compiler::*;
pub use flag::{AnyFlag, Category, Flag, Origin, SetError, Type, Value};
pub use memory::*;
pub use mode::Mode;
pub use runtime::*;
pub(crate) use setting::Setting;
pub use setting::parse_size;

/// The implemented flags by area, then the rest.
pub fn all() -> impl Iterator<Item = &'static AnyFlag> {
    [compiler::TABLE, memory::TABLE, runtime::TABLE]
        .into_iter()
        .flatten()
        .copied()
        .chain(&inert::TABLE)
        .chain(&tuning::TABLE)
        .chain(&later::TABLE)
}

/// The flags without effect that HotSpot 17 lacks.
pub fn of_later_releases() -> &'static [AnyFlag] {
    &later::TABLE
}

pub(crate) fn of_compiler() -> &'static [&'static AnyFlag] {
    compiler::TABLE
}

pub fn find(name: &str) -> Option<&'static AnyFlag> {
    all().find(|flag| flag.name == name)
}

impl AnyFlag {
    /// Whether it needs an unlock flag that has not been given.
    pub fn is_locked(&self) -> bool {
        match self.category {
            Category::Diagnostic => !UNLOCK_DIAGNOSTIC_VM_OPTIONS.get(),
            Category::Experimental => !UNLOCK_EXPERIMENTAL_VM_OPTIONS.get(),
            Category::Product | Category::Manageable => false,
        }
    }
}

/// Gives every flag its default again.
pub fn reset() {
    all().for_each(AnyFlag::reset);
}

/// What `-XX:+PrintFlagsFinal` prints, in HotSpot's columns.
pub fn print_final() -> String {
    let mut flags: Vec<_> = all().filter(|flag| !flag.is_locked()).collect();
    flags.sort_by_key(|flag| flag.name);
    let line = |flag: &AnyFlag| {
        let (declared, value) = (flag.declared.hotspot_name(), flag.get().to_string().replace('\n', " "));
        let category = format!("{{{}}}", flag.category.name());
        format!("{declared:>9} {:<40} = {value:<30} {category:>20} {{{}}}\n", flag.name, flag.origin().name())
    };
    format!("[Global flags]\n{}", flags.into_iter().map(line).collect::<String>())
}
