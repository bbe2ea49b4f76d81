//! Finds where a benchmark's score changed and stayed changed.
//!
//! The logarithms of the scores are taken to be a few constant levels with noise of one size. For each number of steps,
//! dynamic programming finds the levels with the least squared error, and a likelihood ratio decides how many steps
//! the data has earned. Splitting at the best single night instead would miss a regression that was later fixed.
//!
//! A night is one sample, whatever its own interval says: nights differ by more than the forks of one night do.

use std::ops::Range;

use serde::Serialize;

use crate::bench::statistics::mean;

/// A change is lasting once it has held for so many nights.
const LASTING_NIGHTS: usize = 3;
/// Fewer say too little about the noise.
pub const FEWEST_NIGHTS: usize = 8;
const MOST_STEPS: usize = 5;

/// What each step must add to twice the log-likelihood. The simulations below set it.
const EVIDENCE: f64 = 13.0;
/// In logarithms, which at this size are fractions. A smaller step may be real, and is not worth a night's search.
const LEAST_STEP: f64 = 0.02;
/// Scores that repeat exactly would make any difference infinitely certain.
const LEAST_NOISE: f64 = 0.001;
/// A night that is so many standard deviations from its neighbours' median was disturbed.
const OUTLIER_DEVIATIONS: f64 = 4.0;

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The place of the first score at the new level.
    pub at: usize,
    /// The levels on its two sides.
    pub before: f64,
    pub after: f64,
}

/// The best division of the first so many values into levels.
#[derive(Clone)]
struct Fit {
    squared_error: f64,
    /// Where each level but the first begins.
    cuts: Vec<usize>,
}

/// `scores` are positive, the oldest first.
pub fn find(scores: &[f64]) -> Vec<Step> {
    if scores.len() < FEWEST_NIGHTS {
        return Vec::new();
    }
    let logs: Vec<f64> = scores.iter().map(|score| (score / scores[0]).ln()).collect();
    let places = undisturbed(&logs);
    let values: Vec<f64> = places.iter().map(|&place| logs[place]).collect();
    let bounds = [vec![0], best_cuts(&values), vec![values.len()]].concat();
    let mut steps = Vec::new();
    for bounds in bounds.windows(3) {
        let [before, after] = [bounds[0]..bounds[1], bounds[1]..bounds[2]].map(|level| mean(&values[level]));
        if (after - before).abs() >= LEAST_STEP {
            let [before, after] = [before, after].map(|level| scores[0] * level.exp());
            steps.push(Step { at: places[bounds[1]], before, after });
        }
    }
    steps
}

/// The places of the values that are no outliers. One bad night would otherwise pass for noise that hides any step.
fn undisturbed(values: &[f64]) -> Vec<usize> {
    /// The median distance between two draws from a normal distribution, in standard deviations.
    const MEDIAN_DISTANCE: f64 = 0.954;
    /// A level that lasts is the majority of a window of this size.
    const WINDOW: usize = 2 * LASTING_NIGHTS - 1;
    let deviation = median(values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect()) / MEDIAN_DISTANCE;
    let reach = (OUTLIER_DEVIATIONS * deviation).max(LEAST_STEP);
    let is_near_its_neighbours = |&place: &usize| {
        let start = place.saturating_sub(WINDOW / 2).min(values.len() - WINDOW);
        (values[place] - median(values[start..start + WINDOW].to_vec())).abs() <= reach
    };
    (0..values.len()).filter(is_near_its_neighbours).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn best_cuts(values: &[f64]) -> Vec<usize> {
    let (count, sums) = (values.len(), Sums::of(values));
    let floor = count as f64 * LEAST_NOISE.powi(2);
    let level = |end| (end >= LASTING_NIGHTS).then(|| Fit { squared_error: sums.squared_error(0..end), cuts: vec![] });
    let mut fits: Vec<Option<Fit>> = (0..=count).map(level).collect();
    let (mut best, mut best_merit) = (Vec::new(), 0.0);
    for steps in 1..=MOST_STEPS {
        fits = (0..=count).map(|end| with_another_step(&fits, &sums, end)).collect();
        let Some(fit) = &fits[count] else { break };
        let gain = ((sums.squared_error(0..count) + floor) / (fit.squared_error + floor)).ln();
        let merit = (count - steps - 1) as f64 * gain - steps as f64 * EVIDENCE;
        if merit > best_merit {
            (best, best_merit) = (fit.cuts.clone(), merit);
        }
    }
    best
}

/// The best of `fits` to go on with one more level, up to `end`.
fn with_another_step(fits: &[Option<Fit>], sums: &Sums, end: usize) -> Option<Fit> {
    let candidates = (0..=end.checked_sub(LASTING_NIGHTS)?).filter_map(|cut| {
        let fit = fits[cut].as_ref()?;
        Some((fit.squared_error + sums.squared_error(cut..end), fit, cut))
    });
    let (squared_error, fit, cut) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Fit { squared_error, cuts: [&fit.cuts[..], &[cut]].concat() })
}

