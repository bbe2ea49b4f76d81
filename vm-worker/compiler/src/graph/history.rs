//! Which passes, folds and intrinsics have changed a graph. A hunt steers by that.

use std::collections::BTreeSet;
use std::fmt::{Arguments, Display};

use super::{Graph, Op, Value};

/// None unless it was asked for.
#[derive(Default)]
pub struct History(Option<BTreeSet<String>>);

impl History {
    pub fn new(is_kept: bool) -> History {
        History(is_kept.then(BTreeSet::new))
    }

    pub fn note(&mut self, event: Arguments) {
        if let Some(events) = &mut self.0 {
            events.insert(event.to_string().replace(' ', ""));
        }
    }

    /// A class or an offset in the operation would make every fold a new one.
    pub fn note_fold(&mut self, op: Op) {
        if self.0.is_some() {
            let name = format!("{op:?}");
            self.note(format_args!("fold:{}", name.split('{').next().unwrap_or_default()));
        }
    }

    pub fn events(&self) -> Vec<String> {
        self.0.iter().flatten().cloned().collect()
    }
}

impl Graph {
    /// Runs the pass, and notes it if it has added, moved or removed a node.
    pub fn noting<T>(&mut self, name: impl Display, pass: impl FnOnce(&mut Graph) -> T) -> T {
        let before = self.history.0.is_some().then(|| self.schedule());
        let result = pass(self);
        if before.is_some_and(|before| before != self.schedule()) {
            self.history.note(format_args!("pass:{name}"));
        }
        result
    }

    fn schedule(&self) -> Vec<Vec<Value>> {
        self.blocks.values().map(|block| block.nodes.clone()).collect()
    }
}
