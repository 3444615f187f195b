//! Counts the failures that were reported before, and gives the counts at exit.

use super::text::Pieces;
use crate::api::{Function, status_name};
use crate::host::{Lock, at_exit, caller, fork_count, say};

/// How many reports that differ only in their numbers are printed.
const VARIANTS: usize = 10;
/// Past this many different failures, new ones are printed and not remembered.
const MOST: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    pub function: Function,
    pub status: i32,
    pub caller: usize,
}

struct Seen {
    site: Site,
    /// The report's hash without its numbers.
    wording: u64,
    /// The hashes of the printed ones.
    variants: Vec<u64>,
    repeats: u64,
    is_probe: bool,
}

/// With the `fork_count` of the process that saw them.
static SEEN: Lock<(u32, Vec<Seen>)> = Lock::new((0, Vec::new()));

/// Without its numbers, and with them. Both leave out what differs each time round a loop: objects' numbers, addresses and files.
#[inline(never)]
fn hashes(report: &[u8]) -> (u64, u64) {
    const FNV_PRIME: u64 = 0x100_0000_01b3;
    let add = |hash: &mut u64, byte: u8| *hash = (*hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    let (mut wording, mut whole) = (0, 0);
    for word in Pieces(report, b' ') {
        let has_mark = word.iter().any(|byte| matches!(byte, b'#' | b'/' | b'\\'));
        if has_mark || word.windows(2).any(|pair| matches!(pair, [b'0', b'x'])) {
            continue;
        }
        for &byte in word {
            add(&mut whole, byte);
            if !byte.is_ascii_digit() {
                add(&mut wording, byte);
            }
        }
    }
    (wording, whole)
}

/// Counts the failure, and says whether to print its report.
pub fn is_new(site: Site, report: &[u8], is_probe: bool) -> bool {
    let (wording, variant) = hashes(report);
    let (process, all) = &mut *SEEN.lock();
    if all.is_empty() || *process != fork_count() {
        *process = fork_count();
        all.clear();
        at_exit(tell_counts);
    }
    let is_same = |seen: &&mut Seen| seen.wording == wording && seen.site == site;
    let Some(seen) = all.iter_mut().find(is_same) else {
        if all.len() < MOST {
            all.push(Seen {
                site,
                wording,
                variants: vec![variant],
                repeats: 0,
                is_probe,
            });
        }
        return true;
    };
    let is_repeat = seen.variants.len() == VARIANTS || seen.variants.contains(&variant);
    match is_repeat {
        true => seen.repeats += 1,
        false => seen.variants.push(variant),
    }
    !is_repeat
}

fn tell_counts() {
    let all = std::mem::take(&mut SEEN.lock().1);
    for seen in all.iter().filter(|seen| seen.repeats > 0 && !seen.is_probe) {
        say!(
            "{} failed {} more time{} with {}, called from {}",
            seen.site.function.name(),
            seen.repeats,
            if seen.repeats == 1 { "" } else { "s" },
            status_name(seen.site.status),
            caller::describe(seen.site.caller)
        );
    }
}
