//! The code cache. A blob or a compiled method is described by an `Object[]`, in the order that the bindings read.

use vm_classfile::BasicType;
use vm_runtime::code::cache;
use vm_runtime::code::cache::{Blob, Contents, Segment};
use vm_runtime::library::{class, error};
use vm_runtime::memory::{allocate, boxing, strings};
use vm_runtime::tier::control;
use vm_runtime::{Handle, JavaResult, Thread, Value};

use super::compilation::Reflected;

super::declare::whitebox_methods! {
    "getNMethod0" => compiled_method,
    "getCodeBlob" => blob_at,
    "getCodeHeapEntries" => blobs_in,
    "allocateCodeBlob" => allocate_blob,
    "freeCodeBlob" => free_blob,
    "forceNMethodSweep" => sweep,
}

fn record(thread: &Thread, values: &[Value]) -> JavaResult<Handle> {
    allocate::array_of(thread, &class::OBJECT, values, |&value| match value {
        Value::Int(_) => boxing::wrap(thread, BasicType::Int, value),
        Value::Long(_) => boxing::wrap(thread, BasicType::Long, value),
        _ => Ok(value.reference()),
    })
}

fn describe(thread: &Thread, blob: &Blob) -> JavaResult<Handle> {
    let name = match blob.contents {
        Contents::Stubs => "runtime stubs",
        Contents::Dummy => "WB::DummyBlob",
        Contents::Method(_) => "nmethod",
    };
    let (size, segment, address) = (blob.size as i32, blob.segment as i32, blob.start as i64);
    record(thread, &[strings::new(thread, name)?.into(), size.into(), segment.into(), address.into()])
}

fn compiled_method(
    thread: &Thread,
    _: usize,
    Reflected(method): Reflected,
    is_osr: bool,
) -> JavaResult<Option<Handle>> {
    let Some(code) = control::code(method, is_osr) else { return Ok(None) };
    let blob = cache::blob_at(code.start).expect("code is freed only at a safepoint");
    // SAFETY: the cache is readable, and there has been no safepoint.
    let instructions = unsafe { std::slice::from_raw_parts(code.start as *const u8, code.size) }.to_vec();
    let values = [
        describe(thread, &blob)?.into(),
        i32::from(code.level.number()).into(),
        allocate::primitive_array(thread, BasicType::Byte, &instructions)?.into(),
        (code.id as i32).into(),
        (code.start as i64).into(),
    ];
    record(thread, &values).map(Some)
}

fn blob_at(thread: &Thread, _: usize, address: usize) -> JavaResult<Handle> {
    describe(thread, &thread.non_null(cache::blob_at(address))?)
}

fn segment(thread: &Thread, blob_type: i32) -> JavaResult<Segment> {
    let mut segments = [Segment::NonProfiled, Segment::Profiled, Segment::Stubs, Segment::All].into_iter();
    let unknown = || thread.throw(&error::ILLEGAL_ARGUMENT, format!("there is no blob type {blob_type}"));
    segments.find(|&segment| segment as i32 == blob_type).ok_or_else(unknown)
}

/// Null if there are none. A cache that has no segments answers for every type.
fn blobs_in(thread: &Thread, _: usize, blob_type: i32) -> JavaResult<Option<Handle>> {
    let segment = segment(thread, blob_type)?;
    let mut blobs = cache::blobs();
    blobs.retain(|blob| blob.segment == segment || blob.segment == Segment::All);
    let array = || allocate::array_of(thread, &class::OBJECT, &blobs, |blob| describe(thread, blob).map(Some));
    (!blobs.is_empty()).then(array).transpose()
}

/// Zero if there is no room.
fn allocate_blob(thread: &Thread, _: usize, size: i32, blob_type: i32) -> JavaResult<usize> {
    let negative = |_| thread.throw(&error::ILLEGAL_ARGUMENT, format!("a code blob's size is negative: {size}"));
    let size = usize::try_from(size).map_err(negative)?;
    Ok(cache::allocate(segment(thread, blob_type)?, size, Contents::Dummy).unwrap_or(0))
}

fn free_blob(_: &Thread, _: usize, address: usize) -> JavaResult<()> {
    cache::free_dummy(address);
    Ok(())
}

fn sweep(thread: &Thread) -> JavaResult<()> {
    vm_runtime::jit::sweep::sweep(thread);
    Ok(())
}
