//! What a jcstress test saw.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcomes {
    #[serde(default)]
    pub samples: u64,
    pub placements: Vec<ActorPlacement>,
    /// With a count of 0 for what the test describes and never saw.
    pub seen: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActorPlacement {
    /// `smt`, `cores` or `nodes`.
    pub name: String,
    /// Each actor's.
    pub cpus: Vec<usize>,
    #[serde(default)]
    pub samples: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub id: String,
    pub expect: Expectation,
    pub description: String,
    pub count: u64,
    pub by_placement: IndexMap<String, u64>,
    /// By the actors' levels of compilation, as in `4, 0`, or `tiered` where the VM chose them.
    pub by_levels: IndexMap<String, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Acceptable,
    Interesting,
    Forbidden,
    Unknown,
}

impl Expectation {
    pub fn name(self) -> &'static str {
        ["acceptable", "interesting", "forbidden", "unknown"][self as usize]
    }
}

impl Outcomes {
    /// None if there are none to add up.
    pub fn sum<'a>(mut attempts: impl Iterator<Item = &'a Outcomes>) -> Option<Outcomes> {
        let mut sum = attempts.next()?.clone();
        for more in attempts {
            sum.add(more);
        }
        Some(sum.with_totals())
    }

    /// Fills in the numbers of samples, from the outcomes' counts.
    pub fn with_totals(mut self) -> Outcomes {
        self.samples = self.seen.iter().map(|outcome| outcome.count).sum();
        for placement in &mut self.placements {
            placement.samples = self.seen.iter().filter_map(|outcome| outcome.by_placement.get(&placement.name)).sum();
        }
        self
    }

    /// Those that were seen, and fail the test.
    pub fn violations(&self) -> impl Iterator<Item = &Outcome> {
        let fails = |outcome: &&Outcome| matches!(outcome.expect, Expectation::Forbidden | Expectation::Unknown);
        self.seen.iter().filter(|outcome| outcome.count > 0).filter(fails)
    }

    /// The outcomes that were seen and are marked as interesting, in words.
    pub fn interesting(&self) -> Option<String> {
        let seen = self.seen.iter().filter(|outcome| outcome.expect == Expectation::Interesting && outcome.count > 0);
        let counts: Vec<_> = seen.map(|outcome| format!("`{}` in {}", outcome.id, outcome.count)).collect();
        (!counts.is_empty()).then(|| format!("{} of {} samples", counts.join(", "), self.samples))
    }

    fn add(&mut self, more: &Outcomes) {
        for placement in &more.placements {
            if self.placements.iter().all(|own| own.name != placement.name) {
                self.placements.push(placement.clone());
            }
        }
        for outcome in &more.seen {
            let Some(own) = self.seen.iter_mut().find(|own| (&own.id, own.expect) == (&outcome.id, outcome.expect))
            else {
                self.seen.push(outcome.clone());
                continue;
            };
            own.count += outcome.count;
            for (sums, counts) in
                [(&mut own.by_placement, &outcome.by_placement), (&mut own.by_levels, &outcome.by_levels)]
            {
                for (key, count) in counts {
                    *sums.entry(key.clone()).or_default() += count;
                }
            }
        }
    }
}
