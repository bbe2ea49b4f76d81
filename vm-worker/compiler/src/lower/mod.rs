//! Lowers a graph to Cranelift's IR, in one walk over its blocks.

mod allocation;
mod arithmetic;
mod back_edges;
mod branches;
mod constants;
mod exits;
mod layout;
mod liveness;
mod locks;
mod memory;
mod observed;
mod references;
mod safepoints;
mod vector;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::CallConv;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vm_classfile::{BasicType, Kind};

use crate::abi::{Abi, RuntimeCall};
use crate::arch;
use crate::graph::{Block, Cfg, ENTRY, Graph, Loop, Observed, Op, Value};
use crate::output::{CompileError, Exit};
use crate::vm::{Constant, Level, Request, Vm};
use exits::Filler;
use liveness::Liveness;
pub use observed::Stored;
use references::{Arrival, BlockArgs, Departure, Reference};

const TRUSTED: MemFlagsData = MemFlagsData::trusted();
/// The namespaces of the functions that are called directly. A stub goes by its address, and a vector loop by its index.
pub const STUBS: u32 = 0;
pub const VECTOR_LOOPS: u32 = 1;
/// The source location of the branch that ends the first block of the loop to align. No safepoint has this index.
pub const ALIGNED_LOOP: u32 = 1 << 30;

/// A call that may collect. Its index is its source location in Cranelift.
pub struct Safepoint {
    pub scope: Option<u32>,
    /// The slots of [`Lowered::frame`] that hold references.
    pub slots: Vec<u32>,
    pub observed: Vec<(Observed, Kind, Stored)>,
}

pub struct Lowered {
    pub safepoints: Vec<Safepoint>,
    pub exits: Vec<Exit>,
    pub frame: ir::StackSlot,
    /// For the observed values that are no references.
    pub primitives: ir::StackSlot,
    pub leave_word: Option<ir::StackSlot>,
}

struct Lowering<'a> {
    vm: &'a dyn Vm,
    abi: &'a Abi,
    request: &'a Request,
    graph: &'a Graph,
    cfg: &'a Cfg,
    /// Empty below level 4.
    loops: Vec<Loop>,
    out_of_line: EntitySet<Block>,
    liveness: Liveness,
    cursor: FuncCursor<'a>,
    result: Option<Kind>,

    block: Block,
    /// When, in the current block, the current node reads its arguments.
    time: usize,
    /// All but references. A condition has eight bits.
    values: SecondaryMap<Value, Option<ir::Value>>,
    references: Vec<Reference>,
    last_uses: SecondaryMap<Value, (Block, usize)>,
    /// A type test that only the next node uses, with its operands. It becomes branches there.
    deferred: Option<(Value, SmallVec<[ir::Value; 2]>)>,
    departures: SecondaryMap<Block, Vec<usize>>,
    waiting: Vec<Option<Departure>>,
    headers: FxHashMap<Block, Arrival>,
    /// The blocks that jump back to a header.
    latches: Vec<ir::Block>,

    frame: ir::StackSlot,
    frame_slots: u32,
    primitives: ir::StackSlot,
    leave_word: Option<ir::StackSlot>,
    safepoints: Vec<Safepoint>,
    exits: Vec<Exit>,
    fillers: FxHashMap<Filler, ir::Block>,
    deoptimize: Option<ir::Block>,
    unwind: Option<ir::Block>,
    runtime_functions: FxHashMap<RuntimeCall, ir::FuncRef>,
    error: Option<CompileError>,
}

fn type_of(kind: Kind) -> ir::Type {
    match kind {
        Kind::Int => I32,
        Kind::Long | Kind::Reference => I64,
        Kind::Float => F32,
        Kind::Double => F64,
    }
}

fn signature(
    convention: CallConv,
    parameters: impl Iterator<Item = ir::Type>,
    result: Option<ir::Type>,
) -> ir::Signature {
    let returns = result.into_iter().map(AbiParam::new).collect();
    ir::Signature { params: parameters.map(AbiParam::new).collect(), returns, call_conv: convention }
}

