//! Classes, threads, the interpreter and the tiers of vm-worker.
//!
//! A Java exception is an `Err(Thrown)` with the exception pending in the thread; a panic is a VM bug. Whatever takes a
//! `&Thread` and returns a [`JavaResult`] may reach a safepoint, where objects move: hold them in a [`Handle`].

pub mod arch;
pub mod boot;
pub mod class;
pub mod continuation;
pub mod debug;
pub mod events;
pub mod exception;
pub mod fork;
mod host;
pub mod inspect;
mod interpreter;
pub mod jit;
pub mod library;
pub mod link;
pub mod loader;
pub mod log;
pub mod memory;
pub mod native;
pub mod process;
pub mod shared_object;
pub mod stack;
pub mod thread;
pub mod tier;

pub use class::{Class, ClassRef, Field, FieldRef, Method, MethodRef};
pub use exception::{JavaResult, Thrown};
pub use loader::module::{Module, ModuleRef, Package, PackageRef};
pub use loader::{Loader, LoaderRef};
pub use memory::handle::Handle;
pub use memory::metaspace::Meta;
pub use memory::roots::{Root, RootSlot, WeakRoot};
pub use memory::value::{Value, narrow, size_of_type};
pub use thread::Thread;
pub use vm_options::flags;
