//! The attempts that a run is still owed. Each has one ticket, which either waits here or has been posted to the
//! server.
//!
//! A report counts only if it redeems a posted ticket, so no attempt is recorded twice. This does no I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::cluster::wire::{self, Inputs, Job, JobId};
use crate::execute::work::Work;
use crate::plan::Settings;
use crate::store::Turn;

pub struct Ticket {
    pub work: usize,
    pub turn: Turn,
    /// The hosts on which this round has failed, and those of them to keep it from.
    pub failed_on: Vec<String>,
    pub avoid: Vec<String>,
    /// The agent that last started it, and which delivery that was.
    pub holder: Option<(String, u32)>,
    /// A case's next round is queued when this one is posted.
    leads_to_next_round: bool,
}

#[derive(Default)]
struct Lane {
    waiting: VecDeque<Ticket>,
    posted: usize,
}

pub struct Backlog {
    pub works: Vec<Work>,
    settings: Settings,
    /// For each work: its queue, and its inputs if it has anything to run.
    queues: Vec<String>,
    inputs: Vec<Option<Arc<Inputs>>>,
    lanes: BTreeMap<String, Lane>,
    posted: HashMap<JobId, Ticket>,
}

impl Ticket {
    pub fn new(work: usize, turn: Turn) -> Ticket {
        Ticket { work, turn, failed_on: Vec::new(), avoid: Vec::new(), holder: None, leads_to_next_round: false }
    }
}

impl Backlog {
    /// `stored` are the jobs and reports that a submitter that was killed has left on the server.
    pub fn new(
        settings: Settings,
        works: Vec<Work>,
        queues: &[String],
        inputs: Vec<Option<Arc<Inputs>>>,
        stored: &HashSet<JobId>,
    ) -> Backlog {
        let mut last_stored = HashMap::<&str, u32>::new();
        for id in stored {
            last_stored.entry(&id.case).and_modify(|last| *last = id.round.max(*last)).or_insert(id.round);
        }
        let (lanes, posted) = Default::default();
        let mut backlog = Backlog { works, settings, queues: queues.to_vec(), inputs, lanes, posted };
        for work in 0..backlog.works.len() {
            let last = last_stored.get(&*wire::digest(&backlog.works[work].case.name)).copied().unwrap_or(0);
            while let Some(mut ticket) = backlog.next_round(work) {
                let (id, is_new) = (JobId::of(&ticket.turn), ticket.turn.round > last);
                ticket.leads_to_next_round = is_new;
                if stored.contains(&id) {
                    backlog.note_posted(id, ticket);
                } else {
                    backlog.lane(work).waiting.push_back(ticket);
                }
                if is_new {
                    break;
                }
            }
        }
        backlog
    }

    fn next_round(&mut self, work: usize) -> Option<Ticket> {
        self.inputs[work].as_ref()?;
        Some(Ticket { leads_to_next_round: true, ..Ticket::new(work, self.works[work].next_round(&self.settings)?) })
    }

    fn lane(&mut self, work: usize) -> &mut Lane {
        self.lanes.entry(self.queues[work].clone()).or_default()
    }

    fn note_posted(&mut self, id: JobId, ticket: Ticket) {
        self.lane(ticket.work).posted += 1;
        self.posted.insert(id, Ticket { leads_to_next_round: false, ..ticket });
    }

    pub fn queue_of(&self, work: usize) -> &str {
        &self.queues[work]
    }

    pub fn open_queues(&self) -> impl Iterator<Item = String> {
        self.lanes.iter().filter(|(_, lane)| lane.posted + lane.waiting.len() > 0).map(|(queue, _)| queue.clone())
    }

    pub fn is_done(&self) -> bool {
        self.open_queues().next().is_none()
    }

    /// A job for a queue that holds fewer than its `limit`.
    pub fn next_to_post(&mut self, limit: impl Fn(&str) -> usize) -> Option<(String, JobId, Job)> {
        let mut with_room = self.lanes.iter_mut().filter(|(queue, lane)| lane.posted < limit(queue));
        let ticket = with_room.find_map(|(_, lane)| lane.waiting.pop_front())?;
        let (work, id) = (ticket.work, JobId::of(&ticket.turn));
        let job = Job {
            turn: ticket.turn.clone(),
            fingerprint: self.works[work].fingerprint.clone(),
            test: self.works[work].case.test.clone(),
            inputs: self.inputs[work].clone().expect("only what was uploaded has tickets"),
            avoid: ticket.avoid.clone(),
            refusals: 0,
            losses: 0,
        };
        if let Some(next) = ticket.leads_to_next_round.then(|| self.next_round(work)).flatten() {
            self.lane(work).waiting.push_back(next);
        }
        self.note_posted(id.clone(), ticket);
        Some((self.queues[work].clone(), id, job))
    }

    pub fn posted(&mut self, id: &JobId) -> Option<&mut Ticket> {
        self.posted.get_mut(id)
    }

    pub fn redeem(&mut self, id: &JobId) -> Option<Ticket> {
        let ticket = self.posted.remove(id)?;
        self.lane(ticket.work).posted -= 1;
        Some(ticket)
    }

    pub fn post_soon(&mut self, ticket: Ticket) {
        self.lane(ticket.work).waiting.push_front(ticket);
    }

    pub fn post_again(&mut self) {
        self.lanes.values_mut().for_each(|lane| lane.posted = 0);
        std::mem::take(&mut self.posted).into_values().for_each(|ticket| self.post_soon(ticket));
    }

    /// The jobs whose agent and delivery match, each with that agent.
    pub fn held_by(&self, matches: impl Fn(&str, u32) -> bool) -> Vec<(JobId, String)> {
        let held = self.posted.iter().filter_map(|(id, ticket)| Some((id, ticket.holder.as_ref()?)));
        let matching = held.filter(|(_, (agent, delivery))| matches(agent, *delivery));
        matching.map(|(id, (agent, _))| (id.clone(), agent.clone())).collect()
    }

    fn works_in(&self, queue: &str) -> BTreeSet<usize> {
        let tickets = self.lanes[queue].waiting.iter().chain(self.posted.values());
        tickets.map(|ticket| ticket.work).filter(|&work| self.queues[work] == queue).collect()
    }

    pub fn cases_in(&self, queue: &str) -> Vec<String> {
        self.works_in(queue).into_iter().map(|work| self.works[work].case.name.clone()).collect()
    }

    /// Gives up a queue's tickets, and returns the works that had any.
    pub fn close(&mut self, queue: &str) -> BTreeSet<usize> {
        let works = self.works_in(queue);
        self.lanes.remove(queue);
        self.posted.retain(|_, ticket| !works.contains(&ticket.work));
        works
    }
}
