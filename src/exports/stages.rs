//! The features, and their start.

use super::gates;
use crate::call::{Stage, Watch};
use crate::driver::clml;
use crate::host::{self, Once, diagnostics, say};
use crate::{explain, observe, os, policy, programs, qcom};

/// From the program to the driver.
pub static STAGES: &[Stage] = &[
    explain::STAGE,
    observe::STAGE,
    policy::error_map::STAGE,
    policy::check::STAGE,
    policy::fail::STAGE,
    policy::callbacks::STAGE,
    explain::CALLBACKS_STAGE,
    qcom::labels::STAGE,
    policy::tracking::STAGE,
    policy::sync::STAGE,
    observe::device_time::STAGE,
    programs::STAGE,
    qcom::hints::STAGE,
    policy::select::STAGE,
    policy::lookup::STAGE,
];

/// A bit for each stage that `needs_event`.
pub const NEEDING_EVENT: u32 = {
    let (mut bits, mut index) = (0, 0);
    while index < STAGES.len() {
        bits |= (STAGES[index].needs_event as u32) << index;
        index += 1;
    }
    bits
};

/// Runs under the dynamic linker's lock, in every process that has the library preloaded.
#[cfg(unix)]
#[ctor::ctor(unsafe)]
fn on_load() {
    os::note_stderr();
    observe::record::note_load_time();
    host::prepare_for_exit();
}

/// Reads the settings and starts the features, once.
#[inline(always)]
pub fn start() {
    static STARTED: Once<()> = Once::new();
    STARTED.get_or_make(start_all);
}

#[cold]
fn start_all() {
    // On Windows nothing runs at load time. Until now the library may still be unloaded.
    #[cfg(windows)]
    {
        os::pin_own_module();
        os::note_stderr();
        observe::record::note_load_time();
        host::prepare_for_exit();
    }
    host::prepare_for_forks();
    // The default hook would write to descriptor 2, whatever file that is by now.
    std::panic::set_hook(Box::new(|panic| say!("{panic}")));
    diagnostics::start();
    host::command::announce_first_call();
    clml::GATES.get_or_init(|| clml::Gates {
        is_watched: gates::is_watched,
        unsettle: gates::unsettle,
    });
    let start = |index: usize| {
        (STAGES[index].start)(Watch {
            bit: 1 << index,
            apply: gates::watch,
            is_watched: gates::is_watched,
        })
    };
    (0..STAGES.len())
        .filter(|index| !STAGES[*index].serves_others)
        .for_each(start);
    (0..STAGES.len())
        .filter(|index| STAGES[*index].serves_others)
        .rev()
        .for_each(start);
}
