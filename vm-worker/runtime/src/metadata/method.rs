//! A method of a loaded class.

use std::any::Any;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};

use vm_classfile::{AccessFlags, Bci, Code, Hints, Kind, MethodInfo, Name, descriptor, locking, subroutines};

use super::VersionRef;
use super::body::Body;
use crate::{ClassRef, Meta};

pub type MethodRef = Meta<Method>;

/// Class files from this version on have no `jsr`.
const NO_SUBROUTINES_MAJOR: u16 = 51;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    Bytecode,
    Native,
    Abstract,
    Intrinsic(Intrinsic),
}

/// A method that the VM made up. It has no frame: it only picks the method that runs in its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intrinsic {
    InvokeBasic,
    /// `linkToStatic` and `linkToSpecial`.
    LinkToDirect,
    /// `linkToVirtual` and `linkToInterface`.
    LinkToSelected,
    /// Calls what the receiver selects for this method.
    Forward(MethodRef),
}

#[repr(C)]
pub struct Method {
    /// What compiled code calls: the method's own code, or the adapter into the interpreter.
    pub(crate) entry: AtomicUsize,
    /// In the receiver's class: a slot of the virtual table or of the interface cache. Zero if calls are direct.
    pub(crate) dispatch_offset: u32,
    pub holder: ClassRef,
    /// That of its holder which declares it.
    pub version: VersionRef,
    /// With the receiver.
    pub argument_slots: u16,
    /// In the holder's `methods`.
    pub index: u16,
    pub behaviour: Behaviour,
    pub(crate) has_breakpoints: AtomicBool,
    /// Its class is being redefined, or has been.
    pub(crate) is_superseded: AtomicBool,
    /// A later version has other code.
    pub(crate) has_been_changed: AtomicBool,
    pub(crate) body: OnceLock<Body>,
    pub(crate) has_structured_locks: OnceLock<bool>,
    /// Its code has no subroutines.
    pub info: Arc<MethodInfo>,
    /// As the file has it, if that differs.
    pub(crate) original: Option<Box<MethodInfo>>,
    /// Of each argument, the receiver first.
    pub argument_kinds: Box<[Kind]>,
    /// The C function of a native method, once it is bound.
    pub(crate) native_function: AtomicUsize,
    /// What the tiers keep about it. Most methods never get warm, so it is filled on demand.
    pub(crate) tier_slot: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Method {
    /// It has no entry until it is placed.
    pub(crate) fn new(
        holder: ClassRef,
        version: VersionRef,
        index: u16,
        major_version: u16,
        mut info: MethodInfo,
    ) -> Method {
        let old_code = if major_version < NO_SUBROUTINES_MAJOR { info.code.as_ref() } else { None };
        // Code that cannot be inlined is not valid either, and is refused when it is verified or first run.
        let original = old_code.and_then(|code| subroutines::inline(code).ok()?).map(|inlined| {
            let original = Box::new(info.clone());
            info.code = Some(inlined);
            original
        });
        let behaviour = match info.code {
            Some(_) => Behaviour::Bytecode,
            None if info.flags.is_native() => Behaviour::Native,
            None => Behaviour::Abstract,
        };
        let receiver = (!info.flags.is_static()).then_some(Kind::Reference);
        Method {
            entry: AtomicUsize::new(0),
            dispatch_offset: 0,
            holder,
            version,
            argument_slots: info.argument_slots() as u16,
            index,
            behaviour,
            has_breakpoints: AtomicBool::new(false),
            is_superseded: AtomicBool::new(false),
            has_been_changed: AtomicBool::new(false),
            body: OnceLock::new(),
            has_structured_locks: OnceLock::new(),
            argument_kinds: receiver.into_iter().chain(info.signature.parameters.iter().map(|p| p.kind())).collect(),
            info: Arc::new(info),
            original,
            native_function: AtomicUsize::new(0),
            tier_slot: OnceLock::new(),
        }
    }

    /// A native function runs in place of its bytecode. Reflection still shows it as it was declared.
    pub(crate) fn made_native(self) -> Method {
        let info = Arc::new(MethodInfo { code: None, ..MethodInfo::clone(&self.info) });
        Method { behaviour: Behaviour::Native, original: Some(Box::new(MethodInfo::clone(&self.info))), info, ..self }
    }

    #[inline]
    pub fn address(&self) -> u32 {
        std::ptr::from_ref(self) as usize as u32
    }

    #[inline]
    pub fn to_ref(&self) -> MethodRef {
        // SAFETY: a method is reachable only once it is in the metaspace.
        unsafe { Meta::at(self.address()) }
    }

    pub fn name(&self) -> &Name {
        &self.info.name
    }

    pub fn descriptor(&self) -> &Name {
        &self.info.descriptor
    }

    #[inline]
    pub fn is_named(&self, name: &str, descriptor: &str) -> bool {
        self.info.name == name && self.info.descriptor == descriptor
    }

    #[inline]
    pub fn flags(&self) -> AccessFlags {
        self.info.flags
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.flags().is_static()
    }

    /// A class initializer's flags mean nothing (JVMS 4.6).
    pub(crate) fn takes_lock(&self) -> bool {
        self.flags().is_synchronized() && self.name() != "<clinit>"
    }

    /// Whether it has to be watched for locks that it keeps, or releases without having taken them.
    pub(crate) fn may_misuse_locks(&self) -> bool {
        let prove = || self.code().is_none_or(|code| locking::is_structured(code, self.pool()));
        !self.holder.loader.is_boot() && !self.has_structured_locks.get_or_init(prove)
    }

    /// No compiled code may hold it, not even inlined.
    pub(crate) fn must_be_interpreted(&self) -> bool {
        self.has_breakpoints.load(Relaxed) || self.is_superseded.load(Relaxed)
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == "<init>"
    }

    /// Only a privileged class's methods have hints.
    pub fn has_hint(&self, hint: Hints) -> bool {
        self.info.hints.intersects(hint)
    }

    /// Stack traces leave its frames out.
    pub fn is_hidden(&self) -> bool {
        self.holder.is_hidden || self.has_hint(Hints::HIDDEN)
    }

    pub fn code(&self) -> Option<&Code> {
        self.info.code.as_ref()
    }

    pub fn line_at(&self, bci: Bci) -> Option<u16> {
        self.code()?.line_at(bci)
    }

    #[inline]
    pub fn result_kind(&self) -> Option<Kind> {
        self.info.signature.result.map(|result| result.kind())
    }

    /// Whether a virtual call of it always runs this very method.
    pub fn is_statically_bound(&self) -> bool {
        self.dispatch_offset == 0 || self.flags().is_final() || self.holder.flags().is_final()
    }
}

/// As Java source spells it, for error messages: `void java.lang.Object.wait(long, int)`.
pub(crate) fn signature_text(prefix: &str, name: &str, method_descriptor: &str) -> String {
    let parameters: Vec<String> = descriptor::parameters(method_descriptor).map(descriptor::java_name).collect();
    let result = descriptor::java_name(descriptor::result(method_descriptor));
    format!("{result} {prefix}{name}({})", parameters.join(", "))
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&signature_text(&format!("{}.", self.holder), self.name(), self.descriptor()))
    }
}
