//! Transfers: regions out of bounds or overlapping, and objects that don't allow them.

use super::buffers;
use super::failure::{Failure, held};
use crate::api::{cl, kind};

/// A memory object that a command names, such as `src_buffer`.
struct Side<'a> {
    failure: &'a Failure<'a>,
    /// What its parameters' names start with.
    prefix: &'static str,
    memory: u64,
}

pub fn diagnose(failure: &Failure) {
    if !failure.has("command_queue") {
        return;
    }
    for prefix in ["", "src_", "dst_"] {
        for (name, is_image) in [("buffer", false), ("image", true)] {
            let memory = held(failure.get_prefixed(prefix, name), kind::MEM);
            if memory != 0 && !failure.has_cause.get() {
                Side {
                    failure,
                    prefix,
                    memory,
                }
                .check(is_image);
            }
        }
    }
    match failure.status {
        cl::CL_INVALID_VALUE if failure.has("pattern") => check_pattern(failure),
        cl::CL_INVALID_VALUE
            if failure.try_number(failure.object("memobj"), 0, cl::CL_MEM_MAP_COUNT) == Some(0) =>
        {
            failure.state("{memobj} is not mapped");
        }
        cl::CL_MEM_COPY_OVERLAP => check_overlap(failure),
        cl::CL_IMAGE_FORMAT_MISMATCH => compare_formats(failure),
        _ => {}
    }
}

impl Side<'_> {
    fn check(&self, is_image: bool) {
        let (failure, memory) = (self.failure, self.memory);
        let memory_type = failure.number(memory, cl::CL_MEM_TYPE);
        let is_buffer = memory_type == cl::CL_MEM_OBJECT_BUFFER.into();
        match failure.status {
            _ if memory_type == 0 => {}
            cl::CL_INVALID_MEM_OBJECT if is_buffer == is_image => {
                failure.cause(
                    "{:object} is a {:enum}, which this function doesn't take there",
                    &[memory, memory_type],
                );
            }
            _ if is_buffer == is_image => {}
            cl::CL_MISALIGNED_SUB_BUFFER_OFFSET => {
                buffers::check_alignment(failure, failure.number(memory, cl::CL_MEM_OFFSET))
            }
            cl::CL_INVALID_OPERATION => self.check_host_access(),
            cl::CL_INVALID_VALUE if is_image => self.check_image(memory_type as u32),
            cl::CL_INVALID_VALUE if failure.is_any("BufferRect") => self.check_rectangle(),
            cl::CL_INVALID_VALUE => self.check_buffer(),
            _ => {}
        }
    }

    fn check_host_access(&self) {
        let (failure, mapping) = (self.failure, self.failure.get("map_flags"));
        let reads = failure.has("blocking_read") || mapping & cl::CL_MAP_READ != 0;
        let writes = failure.has("blocking_write") || mapping & !cl::CL_MAP_READ != 0;
        let denying = |is_done, flag| {
            if is_done {
                flag | cl::CL_MEM_HOST_NO_ACCESS
            } else {
                0
            }
        };
        let denied =
            denying(reads, cl::CL_MEM_HOST_WRITE_ONLY) | denying(writes, cl::CL_MEM_HOST_READ_ONLY);
        let flags = failure.number(self.memory, cl::CL_MEM_FLAGS) & denied;
        if flags != 0 {
            failure.cause(
                "{:object} was created with {:flags}, which forbids this",
                &[self.memory, flags],
            );
        }
    }

    fn check_buffer(&self) {
        let failure = self.failure;
        let image = failure.object("src_image") | failure.object("dst_image");
        let size = match *failure.array(failure.get("region"), 3) {
            [width, height, depth] => {
                let pixel = failure.number(image, cl::CL_IMAGE_ELEMENT_SIZE);
                pixel
                    .saturating_mul(width)
                    .saturating_mul(height)
                    .saturating_mul(depth)
            }
            _ => failure.get("size"),
        };
        check_range(
            failure,
            self.memory,
            failure.get_prefixed(self.prefix, "offset"),
            size,
        );
        if failure.has("size") && size == 0 {
            failure.state("size is 0");
        }
    }

    /// The origin and the region, unless the region is empty.
    #[inline(never)]
    fn corners(&self, prefix: &str) -> Option<([u64; 3], [u64; 3])> {
        let failure = self.failure;
        let origin = failure
            .array(failure.get_prefixed(prefix, "origin"), 3)
            .try_into()
            .ok()?;
        let region: [u64; 3] = failure.array(failure.get("region"), 3).try_into().ok()?;
        if let Some(dimension) = region.iter().position(|size| *size == 0) {
            failure.cause(
                "region[{}] is 0; a dimension that is not used takes 1",
                &[dimension as u64],
            );
            return None;
        }
        Some((origin, region))
    }

    fn check_rectangle(&self) {
        let failure = self.failure;
        let prefix = if self.prefix.is_empty() {
            "buffer_"
        } else {
            self.prefix
        };
        let Some((origin, region)) = self.corners(prefix) else {
            return;
        };
        let pitch = |prefix: &str, name: &str, least: u64| match failure.get_prefixed(prefix, name)
        {
            0 => least,
            given => {
                if given < least {
                    failure.with(prefix.as_bytes()).with(name.as_bytes());
                    failure.cause(
                        "{:text}{:text} is {}, but the region needs at least {}",
                        &[given, least],
                    );
                }
                given
            }
        };
        for side in [prefix, "host_"] {
            let row = pitch(side, "row_pitch", region[0]);
            let slice = pitch(side, "slice_pitch", row.saturating_mul(region[1]));
            let offset = |[x, y, z]: [u64; 3]| {
                x.saturating_add(y.saturating_mul(row))
                    .saturating_add(z.saturating_mul(slice))
            };
            if side == prefix {
                let size = offset([region[0], region[1] - 1, region[2] - 1]);
                check_range(failure, self.memory, offset(origin), size);
            }
        }
    }

    fn check_image(&self, image_type: u32) {
        let failure = self.failure;
        let Some((origin, region)) = self.corners(self.prefix) else {
            return;
        };
        let mut names = [cl::CL_IMAGE_WIDTH, cl::CL_IMAGE_HEIGHT, cl::CL_IMAGE_DEPTH];
        match image_type {
            cl::CL_MEM_OBJECT_IMAGE1D_ARRAY => names[1] = cl::CL_IMAGE_ARRAY_SIZE,
            cl::CL_MEM_OBJECT_IMAGE2D_ARRAY => names[2] = cl::CL_IMAGE_ARRAY_SIZE,
            _ => {}
        }
        // With mipmaps, the origin holds the level too.
        let has_levels = failure.number(self.memory, cl::CL_IMAGE_NUM_MIP_LEVELS) > 1;
        for dimension in 0..if has_levels { 0 } else { 3 } {
            let (start, size) = (origin[dimension], region[dimension]);
            let Some(extent) = failure.try_number(self.memory, 0, names[dimension]) else {
                return;
            };
            if start.saturating_add(size) > extent.max(1) {
                failure.cause(
                    "origin {} and region {} in dimension {} pass the end of {:object}, which is {} there",
                    &[start, size, dimension as u64, self.memory, extent.max(1)],
                );
            }
        }
        let row = failure
            .number(self.memory, cl::CL_IMAGE_ELEMENT_SIZE)
            .saturating_mul(region[0]);
        let pitch = failure.get("row_pitch") | failure.get("input_row_pitch");
        if (1..row).contains(&pitch) {
            failure.cause(
                "the row pitch is {}, but a row of the region has {} bytes",
                &[pitch, row],
            );
        }
    }
}

