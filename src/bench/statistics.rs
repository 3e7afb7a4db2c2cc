//! Medians, which one disturbed run doesn't move, with 95% confidence intervals.

#![forbid(unsafe_code)]

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use statrs::statistics::Statistics;

/// The chance that the true value lies beyond one given end of an interval.
const TAIL: f64 = 0.025;

/// A positive quantity. A single run gives no interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// From six samples on, the interval lies between two of them and assumes nothing about their distribution. Fewer
    /// cannot reach 95% that way, so they are taken to be log-normal.
    pub fn median_of(samples: &[f64]) -> Estimate {
        let (sorted, count) = (sorted(samples.iter().copied()), samples.len());
        let value = median(&sorted);
        let below_median = Binomial::new(0.5, count as u64).expect("a half is a probability");
        let interval = match (0..count / 2).take_while(|&rank| below_median.cdf(rank as u64) <= TAIL).last() {
            Some(rank) => Some([sorted[rank], sorted[count - 1 - rank]]),
            None => StudentsT::new(0.0, 1.0, count as f64 - 1.0).ok().map(|student| {
                let deviation = samples.iter().map(|sample| sample.ln()).std_dev();
                let error_of_median = deviation * (std::f64::consts::FRAC_PI_2 / count as f64).sqrt();
                let factor = (student.inverse_cdf(1.0 - TAIL) * error_of_median).exp();
                [value / factor, value * factor]
            }),
        };
        Estimate { value, interval }
    }

    /// The ratio of two independent estimates. Their relative errors add as squares, on each side separately.
    pub fn over(self, divisor: Estimate) -> Estimate {
        let value = self.value / divisor.value;
        let interval = self.interval.zip(divisor.interval).map(|([low, high], [divisor_low, divisor_high])| {
            let factor = |ours: f64, theirs: f64| (ours / self.value).ln().hypot((theirs / divisor.value).ln()).exp();
            [value / factor(low, divisor_high), value * factor(high, divisor_low)]
        });
        Estimate { value, interval }
    }

    /// Whether this ratio may well be one.
    pub fn is_noise(self) -> bool {
        self.interval.is_some_and(|[low, high]| (low..=high).contains(&1.0))
    }
}

fn sorted(samples: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = samples.collect();
    sorted.sort_by(f64::total_cmp);
    sorted
}

fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// How many samples lie over 3.5 standard deviations from the median, with the deviation estimated from the median
/// distance. Those within 2% of the median don't count, however close the others are.
pub(super) fn outliers(samples: &[f64]) -> usize {
    const DEVIATIONS_PER_MEDIAN_DISTANCE: f64 = 1.4826;
    let centre = median(&sorted(samples.iter().copied()));
    let distances = sorted(samples.iter().map(|sample| (sample - centre).abs()));
    let limit = (3.5 * DEVIATIONS_PER_MEDIAN_DISTANCE * median(&distances)).max(0.02 * centre);
    distances.iter().filter(|&&distance| distance > limit).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_have_the_ranks_of_the_sign_test() {
        let of = |count: u32| Estimate::median_of(&(1..=count).rev().map(f64::from).collect::<Vec<_>>());
        assert_eq!(of(1), Estimate { value: 1.0, interval: None });
        assert_eq!(of(6), Estimate { value: 3.5, interval: Some([1.0, 6.0]) });
        assert_eq!(of(10).interval, Some([2.0, 9.0]));
        assert_eq!(of(100).interval, Some([40.0, 61.0]));
    }

    #[test]
    fn equal_programs_differ_within_the_noise_and_unequal_ones_beyond_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [3, 5, 8, 30] {
            let mut timed = |time: f64| {
                let noisy = |_| time * (1.0 + 0.05 * (random.f64() + random.f64() + random.f64()));
                Estimate::median_of(&(0..count).map(noisy).collect::<Vec<_>>())
            };
            let mut called_noise = |time| (0..200).filter(|_| timed(time).over(timed(1.0)).is_noise()).count();
            assert!(called_noise(1.0) >= 185, "{count} runs");
            assert_eq!(called_noise(1.5), 0, "{count} runs");
        }
    }

    #[test]
    fn only_distant_runs_are_outliers() {
        assert_eq!(outliers(&[1.0, 1.1, 0.9, 1.05, 3.0]), 1);
        assert_eq!(outliers(&[1.0, 1.0, 1.0, 1.0, 1.01]), 0);
    }
}
