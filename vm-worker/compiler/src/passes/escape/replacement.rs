//! Removes one object, and carries its fields' values to its loads and to the exits.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use vm_classfile::BasicType;

use super::candidate::Candidate;
use super::lock_change;
use crate::graph::{Block, Cfg, Graph, Node, Op, Substitutions, Value, Virtual};
use crate::output::Form;
use crate::vm::{Constant, Vm};

pub struct Replacement<'a> {
    pub vm: &'a dyn Vm,
    pub graph: &'a mut Graph,
    pub cfg: &'a Cfg,
    pub object: Value,
    pub candidate: Candidate,
    pub users: EntitySet<Value>,
    pub substitutions: &'a mut Substitutions,
}

impl Replacement<'_> {
    /// Every merge gets a parameter for every field. Those that are not needed are cleaned up afterwards.
    pub fn run(mut self, region: &[Block], locks: &FxHashMap<Block, u32>) {
        let kinds: Vec<_> = self.candidate.fields.iter().map(|field| field.1.kind()).collect();
        let mut at_end = SecondaryMap::<Block, Vec<Value>>::new();
        for &block in region {
            let mut contents: Vec<Value> = match self.cfg.predecessors[block][..] {
                _ if block == region[0] && self.candidate.form == Form::Box => vec![self.graph.args(self.object)[1]],
                _ if block == region[0] => kinds.iter().map(|&kind| self.graph.zero(kind)).collect(),
                [only] => at_end[only].clone(),
                _ => kinds.iter().map(|&kind| self.graph.add_parameter(block, kind)).collect(),
            };
            self.rewrite(block, &mut contents, locks[&block]);
            at_end[block] = contents;
        }
        for predecessors in region[1..].iter().map(|&block| &self.cfg.predecessors[block]).filter(|it| it.len() > 1) {
            for &from in predecessors {
                let jump = self.graph.terminator(from);
                self.graph.nodes[jump].args.extend(at_end[from].iter().copied());
            }
        }
        self.graph.nodes[self.object] = Node::new(Op::Virtual, self.graph.nodes[self.object].kind, &[]);
    }

    fn rewrite(&mut self, block: Block, contents: &mut [Value], mut locks: u32) {
        for value in std::mem::take(&mut self.graph.blocks[block].nodes) {
            let args = self.graph.args(value);
            if matches!(self.graph.op(value), Op::Test(_)) && args.contains(&self.object) {
                let is_same = Constant::Int((args[0] == args[1]).into());
                self.substitutions.insert(value, self.graph.constant(is_same));
            } else if let (Op::ArrayLength, Form::Array(length), true) =
                (self.graph.op(value), self.candidate.form, args == [self.object])
            {
                self.substitutions.insert(value, self.graph.constant(Constant::Int(length as i32)));
            } else if args.first() == Some(&self.object) {
                locks = locks.wrapping_add_signed(lock_change(self.graph.op(value)));
                self.replace_access(block, value, contents);
            } else if value != self.object {
                if self.users.contains(value) {
                    self.describe(value, contents, locks);
                }
                self.graph.blocks[block].nodes.push(value);
            }
        }
    }

    fn replace_access(&mut self, block: Block, value: Value, contents: &mut [Value]) {
        let field = self.candidate.accessed_field(self.vm, self.graph, value);
        let Some(index) = self.candidate.fields.iter().position(|&known| Some(known) == field) else { return };
        let (node, basic_type) = (&self.graph.nodes[value], self.candidate.fields[index].1);
        if matches!(node.op, Op::Load(_)) {
            return self.substitutions.insert(value, contents[index]);
        }
        contents[index] = node.args[node.args.len() - 1];
        if matches!(basic_type, BasicType::Byte | BasicType::Char | BasicType::Short) {
            let narrowing = Node::new(Op::Convert(basic_type), Some(basic_type.kind()), &contents[index..=index]);
            contents[index] = self.graph.append(block, narrowing);
        }
    }

    fn describe(&mut self, value: Value, contents: &[Value], locks: u32) {
        let Candidate { class, form, ref fields } = self.candidate;
        let fields =
            fields.iter().zip(contents).map(|(&(offset, basic_type), &value)| (offset, basic_type, value)).collect();
        if let Some(exit) = &mut self.graph.nodes[value].exit {
            exit.objects.push(Virtual { name: self.object, class, form, fields, locks });
        }
    }
}
