//! How long a device was busy: the union of intervals that overlap, and arrive out of order.

/// How many intervals wait for late ones. An interval that is later still loses its part before them.
const WINDOW: usize = 1 << 13;

#[derive(Default)]
pub struct Busy {
    waiting: Vec<(u64, u64)>,
    pub commands: u64,
    pub first: Option<u64>,
    pub last: u64,
    pub total: u64,
    /// Its length and start.
    pub longest_gap: (u64, u64),
}

impl Busy {
    pub fn add(&mut self, start: u64, end: u64) {
        self.commands += 1;
        self.waiting.push((start, end));
        if self.waiting.len() == 2 * WINDOW {
            self.settle(WINDOW);
        }
    }

    pub fn finish(&mut self) {
        self.settle(self.waiting.len());
    }

    fn settle(&mut self, count: usize) {
        self.waiting.sort_unstable();
        for (start, end) in self.waiting.drain(..count) {
            if self.first.is_none() {
                (self.first, self.last) = (Some(start), start);
            }
            self.longest_gap = self
                .longest_gap
                .max((start.saturating_sub(self.last), self.last));
            self.total += end.saturating_sub(start.max(self.last));
            self.last = self.last.max(end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_count_once_in_any_order() {
        let (mut busy, rounds) = (Busy::default(), 3 * WINDOW as u64);
        for base in (1..=rounds).map(|round| round * 100) {
            for (start, end) in [(50, 60), (10, 30), (0, 20), (12, 14)] {
                busy.add(base + start, base + end);
            }
        }
        busy.finish();
        assert_eq!((busy.first, busy.last), (Some(100), rounds * 100 + 60));
        assert_eq!((busy.total, busy.longest_gap.0), (rounds * 40, 40));
    }
}
