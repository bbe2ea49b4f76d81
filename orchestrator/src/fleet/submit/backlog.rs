//! The attempts that a run is still owed. Each has one ticket, which either waits here or has been posted to the
//! server.
//!
//! A report counts only if it redeems a posted ticket, so no attempt is recorded twice. This does no I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::needs::host_condition;
use crate::execute::work::Work;
use crate::fleet::wire::{self, Inputs, Job, JobId};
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
    /// The works that did not build, and have no verdict yet.
    unbuilt: Vec<usize>,
}

pub struct Backlog {
    pub works: Vec<Work>,
    settings: Settings,
    /// For each work: its need, and its inputs if it has anything to run.
    needs: Vec<usize>,
    inputs: Vec<Option<Arc<Inputs>>>,
    /// By need.
    lanes: BTreeMap<usize, Lane>,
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
        needs: &[usize],
        inputs: Vec<Option<Arc<Inputs>>>,
        stored: &HashSet<JobId>,
    ) -> Backlog {
        let mut last_stored = HashMap::<&str, u32>::new();
        for id in stored {
            last_stored.entry(&id.case).and_modify(|last| *last = id.round.max(*last)).or_insert(id.round);
        }
        let (lanes, posted) = Default::default();
        let mut backlog = Backlog { works, settings, needs: needs.to_vec(), inputs, lanes, posted };
        for work in 0..backlog.works.len() {
            if backlog.works[work].build.is_err() && backlog.works[work].rounds_left(&backlog.settings) > 0 {
                backlog.lane(work).unbuilt.push(work);
            }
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
        self.lanes.entry(self.needs[work]).or_default()
    }

    fn note_posted(&mut self, id: JobId, ticket: Ticket) {
        self.lane(ticket.work).posted += 1;
        self.posted.insert(id, Ticket { leads_to_next_round: false, ..ticket });
    }

    pub fn need_of(&self, work: usize) -> usize {
        self.needs[work]
    }

    pub fn open_needs(&self) -> impl Iterator<Item = usize> {
        let is_open = |lane: &Lane| lane.posted + lane.waiting.len() + lane.unbuilt.len() > 0;
        self.lanes.iter().filter(move |(_, lane)| is_open(lane)).map(|(&need, _)| need)
    }

    pub fn is_done(&self) -> bool {
        self.open_needs().next().is_none()
    }

    /// The works that did not build, of the needs that some agent serves. Each is returned once.
    pub fn take_unbuilt(&mut self, is_served: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut works = Vec::new();
        for (&need, lane) in self.lanes.iter_mut().filter(|(_, lane)| !lane.unbuilt.is_empty()) {
            let is_due = |work: &mut usize| is_served(need) || !may_be_skipped(&self.works[*work]);
            works.extend(lane.unbuilt.extract_if(.., is_due));
        }
        works
    }

    /// A job of a need that has fewer posted than its `limit`.
    pub fn next_to_post(&mut self, limit: impl Fn(usize) -> usize) -> Option<(JobId, Job)> {
        let mut with_room = self.lanes.iter_mut().filter(|(need, lane)| lane.posted < limit(**need));
        let ticket = with_room.find_map(|(_, lane)| lane.waiting.pop_front())?;
        let (work, id) = (ticket.work, JobId::of(&ticket.turn));
        let job = Job {
            turn: ticket.turn.clone(),
            need: self.needs[work],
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
        Some((id, job))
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

    fn works_of(&self, need: usize) -> BTreeSet<usize> {
        let lane = &self.lanes[&need];
        let works = lane.waiting.iter().chain(self.posted.values()).map(|ticket| ticket.work);
        works.chain(lane.unbuilt.iter().copied()).filter(|&work| self.needs[work] == need).collect()
    }

    pub fn cases_of(&self, need: usize) -> Vec<String> {
        self.works_of(need).into_iter().map(|work| self.works[work].case.name.clone()).collect()
    }

    /// Gives up a need's tickets, and returns the works that had any.
    pub fn close(&mut self, need: usize) -> BTreeSet<usize> {
        let works = self.works_of(need);
        self.lanes.remove(&need);
        self.posted.retain(|_, ticket| !works.contains(&ticket.work));
        works
    }
}

/// A local run does not even compile a test that it skips, so there a mistake in it is no error.
fn may_be_skipped(Work { case, demand, .. }: &Work) -> bool {
    host_condition(&case.test).is_some() || demand.domains.is_empty()
}
