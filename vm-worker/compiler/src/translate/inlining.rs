//! Decides which calls to inline, and inlines them.

use std::fmt::Write;

use vm_classfile::bytecode::{Instruction, InvokeKind};
use vm_classfile::{BasicType, Code, Hints};

use super::calls::Call;
use super::control::MATURE;
use super::{Flow, Translator, has_hint, survive};
use crate::graph::{Type, Value};
use crate::vm::{Dispatch, MethodId};

/// Sizes of bytecode: no larger than a call, worth it anywhere, and worth it at a hot site.
const TRIVIAL_SIZE: usize = 8;
const SMALL_SIZE: usize = 35;
const HOT_SIZE: usize = 325;
/// Calls for each entry into the compiled code.
const HOT_FREQUENCY: f32 = 0.1;
const HOT_INVOCATIONS: u32 = 250;
const RARE_FREQUENCY: f32 = 0.002;
/// A method whose own level 4 code is larger than this gains little from being copied.
const BIG_CODE: u32 = 6000;
const MAX_DEPTH: usize = 15;
/// Lambda forms and other methods that must be inlined do not count toward `MAX_DEPTH`, only toward this.
const MAX_FORCED_DEPTH: usize = 80;
/// A lambda's object calls its body, which may call an accessor.
const MAX_LEAF_DEPTH: usize = 3;
const MAX_RECURSION: usize = 1;
/// A small method spends much of its time on its frame, so it is copied into itself once more.
const MAX_SMALL_RECURSION: usize = 2;
/// Sizes of the graph at which larger, small and then all methods stop being inlined.
const HOT_BUDGET: usize = 2_500;
const SMALL_BUDGET: usize = 5_000;
const FORCED_BUDGET: usize = 30_000;

/// Either way it has a reason, for the log.
type Verdict = Result<&'static str, &'static str>;

