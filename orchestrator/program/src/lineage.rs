//! A seed names a family and the steps from its first program to a variant, so a variant too is made from its seed alone.
//!
//! The last twelve decimal digits are the family. Each pair of digits above them is one step, the oldest lowest. A step
//! draws some statements anew and keeps the rest, with the features and the weights.

use fastrand::Rng;

/// The seeds below this have no steps.
pub const FAMILIES: u64 = 1_000_000_000_000;
const STEPS: u64 = 100;
const MOST_GENERATIONS: u32 = 3;

/// A step redraws one statement in so many.
const STATEMENTS_FOR_EACH_CHANGE: u64 = 4;

#[derive(Clone, Copy)]
pub struct Lineage {
    family: u64,
    steps: u64,
}

/// The seed of a program that is much like this one. None if its family has no room for another generation.
pub fn variant(seed: u64, random: &mut Rng) -> Option<u64> {
    let unit = (0..MOST_GENERATIONS).map(|generation| FAMILIES * STEPS.pow(generation)).find(|&unit| seed < unit)?;
    Some(seed + unit * random.u64(1..STEPS))
}

impl Lineage {
    pub fn of(seed: u64) -> Lineage {
        Lineage { family: seed % FAMILIES, steps: seed / FAMILIES }
    }

    /// The numbers that all the family has at that place.
    pub fn shared(self, place: u64) -> Rng {
        Rng::with_seed(scramble(self.family, place))
    }

    /// Those of the latest step that changed the place.
    pub fn varied(self, place: u64) -> Rng {
        let (mut key, mut taken, mut left) = (scramble(self.family, place), 0, self.steps);
        while left > 0 {
            taken = taken * STEPS + left % STEPS;
            left /= STEPS;
            let changed = scramble(scramble(self.family, place), taken);
            if changed.is_multiple_of(STATEMENTS_FOR_EACH_CHANGE) {
                key = changed;
            }
        }
        Rng::with_seed(key)
    }
}

fn scramble(first: u64, second: u64) -> u64 {
    Rng::with_seed(Rng::with_seed(first).u64(..) ^ second).u64(..)
}
