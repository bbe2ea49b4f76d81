//! The part of the grammar that one program is drawn from.
//!
//! Each program has only some features, and favours one of them and some rules, so that the few that a bug needs meet
//! often.

use std::sync::Arc;

use fastrand::Rng;

use crate::grammar::{Grammar, Rule, Sort};

/// The feature of the rules that call through an object or a handle, which leaves may not. Every program has it.
pub const CALLS: &str = "calls";

/// The feature of the rules that lead to an intrinsic.
pub const INTRINSICS: &str = "intrinsics";

/// One of these multiplies the weight of each rule.
const FAVOURS: [f64; 4] = [0.3, 1.0, 1.0, 4.0];
const FAVOUR_OF_THEME: f64 = 3.0;

/// Rules are drawn blindly so many times before all are looked at.
const BLIND_DRAWS: usize = 24;

pub struct Rules<'a> {
    pub features: Vec<&'static str>,
    by_sort: Vec<Urn<'a>>,
    terminals: Vec<Urn<'a>>,
    pub intrinsics: Urn<'a>,
}

/// Rules, each with the sum of the weights up to and including its own.
#[derive(Clone, Default)]
pub struct Urn<'a>(Vec<(&'a Arc<Rule>, f64)>);

impl<'a> Rules<'a> {
    pub fn draw(grammar: &'static Grammar, derived: &'a [Arc<Rule>], release: u32, random: &mut Rng) -> Rules<'a> {
        let drawn = grammar.features.iter().filter(|(_, percent)| random.u32(..100) < *percent);
        let mut features: Vec<_> = drawn.map(|(name, _)| name.as_str()).collect();
        let theme = random.choice(&features).copied().unwrap_or_default();
        features.push(CALLS);
        let urns = vec![Urn::default(); grammar.sort_count()];
        let mut rules = Rules { features, by_sort: urns.clone(), terminals: urns, intrinsics: Urn::default() };
        for rule in grammar.rules.iter().chain(derived) {
            if !rule.needs.are_met(&rules.features, release) {
                continue;
            }
            let of_theme = if rule.needs.has(theme) { FAVOUR_OF_THEME } else { 1.0 };
            let weight = rule.weight * of_theme * FAVOURS[random.usize(..FAVOURS.len())];
            rules.by_sort[rule.sort.index()].add(rule, weight);
            if rule.is_terminal() {
                rules.terminals[rule.sort.index()].add(rule, weight);
            }
            if rule.needs.has(INTRINSICS) && rule.is_probe() {
                rules.intrinsics.add(rule, weight);
            }
        }
        rules
    }

    pub fn of(&self, sort: Sort) -> &Urn<'a> {
        &self.by_sort[sort.index()]
    }

    pub fn terminals(&self, sort: Sort) -> &Urn<'a> {
        &self.terminals[sort.index()]
    }
}

impl Rule {
    /// Whether it makes sense on its own between a block's statements.
    fn is_probe(&self) -> bool {
        self.sort.facts().name == "stmt" || self.sort.is_expression() && self.sort.facts().variable_percent > 0
    }
}

impl<'a> Urn<'a> {
    fn add(&mut self, rule: &'a Arc<Rule>, weight: f64) {
        self.0.push((rule, self.total() + weight));
    }

    fn total(&self) -> f64 {
        self.0.last().map_or(0.0, |&(_, sum)| sum)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One that suits, by weight. It takes one number from `random`, whatever suits.
    pub fn draw(&self, random: &mut Rng, suits: impl Fn(&Rule) -> bool) -> Option<&'a Arc<Rule>> {
        let mut random = random.fork();
        for _ in 0..BLIND_DRAWS {
            let rule = self.any(&mut random)?;
            if suits(rule) {
                return Some(rule);
            }
        }
        let (mut suiting, mut before) = (Urn::default(), 0.0);
        for &(rule, sum) in &self.0 {
            if suits(rule) {
                suiting.add(rule, sum - before);
            }
            before = sum;
        }
        suiting.any(&mut random)
    }

    fn any(&self, random: &mut Rng) -> Option<&'a Arc<Rule>> {
        let point = random.f64() * self.total();
        self.0.get(self.0.partition_point(|&(_, sum)| sum < point)).map(|&(rule, _)| rule)
    }
}
