//! Reads a test's `bench`. A bound names another entry of the file, so it is resolved once all have been read.

use indexmap::IndexMap;

use super::document::{Fault, Node, Value};
use super::fields::{Entries, Fields};
use super::scope::Scope;
use super::{keys, suffix};
use crate::bench::{Benchmark, Bound, Mode, Overrides, Phase, Unit, count_from};
use crate::catalog::ValueError;
use crate::catalog::{Test, is_dotted_name};
use crate::error::did_you_mean;
use crate::units::{parse_factor, parse_some_millis};

/// One `within` of one test, as it is written.
pub struct Within<'a> {
    node: &'a Node,
    id: Option<String>,
    values: IndexMap<String, String>,
    times: f64,
}

/// The keys under `bench`, or None if the test is no benchmark.
pub fn fields<'a>(test: &Fields<'a>) -> Result<Option<Fields<'a>>, Fault> {
    test.one("bench").map(|_| Fields::new(test.each("bench"), keys::BENCH)).transpose()
}

pub fn params<'a>(bench: Option<&Fields<'a>>) -> Result<Entries<'a>, Fault> {
    let params = bench.map_or(Ok(Entries::new()), |bench| bench.entries("params"))?;
    match params.iter().find(|(name, _)| !is_identifier(name)) {
        Some((name, (key, _))) => Err(key.fault(format!("`{name}` cannot name a @Param field"))),
        None => Ok(params),
    }
}

/// Makes `test` a benchmark, which has the machine to itself. If its annotations have made it one, the keys win over those.
pub fn read(
    entry: &Fields,
    bench: &Fields,
    scope: &Scope,
    overrides: &Overrides,
    test: &mut Test,
) -> Result<(), Fault> {
    for key in ["steps", "args"] {
        if let Some(misplaced) = entry.one(key) {
            return Err(misplaced.fault(format!("a benchmark takes no `{key}`; it has a class and `bench.params`")));
        }
    }
    let method = |text: &str| match is_identifier(text) {
        true => Ok(text.to_owned()),
        false => Err(ValueError::Method(text.to_owned())),
    };
    let default = match test.bench.take() {
        Some(annotated) => *annotated,
        None => {
            let values = params(Some(bench))?.into_keys().map(|name| (name.to_owned(), scope.parameters[name].clone()));
            Benchmark { params: values.collect(), ..Benchmark::default() }
        }
    };
    let mut read = Benchmark {
        method: scope.optional(bench.one("method"), method)?.or(default.method),
        mode: scope.optional(bench.one("mode"), Mode::parse)?.unwrap_or(default.mode),
        unit: scope.optional(bench.one("unit"), Unit::parse)?.unwrap_or(default.unit),
        forks: scope.optional(bench.one("forks"), count_from::<1>)?.unwrap_or(default.forks),
        warmup: phase::<0>(bench.each("warmup"), scope, default.warmup)?,
        measurement: phase::<1>(bench.each("measurement"), scope, default.measurement)?,
        ..default
    };
    read.set_threads(scope.optional(bench.one("threads"), count_from::<1>)?);
    overrides.apply(&mut read);

    let resources = Fields::new(entry.each("resources"), keys::RESOURCES)?;
    if let Some(shared) = resources.one("exclusive")
        && !test.resources.exclusive
    {
        return Err(shared.fault("a benchmark is always exclusive"));
    }
    if resources.one("cpus").is_none() {
        test.resources.cpus = read.cpus();
    }
    (test.resources.exclusive, test.classes.bench, test.bench) = (true, true, Some(Box::new(read)));
    Ok(())
}

/// A bare number is the count of iterations.
fn phase<'a, const LEAST: u32>(
    layers: impl Iterator<Item = &'a Node>,
    scope: &Scope,
    mut phase: Phase,
) -> Result<Phase, Fault> {
    for node in layers {
        if let Value::Scalar(_) = node.value {
            phase.iterations = scope.parse(node, count_from::<LEAST>)?;
            continue;
        }
        let fields = Fields::new([node], keys::PHASE)?;
        phase.iterations = scope.optional(fields.one("iterations"), count_from::<LEAST>)?.unwrap_or(phase.iterations);
        phase.time_ms = scope.optional(fields.one("time"), parse_some_millis)?.unwrap_or(phase.time_ms);
    }
    Ok(phase)
}

fn is_identifier(text: &str) -> bool {
    is_dotted_name(text) && !text.contains('.')
}

impl<'a> Within<'a> {
    pub fn read(node: &'a Node, scope: &Scope) -> Result<Within<'a>, Fault> {
        let fields = Fields::new([node], keys::WITHIN)?;
        let times =
            scope.optional(fields.one("times"), parse_factor)?.ok_or_else(|| node.fault("`within` needs `times`"))?;
        let values = fields.entries("at")?.into_iter().map(|(axis, (_, value))| Ok((axis.into(), scope.text(value)?)));
        let (id, values) = (fields.one("of").map(|id| scope.text(id)).transpose()?, values.collect::<Result<_, _>>()?);
        match (&id, fields.one("at")) {
            (None, None) => Err(node.fault("`within` needs `of`, `at` or both, to name its baseline")),
            _ => Ok(Within { node, id, values, times }),
        }
    }

    /// The baseline has the values under `at`, and on its other axes those of `own`. None if that is `own` itself.
    /// `entries` are the file's tests by id.
    pub fn resolve(
        &self,
        own: &Test,
        entries: &IndexMap<&str, &[Test]>,
        overrides: &Overrides,
    ) -> Result<Option<Bound>, Fault> {
        let (id, fault) = (self.id.as_deref().unwrap_or(&own.id), |cause| self.node.fault(cause));
        let Some(&points @ [first, ..]) = entries.get(id) else {
            return Err(fault(format!("the file has no test `{id}`{}", did_you_mean(id, entries.keys().copied()))));
        };
        if let Some(unknown) = self.values.keys().find(|&axis| !first.parameters.contains_key(axis)) {
            return Err(fault(format!("`{id}` has no parameter or axis `{unknown}`")));
        }
        let mut point = first.parameters.clone();
        for (axis, value) in &mut point {
            match self.values.get(axis).or(own.parameters.get(axis)) {
                Some(wanted) => value.clone_from(wanted),
                None if points.iter().all(|other| other.parameters.get(axis).is_none_or(|own| own == value)) => {}
                None => return Err(fault(format!("`{id}` has several values of `{axis}`; choose one under `at`"))),
            }
        }
        let mode = |test: &Test| test.bench.as_ref().map(|bench| bench.mode);
        match points.iter().find(|test| test.parameters == point) {
            Some(baseline) if mode(baseline) != mode(own) => {
                return Err(fault(format!("`{id}` is not a benchmark of the same mode")));
            }
            // `--param` may have left the baseline out, and then the bound is reported as unchecked.
            None if point.keys().all(|axis| overrides.values_of(axis).is_none()) => {
                return Err(fault(format!("`{id}` has no combination {}", suffix(&point))));
            }
            _ => {}
        }
        let stem = first.name.strip_suffix(&suffix(&first.parameters)).unwrap_or(&first.name);
        let baseline = format!("{stem}{}", suffix(&point));
        Ok((baseline != own.name).then_some(Bound { baseline, times: self.times }))
    }
}
