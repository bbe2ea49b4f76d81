//! A score with its interval, and the ratio of two benchmarks' times with what it allows one to say.

use distrs::StudentsT;
use indexmap::IndexMap;
use serde::Serialize;

/// Both intervals are two-sided.
const SCORE_LEVEL: f64 = 0.999;
const RATIO_LEVEL: f64 = 0.99;

/// Two times within this factor of each other count as the same.
const TOLERANCE: f64 = 1.02;

/// JMH's, by the names that its JSON gives them.
const PERCENTILES: [&str; 10] = ["0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0"];

/// As JMH computes it, over the measured iterations of all forks.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub score: f64,
    /// Half the width of the interval. As in JMH, it takes three values to have one.
    pub error: Option<f64>,
    pub percentiles: IndexMap<&'static str, f64>,
}

/// One benchmark's time for an operation over another's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ratio {
    pub ratio: f64,
    /// None unless each side has two forks.
    pub interval: Option<[f64; 2]>,
    pub verdict: Shift,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shift {
    Slower,
    Faster,
    Same,
    Inconclusive,
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance_of_mean(values: &[f64]) -> f64 {
    let (mean, count) = (mean(values), values.len() as f64);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count
}

fn critical_t(level: f64, freedom: f64) -> f64 {
    StudentsT::ppf(0.5 + level / 2.0, freedom)
}

impl Score {
    /// `values` is not empty.
    pub fn of(values: Vec<f64>) -> Score {
        Score::of_counted(values.into_iter().map(|value| (value, 1)).collect())
    }

    /// Each value comes with how often it occurs, and some value does.
    pub fn of_counted(mut values: Vec<(f64, u64)>) -> Score {
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let sum_of =
            |term: &dyn Fn(f64) -> f64| values.iter().map(|&(value, times)| term(value) * times as f64).sum::<f64>();
        let count = sum_of(&|_| 1.0);
        let score = sum_of(&|value| value) / count;
        let variance_of_mean = sum_of(&|value| (value - score).powi(2)) / (count - 1.0) / count;
        let at_rank = |rank: f64| {
            let mut passed = 0.0;
            let reached = values.iter().find(|&&(_, times)| {
                passed += times as f64;
                passed >= rank
            });
            reached.map_or(score, |&(value, _)| value)
        };
        let percentile = |name: &str| {
            let rank = (name.parse::<f64>().expect("a number") / 100.0 * (count + 1.0)).clamp(1.0, count);
            let [below, above] = [rank.floor(), rank.ceil()].map(at_rank);
            below + rank.fract() * (above - below)
        };
        Score {
            score,
            error: (count > 2.0).then(|| critical_t(SCORE_LEVEL, count - 1.0) * variance_of_mean.sqrt()),
            percentiles: PERCENTILES.into_iter().map(|name| (name, percentile(name))).collect(),
        }
    }
}

impl Ratio {
    /// Welch's interval on the logarithms of each fork's time. A fork is one sample, since its iterations share one
    /// compilation and one heap layout. Neither side is empty.
    pub fn of(forks: &[f64], baseline: &[f64]) -> Ratio {
        let [own, other] = [forks, baseline].map(|times| Vec::from_iter(times.iter().map(|time| time.ln())));
        let (difference, least_freedom) = (mean(&own) - mean(&other), (own.len().min(other.len()) - 1) as f64);
        let interval = (least_freedom > 0.0).then(|| {
            let [a, b] = [&own, &other].map(|logs| variance_of_mean(logs));
            // With few forks on one side and many on the other, Welch's degrees of freedom raise too many alarms.
            let gain = if own.len() == other.len() { (a + b).powi(2) / (a * a + b * b) } else { 1.0 };
            // Without any variance the gain is NaN, which `max` drops.
            let margin = critical_t(RATIO_LEVEL, (least_freedom * gain.max(1.0)).floor()) * (a + b).sqrt();
            [difference - margin, difference + margin].map(f64::exp)
        });
        let verdict = match interval {
            Some([low, high]) if low >= 1.0 / TOLERANCE && high <= TOLERANCE => Shift::Same,
            Some([low, _]) if low > 1.0 => Shift::Slower,
            Some([_, high]) if high < 1.0 => Shift::Faster,
            _ => Shift::Inconclusive,
        };
        Ratio { ratio: difference.exp(), interval, verdict }
    }
}

/// `1.52 times (99% interval 1.41 to 1.63)`
impl std::fmt::Display for Ratio {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} times ", show(self.ratio))?;
        match self.interval.map(|ends| ends.map(show)) {
            Some([low, high]) => write!(f, "({:.0}% interval {low} to {high})", RATIO_LEVEL * 100.0),
            None => write!(f, "(an interval needs two forks)"),
        }
    }
}

