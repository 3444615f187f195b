//! The texts that describe objects, such as kernels' names. Each is stored once, under a number.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::host::{Arena, Lock};

/// A longer label is cut.
pub const LONGEST: usize = 1000;
/// Past this many, new objects go without.
const MOST: usize = 1 << 18;

static TEXTS: Arena<OnceLock<Box<[u8]>>> = Arena::new();
static LAST: AtomicU32 = AtomicU32::new(0);
static SORTED: Lock<Vec<u32>> = Lock::new(Vec::new());

/// The label's number, counted from 1. 0 is no label.
pub fn intern(label: &[u8]) -> u32 {
    let label = &label[..label.len().min(LONGEST)];
    let mut sorted = SORTED.lock();
    match sorted.binary_search_by(|id| text(*id).cmp(label)) {
        Ok(place) => sorted[place],
        Err(_) if label.is_empty() || sorted.len() == MOST => 0,
        Err(place) => {
            let id = last() + 1;
            TEXTS.get_or_grow(id).get_or_init(|| label.into());
            LAST.store(id, Release);
            sorted.insert(place, id);
            id
        }
    }
}

#[inline(always)]
pub fn last() -> u32 {
    LAST.load(Acquire)
}

pub fn text(id: u32) -> &'static [u8] {
    TEXTS
        .get(id)
        .and_then(OnceLock::get)
        .map_or(&[], |text| text)
}

/// This process's labels, for a renderer.
pub struct Live;

impl clshim_format::Labels for Live {
    fn label(&self, id: u32) -> &[u8] {
        text(id)
    }
}
