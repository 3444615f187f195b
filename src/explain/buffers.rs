//! Creating memory: sizes against the device's limit, flags, `host_ptr` and sub-buffers.

use super::failure::Failure;
use super::regions;
use crate::api::{cl, id};

const DEVICE_ACCESS: u64 = cl::CL_MEM_READ_WRITE | cl::CL_MEM_READ_ONLY | cl::CL_MEM_WRITE_ONLY;
const HOST_ACCESS: u64 =
    cl::CL_MEM_HOST_READ_ONLY | cl::CL_MEM_HOST_WRITE_ONLY | cl::CL_MEM_HOST_NO_ACCESS;
const READS_HOST_PTR: u64 = cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR;

/// At most one flag of each may be given.
const EXCLUSIVE: [u64; 4] = [
    DEVICE_ACCESS,
    HOST_ACCESS,
    READS_HOST_PTR,
    cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR,
];

pub fn diagnose(failure: &Failure) {
    let (function, flags) = (failure.function(), failure.get("flags"));
    let is_shared = function == id::clSVMAlloc;
    if !is_shared
        && function != id::clCreateSubBuffer
        && !(failure.has("host_ptr") && failure.has("flags"))
    {
        return;
    }
    if failure.status == cl::CL_INVALID_VALUE || is_shared {
        for both in EXCLUSIVE.map(|group| flags & group) {
            if both.count_ones() > 1 {
                failure.cause("the flags {:flags} exclude each other", &[both]);
            }
        }
    }
    match failure.status {
        _ if function == id::clCreateSubBuffer => check_sub_buffer(failure, flags),
        cl::CL_INVALID_HOST_PTR => match (failure.get("host_ptr"), flags & READS_HOST_PTR) {
            (0, reading @ 1..) => {
                failure.cause("host_ptr is NULL, but the flags have {:flags}", &[reading])
            }
            (1.., 0) => failure.state(
                "host_ptr is given, but the flags have neither USE_HOST_PTR nor COPY_HOST_PTR\n\
                 try: CL_MEM_COPY_HOST_PTR, to fill the object from it",
            ),
            _ => {}
        },
        cl::CL_SUCCESS
        | cl::CL_INVALID_BUFFER_SIZE
        | cl::CL_MEM_OBJECT_ALLOCATION_FAILURE
        | cl::CL_OUT_OF_RESOURCES
            if failure.has("size") =>
        {
            check_size(failure)
        }
        _ => {}
    }
    if is_shared && failure.get("alignment").count_ones() > 1 {
        failure.state("alignment {alignment} is not a power of two");
    }
}

fn check_size(failure: &Failure) {
    match (
        failure.get("size"),
        failure.device_limit(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    ) {
        (0, _) => failure.state("size is 0"),
        (size, Some(limit)) if size > limit => failure.cause(
            "size {size} is over the device's limit of {} bytes (CL_DEVICE_MAX_MEM_ALLOC_SIZE)\n\
             try: several smaller buffers",
            &[limit],
        ),
        _ => {}
    }
}

fn check_sub_buffer(failure: &Failure, flags: u64) {
    let parent = failure.object("buffer");
    let is_region = failure.get("buffer_create_type") == cl::CL_BUFFER_CREATE_TYPE_REGION.into();
    let &[origin, size] =
        failure.array(failure.get("buffer_create_info"), 2 * u64::from(is_region))
    else {
        return;
    };
    match failure.status {
        cl::CL_INVALID_MEM_OBJECT
            if failure.number(parent, cl::CL_MEM_ASSOCIATED_MEMOBJECT) != 0 =>
        {
            failure.state("{buffer} is not a buffer of its own, so it can't have sub-buffers");
        }
        cl::CL_INVALID_BUFFER_SIZE if size == 0 => failure.state("the region's size is 0"),
        cl::CL_MISALIGNED_SUB_BUFFER_OFFSET => check_alignment(failure, origin),
        cl::CL_INVALID_VALUE => {
            regions::check_range(failure, parent, origin, size);
            check_inherited_flags(failure, flags, failure.number(parent, cl::CL_MEM_FLAGS));
        }
        _ => {}
    }
}

#[inline(never)]
pub fn check_alignment(failure: &Failure, origin: u64) {
    let alignment = failure
        .device_limit(cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN)
        .unwrap_or(0)
        / 8;
    if alignment != 0 && !origin.is_multiple_of(alignment) {
        failure.cause(
            "the sub-buffer's origin {} is not a multiple of {} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)\n\
             try: origin {}, and the rest as an offset",
            &[origin, alignment, origin - origin % alignment],
        );
    }
}

fn check_inherited_flags(failure: &Failure, flags: u64, parents: u64) {
    let of_host_ptr = flags & (READS_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR);
    if of_host_ptr != 0 {
        failure.cause(
            "a sub-buffer can't have the flag {:flags}: it takes that from its buffer",
            &[of_host_ptr],
        );
    }
    for (group, always_allowed) in [(DEVICE_ACCESS, 0), (HOST_ACCESS, cl::CL_MEM_HOST_NO_ACCESS)] {
        let (own, limit) = (
            flags & group & !always_allowed,
            parents & group & !cl::CL_MEM_READ_WRITE,
        );
        if own != 0 && limit != 0 && own != limit {
            failure.cause(
                "the sub-buffer asks for {:flags}, but {buffer} is {:flags}",
                &[own, limit],
            );
        }
    }
}
