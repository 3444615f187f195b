//! `CLSHIM_CACHE`: decides whether a build is a hit, a miss or a bypass, and says why.
//!
//! On a hit the application's program stays unbuilt, and a [`StandIn`] made from the stored binaries
//! does its work. After a miss, `saving` fetches the binaries when they are at their best.

mod describe;
mod key;
mod pocl;
pub mod queries;
pub mod saving;
mod stand_in;
mod store;

use std::sync::Arc;

use clshim_cache::{Digest, Entry, Verdict};

use super::program::Program;
use crate::api::{address, status_name};
use crate::os;
use stand_in::Refusal;
pub use stand_in::StandIn;
pub use store::is_on;

/// A load that takes less than this is never worth a trial of the source.
const SLOW_LOAD_MILLISECONDS: u32 = 50;

/// One call of `clBuildProgram`.
pub struct Build {
    pub program: Arc<Program>,
    /// Its place among the program's builds.
    pub number: u32,
    /// All of the program's devices.
    pub devices: Vec<usize>,
    /// Those that it is built for, in the same order.
    pub targets: Vec<usize>,
    /// The final options, with their terminator. Empty if the driver gets none.
    pub options: Vec<u8>,
}

impl Build {
    pub fn option_text(&self) -> &[u8] {
        self.options.split_last().map_or(&[], |(_, text)| text)
    }

    /// The argument that passes the options.
    pub fn options_address(&self) -> usize {
        options_argument(&self.options)
    }
}

/// Null for none, which some drivers treat differently from an empty text.
pub fn options_argument(options: &[u8]) -> usize {
    if options.is_empty() {
        0
    } else {
        address(options)
    }
}

pub enum Plan {
    Hit(Arc<StandIn>),
    /// The driver builds the source, and [`after_build`] goes on from there.
    Miss(Box<Miss>),
    Bypass,
}

pub struct Miss {
    build: Build,
    key: Digest,
    /// The entry that this build is timed against.
    rival: Option<Entry>,
    started: u64,
}

pub fn start() -> bool {
    let is_on = store::start();
    if is_on {
        key::note_variables();
    }
    is_on
}

#[inline(never)]
fn tell(event: &str, program: &Program, reason: &str) {
    log::info!("cache {event} for {}: {reason}", program.source.name());
}

pub fn bypass(program: &Program, reason: &str) -> Plan {
    tell("bypass", program, reason);
    Plan::Bypass
}

fn milliseconds_since(start: u64) -> u32 {
    (os::monotonic_nanoseconds().saturating_sub(start) / 1_000_000) as u32
}

/// `constants` are the program's specialisation constants.
pub fn plan(build: Build, constants: &[u8]) -> Plan {
    let program = &*build.program.clone();
    let key = match key::of(&build, constants) {
        Ok(key) => key,
        Err(reason) => return bypass(program, &reason),
    };
    let Some(folder) = store::open() else {
        return bypass(program, "the folder can't be used");
    };
    let (mut doubted, mut build) = (None, build);
    let reason = match folder.read(&key) {
        None => "no entry has this source, options, device, driver and variables".into(),
        Some(Err(damage)) => {
            folder.remove(&key);
            format!("the entry is damaged and dropped: {damage}")
        }
        Some(Ok(entry)) => {
            folder.touch(&key);
            match entry.verdict {
                Verdict::Slower => {
                    tell("bypass", program, SLOWER);
                    return timed(build, key, Some(entry));
                }
                Verdict::Unfaithful => return bypass(program, UNFAITHFUL),
                Verdict::Doubted => {
                    doubted = Some(entry);
                    "the binary was slow to load, so the source is timed against it".into()
                }
                _ => match load(build, &key, entry) {
                    Ok(plan) => return plan,
                    Err((rejected, status)) => {
                        build = rejected;
                        folder.remove(&key);
                        let status = status_name(status);
                        format!("the driver rejects the entry, which is dropped: {status}")
                    }
                },
            }
        }
    };
    // Only now, since a source that has an entry has passed this before.
    if let Some(reason) = key::uncovered_in_source(&build) {
        return bypass(program, &reason);
    }
    tell("miss", program, &reason);
    timed(build, key, doubted)
}

fn timed(build: Build, key: Digest, rival: Option<Entry>) -> Plan {
    Plan::Miss(Box::new(Miss {
        build,
        key,
        rival,
        started: os::monotonic_nanoseconds(),
    }))
}

const SLOWER: &str = "the driver builds this source sooner than it loads the binary";
const UNFAITHFUL: &str = "the driver's binary has other kernels or limits than the source";

/// Gives the build back, with the driver's status, if that rejects the binaries.
fn load(build: Build, key: &Digest, mut entry: Entry) -> Result<Plan, (Build, i32)> {
    let (program, started) = (&*build.program, os::monotonic_nanoseconds());
    let binary = match stand_in::load(&build, &mut entry) {
        Ok(binary) => binary,
        Err(Refusal::Rejected(status)) => return Err((build, status)),
        Err(Refusal::Unfaithful) => {
            store::judge(program, key, &mut entry, Verdict::Unfaithful);
            return Ok(bypass(program, UNFAITHFUL));
        }
    };
    let took = milliseconds_since(started);
    tell("hit", program, &format!("entry {key:.16} has the same key"));
    let is_slow = took >= SLOW_LOAD_MILLISECONDS;
    let judgement = match entry.verdict {
        // The source's time is that of a first build, which a driver's own cache may have made far shorter.
        Verdict::Presumed if is_slow && took >= entry.milliseconds / 4 => {
            Some((Verdict::Suspected, took))
        }
        Verdict::Suspected if is_slow => Some((Verdict::Doubted, took.min(entry.milliseconds))),
        Verdict::Suspected => Some((Verdict::Confirmed, took)),
        _ => None,
    };
    if let Some((verdict, milliseconds)) = judgement {
        entry.milliseconds = milliseconds;
        store::judge(program, key, &mut entry, verdict);
    }
    Ok(Plan::Hit(Arc::new(StandIn {
        binary,
        build,
        entry,
    })))
}

/// The driver has built the source, or has begun to.
pub fn after_build(mut miss: Miss) {
    let (build, program) = (&miss.build, &miss.build.program);
    // A build that goes on in the background can't be timed from here.
    let took = match program.is_building(&build.targets) {
        true => u32::MAX,
        false => milliseconds_since(miss.started),
    };
    match &mut miss.rival {
        Some(entry) if entry.verdict == Verdict::Doubted => {
            let verdict = match took < entry.milliseconds / 2 {
                true => Verdict::Slower,
                false => Verdict::Confirmed,
            };
            store::judge(program, &miss.key, entry, verdict);
        }
        // The source stays in use only for as long as it stays the quicker way.
        Some(entry) if took <= entry.milliseconds => {}
        _ if store::is_writable() => saving::wait_for(miss.build, miss.key, took),
        _ => {}
    }
}
