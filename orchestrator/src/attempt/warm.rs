//! Does a jtreg test's compile step in the sitting's warm compiler, as jtreg's agent mode does. These are mostly the steps
//! with `/fail` or `/ref`, whose outcome is the test, and so is never taken from the cache.

use std::time::Instant;

use super::Order;
use super::harness::BUILDER;
use crate::catalog::Step;
use crate::error::Result;
use crate::jtreg::prebuild::{are_pure, needs_no_process};
use crate::slot::Log;
use crate::slot::protocol::{End, Launch, Outcome};
use crate::store::LaunchMode;

impl Order {
    /// None if the step is left to a process of its own, which then has all of its time.
    pub(super) async fn compile_warm(&self, step: &Step, launch: &Launch) -> Result<Option<Outcome>> {
        let conduct = &self.context.settings.conduct;
        let has_pure_options = self.case.test.jtreg.as_ref().is_some_and(|layout| are_pure(&layout.compiler_options));
        if conduct.no_fork || conduct.live || !has_pure_options || !needs_no_process(step) {
            return Ok(None);
        }
        let arguments = Vec::from_iter(launch.command.args.iter().skip_while(|word| *word != BUILDER).skip(1).cloned());
        let (servers, compiler, began) =
            (&self.context.prebuilder.servers, self.case.cell.vm.compiler(), Instant::now());
        let Some(reply) = servers.ask(compiler, &self.built.support, &arguments, launch.timeout).await else {
            return Ok(None);
        };
        let mut outcome = Outcome::new(End::Exited(reply.status));
        (outcome.launch, outcome.wall, outcome.cpu) = (LaunchMode::Warm, began.elapsed(), reply.cpu);
        outcome.stdout.span = Log::append_to(&launch.stdout, launch.output_limit)?.finish()?;
        let mut stderr = Log::append_to(&launch.stderr, launch.output_limit)?;
        stderr.push(&reply.output)?;
        outcome.stderr.span = stderr.finish()?;
        Ok(Some(outcome))
    }
}
