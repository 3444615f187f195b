//! Spreads a queue's commands over tracks, since the slices of one track may not overlap.

use std::collections::VecDeque;

const MOST_LANES: usize = 64;
const REMEMBERED: usize = 256;

#[derive(Default)]
struct Lane {
    /// The latest starts and ends, in order.
    slices: VecDeque<(u64, u64)>,
    /// The end of those that are forgotten.
    floor: u64,
}

#[derive(Default)]
pub struct Lanes(Vec<Lane>);

impl Lane {
    fn take(&mut self, start: u64, end: u64) -> bool {
        let place = match self.slices.back() {
            Some(last) if last.1 <= start => self.slices.len(),
            _ => self.slices.partition_point(|slice| slice.1 <= start),
        };
        // At equal times Perfetto keeps the file's order, in which this end would follow that start.
        let fits = start >= self.floor && self.slices.get(place).is_none_or(|next| end < next.0);
        if fits {
            self.slices.insert(place, (start, end));
            if self.slices.len() > REMEMBERED {
                self.floor = self.slices.pop_front().map_or(0, |oldest| oldest.1);
            }
        }
        fits
    }
}

impl Lanes {
    /// The first lane with room, which may be a new one. `None` if all are taken.
    pub fn take(&mut self, start: u64, end: u64) -> Option<usize> {
        if let Some(lane) = self.0.iter_mut().position(|lane| lane.take(start, end)) {
            return Some(lane);
        }
        (self.0.len() < MOST_LANES).then(|| {
            self.0.push(Lane {
                slices: [(start, end)].into(),
                floor: 0,
            });
            self.0.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_overlaps_need_another_lane() {
        let mut lanes = Lanes::default();
        let slices = [
            (50, 60),
            (10, 20),
            (60, 70),
            (15, 30),
            (20, 40),
            (45, 50),
            (0, 99),
        ];
        let taken = slices.map(|(start, end)| lanes.take(start, end).unwrap());
        assert_eq!(taken, [0, 0, 0, 1, 0, 1, 2]);
    }
}
