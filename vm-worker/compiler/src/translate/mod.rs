//! Translates bytecode to a graph by simulating its frames. One translator serves every level.
//!
//! Levels 2 and 3 add counters and a profile. Level 4 reads the profile, and inlines, prunes and speculates as it goes,
//! so that what it learns about a call's arguments is known inside the callee.

mod calls;
mod checks;
mod control;
mod counters;
mod dispatch;
mod exceptions;
mod frame;
mod handles;
mod heap;
mod inlining;
mod instructions;
mod intrinsics;
mod liveness;
mod outline;
mod regions;
mod shapes;

use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use vm_classfile::{BasicType, Bci, Hints, Kind, MethodInfo};

use crate::fold::{Claim, Editor};
use crate::graph::{Access, Args, Dominators, ENTRY, Exit, Graph, History, Node, OnException, Op, Place, Type, Value};
use crate::output::{CompileError, Dependency, Reason, Resume};
use crate::profile::Profile;
use crate::switches::Optimization;
use crate::vm::{Level, MethodFacts, MethodId, OsrEntry, Request, Vm};
use frame::{Activation, Frame};
pub use intrinsics::has_intrinsic;
pub use intrinsics::table::ROWS as INTRINSICS;
use outline::Outline;

/// Beyond this, a compilation would take seconds.
const MAX_NODES: usize = 200_000;

pub struct Translation {
    pub graph: Graph,
    pub dependencies: Vec<Dependency>,
    pub inlined_bytes: usize,
    pub inlining_log: String,
}

/// Why translation does not go on at the current place.
enum Stop {
    /// The current block is finished, and control never gets further.
    Unreachable,
    Failed(CompileError),
}

type Flow<T> = Result<T, Stop>;

fn unverifiable() -> Stop {
    Stop::Failed(CompileError::Unsupported("the bytecode would not pass verification".into()))
}

/// The runtime takes it on trust that the boot loader's classes have none.
fn unstructured_locking() -> Stop {
    Stop::Failed(CompileError::Unsupported("the locking is not structured".into()))
}

/// `None` if control does not get past the step.
fn survive<T>(step: Flow<T>) -> Flow<Option<T>> {
    match step {
        Err(Stop::Unreachable) => Ok(None),
        _ => step.map(Some),
    }
}

struct Translator<'a> {
    vm: &'a dyn Vm,
    request: &'a Request,
    editor: Editor<'a>,
    /// Outermost first.
    activations: Vec<Activation>,
    outlines: FxHashMap<MethodId, Rc<Outline>>,
    /// What level 3 records into.
    recording: Option<Arc<Profile>>,
    /// Constant arrays from `@Stable` fields, with how many dimensions are stable.
    stable_arrays: FxHashMap<Value, u8>,
    /// By object and offset: the last store to a final field.
    final_stores: FxHashMap<(Value, i32), Value>,
    /// The results of `valueOf`, with their contents.
    boxes: FxHashMap<Value, Value>,
    /// The references that have been given a narrower verification type than that of their definition.
    narrowed: EntitySet<Value>,
    /// For each parameter of a loop's header: its value in the first iteration.
    loop_entry_values: FxHashMap<Value, Value>,
    dependencies: Vec<Dependency>,
    inlined_bytes: usize,
    inlining_log: String,
    stress: Option<fastrand::Rng>,
}

pub fn translate(vm: &dyn Vm, request: &Request) -> Result<Translation, CompileError> {
    let mut graph = Graph::default();
    graph.history = History::new(request.log_optimizations);
    graph.add_block(1.0, false);
    let facts = vm.method(request.method);
    if facts.info.code.is_none() {
        return Err(CompileError::Unsupported("the method has no bytecode".into()));
    }
    let mut translator = Translator {
        vm,
        request,
        editor: Editor::new(vm, &mut graph, Dominators::default()),
        activations: Vec::new(),
        outlines: FxHashMap::default(),
        recording: (request.level == Level::Profiled).then(|| vm.profile_for_recording(request.method)),
        stable_arrays: FxHashMap::default(),
        final_stores: FxHashMap::default(),
        boxes: FxHashMap::default(),
        narrowed: EntitySet::new(),
        loop_entry_values: FxHashMap::default(),
        dependencies: Vec::new(),
        inlined_bytes: 0,
        inlining_log: String::new(),
        stress: request.stress_seed.map(fastrand::Rng::with_seed),
    };
    let entered = match &request.osr {
        Some(entry) => translator.enter_loop(facts, entry),
        None => translator.enter_method(facts),
    };
    if let Err(Stop::Failed(error)) = entered.and_then(|()| translator.translate_regions()) {
        return Err(error);
    }
    let Translator { dependencies, inlined_bytes, inlining_log, .. } = translator;
    drop_needless_stack_check(&mut graph);
    Ok(Translation { graph, dependencies, inlined_bytes, inlining_log })
}

