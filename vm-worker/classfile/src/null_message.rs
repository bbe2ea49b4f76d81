//! The message of a NullPointerException that an instruction raised (JEP 358), word for word as HotSpot has it.
//!
//! It names the action that failed, then follows the null operand back to the instructions that produced it.

use crate::bytecode::{Effect, Instruction, InvokeKind, Listing, Literal};
use crate::{BasicType, Bci, Code, ConstantPool, Kind, MemberRef, MethodInfo, descriptor};

/// How many steps of an access path are shown.
const MAX_DETAIL: u8 = 5;
/// Array indices nest without using up detail, so the recursion has a bound of its own.
const MAX_TERMS: u32 = 200;
/// The analysis gives up after recording this many operands.
const MAX_OPERANDS: usize = 1_000_000;

/// `None` if the instruction at `bci` cannot raise the exception. That includes a constructor call, so an exception that
/// the program made itself gets no message.
pub fn describe(method: &MethodInfo, pool: &ConstantPool, bci: Bci) -> Option<String> {
    let code = method.code.as_ref()?;
    let listing = Listing::new(code).ok()?;
    let instruction = listing.at(bci)?;
    let action = failed_action(instruction, pool)?;
    // What was null is the deepest operand.
    let Effect::Compute(popped, _) = Effect::of(instruction, pool)? else { return None };
    let depth = usize::from(popped) - 1;

    let states = trace_operands(code, &listing, pool, bci);
    let mut paths = AccessPaths { method, code, pool, listing: &listing, states, terms: 0 };
    let Some(source) = paths.source(bci, depth) else { return Some(action) };
    let is_call = matches!(listing.at(source), Some(Instruction::Invoke(..)));
    Some(match paths.describe(bci, depth, MAX_DETAIL) {
        Some(path) if is_call => format!("{action} because the return value of \"{path}\" is null"),
        Some(path) => format!("{action} because \"{path}\" is null"),
        None => format!("{action} because \""),
    })
}

fn failed_action(instruction: &Instruction, pool: &ConstantPool) -> Option<String> {
    let array = |element| match element {
        BasicType::Byte => "byte/boolean",
        BasicType::Reference => "object",
        other => other.java_name(),
    };
    Some(match *instruction {
        Instruction::ArrayLoad(element) => format!("Cannot load from {} array", array(element)),
        Instruction::ArrayStore(element) => format!("Cannot store to {} array", array(element)),
        Instruction::ArrayLength => "Cannot read the array length".into(),
        Instruction::Throw => "Cannot throw exception".into(),
        Instruction::MonitorEnter => "Cannot enter synchronized block".into(),
        Instruction::MonitorExit => "Cannot exit synchronized block".into(),
        Instruction::GetField(index) => format!("Cannot read field \"{}\"", pool.member(index)?.name),
        Instruction::PutField(index) => format!("Cannot assign field \"{}\"", pool.member(index)?.name),
        Instruction::Invoke(kind, index) if kind.has_receiver() => {
            format!("Cannot invoke \"{}\"", method_name(pool.member(index).filter(|method| method.name != "<init>")?))
        }
        _ => return None,
    })
}

fn member_name(member: MemberRef) -> String {
    let class = match member.class_name.as_str() {
        "java/lang/Object" => "Object",
        "java/lang/String" => "String",
        other => other,
    };
    format!("{}.{}", class.replace('/', "."), member.name)
}

fn method_name(method: MemberRef) -> String {
    // HotSpot matches these as prefixes, and so shortens StringBuilder too.
    let shorten = |name: String| match name.strip_prefix("java.lang.") {
        Some(short) if short.starts_with("Object") || short.starts_with("String") => short.to_owned(),
        _ => name,
    };
    let parameters: Vec<_> =
        descriptor::parameters(method.descriptor).map(descriptor::java_name).map(shorten).collect();
    format!("{}({})", member_name(method), parameters.join(", "))
}

/// What is known before an instruction.
#[derive(Clone, Default)]
struct State {
    /// For each stack slot, the instruction that pushed it, if only one can have.
    sources: Vec<Option<Bci>>,
    /// A bit for each of the first 64 local variables that may have been stored to.
    written: u64,
}

impl State {
    fn apply(&mut self, bci: Bci, effect: Effect) {
        let (popped, pushed) = match effect {
            Effect::Compute(popped, pushed) => (popped.into(), pushed),
            Effect::Load(kind, _) => (0, Some(kind)),
            Effect::Store(kind, local) => {
                self.written |= 1u64.unbounded_shl(local.into());
                (kind.slots(), None)
            }
            Effect::Shuffle(op) => return op.apply(&mut self.sources).unwrap_or_default(),
        };
        self.sources.truncate(self.sources.len().saturating_sub(popped));
        self.sources.extend(std::iter::repeat_n(Some(bci), pushed.map_or(0, Kind::slots)));
    }

