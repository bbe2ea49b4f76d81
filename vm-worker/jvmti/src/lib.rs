//! The JVM Tool Interface, through which agents and the JDK's debugger watch and change a program.
//!
//! Nothing here runs, and nothing listens to the runtime's events, until an agent is loaded. A capability that the VM
//! lacks is not offered. As with JNI, an agent is trusted to pass pointers that are null or valid.

mod abi;
mod agents;
mod breakpoints;
mod capabilities;
mod classes;
mod environment;
mod error;
mod events;
mod frames;
mod groups;
mod heap;
mod locks;
mod members;
mod modules;
mod raw_monitors;
mod redefinition;
mod suspension;
mod system;
mod table;
mod tags;
mod target;
mod threads;

pub use agents::{Host, LoadError, install, load_by_attach, warns_of_late_agents};
pub use environment::{is_jvmti_version, new_environment};