/// Code that calls no Java method cannot recurse, and the stack has slack for its frame.
fn drop_needless_stack_check(graph: &mut Graph) {
    if !graph.nodes.values().any(|node| node.op == Op::Call) {
        graph.blocks[ENTRY].nodes.retain(|&value| graph.nodes[value].op != Op::StackCheck);
    }
}

/// The receiver's comes first.
fn argument_kinds(info: &MethodInfo) -> impl DoubleEndedIterator<Item = Kind> {
    let receiver = (!info.flags.is_static()).then_some(Kind::Reference);
    receiver.into_iter().chain(info.signature.parameters.iter().map(|parameter| parameter.kind()))
}

fn has_hint(facts: &MethodFacts, hint: Hints) -> bool {
    facts.trusted && facts.info.hints.intersects(hint)
}

impl Translator<'_> {
    fn optimizes(&self) -> bool {
        self.request.level == Level::Optimized
    }

    /// Whether a frame that was asked to leave does so when it is resumed, and not only at a back edge.
    fn leaves_promptly(&self) -> bool {
        self.optimizes() || self.request.is_debugged
    }

    /// The slots of the arguments, if a debugger may look at them.
    fn shown_arguments(&self, facts: &MethodFacts) -> Option<usize> {
        self.request.is_debugged.then(|| facts.info.argument_slots())
    }

    /// Whether the code may rest on a [`Dependency`] or on the profile.
    fn speculates(&self) -> bool {
        self.optimizes() && self.request.speculate
    }

    /// Whether the current instruction may have an exit for this reason: none was ever taken.
    fn may_speculate(&self, reason: Reason) -> bool {
        let (method, bci) = self.position();
        self.speculates() && self.vm.exit_count(method, bci, reason) == 0
    }

    fn depend_on(&mut self, dependency: Dependency) {
        if !self.dependencies.contains(&dependency) {
            self.dependencies.push(dependency);
        }
    }

    fn emit(&mut self, op: Op, kind: Option<Kind>, args: &[Value]) -> Value {
        self.editor.append(Node::new(op, kind, args))
    }

    fn load(&mut self, place: Place, basic_type: BasicType, offset: i32, args: &[Value]) -> Value {
        let op = Op::Load(Access::plain(place, basic_type, offset));
        if op.is_pure() {
            self.editor.pure(op, basic_type.kind(), args)
        } else {
            self.emit(op, Some(basic_type.kind()), args)
        }
    }

    fn typed(&mut self, value: Value, known: Type) -> Value {
        self.editor.graph.types[value] = known;
        value
    }

    fn enter_method(&mut self, facts: MethodFacts) -> Flow<()> {
        let method = self.request.method;
        let args: Args = argument_kinds(&facts.info).map(|kind| self.editor.graph.add_parameter(ENTRY, kind)).collect();
        let (receiver, parameters) = args.split_at(usize::from(!facts.info.flags.is_static()));
        for (index, &parameter) in parameters.iter().enumerate() {
            if self.optimizes() && self.editor.graph.kind(parameter) == Kind::Reference {
                self.typed(parameter, self.editor.declared_type(self.vm.declared_class(method, Some(index))));
            }
        }
        if let [receiver] = *receiver {
            let exact = self.vm.class(facts.holder).is_final;
            self.typed(receiver, Type { class: Some(facts.holder), exact, non_null: true });
        }
        let is_synchronized = facts.info.flags.is_synchronized();
        self.activate_with(method, facts, &args)?;
        let mut check = Node { on_exception: OnException::Unwind, ..Node::new(Op::StackCheck, None, &[]) };
        // The interpreter cannot take over a synchronized method before it has its lock.
        check.exit = if is_synchronized { None } else { self.invalidation_exit(Self::state_before, Resume::Before) };
        self.safepoint(check);
        self.count_invocation()?;
        self.lock_method();
        if is_synchronized && self.leaves_promptly() {
            let may_stay = self.may_stay();
            self.guard(may_stay, Reason::Invalidated)?;
        }
        self.open_first_region();
        Ok(())
    }

    /// That the frame has not been asked to leave.
    fn may_stay(&mut self) -> Claim {
        let word = self.emit(Op::MustLeave, Some(Kind::Long), &[]);
        self.editor.is_zero(word)
    }

    fn enter_loop(&mut self, facts: MethodFacts, entry: &OsrEntry) -> Flow<()> {
        let (bci, is_synchronized) = (entry.bci as Bci, facts.info.flags.is_synchronized());
        let code = facts.info.code.as_ref().ok_or_else(unverifiable)?;
        let outline =
            Rc::new(Outline::new(code, bci, self.optimizes(), self.shown_arguments(&facts)).map_err(Stop::Failed)?);
        let buffer = self.editor.graph.add_parameter(ENTRY, Kind::Long);
        let mut read = |slot: usize, kind| self.load(Place::Native, storage_of(kind), 8 * slot as i32, &[buffer]);
        let mut locals = vec![None; code.max_locals.into()];
        for (slot, (local, &kind)) in locals.iter_mut().zip(&entry.locals).enumerate() {
            if let Some(kind) = kind
                && outline.liveness.is_live(bci, slot)
            {
                *local = Some(read(slot, kind));
            }
        }
        let monitors = entry.monitors.iter().map(|&local| usize::from(local));
        let monitors = monitors.map(|local| locals[local].unwrap_or_else(|| read(local, Kind::Reference))).collect();
        let lock = is_synchronized.then(|| read(code.max_locals.into(), Kind::Reference));
        self.activate(self.request.method, facts, outline, locals);
        self.top_mut().lock = lock.map(|lock| self.typed(lock, Type::NON_NULL));
        self.top_mut().frame.monitors = monitors;
        self.begin_instruction(bci);
        self.open_first_region();
        Ok(())
    }

    /// Begins a call of the method at its first instruction.
    fn activate_with(&mut self, method: MethodId, facts: MethodFacts, args: &[Value]) -> Flow<()> {
        let code = facts.info.code.as_ref().ok_or_else(unverifiable)?;
        let outline = match self.outlines.get(&method) {
            Some(outline) => outline.clone(),
            None => Rc::new(Outline::new(code, 0, false, self.shown_arguments(&facts)).map_err(Stop::Failed)?),
        };
        self.outlines.insert(method, outline.clone());
        let mut locals: Vec<_> = args.iter().flat_map(|&arg| self.slots_of(arg)).collect();
        locals.resize(code.max_locals.into(), None);
        let receiver = if facts.info.flags.is_static() { None } else { Some(args[0]) };
        self.activate(method, facts, outline, locals);
        self.top_mut().receiver = receiver;
        Ok(())
    }

    fn activate(&mut self, method: MethodId, facts: MethodFacts, outline: Rc<Outline>, locals: Vec<Option<Value>>) {
        let is_inlined = !self.activations.is_empty();
        if is_inlined {
            self.inlined_bytes += facts.info.code.as_ref().map_or(0, |code| code.bytes.len());
        }
        let (caller_state, caller_scope) = is_inlined.then(|| (self.state_after(None), self.scope())).unzip();
        // Many method handles share one lambda form, whose own profile says nothing about any of them.
        let is_shared = has_hint(&facts, Hints::INJECTED_PROFILE | Hints::LAMBDA_FORM_COMPILED);
        let profile = if self.optimizes() && !is_shared { self.vm.profile(method) } else { None };
        let entries = profile.as_ref().map_or(1, |profile| profile.entries().max(1));
        self.activations.push(Activation {
            method,
            facts,
            outline,
            profile,
            scale: self.frequency() / entries as f32,
            entry: self.editor.block,
            receiver: None,
            lock: None,
            is_lock_elided: false,
            has_stored_final: false,
            caller_state,
            caller_scope,
            region: 0,
            bci: 0,
            frame: Frame { locals, ..Frame::default() },
            stack_before: Vec::new(),
            state_before: None,
            pending: Default::default(),
            headers: Default::default(),
            returns: Vec::new(),
            throws: Vec::new(),
        });
    }

    /// Takes a synchronized method's lock.
    fn lock_method(&mut self) {
        if self.top().facts.info.flags.is_synchronized() {
            let holder = self.editor.class(self.top().facts.holder);
            let object = self.top().receiver.unwrap_or_else(|| self.editor.mirror(holder));
            let is_held = self.activations.iter().any(|caller| caller.lock == Some(object));
            if is_held && self.request.switches.allows(Optimization::NestedLockElimination) {
                (self.top_mut().lock, self.top_mut().is_lock_elided) = (Some(object), true);
                return;
            }
            // The frame does not hold the lock while it waits for it, but does at the exit.
            let lock = self.safepoint(Node::new(Op::Lock, None, &[object]));
            self.top_mut().lock = Some(object);
            self.begin_instruction(0);
            self.editor.graph.nodes[lock].exit = self.invalidation_exit(Self::state_before, Resume::Before);
        }
    }

    /// The exit that a safepoint of level 4 takes if its frame was asked to leave while it waited.
    fn invalidation_exit(
        &mut self,
        state: impl FnOnce(&mut Self) -> crate::graph::StateId,
        resume: Resume,
    ) -> Option<Box<Exit>> {
        self.leaves_promptly().then(|| Box::new(Exit::new(state(self), Reason::Invalidated, resume)))
    }

    fn safepoint(&mut self, node: Node) -> Value {
        let (scope, observed) = (Some(self.scope()), self.observed());
        self.editor.append(Node { scope, observed, ..node })
    }
}

fn storage_of(kind: Kind) -> BasicType {
    match kind {
        Kind::Int => BasicType::Int,
        Kind::Long => BasicType::Long,
        Kind::Float => BasicType::Float,
        Kind::Double => BasicType::Double,
        Kind::Reference => BasicType::Reference,
    }
}