#[inline(never)]
pub fn check_range(failure: &Failure, buffer: u64, offset: u64, size: u64) {
    let own = failure.number(buffer, cl::CL_MEM_SIZE);
    if own != 0 && offset.saturating_add(size) > own {
        failure.cause(
            "{} bytes at offset {} pass the end of {:object}, which has {} bytes",
            &[size, offset, buffer, own],
        );
    }
}

fn check_pattern(failure: &Failure) {
    let step = failure.get("pattern_size");
    if step.count_ones() != 1 || step > 128 {
        failure.state("pattern_size is {pattern_size}, and must be a power of two up to 128");
    } else if (failure.get("offset") | failure.get("size")) & (step - 1) != 0 {
        failure.cause(
            "offset {} and size {size} must both be multiples of pattern_size {pattern_size}",
            &[failure.get("offset")],
        );
    }
}

fn check_overlap(failure: &Failure) {
    let (source, destination) = (failure.object("src_buffer"), failure.object("dst_buffer"));
    // A sub-buffer's bytes are its buffer's.
    let place = |buffer, offset| {
        let parent = failure.number(buffer, cl::CL_MEM_ASSOCIATED_MEMOBJECT);
        let start = failure
            .number(buffer, cl::CL_MEM_OFFSET)
            .saturating_add(failure.get(offset));
        (if parent == 0 { buffer } else { parent }, start)
    };
    let ((buffer, from), (other, to)) = (
        place(source, "src_offset"),
        place(destination, "dst_offset"),
    );
    if buffer != 0 && buffer == other && from.abs_diff(to) < failure.get("size") {
        failure.cause(
            "the {size} bytes at {} and those at {} overlap in {:object}\ntry: copying through another buffer",
            &[from, to, buffer],
        );
    }
}

fn compare_formats(failure: &Failure) {
    let format = |name| failure.try_number(failure.object(name), 0, cl::CL_IMAGE_FORMAT);
    if let (Some(source), Some(destination)) = (format("src_image"), format("dst_image"))
        && source != destination
    {
        let parts: [u32; 4] = bytemuck::cast([source, destination]);
        failure.cause(
            "{src_image} is {:enum}, {:enum}, but {dst_image} is {:enum}, {:enum}",
            &parts.map(u64::from),
        );
    }
}
