//! The blocks in which calls are captured: a recording's, or plain memory for a trace alone.
//!
//! A lane holds one call in progress. Threads pass lanes on, so a thousand short-lived threads
//! need no more than a few.

use clshim_format::RECORD_CAPACITY;
use clshim_format::recording::BlockWriter;
use clshim_format::recording::layout::BlockHeader;

use super::record;
use crate::host::{Lock, fork_count};

pub struct Lane {
    pub writer: BlockWriter<'static>,
    /// A forked child shares the mappings of its parent's lanes, and never writes to them.
    pub fork_count: u32,
    /// Whether a thread may keep it between calls. False where lanes are scarce.
    pub may_be_kept: bool,
    is_recorded: bool,
}

/// The lanes that no thread has: those in plain memory, and the recording's.
static FREE: Lock<[Vec<&'static mut Lane>; 2]> = Lock::new([Vec::new(), Vec::new()]);

impl Lane {
    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.fork_count == fork_count() && self.writer.has_room()
    }

    /// False if it is of no more use.
    fn prepare_for(&mut self, thread: u32) -> bool {
        if self.fork_count != fork_count() {
            return false;
        }
        loop {
            if self.writer.has_room() {
                self.writer.thread(thread);
                if self.writer.has_room() {
                    return true;
                }
            }
            if self.is_recorded && !record::store_calls(&mut self.writer) {
                return false;
            }
            self.writer.restart();
        }
    }
}

fn make(writer: BlockWriter<'static>, is_recorded: bool, may_be_kept: bool) -> &'static mut Lane {
    Box::leak(Box::new(Lane {
        writer,
        fork_count: fork_count(),
        may_be_kept,
        is_recorded,
    }))
}

fn any_lane() -> &'static mut Lane {
    let free = |is_recorded: bool| FREE.lock()[usize::from(is_recorded)].pop();
    let recorded = || {
        free(true).or_else(|| {
            record::new_lane().map(|(writer, has_plenty)| make(writer, true, has_plenty))
        })
    };
    let in_memory = || {
        let lane = free(false).unwrap_or_else(|| {
            let block = vec![0; 2 * RECORD_CAPACITY].leak();
            make(BlockWriter::new(block, BlockHeader::CALLS, 0), false, true)
        });
        lane.may_be_kept = !record::is_on();
        lane
    };
    record::is_on()
        .then(recorded)
        .flatten()
        .unwrap_or_else(in_memory)
}

/// A lane that is ready for `thread`: the same one emptied, if that can be done.
#[cold]
#[inline(never)]
pub fn renew(mut stale: Option<&'static mut Lane>, thread: u32) -> &'static mut Lane {
    loop {
        let lane = stale.take().unwrap_or_else(any_lane);
        if lane.prepare_for(thread) {
            return lane;
        }
    }
}

#[inline(always)]
pub fn give_back(lane: Option<&'static mut Lane>) {
    #[inline(never)]
    fn push(lane: &'static mut Lane) {
        FREE.lock()[usize::from(lane.is_recorded)].push(lane);
    }
    if let Some(lane) = lane {
        push(lane);
    }
}

/// Puts a checksum on each of the recording's lanes that no thread has.
pub fn seal_free() {
    let mut free = FREE.lock();
    let own = free[1]
        .iter_mut()
        .filter(|lane| lane.fork_count == fork_count());
    own.for_each(|lane| lane.writer.seal());
}
