//! The bytecode verifier (JVMS 4.10).
//!
//! Two drivers share the rules for instructions (`step`): `checking` holds code to its StackMapTable, and `inference`
//! finds the types of older code by dataflow. Other classes are known by name, and loaded only to settle an assignment
//! between two different names, since programs rely on unused classes being allowed to be absent.

mod checking;
mod details;
mod frame;
mod inference;
mod members;
mod operands;
mod stack_map;
mod step;
mod types;

use crate::bytecode::{DecodeError, Listing, op};
use crate::{Bci, ClassFile, Code, ConstantPool, FieldInfo, MemberRef, MethodInfo, Name, Version};
use types::{Type, Types};

/// The first major version with stack maps. It alone may fall back on inference.
const STACK_MAPS_MAJOR: u16 = 50;

/// The parts of a class that verification reads. The code must be as the file has it, with its subroutines.
#[derive(Clone, Debug)]
pub struct ClassView<'a> {
    /// As `pool` spells it.
    pub name: &'a str,
    pub super_name: Option<&'a str>,
    /// The direct ones.
    pub interfaces: Vec<&'a str>,
    pub version: Version,
    pub pool: &'a ConstantPool,
    pub fields: Vec<&'a FieldInfo>,
    pub methods: Vec<&'a MethodInfo>,
}

impl ClassFile {
    pub fn view(&self) -> ClassView<'_> {
        ClassView {
            name: &self.name,
            super_name: self.super_name.as_deref(),
            interfaces: self.interfaces.iter().map(Name::as_str).collect(),
            version: self.version,
            pool: &self.pool,
            fields: self.fields.iter().collect(),
            methods: self.methods.iter().collect(),
        }
    }
}

/// Answers questions about classes, which it loads, without linking them, through the loader of the class being
/// verified. That class's own name means that class, even if it is hidden. No name is an array's.
pub trait Hierarchy {
    type Error;

    fn is_interface(&mut self, class: &str) -> Result<bool, Self::Error>;

    /// From the direct superclass up to `java/lang/Object`.
    fn superclasses(&mut self, class: &str) -> Result<Vec<Name>, Self::Error>;

    /// Asked only of two different names. A VM should compare the classes themselves, since two loaders may use one name.
    fn is_subclass(&mut self, class: &str, ancestor: &str) -> Result<bool, Self::Error> {
        Ok(self.superclasses(class)?.iter().any(|name| name == ancestor))
    }

    /// Looks the member up from its class, a superclass of the one being verified. Is it protected, and declared in
    /// another run-time package than that one's? `false` if there is no such member.
    fn is_protected_elsewhere(&mut self, member: MemberRef) -> Result<bool, Self::Error>;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyFailure<E> {
    /// The message of a VerifyError.
    #[error("{0}")]
    Rejected(String),
    /// The message of a ClassFormatError: a table that only verification reads is malformed.
    #[error("{0}")]
    Malformed(String),
    #[error(transparent)]
    Hierarchy(E),
}

pub fn verify<H: Hierarchy>(class: &ClassView, hierarchy: &mut H) -> Result<(), VerifyFailure<H::Error>> {
    let types = &mut Types::new(class.name, hierarchy);
    verify_methods(class, types, if class.version.major >= STACK_MAPS_MAJOR { Mode::Checking } else { Mode::Inference })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Checking,
    Inference,
}

/// Why a method fails. Its place is added when it becomes a [`VerifyFailure`].
enum Fault<E> {
    Rejected {
        problem: String,
        reason: Option<String>,
    },
    Undecodable(DecodeError),
    Malformed(String),
    /// As on HotSpot, this one does not fall back on inference.
    UnreadableStackMap(&'static str),
    Hierarchy(E),
}

type Verdict<T, H> = Result<T, Box<Fault<<H as Hierarchy>::Error>>>;

impl<E> From<DecodeError> for Box<Fault<E>> {
    fn from(error: DecodeError) -> Self {
        Box::new(Fault::Undecodable(error))
    }
}

#[cold]
fn rejected<E>(problem: impl Into<String>) -> Box<Fault<E>> {
    Box::new(Fault::Rejected { problem: problem.into(), reason: None })
}

#[cold]
fn rejected_because<E>(problem: impl Into<String>, reason: impl Into<String>) -> Box<Fault<E>> {
    Box::new(Fault::Rejected { problem: problem.into(), reason: Some(reason.into()) })
}

#[cold]
fn malformed<E>(problem: impl Into<String>) -> Box<Fault<E>> {
    Box::new(Fault::Malformed(problem.into()))
}

#[inline]
fn require<E>(condition: bool, problem: &str) -> Result<(), Box<Fault<E>>> {
    if condition { Ok(()) } else { Err(rejected(problem)) }
}

/// The verification of one method.
struct Verifier<'v, 'a, H> {
    class: &'v ClassView<'a>,
    method: &'a MethodInfo,
    code: &'a Code,
    mode: Mode,
    types: &'v mut Types<'a, H>,
    /// The state before the current instruction, or after it once it has been stepped over.
    frame: frame::Frame,
    bci: Bci,
    /// Reused for each call's parameters.
    parameters: Vec<Type>,
}

fn verify_methods<'a, H: Hierarchy>(
    class: &ClassView<'a>,
    types: &mut Types<'a, H>,
    mode: Mode,
) -> Result<(), VerifyFailure<H::Error>> {
    types.mode = mode;
    let (mut frame, mut parameters) = Default::default();
    for &method in &class.methods {
        let Some(code) = &method.code else { continue };
        let mut verifier = Verifier { class, method, code, mode, types, frame, bci: 0, parameters };
        if let Err(fault) = verifier.run() {
            let is_final = matches!(*fault, Fault::UnreadableStackMap(_) | Fault::Hierarchy(_));
            let failure = verifier.failure(*fault);
            if mode == Mode::Inference || class.version.major != STACK_MAPS_MAJOR || is_final {
                return Err(failure);
            }
            // Inference decides, but HotSpot keeps the type checker's words.
            return match (verify_methods(class, types, Mode::Inference), failure) {
                (Err(VerifyFailure::Rejected(_)), first @ VerifyFailure::Rejected(_)) => Err(first),
                (verdict, _) => verdict,
            };
        }
        Verifier { frame, parameters, .. } = verifier;
    }
    Ok(())
}

impl<H: Hierarchy> Verifier<'_, '_, H> {
    fn run(&mut self) -> Verdict<(), H> {
        let listing = Listing::new(self.code)?;
        self.enter_method()?;
        match self.mode {
            Mode::Checking => self.check_types(&listing),
            Mode::Inference => self.infer_types(listing),
        }
    }

