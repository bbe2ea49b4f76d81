//! Starting, attaching and ending threads.

use std::io;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};

use super::{CURRENT, Peer, Role, Status, monitor, registry};
use crate::library::{class, error, field, method, threads};
use crate::memory::{allocate, strings};
use crate::thread::Thread;
use crate::{Handle, JavaResult, Root, events, flags, log, process};

/// What the runtime and native code may use beyond the limit that Java code sees.
const STACK_RESERVE: usize = 256 << 10;
/// Our frames are larger than HotSpot's, and a program should reach the same depth with the same `-Xss`.
const STACK_FACTOR: usize = 2;
const MIN_STACK_SIZE: usize = 128 << 10;
const MAX_STACK_SIZE: usize = 1 << 30;
const SERVICE_STACK_SIZE: usize = 16 << 20;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub live: usize,
    pub daemons: usize,
    pub peak: usize,
    pub started: usize,
}

static COUNTS: Mutex<Counts> = Mutex::new(Counts { live: 0, daemons: 0, peak: 0, started: 0 });
static THREAD_ENDED: Condvar = Condvar::new();
/// The groups `system` and `main`.
static GROUPS: OnceLock<[Root; 2]> = OnceLock::new();
/// From 21 on, the library takes each thread's id from this word.
pub static NEXT_JAVA_ID: AtomicI64 = AtomicI64::new(0);

type Start = Box<dyn FnOnce() -> io::Result<()> + Send>;

/// In a template of the fork server: the starts of OS threads, which would not survive the fork.
static HELD_STARTS: Mutex<Option<Vec<Start>>> = Mutex::new(None);
/// In its child: those that are still to be made.
static POSTPONED_STARTS: Mutex<Vec<Start>> = Mutex::new(Vec::new());

/// Of threads that have a `java.lang.Thread`.
pub fn counts() -> Counts {
    *COUNTS.lock()
}

pub fn reset_peak() {
    let mut counts = COUNTS.lock();
    counts.peak = counts.live;
}

pub(crate) fn set_groups(system: Handle, main: Handle) {
    GROUPS.get_or_init(|| [system, main].map(Root::new));
}

pub fn system_group(thread: &Thread) -> Handle {
    GROUPS.get().and_then(|[system, _]| system.get(thread)).expect("the groups are made at start-up")
}

pub fn main_group(thread: &Thread) -> Handle {
    GROUPS.get().and_then(|[_, main]| main.get(thread)).expect("the groups are made at start-up")
}

/// What Java code gets when it asks for `requested` bytes, or with zero for the default.
fn java_stack_size(requested: usize) -> usize {
    let size = if requested == 0 { flags::THREAD_STACK_SIZE.get() as usize * 1024 } else { requested };
    size.clamp(MIN_STACK_SIZE, MAX_STACK_SIZE) * STACK_FACTOR
}

/// The stack for an OS thread that will [`attach`] itself.
pub fn os_stack_size() -> usize {
    java_stack_size(0) + STACK_RESERVE
}

/// Makes the calling OS thread a running VM thread, as yet with no `java.lang.Thread`.
pub fn attach(role: Role) -> io::Result<Arc<Thread>> {
    let stack_size = java_stack_size(0);
    Ok(bind(registry::add(role, stack_size)?, stack_size))
}

/// The calling OS thread's, if it is attached. It is neither `Send` nor `Sync`.
pub fn attached() -> Option<Arc<Thread>> {
    let own = Thread::with_current(Thread::peer)?;
    // SAFETY: the thread is the caller's own.
    Some(unsafe { own.whole() }.clone())
}

/// `new` has just come from the registry.
fn bind(new: Peer, stack_size: usize) -> Arc<Thread> {
    // SAFETY: no other OS thread has run it or will.
    let thread = unsafe { new.whole() }.clone();
    occupy(&thread, stack_size);
    // SAFETY: the thread runs, so no collection does. The registry keeps it in place until `detach`.
    unsafe { thread.mutator.attach(Arc::as_ptr(&thread) as usize) };
    thread
}

/// Makes the calling OS thread run a VM thread that has no frames.
///
/// # Safety
/// That thread's own OS thread has ended, and no other takes it over.
pub(crate) unsafe fn take_over(orphan: &Peer) -> Arc<Thread> {
    // SAFETY: no other OS thread runs it any more.
    let thread = unsafe { orphan.whole() }.clone();
    occupy(&thread, java_stack_size(0));
    thread
}

