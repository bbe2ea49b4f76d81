//! Level 4's passes over the finished graph, one to a file. Each opens with why it is sound.

mod alignment;
mod bounds;
mod carry;
mod coarsen;
mod copier;
mod counters;
mod dead_code;
mod duplicate;
mod escape;
mod full_unroll;
pub mod guards;
mod hoist;
mod induction;
mod int_limit;
mod loads;
mod numbering;
mod parameters;
mod peel;
mod predicate;
mod preheader;
mod reaching;
mod root_loads;
mod rotate;
mod skip;
mod stores;
mod strip_mine;
mod threading;
mod tidy;
mod unroll;
mod unswitch;
mod vectorize;

pub use escape::sinking::MAX_SHARE as MAX_SIDE_PATH_SHARE;

use std::fmt::Display;

use crate::graph::{Cfg, Graph, Loop};
use crate::output::CompileError;
use crate::switches::Optimization::{self, *};
use crate::switches::Switches;
use crate::vm::Vm;

/// A loop around a removed loop, or an object that only a removed object held, is found in the next round.
const ROUNDS: usize = 12;
/// One for each inlined call through which a result passes to its test.
const THREADING_ROUNDS: usize = 2;
/// How often loops may be removed, peeled or unswitched, each time with more to move out of them.
const LOOP_ROUNDS: usize = 3;

type Verified<T = ()> = Result<T, CompileError>;

pub fn optimize(vm: &dyn Vm, graph: &mut Graph, switches: &Switches, verifies: bool) -> Verified {
    let mut pipeline = Pipeline { vm, graph, switches, verifies };
    pipeline.clean_up()?;
    let is_reducible = Cfg::new(pipeline.graph).is_reducible;
    if is_reducible {
        pipeline.optimize_values()?;
    }
    pipeline.run("unwrapping boxes", escape::unwrap_boxes)?;
    if is_reducible {
        pipeline.optimize_loops()?;
    }
    dead_code::drop_markers(pipeline.graph);
    pipeline.clean_up()?;
    pipeline.run_if_on(InvariantCodeMotion, root_loads::run)
}

struct Pipeline<'a> {
    vm: &'a dyn Vm,
    graph: &'a mut Graph,
    switches: &'a Switches,
    verifies: bool,
}

