//! The agents that a submitter has heard from, and what that means for each need. This does no I/O and reads no clock.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use crate::fleet::wire::{Answer, Presence, Readiness, VERSION};
use crate::units::count;

const NAMES_SHOWN: usize = 3;

pub struct Roster {
    lease: Duration,
    patience: Duration,
    now: Duration,
    /// When some test last had an agent.
    last_served: Duration,
    has_announced_wait: bool,
    /// By id.
    agents: HashMap<String, Heard>,
    /// By need: how many jobs its agents can run at once. Only needs that have had an agent are here.
    capacity: HashMap<usize, usize>,
}

struct Heard {
    presence: Presence,
    /// By need. There are none unless it is ready.
    answers: Arc<[Answer]>,
    at: Duration,
    is_silent: bool,
}

#[derive(Debug, PartialEq)]
pub enum Outlook {
    Served,
    /// Some agents may not have answered yet.
    Unsettled,
    /// Every agent that has the VM would skip its tests.
    Skipped(String),
    Unserved(String),
}

impl Roster {
    pub fn new(lease: Duration, patience: Duration) -> Roster {
        let (now, last_served, agents, capacity) = Default::default();
        Roster { lease, patience, now, last_served, has_announced_wait: false, agents, capacity }
    }

    /// Returns what the user should be told.
    pub fn hear(&mut self, presence: Presence, answers: Arc<[Answer]>) -> Option<String> {
        let Presence { name, version, readiness, .. } = &presence;
        let news = match self.agents.get_mut(&presence.id) {
            None if version != VERSION => {
                Some(format!("Refusing the agent {name}: it is stressctl {version}, and this is {VERSION}"))
            }
            Some(heard) if heard.is_silent => Some(format!("The agent {name} is back")),
            Some(heard) if heard.presence.readiness == *readiness => {
                heard.at = self.now;
                return None;
            }
            _ if let Readiness::Unable(cause) = readiness => Some(format!("The agent {name} cannot work: {cause}")),
            _ if let Readiness::Ready { .. } = readiness => {
                Some(format!("The agent {name} has joined, with {}", count(presence.jobs, "CPU")))
            }
            _ => None,
        };
        let heard = Heard { presence, answers, at: self.now, is_silent: false };
        heard.served().for_each(|need| *self.capacity.entry(need).or_default() += heard.presence.jobs);
        if let Some(earlier) = self.agents.insert(heard.presence.id.clone(), heard) {
            earlier.withdraw_from(&mut self.capacity);
        }
        news
    }

    /// Lets time pass, and returns what the user should be told.
    pub fn pass(&mut self, time: Duration) -> Vec<String> {
        self.now += time;
        let mut news = Vec::new();
        for heard in self.agents.values_mut().filter(|heard| !heard.is_silent && self.now - heard.at > self.lease) {
            news.extend(heard.served().next().map(|_| format!("The agent {} has gone silent", heard.presence.name)));
            heard.withdraw_from(&mut self.capacity);
            heard.is_silent = true;
        }
        news
    }

    pub fn capacity(&self, need: usize) -> usize {
        self.capacity.get(&need).copied().unwrap_or(0)
    }

    pub fn name(&self, agent: &str) -> Option<String> {
        Some(self.agents.get(agent)?.presence.name.clone())
    }

    /// Long enough that its leases have run out too.
    pub fn is_long_gone(&self, agent: &str) -> bool {
        self.agents.get(agent).is_some_and(|heard| self.now - heard.at > self.lease * 3 / 2)
    }

    /// The hosts to keep a retry from: all on which it has failed, or else the last, as long as another is left.
    pub fn to_avoid(&self, need: usize, failed_on: &[String]) -> Vec<String> {
        let able = self.agents.values().filter(|heard| heard.served().any(|served| served == need));
        let able: HashSet<&String> = able.map(|heard| &heard.presence.name).collect();
        let choices = [failed_on, &failed_on[failed_on.len().saturating_sub(1)..]];
        choices.into_iter().find(|hosts| able.iter().any(|host| !hosts.contains(host))).unwrap_or_default().to_vec()
    }

