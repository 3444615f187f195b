//! Follows one process's commands from their enqueue to their run on a device.

use std::collections::BTreeMap;

use clshim_format::recording::Command;
use clshim_format::recording::layout::Process;
use clshim_format::{CallLine, Handle};

use super::busy::Busy;
use super::model::{Device, Kernel, Report, Tally, Timed, Transfer, WorkSize};
use super::rows::{Recent, add};
use crate::meaning::{Direction, Input, Inputs, Role, as_handle, volume};
use crate::sources::Source;

/// A transfer of fewer bytes spends its time on overhead.
pub const SMALL_TRANSFER: u64 = 4096;
const LARGE_LAUNCH: u64 = 1024;
const WORK_SIZES_KEPT: usize = 32;
const MOST_DEVICES: usize = 128;

#[derive(Default)]
struct Queue {
    device: Option<Handle>,
    launches_since_wait: u64,
    ends_with_launch: bool,
}

impl Queue {
    /// Whether the wait was for one launch, and for nothing after it.
    fn wait(&mut self) -> bool {
        std::mem::take(&mut self.launches_since_wait) == 1 && self.ends_with_launch
    }
}

pub struct Queues<'a> {
    source: &'a Source,
    queues: Recent<u64, Queue>,
    /// The row of each function and label.
    kernels: Recent<(u16, u32), usize>,
    /// The queue of each thread's last launch, and its event.
    last_launches: Recent<u32, (u64, Handle)>,
    /// The bytes of each transfer that awaits its times, by thread and start.
    transfers: Recent<(u32, u64), u64>,
    /// By kind and number.
    devices: BTreeMap<(u8, u64), Busy>,
    pub device_names: Recent<u64, String>,
}

impl Tally {
    fn add(&mut self, call: &CallLine) {
        self.count += 1;
        add(&mut self.time, call.duration);
    }
}

impl Timed {
    fn add(&mut self, bytes: Option<u64>, time: u64) {
        add(&mut self.time, time);
        if let Some(bytes) = bytes {
            add(&mut self.bytes, bytes);
            add(&mut self.sized_time, time);
        }
    }
}

impl Kernel {
    #[inline]
    fn add_work_size(&mut self, global: [u64; 3], local: [u64; 3]) {
        let is_ungrouped = local[0] == 1 && volume(&local) == 1 && volume(&global) >= LARGE_LAUNCH;
        self.ungrouped += u64::from(is_ungrouped);
        let sizes = &mut self.work_sizes;
        match sizes
            .iter()
            .position(|it| it.global == global && it.local == local)
        {
            Some(known) => sizes[known].count += 1,
            None if sizes.len() == WORK_SIZES_KEPT => self.other_work_sizes += 1,
            None => sizes.push(WorkSize {
                global,
                local,
                count: 1,
            }),
        }
    }
}

fn transfer_row(report: &mut Report, direction: Direction) -> &mut Transfer {
    report.transfers.row(direction, || Transfer {
        direction: Some(direction),
        ..Transfer::default()
    })
}

impl<'a> Queues<'a> {
    pub fn new(source: &'a Source) -> Self {
        Queues {
            source,
            queues: Recent::default(),
            kernels: Recent::default(),
            last_launches: Recent::default(),
            transfers: Recent::default(),
            devices: BTreeMap::new(),
            device_names: Recent::default(),
        }
    }

    pub fn created(&mut self, queue: Handle, inputs: &Inputs) {
        self.queues.entry(queue.number, Queue::default).device = inputs.handle(Input::Devices);
    }

