//! What compiled code assumes about classes, call sites and the recorder, and its invalidation when that stops being true.
//!
//! One lock orders installations with changes. A change returns only after every frame of the invalid code has been
//! asked to leave, which a level 4 frame does as soon as it is resumed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use vm_compiler::level::Level;
use vm_heap::Object;

use super::hierarchy;
use crate::code::{Assumption, Code, cache};
use crate::library::field;
use crate::memory::allocate;
use crate::thread::safepoint;
use crate::tier::retirement;
use crate::{Class, ClassRef, Handle, Thread, stack};

/// A call site whose changes have invalidated code this often is no longer taken for a constant.
const MAX_SITE_INVALIDATIONS: u32 = 24;
/// The only way to a `StackWalker` that shows locals.
const LIVE_STACK_FRAME: &str = "java/lang/LiveStackFrame";

/// What an assumption is about. Two call sites may share an identity hash, which costs only a check.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Class(ClassRef),
    CallSite(u32),
    Recorder,
    Methods,
}

#[derive(Default)]
struct Registry {
    dependents: FxHashMap<Subject, Vec<Weak<Code>>>,
    site_invalidations: FxHashMap<u32, u32>,
}

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
/// Each is set once, and invalidates the code that was compiled without it.
static DEMANDS: Demands = Demands {
    has_recorded: AtomicBool::new(false),
    are_locals_observed: AtomicBool::new(false),
    expects_redefinition: AtomicBool::new(false),
};

struct Demands {
    has_recorded: AtomicBool,
    are_locals_observed: AtomicBool,
    expects_redefinition: AtomicBool,
}

impl Assumption {
    fn subject(&self, thread: &Thread) -> Subject {
        match self {
            Assumption::UniqueTarget { bound, .. } => Subject::Class(*bound),
            Assumption::CallSiteTarget { site, .. } => Subject::CallSite(allocate::identity_hash(
                thread,
                site.object().expect("the root holds the site"),
            ) as u32),
            Assumption::NothingWasRecorded => Subject::Recorder,
            Assumption::MayBeCompiled(_) => Subject::Methods,
        }
    }

    fn holds(&self, thread: &Thread) -> bool {
        match self {
            Assumption::UniqueTarget { bound, method, target } => {
                hierarchy::unique_target(*bound, *method) == Some(*target)
            }
            Assumption::CallSiteTarget { site, target } => thread.scope(|| {
                site.get(thread).and_then(|site| site.get_reference(thread, &field::CALL_SITE_TARGET))
                    == target.get(thread)
            }),
            Assumption::NothingWasRecorded => !has_recorded(),
            Assumption::MayBeCompiled(methods) => !methods.iter().any(|method| method.must_be_interpreted()),
        }
    }
}

impl Registry {
    /// The code that depends on the subject and is wrong now. It stays listed until every thread knows.
    fn broken_by(&mut self, thread: &Thread, subject: Subject) -> Vec<Arc<Code>> {
        let Some(dependents) = self.dependents.get_mut(&subject) else { return Vec::new() };
        dependents.retain(|code| code.upgrade().is_some_and(|code| !code.is_abandoned.load(Relaxed)));
        let is_broken = |code: &Arc<Code>| {
            code.assumptions.iter().any(|assumption| assumption.subject(thread) == subject && !assumption.holds(thread))
        };
        let broken = dependents.iter().filter_map(Weak::upgrade).filter(is_broken).collect();
        if dependents.is_empty() {
            self.dependents.remove(&subject);
        }
        broken
    }
}

/// Calls `publish` if the code's assumptions still hold, and says whether they did. There is no safepoint.
pub(crate) fn install(thread: &Thread, code: &Arc<Code>, publish: impl FnOnce()) -> bool {
    let mut registry = REGISTRY.lock();
    let lacks_locals = are_locals_observed() && !code.records_locals;
    if lacks_locals || !code.assumptions.iter().all(|assumption| assumption.holds(thread)) {
        return false;
    }
    for assumption in &code.assumptions {
        let dependents = registry.dependents.entry(assumption.subject(thread)).or_default();
        if dependents.last().is_none_or(|last| last.as_ptr() != Arc::as_ptr(code)) {
            dependents.push(Arc::downgrade(code));
        }
    }
    publish();
    true
}

