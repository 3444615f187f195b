//! The count, total and percentiles of any number of times, in little memory.

use serde::{Serialize, Serializer};

/// Up to this many times are kept, and their percentiles are exact.
const MOST_KEPT: usize = 256;
/// Each doubling has 64 buckets, so a bucket's middle is within 0.8% of what is in it.
const PRECISION: u32 = 6;

#[derive(Default)]
pub struct Distribution {
    pub count: u64,
    pub total: u64,
    pub shortest: u64,
    pub longest: u64,
    kept: Vec<u64>,
    buckets: Vec<u32>,
}

#[inline]
fn bucket_of(time: u64) -> usize {
    let shift = (time | 1).ilog2().saturating_sub(PRECISION);
    (shift << PRECISION) as usize + (time >> shift) as usize
}

fn middle_of(bucket: usize) -> u64 {
    let shift = (bucket >> PRECISION).saturating_sub(1);
    (((bucket - (shift << PRECISION)) as u64) << shift) + (1 << shift >> 1)
}

impl Distribution {
    #[inline]
    pub fn add(&mut self, time: u64) {
        self.shortest = if self.count == 0 {
            time
        } else {
            self.shortest.min(time)
        };
        self.longest = self.longest.max(time);
        self.total = self.total.saturating_add(time);
        self.count += 1;
        match self.buckets.get_mut(bucket_of(time)) {
            Some(bucket) => *bucket = bucket.saturating_add(1),
            None => self.grow(time),
        }
    }

    #[cold]
    fn grow(&mut self, time: u64) {
        self.kept.push(time);
        if self.count > MOST_KEPT as u64 {
            let length = bucket_of(self.longest) + 1;
            self.buckets.reserve_exact(length - self.buckets.len());
            self.buckets.resize(length, 0);
            for time in std::mem::take(&mut self.kept) {
                self.buckets[bucket_of(time)] += 1;
            }
        }
    }

    /// The least time that this many percent are no longer than.
    pub fn percentile(&self, percent: u64) -> u64 {
        let rank = (self.count * percent).div_ceil(100).max(1);
        if self.buckets.is_empty() {
            let mut sorted = self.kept.clone();
            sorted.sort_unstable();
            return sorted.get(rank as usize - 1).copied().unwrap_or(0);
        }
        let mut seen = 0;
        let bucket = self.buckets.iter().position(|count| {
            seen += u64::from(*count);
            seen >= rank
        });
        bucket
            .map_or(self.longest, middle_of)
            .clamp(self.shortest, self.longest)
    }
}

#[derive(Serialize)]
struct Figures {
    count: u64,
    total_ns: u64,
    min_ns: u64,
    median_ns: u64,
    p99_ns: u64,
    max_ns: u64,
}

/// Null when it is empty.
impl Serialize for Distribution {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let figures = (self.count > 0).then(|| Figures {
            count: self.count,
            total_ns: self.total,
            min_ns: self.shortest,
            median_ns: self.percentile(50),
            p99_ns: self.percentile(99),
            max_ns: self.longest,
        });
        figures.serialize(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_exact_for_few_times_and_close_for_many() {
        for count in [1, 2, 100, MOST_KEPT as u64, MOST_KEPT as u64 + 1, 50_000] {
            let mut times = Vec::from_iter((1..=count).map(|it| (it * 7919 % 10_007).pow(3)));
            let mut distribution = Distribution::default();
            times.iter().for_each(|time| distribution.add(*time));
            times.sort_unstable();
            for percent in [1, 50, 99, 100] {
                let exact = times[(count * percent).div_ceil(100) as usize - 1];
                let allowed = if count > MOST_KEPT as u64 {
                    exact / 125
                } else {
                    0
                };
                let found = distribution.percentile(percent);
                assert!(
                    found.abs_diff(exact) <= allowed,
                    "{count}: {found}, not {exact}"
                );
            }
            assert_eq!(distribution.total, times.iter().sum::<u64>());
        }
    }
}
