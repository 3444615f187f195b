//! What is worth acting on. A title states only what the recording shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::model::{Build, Finding, Kernel, Report};
use super::queues::SMALL_TRANSFER;
use super::rows::{add, sum};
use crate::units::{self, count, counted, percent, share, shortened, time};

/// Fewer of anything is no habit.
const SEVERAL: u64 = 10;
const MANY: u64 = 100;
/// Less time than this is not worth a reader's own.
const NOTICEABLE: u64 = 10_000_000;
/// Of one sort of finding.
const MOST_LISTED: usize = 3;

fn finding(id: &'static str, time_ns: Option<u64>, title: String, advice: &str) -> Finding {
    Finding {
        id,
        title,
        advice: advice.into(),
        time_ns,
    }
}

/// The costliest first.
pub fn of(report: &Report) -> Vec<Finding> {
    let sorts = [
        waits_after_launches,
        repeated_builds,
        slow_builds,
        small_transfers,
        churn,
        idle_devices,
        short_kernels,
        ungrouped_launches,
        leaks,
    ];
    let by_cost = |mut findings: Vec<Finding>| {
        findings.sort_by_key(|it| Reverse(it.time_ns));
        findings
    };
    let each = sorts.map(|sort| by_cost(sort(report)).into_iter().take(MOST_LISTED));
    by_cost(each.into_iter().flatten().collect())
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", shortened(name, 60))
}

fn waits_after_launches(report: &Report) -> Vec<Finding> {
    let launches = sum(report.kernels.iter().map(|it| it.count));
    let waits = [
        ("clFinish", report.habits.finishes_after_launch),
        ("clWaitForEvents", report.habits.event_waits_after_launch),
    ];
    let habitual = waits
        .iter()
        .filter(|(_, it)| it.count >= SEVERAL && it.count * 2 >= launches);
    let findings = habitual.map(|(function, waits)| {
        let which = match waits.count == launches {
            true => format!("every launch ({})", count(launches)),
            false => format!("{} of {} launches", count(waits.count), count(launches)),
        };
        finding(
            "wait_after_launch",
            Some(waits.time),
            format!("{function} after {which}, waiting {} in all", time(waits.time)),
            "The queue runs empty each time. An in-order queue keeps the order by itself, so wait only where the \
             host needs a result.",
        )
    });
    findings.collect()
}

fn repeated_builds(report: &Report) -> Vec<Finding> {
    let repeated = report
        .builds
        .iter()
        .filter(|it| it.repeats > 0 && it.source_bytes.is_some());
    let matters = |it: &&Build| it.repeats >= 2 || it.repeats_ns >= NOTICEABLE;
    let findings = repeated.filter(matters).map(|build| {
        let source = match build.kernels.first() {
            Some(kernel) => format!("The source of {}", quoted(kernel)),
            None => format!("The source that starts {}", quoted(build.source.trim())),
        };
        let title = format!(
            "{source} was built {} times with the same options; {} took {}",
            count(build.count),
            counted(build.repeats, "repeat"),
            time(build.repeats_ns)
        );
        let advice = "Build it once and keep the program. CLSHIM_CACHE=on makes repeats cheap without a change of code.";
        finding("repeated_build", Some(build.repeats_ns), title, advice)
    });
    findings.collect()
}

fn slow_builds(report: &Report) -> Vec<Finding> {
    let from_source = report
        .builds
        .iter()
        .filter(|it| it.source_bytes.is_some() && it.failed == 0);
    let first_builds = sum(from_source.map(|it| it.total_ns.saturating_sub(it.repeats_ns)));
    let part = share(first_builds, report.host_ns).min(1.0);
    Vec::from_iter((first_builds >= 10 * NOTICEABLE && part >= 0.25).then(|| {
        finding(
            "slow_builds",
            Some(first_builds),
            format!(
                "Building from source took {}, {} of the time in OpenCL",
                time(first_builds),
                percent(part)
            ),
            "CLSHIM_CACHE=on keeps the binaries for the next run, where the driver's own cache doesn't.",
        )
    }))
}

fn small_transfers(report: &Report) -> Vec<Finding> {
    let small = report.habits.small_transfers;
    Vec::from_iter((small.count >= MANY).then(|| {
        let title = format!(
            "{} reads and writes moved under {} KiB each; their calls took {}",
            count(small.count),
            SMALL_TRANSFER / 1024,
            time(small.time)
        );
        let advice = "Each has a fixed cost. Gather them into fewer, or pass small inputs as kernel arguments.";
        finding("small_transfers", Some(small.time), title, advice)
    }))
}