    pub fn outlook(&self, need: usize) -> Outlook {
        if self.capacity(need) > 0 {
            return Outlook::Served;
        }
        let present = || self.agents.values().filter(|heard| !heard.is_silent);
        let is_preparing = |heard: &Heard| heard.presence.readiness == Readiness::Preparing;
        if self.now < self.patience.min(self.lease / 3) || present().any(is_preparing) {
            return Outlook::Unsettled;
        }
        let mut objections = BTreeMap::<String, Vec<&str>>::new();
        for Heard { presence, answers, .. } in present() {
            let objection = match answers.get(need) {
                Some(Answer::Skips(reason)) if !self.capacity.contains_key(&need) => {
                    return Outlook::Skipped(reason.clone());
                }
                Some(Answer::Skips(reason) | Answer::Unfit(reason)) => reason.clone(),
                _ if presence.version != VERSION => format!("is stressctl {}", presence.version),
                _ if let Readiness::Unable(cause) = &presence.readiness => cause.clone(),
                _ => "is leaving".to_owned(),
            };
            objections.entry(objection).or_default().push(&presence.name);
        }
        let describe = |(objection, mut names): (String, Vec<&str>)| {
            names.sort_unstable();
            let more = names.len().checked_sub(NAMES_SHOWN + 1).map(|more| format!(" and {} more", more + 1));
            names.truncate(NAMES_SHOWN);
            format!("{}{}: {objection}", names.join(", "), more.unwrap_or_default())
        };
        let account = objections.into_iter().map(describe).collect::<Vec<_>>().join("; ");
        Outlook::Unserved(if account.is_empty() { "no agent is connected".to_owned() } else { account })
    }

    pub fn note_progress(&mut self) {
        (self.last_served, self.has_announced_wait) = (self.now, false);
    }

    pub fn begins_to_wait(&mut self) -> bool {
        !std::mem::replace(&mut self.has_announced_wait, true)
    }

    pub fn is_out_of_patience(&self) -> bool {
        self.now - self.last_served >= self.patience
    }
}

impl Heard {
    fn served(&self) -> impl Iterator<Item = usize> {
        (0..self.answers.len()).filter(|&need| !self.is_silent && self.answers[need] == Answer::Serves)
    }

    fn withdraw_from(&self, capacity: &mut HashMap<usize, usize>) {
        for need in self.served() {
            capacity.entry(need).and_modify(|jobs| *jobs -= self.presence.jobs);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEASE: Duration = Duration::from_secs(15);

    fn presence(name: &str, readiness: Readiness) -> Presence {
        Presence { id: name.into(), name: name.into(), version: VERSION.into(), jobs: 2, readiness }
    }

    fn hear(roster: &mut Roster, name: &str, answer: Answer) {
        roster.hear(presence(name, Readiness::Ready { answers: format!("{answer:?}") }), [answer].into());
    }

    #[test]
    fn tests_are_skipped_only_if_no_agent_was_ever_able() {
        let mut roster = Roster::new(LEASE, 4 * LEASE);
        let skips = || Answer::Skips("needs 8 CPUs".into());
        hear(&mut roster, "small", skips());
        assert_eq!(roster.outlook(0), Outlook::Unsettled);
        roster.pass(LEASE / 2);
        assert_eq!(roster.outlook(0), Outlook::Skipped("needs 8 CPUs".into()));
        roster.hear(presence("large", Readiness::Preparing), [].into());
        assert_eq!(roster.outlook(0), Outlook::Unsettled);
        (0..2).for_each(|_| hear(&mut roster, "large", Answer::Serves));
        assert_eq!((roster.outlook(0), roster.capacity(0)), (Outlook::Served, 2));
        assert_eq!(roster.pass(2 * LEASE), ["The agent large has gone silent"]);
        hear(&mut roster, "small", skips());
        assert_eq!(roster.outlook(0), Outlook::Unserved("small: needs 8 CPUs".into()));
    }

    #[test]
    fn a_retry_is_never_kept_from_every_host() {
        let mut roster = Roster::new(LEASE, LEASE);
        let failed_on = ["a".to_owned(), "b".to_owned()];
        for (joins, avoided) in [("b", &failed_on[2..]), ("a", &failed_on[1..]), ("c", &failed_on[..])] {
            hear(&mut roster, joins, Answer::Serves);
            assert_eq!(roster.to_avoid(0, &failed_on), avoided);
        }
    }
}
