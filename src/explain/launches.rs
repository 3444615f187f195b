//! Launches: work sizes against the kernel's and the device's limits, and local memory.

use super::builds;
use super::failure::Failure;
use super::text::{has_part, version};
use crate::api::{cl, id};

struct Launch<'a> {
    failure: &'a Failure<'a>,
    kernel: u64,
    device: u64,
    global: &'a [u64],
    /// Empty if the driver is to choose.
    local: &'a [u64],
}

pub fn diagnose(failure: &Failure) {
    let is_task = failure.function() == id::clEnqueueTask;
    if !failure.has("local_work_size") && !is_task {
        return;
    }
    let (device, dimensions) = (failure.device(), failure.get("work_dim"));
    let most = failure
        .try_number(device, 0, cl::CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)
        .unwrap_or(3);
    if !is_task && !(1..=most).contains(&dimensions) {
        if failure.status == cl::CL_INVALID_WORK_DIMENSION {
            failure.cause("work_dim is {work_dim}, and must be from 1 to {}", &[most]);
        }
        return;
    }
    let sizes = |name| {
        if is_task {
            &[1]
        } else {
            failure.array(failure.get(name), dimensions)
        }
    };
    let launch = Launch {
        failure,
        kernel: failure.object("kernel"),
        device,
        global: sizes("global_work_size"),
        local: sizes("local_work_size"),
    };
    if failure.get("local_work_size") != 0 && launch.local.len() as u64 != dimensions {
        return;
    }
    match failure.status {
        cl::CL_INVALID_GLOBAL_WORK_SIZE | cl::CL_INVALID_GLOBAL_OFFSET => launch.check_global(),
        cl::CL_INVALID_WORK_ITEM_SIZE => launch.check_device_limits(),
        cl::CL_INVALID_WORK_GROUP_SIZE => {
            launch.check_required_size();
            launch.check_device_limits();
            launch.check_group();
        }
        cl::CL_OUT_OF_RESOURCES => launch.check_resources(),
        _ => {}
    }
}