    fn absorb(&mut self, other: &State) {
        for (source, other) in self.sources.iter_mut().zip(&other.sources) {
            source.take_if(|source| Some(*source) != *other);
        }
        self.written |= other.written;
    }
}

/// The state before each instruction. To give HotSpot's messages this is as rough as HotSpot's analysis: it sweeps the
/// code only until it reaches `goal`, starts handlers afresh, and lets switches fall through.
fn trace_operands(code: &Code, listing: &Listing, pool: &ConstantPool, goal: Bci) -> Vec<Option<State>> {
    let mut states = vec![None; listing.instructions.len()];
    for handler in &code.handlers {
        states[listing.position(handler.handler)] = Some(State { sources: vec![Some(handler.handler)], written: 0 });
    }
    states[0] = Some(State::default());
    let (mut operands, mut reached_more) = (0, true);
    while std::mem::take(&mut reached_more) {
        for (position, &(bci, instruction)) in listing.instructions.iter().enumerate() {
            let Some(mut state) = states[position].clone() else { continue };
            if bci == goal || operands > MAX_OPERANDS {
                return states;
            }
            match Effect::of(&instruction, pool) {
                Some(effect) if !matches!(instruction, Instruction::CheckCast(_)) => state.apply(bci, effect),
                _ => {}
            }
            let goes_on = instruction.falls_through() || matches!(instruction, Instruction::Switch(_));
            let next = if goes_on { listing.successor(position).ok() } else { None };
            for target in next.into_iter().chain(instruction.targets()) {
                let known = &mut states[listing.position(target)];
                match known {
                    Some(known) => state.absorb(known),
                    None => (operands, reached_more) = (operands + state.sources.len(), true),
                }
                *known = Some(state.clone());
            }
        }
    }
    states
}

struct AccessPaths<'a> {
    method: &'a MethodInfo,
    code: &'a Code,
    pool: &'a ConstantPool,
    listing: &'a Listing<'a>,
    states: Vec<Option<State>>,
    terms: u32,
}

impl AccessPaths<'_> {
    fn state(&self, bci: Bci) -> Option<&State> {
        self.states[self.listing.position(bci)].as_ref()
    }

    /// The instruction that pushed the operand which lies `depth` slots down at `bci`.
    fn source(&self, bci: Bci, depth: usize) -> Option<Bci> {
        *self.state(bci)?.sources.iter().nth_back(depth)?
    }

    /// That operand as a Java expression.
    fn describe(&mut self, bci: Bci, depth: usize, detail: u8) -> Option<String> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return None;
        }
        let less_detail = detail.checked_sub(1)?;
        let source = self.source(bci, depth)?;
        Some(match *self.listing.at(source)? {
            Instruction::Load(Kind::Int | Kind::Reference, local) => {
                let is_argument = local < 64 && self.state(bci)?.written & (1 << local) == 0;
                self.local_name(source, local, is_argument)
            }
            Instruction::Push(Literal::Null) => "null".into(),
            Instruction::Push(Literal::Int(value)) => value.to_string(),
            Instruction::ArrayLoad(BasicType::Int | BasicType::Reference) => {
                let (array, index) = (self.describe(source, 1, less_detail), self.describe(source, 0, detail));
                format!("{}[{}]", array.as_deref().unwrap_or("<array>"), index.as_deref().unwrap_or("..."))
            }
            Instruction::GetStatic(index) => member_name(self.pool.member(index)?),
            Instruction::GetField(index) => {
                let holder = self.describe(source, 0, less_detail).map_or(String::new(), |holder| holder + ".");
                holder + self.pool.member(index)?.name
            }
            Instruction::Invoke(kind, index) if kind != InvokeKind::Dynamic => method_name(self.pool.member(index)?),
            _ => return None,
        })
    }

    fn local_name(&self, bci: Bci, local: u16, is_argument: bool) -> String {
        let declared = self.code.local_variables.iter().find(|variable| {
            variable.slot == local && bci.checked_sub(variable.start).is_some_and(|offset| offset <= variable.length)
        });
        if let Some(name) = declared.and_then(|variable| self.pool.utf8(variable.name)) {
            return name.to_string();
        }
        let receiver = (!self.method.flags.is_static()).then_some(0);
        let parameters = self.method.signature.parameters.iter().zip(1..);
        let numbers = parameters.flat_map(|(parameter, number)| std::iter::repeat_n(number, parameter.kind().slots()));
        let argument = if is_argument { receiver.into_iter().chain(numbers).nth(local.into()) } else { None };
        match argument {
            Some(0) => "this".into(),
            Some(number) => format!("<parameter{number}>"),
            None => format!("<local{local}>"),
        }
    }
}
