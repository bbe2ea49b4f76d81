//! The graph as text. Blocks and values are numbered as they appear, so the text shows nothing of the graph's history.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Access, Block, Cfg, Exit, Graph, Guard, Op, Order, Place, Value};
use crate::abi::RuntimeCall;
use crate::vm::{ClassId, Constant, MethodId, Vm};

impl Graph {
    pub fn to_text(&self, vm: &dyn Vm) -> String {
        let cfg = Cfg::new(self);
        let values = cfg.order.iter().flat_map(|&block| {
            let data = &self.blocks[block];
            data.parameters.iter().chain(&data.nodes).filter(|&&value| self.nodes[value].kind.is_some())
        });
        let numbers = values.enumerate().map(|(number, &value)| (value, number)).collect();
        let printer = Printer { graph: self, vm, cfg: &cfg, numbers };
        cfg.order.iter().map(|&block| printer.block(block)).collect()
    }
}

struct Printer<'a> {
    graph: &'a Graph,
    vm: &'a dyn Vm,
    cfg: &'a Cfg,
    numbers: FxHashMap<Value, usize>,
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    fn block(&self, block: Block) -> String {
        let data = &self.graph.blocks[block];
        let parameters = list(data.parameters.iter().map(|&value| self.value(value)));
        let mut text =
            format!("b{}({parameters}):{}\n", self.cfg.position(block), if data.cold { " cold" } else { "" });
        for &value in &data.nodes {
            let node = &self.graph.nodes[value];
            let result = node.kind.map(|_| format!("{} = ", self.value(value))).unwrap_or_default();
            let args = list(node.args.iter().enumerate().map(|(position, &arg)| self.argument(value, position, arg)));
            text += format!("  {result}{} {args}", self.op(node.op)).trim_end();
            if value == self.graph.terminator(block) && !data.successors.is_empty() {
                let successors = list(data.successors.iter().map(|&to| format!("b{}", self.cfg.position(to))));
                let _ = write!(text, " -> {successors}");
            }
            if let Some(guards) = &node.guards {
                let _ = write!(text, "  under [{}]", list(guards.iter().map(|&guard| self.guard(guard))));
            }
            if let Some(exit) = &node.exit {
                text += &self.exit(exit);
            }
            text.push('\n');
        }
        text
    }

    /// A check goes by its condition, and an edge by its block.
    fn guard(&self, guard: Guard) -> String {
        match guard {
            Guard::Check(check) => self.value(self.graph.args(check)[0]),
            Guard::Edge(block) => format!("b{}", self.cfg.position(block)),
        }
    }

    fn op(&self, op: Op) -> String {
        let access = |verb: &str, access: Access| {
            let order = if access.order == Order::Plain { String::new() } else { format!("{:?} ", access.order) };
            let has_offset = !matches!(access.place, Place::Element | Place::Unsafe | Place::Bytes);
            let offset = if has_offset { format!("+{}", access.offset) } else { String::new() };
            format!("{verb} {order}{:?}{offset}", access.place)
        };
        match op {
            Op::Binary(op) => format!("{op:?}"),
            Op::Math(op) => format!("{op:?}"),
            Op::Test(relation) => format!("{relation:?}"),
            Op::Runtime(call) => format!("{call:?}"),
            Op::Guard(expected) => if expected { "Guard" } else { "GuardNot" }.into(),
            Op::Load(place) => access("Load", place),
            Op::Store(place) => access("Store", place),
            Op::New(class) => format!("New {}", self.vm.class(class).name),
            Op::Assume(class) => format!("Assume {}", self.vm.class(class).name),
            Op::NewArray(_) => "NewArray".into(),
            Op::InstanceOf { class, if_null } => {
                format!("InstanceOf{} {}", if if_null { "OrNull" } else { "" }, self.vm.class(class).name)
            }
            _ => format!("{op:?}"),
        }
    }

    /// Names a constant that stands for a class or a method.
    fn argument(&self, user: Value, position: usize, value: Value) -> String {
        let Some(Constant::Int(address @ 1..)) = self.graph.as_constant(value) else { return self.value(value) };
        let compares_class = || self.graph.op(self.graph.args(user)[0]) == Op::ClassOf;
        match (self.graph.op(user), position) {
            (Op::Call, 0) | (Op::Runtime(RuntimeCall::SelectInterfaceMethod), 1) => {
                self.method(MethodId(address as u32))
            }
            (Op::NewArray(_), 0) | (Op::IsSubtype, _) => self.vm.class(ClassId(address as u32)).name.to_string(),
            (Op::Test(_), 1) if compares_class() => self.vm.class(ClassId(address as u32)).name.to_string(),
            _ => self.value(value),
        }
    }

    fn method(&self, method: MethodId) -> String {
        let facts = self.vm.method(method);
        format!("{}.{}", self.vm.class(facts.holder).name, facts.info.name)
    }

    fn value(&self, value: Value) -> String {
        match self.graph.op(value) {
            Op::Constant(Constant::Int(number)) => number.to_string(),
            Op::Constant(Constant::Long(number)) => format!("{number}L"),
            Op::Constant(Constant::Float(bits)) => format!("{:?}f", f32::from_bits(bits)),
            Op::Constant(Constant::Double(bits)) => format!("{:?}", f64::from_bits(bits)),
            Op::Constant(Constant::Null) => "null".into(),
            Op::Constant(Constant::Object(object)) => format!("<{}>", self.vm.class(self.vm.class_of(object)).name),
            Op::Virtual => "virtual".into(),
            _ => self.numbers.get(&value).map_or_else(|| "undefined".into(), |number| format!("v{number}")),
        }
    }

    fn exit(&self, exit: &Exit) -> String {
        let frames = self.graph.frames(exit.state).map(|state| {
            let values = list(state.slots.iter().flatten().map(|&value| self.value(value)));
            let held = state.lock.iter().chain(&state.monitors);
            let held: String = held.map(|&object| format!(" holds {}", self.value(object))).collect();
            format!("{}@{}[{values}]{held}", self.vm.method(state.method).info.name, state.bci)
        });
        let objects = exit.objects.iter().map(|object| {
            let fields =
                list(object.fields.iter().map(|&(offset, _, value)| format!("+{offset}: {}", self.value(value))));
            format!("{}{{{fields}}}{}", self.vm.class(object.class).name, " locked".repeat(object.locks as usize))
        });
        format!("  ; {:?} {}", exit.reason, list(frames.chain(objects)))
    }
}
