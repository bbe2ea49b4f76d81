//! What each of JNI's functions demands of its caller, in the order of `jni.h`.

use std::sync::LazyLock;

use vm_classfile::BasicType;

use self::Demand::*;
use crate::jni::types::LENGTH;

/// Of one argument. A member is looked for in the last object or class before it.
#[derive(Clone, Copy)]
pub(super) enum Demand {
    Anything,
    /// Null, or any kind of reference that has not been deleted.
    Reference,
    Local,
    Global,
    Weak,
    Object,
    Class,
    ThrowableClass,
    Throwable,
    Text,
    ClassName,
    Capacity,
    Array,
    PrimitiveArray,
    ArrayOf(BasicType),
    InstanceField(BasicType),
    StaticField(BasicType),
    InstanceMethod,
    StaticMethod,
    /// A copy that a `Get…` function has lent.
    Loan,
    ReleaseMode,
}

/// A function's place in the protocols for exceptions and critical regions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Duty {
    None,
    /// Its result does not show an exception, so the caller must ask.
    CallsJava,
    HandlesException,
    /// It may be called while an exception is pending.
    CleansUp,
    EntersCritical,
    LeavesCritical,
}

pub(super) struct Rule {
    pub name: String,
    pub duty: Duty,
    /// After the `JNIEnv*`. The arguments beyond them may be anything.
    pub demands: Vec<Demand>,
}

const TYPES: [(&str, BasicType); 9] = [
    ("Object", BasicType::Reference),
    ("Boolean", BasicType::Boolean),
    ("Byte", BasicType::Byte),
    ("Char", BasicType::Char),
    ("Short", BasicType::Short),
    ("Int", BasicType::Int),
    ("Long", BasicType::Long),
    ("Float", BasicType::Float),
    ("Double", BasicType::Double),
];

pub(super) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let mut table = Table(Vec::new());
    table.add_classes_and_references();
    table.add_members();
    table.add_strings_and_arrays();
    table.add_later_functions();
    assert_eq!(table.0.len(), LENGTH, "each function has a rule");
    table.0
});

struct Table(Vec<Rule>);

impl Table {
    fn with_duty(&mut self, names: &str, duty: Duty, demands: &[Demand]) {
        self.0.extend(names.split(' ').map(|name| Rule { name: name.into(), duty, demands: demands.into() }));
    }

    /// One function for each of the names, which spaces separate.
    fn add(&mut self, names: &str, demands: &[Demand]) {
        self.with_duty(names, Duty::None, demands);
    }

    fn add_calls(&mut self, stem: &str, demands: &[Demand]) {
        for result in TYPES.map(|(name, _)| name).into_iter().chain(["Void"]) {
            for form in ["", "V", "A"] {
                self.with_duty(&format!("{stem}{result}Method{form}"), Duty::CallsJava, demands);
            }
        }
    }

    fn add_fields(&mut self, kind: &str, holder: Demand, field: fn(BasicType) -> Demand) {
        for (name, basic_type) in TYPES {
            self.add(&format!("Get{kind}{name}Field"), &[holder, field(basic_type)]);
        }
        for (name, basic_type) in TYPES {
            let value = if basic_type == BasicType::Reference { Reference } else { Anything };
            self.add(&format!("Set{kind}{name}Field"), &[holder, field(basic_type), value]);
        }
    }

    fn add_classes_and_references(&mut self) {
        self.add("reserved0 reserved1 reserved2 reserved3 GetVersion", &[]);
        self.add("DefineClass", &[Anything, Reference]);
        self.add("FindClass", &[ClassName]);
        self.add("FromReflectedMethod FromReflectedField", &[Object]);
        self.add("ToReflectedMethod GetSuperclass", &[Class]);
        self.add("IsAssignableFrom", &[Class, Class]);
        self.add("ToReflectedField", &[Class]);
        self.add("Throw", &[Throwable]);
        self.add("ThrowNew", &[ThrowableClass]);
        self.with_duty("ExceptionOccurred ExceptionDescribe ExceptionClear", Duty::HandlesException, &[]);
        self.add("FatalError", &[]);
        self.with_duty("PushLocalFrame", Duty::CleansUp, &[Capacity]);
        self.with_duty("PopLocalFrame", Duty::CleansUp, &[Reference]);
        self.add("NewGlobalRef", &[Reference]);
        self.with_duty("DeleteGlobalRef", Duty::CleansUp, &[Global]);
        self.with_duty("DeleteLocalRef", Duty::CleansUp, &[Local]);
        self.with_duty("IsSameObject", Duty::CleansUp, &[Reference, Reference]);
        self.add("NewLocalRef", &[Reference]);
        self.add("EnsureLocalCapacity", &[Capacity]);
    }