impl Pipeline<'_> {
    fn run<T>(&mut self, name: impl Display, pass: impl FnOnce(&mut Graph) -> T) -> Verified<T> {
        let result = pass(self.graph);
        if self.verifies {
            self.graph.verify(self.vm, &name)?;
        }
        Ok(result)
    }

    /// A pass that is off gives the default result, which says that it changed nothing.
    fn run_if_on<T: Default>(&mut self, switch: Optimization, pass: impl FnOnce(&mut Graph) -> T) -> Verified<T> {
        if !self.switches.allows(switch) {
            return Ok(T::default());
        }
        self.run(format_args!("{switch:?}"), |graph| graph.noting(format_args!("{switch:?}"), pass))
    }

    fn optimize_values(&mut self) -> Verified {
        let Pipeline { vm, switches, .. } = *self;
        self.run_if_on(CounterBounds, |graph| bounds::run(vm, graph))?;
        self.simplify()?;
        for _ in 0..THREADING_ROUNDS {
            if !self.run_if_on(JumpThreading, threading::run)? {
                break;
            }
            self.simplify()?;
        }
        for _ in 0..ROUNDS {
            let has_changed = self.run_if_on(FullUnrolling, full_unroll::run)?
                || self.run_if_on(EscapeAnalysis, |graph| escape::run(vm, graph, switches))?
                || self.sink_allocations()?;
            if !has_changed {
                break;
            }
            self.simplify()?;
        }
        if self.run("dropping side paths", dead_code::drop_side_paths)? {
            self.simplify()?;
        }
        self.run_if_on(StoreElimination, stores::run)?;
        self.run_if_on(LockElimination, coarsen::run)
    }

    /// The originals go at once, so that the last round leaves none.
    fn sink_allocations(&mut self) -> Verified<bool> {
        let Pipeline { vm, switches, .. } = *self;
        let comparisons = switches.allows(PointerComparison);
        Ok(self.run_if_on(AllocationSinking, |graph| escape::sinking::run(vm, graph, comparisons))?
            && self.run_if_on(EscapeAnalysis, |graph| escape::run(vm, graph, switches))?)
    }

    fn optimize_loops(&mut self) -> Verified {
        let Pipeline { vm, switches, .. } = *self;
        let mut rounds = 0;
        let (cfg, loops) = loop {
            let cfg = Cfg::new(self.graph);
            let loops = Loop::find_all(&cfg);
            if loops.is_empty() {
                return Ok(());
            }
            self.move_out_of_loops(&cfg, &loops)?;
            // What only the removed checks needed must not count toward an iteration's size.
            self.run("removing parameters", parameters::run)?;
            self.run("dead code elimination", dead_code::run)?;
            if rounds == LOOP_ROUNDS || !self.restructure_loops(&cfg, &loops)? {
                break (cfg, loops);
            }
            self.simplify()?;
            rounds += 1;
        };
        for natural in &loops {
            self.run("strip mining", |graph| strip_mine::run(vm, graph, &cfg, natural, switches.strip_length))?;
        }
        dead_code::drop_markers(self.graph);
        self.run("dead code elimination", dead_code::run)?;
        let cfg = Cfg::new(self.graph);
        for natural in &Loop::find_all(&cfg) {
            if !self.run_if_on(Vectorization, |graph| vectorize::run(vm, graph, &cfg, natural))? {
                self.run_if_on(Unrolling, |graph| unroll::run(vm, graph, &cfg, natural))?;
            }
        }
        self.run_if_on(Rotation, rotate::run)?;
        self.simplify()?;
        self.run_if_on(StoreElimination, stores::run)
    }

    /// Says whether anything changed, which leaves `cfg` and `loops` stale.
    fn restructure_loops(&mut self, cfg: &Cfg, loops: &[Loop]) -> Verified<bool> {
        let vm = self.vm;
        Ok(self.run_if_on(IterationSkipping, |graph| skip::run(vm, graph, cfg, loops))?
            || self.run_if_on(Peeling, |graph| peel::run(vm, graph, cfg, loops))?
            || self.run_if_on(Unswitching, |graph| unswitch::run(vm, graph, cfg, loops))?)
    }

    /// Nodes name their guards only here, where nothing is folded, so no proof goes stale.
    fn move_out_of_loops(&mut self, cfg: &Cfg, loops: &[Loop]) -> Verified {
        let Pipeline { vm, switches, .. } = *self;
        self.run("naming guards", |graph| guards::run(vm, graph, cfg))?;
        for natural in loops {
            let hoist = |graph: &mut Graph| hoist::run(vm, graph, cfg, natural, switches);
            if self.run_if_on(InvariantCodeMotion, hoist)? {
                self.run("naming guards", |graph| guards::run(vm, graph, cfg))?;
                self.run_if_on(InvariantCodeMotion, hoist)?;
            }
            if switches.allows(LoopPredication) {
                self.run_if_on(RangeCheckElimination, |graph| int_limit::run(vm, graph, cfg, natural))?;
                self.run_if_on(RangeCheckElimination, |graph| counters::run(vm, graph, cfg, natural))?;
                self.run_if_on(RangeCheckElimination, |graph| alignment::run(vm, graph, cfg, natural))?;
                self.run_if_on(RangeCheckElimination, |graph| predicate::run(vm, graph, cfg, natural))?;
            }
        }
        self.graph.pin_all();
        Ok(())
    }

    fn simplify(&mut self) -> Verified {
        let Pipeline { vm, switches, .. } = *self;
        self.clean_up()?;
        self.run_if_on(ValueNumbering, |graph| numbering::run(vm, graph, switches))?;
        self.clean_up()
    }

    fn clean_up(&mut self) -> Verified {
        let makes_moves = self.switches.allows(ConditionalMoves);
        self.run("removing parameters", parameters::run)?;
        self.run("dead code elimination", dead_code::run)?;
        self.run("merging blocks", |graph| tidy::run(graph, makes_moves))
    }
}
