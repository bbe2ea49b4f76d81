//! Linking and initialization (JVMS 5.4, 5.5).

use std::sync::atomic::Ordering::Release;

use crate::continuation::Pin;
use crate::events::Pinning;
use crate::library::{error, field, threads};
use crate::memory::strings;
use crate::metadata::Behaviour;
use crate::metadata::class::Phase;
use crate::{Class, Handle, JavaResult, Thread, Thrown, continuation, events, exception, link, tiering};

impl Class {
    /// Verifies the class and its supertypes, and lets compiled code know of them. Threads may race to do it.
    pub fn link(&self, thread: &Thread) -> JavaResult<()> {
        if self.is_linked() {
            return Ok(());
        }
        thread.check_stack()?;
        for supertype in self.superclass.iter().chain(&self.interfaces) {
            supertype.link(thread)?;
        }
        link::verify::verify(thread, self)?;
        link::agreement::check_overrides(thread, self)?;
        tiering::tiers().add_class(thread, self);
        if thread.scope(|| self.finish_linking(thread))? {
            for listener in events::CLASS_LINKED.listeners() {
                listener(thread, self.to_ref());
            }
        }
        Ok(())
    }

    /// Says whether this thread was the one that did it.
    ///
    /// It gives the fields their `ConstantValue`s. JVMS 5.5 leaves that to initialization, but HotSpot does it sooner,
    /// and the library reads an interface's constants through a `VarHandle` without initializing it.
    fn finish_linking(&self, thread: &Thread) -> JavaResult<bool> {
        let mut constants = Vec::new();
        for field in &self.fields {
            if let Some(index) = field.info.constant_value {
                constants.push((field, link::constants::load(thread, self.first(), index)?));
            }
        }
        // A thread that loses the race must not overwrite what the initializer has stored meanwhile.
        let _phase = self.state.phase.lock();
        if self.is_linked() {
            return Ok(false);
        }
        for (field, value) in constants {
            self.java_class(thread).set_value(thread, field, value);
        }
        self.state.linked.store(true, Release);
        Ok(true)
    }

    /// Returns once the class is initialized, or at once if this thread is initializing it.
    #[inline]
    pub fn initialize(&self, thread: &Thread) -> JavaResult<()> {
        if self.is_initialized() { Ok(()) } else { thread.scope(|| self.initialize_once(thread)) }
    }

    #[cold]
    fn initialize_once(&self, thread: &Thread) -> JavaResult<()> {
        thread.require_java()?;
        self.link(thread)?;
        match self.claim(thread) {
            Phase::Fresh => {}
            Phase::Running(_) | Phase::Done => return Ok(()),
            Phase::Failed => return Err(self.throw_earlier_failure(thread)),
        }
        let outcome = self.run_initializers(thread).map_err(|_| self.record_failure(thread));
        self.initialized.store(outcome.is_ok(), Release);
        *self.state.phase.lock() = if outcome.is_ok() { Phase::Done } else { Phase::Failed };
        self.state.changed.notify_all();
        outcome
    }

    /// Waits for another thread's attempt. `Fresh` means that the job is now this thread's.
    fn claim(&self, thread: &Thread) -> Phase {
        let is_another_threads = |phase: &mut Phase| matches!(*phase, Phase::Running(id) if id != thread.id);
        let is_pinned = thread.scope(|| continuation::preemptible_thread(thread).is_some())
            && is_another_threads(&mut self.state.phase.lock());
        let pinning =
            is_pinned.then_some(Pinning { pin: Pin::Native, operation: "Object.wait", awaited_class: Some(self) });
        let claim = || {
            let mut phase = self.state.phase.lock();
            self.state.changed.wait_while(&mut phase, is_another_threads);
            match *phase {
                Phase::Fresh => std::mem::replace(&mut *phase, Phase::Running(thread.id)),
                other => other,
            }
        };
        continuation::while_pinned(thread, pinning, || thread.blocking(claim))
    }

    fn run_initializers(&self, thread: &Thread) -> JavaResult<()> {
        if !self.is_interface() {
            self.superclass.map_or(Ok(()), |class| class.initialize(thread))?;
            self.initialize_interfaces(thread)?;
        }
        for listener in events::CLASS_INITIALIZING.listeners() {
            listener(thread, self)?;
        }
        match self.declared_method("<clinit>", "()V").filter(|method| method.is_static()) {
            Some(initializer) => initializer.invoke(thread, &[]).map(drop),
            None => Ok(()),
        }
    }

    /// Only those that declare a default or private instance method are initialized along with a class.
    fn initialize_interfaces(&self, thread: &Thread) -> JavaResult<()> {
        for interface in &self.interfaces {
            interface.initialize_interfaces(thread)?;
            if !interface.is_initialized()
                && interface.methods.iter().any(|method| !method.is_static() && method.behaviour != Behaviour::Abstract)
            {
                interface.initialize(thread)?;
            }
        }
        Ok(())
    }

    fn record_failure(&self, thread: &Thread) -> Thrown {
        let thrown = thread.take_exception().expect("an initializer has thrown");
        match summarize(thread, thrown) {
            Ok(summary) => drop(self.state.failure.set(self.owner.root(Some(summary.object())))),
            Err(_) => drop(thread.take_exception()),
        }
        if error::ERROR.is_supertype_of(&thrown.class()) {
            return thread.throw_object(thrown);
        }
        let descriptor = "(Ljava/lang/Throwable;)V";
        thread.throw_built(exception::construct(thread, &error::EXCEPTION_IN_INITIALIZER, descriptor, &[thrown.into()]))
    }

    fn throw_earlier_failure(&self, thread: &Thread) -> Thrown {
        let cause = self.state.failure.get().and_then(|root| root.get(thread));
        thread.throw_with_cause(&error::NO_CLASS_DEF_FOUND, format!("Could not initialize class {self}"), cause)
    }
}

/// Stands in for the exception, so that what it refers to is not kept alive.
fn summarize(thread: &Thread, thrown: Handle) -> JavaResult<Handle> {
    let headline = exception::headline(thread, thrown);
    let name = thread.current_thread(thread).map(|object| threads::name(thread, object)).unwrap_or_default();
    let text = strings::new(thread, &format!("Exception {headline} [in thread \"{name}\"]"))?;
    let summary =
        exception::construct(thread, &error::EXCEPTION_IN_INITIALIZER, "(Ljava/lang/String;)V", &[text.into()])?;
    for part in [&field::THROWABLE_BACKTRACE, &field::THROWABLE_DEPTH] {
        summary.set_value(thread, part, thrown.get_value(thread, part));
    }
    Ok(summary)
}
