//! Classes, threads, the interpreter and the tiers of vm-worker.
//!
//! A Java exception is an `Err(Thrown)` with the exception pending in the thread; a panic is a VM bug. Whatever takes a
//! `&Thread` and returns a [`JavaResult`] may reach a safepoint, where objects move: hold them in a [`Handle`].

pub mod arch;
pub mod boot;
pub mod class;
pub mod code;
pub mod continuation;
pub mod debug;
pub mod events;
pub mod exception;
pub mod fork;
mod host;
pub mod inspect;
mod interpreter;
pub mod jit;
mod kernels;
pub mod library;
pub mod link;
pub mod loader;
pub mod log;
pub mod memory;
pub mod metadata;
pub mod native;
pub mod process;
pub mod shared_object;
pub mod stack;
pub mod thread;
pub mod tier;
mod tiering;

pub use exception::{JavaResult, Thrown};
pub use memory::bits::{narrow, size_of_type};
pub use memory::handle::Handle;
pub use memory::metaspace::Meta;
pub use memory::roots::{Root, RootSlot, WeakRoot};
pub use memory::value::Value;
pub use metadata::class::{Class, ClassRef};
pub use metadata::field::{Field, FieldRef};
pub use metadata::loader::{Loader, LoaderRef};
pub use metadata::method::{Method, MethodRef};
pub use metadata::module::{Module, ModuleRef, Package, PackageRef};
pub use thread::Thread;
pub use vm_options::flags;
