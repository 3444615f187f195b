//! The report's words and tables, which the text and the page share.

use crate::analysis::distribution::Distribution;
use crate::analysis::model::{Ending, Kernel, Report, used};
use crate::analysis::rows::sum;
use crate::meaning::Direction;
use crate::units::{self, counted, percent, printable, share, shortened};

pub struct Cell {
    pub text: String,
    /// What a figure is sorted by. Words have none.
    pub value: Option<f64>,
}

pub struct Section {
    pub title: String,
    /// None for a list of trace lines.
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
    pub note: String,
}

/// One of the figures at the top.
pub struct Headline {
    pub name: &'static str,
    pub value: String,
    pub remark: String,
}

fn words(text: impl AsRef<str>) -> Cell {
    Cell {
        text: printable(text.as_ref()),
        value: None,
    }
}

fn figure(value: Option<u64>, format: fn(u64) -> String) -> Cell {
    Cell {
        text: value.map_or("-".into(), format),
        value: Some(value.map_or(-1.0, |value| value as f64)),
    }
}

fn count(number: u64) -> Cell {
    figure(Some(number), units::count)
}

fn time(nanoseconds: u64) -> Cell {
    figure(Some(nanoseconds), units::time)
}

fn if_any(number: u64, format: fn(u64) -> String) -> Cell {
    figure((number > 0).then_some(number), format)
}

fn part(share: f64) -> Cell {
    Cell {
        text: percent(share),
        value: Some(share),
    }
}

/// The total, the median and the 99th percentile.
fn times(of: &Distribution) -> [Cell; 3] {
    let figures = [of.total, of.percentile(50), of.percentile(99)];
    figures.map(|time| figure((of.count > 0).then_some(time), units::time))
}

fn section<const N: usize>(
    title: &str,
    columns: &'static [&'static str; N],
    rows: impl Iterator<Item = [Cell; N]>,
    note: &str,
) -> Section {
    Section {
        title: title.into(),
        columns,
        rows: rows.map(Vec::from).collect(),
        note: note.into(),
    }
}

pub fn title(report: &Report) -> String {
    let mut programs = Vec::from_iter(report.processes.iter().map(|it| printable(&it.program)));
    programs.sort();
    programs.dedup();
    shortened(&programs.join(", "), 80)
}

pub fn subtitle(report: &Report) -> String {
    let processes = match &report.processes[..] {
        [only] => format!("process {}", only.id),
        several => counted(several.len() as u64, "process"),
    };
    format!(
        "{} in {}, {}, {processes}",
        counted(report.calls, "call"),
        units::time(report.duration_ns),
        counted(sum(report.processes.iter().map(|it| it.threads)), "thread")
    )
}

pub fn warnings(report: &Report) -> Vec<String> {
    let abrupt = report
        .processes
        .iter()
        .filter(|it| it.ending == Ending::Abrupt);
    let who = match Vec::from_iter(abrupt)[..] {
        [] => None,
        [only] => Some(format!("process {}", only.id)),
        ref several => Some(counted(several.len() as u64, "process")),
    };
    let ending = who.map(|who| {
        format!("{who} did not exit normally: a crash, a kill, _exit or exec, or still running")
    });
    report.warnings.iter().cloned().chain(ending).collect()
}

pub fn headlines(report: &Report) -> Vec<Headline> {
    let mut headlines = Vec::new();
    let mut add = |is_known: bool, name, value, remark| {
        headlines.extend(is_known.then_some(Headline {
            name,
            value,
            remark,
        }));
    };
    let threads = sum(report.processes.iter().map(|it| it.threads));
    let of_the_run = match threads {
        ..=1 => format!(
            "{} of the run",
            percent(share(report.host_ns, report.duration_ns))
        ),
        _ => "summed over threads".into(),
    };
    add(
        true,
        "In OpenCL calls",
        units::time(report.host_ns),
        of_the_run,
    );
    let blocked = report.blocked_ns;
    add(
        true,
        "Blocked",
        units::time(blocked),
        "waiting for the device".into(),
    );
    let builds = sum(report.builds.iter().map(|it| it.count));
    add(
        builds > 0,
        "Building",
        units::time(report.build_ns),
        counted(builds, "build"),
    );

    let launches = counted(sum(report.kernels.iter().map(|it| it.count)), "launch");
    let kernel_time = units::time(sum(report.kernels.iter().map(|it| it.device.total)));
    add(
        report.has_kernel_times(),
        "In kernels",
        kernel_time,
        launches,
    );
    let idle = sum(report.devices.iter().map(|it| it.idle_ns));
    let span = idle.saturating_add(sum(report.devices.iter().map(|it| it.busy_ns)));
    let of_span = format!("{}, between commands", percent(share(idle, span)));
    add(span > 0, "Device idle", units::time(idle), of_span);

    let when = match &report.processes[..] {
        [only] => format!("at {} s", units::moment(only.peak_memory_at_ns)),
        _ => "in the largest process".into(),
    };
    let peak = report.peak_memory_bytes;
    add(peak > 0, "Peak memory", units::bytes(peak), when);
    let errors = sum(report.errors.iter().map(|it| it.count));
    let commonest = report
        .errors
        .first()
        .map(|it| format!("{} in {}", units::count(it.count), it.function));
    add(
        true,
        "Errors",
        units::count(errors),
        commonest.unwrap_or_default(),
    );
    headlines
}

