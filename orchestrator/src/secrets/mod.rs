//! Keeps passwords and the like out of run folders, which get published.
//!
//! A secret is the value of a flag or variable whose name marks it as one. It stays in memory, so it reaches the test
//! as any value does, and is taken out on the way to a file:
//!
//! - definitions and command lines have it replaced by name, with a placeholder that [`Asker`] can fill again;
//! - whatever a test prints or leaves behind is searched for the value itself, which [`Mask`] overwrites.

mod asker;
mod holders;
mod mask;
mod names;

pub use self::asker::Asker;
pub use self::holders::{Holder, Visitor, concealed_line};
pub use self::mask::{Mask, MaskedStream};

/// Stands where a secret was.
const PLACEHOLDER: &str = "<secret>";
