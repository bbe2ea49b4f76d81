//! Lowers a vector loop as two loops: one that takes several vectors in each iteration, and one for the rest.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32X4, F64X2, I64};
use cranelift_codegen::ir::{self, BlockArg, ConstantData, InstBuilder};
use vm_classfile::bytecode::BinaryOp;

use super::Lowering;
use super::memory::UNALIGNED;
use crate::abi::ARRAY_BASE_OFFSET;
use crate::graph::vector::{Step, VECTOR_BYTES, VectorLoop};
use crate::graph::{Op, Value};

/// The most vectors in an iteration, and the most steps.
const MAX_FACTOR: usize = 4;
const MAX_STEPS: usize = 32;

/// What stays the same in every iteration.
struct Shape<'a> {
    plan: &'a VectorLoop,
    args: &'a [ir::Value],
    integers: ir::Type,
    /// By step: a splat, the first iteration's counters, or the address of the first element.
    fixed: Vec<Option<ir::Value>>,
}

/// How many bytes of each array are done, and the reduction's lanes.
#[derive(Clone, Copy)]
struct Progress {
    bytes: ir::Value,
    reduced: Option<ir::Value>,
}

impl Progress {
    fn arguments(self) -> Vec<BlockArg> {
        [self.bytes].into_iter().chain(self.reduced).map(BlockArg::Value).collect()
    }
}

