//! `jdk.internal.reflect.ConstantPool`. Each function gets that object, which it ignores, and then the pool's class.

use vm_classfile::{Constant, ConstantPool, MemberRef, MemberTag, Name};
use vm_runtime::library::class::STRING;
use vm_runtime::library::reflection::{class, field};
use vm_runtime::link::members::{find_field, find_method};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{Class, ClassRef, Handle, JavaResult, Thread, export};

use super::members::{self, entry_in};

export! {
    JVM_GetClassConstantPool => pool_object,
    JVM_ConstantPoolGetSize => |_: &Thread, _: usize, owner: ClassRef| Ok(owner.annotation_pool().len() as i32),
    JVM_ConstantPoolGetTagAt => tag,
    JVM_ConstantPoolGetIntAt => int,
    JVM_ConstantPoolGetLongAt => long,
    JVM_ConstantPoolGetFloatAt => float,
    JVM_ConstantPoolGetDoubleAt => double,
    JVM_ConstantPoolGetStringAt => string,
    JVM_ConstantPoolGetUTF8At => utf8,
    JVM_ConstantPoolGetClassAt => class_at::<true>,
    JVM_ConstantPoolGetClassAtIfLoaded => class_at::<false>,
    JVM_ConstantPoolGetMethodAt => method_at::<true>,
    JVM_ConstantPoolGetMethodAtIfLoaded => method_at::<false>,
    JVM_ConstantPoolGetFieldAt => field_at::<true>,
    JVM_ConstantPoolGetFieldAtIfLoaded => field_at::<false>,
    JVM_ConstantPoolGetClassRefIndexAt => class_index,
    JVM_ConstantPoolGetMemberRefInfoAt => member_names,
    JVM_ConstantPoolGetNameAndTypeRefIndexAt => name_and_type_index,
    JVM_ConstantPoolGetNameAndTypeRefInfoAt => name_and_type,
}

fn pool_object(thread: &Thread, owner: ClassRef) -> JavaResult<Option<Handle>> {
    if owner.is_array() || owner.is_primitive() {
        return Ok(None);
    }
    let pool = allocate::instantiate(thread, &*class::CONSTANT_POOL.load(thread)?)?;
    pool.set_reference(thread, &field::POOL_OWNER, owner.java_class(thread));
    Ok(Some(pool))
}

/// `read` answers `None` for an entry of the wrong sort.
fn entry<'a, T>(
    thread: &Thread,
    owner: &'a Class,
    index: i32,
    read: impl FnOnce(&'a ConstantPool, u16) -> Option<T>,
) -> JavaResult<T> {
    entry_in(thread, owner.annotation_pool(), index, read)
}

macro_rules! plain_readers {
    ($($function:ident -> $result:ty: $pattern:pat => $value:expr;)*) => {$(
        fn $function(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<$result> {
            entry(thread, &owner, index, |pool, index| match *pool.get(index)? {
                $pattern => Some($value),
                _ => None,
            })
        }
    )*};
}

plain_readers! {
    int -> i32: Constant::Integer(value) => value;
    long -> i64: Constant::Long(value) => value;
    float -> f32: Constant::Float(value) => value;
    double -> f64: Constant::Double(value) => value;
    class_index -> i32: Constant::Member { class, .. } => class.into();
    name_and_type_index -> i32:
        Constant::Member { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => name_and_type.into();
}

/// The numbers of JVMS 4.4.
fn tag(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<i8> {
    Ok(match entry(thread, &owner, index, ConstantPool::get)? {
        Constant::Unusable => 0,
        Constant::Utf8(_) => 1,
        Constant::Integer(_) => 3,
        Constant::Float(_) => 4,
        Constant::Long(_) => 5,
        Constant::Double(_) => 6,
        Constant::Class { .. } => 7,
        Constant::String { .. } => 8,
        Constant::Member { tag: MemberTag::Field, .. } => 9,
        Constant::Member { tag: MemberTag::Method, .. } => 10,
        Constant::Member { tag: MemberTag::InterfaceMethod, .. } => 11,
        Constant::NameAndType { .. } => 12,
        Constant::MethodHandle { .. } => 15,
        Constant::MethodType { .. } => 16,
        Constant::Dynamic { .. } => 17,
        Constant::InvokeDynamic { .. } => 18,
    })
}

fn string(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Handle> {
    strings::new_interned(thread, entry(thread, &owner, index, ConstantPool::string)?)
}

fn utf8(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Handle> {
    strings::new(thread, entry(thread, &owner, index, ConstantPool::utf8)?)
}

fn class_at<const LOADS: bool>(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Option<ClassRef>> {
    let name = entry(thread, &owner, index, ConstantPool::class_name)?;
    if LOADS { owner.first().resolve_class(thread, index as u16).map(Some) } else { Ok(owner.loader.find_loaded(name)) }
}

/// A reference to a field or to a method, with the class that it names.
fn member<'a, const LOADS: bool>(
    thread: &Thread,
    owner: &'a Class,
    index: i32,
    is_field: bool,
) -> JavaResult<Option<(ClassRef, MemberRef<'a>)>> {
    let fits = |reference: &MemberRef| (reference.tag == MemberTag::Field) == is_field;
    let reference = entry(thread, owner, index, |pool, index| pool.member(index).filter(fits))?;
    Ok(class_at::<LOADS>(thread, 0, owner.to_ref(), reference.class_index.into())?.map(|class| (class, reference)))
}

fn method_at<const LOADS: bool>(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Option<Handle>> {
    let Some((class, reference)) = member::<LOADS>(thread, &owner, index, false)? else { return Ok(None) };
    let missing = || thread.throw(&class::RUNTIME_EXCEPTION, "Unable to look up method in target class");
    let method = find_method(&class, reference.name, reference.descriptor).ok_or_else(missing)?;
    members::method_object(thread, method).map(Some)
}

fn field_at<const LOADS: bool>(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Option<Handle>> {
    let Some((class, reference)) = member::<LOADS>(thread, &owner, index, true)? else { return Ok(None) };
    let missing = || thread.throw(&class::RUNTIME_EXCEPTION, "Unable to look up field in target class");
    members::field_object(thread, find_field(&class, reference.name, reference.descriptor).ok_or_else(missing)?)
        .map(Some)
}

fn string_array(thread: &Thread, names: &[&Name]) -> JavaResult<Handle> {
    allocate::array_of(thread, &STRING, names, |name| strings::new(thread, name).map(Some))
}

fn member_names(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Handle> {
    let reference = entry(thread, &owner, index, ConstantPool::member)?;
    string_array(thread, &[reference.class_name, reference.name, reference.descriptor])
}

fn name_and_type(thread: &Thread, _: usize, owner: ClassRef, index: i32) -> JavaResult<Handle> {
    let (name, descriptor) = entry(thread, &owner, index, ConstantPool::name_and_type)?;
    string_array(thread, &[name, descriptor])
}
