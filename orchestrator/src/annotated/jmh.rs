//! Makes a test of each benchmark, in each of its modes and at each point of its parameters, with JMH's defaults.

use indexmap::{IndexMap, IndexSet};

use super::Program;
use super::error::{AnnotationError, SourceError};
use super::outline::{Class, Control, Fork, Marks, Method, Timing};
use crate::bench::{Benchmark, CpuShare, Mode, Overrides, Phase, Unit, count_from};
use crate::catalog::{Test, combinations, variables};
use crate::error::Result;

/// The axis of a benchmark that has several modes. No field can have this name.
pub const MODE_AXIS: &str = "jmh.mode";

/// The axis of a catalog's entry that has several benchmarks.
pub const BENCHMARK_AXIS: &str = "jmh.benchmark";

pub(super) const MOST_POINTS: usize = 100_000;

/// For a fork, beyond the time of its iterations. JMH gives each iteration as long.
const TIMEOUT_MS: u64 = 600_000;

/// What a catalog or the command line has decided already.
pub struct Choice<'a> {
    /// Only the benchmarks of this class and those that are nested in it.
    pub main: Option<&'a str>,
    pub method: Option<&'a str>,
    pub mode: Option<Mode>,
    /// These parameters are no axes here.
    pub params: IndexMap<String, String>,
    pub overrides: &'a Overrides,
}

/// A `@Benchmark` method, or all of one `@Group`.
struct Subject<'a> {
    class: &'a Class,
    name: &'a str,
    methods: Vec<&'a Method>,
}

impl<'a> Choice<'a> {
    pub fn all(overrides: &'a Overrides) -> Choice<'a> {
        Choice { main: None, method: None, mode: None, params: IndexMap::new(), overrides }
    }
}

/// The `parameters` of each are the axes that the annotations add. The overrides of its counts and times are left to
/// the caller, since a catalog's keys come in between.
pub fn tests(program: &Program, template: &Test, choice: &Choice) -> Result<Vec<Test>> {
    let all: Vec<_> = program.classes_under(None).flat_map(subjects).collect();
    let uses_previews = all.iter().any(|subject| subject.flags().iter().any(|flag| flag == "--enable-preview"));
    let mut tests = Vec::new();
    for subject in program.classes_under(choice.main).flat_map(subjects) {
        if choice.method.is_some_and(|method| method != subject.name) {
            continue;
        }
        let id = format!("{}.{}", subject.class.name, subject.name);
        let mut test = program.test(template, &subject.class.binary_name, id);
        test.classes.options.extend(uses_previews.then(|| "--enable-preview".to_owned()));
        test.steps[0].flags.splice(..0, subject.flags());
        test.resources.exclusive = true;

        let axes = subject.axes(choice);
        if axes.values().fold(1usize, |size, values| size.saturating_mul(values.len())) > MOST_POINTS {
            return Err(SourceError::TooManyPoints(test.id).into());
        }
        let modes = choice.overrides.mode().or(choice.mode).map_or_else(|| subject.modes(), |mode| vec![mode]);
        for &mode in &modes {
            for point in combinations(&axes) {
                let mut test = subject.at(program, test.clone(), mode, point, choice);
                if modes.len() > 1 {
                    test.parameters.shift_insert(0, MODE_AXIS.to_owned(), mode.name().to_owned());
                }
                tests.push(test);
            }
        }
    }
    Ok(tests)
}

/// In the order of their names.
fn subjects(class: &Class) -> Vec<Subject<'_>> {
    let mut by_name = IndexMap::<&str, Vec<&Method>>::new();
    for method in &class.benchmarks {
        let group = method.marks.group.as_ref().map(|group| group.value.as_deref().unwrap_or("group"));
        by_name.entry(group.unwrap_or(&method.name)).or_default().push(method);
    }
    by_name.sort_keys();
    by_name.into_iter().map(|(name, methods)| Subject { class, name, methods }).collect()
}

