//! The agents that a submitter has heard from, and what that means for each queue. This does no I/O and reads no clock.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use crate::cluster::wire::{Answer, Presence, VERSION};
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
    /// By queue: how many jobs its agents can run at once. Only queues that have had an agent are here.
    capacity: HashMap<String, usize>,
}

struct Heard {
    presence: Presence,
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
    pub fn hear(&mut self, mut presence: Presence) -> Option<String> {
        if presence.version != VERSION {
            presence.answers.clear();
        }
        let Presence { name, version, .. } = &presence;
        let news = match self.agents.get(&presence.id) {
            None if version != VERSION => {
                Some(format!("Refusing the agent {name}: it is stressctl {version}, and this is {VERSION}"))
            }
            None => Some(format!("The agent {name} has joined, with {}", count(presence.jobs, "CPU"))),
            Some(heard) => heard.is_silent.then(|| format!("The agent {name} is back")),
        };
        let heard = Heard { presence, at: self.now, is_silent: false };
        heard.served().for_each(|queue| *self.capacity.entry(queue.clone()).or_default() += heard.presence.jobs);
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

    pub fn capacity(&self, queue: &str) -> usize {
        self.capacity.get(queue).copied().unwrap_or(0)
    }

    pub fn name(&self, agent: &str) -> Option<String> {
        Some(self.agents.get(agent)?.presence.name.clone())
    }

    /// Long enough that its leases have run out too.
    pub fn is_long_gone(&self, agent: &str) -> bool {
        self.agents.get(agent).is_some_and(|heard| self.now - heard.at > self.lease * 3 / 2)
    }

    /// The hosts to keep a retry from: all on which it has failed, or else the last, as long as another is left.
    pub fn to_avoid(&self, queue: &str, failed_on: &[String]) -> Vec<String> {
        let able = self.agents.values().filter(|heard| heard.served().any(|served| served == queue));
        let able: HashSet<&String> = able.map(|heard| &heard.presence.name).collect();
        let choices = [failed_on, &failed_on[failed_on.len().saturating_sub(1)..]];
        choices.into_iter().find(|hosts| able.iter().any(|host| !hosts.contains(host))).unwrap_or_default().to_vec()
    }

    pub fn outlook(&self, queue: &str) -> Outlook {
        if self.capacity(queue) > 0 {
            return Outlook::Served;
        } else if self.now < self.patience.min(self.lease / 3) {
            return Outlook::Unsettled;
        }
        let mut objections = BTreeMap::<String, Vec<&str>>::new();
        for Heard { presence, .. } in self.agents.values().filter(|heard| !heard.is_silent) {
            let objection = match presence.answers.get(queue) {
                Some(Answer::Skips(reason)) if !self.capacity.contains_key(queue) => {
                    return Outlook::Skipped(reason.clone());
                }
                Some(Answer::Skips(reason) | Answer::Unfit(reason)) => reason.clone(),
                _ if presence.version != VERSION => format!("is stressctl {}", presence.version),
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
    fn served(&self) -> impl Iterator<Item = &String> {
        let answers = self.presence.answers.iter().filter(|_| !self.is_silent);
        answers.filter(|(_, answer)| **answer == Answer::Serves).map(|(queue, _)| queue)
    }

    fn withdraw_from(&self, capacity: &mut HashMap<String, usize>) {
        self.served()
            .for_each(|queue| _ = capacity.entry(queue.clone()).and_modify(|jobs| *jobs -= self.presence.jobs));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEASE: Duration = Duration::from_secs(15);

    fn presence(name: &str, answer: Answer) -> Presence {
        Presence {
            id: name.into(),
            name: name.into(),
            version: VERSION.into(),
            jobs: 2,
            answers: [("q".into(), answer)].into(),
        }
    }

    #[test]
    fn tests_are_skipped_only_if_no_agent_was_ever_able() {
        let mut roster = Roster::new(LEASE, 4 * LEASE);
        let small = || presence("small", Answer::Skips("needs 8 CPUs".into()));
        roster.hear(small());
        assert_eq!(roster.outlook("q"), Outlook::Unsettled);
        roster.pass(LEASE / 2);
        assert_eq!(roster.outlook("q"), Outlook::Skipped("needs 8 CPUs".into()));
        (0..2).for_each(|_| _ = roster.hear(presence("large", Answer::Serves)));
        assert_eq!((roster.outlook("q"), roster.capacity("q")), (Outlook::Served, 2));
        assert_eq!(roster.pass(2 * LEASE), ["The agent large has gone silent"]);
        roster.hear(small());
        assert_eq!(roster.outlook("q"), Outlook::Unserved("small: needs 8 CPUs".into()));
    }

    #[test]
    fn a_retry_is_never_kept_from_every_host() {
        let mut roster = Roster::new(LEASE, LEASE);
        let failed_on = ["a".to_owned(), "b".to_owned()];
        for (joins, avoided) in [("b", &failed_on[2..]), ("a", &failed_on[1..]), ("c", &failed_on[..])] {
            roster.hear(presence(joins, Answer::Serves));
            assert_eq!(roster.to_avoid("q", &failed_on), avoided);
        }
    }
}
