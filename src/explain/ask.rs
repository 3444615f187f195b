//! Questions to the driver about a failed call's objects.
//!
//! A subject is either from `Failure::object` or `held`, or the driver's own answer about such an
//! object. 0 is never asked about, so that questions chain.

use super::failure::{Failure, held};
use super::text::split_at;
use crate::abi::{Calls, Outcome, Queries};
use crate::api::{Arguments, Function, Kind, cl, id, kind};
use crate::programs;

/// The first name that each function answers.
const ANSWERED_BY: [(u16, Function); 13] = [
    (cl::CL_EVENT_COMMAND_QUEUE as u16, id::clGetEventInfo),
    (
        cl::CL_KERNEL_WORK_GROUP_SIZE as u16,
        id::clGetKernelWorkGroupInfo,
    ),
    (
        cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER as u16,
        id::clGetKernelArgInfo,
    ),
    (cl::CL_KERNEL_FUNCTION_NAME as u16, id::clGetKernelInfo),
    (
        cl::CL_PROGRAM_BUILD_STATUS as u16,
        id::clGetProgramBuildInfo,
    ),
    (cl::CL_PROGRAM_REFERENCE_COUNT as u16, id::clGetProgramInfo),
    (cl::CL_SAMPLER_REFERENCE_COUNT as u16, id::clGetSamplerInfo),
    (cl::CL_IMAGE_FORMAT as u16, id::clGetImageInfo),
    (cl::CL_MEM_TYPE as u16, id::clGetMemObjectInfo),
    (cl::CL_QUEUE_CONTEXT as u16, id::clGetCommandQueueInfo),
    (cl::CL_CONTEXT_REFERENCE_COUNT as u16, id::clGetContextInfo),
    (cl::CL_DEVICE_TYPE as u16, id::clGetDeviceInfo),
    (0, id::clGetPlatformInfo),
];

impl Failure<'_> {
    /// The answer's bytes, or none if the driver refuses. `about` is the device or the argument's
    /// index, for the queries that take one. Only names of core OpenCL can be asked.
    #[inline(never)]
    pub fn answer(&self, subject: u64, about: u64, name: u32) -> &[u8] {
        let answered_by = ANSWERED_BY
            .iter()
            .find(|(first, _)| name >= (*first).into());
        let Some(&(_, function)) = answered_by.filter(|_| subject != 0) else {
            return &[];
        };
        if let Some(answer) = programs::stored_answer(subject as usize, about as usize, name) {
            return self.keep(answer.unwrap_or_default());
        }
        let subjects = [subject as usize, about as usize];
        // The name, the capacity, the buffer and the size follow the subjects.
        let subjects = &subjects[..function.parameters().count() - 4];
        let answer = self.ask(function, subjects, name).list();
        self.keep(answer.unwrap_or_default())
    }

    /// An answer that is text, without its final zero.
    #[inline(never)]
    pub fn text(&self, subject: u64, about: u64, name: u32) -> &[u8] {
        split_at(self.answer(subject, about, name), 0).0
    }

    /// An answer that is one number or handle.
    #[inline(never)]
    pub fn try_number(&self, subject: u64, about: u64, name: u32) -> Option<u64> {
        let answer = self.answer(subject, about, name);
        match answer.len() {
            4 => Some(bytemuck::pod_read_unaligned::<u32>(answer).into()),
            8 => Some(bytemuck::pod_read_unaligned(answer)),
            _ => None,
        }
    }

    /// A number or handle, or 0 if it is not known.
    #[inline(never)]
    pub fn number(&self, subject: u64, name: u32) -> u64 {
        self.try_number(subject, 0, name).unwrap_or(0)
    }

    /// An answer that is a list of sizes or handles.
    #[inline(never)]
    pub fn list(&self, subject: u64, about: u64, name: u32) -> &[u64] {
        let mut items = Vec::new();
        for word in self.answer(subject, about, name).as_chunks().0 {
            items.push(usize::from_ne_bytes(*word) as u64);
        }
        self.keep(items)
    }

    /// The greatest answer of the call's devices, since a context accepts what any of them does.
    /// `None` unless all of them answer.
    #[inline(never)]
    pub fn device_limit(&self, name: u32) -> Option<u64> {
        let mut limit = None;
        for device in self.devices() {
            limit = limit.max(Some(self.try_number(*device, 0, name)?));
        }
        limit
    }

    /// The context of one of the program's handles, or 0.
    #[inline(never)]
    pub fn context_of(&self, handle: u64, kind: Kind) -> u64 {
        let name = match kind {
            kind::CONTEXT => return held(handle, kind),
            kind::QUEUE => cl::CL_QUEUE_CONTEXT,
            kind::MEM => cl::CL_MEM_CONTEXT,
            kind::PROGRAM => cl::CL_PROGRAM_CONTEXT,
            kind::KERNEL => cl::CL_KERNEL_CONTEXT,
            kind::EVENT => cl::CL_EVENT_CONTEXT,
            kind::SAMPLER => cl::CL_SAMPLER_CONTEXT,
            _ => return 0,
        };
        self.number(held(handle, kind), name)
    }
}

/// Neither the program nor a trace sees these calls.
impl Calls for Failure<'_> {
    #[inline(never)]
    unsafe fn call(&self, args: Arguments) -> Outcome {
        // SAFETY: the caller vouches for the arguments.
        super::callbacks::muted(&|| unsafe { self.route.call(args) })
    }
}
