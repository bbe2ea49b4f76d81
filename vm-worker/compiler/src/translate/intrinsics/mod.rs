//! Library methods that are replaced by nodes. They are found by class, name and descriptor, and only in the boot loader.

mod arrays;
mod ciphers;
mod digests;
mod foreign;
mod kernels;
mod numbers;
mod objects;
mod strings;
pub(crate) mod table;
mod threads;
mod unsafe_access;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use vm_classfile::{Kind, MethodInfo};

use super::calls::Call;
use super::{Flow, Translator};
use crate::abi::RuntimeCall;
use crate::arch::Extension;
use crate::graph::{Op, Value};
use crate::output::Reason;
use crate::switches::Switches;
use crate::vm::{Level, MethodFacts};
use table::{Need, ROWS, Row};
use unsafe_access::UnsafeAccess;

type Expansion = for<'a, 'b, 'c> fn(&'a mut Translator<'b>, Call<'c>) -> Flow<Option<Value>>;

#[derive(Clone, Copy)]
pub enum Intrinsic {
    /// With its name in `-XX:DisableIntrinsic`.
    Expand(&'static str, Expansion),
    Unsafe(UnsafeAccess),
}

static ROWS_BY_CLASS: LazyLock<FxHashMap<&str, &[Row]>> =
    LazyLock::new(|| ROWS.chunk_by(|a, b| a.class == b.class).map(|rows| (rows[0].class, rows)).collect());

fn find(class: &str, info: &MethodInfo, switches: &Switches, may_speculate: impl Fn() -> bool) -> Option<Intrinsic> {
    let Some(row) = ROWS_BY_CLASS.get(class)?.iter().find(|row| row.matches(info)) else {
        let access = UnsafeAccess::of(class, info)?;
        return switches.allows_intrinsic(&format!("_{}", info.name)).then_some(Intrinsic::Unsafe(access));
    };
    let is_met = |need: &Need| match need {
        Need::Speculation => may_speculate(),
        Need::Native => info.code.is_none(),
        Need::Rounding => Extension::Rounding.is_present(),
        Need::Fma => Extension::FusedMultiplyAdd.is_present(),
        Need::BitGathering => Extension::BitGathering.is_present(),
        Need::WideVectors => Extension::WideVectors.is_present(),
        Need::Ciphers => Extension::Ciphers.is_present(),
    };
    (switches.allows_intrinsic(row.id) && row.needs.iter().all(is_met))
        .then_some(Intrinsic::Expand(row.id, row.expansion))
}

/// Whether code of this level replaces calls of this method of a boot class.
pub fn has_intrinsic(class: &str, info: &MethodInfo, switches: &Switches, level: Level) -> bool {
    find(class, info, switches, || level == Level::Optimized).is_some()
}

impl Translator<'_> {
    pub(super) fn intrinsic_for(&self, facts: &MethodFacts) -> Option<Intrinsic> {
        if !facts.trusted {
            return None;
        }
        let class = self.vm.class(facts.holder).name;
        find(&class, &facts.info, &self.request.switches, || self.may_speculate(Reason::Intrinsic))
    }

    pub(super) fn expand(&mut self, intrinsic: Intrinsic, call: Call) -> Flow<Option<Value>> {
        self.log_inlining(call, "intrinsic");
        match intrinsic {
            Intrinsic::Expand(id, expand) => {
                self.editor.graph.history.note(format_args!("intrinsic:{id}"));
                expand(self, call)
            }
            Intrinsic::Unsafe(access) => Ok(self.access_unsafely(access, call)),
        }
    }

    fn effect(&mut self, op: Op, args: &[Value]) -> Flow<Option<Value>> {
        self.emit(op, None, args);
        Ok(None)
    }

    fn read_clock(&mut self, clock: RuntimeCall) -> Flow<Option<Value>> {
        Ok(Some(self.emit(Op::Runtime(clock), Some(Kind::Long), &[])))
    }

    fn is_compile_constant(&mut self, call: Call) -> Flow<Option<Value>> {
        let is_constant = self.optimizes() && self.editor.graph.as_constant(call.args[0]).is_some();
        Ok(Some(self.editor.boolean(is_constant)))
    }
}
