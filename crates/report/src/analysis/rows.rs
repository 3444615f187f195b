//! Collections that stay small however long the recording is.

use std::hash::Hash;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

const MOST_ROWS: usize = 4096;
const MOST_REMEMBERED: usize = 100_000;

/// A row of a report's table.
pub trait Row {
    /// The row that takes in all that have no room.
    fn others() -> Self;
}

pub struct Rows<K, R> {
    rows: Vec<R>,
    places: FxHashMap<K, usize>,
}

impl<K, R> Default for Rows<K, R> {
    fn default() -> Self {
        Rows {
            rows: Vec::new(),
            places: FxHashMap::default(),
        }
    }
}

impl<K: Hash + Eq, R: Row> Rows<K, R> {
    /// The index of the key's row, until the rows are sorted.
    pub fn place(&mut self, key: K, new: impl FnOnce() -> R) -> usize {
        if let Some(place) = self.places.get(&key) {
            return *place;
        }
        match self.rows.len() {
            place @ ..MOST_ROWS => {
                self.places.insert(key, place);
                self.rows.push(new());
            }
            MOST_ROWS => self.rows.push(R::others()),
            _ => {}
        }
        self.rows.len() - 1
    }

    pub fn row(&mut self, key: K, new: impl FnOnce() -> R) -> &mut R {
        let place = self.place(key, new);
        &mut self.rows[place]
    }
}

impl<K, R> Deref for Rows<K, R> {
    type Target = [R];

    fn deref(&self) -> &[R] {
        &self.rows
    }
}

impl<K, R> DerefMut for Rows<K, R> {
    fn deref_mut(&mut self) -> &mut [R] {
        &mut self.rows
    }
}

impl<K, R: Serialize> Serialize for Rows<K, R> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.rows.serialize(out)
    }
}

/// A map that forgets everything when it is full, for facts that are needed soon or never.
pub struct Recent<K, V>(FxHashMap<K, V>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Recent(FxHashMap::default())
    }
}

impl<K: Hash + Eq, V> Recent<K, V> {
    #[inline]
    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        if self.0.len() == MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.entry(key).or_insert_with(new)
    }

    pub fn insert(&mut self, key: K, value: V)
    where
        V: Default,
    {
        *self.entry(key, V::default) = value;
    }

    #[inline]
    pub fn get(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut(key)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.0.remove(key)
    }
}

/// Sums that a damaged file can't make overflow.
#[inline]
pub fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}

pub fn sum(numbers: impl Iterator<Item = u64>) -> u64 {
    numbers.fold(0, u64::saturating_add)
}
