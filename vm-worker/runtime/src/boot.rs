//! Starts the VM: the heap, the first classes and thread, and the library's three phases.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use vm_heap::ReferenceOffsets;
use vm_options::{Jdk, Options};

use crate::class::mirror;
use crate::jdk17::{class, field, method};
use crate::memory::{mapping, sizing, strings};
use crate::native::{self, Natives};
use crate::thread::{Role, lifecycle};
use crate::{Handle, JavaResult, Loader, Root, Thread, Value, exception, flags, loader, tier};

static JDK: OnceLock<Jdk> = OnceLock::new();
static OPTIONS: RwLock<Option<Arc<Options>>> = RwLock::new(None);
static STARTED: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));
static SYSTEM_GROUP: OnceLock<Root> = OnceLock::new();
static CAN_THROW: AtomicBool = AtomicBool::new(false);
static IS_COMPLETE: AtomicBool = AtomicBool::new(false);

pub fn jdk() -> &'static Jdk {
    JDK.get().expect("the JDK is found at start-up")
}

pub fn options() -> Arc<Options> {
    OPTIONS.read().clone().expect("the options are set at start-up")
}

/// For the few options that a running program may change.
pub fn change_options(change: impl FnOnce(&mut Options)) {
    change(Arc::make_mut(OPTIONS.write().as_mut().expect("the options are set at start-up")));
}

/// In a forked child, the options and the start time are its own.
pub(crate) fn begin_again(options: Options) {
    *OPTIONS.write() = Some(Arc::new(options));
    *STARTED.lock() = Instant::now();
}

/// Whether the JDK and the options are known.
pub fn has_begun() -> bool {
    OPTIONS.read().is_some()
}

pub fn uptime() -> Duration {
    STARTED.lock().elapsed()
}

/// Whether the library's start-up has ended.
pub fn is_complete() -> bool {
    IS_COMPLETE.load(Acquire)
}

pub fn system_group(thread: &Thread) -> Handle {
    SYSTEM_GROUP.get().and_then(|root| root.get(thread)).expect("the system group is made at start-up")
}

/// Ends the process at once. Other threads may be anywhere, so nothing is torn down.
pub fn halt(status: i32) -> ! {
    if flags::PRINT_CODE_CACHE.get() && is_complete() {
        print!("{}", crate::jit::cache::summary());
    }
    // SAFETY: flushing every C stream has no preconditions, and neither has `_exit`.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status)
    }
}

/// Reports that the VM cannot start, as `java` does.
pub fn fail(cause: &str) -> ! {
    println!("Error occurred during initialization of VM\n{cause}");
    halt(1)
}

/// Until `String` and `Throwable` work, an exception can only end the start-up.
pub(crate) fn check_can_throw(class_name: &str, message: &str) {
    if !CAN_THROW.load(Acquire) {
        fail(&format!("{}: {message}", class_name.replace('/', ".")));
    }
}

/// Makes the calling OS thread the running main thread of a VM that is ready for user code, or ends the process.
///
/// The caller's stack has [`lifecycle::os_stack_size`] bytes.
pub fn start(jdk: Jdk, options: Options, natives: Natives) -> Arc<Thread> {
    LazyLock::force(&STARTED);
    JDK.get_or_init(|| jdk);
    *OPTIONS.write() = Some(Arc::new(options));
    native::install(natives);
    let thread = prepare_process().unwrap_or_else(|cause| fail(&cause));
    if thread.scope(|| start_library(&thread)).is_err() {
        fail(&describe_failure(&thread));
    }
    IS_COMPLETE.store(true, Release);
    tier::start();
    thread
}

fn prepare_process() -> Result<Arc<Thread>, String> {
    mapping::reserve_low_memory().map_err(|cause| format!("Could not reserve memory for metadata: {cause}"))?;
    crate::jit::cache::check_size()?;
    vm_heap::initialize(&sizing::heap_config()?, &crate::memory::collection::Runtime);
    native::bind::open_java_library()?;
    loader::open_boot_path()?;
    lifecycle::attach(Role::Java).map_err(|cause| format!("Could not make the main thread: {cause}"))
}

