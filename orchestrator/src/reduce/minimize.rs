//! Delta debugging: finds a part of a list that still has some property, and from which no one item can be taken.

/// Proposes shorter lists, and is told of each whether it will do.
pub struct Minimizer<T> {
    kept: Vec<T>,
    /// How many items are left out at a time, and where the next gap starts.
    size: usize,
    start: usize,
    /// Whether this pass has removed anything, which may have freed what came before.
    has_shrunk: bool,
}

impl<T: Clone> Minimizer<T> {
    pub fn new(items: Vec<T>) -> Self {
        Minimizer { size: items.len(), kept: items, start: 0, has_shrunk: false }
    }

    pub fn kept(&self) -> &[T] {
        &self.kept
    }

    pub fn proposal(&mut self) -> Option<Vec<T>> {
        if self.start >= self.kept.len() {
            if self.kept.is_empty() || self.size == 1 && !self.has_shrunk {
                return None;
            }
            (self.size, self.start, self.has_shrunk) = (self.size.min(self.kept.len()).div_ceil(2), 0, false);
        }
        Some([&self.kept[..self.start], &self.kept[self.gap_end()..]].concat())
    }

    pub fn answer(&mut self, will_do: bool) {
        if will_do {
            self.kept.drain(self.start..self.gap_end());
            self.has_shrunk = true;
        } else {
            self.start += self.size;
        }
    }

    fn gap_end(&self) -> usize {
        self.kept.len().min(self.start + self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_exactly_what_is_needed_and_asks_little() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            let mut needed = random.choose_multiple(0..length, length % 4);
            needed.sort_unstable();
            let (mut minimizer, mut questions) = (Minimizer::new((0..length).collect()), 0);
            while let Some(shorter) = minimizer.proposal() {
                minimizer.answer(needed.iter().all(|item| shorter.contains(item)));
                questions += 1;
            }
            assert_eq!(minimizer.kept(), needed);
            assert!(questions <= 1 + 24 * needed.len(), "{questions} for {needed:?} of {length}");
        }
    }
}