impl<'a> Subject<'a> {
    /// One element of an annotation, from the nearest place that has it: a method, the class, or a superclass.
    fn find<T>(&self, element: impl Fn(&'a Marks) -> Option<T>) -> Option<T> {
        self.methods.iter().map(|method| &method.marks).chain(&self.class.marks).find_map(element)
    }

    fn of_fork<T>(&self, element: impl Fn(&'a Fork) -> Option<T>) -> Option<T> {
        self.find(|marks| element(marks.fork.as_ref()?))
    }

    fn modes(&self) -> Vec<Mode> {
        let names = self.find(|marks| marks.benchmark_mode.as_ref()?.value.as_ref().filter(|names| !names.is_empty()));
        let Some(names) = names else { return vec![Mode::Throughput] };
        Mode::ALL
            .into_iter()
            .filter(|mode| names.iter().any(|name| name == "All" || name == mode.java_name()))
            .collect()
    }

    /// Without OpenJDK's jar of WhiteBox, for which ours stands in.
    fn flags(&self) -> Vec<String> {
        let lists = [
            self.of_fork(|fork| fork.jvm_args_prepend.as_ref()),
            self.of_fork(|fork| fork.jvm_args.as_ref()),
            self.of_fork(|fork| fork.jvm_args_append.as_ref()),
        ];
        let is_whitebox = |flag: &str| flag.starts_with("-Xbootclasspath/a:") && flag.ends_with("wb.jar");
        let flags = lists.into_iter().flatten().flatten().filter(|flag| !flag.is_empty() && !is_whitebox(flag));
        flags.map(|flag| variables::escape(flag)).collect()
    }

    fn declared_params(&self) -> IndexMap<&'a str, &'a [String]> {
        let mut declared = IndexMap::new();
        for (name, values) in self.methods.iter().flat_map(|method| &method.params) {
            declared.entry(name.as_str()).or_insert(values.as_slice());
        }
        declared
    }

    /// A parameter without values is left out, and then named in the test's fault.
    fn axes(&self, choice: &Choice<'a>) -> IndexMap<&'a str, Vec<&'a str>> {
        let mut axes = IndexMap::new();
        for (name, written) in self.declared_params() {
            let distinct = || Vec::from_iter(IndexSet::<_>::from_iter(written.iter().map(String::as_str)));
            let values = choice.overrides.values_of(name).unwrap_or_else(distinct);
            if !values.is_empty() && !choice.params.contains_key(name) {
                axes.insert(name, values);
            }
        }
        axes
    }

    fn at(&self, program: &Program, test: Test, mode: Mode, point: IndexMap<String, String>, choice: &Choice) -> Test {
        let mut bench = Benchmark {
            method: Some(self.name.to_owned()),
            mode,
            is_jmh: true,
            compile_commands: self.compile_commands(&program.outline.controls),
            ..Benchmark::default()
        };
        let mut mistake = self.read_settings(&mut bench).err();
        for name in self.declared_params().into_keys() {
            match point.get(name).or(choice.params.get(name)) {
                Some(value) => _ = bench.params.insert(name.to_owned(), value.clone()),
                None => mistake = Some(AnnotationError::BlankParameter(name.to_owned())),
            }
        }
        let iterations = u64::from(bench.warmup.iterations + bench.measurement.iterations);
        let timeout_ms = TIMEOUT_MS + bench.interrupt_ms.unwrap_or(0) * iterations;
        Test {
            fault: mistake.map(|cause| format!("{}: {}: {cause}", program.file.display(), self.name)),
            parameters: point,
            timeout_ms: test.timeout_ms.or(Some(timeout_ms)),
            bench: Some(Box::new(bench)),
            ..test
        }
    }

    fn read_settings(&self, bench: &mut Benchmark) -> Result<(), AnnotationError> {
        if let Some(launcher) = self.of_fork(|fork| fork.jvm.as_ref()) {
            return Err(AnnotationError::OwnLauncher(launcher.clone()));
        }
        // JMH runs @Fork(0) in its own process. Ours is no JVM, so it takes one fork.
        bench.forks = count::<0>("@Fork", self.of_fork(|fork| given(fork.value)), 5)?.max(1);
        bench.warmup_forks = count::<0>("@Fork(warmups)", self.of_fork(|fork| given(fork.warmups)), 0)?;
        let (warmups, measurements) = if bench.mode == Mode::SingleShot { (0, 1) } else { (5, 5) };
        bench.warmup = self.phase::<0>("@Warmup", |marks| marks.warmup.as_ref(), warmups)?;
        bench.measurement = self.phase::<1>("@Measurement", |marks| marks.measurement.as_ref(), measurements)?;
        bench.unit =
            self.find(|marks| Unit::of_java(marks.output_time_unit.as_ref()?.value.as_ref()?)).unwrap_or(Unit::S);
        bench.interrupt_ms = self.find(|marks| millis(marks.timeout.as_ref()?));
        let operations = self.find(|marks| marks.operations_per_invocation.as_ref().map(|it| it.value.unwrap_or(1)));
        bench.operations = positive("@OperationsPerInvocation", operations)?;

        let mut group_size = 0;
        for method in &self.methods {
            group_size += count::<0>("@GroupThreads", method.marks.group_threads.as_ref().and_then(|it| it.value), 1)?;
        }
        let threads = self.find(|marks| marks.threads.as_ref()?.value);
        bench.cpu_share = threads.and_then(CpuShare::of_jmh);
        let threads = count::<1>("@Threads", threads.filter(|_| bench.cpu_share.is_none()), 1)?;
        bench.threads = threads.checked_next_multiple_of(group_size).ok_or(AnnotationError::EmptyGroup)?;
        Ok(())
    }

    fn phase<const LEAST: u32>(
        &self,
        name: &'static str,
        annotation: fn(&Marks) -> Option<&Timing>,
        iterations: u32,
    ) -> Result<Phase, AnnotationError> {
        Ok(Phase {
            iterations: count::<LEAST>(name, self.find(|marks| given(annotation(marks)?.iterations)), iterations)?,
            time_ms: self.find(|marks| millis(annotation(marks)?)).unwrap_or(10_000),
            batch: positive(name, self.find(|marks| given(annotation(marks)?.batch_size)))?,
        })
    }

    /// As in JMH, a benchmark is inlined into the timed loop unless it says otherwise.
    fn compile_commands(&self, controls: &[Control]) -> Vec<String> {
        let mut commands = IndexSet::new();
        let mut add = |command: &str, class: &str, method: &str| {
            commands.insert(format!("{command},{}.{method}", class.replace('.', "/")));
        };
        for Control { mode, class, method } in controls {
            add(&mode.replace('_', "").to_lowercase(), class, method);
        }
        for Method { class, name, .. } in &self.methods {
            if !controls.iter().any(|it| it.class == *class && (it.method == *name || it.method == "*")) {
                add("inline", class, name);
            }
        }
        commands.into_iter().collect()
    }
}

/// An element that is -1 counts as left out.
fn given(element: Option<i64>) -> Option<i64> {
    element.filter(|&value| value != -1)
}

fn count<const LEAST: u32>(
    annotation: &'static str,
    written: Option<i64>,
    default: u32,
) -> Result<u32, AnnotationError> {
    written.map_or(Ok(default), |value| {
        count_from::<LEAST>(&value.to_string()).map_err(|cause| AnnotationError::Count { annotation, cause })
    })
}

fn positive(annotation: &'static str, written: Option<i64>) -> Result<u32, AnnotationError> {
    let value = written.unwrap_or(1);
    u32::try_from(value)
        .ok()
        .filter(|&value| value > 0)
        .ok_or(AnnotationError::NotPositive { annotation, found: value })
}

/// Rounded up to a whole millisecond.
fn millis(timing: &Timing) -> Option<u64> {
    let unit = timing.time_unit.as_deref().and_then(Unit::of_java).unwrap_or(Unit::S);
    let nanos = u64::try_from(timing.time?).ok()?.saturating_mul(unit.nanos());
    Some(nanos.div_ceil(1_000_000).max(1))
}