impl Lowering<'_> {
    pub(super) fn vector_loop(&mut self, value: Value, plan: &VectorLoop) {
        let args = self.operands(value);
        let lane = ir::Type::int(8 << plan.lane_shift).expect("a lane has 8 to 64 bits");
        let integers = lane.by(VECTOR_BYTES >> plan.lane_shift).expect("the lanes fill a vector");
        let mut shape = Shape { plan, args: &args, integers, fixed: Vec::new() };
        shape.fixed = plan.steps.iter().map(|&step| self.fixed_part(&shape, step)).collect();
        // A sum must count its first value once. The other operations do not mind its being in every lane.
        let is_additive = |op| matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Xor));
        let reduced = plan.reduction.map(|it| {
            let first = if is_additive(it.op) { self.cursor.ins().iconst(lane, 0) } else { args[it.initial] };
            self.splat(first, integers)
        });
        let mut progress = Progress { bytes: self.long(0), reduced };
        let end = self.cursor.ins().ishl_imm_u(args[1], i64::from(plan.lane_shift));
        let factor = Some((MAX_STEPS / plan.steps.len()).min(MAX_FACTOR)).filter(|&factor| factor > 1);
        for factor in factor.into_iter().chain([1]) {
            progress = self.repeat_iterations(&shape, progress, end, factor);
        }
        if let Some((reduction, reduced)) = plan.reduction.zip(progress.reduced) {
            let result = (0..integers.lane_count() as u8).fold(args[reduction.initial], |result, index| {
                let lane = self.cursor.ins().extractlane(reduced, index);
                self.combine(reduction.op, result, lane)
            });
            self.define(value, result);
        }
    }

    fn splat(&mut self, scalar: ir::Value, integers: ir::Type) -> ir::Value {
        let (given, lane) = (self.type_of_lowered(scalar), integers.lane_type());
        let scalar = if given.bits() > lane.bits() { self.cursor.ins().ireduce(lane, scalar) } else { scalar };
        let vector = self.type_of_lowered(scalar).by(integers.lane_count()).expect("it is as wide as a lane");
        self.cursor.ins().splat(vector, scalar)
    }

    fn combine(&mut self, op: Op, left: ir::Value, right: ir::Value) -> ir::Value {
        let is_float = self.type_of_lowered(left).lane_type().is_float();
        match op {
            Op::Binary(op) => self.binary(op, is_float, left, right),
            Op::Math(op) => self.math(op, is_float, &[left, right]),
            op => unreachable!("{op:?} does not work on lanes"),
        }
    }

    fn fixed_part(&mut self, shape: &Shape, step: Step) -> Option<ir::Value> {
        let Shape { plan, args, integers, .. } = *shape;
        Some(match step {
            Step::Splat(arg) => self.splat(args[arg], integers),
            Step::Counter => {
                let lane_bytes = |lane: u32| lane.to_le_bytes().into_iter().take(1 << plan.lane_shift);
                let numbers = (0..integers.lane_count()).flat_map(lane_bytes).collect::<ConstantData>();
                let numbers = self.cursor.func.dfg.constants.insert(numbers);
                let (numbers, start) = (self.cursor.ins().vconst(integers, numbers), self.splat(args[0], integers));
                self.cursor.ins().iadd(start, numbers)
            }
            Step::Load { array, .. } | Step::Store { array, .. } => {
                let index = self.cursor.ins().uextend(I64, args[array + 1]);
                let distance = self.cursor.ins().ishl_imm_u(index, i64::from(plan.lane_shift));
                self.cursor.ins().iadd(args[array], distance)
            }
            Step::Compute(..) | Step::Shift(..) => return None,
        })
    }

    /// Goes on for as long as `factor` vectors are left before the end.
    fn repeat_iterations(&mut self, shape: &Shape, before: Progress, end: ir::Value, factor: usize) -> Progress {
        let stride = i64::from(VECTOR_BYTES) * factor as i64;
        let last = self.cursor.ins().iadd_imm_s(end, -stride);
        let [body, done] = [(); 2].map(|()| self.next_block());
        let [at_start, after] = [body, done].map(|block| {
            let mut parameter = |width| self.cursor.func.dfg.append_block_param(block, width);
            Progress { bytes: parameter(I64), reduced: before.reduced.map(|_| parameter(shape.integers)) }
        });
        let go_on_or_leave = |this: &mut Self, progress: Progress| {
            let has_room = this.cursor.ins().icmp(IntCC::SignedLessThanOrEqual, progress.bytes, last);
            this.cursor.ins().brif(has_room, body, &progress.arguments(), done, &progress.arguments());
        };
        go_on_or_leave(self, before);
        self.cursor.goto_bottom(body);
        let mut reduced = at_start.reduced;
        for vector in 0..factor as i32 {
            let values = self.vector_iteration(shape, at_start.bytes, vector * VECTOR_BYTES as i32);
            reduced = shape.plan.reduction.zip(reduced).map(|(it, sum)| self.combine(it.op, sum, values[it.step]));
        }
        let bytes = self.cursor.ins().iadd_imm_s(at_start.bytes, stride);
        go_on_or_leave(self, Progress { bytes, reduced });
        self.cursor.goto_bottom(done);
        after
    }

    /// The steps' values for the elements at `bytes` plus `ahead`.
    fn vector_iteration(&mut self, shape: &Shape, bytes: ir::Value, ahead: i32) -> Vec<ir::Value> {
        let Shape { plan, args, integers, .. } = *shape;
        let floats = if plan.lane_shift == 2 { F32X4 } else { F64X2 };
        let mut values = Vec::<ir::Value>::new();
        for (&step, &fixed) in plan.steps.iter().zip(&shape.fixed) {
            let fixed = || fixed.expect("this kind of step has a fixed part");
            values.push(match step {
                Step::Splat(_) => fixed(),
                Step::Counter => {
                    let bytes = self.cursor.ins().iadd_imm_s(bytes, i64::from(ahead));
                    let iterations = self.cursor.ins().ushr_imm_u(bytes, i64::from(plan.lane_shift));
                    let iterations = self.splat(iterations, integers);
                    self.cursor.ins().iadd(fixed(), iterations)
                }
                Step::Load { is_float, .. } => {
                    let (address, vector) =
                        (self.cursor.ins().iadd(fixed(), bytes), if is_float { floats } else { integers });
                    self.cursor.ins().load(vector, UNALIGNED, address, ARRAY_BASE_OFFSET + ahead)
                }
                Step::Store { step, .. } => {
                    let address = self.cursor.ins().iadd(fixed(), bytes);
                    self.cursor.ins().store(UNALIGNED, values[step], address, ARRAY_BASE_OFFSET + ahead);
                    values[step]
                }
                Step::Compute(op, [left, right]) => self.combine(op, values[left], values[right]),
                Step::Shift(op, step, distance) => self.combine(op, values[step], args[distance]),
            });
        }
        values
    }
}
