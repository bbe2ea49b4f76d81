//! Which events each environment wants, and the calls of its callbacks.

mod execution;
pub mod lifecycle;
pub mod loading;

use std::sync::Once;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::Mutex;
use vm_runtime::{Handle, MethodRef, Thread, debug};

use crate::abi::{self, Items, Reference};
use crate::capabilities::Capabilities;
use crate::environment::{self, Environment, Phase};
use crate::error::{Error, Result, require};
use crate::target::{self, Target};

const FIRST_EVENT: i32 = 50;
pub const EVENT_COUNT: usize = 39;
/// A capability that is never offered.
const LACKING: Capabilities = Capabilities::from_bits_retain(1 << 63);
const NONE: Capabilities = Capabilities::empty();

/// Those that any environment has enabled for any thread, now or earlier.
static EVER_ENABLED: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Global,
    PerThread,
}

macro_rules! events {
    ($($name:ident = $number:literal, $scope:ident, $capability:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Event {
            $($name = $number),*
        }

        const EVENTS: &[(Event, Scope, Capabilities)] = &[$((Event::$name, Scope::$scope, $capability)),*];
    };
}

events! {
    VmInit = 50, Global, NONE;
    VmDeath = 51, Global, NONE;
    ThreadStart = 52, Global, NONE;
    ThreadEnd = 53, PerThread, NONE;
    ClassFileLoadHook = 54, PerThread, NONE;
    ClassLoad = 55, PerThread, NONE;
    ClassPrepare = 56, PerThread, NONE;
    VmStart = 57, Global, NONE;
    Exception = 58, PerThread, Capabilities::EXCEPTION_EVENTS;
    ExceptionCatch = 59, PerThread, Capabilities::EXCEPTION_EVENTS;
    SingleStep = 60, PerThread, Capabilities::SINGLE_STEP_EVENTS;
    FramePop = 61, PerThread, Capabilities::FRAME_POP_EVENTS;
    Breakpoint = 62, PerThread, Capabilities::BREAKPOINT_EVENTS;
    FieldAccess = 63, PerThread, Capabilities::FIELD_ACCESS_EVENTS;
    FieldModification = 64, PerThread, Capabilities::FIELD_MODIFICATION_EVENTS;
    MethodEntry = 65, PerThread, Capabilities::METHOD_ENTRY_EVENTS;
    MethodExit = 66, PerThread, Capabilities::METHOD_EXIT_EVENTS;
    NativeMethodBind = 67, PerThread, LACKING;
    CompiledMethodLoad = 68, Global, LACKING;
    CompiledMethodUnload = 69, Global, LACKING;
    DynamicCodeGenerated = 70, Global, LACKING;
    DataDumpRequest = 71, Global, NONE;
    MonitorWait = 73, PerThread, Capabilities::MONITOR_EVENTS;
    MonitorWaited = 74, PerThread, Capabilities::MONITOR_EVENTS;
    MonitorContendedEnter = 75, PerThread, Capabilities::MONITOR_EVENTS;
    MonitorContendedEntered = 76, PerThread, Capabilities::MONITOR_EVENTS;
    ResourceExhausted = 80, PerThread, NONE;
    CollectionStart = 81, PerThread, Capabilities::COLLECTION_EVENTS;
    CollectionFinish = 82, PerThread, Capabilities::COLLECTION_EVENTS;
    ObjectFree = 83, PerThread, Capabilities::OBJECT_FREE_EVENTS;
    VmObjectAlloc = 84, PerThread, LACKING;
    SampledObjectAlloc = 86, PerThread, LACKING;
    VirtualThreadStart = 87, Global, Capabilities::VIRTUAL_THREADS;
    VirtualThreadEnd = 88, PerThread, Capabilities::VIRTUAL_THREADS;
}

/// Only a watched thread reports these.
const OF_WATCHED_THREADS: u64 = Event::SingleStep.bit() | Event::MethodEntry.bit() | Event::MethodExit.bit();

impl Event {
    const fn index(self) -> usize {
        (self as i32 - FIRST_EVENT) as usize
    }

    const fn bit(self) -> u64 {
        1 << self.index()
    }

    /// A quick test, before the arguments are gathered.
    pub fn may_be_wanted(self) -> bool {
        EVER_ENABLED.load(Relaxed) & self.bit() != 0 && environment::phase().is_among(self.phases())
    }

    fn phases(self) -> u32 {
        use Event::*;
        let is_early = matches!(self, VmStart | ThreadStart | ThreadEnd | ClassFileLoadHook | ClassLoad | ClassPrepare);
        Phase::Live as u32 | if is_early { Phase::Start as u32 } else { 0 }
    }
}

/// Listens to the runtime, from the first environment on.
pub fn subscribe() {
    static SUBSCRIPTION: Once = Once::new();
    SUBSCRIPTION.call_once(|| {
        lifecycle::subscribe();
        loading::subscribe();
        execution::subscribe();
        crate::breakpoints::subscribe();
        crate::raw_monitors::subscribe();
        crate::suspension::subscribe();
        crate::tags::subscribe();
    });
}

pub fn set_callbacks(environment: &'static Environment, callbacks: Option<Items<usize>>, size: i32) -> Result {
    require(size >= 0, Error::IllegalArgument)?;
    let given = callbacks.map_or(Ok(&[][..]), |callbacks| callbacks.take(size / size_of::<usize>() as i32))?;
    for (index, callback) in environment.callbacks.iter().enumerate() {
        callback.store(given.get(index).copied().unwrap_or(0), Release);
    }
    Ok(())
}

pub fn set_mode(environment: &'static Environment, mode: i32, number: i32, java_thread: Reference) -> Result {
    let &(event, scope, capability) = EVENTS.iter().find(|it| it.0 as i32 == number).ok_or(Error::InvalidEventType)?;
    require(matches!(mode, 0 | 1) && (java_thread == 0 || scope == Scope::PerThread), Error::IllegalArgument)?;
    let change = |enabled: u64| if mode == 1 { enabled | event.bit() } else { enabled & !event.bit() };
    if mode == 1 {
        environment.require(capability)?;
        EVER_ENABLED.fetch_or(event.bit(), Relaxed);
    }
    if java_thread == 0 {
        environment.enabled.update(Release, Acquire, change);
    }
    let on_thread = |thread: &Thread| {
        if java_thread != 0 {
            let target: Target = abi::convert(Some(thread), java_thread)?;
            target.require_alive(thread)?;
            let mut threads = environment.threads.lock();
            let state = threads.entry(target.id()).or_default();
            state.enabled = change(state.enabled);
        }
        if event.bit() & OF_WATCHED_THREADS != 0 {
            update_watches(thread);
        }
        if event == Event::ObjectFree && mode == 1 {
            crate::tags::start_reporter(thread)?;
        }
        Ok(())
    };
    let outcome = Thread::with_current(|thread| abi::running(thread, || thread.scope(|| on_thread(thread))));
    outcome.unwrap_or(require(java_thread == 0, Error::UnattachedThread))
}

/// Has exactly those threads watched that some environment wants to see step by step.
pub fn update_watches(thread: &Thread) {
    static UPDATING: Mutex<()> = Mutex::new(());
    if !debug::is_enabled() || environment::phase() != Phase::Live {
        return;
    }
    let _in_order = thread.blocking(|| UPDATING.lock());
    let (mut are_all_watched, mut watched) = (false, Vec::new());
    for environment in environment::all() {
        are_all_watched |= environment.enabled.load(Acquire) & OF_WATCHED_THREADS != 0;
        are_all_watched |= environment.traps.read().has_watchpoints();
        for (&id, state) in environment.threads.lock().iter() {
            if state.enabled & OF_WATCHED_THREADS != 0 || !state.frame_pops.is_empty() {
                watched.push(id);
            }
        }
    }
    for (id, peer) in target::platform_threads(thread) {
        debug::set_watched(thread, &peer, watched.contains(&id));
        watched.retain(|&other| other != id);
    }
    // The rest are virtual, and may run on any carrier.
    debug::set_all_watched(thread, are_all_watched || !watched.is_empty());
}

/// What follows the environment among a callback's arguments.
#[derive(Clone, Copy)]
pub enum Argument {
    Word(usize),
    Object(Option<Handle>),
}

macro_rules! arguments {
    ($($type:ty => |$value:ident| $argument:expr;)*) => {$(
        impl From<$type> for Argument {
            fn from($value: $type) -> Argument {
                $argument
            }
        }
    )*};
}

arguments! {
    usize => |word| Argument::Word(word);
    u16 => |word| Argument::Word(word.into());
    bool => |word| Argument::Word(word.into());
    MethodRef => |method| Argument::Word(abi::method_id(method));
    Handle => |object| Argument::Object(Some(object));
    Option<Handle> => |object| Argument::Object(object);
}

impl Environment {
    /// For this thread, or for any.
    pub fn wants(&self, event: Event, thread: Option<&Thread>) -> bool {
        let is_enabled_for = |thread| {
            let state = target::current_id(thread).and_then(|id| Some(self.threads.lock().get(&id)?.enabled));
            state.is_some_and(|enabled| enabled & event.bit() != 0)
        };
        self.callbacks[event.index()].load(Acquire) != 0
            && (self.enabled.load(Acquire) & event.bit() != 0 || thread.is_some_and(is_enabled_for))
    }

    /// Calls the callback with the `JNIEnv*` and these. A pending exception waits meanwhile, and a thread that has been
    /// suspended goes no further.
    pub fn call(&self, thread: &Thread, event: Event, arguments: &[Argument]) {
        let callback = self.callbacks[event.index()].load(Acquire);
        if callback == 0 {
            return;
        }
        thread.scope(|| {
            let pending = thread.take_exception();
            let own = [std::ptr::from_ref(self) as usize, std::ptr::from_ref(thread) as usize];
            let mut words = own.to_vec();
            words.extend(arguments.iter().map(|argument| match *argument {
                Argument::Word(word) => word,
                // A handle of its own, since the agent may delete it.
                Argument::Object(object) => object.map_or(0, |object| thread.handle(object.object()).address()),
            }));
            // SAFETY: the agent's callback takes these arguments.
            thread.in_foreign_call(|| unsafe { call_with_words(callback, &words) });
            thread.take_exception();
            thread.poll();
            if let Some(exception) = pending {
                let _ = thread.throw_object(exception);
            }
        });
    }

    /// For the events whose callbacks get no `JNIEnv*`, and may not use the VM.
    pub fn call_bare(&self, event: Event, argument: usize) {
        let callback = self.callbacks[event.index()].load(Acquire);
        if callback != 0 {
            // SAFETY: the agent's callback takes at most these arguments.
            unsafe { call_with_words(callback, &[std::ptr::from_ref(self) as usize, argument]) }
        }
    }
}

/// Every callback takes only integers and pointers, and ignores arguments beyond its own.
unsafe fn call_with_words(callback: usize, words: &[usize]) {
    type W = usize;
    let [a, b, c, d, e, f, g, h, i, j] = std::array::from_fn(|index| words.get(index).copied().unwrap_or(0));
    // SAFETY: the C ABI passes each of these in a word, and lets a callee ignore the rest.
    let callback = unsafe { std::mem::transmute::<usize, extern "C" fn(W, W, W, W, W, W, W, W, W, W)>(callback) };
    callback(a, b, c, d, e, f, g, h, i, j);
}

/// The environments that want the event from this thread.
pub fn audience(thread: &Thread, event: Event) -> impl Iterator<Item = &'static Environment> {
    let is_possible = event.may_be_wanted() && thread.can_run_java();
    environment::all().take_while(move |_| is_possible).filter(move |it| it.wants(event, Some(thread)))
}

/// Tells one environment, with the current `java.lang.Thread` before the arguments.
pub fn tell(environment: &Environment, thread: &Thread, event: Event, arguments: &[Argument]) {
    thread.scope(|| {
        if let Some(current) = target::current(thread) {
            environment.call(thread, event, &[&[current.into()], arguments].concat());
        }
    });
}

/// Likewise, for the whole audience.
pub fn post(thread: &Thread, event: Event, arguments: &[Argument]) {
    for environment in audience(thread, event) {
        tell(environment, thread, event, arguments);
    }
}
