//! The VM's flags, for `HotSpotDiagnosticMXBean`.

use vm_runtime::flags::{AnyFlag, Category, Origin, Value};
use vm_runtime::library::{class, error};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::native::Outcome;
use vm_runtime::{Handle, JavaResult, Root, Thread, flags};

/// `jmmVMGlobal`.
#[repr(C)]
pub(super) struct Global {
    name: usize,
    value: u64,
    value_type: i32,
    origin: i32,
    /// Bit 0 if a program may set it, and bit 1 if it is a supported interface.
    access: u32,
    reserved: [usize; 2],
}

/// The entries to fill in. Their strings become local references of the native method that has asked.
pub(super) struct Filled {
    globals: *mut Global,
    flags: Vec<Option<(&'static AnyFlag, Root, Option<Root>)>>,
}

impl Outcome for Filled {
    type Raw = i32;
    const FAILURE: i32 = 0;

    fn into_raw(self, thread: &Thread, release: impl FnOnce()) -> i32 {
        release();
        let local = |root: &Root| root.get(thread).map_or(0, Handle::address);
        for (index, entry) in self.flags.iter().enumerate() {
            let mut global = Global { name: 0, value: 0, value_type: 0, origin: 0, access: 0, reserved: [0; 2] };
            if let Some((flag, name, text)) = entry {
                (global.value_type, global.value) = match flag.get() {
                    Value::Bool(value) => (1, value.into()),
                    Value::Text(_) => (2, text.as_ref().map_or(0, local) as u64),
                    Value::Integer(value) => (3, value as u64),
                    Value::Double(value) => (4, value.to_bits()),
                };
                global.name = local(name);
                global.origin = origin_code(flag.origin());
                global.access = if flag.category == Category::Manageable { 0b11 } else { 0 };
            }
            // SAFETY: the library passes room for as many entries as it asks for.
            unsafe { self.globals.add(index).write(global) };
        }
        self.flags.iter().flatten().count() as i32
    }
}

fn origin_code(origin: Origin) -> i32 {
    match origin {
        Origin::Default => 1,
        Origin::CommandLine => 2,
        Origin::Management => 3,
        Origin::Environment => 4,
        Origin::ConfigFile => 5,
        Origin::Ergonomic => 6,
        Origin::Attach => 7,
        Origin::Internal => 99,
    }
}

fn unlocked() -> impl Iterator<Item = &'static AnyFlag> {
    flags::all().filter(|flag| !flag.is_locked())
}

pub(super) fn names(thread: &Thread) -> JavaResult<Handle> {
    let flags: Vec<_> = unlocked().collect();
    allocate::array_of(thread, &class::STRING, flags, |flag| strings::new(thread, flag.name).map(Some))
}

/// With no names, describes every flag.
pub(super) fn fill_in(thread: &Thread, names: Option<Handle>, globals: *mut Global, count: i32) -> JavaResult<Filled> {
    let named = |name: Option<Handle>| {
        let name = strings::to_text(thread, thread.non_null(name)?);
        Ok(unlocked().find(|flag| flag.name == name))
    };
    let wanted: Vec<Option<&AnyFlag>> = match names {
        Some(names) => names.references(thread).into_iter().map(named).collect::<JavaResult<_>>()?,
        None => unlocked().map(Some).collect(),
    };
    let root = |text: &str| strings::new(thread, text).map(Root::new);
    let with_strings = |flag: &'static AnyFlag| {
        let text = if let Value::Text(text) = flag.get() { Some(root(&text)?) } else { None };
        Ok((flag, root(flag.name)?, text))
    };
    let flags = wanted.into_iter().take(count as usize).map(|flag| flag.map(with_strings).transpose());
    Ok(Filled { globals, flags: flags.collect::<JavaResult<_>>()? })
}

/// `bits` is a `jvalue`.
pub(super) fn set(thread: &Thread, name: Handle, bits: u64) -> JavaResult<()> {
    let name = strings::to_text(thread, name);
    let refuse = |cause: String| thread.throw(&error::ILLEGAL_ARGUMENT, cause);
    let flag = flags::find(&name).filter(|flag| flag.is_manageable());
    let flag = flag.ok_or_else(|| refuse(format!("{name} is not a writeable flag")))?;
    let value = match flag.get() {
        Value::Bool(_) => Value::Bool(bits as u8 != 0),
        Value::Integer(_) => Value::Integer(bits as i64),
        Value::Double(_) => Value::Double(f64::from_bits(bits)),
        Value::Text(_) => {
            // SAFETY: the library passes a string for a flag of this type.
            let text = thread.non_null(unsafe { thread.resolve_reference(bits as usize) })?;
            Value::Text(strings::to_text(thread, text))
        }
    };
    flag.set(value, Origin::Management).map_err(|cause| refuse(cause.to_string()))
}