    #[inline]
    fn kernel_row<'r>(
        &mut self,
        report: &'r mut Report,
        function: u16,
        label: u32,
    ) -> &'r mut Kernel {
        let place = *self.kernels.entry((function, label), || {
            let name = self.source.command_name(function, label);
            report.kernels.place(name.clone(), || Kernel {
                name,
                ..Kernel::default()
            })
        });
        &mut report.kernels[place]
    }

    #[inline]
    pub fn enqueued(&mut self, role: Role, inputs: &Inputs, is_blocking: bool) {
        let Some(queue) = inputs.handle(Input::Queue).filter(|_| role != Role::Marker) else {
            return;
        };
        let queue = self.queues.entry(queue.number, Queue::default);
        queue.ends_with_launch = role == Role::Launch;
        queue.launches_since_wait += u64::from(role == Role::Launch);
        if is_blocking {
            queue.wait();
        }
    }

    #[inline]
    pub fn launched(
        &mut self,
        report: &mut Report,
        call: &CallLine,
        inputs: &Inputs,
        event: Option<Handle>,
    ) {
        let label = inputs.handle(Input::Subject).map_or(0, |it| it.label);
        let kernel = self.kernel_row(report, call.function, label);
        kernel.count += 1;
        kernel.host.add(call.duration);
        if inputs.get(Input::Global).is_some() {
            kernel.add_work_size(inputs.sizes(Input::Global), inputs.sizes(Input::Local));
        }
        let queue = inputs.handle(Input::Queue).map_or(0, |it| it.number);
        if let Some(event) = event {
            *self.last_launches.entry(call.thread, || (queue, event)) = (queue, event);
        }
    }

    pub fn transferred(
        &mut self,
        report: &mut Report,
        call: &CallLine,
        direction: Direction,
        bytes: Option<u64>,
        is_blocking: bool,
    ) {
        let row = transfer_row(report, direction);
        row.count += 1;
        row.of_unknown_size += u64::from(bytes.is_none());
        if is_blocking {
            row.on_host.add(bytes, call.duration);
        }
        let Some(bytes) = bytes else { return };
        add(&mut row.bytes, bytes);
        if matches!(direction, Direction::HostToDevice | Direction::DeviceToHost)
            && bytes < SMALL_TRANSFER
        {
            report.habits.small_transfers.add(call);
        }
        if self.source.process().has(Process::DEVICE_TIME) && direction != Direction::AtCreation {
            self.transfers.insert((call.thread, call.start), bytes);
        }
    }

    pub fn finished(&mut self, report: &mut Report, call: &CallLine, inputs: &Inputs) {
        let queue = inputs.handle(Input::Queue);
        if queue
            .and_then(|it| self.queues.get(&it.number))
            .is_some_and(Queue::wait)
        {
            report.habits.finishes_after_launch.add(call);
        }
    }

    pub fn awaited_events(&mut self, report: &mut Report, call: &CallLine, inputs: &Inputs) {
        let mut events = inputs.items(Input::Events).filter_map(|it| as_handle(&it));
        if let Some(&mut (queue, event)) = self.last_launches.get(&call.thread)
            && events.any(|it| it == event)
            && self.queues.get(&queue).is_some_and(Queue::wait)
        {
            report.habits.event_waits_after_launch.add(call);
        }
    }

    pub fn ran(&mut self, report: &mut Report, role: Role, command: &Command) {
        let time = command.ended - command.started;
        match role {
            Role::Marker => return,
            Role::Launch => self
                .kernel_row(report, command.function, command.label)
                .device
                .add(time),
            Role::Transfer(direction) => {
                let bytes = self.transfers.remove(&(command.thread, command.call_start));
                let row = transfer_row(report, direction);
                row.is_device_time = true;
                row.on_device.add(bytes, time);
            }
            _ => {}
        }
        let device = self
            .queues
            .get(&command.queue.number)
            .and_then(|it| it.device);
        let device = device.unwrap_or(command.queue);
        let key = (device.kind, device.number);
        if self.devices.len() < MOST_DEVICES || self.devices.contains_key(&key) {
            self.devices
                .entry(key)
                .or_default()
                .add(command.started, command.ended);
        }
    }

    pub fn finish(mut self, report: &mut Report) {
        for ((kind, number), mut busy) in self.devices {
            busy.finish();
            let handle = Handle {
                kind,
                number,
                label: 0,
            };
            let device = self.source.text(|text| text.handle(handle));
            let name = self
                .device_names
                .get(&number)
                .filter(|_| device.starts_with("device"));
            report.devices.push(Device {
                process: self.source.process().id,
                name: name.cloned(),
                device,
                commands: busy.commands,
                busy_ns: busy.total,
                idle_ns: busy.last - busy.first.unwrap_or(0) - busy.total,
                longest_idle_ns: busy.longest_gap.0,
                longest_idle_at_ns: busy.longest_gap.1,
            });
        }
    }
}