fn occupy(thread: &Thread, stack_size: usize) {
    thread.random.set(super::random_seed());
    let here = crate::arch::stack_pointer();
    let bottom = stack_bottom();
    // A thread that C code made may have a small stack.
    let reserve = STACK_RESERVE.min((here - bottom) / 2);
    thread.native_stack_limit.set((bottom + reserve).max(here.saturating_sub(stack_size)));
    // SAFETY: `gettid` has no preconditions.
    thread.os_id.store(unsafe { libc::gettid() } as u32, Relaxed);
    CURRENT.set(thread);
    thread.become_running();
    thread.poll();
}

fn stack_bottom() -> usize {
    let (mut bottom, mut size) = (std::ptr::null_mut(), 0);
    let mut attributes = std::mem::MaybeUninit::uninit();
    // SAFETY: the first call initializes the attributes, or the assertion fails.
    unsafe {
        assert_eq!(libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()), 0);
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut bottom, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    bottom as usize
}

/// Ends the calling thread's life in the VM, reporting a pending exception as uncaught. It has no Java frames.
pub fn detach(thread: &Thread) {
    if let Some(java_thread) = thread.java_thread(thread) {
        if let Some(exception) = thread.take_exception()
            && method::THREAD_DISPATCH_UNCAUGHT.call(thread, &[java_thread.into(), exception.into()]).is_err()
            && let Some(second) = thread.take_exception()
        {
            let (class, name) = (second.class(), threads::name(thread, java_thread));
            log::err(format!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""));
        }
        for listener in events::THREAD_ENDING.listeners() {
            listener(thread, java_thread);
        }
        // As in HotSpot, a thread ends whether or not its clean-up throws.
        let _ = method::THREAD_EXIT.call(thread, &[java_thread.into()]);
        thread.take_exception();
        retire(thread, java_thread, Status::Terminated);
    }
    for listener in events::THREAD_DETACHING.listeners() {
        listener(thread);
    }
    thread.asynchronous_exception.lock().take();
    thread.set_java_thread(None);
    // SAFETY: the thread runs, so no collection does, and it touches no object after this.
    unsafe { thread.mutator.detach() };
    CURRENT.set(std::ptr::null());
    thread.become_safe();
    registry::remove(thread.id);
}

/// From here on, `isAlive` is true.
fn enlist(thread: &Thread, id: u32, java_thread: Handle) {
    java_thread.set(&field::THREAD_ID_IN_VM, i64::from(id));
    threads::set_status(thread, java_thread, Status::Runnable as i32);
    let mut counts = COUNTS.lock();
    counts.live += 1;
    counts.daemons += usize::from(threads::is_daemon(thread, java_thread));
    counts.started += 1;
    counts.peak = counts.peak.max(counts.live);
}

fn retire(thread: &Thread, java_thread: Handle, status: Status) {
    monitor::synchronized(thread, java_thread, || {
        let mut counts = COUNTS.lock();
        counts.live -= 1;
        counts.daemons -= usize::from(threads::is_daemon(thread, java_thread));
        threads::set_status(thread, java_thread, status as i32);
        java_thread.set(&field::THREAD_ID_IN_VM, 0_i64);
        std::sync::atomic::fence(SeqCst);
        monitor::notify(thread, java_thread, true).expect("the lock is held");
        THREAD_ENDED.notify_all();
    });
}

/// Runs the constructor of a thread that the VM makes, and enters it in its group. Without a name it gets a number.
fn construct(
    thread: &Thread,
    java_thread: Handle,
    group: Handle,
    name: Option<Handle>,
    is_daemon: bool,
) -> JavaResult<()> {
    // On 17 the constructor takes this from the current thread, which may be the one being made.
    threads::set_priority(thread, java_thread, threads::NORMAL_PRIORITY);
    let constructor = if name.is_some() { &threads::NAMED_INIT } else { &threads::NUMBERED_INIT };
    constructor.call(thread, &[java_thread.into(), group.into(), name.into()])?;
    threads::set_daemon(thread, java_thread, is_daemon);
    if threads::GROUP_ADD.is_present() {
        threads::GROUP_ADD.call(thread, &[group.into(), java_thread.into()])?;
    }
    Ok(())
}

/// Gives an attached thread its `java.lang.Thread`. Without a name it gets a number.
pub fn adopt<'a>(thread: &Thread, group: Handle, name: impl Into<Option<&'a str>>, daemon: bool) -> JavaResult<Handle> {
    let java_thread = allocate::instantiate(thread, &*class::THREAD.load(thread)?)?;
    let name = name.into().map(|name| strings::new(thread, name)).transpose()?;
    thread.set_java_thread(Some(java_thread.object()));
    construct(thread, java_thread, group, name, daemon).inspect_err(|_| thread.set_java_thread(None))?;
    enlist(thread, thread.id, java_thread);
    if process::is_booted() {
        for listener in events::THREAD_STARTED.listeners() {
            listener(thread, java_thread, None);
        }
    }
    Ok(java_thread)
}