/// Of the first so many values, and of their squares.
struct Sums(Vec<[f64; 2]>);

impl Sums {
    fn of(values: &[f64]) -> Sums {
        let mut sums = vec![[0.0; 2]];
        for (place, value) in values.iter().enumerate() {
            sums.push([sums[place][0] + value, sums[place][1] + value * value]);
        }
        Sums(sums)
    }

    /// Around the range's own mean.
    fn squared_error(&self, range: Range<usize>) -> f64 {
        let ([sum_before, squares_before], [sum, squares]) = (self.0[range.start], self.0[range.end]);
        squares - squares_before - (sum - sum_before).powi(2) / range.len() as f64
    }
}

/// `docs/reports.md` quotes what these print under `--nocapture`.
#[cfg(test)]
mod tests {
    use super::*;

    const TRIALS: usize = 2000;
    const NOISE: f64 = 0.02;

    /// The sum of twelve uniform draws has a variance of one, and is close to normal.
    fn normal(random: &mut fastrand::Rng) -> f64 {
        (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
    }

    /// So many nights at each level. The share `disturbed` of them is 10% to 50% slower still.
    struct Course {
        levels: &'static [(usize, f64)],
        disturbed: f64,
    }

    impl Course {
        fn calm(levels: &'static [(usize, f64)]) -> Course {
            Course { levels, disturbed: 0.0 }
        }

        fn draw(&self, random: &mut fastrand::Rng) -> Vec<f64> {
            let levels = self.levels.iter().flat_map(|&(nights, level)| std::iter::repeat_n(level, nights));
            let night = |level: f64| {
                let disturbance = if random.f64() < self.disturbed { 1.1 + 0.4 * random.f64() } else { 1.0 };
                level * disturbance * (NOISE * normal(random)).exp()
            };
            levels.map(night).collect()
        }

        /// The per cent of trials whose steps pass the check.
        fn share(&self, title: &str, check: impl Fn(&[Step]) -> bool) -> f64 {
            let mut random = fastrand::Rng::with_seed(19);
            let hits = (0..TRIALS).filter(|_| check(&find(&self.draw(&mut random)))).count();
            let share = 100.0 * hits as f64 / TRIALS as f64;
            println!("{title}: {share:.1}% of {:?}, {} disturbed", self.levels, self.disturbed);
            share
        }
    }

    fn is_found_within(nights: usize) -> impl Fn(&[Step]) -> bool {
        move |steps| steps.iter().any(|step| step.at.abs_diff(20) <= nights && step.after > step.before)
    }

    #[test]
    fn a_step_of_five_per_cent_is_found_under_noise_of_two() {
        let (early, late) = (Course::calm(&[(20, 100.0), (5, 105.0)]), Course::calm(&[(20, 100.0), (10, 105.0)]));
        assert!(early.share("found within two nights", is_found_within(2)) > 70.0);
        assert!(late.share("found within two nights", is_found_within(2)) > 92.0);
        assert!(late.share("found to the night", is_found_within(0)) > 65.0);
        assert!(Course { disturbed: 0.05, ..late }.share("found within two nights", is_found_within(2)) > 85.0);
    }

    #[test]
    fn a_steady_score_seldom_raises_an_alarm() {
        let is_alarm = |steps: &[Step]| !steps.is_empty();
        for levels in [&[(10, 100.0)], &[(30, 100.0)], &[(60, 100.0)]] {
            assert!(Course::calm(levels).share("false alarms", is_alarm) < 1.2);
        }
        assert!(Course { levels: &[(30, 100.0)], disturbed: 0.05 }.share("false alarms", is_alarm) < 3.0);
    }

    #[test]
    fn only_what_lasts_and_matters_is_a_step() {
        let places = |levels: &[(usize, f64)]| {
            let scores: Vec<_> = levels.iter().flat_map(|&(nights, level)| vec![level; nights]).collect();
            find(&scores).iter().map(|step| (step.at, step.after.round() as u32)).collect::<Vec<_>>()
        };
        assert_eq!(places(&[(20, 100.0), (4, 150.0), (20, 100.0)]), [(20, 150), (24, 100)], "a regression and its fix");
        assert_eq!(places(&[(5, 100.0), (3, 80.0)]), [(5, 80)]);
        assert_eq!(places(&[(20, 100.0), (2, 150.0), (20, 100.0), (2, 150.0)]), [], "two nights do not last");
        assert_eq!(places(&[(20, 100.0), (20, 101.0)]), [], "too small");
        assert_eq!(places(&[(4, 100.0), (3, 150.0)]), [], "too few");
    }
}