    fn add_members(&mut self) {
        self.add("AllocObject", &[Class]);
        self.add("NewObject NewObjectV NewObjectA", &[Class, InstanceMethod]);
        self.add("GetObjectClass", &[Object]);
        self.add("IsInstanceOf", &[Reference, Class]);
        self.add("GetMethodID", &[Class]);
        self.add_calls("Call", &[Object, InstanceMethod]);
        self.add_calls("CallNonvirtual", &[Object, Class, InstanceMethod]);
        self.add("GetFieldID", &[Class]);
        self.add_fields("", Object, InstanceField);
        self.add("GetStaticMethodID", &[Class]);
        self.add_calls("CallStatic", &[Class, StaticMethod]);
        self.add("GetStaticFieldID", &[Class]);
        self.add_fields("Static", Class, StaticField);
    }

    fn add_strings_and_arrays(&mut self) {
        for encoding in ["", "UTF"] {
            self.add(&format!("NewString{encoding}"), &[]);
            self.add(&format!("GetString{encoding}Length GetString{encoding}Chars"), &[Text]);
            self.with_duty(&format!("ReleaseString{encoding}Chars"), Duty::CleansUp, &[Text, Loan]);
        }
        self.add("GetArrayLength", &[Array]);
        self.add("NewObjectArray", &[Anything, Class, Reference]);
        self.add("GetObjectArrayElement", &[ArrayOf(BasicType::Reference)]);
        self.add("SetObjectArrayElement", &[ArrayOf(BasicType::Reference), Anything, Reference]);
        let primitives = &TYPES[1..];
        for (name, _) in primitives {
            self.add(&format!("New{name}Array"), &[]);
        }
        for &(name, element) in primitives {
            self.add(&format!("Get{name}ArrayElements"), &[ArrayOf(element)]);
        }
        for &(name, element) in primitives {
            self.with_duty(
                &format!("Release{name}ArrayElements"),
                Duty::CleansUp,
                &[ArrayOf(element), Loan, ReleaseMode],
            );
        }
        for verb in ["Get", "Set"] {
            for &(name, element) in primitives {
                self.add(&format!("{verb}{name}ArrayRegion"), &[ArrayOf(element)]);
            }
        }
    }

    fn add_later_functions(&mut self) {
        self.add("RegisterNatives UnregisterNatives", &[Class]);
        self.add("MonitorEnter", &[Reference]);
        self.with_duty("MonitorExit", Duty::CleansUp, &[Reference]);
        self.add("GetJavaVM", &[]);
        self.add("GetStringRegion GetStringUTFRegion", &[Text]);
        self.with_duty("GetPrimitiveArrayCritical", Duty::EntersCritical, &[PrimitiveArray]);
        self.with_duty("ReleasePrimitiveArrayCritical", Duty::LeavesCritical, &[PrimitiveArray, Anything, ReleaseMode]);
        self.with_duty("GetStringCritical", Duty::EntersCritical, &[Text]);
        self.with_duty("ReleaseStringCritical", Duty::LeavesCritical, &[Text, Loan]);
        self.add("NewWeakGlobalRef", &[Reference]);
        self.with_duty("DeleteWeakGlobalRef", Duty::CleansUp, &[Weak]);
        self.with_duty("ExceptionCheck", Duty::HandlesException, &[]);
        self.add("NewDirectByteBuffer", &[]);
        self.add("GetDirectBufferAddress GetDirectBufferCapacity", &[Reference]);
        self.add("GetObjectRefType", &[]);
        self.add("GetModule", &[Class]);
        self.add("IsVirtualThread", &[Reference]);
        self.add("GetStringUTFLengthAsLong", &[Text]);
    }
}