fn churn(report: &Report) -> Vec<Finding> {
    let kinds = [
        ("mem", "buffers and images", MANY),
        ("pointer", "shared allocations", MANY),
        ("kernel", "kernel objects", MANY),
        ("queue", "queues", SEVERAL),
        ("context", "contexts", SEVERAL),
    ];
    let findings = kinds.into_iter().filter_map(|(kind, plural, least)| {
        let processes = report.habits.churn.iter().filter(|it| it.kind == kind);
        let churning = processes.filter(|it| it.created >= least.max(SEVERAL * it.most_alive));
        let most_alive = churning.clone().map(|it| it.most_alive).max()?;
        let spent = sum(churning.clone().map(|it| it.time));
        let title = format!(
            "{} {plural} were created, at most {} alive at once; creating and releasing took {}",
            count(sum(churning.map(|it| it.created))),
            count(most_alive),
            time(spent)
        );
        (spent >= report.host_ns / 100).then(|| {
            finding(
                "churn",
                Some(spent),
                title,
                "Create them once and use them again.",
            )
        })
    });
    findings.collect()
}

fn idle_devices(report: &Report) -> Vec<Finding> {
    // Missing commands would pass for idleness, and so would those of a queue whose device is not known.
    let is_incomplete = report.lost_calls > 0
        || report.processes.iter().any(|it| it.is_damaged)
        || report
            .devices
            .iter()
            .any(|it| !it.device.starts_with("device"));
    let devices = report.devices.iter().filter(|_| !is_incomplete);
    let idle =
        devices.filter(|it| it.commands >= SEVERAL && it.idle_ns >= it.busy_ns.max(NOTICEABLE));
    let findings = idle.map(|device| {
        // Other processes may have used it meanwhile.
        let name = match report.processes.len() {
            1 => device.device.clone(),
            _ => format!("To process {}, {}", device.process, device.device),
        };
        let title = format!(
            "{name} was idle for {}, {} of the time from its first command to its last",
            time(device.idle_ns),
            percent(share(device.idle_ns, device.idle_ns + device.busy_ns))
        );
        let advice = format!(
            "The longest gap is {} from {} s. See what the host did then, and enqueue ahead of it.",
            time(device.longest_idle_ns),
            units::moment(device.longest_idle_at_ns)
        );
        finding("idle_device", Some(device.idle_ns), title, &advice)
    });
    findings.collect()
}

fn short_kernels(report: &Report) -> Vec<Finding> {
    let is_short = |it: &&Kernel| {
        it.device.count >= 10 * MANY && it.device.percentile(50) < it.host.percentile(50)
    };
    let findings = report.kernels.iter().filter(is_short).map(|kernel| {
        let title = format!(
            "{} is quicker to run than to enqueue: {} against {} in the median of {}",
            quoted(&kernel.name),
            time(kernel.device.percentile(50)),
            time(kernel.host.percentile(50)),
            counted(kernel.count, "launch")
        );
        let advice = "Give each launch more work, or fuse it with the next kernel.";
        finding("short_kernel", Some(kernel.host.total), title, advice)
    });
    findings.collect()
}

fn ungrouped_launches(report: &Report) -> Vec<Finding> {
    let ungrouped = report.kernels.iter().filter(|it| it.ungrouped > 0);
    let findings = ungrouped.map(|kernel| {
        let title = format!(
            "{} ran a large range in work-groups of one item, in {}",
            quoted(&kernel.name),
            counted(kernel.ungrouped, "launch")
        );
        let advice =
            "That leaves most of a GPU's lanes unused. Try a local size of 64, or a null one.";
        finding("single_item_groups", None, title, advice)
    });
    findings.collect()
}

fn leaks(report: &Report) -> Vec<Finding> {
    let mut kinds = BTreeMap::<&str, u64>::new();
    for row in report.alive.iter() {
        add(kinds.entry(&row.kind).or_default(), row.leaked);
    }
    let many = kinds.into_iter().filter(|(_, leaked)| *leaked >= MANY);
    let findings = many.map(|(kind, leaked)| {
        let advice = match kind {
            "event" => "Each holds some of the driver's memory. Release it, or pass null where no event is needed.",
            _ => "If their number grows as the program runs, that is a leak. CLSHIM_CHECK=on lists them at exit.",
        };
        let title = format!("{} {kind} objects were never released", count(leaked));
        finding("never_released", None, title, advice)
    });
    findings.collect()
}