impl Translator<'_> {
    pub(super) fn inline_or_call(&mut self, call: Call) -> Flow<Option<Value>> {
        let verdict = self.judge(call);
        self.log_inlining(call, verdict.unwrap_or_else(|reason| reason));
        if verdict.is_ok() { self.inline(call) } else { self.call_directly(call) }
    }

    pub(super) fn log_inlining(&mut self, call: Call, verdict: &str) {
        if self.request.log_inlining {
            let (indent, bci, info) = (2 * self.activations.len(), self.top().bci, &call.facts.info);
            let holder = self.vm.class(call.facts.holder).name.replace('/', ".");
            let size = info.code.as_ref().map_or(0, |code| code.bytes.len());
            let _ = writeln!(
                self.inlining_log,
                "{:indent$}@ {bci}   {holder}::{} ({size} bytes)   {verdict}",
                "", info.name
            );
        }
    }

    fn judge(&mut self, call: Call) -> Verdict {
        let code = call.facts.info.code.as_ref().ok_or("no bytecode")?;
        let nodes = self.editor.graph.nodes.len();
        let recursion = self.activations.iter().filter(|it| it.method == call.method).count();
        let max_recursion = if code.bytes.len() <= SMALL_SIZE { MAX_SMALL_RECURSION } else { MAX_RECURSION };
        match call.facts.forced_inlining {
            Some(false) => return Err("disallowed by CompileCommand"),
            _ if has_hint(call.facts, Hints::DONT_INLINE) => {
                return Err("don't inline by annotation");
            }
            // With its intrinsic off, only a call keeps the argument alive.
            _ if call.facts.trusted && call.facts.info.name == "reachabilityFence" => return Err("a fence"),
            _ if !self.request.inline => return Err("inlining is off"),
            _ if nodes > FORCED_BUDGET => return Err("the graph is too large"),
            _ if self.activations.len() > MAX_FORCED_DEPTH => return Err("inlining too deep"),
            _ if !self.optimizes() => {
                let is_plain = recursion == 0 && nodes < SMALL_BUDGET && self.needs_no_profile(call, code);
                return if is_plain { Ok("inline") } else { Err("not trivial") };
            }
            _ if has_hint(call.facts, Hints::LAMBDA_FORM_COMPILED) => return Ok("force inline by annotation"),
            _ if recursion > max_recursion && !has_hint(call.facts, Hints::FORCE_INLINE) => {
                return Err("recursive inlining is too deep");
            }
            Some(true) => return Ok("force inline by CompileCommand"),
            None if has_hint(call.facts, Hints::FORCE_INLINE) => return Ok("force inline by annotation"),
            None => {}
        }
        if self.is_vector_operation(call, code) {
            return Ok("a vector operation");
        }
        let is_counted =
            |it: &&super::Activation| !has_hint(&it.facts, Hints::FORCE_INLINE | Hints::LAMBDA_FORM_COMPILED);
        if self.activations.iter().filter(is_counted).count() > MAX_DEPTH && code.bytes.len() > TRIVIAL_SIZE {
            return Err("inlining too deep");
        }
        if let Some(random) = &mut self.stress {
            let is_chosen = random.bool() && nodes < SMALL_BUDGET && code.bytes.len() <= HOT_SIZE;
            return if is_chosen { Ok("inline at random") } else { Err("left out at random") };
        }
        self.weigh(call, code.bytes.len(), nodes)
    }

    /// The Vector API's Java code makes an array for each result. Only with all of it inlined do those become registers.
    fn is_vector_operation(&self, call: Call, code: &Code) -> bool {
        let is_in_package = || {
            let class = self.vm.class(call.facts.holder).name;
            class.starts_with("jdk/incubator/vector/") || class.starts_with("jdk/internal/vm/vector/")
        };
        call.facts.trusted
            && self.activations.len() > 1
            && code.bytes.len() <= HOT_SIZE
            && call.facts.invocations >= HOT_INVOCATIONS
            && !self.is_cold()
            && is_in_package()
    }

    fn weigh(&self, call: Call, size: usize, nodes: usize) -> Verdict {
        let is_exception =
            || self.vm.boot_class("java/lang/Throwable").is_some_and(|it| self.vm.is_subtype(call.facts.holder, it));
        match size {
            _ if call.facts.info.name == "<init>" && is_exception() => Err("exception constructor"),
            0..=TRIVIAL_SIZE => Ok("accessor"),
            _ if self.is_cold() || self.frequency() < RARE_FREQUENCY => Err("call site is rarely reached"),
            _ if self.has_no_history() => Err("the caller has hardly run"),
            _ if nodes > if size <= SMALL_SIZE { SMALL_BUDGET } else { HOT_BUDGET } => Err("the graph is too large"),
            _ if call.facts.optimized_size.is_some_and(|size| size > BIG_CODE) => {
                Err("already compiled into a big method")
            }
            _ if size <= SMALL_SIZE => Ok("inline"),
            _ if size > HOT_SIZE => Err("hot method too big"),
            _ if self.frequency() < HOT_FREQUENCY => Err("too big"),
            _ if call.facts.invocations < HOT_INVOCATIONS => Err("executed too few times"),
            _ if self.vm.profile(call.method).is_none() && self.top().profile.is_some() => Err("callee has no profile"),
            _ => Ok("inline (hot)"),
        }
    }

    pub(super) fn would_inline_leaves(&self) -> bool {
        self.request.inline
            && self.frequency() >= HOT_FREQUENCY
            && self.editor.graph.nodes.len() <= HOT_BUDGET
            && self.activations.len() + MAX_LEAF_DEPTH <= MAX_DEPTH
    }

    /// Whether a method is small, has no loop, and calls only methods of that kind, each known without a profile.
    pub(super) fn is_leaf(&self, method: MethodId) -> bool {
        self.is_leaf_within(method, MAX_LEAF_DEPTH)
    }

    fn is_leaf_within(&self, method: MethodId, depth: usize) -> bool {
        let facts = self.vm.method(method);
        let Some(code) = &facts.info.code else { return false };
        let is_plain = |(bci, instruction): (u16, Instruction)| match instruction {
            Instruction::Invoke(..) => self.vm.linked_call(method, bci.into()).is_some_and(|link| {
                link.dispatch == Dispatch::Direct && depth > 1 && self.is_leaf_within(link.method, depth - 1)
            }),
            _ => instruction.targets().all(|target| target > bci),
        };
        code.bytes.len() <= SMALL_SIZE
            && !facts.info.flags.is_synchronized()
            && code.instructions().all(|decoded| decoded.is_ok_and(is_plain))
    }

    /// So it is under `-Xcomp`, where any call is as likely as any other never to be made.
    fn has_no_history(&self) -> bool {
        let root = &self.activations[0];
        self.request.osr.is_none()
            && root.facts.invocations < MATURE as u32
            && self.frequency() <= 1.0
            && self.activations.len() > 1
    }

    /// Below level 4, only straight code that is linked and would record nothing is inlined.
    fn needs_no_profile(&self, call: Call, code: &Code) -> bool {
        use Instruction::*;
        let is_plain = |(bci, instruction): (u16, Instruction)| match instruction {
            Push(_) | Load(..) | Store(..) | Stack(_) | Binary(..) | Negate(_) | Convert { .. } | Return(_) => true,
            ArrayStore(element) => element != BasicType::Reference,
            ArrayLoad(_) | ArrayLength => true,
            GetField(_) | PutField(_) | GetStatic(_) => self.vm.linked_field(call.method, bci.into()).is_some(),
            Invoke(InvokeKind::Static | InvokeKind::Special | InvokeKind::Virtual, _) => {
                self.vm.linked_call(call.method, bci.into()).is_some_and(|link| link.dispatch == Dispatch::Direct)
            }
            _ => false,
        };
        code.bytes.len() <= SMALL_SIZE
            && code.handlers.is_empty()
            && !call.facts.info.flags.is_synchronized()
            && code.instructions().all(|decoded| decoded.is_ok_and(is_plain))
    }

    fn inline(&mut self, call: Call) -> Flow<Option<Value>> {
        self.activate_with(call.method, call.facts.clone(), call.args)?;
        self.lock_method();
        self.open_first_region();
        self.translate_regions()?;
        let callee = self.activations.pop().expect("the callee was activated");
        if let Some(Some(exception)) = survive(self.join(&callee.throws))? {
            self.editor.refine(exception, Type::NON_NULL);
            survive(self.throw::<()>(exception))?;
        }
        self.join(&callee.returns)
    }
}