/// The commonest.
fn work_sizes(kernel: &Kernel) -> String {
    const LISTED: usize = 2;
    let joined = |sizes| match used(sizes) {
        [] => "auto".into(),
        sizes => Vec::from_iter(sizes.iter().map(u64::to_string)).join("x"),
    };
    let sizes = kernel.work_sizes.iter().take(LISTED);
    let listed = sizes.map(|it| format!("{}/{}", joined(&it.global), joined(&it.local)));
    let listed = Vec::from_iter(listed).join(", ");
    match kernel.work_sizes.len().saturating_sub(LISTED) {
        0 => listed,
        more if kernel.other_work_sizes == 0 => format!("{listed} and {more} more"),
        more => format!("{listed} and over {more} more"),
    }
}

fn kernels(report: &Report) -> Section {
    let on_device = report.has_kernel_times();
    let rows = report.kernels.iter().map(|it| {
        let [total, median, p99] = times(if on_device { &it.device } else { &it.host });
        [
            words(&it.name),
            count(it.count),
            total,
            part(it.share),
            median,
            p99,
            words(work_sizes(it)),
        ]
    });
    let untimed = sum(report
        .kernels
        .iter()
        .map(|it| it.count.saturating_sub(it.device.count)));
    let was_asked = report.processes.iter().any(|it| it.has_device_times);
    let note = match untimed {
        0 => String::new(),
        _ if on_device || was_asked => format!(
            "No device time was recorded for {}.",
            counted(untimed, "launch")
        ),
        _ => "For the time on the device, record with CLSHIM_DEVICE_TIME=on.".into(),
    };
    let title = if on_device {
        "Kernels, by time on the device"
    } else {
        "Kernels, by host time to enqueue"
    };
    section(
        title,
        &[
            "kernel",
            "launches",
            "total",
            "share",
            "median",
            "p99",
            "work sizes (global/local)",
        ],
        rows,
        &note,
    )
}

fn direction_name(direction: Direction) -> &'static str {
    match direction {
        Direction::HostToDevice => "host to device",
        Direction::DeviceToHost => "device to host",
        Direction::DeviceToDevice => "device to device",
        Direction::PointerCopy => "between pointers",
        Direction::AtCreation => "copied at creation",
        Direction::Fill => "fill",
        Direction::Map => "map",
        Direction::Unmap => "unmap",
        Direction::Migrate => "migrate",
    }
}

fn transfers(report: &Report) -> Section {
    let rows = report.transfers.iter().map(|it| {
        let mut bytes = figure(
            (it.of_unknown_size < it.count).then_some(it.bytes),
            units::bytes,
        );
        if (1..it.count).contains(&it.of_unknown_size) {
            bytes.text.insert_str(0, "over ");
        }
        let timed = match it.time_ns {
            _ if it.is_device_time => "on the device",
            0 => "",
            _ => "in blocking calls, waits included",
        };
        let (time, bandwidth) = (
            if_any(it.time_ns, units::time),
            figure(it.bytes_per_second, units::bandwidth),
        );
        [
            words(it.direction.map_or("", direction_name)),
            count(it.count),
            bytes,
            time,
            bandwidth,
            words(timed),
        ]
    });
    section(
        "Transfers",
        &["direction", "count", "bytes", "time", "bandwidth", "timed"],
        rows,
        "",
    )
}