impl Shift {
    pub fn name(self) -> &'static str {
        ["slower", "faster", "same", "inconclusive"][self as usize]
    }
}

/// Three significant digits, or all that stand before the point.
pub fn show(value: f64) -> String {
    if value >= 1e12 || (value > 0.0 && value < 1e-6) {
        return format!("{value:.2e}");
    }
    let decimals = if value > 0.0 { (2.0 - value.log10().floor()).max(0.0) as usize } else { 0 };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRIALS: usize = 10_000;

    fn normal(random: &mut fastrand::Rng) -> f64 {
        (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
    }

    /// Forks differ by 8%, and a fork's five iterations by 2%.
    fn iterations(random: &mut fastrand::Rng, time: f64, forks: usize) -> Vec<f64> {
        let mut fork = || {
            let own = time * (0.08 * normal(random)).exp();
            [(); 5].map(|()| own * (0.02 * normal(random)).exp())
        };
        (0..forks).flat_map(|_| fork()).collect()
    }

    /// The share of trials that are called slower or faster, if `together` iterations are averaged into one sample.
    fn alarms(ratio: f64, forks: [usize; 2], together: usize) -> f64 {
        let mut random = fastrand::Rng::with_seed(17);
        let mut samples = |time, forks| Vec::from_iter(iterations(&mut random, time, forks).chunks(together).map(mean));
        let verdicts = (0..TRIALS).map(|_| Ratio::of(&samples(ratio, forks[0]), &samples(1.0, forks[1])).verdict);
        verdicts.filter(|verdict| matches!(verdict, Shift::Slower | Shift::Faster)).count() as f64 / TRIALS as f64
    }

    #[test]
    fn equal_distributions_raise_no_more_alarms_than_the_level_allows() {
        for forks in [[2, 2], [3, 3], [5, 5], [2, 10], [8, 3]] {
            let share = alarms(1.0, forks, 5);
            assert!(share <= 1.0 - RATIO_LEVEL, "{forks:?}: {share}");
        }
        assert!(alarms(1.0, [3, 3], 1) > 0.2, "the simulation would show it if iterations were taken for samples");
    }

    #[test]
    fn a_real_difference_is_found() {
        assert!(alarms(1.5, [5, 5], 5) > 0.99);
    }

    #[test]
    fn a_verdict_says_only_what_the_interval_shows() {
        let steady = [100.0, 100.1, 99.9];
        let table = [
            (&[150.0, 151.0, 149.0][..], Shift::Slower),
            (&[50.0, 51.0, 49.0], Shift::Faster),
            (&[100.5, 100.6, 100.4], Shift::Same),
            (&[90.0, 150.0, 210.0], Shift::Inconclusive),
            (&[1000.0], Shift::Inconclusive),
        ];
        for (forks, expected) in table {
            assert_eq!(Ratio::of(forks, &steady).verdict, expected, "{forks:?}");
        }
        assert_eq!(Ratio::of(&[4.0, 4.0], &[2.0, 2.0]).to_string(), "2.00 times (99% interval 2.00 to 2.00)");
    }

    #[test]
    fn the_score_has_students_interval_and_interpolated_percentiles() {
        for (freedom, tabled) in [(1.0, 636.62), (2.0, 31.599), (4.0, 8.610), (24.0, 3.745)] {
            assert!((critical_t(SCORE_LEVEL, freedom) / tabled - 1.0).abs() < 1e-3, "{freedom}");
        }
        let score = Score::of(vec![7.0, 1.0, 9.0, 3.0, 5.0, 2.0, 10.0, 4.0, 8.0, 6.0]);
        assert_eq!([score.score, score.error.unwrap()].map(show), ["5.50", "4.58"]);
        let percentiles = ["0.0", "50.0", "90.0", "99.0"].map(|name| show(score.percentiles[name]));
        assert_eq!(percentiles, ["1.00", "5.50", "9.90", "10.0"]);
        assert_eq!(Score::of(vec![3.0, 4.0]).error, None);
    }

    #[test]
    fn counted_values_score_like_the_same_values_written_out() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let counted = Vec::from_iter((0..random.usize(1..8)).map(|_| (random.f64() + 1.0, random.u64(1..40))));
            let written = counted.iter().flat_map(|&(value, times)| vec![value; times as usize]).collect();
            let [one, other] = [Score::of_counted(counted), Score::of(written)]
                .map(|score| Vec::from_iter(score.percentiles.into_values().chain([score.score]).chain(score.error)));
            assert_eq!(one.len(), other.len());
            assert!(one.iter().zip(&other).all(|(a, b)| (a - b).abs() < 1e-9), "{one:?} {other:?}");
        }
    }
}
