//! A series of bounded size. Time is cut into equal buckets, and each keeps its lowest and its highest item, so peaks and
//! troughs survive. When there are too many items, the buckets double in width.

#![forbid(unsafe_code)]

use serde::Serialize;

const MOST_ITEMS: usize = 8000;

pub(super) trait Item {
    /// In seconds.
    fn time(&self) -> f64;
    fn height(&self) -> f64;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Thinned<T> {
    /// By time.
    items: Vec<T>,
    /// In seconds. It is zero while no item has been dropped.
    bucket_width: f64,
}

impl<T> Default for Thinned<T> {
    fn default() -> Self {
        Thinned { items: Vec::new(), bucket_width: 0.0 }
    }
}

impl<T: Item + Clone> Thinned<T> {
    pub fn add(&mut self, item: T) {
        self.items.insert(self.items.partition_point(|earlier| earlier.time() <= item.time()), item);
        if self.items.len() > MOST_ITEMS {
            self.thin();
        }
    }

    /// Leaves about half of the most items, or fewer.
    fn thin(&mut self) {
        let least_width = self.items.last().map_or(0.0, T::time).max(f64::MIN_POSITIVE) / (MOST_ITEMS / 4) as f64;
        // Powers of two, so that a new bucket is made of whole old ones.
        self.bucket_width = least_width.log2().ceil().exp2();
        let bucket = |item: &T| (item.time() / self.bucket_width) as u64;
        let buckets = self.items.chunk_by(|a, b| bucket(a) == bucket(b));
        let extremes = buckets.flat_map(|items| {
            let by_height = |&a: &usize, &b: &usize| items[a].height().total_cmp(&items[b].height());
            let kept = [(0..items.len()).min_by(by_height), (0..items.len()).max_by(by_height)];
            items
                .iter()
                .enumerate()
                .filter(move |(index, _)| kept.contains(&Some(*index)))
                .map(|(_, item)| item.clone())
        });
        self.items = extremes.collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Item for (f64, f64) {
        fn time(&self) -> f64 {
            self.0
        }

        fn height(&self) -> f64 {
            self.1
        }
    }

    #[test]
    fn a_long_series_stays_short_and_keeps_its_extremes() {
        let mut series = Thinned::default();
        for step in 0..200_000 {
            let height = match step {
                1234 => 99.0,
                77_777 => -99.0,
                _ => f64::from(step % 7),
            };
            series.add((f64::from(step), height));
        }
        assert!((MOST_ITEMS / 8..=MOST_ITEMS).contains(&series.items.len()));
        assert!(series.items.is_sorted_by_key(|item| item.0));
        assert!(series.items.contains(&(1234.0, 99.0)) && series.items.contains(&(77_777.0, -99.0)));
    }
}
