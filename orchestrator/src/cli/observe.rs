//! The options of `run` and `repro` for looking into a test.

use std::path::Path;

use super::error::CommandError;
use crate::attempt::{Wrapper, retain};
use crate::error::Result;
use crate::plan::Settings;
use crate::process::{anchor_command, text};

#[derive(clap::Args)]
#[command(next_help_heading = "Looking into a test")]
#[group(skip)]
pub struct Options {
    /// Show the tests' output as they print it
    #[arg(long)]
    live: bool,
    /// Keep the files of a test that passes, such as gc.log; repeatable
    #[arg(long, value_name = "GLOB", value_parser = retain::check_glob)]
    retain: Vec<String>,
    /// Start the VM under a tool, such as gdb, 'rr record' or 'perf record -g'; '' for none
    #[arg(long, value_name = "CMD")]
    wrapper: Option<String>,
    /// Give the wrapper the terminal and no timeout, as gdb and lldb get
    #[arg(long, requires = "wrapper")]
    interactive: bool,
    /// A shell command to run when a test has timed out, before it is killed; it gets $STRESSCTL_JVM_PIDS
    #[arg(long, value_name = "CMD")]
    on_timeout: Option<String>,
    /// At a timeout, do not wait for gdb's native stacks
    #[arg(long)]
    no_native_stacks: bool,
}

impl Options {
    pub fn lay_over(&self, settings: &mut Settings) -> Result<()> {
        if let Some(line) = &self.wrapper {
            settings.wrapper = self.parse_wrapper(line)?;
        }
        let (is_interactive, conduct) = (settings.is_interactive(), &mut settings.conduct);
        conduct.live = self.live || is_interactive;
        conduct.no_native_stacks |= self.no_native_stacks;
        if !self.retain.is_empty() {
            conduct.retain.clone_from(&self.retain);
        }
        if let Some(line) = &self.on_timeout {
            conduct.on_timeout = Some(anchor_command(line, Path::new("")));
        }
        Ok(())
    }

    fn parse_wrapper(&self, line: &str) -> Result<Option<Wrapper>> {
        let words = shlex::split(line).ok_or(CommandError::WrapperQuote)?;
        let Some((program, args)) = words.split_first() else { return Ok(None) };
        // It is started in the test's scratch folder.
        let program = match std::path::absolute(program) {
            Ok(path) if program.contains('/') => text(path),
            _ => program.clone(),
        };
        let wrapper = Wrapper::new(program, args.to_vec());
        Ok(Some(Wrapper { is_interactive: wrapper.is_interactive || self.interactive, ..wrapper }))
    }
}

/// Refuses what cannot work where the tests will run.
pub fn check(settings: &Settings, is_on_cluster: bool) -> Result<()> {
    let refusal = match &settings.wrapper {
        Some(Wrapper { program, is_interactive: true, .. }) if is_on_cluster => {
            CommandError::InteractiveOnCluster(program.clone())
        }
        _ if is_on_cluster && settings.conduct.live => CommandError::LiveOnCluster,
        Some(Wrapper { program, .. }) if !is_on_cluster && which::which(program).is_err() => {
            CommandError::NoSuchWrapper(program.clone())
        }
        _ => return Ok(()),
    };
    Err(refusal.into())
}
