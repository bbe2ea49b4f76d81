//! Decides what a run consists of: each selected test in each cell, and for each of those whether and where it can run.
//!
//! Planning runs no test, so `list` and `run` share it. It starts a VM only to list its modules, or to compute a jtreg
//! suite's own conditions.

pub mod conflicts;
mod discover;
mod error;
mod load;
pub mod matrix;
mod problems;
mod select;
mod settings;
mod shards;
mod thread_factory;
pub mod timings;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

pub use self::error::PlanError;
pub use self::load::load;
pub use self::select::{LeftOut, Whole};
pub use self::settings::*;
use crate::catalog::jtreg::ThreadFactory;
use crate::catalog::properties::Properties;
use crate::catalog::requires::Expression;
use crate::catalog::{ConditionError, ModuleUse, Resources, Test};
use crate::error::Result;
use crate::jtreg::{Conditions, TagError, with_jdk_jars};
use crate::schedule::{Demand, Domain, Machine};
use crate::vm::jdk::MODULAR;
use crate::vm::{Cell, Jdk};

/// How the reason begins for which a test is skipped if its JDK lacks a module.
pub const MISSING_MODULE: &str = "needs the module";

/// A test in a cell: the thing that gets a verdict.
#[derive(Clone, Debug)]
pub struct Case {
    /// `mlvm/call-sites/relink[site=mutable]@vm-worker`
    pub name: String,
    pub test: Arc<Test>,
    pub cell: Arc<Cell>,
}

pub enum Disposition {
    Run(Demand),
    Skip(String),
}

pub struct Plan {
    pub cells: Vec<Cell>,
    pub cases: Vec<(Case, Disposition)>,
    pub left_out: Vec<LeftOut>,
    /// The selection before it was cut into shards.
    pub whole: Whole,
    /// What reading the tests turned up, for `list` to show.
    pub warnings: Vec<String>,
}

impl Case {
    pub fn new(test: Arc<Test>, cell: Arc<Cell>) -> Case {
        Case { name: Case::name_of(&test.name, &cell.name), test, cell }
    }

    pub fn name_of(test: &str, cell: &str) -> String {
        format!("{test}@{cell}")
    }
}

impl Disposition {
    pub fn skip(&self) -> Option<&str> {
        if let Disposition::Skip(reason) = self { Some(reason) } else { None }
    }
}

impl Plan {
    /// A shard may be empty, so that a script need not know how many tests there are.
    pub fn check_not_empty(&self) -> Result<()> {
        match self.left_out.first() {
            _ if self.whole.count > 0 => Ok(()),
            Some(LeftOut { case, reason }) => Err(PlanError::AllLeftOut { example: case.name.clone(), reason }.into()),
            None => Err(PlanError::NoTests.into()),
        }
    }

    /// The cases that are not skipped.
    pub fn runnable(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|(_, how)| how.skip().is_none()).map(|(case, _)| case)
    }

    /// Makes it the plan of the same selection with these names as its [`Selection::only`]. It must not be a shard's.
    pub fn keep_only(&mut self, names: &[String]) {
        let names: HashSet<&String> = names.iter().collect();
        let others = self.cases.extract_if(.., |(case, _)| !names.contains(&case.name));
        self.left_out.extend(others.map(|(case, _)| LeftOut { case, reason: "has not changed" }));
        let mut kept: Vec<String> = self.cases.iter().map(|(case, _)| case.name.clone()).collect();
        kept.sort_unstable();
        self.whole = Whole::of(&kept);
    }

    pub fn new(mut tests: Vec<Test>, cells: Vec<Cell>, selection: &Selection, machine: &Machine) -> Result<Plan> {
        let thread_factory = selection.jtreg.thread_factory;
        if let Some(factory) = thread_factory {
            thread_factory::apply(factory, &mut tests, &cells)?;
        }
        let select::Selected { mut cases, left_out, whole, warnings } = select::select(tests, &cells, selection)?;
        let mut judge = Judge { machine, thread_factory, decided: HashMap::new(), suites: Conditions::default() };
        cases.iter_mut().try_for_each(|case| judge.settle_known(case))?;
        let dispositions = cases.iter_mut().map(|case| judge.disposition(case)).collect::<Result<Vec<_>>>()?;
        Ok(Plan { cells, cases: cases.into_iter().zip(dispositions).collect(), left_out, whole, warnings })
    }
}

/// JDK 8 has no modules. jtreg ignores `@modules` there, and a catalog's test can do without the standard ones.
fn missing_module(test: &Test, jdk: &Jdk) -> Result<Option<String>> {
    for ModuleUse { module, package, .. } in &test.classes.modules {
        if jdk.release() < MODULAR {
            if test.jtreg.is_none() && (package.is_some() || !module.starts_with("java.")) {
                return Ok(Some(format!("{MISSING_MODULE} {module}, and Java {} has no modules", jdk.release())));
            }
        } else if module != "java.base" && !jdk.has_module(module)? {
            return Ok(Some(format!("{MISSING_MODULE} {module}, which the JDK lacks")));
        }
    }
    Ok(None)
}

/// Where a test may run, or why it may not.
#[derive(Clone)]
enum Decision {
    Fits(Vec<Domain>),
    Skip(String),
}

impl Decision {
    fn for_test(self, test: &Test) -> Disposition {
        match self {
            Decision::Fits(domains) => Disposition::Run(Demand { resources: test.resources, domains }),
            Decision::Skip(reason) => Disposition::Skip(reason),
        }
    }
}

