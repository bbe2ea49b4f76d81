//! Branches, guards, tables and subtype tests.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, InstructionData, JumpTableData};

use super::references::BlockArgs;
use super::{Lowering, TRUSTED};
use crate::abi::{CLASS_OFFSET, RuntimeCall};
use crate::graph::{Op, Value};
use crate::vm::ClassId;

/// Where a test leads if it holds and if it fails, and which is likelier.
#[derive(Clone, Copy)]
struct Targets {
    holds: ir::Block,
    fails: ir::Block,
    is_likely: bool,
}

impl Lowering<'_> {
    /// Cranelift lays a branch's second target out first, and takes the first for the colder.
    fn branch_to(&mut self, condition: ir::Value, targets: Targets) {
        let dfg = &self.cursor.func.dfg;
        let comparison =
            if targets.is_likely { dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) } else { None };
        let inverse = match comparison {
            Some(InstructionData::IntCompare { cond, args, .. }) => {
                self.cursor.ins().icmp(cond.complement(), args[0], args[1])
            }
            Some(InstructionData::FloatCompare { cond, args, .. }) => {
                self.cursor.ins().fcmp(cond.complement(), args[0], args[1])
            }
            _ => {
                self.cursor.ins().brif(condition, targets.holds, &[], targets.fails, &[]);
                return;
            }
        };
        self.cursor.ins().brif(inverse, targets.fails, &[], targets.holds, &[]);
    }

    /// Goes to `rare` if the value is not zero, and on in a new block otherwise.
    pub(super) fn divert_if(&mut self, condition: ir::Value, rare: ir::Block) {
        let next = self.next_block();
        self.cursor.ins().brif(condition, rare, &[], next, &[]);
        self.cursor.goto_bottom(next);
    }

    fn decide(&mut self, condition: Value, targets: Targets) {
        match self.deferred.take() {
            Some((test, operands)) => self.branch_on_type(test, &operands, targets),
            None => {
                let condition = self.condition(condition);
                self.branch_to(condition, targets);
            }
        }
    }

    /// Gives each of the current block's successors a block to start in.
    fn open_successors(&mut self) -> Vec<ir::Block> {
        let graph = self.graph;
        let successors = &graph.blocks[self.block].successors;
        let open = |&successor| {
            let start = self.new_block(self.out_of_line.contains(successor));
            self.depart(start, successor, BlockArgs::new());
            start
        };
        successors.iter().map(open).collect()
    }

    pub(super) fn branch(&mut self, value: Value) {
        self.forget_dead(self.time);
        let starts = self.open_successors();
        let frequency = |index: usize| self.graph.blocks[self.graph.blocks[self.block].successors[index]].frequency;
        let targets = Targets { holds: starts[0], fails: starts[1], is_likely: frequency(0) > frequency(1) };
        self.decide(self.graph.args(value)[0], targets);
    }

    pub(super) fn table(&mut self, value: Value, table: u32) {
        let index = self.operands(value)[0];
        let starts = self.open_successors();
        let dfg = &mut self.cursor.func.dfg;
        let default = dfg.block_call(starts[0], &[]);
        let entries: Vec<_> =
            self.graph.tables[table as usize].iter().map(|&it| dfg.block_call(starts[it as usize], &[])).collect();
        let table = self.cursor.func.create_jump_table(JumpTableData::new(default, &entries));
        self.cursor.ins().br_table(index, table);
    }

    pub(super) fn guard(&mut self, value: Value, expected: bool) {
        let (exit, next) = (self.exit_block(value), self.next_block());
        let (holds, fails) = if expected { (next, exit) } else { (exit, next) };
        self.decide(self.graph.args(value)[0], Targets { holds, fails, is_likely: expected });
        self.cursor.goto_bottom(next);
    }

    pub(super) fn type_test(&mut self, value: Value, next: Option<Value>) {
        let decides = |&next: &Value| {
            matches!(self.graph.op(next), Op::Branch | Op::Guard(_)) && self.graph.args(next) == [value]
        };
        let is_fused = self.liveness.use_counts[value] == 1 && next.as_ref().is_some_and(decides);
        let operands = self.operands(value);
        if is_fused {
            self.deferred = Some((value, operands[..].into()));
            return;
        }
        let (holds, fails, done) = (self.next_block(), self.next_block(), self.next_block());
        self.branch_on_type(value, &operands, Targets { holds, fails, is_likely: true });
        for (block, truth) in [(holds, 1), (fails, 0)] {
            self.cursor.goto_bottom(block);
            let truth = self.cursor.ins().iconst(I8, truth);
            self.cursor.ins().jump(done, &[BlockArg::Value(truth)]);
        }
        self.cursor.goto_bottom(done);
        self.values[value] = Some(self.cursor.func.dfg.append_block_param(done, I8));
    }

    fn branch_on_type(&mut self, test: Value, operands: &[ir::Value], targets: Targets) {
        if let Op::InstanceOf { class, if_null } = self.graph.op(test) {
            let is_null = self.cursor.ins().icmp_imm_u(IntCC::Equal, operands[0], 0);
            self.divert_if(is_null, if if_null { targets.holds } else { targets.fails });
            let actual = self.cursor.ins().load(I32, TRUSTED, operands[0], CLASS_OFFSET);
            return self.branch_on_known_supertype(actual, class, targets);
        }
        if let Some(supertype) = self.graph.as_class(self.graph.args(test)[1]) {
            return self.branch_on_known_supertype(operands[0], supertype, targets);
        }
        let [class, supertype] = [0, 1].map(|index| self.cursor.ins().uextend(I64, operands[index]));
        let offset = self.cursor.ins().uload32(TRUSTED, supertype, self.abi.class.check_offset);
        let address = self.cursor.ins().iadd(class, offset);
        let word = self.cursor.ins().load(I32, TRUSTED, address, 0);
        self.branch_on_word(word, [operands[0], operands[1]], targets);
    }

    fn branch_on_known_supertype(&mut self, class: ir::Value, supertype: ClassId, targets: Targets) {
        let (info, wanted) = (self.vm.class(supertype), self.int(supertype.0 as i32));
        let word = if info.is_final {
            class
        } else {
            let address = self.cursor.ins().uextend(I64, class);
            self.cursor.ins().load(I32, TRUSTED, address, info.check_offset)
        };
        if info.secondary && !info.is_final {
            return self.branch_on_word(word, [class, wanted], targets);
        }
        let matches = self.cursor.ins().icmp(IntCC::Equal, word, wanted);
        self.branch_to(matches, targets);
    }

    /// The word is the supertype, or zero, or else the runtime must decide.
    fn branch_on_word(&mut self, word: ir::Value, classes: [ir::Value; 2], targets: Targets) {
        let (differs, ask) = (self.next_block(), self.new_block(true));
        if targets.is_likely {
            self.cursor.func.layout.set_cold(differs);
        }
        let matches = self.cursor.ins().icmp(IntCC::Equal, word, classes[1]);
        self.branch_to(matches, Targets { fails: differs, ..targets });
        self.cursor.goto_bottom(differs);
        self.cursor.ins().brif(word, ask, &[], targets.fails, &[]);
        self.cursor.goto_bottom(ask);
        let answer = self.call_leaf(RuntimeCall::IsSubtype, &classes, Some(I32)).expect("it has a result");
        self.cursor.ins().brif(answer, targets.holds, &[], targets.fails, &[]);
    }
}
