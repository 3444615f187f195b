//! Works out where a program's time and memory went.

mod alive;
mod builds;
mod busy;
pub(crate) mod distribution;
mod findings;
pub(crate) mod model;
mod pass;
mod queues;
pub(crate) mod rows;
mod timeline;

use std::cmp::Reverse;
use std::convert::Infallible;

use clshim_format::recording::Event;

use crate::meaning::{Direction, Meaning};
use crate::sources::{Progress, Sources};
use crate::units::share;
pub use model::Report;
use pass::Pass;
use rows::sum;
pub use timeline::Timeline;

/// Reads the recordings, one after another. `timeline` is filled on the way.
pub fn analyse(
    sources: &Sources,
    mut timeline: Option<&mut Timeline>,
    progress: Progress,
) -> Report {
    let mut report = Report {
        version: model::VERSION,
        ..Report::default()
    };
    for source in sources.iter() {
        let schema = source.recording.schema();
        let meanings = Meaning::of_all(&schema);
        let mut pass = Pass::new(source, &schema, &meanings, &mut report);
        let mut painter = timeline.as_deref_mut().map(|it| it.painter(source));
        let Ok(complete_from) = source.read(progress, |event| {
            match event {
                Event::Call(call) => {
                    let succeeded = pass.call(&call);
                    if let Some(painter) = &mut painter {
                        painter.call(&call, succeeded, pass.objects.bytes());
                    }
                }
                Event::Command(command) => {
                    pass.command(command);
                    if let Some(painter) = &mut painter {
                        painter.command(command);
                    }
                }
            }
            Ok::<_, Infallible>(())
        });
        pass.finish(complete_from);
    }
    timeline.map(Timeline::finish);
    report.warnings.splice(..0, sources.warnings());
    report.add_up();
    report.sort();
    report.findings = findings::of(&report);
    report
}

impl Report {
    pub(crate) fn has_kernel_times(&self) -> bool {
        self.kernels.iter().any(|kernel| kernel.device.count > 0)
    }

    fn add_up(&mut self) {
        let processes = || self.processes.iter();
        let start = processes().map(|it| it.start_ns).min().unwrap_or(0);
        let end = processes().map(|it| it.start_ns + it.duration_ns).max();
        self.duration_ns = end.unwrap_or(0) - start;
        self.calls = sum(processes().map(|it| it.calls));
        self.lost_calls = sum(processes().map(|it| it.lost_calls));
        self.host_ns = sum(processes().map(|it| it.host_ns));
        self.peak_memory_bytes = processes()
            .map(|it| it.peak_memory_bytes)
            .max()
            .unwrap_or(0);
        self.blocked_ns = sum(self.functions.iter().map(|it| it.blocked_ns));
        self.build_ns = sum(self.builds.iter().map(|it| it.total_ns));

        let whole = sum(self.functions.iter().map(|it| it.host.total));
        for function in self.functions.iter_mut() {
            function.share = share(function.host.total, whole);
        }
        let on_device = self.has_kernel_times();
        let time = |it: &model::Kernel| {
            if on_device {
                it.device.total
            } else {
                it.host.total
            }
        };
        let whole = sum(self.kernels.iter().map(time));
        for kernel in self.kernels.iter_mut() {
            kernel.share = share(time(kernel), whole);
        }
        for transfer in self.transfers.iter_mut() {
            let timed = if transfer.is_device_time {
                transfer.on_device
            } else {
                transfer.on_host
            };
            // A map often moves nothing.
            let has_rate = timed.sized_time > 0 && transfer.direction != Some(Direction::Map);
            transfer.time_ns = timed.time;
            transfer.bytes_per_second =
                has_rate.then(|| (share(timed.bytes, timed.sized_time) * 1e9) as u64);
        }
    }

    fn sort(&mut self) {
        self.kernels
            .sort_by_key(|it| Reverse((it.device.total, it.host.total)));
        for kernel in self.kernels.iter_mut() {
            kernel.work_sizes.sort_by_key(|it| Reverse(it.count));
        }
        self.transfers
            .sort_by_key(|it| Reverse((it.time_ns, it.bytes)));
        self.builds.sort_by_key(|it| Reverse(it.total_ns));
        self.functions.sort_by_key(|it| Reverse(it.host.total));
        self.errors.sort_by_key(|it| Reverse(it.count));
        self.alive.sort_by_key(|it| Reverse((it.bytes, it.count)));
    }
}