pub fn lower(
    vm: &dyn Vm,
    request: &Request,
    graph: &Graph,
    function: &mut ir::Function,
) -> Result<Lowered, CompileError> {
    let cfg = Cfg::new(graph);
    let result = vm.method(request.method).info.signature.result.map(BasicType::kind);
    let parameters = graph.blocks[ENTRY].parameters.iter().map(|&parameter| type_of(graph.kind(parameter)));
    let returned = if request.osr.is_some() { Some(I64) } else { result.map(type_of) };
    function.signature = signature(CallConv::SystemV, [I32].into_iter().chain(parameters), returned);
    let mut area = |size| function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
    let (frame, primitives) = (area(0), area(0));
    let mut ops = cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes).map(|&value| graph.op(value));
    let leave_word = ops.any(|op| op.is_safepoint() || op == Op::MustLeave).then(|| area(8));
    let is_optimized = request.level == Level::Optimized;
    let loops = if is_optimized { Loop::find_all(&cfg) } else { Vec::new() };
    let aligned_header = layout::aligned_header(graph, &loops);
    let mut lowering = Lowering {
        vm,
        abi: vm.abi(),
        request,
        graph,
        cfg: &cfg,
        out_of_line: layout::out_of_line(graph, &cfg, &loops, is_optimized),
        loops,
        liveness: Liveness::new(graph, &cfg),
        cursor: FuncCursor::new(function),
        result,
        block: ENTRY,
        time: 0,
        values: SecondaryMap::with_capacity(graph.nodes.len()),
        references: Vec::new(),
        last_uses: SecondaryMap::with_capacity(graph.nodes.len()),
        deferred: None,
        departures: SecondaryMap::new(),
        waiting: Vec::new(),
        headers: FxHashMap::default(),
        latches: Vec::new(),
        frame,
        frame_slots: 0,
        primitives,
        leave_word,
        safepoints: Vec::new(),
        exits: Vec::new(),
        fillers: FxHashMap::default(),
        deoptimize: None,
        unwind: None,
        runtime_functions: FxHashMap::default(),
        error: None,
    };
    for &block in &cfg.order {
        lowering.lower_block(block);
    }
    lowering.finish_shared_blocks();
    let Lowering { safepoints, exits, frame_slots, headers, latches, error, .. } = lowering;
    if let Some(last) = aligned_header.and_then(|header| function.layout.last_inst(headers[&header].start)) {
        function.set_srcloc(last, ir::SourceLoc::new(ALIGNED_LOOP));
    }
    if is_optimized {
        back_edges::shorten(function, &latches);
        constants::anchor(function);
    }
    function.sized_stack_slots[frame].size = 8 * frame_slots;
    error.map_or(Ok(Lowered { safepoints, exits, frame, primitives, leave_word }), Err)
}

