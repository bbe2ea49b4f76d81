//! A job's way through an agent: accepted or handed back, run in a slot, and reported.

use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::Instant;

use super::depot::Depot;
use super::installation::Installation;
use super::lease::Lease;
use super::prepare::Prepared;
use super::served::Workplace;
use super::{Agent, Event, TICK, log};
use crate::attempt::Order;
use crate::attempt::slot_handle::SlotHandle;
use crate::error::Result;
use crate::files;
use crate::fleet::relocate;
use crate::fleet::wire::{Bundled, Job, JobId, MOST_DELIVERIES, Notice, Report};
use crate::plan::Case;
use crate::schedule::{Placement, Reservation};
use crate::store;

/// A job that no other host takes runs here after all. Each refusal costs a tick, so this is about a minute.
const MOST_REFUSALS: u32 = 300;

/// The run's name, and the job's.
pub type Key = (String, JobId);

pub struct Ran {
    lease: Arc<Lease>,
    workplace: Arc<Workplace>,
    reservation: Reservation,
    slot: SlotHandle,
    /// None if it was stopped.
    report: Result<Option<Report>>,
}

fn key(lease: &Lease) -> Key {
    (lease.channel.name.clone(), lease.id.clone())
}

impl Agent {
    pub(super) fn accept(&mut self, lease: Lease) -> Result<()> {
        let (lease, is_leaving) = (Arc::new(lease), self.is_leaving());
        let run = self.runs.get_mut(&lease.channel.name);
        let Some(Prepared { queues, fits, .. }) = run.and_then(|run| run.prepared.as_mut()) else { return Ok(()) };
        let Some(queue) = queues.get_mut(&lease.queue) else { return Ok(()) };
        let fit = fits.get(lease.job.need).and_then(Option::as_ref);
        let mut demand = fit.map_or(&queue.demand, |(_, demand)| demand).clone();
        // A queue is asked when the smallest of its tests fits, and may give a larger one.
        let is_larger = demand.resources != queue.demand.resources || demand.domains != queue.demand.domains;
        let is_unwanted =
            fit.is_none() || lease.job.avoid.contains(&self.offer.name) && lease.job.refusals < MOST_REFUSALS;
        // The last delivery runs alone, so that a test is not blamed for a neighbour that kills agents.
        let is_last = lease.delivery == MOST_DELIVERIES;
        demand.resources.exclusive |= is_last;
        let may_wait_for_room = (is_last || is_larger)
            && !self.admission.scheduler.has_waiting()
            && (!is_last || self.held.values().all(|held| held.delivery < MOST_DELIVERIES));
        let has_room = may_wait_for_room || self.admission.has_room_for(&demand)?;

        if let Some(held) = self.held.get(&key(&lease)) {
            if !held.is_same_message(&lease) {
                self.settle(lease, async |lease| {
                    lease.end().await;
                    Ok(())
                });
            }
        } else if lease.delivery > MOST_DELIVERIES {
            self.settle(lease, async |lease| lease.report(Report::lost(None), None).await);
        } else if is_unwanted {
            if lease.job.refusals > 0 {
                queue.rests_until = Instant::now() + TICK;
            }
            self.settle(lease, async |lease| lease.hand_back(|job| job.refusals += 1).await);
        } else if is_leaving || !has_room {
            self.settle(lease, async |lease| lease.hand_back(|_| ()).await);
        } else {
            self.held.insert(key(&lease), lease.clone());
            self.admission.scheduler.push(lease, demand);
        }
        Ok(())
    }

    pub(super) fn start(&mut self, lease: Arc<Lease>, reservation: Reservation) -> Result<()> {
        let run = self.runs.get_mut(&lease.channel.name);
        let place = run.and_then(|run| {
            let Prepared { workplace, fits, .. } = run.prepared.as_ref()?;
            Some((workplace.clone(), fits.get(lease.job.need)?.as_ref()?.0.clone(), run))
        });
        let Some((workplace, installation, run)) = place.filter(|(.., run)| !*run.stopping.borrow()) else {
            self.settle(lease, async |lease| lease.hand_back(|_| ()).await);
            return self.admission.release(&reservation);
        };
        log(&format!("Running {}", lease.job.turn.case));
        run.cpus += lease.job.test.resources.cpus;
        let stopping = run.stopping.subscribe();
        let mut slot = self.idle_slots.pop().unwrap_or_else(|| SlotHandle::new(stopping.clone()));
        slot.stop_with(stopping.clone());
        let notice = Notice::Started { job: lease.id.clone(), agent: self.id.clone(), delivery: lease.delivery };
        let depot = self.depot.clone();
        self.tasks.spawn(async move {
            lease.channel.tell_submitter(&notice).await;
            let placement = reservation.placement.clone();
            let report = carry_out(&lease, &workplace, &installation, placement, &depot, &mut slot, stopping).await;
            Event::Ran(Box::new(Ran { lease, workplace, reservation, slot, report }))
        });
        Ok(())
    }

