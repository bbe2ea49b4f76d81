//! Runs a step as the user wants to look into it: under a wrapper, with its output shown, and examined at a timeout.

use tokio::sync::{Mutex, MutexGuard};

use super::slot_handle::SlotHandle;
use super::{Order, live};
use crate::catalog::Step;
use crate::error::Result;
use crate::plan::Settings;
use crate::slot::protocol::{Hook, Launch, Observation, Outcome};
use crate::units;

/// Under a debugger, attempts run one at a time. None is held otherwise.
pub async fn take_terminal(settings: &Settings) -> Option<MutexGuard<'static, ()>> {
    static TERMINAL: Mutex<()> = Mutex::const_new(());
    if settings.is_interactive() { Some(TERMINAL.lock().await) } else { None }
}

impl Order {
    /// None if the run is stopping.
    pub(super) async fn observe(
        &self,
        step: &Step,
        launch: &mut Launch,
        slot: &mut SlotHandle,
    ) -> Result<Option<Outcome>> {
        let Some(warm) = slot.unless_stopped(self.compile_warm(step, launch)).await else { return Ok(None) };
        if let Some(outcome) = warm? {
            return Ok(Some(outcome));
        }
        let (settings, case) = (&self.context.settings, &self.case.name);
        let mut observation = Observation {
            is_live: settings.conduct.live,
            has_terminal: false,
            native_stacks: !settings.conduct.no_native_stacks,
            on_timeout: settings.conduct.on_timeout.clone().map(|command| Hook { command, test: case.clone() }),
        };
        if let Some(port) = settings.conduct.debug_port
            && step.action.is_under_test()
        {
            let agent = format!("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:{port}");
            launch.command.args.insert(0, agent);
            launch.warm_up = None;
        }
        if let Some(wrapper) = settings.wrapper.as_ref()
            && step.action.is_under_test()
        {
            wrapper.wrap(&mut launch.command);
            (launch.is_vm, launch.warm_up, observation.has_terminal) = (false, None, wrapper.is_interactive);
        }
        // The time at a breakpoint would also count against the steps that follow.
        if settings.is_interactive() {
            (launch.timeout, launch.memory_limit) = (units::LONGEST, None);
        }
        slot.run_observed(launch, &observation, |source, bytes| live::show(case, &launch.stdout, source, bytes)).await
    }
}