impl Lowering<'_> {
    fn optimizes(&self) -> bool {
        self.request.level == Level::Optimized
    }

    fn new_block(&mut self, cold: bool) -> ir::Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    fn current(&self) -> ir::Block {
        self.cursor.current_block().expect("the cursor is in a block")
    }

    /// A block that is as cold as the current one.
    fn next_block(&mut self) -> ir::Block {
        self.new_block(self.cursor.func.layout.is_cold(self.current()))
    }

    fn lower_block(&mut self, block: Block) {
        self.block = block;
        self.enter(block);
        self.note_last_uses(block);
        let nodes = &self.graph.blocks[block].nodes;
        for (index, &value) in nodes.iter().enumerate() {
            self.time = 2 * index + 1;
            self.lower_node(value, nodes.get(index + 1).copied());
        }
    }

    fn enter(&mut self, block: Block) {
        let data = &self.graph.blocks[block];
        let waiting = std::mem::take(&mut self.departures[block]);
        let mut departures: Vec<Departure> =
            waiting.into_iter().filter_map(|index| self.waiting[index].take()).collect();
        let is_header = self.cfg.is_loop_header(block);
        let mut incoming = SmallVec::<[ir::Value; 8]>::new();
        if departures.len() == 1 && !is_header {
            let only = departures.remove(0);
            self.cursor.goto_bottom(only.end);
            self.references = only.references;
            self.references.retain(|reference| self.liveness.is_live_in(block, reference.value));
            incoming.extend(only.arguments.iter().filter_map(BlockArg::as_value));
        } else {
            let start = self.new_block(self.out_of_line.contains(block));
            if block == ENTRY {
                self.cursor.func.dfg.append_block_param(start, I32);
                self.cursor.goto_bottom(start);
                self.clear_leave_word();
            }
            let types = data.parameters.iter().map(|&parameter| type_of(self.graph.kind(parameter)));
            incoming.extend(types.map(|it| self.cursor.func.dfg.append_block_param(start, it)));
            if block != ENTRY {
                self.merge(block, start, departures);
            }
        }
        for (&parameter, value) in data.parameters.iter().zip(incoming) {
            self.define(parameter, value);
        }
    }

    fn merge(&mut self, block: Block, start: ir::Block, departures: Vec<Departure>) {
        let arrival = self.plan_arrival(block, start, &departures);
        for departure in departures {
            self.cursor.goto_bottom(departure.end);
            self.references = departure.references;
            self.arrive(&arrival, departure.arguments);
        }
        self.receive(&arrival);
        if self.cfg.is_loop_header(block) {
            self.headers.insert(block, arrival);
        }
    }

    /// Leaves `end` open, to be continued when `to` is lowered.
    fn depart(&mut self, end: ir::Block, to: Block, arguments: BlockArgs) {
        self.departures[to].push(self.waiting.len());
        self.waiting.push(Some(Departure { block: self.block, end, references: self.references.clone(), arguments }));
    }

    fn jump(&mut self, value: Value) {
        let to = self.graph.blocks[self.block].successors[0];
        let arguments = self.operands(value).into_iter().map(BlockArg::Value).collect();
        match self.headers.get(&to).cloned() {
            Some(arrival) => {
                self.latches.push(self.current());
                self.arrive(&arrival, arguments);
            }
            None => self.depart(self.current(), to, arguments),
        }
    }

    fn define(&mut self, value: Value, lowered: ir::Value) {
        if self.graph.kind(value) == Kind::Reference {
            self.track(value, lowered);
        } else {
            self.values[value] = Some(lowered);
        }
    }

    fn constant(&mut self, constant: Constant) -> ir::Value {
        match constant {
            Constant::Int(number) => self.int(number),
            Constant::Long(number) => self.long(number),
            Constant::Float(bits) => self.cursor.ins().f32const(Ieee32::with_bits(bits)),
            Constant::Double(bits) => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            Constant::Null => self.long(0),
            Constant::Object(object) => {
                let slot = self.long(self.vm.root_slot(object).into());
                self.cursor.ins().load(I64, TRUSTED, slot, 0)
            }
        }
    }

    fn int(&mut self, number: i32) -> ir::Value {
        self.cursor.ins().iconst(I32, i64::from(number as u32))
    }

    fn long(&mut self, number: i64) -> ir::Value {
        self.cursor.ins().iconst(I64, number)
    }

    fn type_of_lowered(&self, value: ir::Value) -> ir::Type {
        self.cursor.func.dfg.value_type(value)
    }

    fn operand(&mut self, value: Value) -> ir::Value {
        if let Some(constant) = self.graph.as_constant(value) {
            return self.constant(constant);
        }
        match self.values[value] {
            Some(condition) if self.type_of_lowered(condition) == I8 => self.cursor.ins().uextend(I32, condition),
            Some(lowered) => lowered,
            None => self.fetch(value),
        }
    }

    fn operands(&mut self, value: Value) -> SmallVec<[ir::Value; 4]> {
        self.graph.args(value).iter().map(|&arg| self.operand(arg)).collect()
    }

    fn thread_word(&mut self, word: ir::Type, offset: i32) -> ir::Value {
        let thread = self.cursor.ins().get_pinned_reg(I64);
        self.cursor.ins().load(word, TRUSTED, thread, offset)
    }

    /// A continuation's frames move during a call, so no register may keep a slot's address. Cranelift puts it in one for
    /// a plain load that becomes another instruction's operand. An atomic load never does that, and is the same `mov`.
    fn load_from_frame(&mut self, area: ir::StackSlot, offset: i32) -> ir::Value {
        let address = self.cursor.ins().stack_addr(I64, area, offset);
        self.cursor.ins().atomic_load(I64, TRUSTED, address)
    }

    fn lower_node(&mut self, value: Value, next: Option<Value>) {
        let op = self.graph.op(value);
        match op {
            Op::Jump => self.jump(value),
            Op::Branch => self.branch(value),
            Op::Table(table) => self.table(value, table),
            Op::Guard(expected) => self.guard(value, expected),
            Op::Return => {
                let result = self.operands(value).first().copied();
                self.return_with(result);
            }
            Op::Unwind => {
                let unwind = self.unwind_block();
                self.cursor.ins().jump(unwind, &[]);
            }
            Op::Exit => self.exit_here(value),
            Op::IsSubtype | Op::InstanceOf { .. } => self.type_test(value, next),
            Op::New(_) | Op::NewArray(_) => self.allocate(value),
            Op::Lock | Op::Unlock => self.lock_or_unlock(value),
            Op::Poll | Op::StackCheck => self.poll(value, next),
            Op::Call => self.call_java(value),
            Op::Runtime(call) => self.call_runtime_node(value, call),
            Op::Function => self.call_function(value),
            Op::RecordType => self.record_type(value),
            Op::Store(access) => self.store(value, access),
            Op::Vector(index) => self.vector_loop(value, index),
            Op::Fence(barrier) => self.fence(barrier),
            Op::Publish => arch::release_fence(&mut self.cursor),
            Op::Blackhole => self.consume(value),
            Op::MustLeave => {
                let word = self.load_leave_word();
                self.define(value, word);
            }
            Op::LoadRoot => {
                let object = self.operands(value)[0];
                self.define(value, object);
            }
            Op::KeepAlive => {}
            Op::Assume(_) | Op::Box(_) | Op::LoopEntry | Op::LoopHeader | Op::SidePath => {
                unreachable!("the passes drop {op:?}")
            }
            _ if op.is_removable() && self.liveness.use_counts[value] == 0 => {}
            _ => {
                let result = self.access_memory(value).unwrap_or_else(|| self.compute(value));
                if self.graph.kind(value) == Kind::Reference {
                    self.forget_dead(self.time);
                }
                self.define(value, result);
            }
        }
    }
}