impl Launch<'_> {
    fn of_kernel(&self, name: u32) -> u64 {
        self.failure
            .try_number(self.kernel, self.device, name)
            .unwrap_or(0)
    }

    #[inline(never)]
    fn group_size(&self) -> u64 {
        self.local
            .iter()
            .fold(1, |size, side| size.saturating_mul(*side))
    }

    fn check_global(&self) {
        let failure = self.failure;
        let bits = failure.number(self.device, cl::CL_DEVICE_ADDRESS_BITS);
        let most = if bits == 32 {
            u32::MAX.into()
        } else {
            usize::MAX as u64
        };
        let offsets = failure.array(failure.get("global_work_offset"), self.global.len() as u64);
        let is_size = failure.status == cl::CL_INVALID_GLOBAL_WORK_SIZE;
        if is_size && failure.get("global_work_size") == 0 {
            failure.state("global_work_size is NULL");
        }
        for (dimension, &size) in self.global.iter().enumerate() {
            let offset = offsets.get(dimension).copied().unwrap_or(0);
            if is_size && size == 0 {
                failure.cause(
                    "{kernel}: global size is 0 in dimension {}\ntry: skipping an empty launch",
                    &[dimension as u64],
                );
            } else if offset.checked_add(size).is_none_or(|end| end > most) {
                failure.cause(
                    "{kernel}: offset {} and global size {} in dimension {} pass the device's greatest index, {}",
                    &[offset, size, dimension as u64, most],
                );
            }
        }
    }

    fn check_required_size(&self) {
        let failure = self.failure;
        let &[x @ (1..), y, z] = failure.list(
            self.kernel,
            self.device,
            cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
        ) else {
            return;
        };
        let side = |dimension| self.local.get(dimension).copied().unwrap_or(1);
        let sizes = [x, y, z, side(0), side(1), side(2)];
        if self.local.is_empty() || sizes[..3] != sizes[3..] {
            failure.cause(
                "{kernel} has reqd_work_group_size({}, {}, {}), but the local size is ",
                &sizes,
            );
            failure.append(
                if self.local.is_empty() {
                    "NULL"
                } else {
                    "{}, {}, {}"
                },
                &sizes[3..],
            );
        }
    }

    #[inline(never)]
    fn check_device_limits(&self) {
        let failure = self.failure;
        let limits = failure.list(self.device, 0, cl::CL_DEVICE_MAX_WORK_ITEM_SIZES);
        for (dimension, (&size, &limit)) in self.local.iter().zip(limits).enumerate() {
            if size == 0 {
                failure.cause(
                    "{kernel}: local size is 0 in dimension {}",
                    &[dimension as u64],
                );
            } else if size > limit {
                failure.cause(
                    "{kernel}: local size {} in dimension {} is over the device's limit of {} (CL_DEVICE_MAX_WORK_ITEM_SIZES)",
                    &[size, dimension as u64, limit],
                );
            }
        }
        let limit = failure.number(self.device, cl::CL_DEVICE_MAX_WORK_GROUP_SIZE);
        if limit != 0 && self.group_size() > limit {
            let safe = self.over_kernel_limit().map_or(limit, |[_, own, _]| own);
            failure.cause(
                "{kernel}: a work-group of {} work-items is over the device's limit of {} (CL_DEVICE_MAX_WORK_GROUP_SIZE)\n\
                 try: local sizes whose product is at most {}, or a null local size",
                &[self.group_size(), limit, safe],
            );
        }
    }

    /// Some drivers run groups above the kernel's stated limit, and some run uneven groups. So the
    /// rule that this device is sure to enforce comes first.
    fn check_group(&self) {
        let failure = self.failure;
        let may_be_uneven = match version(failure.text(self.device, 0, cl::CL_DEVICE_VERSION)) {
            ..20 => false,
            20..30 => true,
            _ => failure.number(self.device, cl::CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0,
        };
        if !may_be_uneven {
            self.check_division();
        }
        if let Some(sizes) = self.over_kernel_limit() {
            failure.cause(OVER_KERNEL_LIMIT, &sizes);
        }
        let program = failure.number(self.kernel, cl::CL_KERNEL_PROGRAM);
        let options = failure.text(program, self.device, cl::CL_PROGRAM_BUILD_OPTIONS);
        if builds::language_version(options) < 20
            || has_part(options, "-cl-uniform-work-group-size")
        {
            self.check_division();
        }
    }

    #[inline(never)]
    fn over_kernel_limit(&self) -> Option<[u64; 3]> {
        let limit = self.of_kernel(cl::CL_KERNEL_WORK_GROUP_SIZE);
        (limit != 0 && self.group_size() > limit).then(|| [self.group_size(), limit, limit])
    }

    #[inline(never)]
    fn check_division(&self) {
        for (dimension, (&global, &local)) in self.global.iter().zip(self.local).enumerate() {
            if local != 0 && global % local != 0 {
                self.failure.cause(
                    "{kernel}: global size {} is not a multiple of local size {} in dimension {}\n\
                     try: global size {} with a bounds check in the kernel, or a null local size",
                    &[
                        global,
                        local,
                        dimension as u64,
                        (global - global % local).saturating_add(local),
                    ],
                );
            }
        }
    }

    fn check_resources(&self) {
        let failure = self.failure;
        let needed = self.of_kernel(cl::CL_KERNEL_LOCAL_MEM_SIZE);
        let limit = failure.number(self.device, cl::CL_DEVICE_LOCAL_MEM_SIZE);
        if limit != 0 && needed > limit {
            failure.cause(
                "{kernel} needs {} bytes of local memory, over the device's {} (CL_DEVICE_LOCAL_MEM_SIZE)\n\
                 try: smaller local arrays and local arguments",
                &[needed, limit],
            );
        } else if let Some(sizes) = self.over_kernel_limit() {
            // An earlier fault gives this code too, so the fact is not called the cause.
            failure.note(OVER_KERNEL_LIMIT, &sizes);
        }
    }
}

const OVER_KERNEL_LIMIT: &str = "{kernel}: a work-group of {} work-items is over this kernel's limit of {} (CL_KERNEL_WORK_GROUP_SIZE)\n\
    try: local sizes whose product is at most {}, or a null local size";
