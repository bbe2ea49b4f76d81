//! What the VM is started with: the command line of `java`, the `-XX` flags, and the installed JDK.
//!
//! Parsing has three stages, as in `java`. `launcher` finds the main class and leaves the VM's options, `vm_arguments`
//! applies those in order, and `ergonomics` settles the flags that depend on others.
#![forbid(unsafe_code)]

mod agents;
mod assertions;
mod class_path;
mod compile_commands;
mod ergonomics;
mod error;
pub mod flags;
mod java_home;
mod jdk;
mod launcher;
pub mod log;
mod modules;
mod options;
mod parse;
mod recorder;
mod template;
mod vm_arguments;
mod words;

pub use agents::Agent;
pub use assertions::Assertions;
pub use compile_commands::{CompileCommands, Directives, MethodPattern};
pub use error::OptionError;
pub use java_home::link_rest_of_jdk;
pub use jdk::{Jdk, JdkError};
pub use options::{Action, Environment, Main, Options};
pub use recorder::RecorderOptions;
pub use template::{reset_child_flags, template_flags};

/// What [`Action::Help`] and [`Action::Usage`] print.
pub const HELP: &str = include_str!("help.txt");
