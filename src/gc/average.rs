//! Decaying averages, from which collectors predict their next pause.

/// A mean, and the mean deviation from it, in which the latest sample has at least a given weight.
#[derive(Default)]
pub struct Average {
    weight: f64,
    samples: u32,
    mean: f64,
    deviation: f64,
    last: f64,
}

impl Average {
    pub fn new(weight: f64) -> Average {
        Average { weight, ..Average::default() }
    }

    pub fn sample(&mut self, value: f64) {
        self.samples = self.samples.saturating_add(1);
        let weight = (1.0 / f64::from(self.samples)).max(self.weight);
        self.mean += weight * (value - self.mean);
        self.deviation += weight * ((value - self.mean).abs() - self.deviation);
        self.last = value;
    }

    pub fn mean(&self) -> f64 {
        self.mean
    }

    pub fn last(&self) -> f64 {
        self.last
    }

    /// The mean plus so many deviations, once there is a sample.
    pub fn padded(&self, deviations: f64) -> Option<f64> {
        (self.samples > 0).then_some(self.mean + deviations * self.deviation)
    }
}