    /// The next job can start while this one's report is on its way.
    pub(super) fn finish(&mut self, Ran { lease, workplace, reservation, slot, report }: Ran) -> Result<()> {
        self.idle_slots.push(slot);
        self.admission.release(&reservation)?;
        if let Some(run) = self.runs.get_mut(&lease.channel.name) {
            run.cpus = run.cpus.saturating_sub(lease.job.test.resources.cpus);
        }
        if report.is_err()
            && let Err(full) = files::check_space(&workplace.context.folder)
        {
            self.fault = Some(full);
        }
        self.settle(lease, |lease| conclude(lease, workplace, report));
        Ok(())
    }

    /// Does the last thing that is owed for a job, unless its run ends first.
    fn settle<F>(&mut self, lease: Arc<Lease>, last_word: impl FnOnce(Arc<Lease>) -> F)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.unsettled += 1;
        let held = Some(key(&lease)).filter(|key| self.held.get(key).is_some_and(|held| Arc::ptr_eq(held, &lease)));
        let (mut runs, last_word) = (self.run_names.subscribe(), last_word(lease.clone()));
        self.tasks.spawn(async move {
            let is_gone = |runs: &Vec<String>| !runs.contains(&lease.channel.name);
            tokio::select! {
                biased;
                _ = runs.wait_for(is_gone) => {}
                settled = last_word => settled.unwrap_or_else(|error| log(&error.to_string())),
            }
            Event::Settled(held)
        });
    }
}

/// An attempt whose bundles changed while another had them too is run again, on copies of its own.
async fn carry_out(
    lease: &Lease,
    workplace: &Workplace,
    installation: &Installation,
    placement: Placement,
    depot: &Depot,
    slot: &mut SlotHandle,
    mut stopping: watch::Receiver<bool>,
) -> Result<Option<Report>> {
    let (Job { turn, fingerprint, test, inputs, .. }, context) = (&lease.job, &workplace.context);
    let bundles = || inputs.bundles.iter().chain(&installation.bundles);
    let mut unshared: Vec<&Bundled> = Vec::new();
    loop {
        installation.check_unchanged()?;
        let mut loans = Vec::new();
        for bundle in bundles() {
            let lend = async {
                match unshared.contains(&bundle) {
                    true => depot.lend_alone(&lease.channel, bundle).await,
                    false => depot.lend(&lease.channel, bundle).await,
                }
            };
            let loan = tokio::select! {
                loan = lend => loan?,
                _ = stopping.changed() => return Ok(None),
            };
            match loan {
                Ok(loan) => loans.push(loan),
                Err(obstacle) => {
                    return Ok(Some(Report::NotRun { host: Some(context.host.clone()), reason: obstacle.to_string() }));
                }
            }
        }
        let folders: Vec<_> = loans.iter().map(|loan| loan.folder().to_owned()).collect();
        let (test, built) = relocate::relocate(test, inputs, &folders);
        let cell = installation.cell(&folders[inputs.bundles.len()..]);
        let order = Order {
            context: context.clone(),
            case: Case::new(test.into(), cell.into()),
            built: built.into(),
            fingerprint: fingerprint.clone(),
            turn: turn.clone(),
            placement: placement.clone(),
        };
        let Some(mut attempt) = crate::execute::carry_out(order, slot).await? else { return Ok(None) };
        installation.check_unchanged()?;
        let unshared_before = unshared.len();
        for (bundle, loan) in bundles().zip(&loans) {
            if loan.is_tainted().await {
                unshared.push(bundle);
            }
        }
        if unshared.len() == unshared_before {
            for Bundled { path, .. } in unshared {
                let path = path.display();
                attempt.notes.push(format!("ran again on a copy of its own, since a test wrote to the agent's {path}"));
            }
            return Ok(Some(Report::Ran(attempt.into())));
        }
    }
}

/// Trouble on this host counts as a lost delivery, and the job goes to another.
async fn conclude(lease: Arc<Lease>, workplace: Arc<Workplace>, report: Result<Option<Report>>) -> Result<()> {
    let host = &workplace.context.host;
    let folder = workplace.context.folder.join(store::attempt_folder(&lease.job.turn));
    let reported = match report {
        Ok(None) => return lease.hand_back(|_| ()).await,
        Ok(Some(report)) => lease.report(report, Some(&folder)).await,
        Err(error) => Err(error),
    };
    let _ = tokio::task::spawn_blocking(move || files::remove_tree(&folder)).await;
    let Err(error) = reported else { return Ok(()) };
    log(&format!("{}: {error}", lease.job.turn.case));
    if lease.delivery >= MOST_DELIVERIES {
        let reason = format!("the agent could not run it: {error}");
        return lease.report(Report::NotRun { host: Some(host.clone()), reason }, None).await;
    }
    let amend = |job: &mut Job| {
        job.losses += 1;
        job.avoid.push(host.clone());
    };
    lease.hand_back(amend).await
}
