//! Chooses the queue that an agent's free CPUs go to.
//!
//! Runs take turns: first the one with the fewest CPUs here, then the one that has had the least time. When it is the
//! turn of jobs that are too large for the room that is free, the agent takes no others, so the room grows.

use std::cmp::Reverse;

use stressctl_cluster::LONG_POLL;
use tokio::time::Instant;

use super::lease::Lease;
use super::{Agent, Event, TICK};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    /// Takes a job if there is one now.
    Take,
    /// Waits at a queue that was empty.
    Watch,
    /// Only asks whether there is a job.
    Peek,
}

pub struct Answered {
    run: String,
    queue: String,
    request: Request,
    has_work: Result<bool>,
    lease: Option<Lease>,
}

impl Agent {
    pub(super) fn pull(&mut self) -> Result<()> {
        let scheduler = &self.admission.scheduler;
        if self.is_leaving() || self.is_choosing || scheduler.is_full() || scheduler.has_waiting() || !self.link.is_up()
        {
            return Ok(());
        }
        let mut runs: Vec<_> = self.runs.iter().collect();
        runs.sort_by(|(_, a), (_, b)| a.cpus.cmp(&b.cpus).then(a.usage.total_cmp(&b.usage)));
        let (now, mut requests) = (Instant::now(), Vec::new());
        'runs: for (run, served) in runs {
            let mut queues: Vec<_> =
                served.queues().iter().filter(|(_, it)| !it.is_asked && it.rests_until <= now).collect();
            queues.sort_by_key(|(_, queue)| (Reverse(queue.demand.resources.exclusive), queue.answered));
            for (name, queue) in queues {
                let is_stale = queue.answered.is_none_or(|answered| now - answered > LONG_POLL);
                let request = match (self.admission.has_room_for(&queue.demand)?, queue.is_dry) {
                    (true, true) => Request::Watch,
                    (true, false) => Request::Take,
                    (false, _) if is_stale => Request::Peek,
                    (false, true) => continue,
                    (false, false) => break 'runs,
                };
                requests.push((run.clone(), name.clone(), request));
                if request != Request::Watch {
                    break 'runs;
                }
            }
        }
        for (run, queue, request) in requests {
            self.ask(run, queue, request);
        }
        Ok(())
    }

    fn ask(&mut self, run: String, queue: String, request: Request) {
        let Some(served) = self.runs.get_mut(&run) else { return };
        let channel = served.channel.clone();
        let Some(state) = served.queue_mut(&queue) else { return };
        state.is_asked = true;
        self.is_choosing |= request != Request::Watch;
        self.unanswered += 1;
        let consumer = state.consumer.clone();
        self.tasks.spawn(async move {
            let (has_work, lease) = if request == Request::Peek {
                (consumer.has_work().await.map_err(Into::into), None)
            } else {
                match Lease::pull(channel, queue.clone(), consumer, request == Request::Watch).await {
                    Ok(lease) => (Ok(lease.is_some()), lease),
                    Err(error) => (Err(error), None),
                }
            };
            Event::Answered(Box::new(Answered { run, queue, request, has_work, lease }))
        });
    }

    pub(super) fn note_answer(&mut self, Answered { run, queue, request, has_work, lease }: Answered) -> Result<()> {
        self.is_choosing &= request == Request::Watch;
        self.unanswered -= 1;
        let Some(state) = self.runs.get_mut(&run).and_then(|run| run.queue_mut(&queue)) else { return Ok(()) };
        let now = Instant::now();
        (state.is_asked, state.is_dry, state.answered) = (false, !matches!(has_work, Ok(true)), Some(now));
        let since = state.failing.take().map_or(now, |(since, _)| since);
        if let Err(error) = has_work {
            (state.failing, state.rests_until) = (Some((since, error.to_string())), now + TICK);
        }
        lease.map_or(Ok(()), |lease| self.accept(lease))
    }

    /// Counts the time since the last call. A run that is new, or has nothing for us, saves up no claim.
    pub(super) fn account(&mut self) {
        let elapsed = std::mem::replace(&mut self.accounted, Instant::now()).elapsed().as_secs_f64();
        self.runs.values_mut().for_each(|run| run.usage += run.cpus as f64 * elapsed);
        let has_work = |run: &super::Served| run.cpus > 0 || run.queues().values().any(|queue| !queue.is_dry);
        let least = self.runs.values().filter(|run| has_work(run)).map(|run| run.usage).reduce(f64::min);
        self.least_usage = least.unwrap_or(self.least_usage);
        self.runs.values_mut().filter(|run| !has_work(run)).for_each(|run| run.usage = run.usage.max(self.least_usage));
    }
}