fn start_library(thread: &Thread) -> JavaResult<()> {
    load_first_classes(thread)?;
    for class in [&class::STRING, &class::THROWABLE, &class::SYSTEM, &class::CLASS] {
        class.load(thread)?.initialize(thread)?;
    }
    CAN_THROW.store(true, Release);
    exception::prepare(thread)?;
    set_unsafe_constants(thread)?;

    let system_group = method::SYSTEM_GROUP_INIT.construct(thread, &[])?;
    SYSTEM_GROUP.get_or_init(|| Root::new(system_group));
    let name = strings::new(thread, "main")?;
    let main_group = method::THREAD_GROUP_INIT.construct(thread, &[Value::NULL, system_group.into(), name.into()])?;
    lifecycle::adopt(thread, main_group, "main", false)?;
    for class in [&class::MODULE, &class::REFLECT_METHOD, &class::FINALIZER] {
        class.load(thread)?.initialize(thread)?;
    }

    method::INIT_PHASE_1.call(thread, &[])?;
    // The library has printed the cause.
    if method::INIT_PHASE_2.call(thread, &[false.into(), false.into()])?.int() != 0 {
        halt(1);
    }
    method::INIT_PHASE_3.call(thread, &[]).map(drop)
}

fn load_first_classes(thread: &Thread) -> JavaResult<()> {
    class::OBJECT.load(thread)?;
    class::CLASS.load(thread)?;
    for class in Loader::boot().defined_classes() {
        mirror::create(thread, &class, None)?;
    }
    crate::class::create_primitives(thread)?;
    class::REFERENCE.load(thread)?;
    vm_heap::set_reference_offsets(ReferenceOffsets {
        referent: field::REFERENT.offset as usize,
        next: field::REFERENCE_NEXT.offset as usize,
        discovered: field::REFERENCE_DISCOVERED.offset as usize,
    });
    // The interpreter and compiled code know where these classes keep their fields.
    for class in [&class::METHOD_HANDLE, &class::LAMBDA_FORM, &class::MEMBER_NAME, &class::CALL_SITE] {
        class.load(thread)?;
    }
    Ok(())
}

/// The class's initializer writes zeros, which the VM is expected to replace.
fn set_unsafe_constants(thread: &Thread) -> JavaResult<()> {
    let class = class::UNSAFE_CONSTANTS.load(thread)?;
    class.initialize(thread)?;
    let statics = class.java_class(thread);
    statics.set(&field::ADDRESS_SIZE, size_of::<usize>() as i32);
    // SAFETY: `sysconf` has no preconditions.
    statics.set(&field::PAGE_SIZE, unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as i32);
    statics.set(&field::UNALIGNED_ACCESS, 1_u8);
    Ok(())
}

/// Without running Java code, which may not work yet.
pub fn describe_failure(thread: &Thread) -> String {
    let cause_of = |exception: &Handle| {
        exception.get_reference(thread, &field::THROWABLE_CAUSE).filter(|cause| cause != exception)
    };
    let describe = |exception: Handle| {
        let message = exception::message(thread, exception).map(|text| format!(": {text}")).unwrap_or_default();
        let frames = crate::stack::trace::recorded(thread, exception).into_iter().map(|(method, bci)| {
            format!("\n\tat {}.{}(line {})", method.holder, method.name(), method.line_at(bci).unwrap_or(0))
        });
        format!("{}{message}{}", exception.class(), frames.collect::<String>())
    };
    let chain: Vec<String> = std::iter::successors(thread.take_exception(), cause_of).take(16).map(describe).collect();
    chain.join("\nCaused by: ")
}

/// `System.nanoTime`. The clock is the one that the JDK's C code compares it with.
pub extern "C" fn nano_time() -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the clock exists, and `now` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}
