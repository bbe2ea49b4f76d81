//! An entry whose class has JMH's or jcstress's annotations stands for all the tests that those declare.

use std::path::Path;

use indexmap::IndexSet;

use super::document::{Fault, Node};
use super::fields::Fields;
use super::scope::Scope;
use super::{bench, keys};
use crate::annotated::{Framework, Program, Reader, jcstress, jmh};
use crate::bench::{Mode, Overrides};
use crate::catalog::{Action, Test};
use crate::error::did_you_mean;

/// One point of an entry's matrix.
pub struct Entry<'a> {
    pub node: &'a Node,
    pub fields: &'a Fields<'a>,
    pub scope: &'a Scope<'a>,
    pub overrides: &'a Overrides,
}

impl Entry<'_> {
    /// None if `test`, which is the entry as it is written, has no such class. Otherwise the `parameters` of each test
    /// are the axes that it has beyond the entry's.
    pub fn expand(&self, test: &Test, reader: &Reader) -> Result<Option<Vec<Test>>, Fault> {
        let fault = |error: crate::error::Error| self.node.fault(error.to_string());
        let (Action::Main(class), None) = (&test.steps[0].action, self.fields.one("steps")) else { return Ok(None) };
        let Some(file) = source_of(class, test) else { return Ok(None) };
        if self.fields.one("bench").is_none() && !Framework::is_named_in(file) {
            return Ok(None);
        }
        // A source that cannot be read fails to compile, which is its test's verdict.
        let Ok(Some(framework)) = reader.framework_of(file, &test.classes.libraries) else { return Ok(None) };
        // With the user's own jar of the framework, the class's `main` drives that.
        if self.fields.one("bench").is_none() && framework.is_among(&test.classes.libraries) {
            return Ok(None);
        }
        let program = reader.program(file, &test.classes).map_err(fault)?;
        let main = self.fields.one("main").map(|_| class.as_str());
        let mut tests = match framework {
            Framework::Jmh => self.benchmarks(&program, test, main)?,
            Framework::Jcstress => self.races(&program, test, main)?,
        };
        if tests.is_empty() {
            return Ok((!program.is_sound()).then(|| vec![program.unreadable(test)]));
        }
        if IndexSet::<_>::from_iter(tests.iter().map(|test| &test.id)).len() > 1 {
            let axis = if framework == Framework::Jmh { jmh::BENCHMARK_AXIS } else { jcstress::TEST_AXIS };
            let outer = format!("{}.", class.replace('$', "."));
            for test in &mut tests {
                let name = test.id.strip_prefix(&outer).unwrap_or(&test.id).to_owned();
                test.parameters.shift_insert(0, axis.to_owned(), name);
            }
        }
        Ok(Some(tests))
    }

    fn benchmarks(&self, program: &Program, template: &Test, main: Option<&str>) -> Result<Vec<Test>, Fault> {
        let keys = Fields::new(self.fields.each("bench"), keys::BENCH)?;
        let method = keys.one("method").map(|node| self.scope.text(node)).transpose()?;
        let params = bench::params(Some(&keys))?;
        let choice = jmh::Choice {
            main,
            method: method.as_deref(),
            mode: self.scope.optional(keys.one("mode"), Mode::parse)?,
            params: params.keys().map(|&name| (name.to_owned(), self.scope.parameters[name].clone())).collect(),
            overrides: self.overrides,
        };
        let read = |choice| jmh::tests(program, template, choice).map_err(|error| self.node.fault(error.to_string()));
        let mut tests = read(&choice)?;
        if let (true, Some(node), Some(method)) = (tests.is_empty(), keys.one("method"), &method) {
            let any = jmh::Choice { main, ..jmh::Choice::all(self.overrides) };
            let all = read(&any)?;
            let advice = did_you_mean(method, all.iter().filter_map(|test| test.bench.as_ref()?.method.as_deref()));
            if !all.is_empty() {
                return Err(node.fault(format!("the class has no @Benchmark method or @Group `{method}`{advice}")));
            }
        }
        for (name, (key, _)) in &params {
            let mut benchmarks = tests.iter().filter_map(|test| test.bench.as_ref());
            if !tests.is_empty() && !benchmarks.any(|bench| bench.params.contains_key(*name)) {
                return Err(key.fault(format!("no @Param field of the benchmark is called `{name}`")));
            }
        }
        for test in &mut tests {
            bench::read(self.fields, &keys, self.scope, self.overrides, test)?;
        }
        Ok(tests)
    }

    fn races(&self, program: &Program, template: &Test, main: Option<&str>) -> Result<Vec<Test>, Fault> {
        let mut tests = jcstress::tests(program, template, main);
        let resources = Fields::new(self.fields.each("resources"), keys::RESOURCES)?;
        for test in &mut tests {
            if let Some((key, misplaced)) = ["bench", "args"].iter().find_map(|key| Some((key, self.fields.one(key)?)))
            {
                return Err(misplaced.fault(format!("a jcstress test takes no `{key}`")));
            }
            if let Some(shared) = resources.one("exclusive")
                && !template.resources.exclusive
            {
                return Err(shared.fault("a jcstress test is always exclusive"));
            }
            if resources.one("numa").is_some() {
                test.resources.numa = template.resources.numa;
            }
        }
        Ok(tests)
    }
}

/// The file that is named after the class's outermost one, or else the test's only source.
fn source_of<'a>(class: &str, test: &'a Test) -> Option<&'a Path> {
    let outermost = class.rsplit('.').next()?.split('$').next()?;
    let sources = &test.classes.sources;
    let named = sources.iter().find(|source| source.file_stem().is_some_and(|stem| stem == outermost));
    named.or(sources.first().filter(|_| sources.len() == 1)).map(|source| source.as_path())
}
