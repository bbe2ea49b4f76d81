//! Level 4's passes over the finished graph, one to a file.

mod bounds;
mod carry;
mod coarsen;
mod copier;
mod dead_code;
mod escape;
mod hoist;
mod induction;
mod loads;
mod numbering;
mod parameters;
mod predicate;
mod straighten;
mod threading;
mod tidy;
mod unroll;
mod vectorize;

use crate::graph::{Cfg, Graph, Loop};
use crate::vm::Vm;

/// A loop around a removed loop, or an object that only a removed object held, is found in the next round.
const ROUNDS: usize = 6;

pub fn optimize(vm: &dyn Vm, graph: &mut Graph) {
    clean_up(graph);
    if Cfg::new(graph).is_reducible {
        threading::run(graph);
        bounds::run(vm, graph);
        simplify(vm, graph);
        for _ in 0..ROUNDS {
            if !straighten::run(graph) && !escape::run(vm, graph) {
                break;
            }
            simplify(vm, graph);
        }
        coarsen::run(graph);
        optimize_loops(vm, graph);
    }
    dead_code::drop_loop_entries(graph);
    clean_up(graph);
}

fn optimize_loops(vm: &dyn Vm, graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let loops = Loop::find_all(&cfg);
    if loops.is_empty() {
        return;
    }
    for natural in &loops {
        hoist::run(vm, graph, &cfg, natural);
        predicate::run(vm, graph, &cfg, natural);
    }
    // What only the removed checks needed must not count toward a turn's size.
    dead_code::run(graph);
    for natural in &loops {
        if !vectorize::run(vm, graph, &cfg, natural) {
            unroll::run(vm, graph, &cfg, natural);
        }
    }
    simplify(vm, graph);
}

fn simplify(vm: &dyn Vm, graph: &mut Graph) {
    clean_up(graph);
    numbering::run(vm, graph);
    clean_up(graph);
}

fn clean_up(graph: &mut Graph) {
    parameters::run(graph);
    dead_code::run(graph);
    tidy::run(graph);
}