fn devices(report: &Report) -> Section {
    let rows = report.devices.iter().map(|it| {
        let name = match report.processes.len() {
            1 => it.device.clone(),
            _ => format!("p{} {}", it.process, it.device),
        };
        let (busy, idle, longest) = (time(it.busy_ns), time(it.idle_ns), time(it.longest_idle_ns));
        [
            words(name),
            count(it.commands),
            busy,
            idle,
            longest,
            words(it.name.as_deref().unwrap_or("")),
        ]
    });
    section(
        "Devices",
        &["device", "commands", "busy", "idle", "longest gap", "name"],
        rows,
        "",
    )
}

fn builds(report: &Report) -> Section {
    let rows = report.builds.iter().map(|it| {
        let start = Vec::from_iter(it.source.split_whitespace()).join(" ");
        let program = match it.function.as_str() {
            _ if !it.kernels.is_empty() => it.kernels.join(", "),
            "clCompileProgram" => format!("compiled: {start}"),
            _ => start,
        };
        let (failed, source) = (
            if_any(it.failed, units::count),
            figure(it.source_bytes, units::bytes),
        );
        let options = words(shortened(&it.options, 50));
        [
            words(shortened(&program, 40)),
            count(it.count),
            failed,
            time(it.total_ns),
            source,
            options,
        ]
    });
    section(
        "Builds",
        &["program", "builds", "failed", "total", "source", "options"],
        rows,
        "",
    )
}

fn functions(report: &Report) -> Section {
    let rows = report.functions.iter().map(|it| {
        let ([total, median, p99], blocked) = (times(&it.host), if_any(it.blocked_ns, units::time));
        [
            words(&it.name),
            count(it.count),
            total,
            part(it.share),
            median,
            p99,
            blocked,
        ]
    });
    let columns = &[
        "function", "calls", "total", "share", "median", "p99", "blocked",
    ];
    section("Functions, by host time", columns, rows, "")
}

fn errors(report: &Report) -> Section {
    let rows = report
        .errors
        .iter()
        .map(|it| [words(&it.status_name), count(it.count), words(&it.first)]);
    section("Errors", &["error", "count", "the first"], rows, "")
}

fn alive(report: &Report) -> Section {
    let rows = report.alive.iter().map(|it| {
        let kind = match it.name.as_str() {
            "" => it.kind.clone(),
            name => format!("{} \"{name}\"", it.kind),
        };
        let oldest = words(it.oldest.as_deref().unwrap_or(""));
        [
            words(kind),
            count(it.count),
            if_any(it.bytes, units::bytes),
            words(&it.created_by),
            oldest,
        ]
    });
    let note = match report.processes.iter().any(|it| it.is_damaged) {
        true => "Their releases may be in the part that can't be read.",
        false if report.lost_calls > 0 => "Objects from before the lost calls are not listed.",
        false => "",
    };
    section(
        "Objects alive at the end",
        &["object", "count", "bytes", "created by", "oldest"],
        rows,
        note,
    )
}

fn processes(report: &Report) -> Section {
    let rows = report
        .processes
        .iter()
        .filter(|_| report.processes.len() > 1)
        .map(|it| {
            let ending = match it.ending {
                Ending::Exited => "exited",
                Ending::Abrupt => "abrupt",
                Ending::RecordingStopped => "not recorded",
            };
            let (name, peak) = (
                words(format!("p{} {}", it.id, it.program)),
                if_any(it.peak_memory_bytes, units::bytes),
            );
            [
                name,
                count(it.calls),
                time(it.start_ns),
                time(it.duration_ns),
                time(it.host_ns),
                peak,
                words(ending),
            ]
        });
    let columns = &[
        "process",
        "calls",
        "start",
        "length",
        "in OpenCL",
        "peak memory",
        "end",
    ];
    section("Processes", columns, rows, "")
}

/// Those that have anything to say.
pub fn tables(report: &Report) -> Vec<Section> {
    let all = [
        processes, kernels, transfers, devices, builds, functions, errors, alive,
    ];
    all.iter()
        .map(|section| section(report))
        .filter(|it| !it.rows.is_empty())
        .collect()
}

/// What each process was doing when it ended, if that was not an exit with all calls finished.
pub fn endings(report: &Report) -> Vec<Section> {
    let lists = report.processes.iter().flat_map(|it| {
        let lists = [
            ("Last calls", &it.last_calls),
            ("Calls that never returned", &it.unfinished_calls),
        ];
        lists.map(|(title, lines)| Section {
            title: format!("{title} in process {}", it.id),
            columns: &[],
            rows: lines.iter().map(|line| vec![words(line)]).collect(),
            note: String::new(),
        })
    });
    lists.filter(|it| !it.rows.is_empty()).collect()
}