fn in_condition(test: &Test, key: &'static str, cause: ConditionError) -> PlanError {
    PlanError::Condition { file: test.file.clone(), key, id: test.id.clone(), cause }
}

struct Judge<'a> {
    machine: &'a Machine,
    thread_factory: Option<ThreadFactory>,
    /// By cell, resources and condition: a large catalog has few distinct ones.
    decided: HashMap<(String, Resources, Option<String>), Decision>,
    suites: Conditions,
}

impl Judge<'_> {
    fn disposition(&mut self, case: &mut Case) -> Result<Disposition> {
        let Case { test, cell, .. } = &*case;
        if let Some(reason) = &test.ignore {
            return Ok(Disposition::Skip(format!("ignored: {reason}")));
        }
        if let Some(reason) = missing_module(test, &cell.vm.jdk)? {
            return Ok(Disposition::Skip(reason));
        }
        if cell.vm.jdk.release() < MODULAR && !test.classes.modules.is_empty() {
            let mut test = Test::clone(test);
            test.classes.modules.clear();
            case.test = Arc::new(test);
        }
        let Case { test, cell, .. } = &*case;
        if test.jtreg.is_some() {
            return Ok(self.in_suite(case));
        }
        let key = (cell.name.clone(), test.resources, test.requires.clone());
        if !self.decided.contains_key(&key) {
            let decision = self.decide(test, cell).map_err(|cause| in_condition(test, "requires", cause))?;
            self.decided.insert(key.clone(), decision);
        }
        Ok(match self.decided[&key].clone().for_test(test) {
            Disposition::Run(_) if let Some(conflict) = conflicts::objection(case) => Disposition::Skip(conflict),
            disposition => disposition,
        })
    }

    /// Takes `known` from a case unless its `when` is true wherever the case may run.
    fn settle_known(&self, case: &mut Case) -> Result<()> {
        let Case { test, cell, .. } = &*case;
        let Some(condition) = test.known.as_ref().and_then(|known| known.when.as_ref()) else { return Ok(()) };
        // A test that does not fit here may still go to an agent.
        let domains = self.machine.domains(&test.resources).or_else(|_| self.machine.domains(&Resources::default()));
        for domain in domains.unwrap_or_default() {
            let holds =
                Expression::parse(condition).and_then(|it| it.holds(&|name| self.value(test, cell, domain, name)));
            if !holds.map_err(|cause| in_condition(test, "when", cause))? {
                Arc::make_mut(&mut case.test).known = None;
                break;
            }
        }
        Ok(())
    }

    /// Gives the case its test as it is in this cell: with `${…}` replaced, or with what is wrong as its fault.
    fn in_suite(&self, case: &mut Case) -> Disposition {
        let (test, cell) = (case.test.clone(), &*case.cell);
        let decision = self.decide(&test, cell).map_err(TagError::from).and_then(|decision| {
            if let Decision::Fits(domains) = &decision
                && let Some(domain) = domains.first()
            {
                let expanded = Conditions::expand(&test, &|name| self.value(&test, cell, *domain, name))?;
                let with_jars = with_jdk_jars(expanded.as_ref().unwrap_or(&test), &cell.vm)?;
                case.test = with_jars.or(expanded).map_or_else(|| test.clone(), Arc::new);
            }
            Ok(decision)
        });
        let decision = decision.unwrap_or_else(|cause| {
            let line = test.jtreg.as_ref().map_or(1, |layout| layout.line);
            let fault = test.fault.clone().unwrap_or_else(|| format!("{}:{line}: {cause}", test.file.display()));
            case.test = Arc::new(Test { fault: Some(fault), ..Test::clone(&test) });
            self.by_resources(&test)
        });
        decision.for_test(&test)
    }

    fn by_resources(&self, test: &Test) -> Decision {
        match self.machine.domains(&test.resources) {
            Ok(domains) => Decision::Fits(domains),
            Err(shortfall) => Decision::Skip(shortfall.to_string()),
        }
    }

    fn value(&self, test: &Test, cell: &Cell, domain: Domain, name: &str) -> Result<String, ConditionError> {
        let properties = Properties {
            cell,
            processors: self.machine.processors_seen(&test.resources, domain),
            memory: self.machine.memory_of(domain),
            nodes: self.machine.topology.nodes.len(),
            thread_factory: self.thread_factory,
        };
        match &test.jtreg {
            Some(layout) => self.suites.get(layout, cell, name, &|name| properties.get(name)),
            None => properties.get(name),
        }
    }

    /// `requires` is evaluated under each mask that the test could get, and it may run where that is true.
    fn decide(&self, test: &Test, cell: &Cell) -> Result<Decision, ConditionError> {
        let (domains, condition) = match (self.by_resources(test), &test.requires) {
            (Decision::Fits(domains), Some(condition)) => (domains, condition),
            (decision, _) => return Ok(decision),
        };
        let expression = Expression::parse(condition)?;
        let (mut fitting, mut values) = (Vec::new(), IndexMap::new());
        for domain in domains {
            let value = |name: &str| self.value(test, cell, domain, name);
            if expression.holds(&value)? {
                fitting.push(domain);
            }
            for name in expression.names() {
                values.insert(name, format!("{name} is {}", value(name)?));
            }
        }
        let values = values.into_values().collect::<Vec<_>>().join(", ");
        Ok(match fitting.is_empty() {
            false => Decision::Fits(fitting),
            true if values.is_empty() => Decision::Skip(format!("requires {condition}")),
            true => Decision::Skip(format!("requires {condition} ({values})")),
        })
    }
}