/// `Thread.start`.
pub fn start(thread: &Thread, java_thread: Handle) -> JavaResult<()> {
    start_with(thread, java_thread, |thread, java_thread| {
        if threads::is_stillborn(java_thread) {
            return Ok(());
        }
        method::THREAD_RUN.call_virtual(thread, &[java_thread.into()]).map(drop)
    })
}

/// Starts a daemon in the system group that runs Rust code, which may call Java code.
pub fn start_daemon(thread: &Thread, name: &str, body: fn(&Thread) -> JavaResult<()>) -> JavaResult<()> {
    let java_thread = allocate::instantiate(thread, &class::THREAD)?;
    construct(thread, java_thread, system_group(thread), Some(strings::new(thread, name)?), true)?;
    start_with(thread, java_thread, move |thread, _| body(thread))
}

/// Starts a thread that runs `body` in place of its `run`.
pub fn start_with(
    parent: &Thread,
    java_thread: Handle,
    body: impl FnOnce(&Thread, Handle) -> JavaResult<()> + Send + 'static,
) -> JavaResult<()> {
    let stack_size = java_stack_size(threads::stack_size(parent, java_thread));
    let refused = |cause| parent.throw(&error::OUT_OF_MEMORY, format!("unable to create native thread: {cause}"));
    let thread = registry::add(Role::Java, stack_size).map_err(refused)?;
    let (id, root) = (thread.id, Root::new(java_thread));
    let starter = if events::THREAD_STARTED.has_listeners() { parent.java_thread(parent).map(Root::new) } else { None };
    enlist(parent, id, java_thread);
    let run = move || {
        let thread = bind(thread, stack_size);
        let java_thread = root.get(&thread).expect("the root holds the thread");
        drop(root);
        thread.set_java_thread(Some(java_thread.object()));
        for listener in events::THREAD_STARTED.listeners() {
            thread.scope(|| listener(&thread, java_thread, starter.as_ref().and_then(|root| root.get(&thread))));
        }
        drop(starter);
        // `detach` reports the exception, which is still pending.
        let _ = body(&thread, java_thread);
        detach(&thread);
    };
    let builder = std::thread::Builder::new().name(threads::name(parent, java_thread).replace('\0', ""));
    let start = move || builder.stack_size(stack_size + STACK_RESERVE).spawn(run).map(drop);
    if let Some(held) = &mut *HELD_STARTS.lock() {
        held.push(Box::new(start));
        return Ok(());
    }
    start().map_err(|cause| {
        // The program may try to start it again.
        retire(parent, java_thread, Status::New);
        COUNTS.lock().started -= 1;
        registry::remove(id);
        refused(cause)
    })
}

/// From now on a Java thread that is started is alive, but gets no OS thread until [`make_postponed_starts`].
pub(crate) fn hold_starts() {
    *HELD_STARTS.lock() = Some(Vec::new());
}

pub(crate) fn are_starts_held() -> bool {
    HELD_STARTS.lock().is_some()
}

/// New threads start at once again, but those that were held go on waiting.
pub(crate) fn stop_holding_starts() {
    POSTPONED_STARTS.lock().extend(HELD_STARTS.lock().take().into_iter().flatten());
}

/// To the program, these threads have only been slow to get a CPU.
pub(crate) fn make_postponed_starts() {
    let starts = std::mem::take(&mut *POSTPONED_STARTS.lock());
    if let Err(cause) = starts.into_iter().try_for_each(|start| start()) {
        process::fail(&format!("Could not start the library's threads: {cause}"));
    }
}

/// Starts a thread of the VM's own, which Java code cannot see.
pub(crate) fn start_service(name: &str, body: impl FnOnce(&Thread) + Send + 'static) -> io::Result<()> {
    let thread = registry::add(Role::Service, MIN_STACK_SIZE)?;
    let id = thread.id;
    let run = move || {
        let thread = bind(thread, SERVICE_STACK_SIZE);
        body(&thread);
        detach(&thread);
    };
    let spawned = std::thread::Builder::new().name(name.into()).stack_size(SERVICE_STACK_SIZE).spawn(run);
    spawned.map(drop).inspect_err(|_| registry::remove(id))
}

/// Waits until every other thread is a daemon.
pub fn wait_for_other_threads(thread: &Thread) {
    let own =
        usize::from(thread.java_thread(thread).is_some_and(|java_thread| !threads::is_daemon(thread, java_thread)));
    thread.blocking(|| THREAD_ENDED.wait_while(&mut COUNTS.lock(), |counts| counts.live - counts.daemons > own));
}
