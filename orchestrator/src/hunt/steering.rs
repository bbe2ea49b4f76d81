//! Steers the search toward programs that make the compiler do something new.
//!
//! Bugs sit where optimizations meet, so what counts is a pair of events that no compilation has had before. The programs
//! that bring the most such pairs get variants, and a variant that brings more gets its own.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::activity::Events;

const MOST_WAITING: usize = 64;

#[derive(Default)]
pub struct Steering {
    /// A number for each event.
    events: HashMap<String, u32>,
    pairs: HashSet<(u32, u32)>,
    /// How many new pairs each seed is still credited with, in rising order.
    promising: Vec<(usize, u64)>,
}

impl Steering {
    /// Returns how many pairs were new. An event makes a pair with itself too.
    pub fn learn(&mut self, seed: u64, compilations: &[Events]) -> usize {
        let known = self.pairs.len();
        for events in compilations {
            let mut numbers = Vec::new();
            for event in events {
                let next = self.events.len() as u32;
                numbers.push(*self.events.entry(event.clone()).or_insert(next));
                let newest = numbers[numbers.len() - 1];
                self.pairs.extend(numbers.iter().map(|&earlier| (earlier, newest)));
            }
        }
        let new = self.pairs.len() - known;
        self.credit(seed, new);
        new
    }

    /// The seeds of up to so many variants. A parent keeps half of its credit.
    pub fn variants(&mut self, most: usize, random: &mut Rng) -> Vec<u64> {
        let parents = self.promising.split_off(self.promising.len().saturating_sub(most));
        let mut variants = Vec::new();
        for (credit, parent) in parents {
            if let Some(variant) = hunt_program::variant(parent, random) {
                variants.push(variant);
                self.credit(parent, credit / 2);
            }
        }
        variants
    }

    fn credit(&mut self, seed: u64, credit: usize) {
        if credit > 0 {
            self.promising.insert(self.promising.partition_point(|&(other, _)| other <= credit), (credit, seed));
            self.promising.drain(..self.promising.len().saturating_sub(MOST_WAITING));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_with_a_new_pair_gets_variants_and_not_for_ever() {
        let (mut steering, mut random) = (Steering::default(), Rng::with_seed(1));
        let mut learn = |seed, compilations: &[&str]| {
            let events = |names: &&str| names.split(' ').map(str::to_owned).collect();
            steering.learn(seed, &Vec::from_iter(compilations.iter().map(events)))
        };
        assert_eq!([learn(1, &["a b", "c"]), learn(2, &["b a", "c"]), learn(3, &["a c"])], [4, 0, 1]);
        let variants: Vec<_> = (0..20).flat_map(|_| steering.variants(2, &mut random)).collect();
        let families = HashSet::<u64>::from_iter(variants.iter().map(|seed| seed % hunt_program::FAMILIES));
        assert_eq!(families, [1, 3].into());
        assert!(variants.len() < 10 && variants.iter().all(|&seed| seed > hunt_program::FAMILIES));
    }
}