/// Makes the class known to class hierarchy analysis.
pub(crate) fn add_class(thread: &Thread, class: &Class) {
    let mut registry = REGISTRY.lock();
    hierarchy::add(class);
    let subjects = class.supertypes.iter().map(|&supertype| Subject::Class(supertype));
    let broken: Vec<Arc<Code>> = subjects.flat_map(|subject| registry.broken_by(thread, subject)).collect();
    drop(registry);
    invalidate(thread, &broken);
    if class.loader.is_boot() && class.name == LIVE_STACK_FRAME {
        observe_locals(thread);
    }
}

pub(crate) fn are_locals_observed() -> bool {
    DEMANDS.are_locals_observed.load(Relaxed) || crate::debug::is_enabled()
}

/// Recording the locals slows every call down, so code does it only once a program may ask for them.
fn observe_locals(thread: &Thread) {
    let registry = REGISTRY.lock();
    DEMANDS.are_locals_observed.store(true, Relaxed);
    drop(registry);
    let mut lacking = cache::all();
    lacking.retain(|code| !code.records_locals);
    invalidate(thread, &lacking);
}

/// When this returns, no thread runs code that assumed the old target.
pub fn set_call_site_target(thread: &Thread, site: Handle, target: Handle) {
    let mut registry = REGISTRY.lock();
    site.set_reference(thread, &field::CALL_SITE_TARGET, target);
    let hash = site.object().identity_hash();
    let broken = registry.broken_by(thread, Subject::CallSite(hash));
    if !broken.is_empty() {
        *registry.site_invalidations.entry(hash).or_default() += 1;
    }
    drop(registry);
    invalidate(thread, &broken);
}

/// `change` makes methods such that they must be interpreted.
pub(crate) fn change_methods(thread: &Thread, change: impl FnOnce()) {
    let mut registry = REGISTRY.lock();
    change();
    let broken = registry.broken_by(thread, Subject::Methods);
    drop(registry);
    invalidate(thread, &broken);
}

pub(super) fn has_recorded() -> bool {
    DEMANDS.has_recorded.load(Relaxed)
}

/// Invalidates the code that has left out a method which [`IS_DORMANT`](crate::events::IS_DORMANT).
pub fn wake_dormant_methods(thread: &Thread) {
    let mut registry = REGISTRY.lock();
    DEMANDS.has_recorded.store(true, Relaxed);
    let broken = registry.broken_by(thread, Subject::Recorder);
    drop(registry);
    invalidate(thread, &broken);
}

pub(crate) fn forget_freed_code() {
    REGISTRY.lock().dependents.retain(|_, dependents| {
        dependents.retain(|code| code.strong_count() > 0);
        !dependents.is_empty()
    });
}

pub(super) fn is_unstable_call_site(site: Object) -> bool {
    REGISTRY.lock().site_invalidations.get(&site.identity_hash()).is_some_and(|&count| count >= MAX_SITE_INVALIDATIONS)
}

/// No call enters this code again, and its level 4 frames go on in the interpreter.
pub(crate) fn invalidate(thread: &Thread, codes: &[Arc<Code>]) {
    if codes.is_empty() {
        return;
    }
    for code in codes {
        retirement::retire_invalid(code);
    }
    let invalid: FxHashSet<u32> = codes.iter().map(|code| code.id).collect();
    // No safepoint lies between fetching an entry point and making a frame, so no new frame follows these.
    safepoint::stop_the_world(thread, |world| {
        for frame in world.threads().flat_map(stack::compiled_frames) {
            if invalid.contains(&frame.code.id) {
                frame.ask_to_leave();
            }
        }
        // A frozen frame is asked when it is thawed.
        for code in codes {
            code.is_abandoned.store(true, Relaxed);
        }
    });
}

/// A frame below level 4 leaves invalid code only at a back edge, so from now on such code inlines nothing. The thread
/// is `None` before the VM boots.
pub fn expect_redefinition(thread: Option<&Thread>) {
    if !DEMANDS.expects_redefinition.swap(true, Relaxed)
        && let Some(thread) = thread
    {
        let mut inlining = cache::all();
        inlining.retain(|code| code.level < Level::Optimized);
        invalidate(thread, &inlining);
    }
}

pub(crate) fn is_redefinition_expected() -> bool {
    DEMANDS.expects_redefinition.load(Relaxed)
}
