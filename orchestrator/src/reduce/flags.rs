//! Finds the fewest flags, and the fewest methods that must be compiled.

use indexmap::IndexSet;

use super::minimize::Minimizer;
use super::{Candidate, Reducer};
use crate::hunt::lab::Halt;
use crate::hunt::output::{self, PRINT_COMPILATION};
use crate::units::count;

const COMPILE_ONLY: &str = "-XX:CompileCommand=compileonly,";

/// A pattern that no method matches.
const NO_METHOD: &str = "no.Such::method";

/// Without a flag such as `-Xbatch`, a failure may become a race.
const FAILURES_TO_DROP: u32 = 3;

/// A flag's words, and the step that has it. None is the cell.
#[derive(Clone)]
struct Flag {
    step: Option<usize>,
    words: Vec<String>,
}

impl Candidate {
    /// A word that is not an option is the value of the one before, as in `--add-opens X`.
    fn flags(&self) -> Vec<Flag> {
        let steps = self.test.steps.iter().enumerate().filter(|(_, step)| step.action.is_under_test());
        let lists = [(None, &self.cell.flags)].into_iter().chain(steps.map(|(at, step)| (Some(at), &step.flags)));
        let mut flags = Vec::new();
        for (step, words) in lists {
            let options = words.chunk_by(|_, next| !next.starts_with(['-', '@']));
            flags.extend(options.map(|words| Flag { step, words: words.to_vec() }));
        }
        flags
    }

    fn with_flags<'a>(&self, flags: impl Iterator<Item = &'a Flag>) -> Candidate {
        let mut changed = self.clone();
        changed.cell.flags.clear();
        changed.test.steps.iter_mut().filter(|step| step.action.is_under_test()).for_each(|step| step.flags.clear());
        for Flag { step, words } in flags {
            step.map_or(&mut changed.cell.flags, |at| &mut changed.test.steps[at].flags).extend_from_slice(words);
        }
        changed
    }

    fn with_added(mut self, flags: &[String]) -> Candidate {
        self.test
            .steps
            .iter_mut()
            .filter(|step| step.action.is_under_test())
            .for_each(|step| step.flags.extend_from_slice(flags));
        self
    }

    fn compiling_only(&self, methods: &[String]) -> Candidate {
        let patterns = if methods.is_empty() { &[NO_METHOD.to_owned()] } else { methods };
        let commands: Vec<_> = patterns.iter().map(|pattern| format!("{COMPILE_ONLY}{pattern}")).collect();
        self.with_flags(self.flags().iter().filter(|flag| !flag.names_methods())).with_added(&commands)
    }
}

impl Flag {
    fn names_methods(&self) -> bool {
        [COMPILE_ONLY, "-XX:CompileOnly="].iter().any(|prefix| self.words[0].starts_with(prefix))
    }
}

impl Reducer<'_> {
    pub(super) async fn drop_flags(&mut self, keeps_methods: bool) -> Result<(), Halt> {
        let all = self.best.clone();
        let (fixed, free): (Vec<_>, Vec<_>) =
            all.flags().into_iter().partition(|it| keeps_methods && it.names_methods());
        let mut minimizer = Minimizer::new(free);
        while let Some(fewer) = minimizer.proposal() {
            let is_adopted = self.adopts(all.with_flags(fewer.iter().chain(&fixed)), FAILURES_TO_DROP).await?;
            minimizer.answer(is_adopted);
            if is_adopted {
                (self.say)(&format!("Down to {}", count(fewer.len() + fixed.len(), "flag")));
            }
        }
        Ok(())
    }

    /// Says whether the flags now name the methods.
    pub(super) async fn drop_methods(&mut self) -> Result<bool, Halt> {
        let all = self.best.clone();
        let Some(methods) = self.compiled_methods().await? else { return Ok(false) };
        if self.fails(&all.compiling_only(&[])).await? {
            self.remark("No method has to be compiled".to_owned());
            return Ok(false);
        }
        (self.say)(&format!("It compiles {}", count(methods.len(), "method")));
        // The list may be thousands of flags long, so only a shorter one is worth keeping.
        if !self.fails(&all.compiling_only(&methods)).await? {
            self.remark("It does not fail when the compiled methods are named, so they are not reduced".to_owned());
            return Ok(false);
        }
        let mut minimizer = Minimizer::new(methods);
        while let Some(fewer) = minimizer.proposal() {
            let is_adopted = !fewer.is_empty() && self.adopts(all.compiling_only(&fewer), 2).await?;
            minimizer.answer(is_adopted);
            if is_adopted {
                (self.say)(&format!("Down to {}", count(fewer.len(), "compiled method")));
            }
        }
        self.best = all.compiling_only(minimizer.kept());
        self.remark(format!("It needs these compiled: {}", minimizer.kept().join(" ")));
        Ok(true)
    }

    /// As patterns, from runs up to one that fails. None if the VM lists none.
    async fn compiled_methods(&mut self) -> Result<Option<Vec<String>>, Halt> {
        let listing = self.best.clone().with_added(&[PRINT_COMPILATION.to_owned()]);
        let mut methods = IndexSet::new();
        for _ in 0..self.trials.unwrap_or(1) {
            let (signature, stdout) = self.observe(&listing).await?;
            methods.extend(output::compilations(&stdout).filter_map(|compilation| pattern(compilation.method)));
            if signature == self.signature {
                break;
            }
        }
        Ok((!methods.is_empty()).then(|| methods.into_iter().collect()))
    }
}

/// A hidden class has another number and address in each run.
fn pattern(method: &str) -> Option<String> {
    let (class, name) = method.split_once("::")?;
    let stem = class.find("$$Lambda").map(|at| at + "$$Lambda".len()).or(class.find("/0x")).or(class.find("+0x"));
    Some(stem.map_or_else(|| method.to_owned(), |end| format!("{}*::{name}", &class[..end])))
}
