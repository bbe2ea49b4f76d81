//! The execution mode, which is a combination of flags.

use super::{BACKGROUND_COMPILATION, Origin, USE_COMPILER, USE_INTERPRETER, USE_ON_STACK_REPLACEMENT};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Interpreted,
    Mixed,
    Compiled,
}

impl Mode {
    pub fn current() -> Mode {
        match (USE_COMPILER.get(), USE_INTERPRETER.get()) {
            (false, _) => Mode::Interpreted,
            (true, true) => Mode::Mixed,
            (true, false) => Mode::Compiled,
        }
    }

    /// The value of `java.vm.info`.
    pub fn vm_info(self) -> &'static str {
        ["interpreted mode", "mixed mode", "compiled mode"][self as usize]
    }

    /// As on HotSpot, this undoes an earlier `-Xbatch`.
    pub(crate) fn select(self, origin: Origin) {
        for (flag, off_in) in [
            (&USE_INTERPRETER, Mode::Compiled),
            (&BACKGROUND_COMPILATION, Mode::Compiled),
            (&USE_COMPILER, Mode::Interpreted),
            (&USE_ON_STACK_REPLACEMENT, Mode::Interpreted),
        ] {
            flag.set_from(self != off_in, if self == off_in { origin } else { Origin::Default });
        }
    }
}