    fn mnemonic(&self, bci: Bci) -> String {
        let opcode = self.code.bytes.get(usize::from(bci));
        opcode.map_or("<invalid>".into(), |&opcode| op::mnemonic(opcode).unwrap_or("<illegal>".into()))
    }

    /// For a problem that HotSpot's type checker reports with the name of the instruction.
    fn in_instruction(&self, problem: &str) -> String {
        match self.mode {
            Mode::Checking => format!("{problem} in {}", self.mnemonic(self.bci)),
            Mode::Inference => problem.into(),
        }
    }

    /// For a problem that HotSpot's two verifiers have different words for.
    fn worded<'t>(&self, in_checking: &'t str, in_inference: &'t str) -> &'t str {
        if self.mode == Mode::Checking { in_checking } else { in_inference }
    }

    /// Words the message as HotSpot's verifier of the same mode does.
    fn failure(&self, fault: Fault<H::Error>) -> VerifyFailure<H::Error> {
        let (class, MethodInfo { name, descriptor, .. }) = (self.class.name, self.method);
        let (bci, problem, reason) = match fault {
            Fault::Hierarchy(error) => return VerifyFailure::Hierarchy(error),
            Fault::Malformed(problem) => {
                return VerifyFailure::Malformed(format!("{problem} in method {class}.{name}{descriptor}"));
            }
            Fault::UnreadableStackMap(problem) => {
                return self.failure(Fault::Malformed(format!("StackMapTable format error: {problem}")));
            }
            Fault::Undecodable(error) if error.problem.starts_with("Illegal exception table") => {
                return self.failure(Fault::Malformed(error.to_string()));
            }
            Fault::Undecodable(error) => (error.bci, error.problem.into(), None),
            Fault::Rejected { problem, reason } => (self.bci, problem, reason),
        };
        VerifyFailure::Rejected(match self.mode {
            Mode::Inference => {
                let reason = reason.map_or(String::new(), |reason| format!(": {reason}"));
                format!("(class: {class}, method: {name} signature: {descriptor}) {problem}{reason}")
            }
            Mode::Checking => {
                let place = format!("{class}.{name}{descriptor} @{bci}: {}", self.mnemonic(bci));
                let reason = reason.unwrap_or_else(|| "Error exists in the bytecode".into());
                let (place, reason) = (details::section("Location", [place]), details::section("Reason", [reason]));
                format!("{problem}\nException Details:\n{place}{reason}{}", details::of_code(self.code))
            }
        })
    }
}
