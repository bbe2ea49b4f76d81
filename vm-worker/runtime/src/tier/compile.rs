//! Runs one compilation on a compiler thread, and installs its code.

use vm_classfile::{Bci, locking};
use vm_compiler::Compiler;
use vm_compiler::output::CompileError;
use vm_compiler::switches::Optimization;
use vm_compiler::vm::{Level, OsrEntry, Request};

use super::task::Task;
use super::{log, policy, switches};
use crate::code::cache;
use crate::events::Compilation;
use crate::jit::facts::Facts;
use crate::jit::product::Product;
use crate::jit::sweep::sweep;
use crate::jit::{calls, dependencies, facts};
use crate::metadata::body::Body;
use crate::tier::{eligibility, retirement};
use crate::{Method, Thread, events, flags};

/// A method whose level 4 code has failed this often is compiled without speculation.
const MAX_SPECULATIVE_RECOMPILATIONS: u32 = 20;

pub(super) fn run(thread: &Thread, compiler: &mut Compiler, task: &Task) {
    let start = events::COMPILED.start();
    calls::make_stubs();
    log::started(task);
    let built = build(thread, compiler, task);
    let [code_size, inlined_bytes] =
        built.as_ref().map_or([0; 2], |Product { compiled, .. }| [compiled.code.len(), compiled.inlined_bytes]);
    let outcome = match built {
        Ok(product) => install(thread, product).map_err(String::from),
        // Wrong code generation must not pass for a slow program.
        Err(CompileError::Bug(cause)) => panic!("compiler bug in {} at level {}: {cause}", task.method, task.level),
        Err(cause) => {
            log::refused(task, &cause);
            task.method.tier_state().refuse(task.level.compiler(), task.osr_bci.is_some());
            Err(cause.to_string())
        }
    };
    for listener in events::COMPILED.listeners() {
        let Task { id, method, level, osr_bci, .. } = *task;
        let failure = outcome.as_ref().err().map(String::as_str);
        listener(thread, start, &Compilation { id, method, level, osr_bci, code_size, inlined_bytes, failure });
    }
}

fn build(thread: &Thread, compiler: &mut Compiler, task: &Task) -> Result<Product, CompileError> {
    let facts = Facts::new(thread, task.method, &task.settings);
    let request = request(thread, task)?;
    let compiled = thread.blocking(|| compiler.compile(&facts, &request))?;
    crate::log::out_lines(format_args!("{}{}", compiled.inlining_log, compiled.listing));
    super::log::optimized(task, &compiled.optimizations);
    let (constants, assumptions) = facts.finish(&compiled.dependencies);
    let Task { id, method, level, osr_bci, .. } = *task;
    Ok(Product { id, method, level, osr_bci, records_locals: request.records_locals, compiled, constants, assumptions })
}

fn request(thread: &Thread, task: &Task) -> Result<Request, CompileError> {
    let method = task.method;
    let body = Body::of(thread, &method).map_err(|_| CompileError::Unsupported("the code is malformed".into()))?;
    let osr = task.osr_bci.map(|bci| {
        osr_entry(body, &method, bci)
            .ok_or_else(|| CompileError::Unsupported(format!("no loop can be entered at {bci}")))
    });
    let [invocation_interval, back_edge_interval] = match task.level {
        Level::Counted => [&flags::TIER2_INVOKE_NOTIFY_FREQ_LOG, &flags::TIER2_BACKEDGE_NOTIFY_FREQ_LOG],
        _ => [&flags::TIER3_INVOKE_NOTIFY_FREQ_LOG, &flags::TIER3_BACKEDGE_NOTIFY_FREQ_LOG],
    }
    .map(|log| 1 << log.get());
    let failures = method.tier_state().failed_speculations;
    let (mut switches, records_locals) = (switches::switches_for(Some(method)), dependencies::are_locals_observed());
    if records_locals {
        // A local whose allocation was removed would have no object to show.
        switches.disabled.push(Optimization::EscapeAnalysis);
    }
    Ok(Request {
        method: facts::method_id(method),
        level: task.level,
        osr: osr.transpose()?,
        invocation_interval,
        back_edge_interval,
        inline: flags::INLINE.get() && (task.level == Level::Optimized || !dependencies::is_redefinition_expected()),
        speculate: failures < MAX_SPECULATIVE_RECOMPILATIONS,
        switches,
        records_locals,
        is_debugged: crate::debug::is_enabled(),
        stress_seed: flags::STRESS_INLINING.get().then(|| policy::stress_draw(&method)),
        log_optimizations: task.level == Level::Optimized && flags::PRINT_OPTIMIZATIONS.get(),
        log_inlining: task.settings.prints_inlining.unwrap_or(flags::PRINT_INLINING.get()),
        list: task.settings.prints_code.unwrap_or_else(|| eligibility::commands(method).print),
    })
}

fn osr_entry(body: &Body, method: &Method, bci: Bci) -> Option<OsrEntry> {
    let frame = body.frame_at(method, bci)?;
    if !frame.stack.is_empty() {
        return None;
    }
    let monitors = locking::held_at(method.code()?, method.pool(), bci)?;
    Some(OsrEntry { bci: bci.into(), locals: frame.locals, monitors })
}

fn install(thread: &Thread, product: Product) -> Result<(), &'static str> {
    let start = product.reserve().or_else(|| make_room(thread, &product)).ok_or("the code cache is full")?;
    let code = product.place(start);
    if dependencies::install(thread, &code, || code.method.tier_state().install(&code)) {
        log::installed(&code);
        Ok(())
    } else {
        retirement::retire(&code);
        Err("an assumption stopped holding during the compilation")
    }
}

fn make_room(thread: &Thread, product: &Product) -> Option<usize> {
    sweep(thread);
    if let Some(start) = product.reserve() {
        return Some(start);
    }
    for listener in events::CODE_CACHE_FULL.listeners() {
        listener(thread, product.segment());
    }
    if cache::count_overflow() == 1 {
        log::cache_is_full();
    }
    if flags::USE_CODE_CACHE_FLUSHING.get() {
        flush_cold_code();
        sweep(thread);
    }
    let start = product.reserve();
    if start.is_none() {
        cache::mark_full();
    }
    start
}

/// Code that still counts after so many later compilations has stopped getting hotter.
fn flush_cold_code() {
    let mut counting: Vec<_> = cache::all().into_iter().filter(|code| code.level.has_counters()).collect();
    counting.sort_by_key(|code| code.id);
    for code in &counting[..counting.len() / 2] {
        retirement::retire(code);
        code.method.counters().clear();
        code.method.tier_state().restart_profiling(&code.method);
    }
}
