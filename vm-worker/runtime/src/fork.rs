//! The runtime's part in the fork server: a VM that boots on one thread and stops, and its new start in each child.
//!
//! A template compiles nothing. So no code has folded a field that a child resets, and the code cache, whose memory
//! processes would share, is first mapped in the child.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use vm_heap::Config;
use vm_options::{Jdk, Options};

use crate::memory::{collection, sizing};
use crate::metadata::counters::Counters;
use crate::native::Natives;
use crate::thread::{Peer, lifecycle};
use crate::{Thread, boot, code, flags, log, process, tier};

/// The heap and the CPUs that the current flags ask for.
pub struct Resources {
    heap: Config,
    processors: usize,
}

/// A VM at rest, to which no OS thread belongs.
pub struct Template {
    main: Peer,
    has_collected: bool,
}

impl Resources {
    /// `None` if a VM would refuse to start. Sets the flags that were left to the VM.
    pub fn wanted() -> Option<Resources> {
        code::cache::check_size().ok()?;
        let processors = sizing::processors();
        Some(Resources { heap: sizing::heap_config(processors).ok()?, processors })
    }

    /// The heap's maximum, if its layout depends on that.
    fn fixed_maximum(&self) -> Option<usize> {
        (!self.heap.compressed_references || self.heap.nursery_bytes.is_some()).then_some(self.heap.maximum_bytes)
    }

    /// Equal for the programs that one template can serve.
    pub fn key(&self) -> String {
        let heap = Config { initial_bytes: 0, maximum_bytes: self.fixed_maximum().unwrap_or(0), ..self.heap.clone() };
        format!("{heap:?} {}", self.processors)
    }
}

/// In a child, on a thread outside the VM: starts the library's daemons, unless a collection has needed them sooner.
/// They have no work in most small tests, and would be a seventh of their cost. `resumed` tells of [`Template::resume`].
pub fn start_daemons_later(resumed: &Receiver<()>) {
    if resumed.recv().is_ok() {
        std::thread::sleep(tier::QUIET_START);
        lifecycle::make_postponed_starts();
    }
}

impl Template {
    /// Like [`boot::start`], and then runs `warm_up`. The calling OS thread must end afterwards.
    ///
    /// `None` if `warm_up` says so, or has left what a child could not have for itself.
    pub fn boot(
        jdk: Jdk,
        options: Options,
        natives: Natives,
        resources: &Resources,
        warm_up: impl FnOnce(&Thread) -> bool,
    ) -> Option<Template> {
        vm_options::reset_child_flags();
        flags::USE_COMPILER.set(false);
        flags::MAX_HEAP_SIZE.set(resources.fixed_maximum().unwrap_or(vm_heap::MAX_COMPRESSED_HEAP) as i64);
        lifecycle::hold_starts();
        let main = boot::start(jdk, options, natives);
        let is_fit = warm_up(&main) && !code::cache::is_mapped();
        // Or each child would begin by compiling what the warm-up ran.
        Counters::clear_all();
        main.become_safe();
        let has_collected = vm_heap::usage().collections != [0, 0];
        if has_collected {
            vm_heap::prepare_to_fork();
        }
        is_fit.then_some(Template { main: main.peer(), has_collected })
    }

    /// In a child, whose flags are set: makes the calling OS thread the running main thread, and has `reset_library`
    /// run before any other thread or any compiler.
    ///
    /// The caller's stack has [`lifecycle::os_stack_size`] bytes.
    pub fn resume(&self, options: Options, resources: &Resources, reset_library: impl FnOnce(&Thread)) -> Arc<Thread> {
        process::begin_again(options);
        log::start();
        vm_heap::set_maximum(resources.heap.initial_bytes, resources.heap.maximum_bytes);
        if self.has_collected {
            vm_heap::restart_after_fork();
            collection::forget_history();
        }
        Counters::populate();
        // SAFETY: the OS thread that booted has ended, and a child resumes its own copy of the template once.
        let main = unsafe { lifecycle::take_over(&self.main) };
        reset_library(&main);
        lifecycle::stop_holding_starts();
        tier::start();
        main
    }
}
