//! Serves a function that the driver lacks by its exact older or newer equivalent.
#![allow(non_upper_case_globals)]

use crate::abi::{Calls, Outcome, Queries, Source, invoke};
use crate::api::cl::*;
use crate::api::{Arguments, Function, address, args, id};
use crate::host::peek;

const GL_TEXTURE_3D: u32 = 0x806f;

/// What one driver has.
struct Own<'a>(&'a dyn Fn(Function) -> Option<usize>);

impl Calls for Own<'_> {
    #[inline(never)]
    unsafe fn call(&self, args: Arguments) -> Outcome {
        // SAFETY: it is that function; the caller vouches for the arguments.
        self.0(args.function()).map_or(Outcome::MISSING, |target| unsafe { invoke(target, args) })
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct ImageDescription {
    image_type: u32,
    size: [usize; 3],
    array_size: usize,
    pitches: [usize; 2],
    mip_levels_and_samples: [u32; 2],
    buffer: usize,
}

fn refuse(status: i32) -> Outcome {
    Outcome::new(status, Source::NoEquivalent)
}

/// The values of `keys` in a property list. `None` if it has another key, or one twice.
fn only_properties<const N: usize>(list: usize, keys: [u32; N]) -> Option<[Option<u64>; N]> {
    let mut values = [None; N];
    for (key, value) in peek::properties::<u64>(list) {
        let index = keys.iter().position(|known| u64::from(*known) == key)?;
        values[index].replace(value).is_none().then_some(())?;
    }
    Some(values)
}

/// # Safety
/// `functions` finds the functions of one driver, and the arguments are fit to be passed to it.
pub unsafe fn call(functions: &dyn Fn(Function) -> Option<usize>, args: Arguments) -> Outcome {
    let driver = Own(functions);
    // SAFETY: each equivalent gets the caller's own pointers, or locals of the right type.
    unsafe {
        driver
            .call(args)
            .if_missing(|| driver.create(args))
            .if_missing(|| driver.create_image(args))
            .if_missing(|| driver.other(args))
    }
}

/// The methods have the contract of [`call`], which is the reason for each call in them.
#[allow(unsafe_op_in_unsafe_fn)]
impl Own<'_> {
    fn has(&self, function: Function) -> bool {
        self.0(function).is_some()
    }

    unsafe fn create(&self, args: Arguments) -> Outcome {
        match args.function() {
            id::clCreateCommandQueueWithProperties if self.has(id::clCreateCommandQueue) => {
                let call = args::clCreateCommandQueueWithProperties::of(args);
                match only_properties(call.properties, [CL_QUEUE_PROPERTIES])
                    .map(|[flags]| flags.unwrap_or(0))
                {
                    None => refuse(CL_INVALID_VALUE),
                    Some(flags)
                        if flags & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) != 0 =>
                    {
                        refuse(CL_INVALID_QUEUE_PROPERTIES)
                    }
                    Some(flags) => self.clCreateCommandQueue(call.context, call.device, flags),
                }
            }
            id::clCreateCommandQueue => {
                let call = args::clCreateCommandQueue::of(args);
                let properties = [CL_QUEUE_PROPERTIES.into(), call.properties, 0];
                self.clCreateCommandQueueWithProperties(
                    call.context,
                    call.device,
                    address(&properties),
                )
            }
            id::clCreateBufferWithProperties if self.has(id::clCreateBuffer) => {
                let call = args::clCreateBufferWithProperties::of(args);
                match only_properties(call.properties, []) {
                    Some([]) => {
                        self.clCreateBuffer(call.context, call.flags, call.size, call.host_ptr)
                    }
                    None => refuse(CL_INVALID_PROPERTY),
                }
            }
            id::clCreateBuffer => {
                let call = args::clCreateBuffer::of(args);
                self.clCreateBufferWithProperties(
                    call.context,
                    0,
                    call.flags,
                    call.size,
                    call.host_ptr,
                )
            }
            id::clCreateSamplerWithProperties if self.has(id::clCreateSampler) => {
                let call = args::clCreateSamplerWithProperties::of(args);
                let keys = [
                    CL_SAMPLER_NORMALIZED_COORDS,
                    CL_SAMPLER_ADDRESSING_MODE,
                    CL_SAMPLER_FILTER_MODE,
                ];
                let Some([normalized, addressing, filter]) =
                    only_properties(call.sampler_properties, keys)
                else {
                    return refuse(CL_INVALID_VALUE);
                };
                let or = |value: Option<u64>, default| value.map_or(default, |value| value as u32);
                self.clCreateSampler(
                    call.context,
                    or(normalized, CL_TRUE),
                    or(addressing, CL_ADDRESS_CLAMP),
                    or(filter, CL_FILTER_NEAREST),
                )
            }
            id::clCreateSampler => {
                let call = args::clCreateSampler::of(args);
                let properties = [
                    [CL_SAMPLER_NORMALIZED_COORDS, call.normalized_coords],
                    [CL_SAMPLER_ADDRESSING_MODE, call.addressing_mode],
                    [CL_SAMPLER_FILTER_MODE, call.filter_mode],
                    [0, 0],
                ];
                self.clCreateSamplerWithProperties(
                    call.context,
                    address(&properties.map(|pair| pair.map(u64::from))),
                )
            }
            _ => Outcome::MISSING,
        }
    }

    unsafe fn create_image(&self, args: Arguments) -> Outcome {
        let (context, flags) = (args.raw(0) as usize, args.raw(1));
        match args.function() {
            id::clCreateImageWithProperties => {
                let call = args::clCreateImageWithProperties::of(args);
                match only_properties(call.properties, []) {
                    Some([]) => self.image(
                        context,
                        call.flags,
                        call.image_format,
                        call.image_desc,
                        call.host_ptr,
                    ),
                    None => refuse(CL_INVALID_PROPERTY),
                }
            }
            id::clCreateImage => {
                let call = args::clCreateImage::of(args);
                self.image(
                    context,
                    flags,
                    call.image_format,
                    call.image_desc,
                    call.host_ptr,
                )
            }
            id::clCreateImage2D => {
                let call = args::clCreateImage2D::of(args);
                let description = ImageDescription {
                    image_type: CL_MEM_OBJECT_IMAGE2D,
                    size: [call.image_width, call.image_height, 0],
                    pitches: [call.image_row_pitch, 0],
                    ..ImageDescription::default()
                };
                self.image(
                    context,
                    flags,
                    call.image_format,
                    address(&description),
                    call.host_ptr,
                )
            }
            id::clCreateImage3D => {
                let call = args::clCreateImage3D::of(args);
                let description = ImageDescription {
                    image_type: CL_MEM_OBJECT_IMAGE3D,
                    size: [call.image_width, call.image_height, call.image_depth],
                    pitches: [call.image_row_pitch, call.image_slice_pitch],
                    ..ImageDescription::default()
                };
                self.image(
                    context,
                    flags,
                    call.image_format,
                    address(&description),
                    call.host_ptr,
                )
            }
            id::clCreateFromGLTexture
            | id::clCreateFromGLTexture2D
            | id::clCreateFromGLTexture3D => {
                let older = match args::clCreateFromGLTexture::of(args).target {
                    GL_TEXTURE_3D => id::clCreateFromGLTexture3D,
                    _ => id::clCreateFromGLTexture2D,
                };
                let other = if args.function() == id::clCreateFromGLTexture {
                    older
                } else {
                    id::clCreateFromGLTexture
                };
                self.call(Arguments::new(other, args.words()))
            }
            _ => Outcome::MISSING,
        }
    }

    /// By whichever of the three generations of functions the driver has.
    unsafe fn image(
        &self,
        context: usize,
        flags: u64,
        format: usize,
        description: usize,
        host: usize,
    ) -> Outcome {
        let oldest = || {
            if peek::bytes(description, size_of::<ImageDescription>()).is_none() {
                return refuse(CL_INVALID_IMAGE_DESCRIPTOR);
            }
            let image = (description as *const ImageDescription).read_unaligned();
            let ([width, height, depth], [row, slice]) = (image.size, image.pitches);
            match image.image_type {
                _ if image.mip_levels_and_samples != [0; 2] || image.buffer != 0 => {
                    refuse(CL_INVALID_IMAGE_DESCRIPTOR)
                }
                CL_MEM_OBJECT_IMAGE2D => {
                    self.clCreateImage2D(context, flags, format, width, height, row, host)
                }
                CL_MEM_OBJECT_IMAGE3D => self.clCreateImage3D(
                    context, flags, format, width, height, depth, row, slice, host,
                ),
                _ => refuse(CL_INVALID_IMAGE_DESCRIPTOR),
            }
        };
        let newest =
            || self.clCreateImageWithProperties(context, 0, flags, format, description, host);
        let outcome = self
            .clCreateImage(context, flags, format, description, host)
            .if_missing(newest);
        if self.has(id::clCreateImage2D) {
            outcome.if_missing(oldest)
        } else {
            outcome
        }
    }

    unsafe fn other(&self, args: Arguments) -> Outcome {
        let queue = args.raw(0) as usize;
        match args.function() {
            id::clEnqueueMarkerWithWaitList | id::clEnqueueBarrierWithWaitList => {
                self.wait_the_old_way(args)
            }
            id::clEnqueueMarker => match args::clEnqueueMarker::of(args).event {
                0 if self.has(id::clEnqueueMarkerWithWaitList) => refuse(CL_INVALID_VALUE),
                event => self.clEnqueueMarkerWithWaitList(queue, 0, 0, event),
            },
            id::clEnqueueBarrier => self.clEnqueueBarrierWithWaitList(queue, 0, 0, 0),
            id::clEnqueueWaitForEvents if self.has(id::clEnqueueBarrierWithWaitList) => {
                let call = args::clEnqueueWaitForEvents::of(args);
                if call.num_events == 0 || call.event_list == 0 {
                    return refuse(CL_INVALID_VALUE);
                }
                let outcome =
                    self.clEnqueueBarrierWithWaitList(queue, call.num_events, call.event_list, 0);
                recode(outcome, CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT)
            }
            id::clEnqueueTask => {
                let (call, one) = (args::clEnqueueTask::of(args), address(&1_usize));
                self.clEnqueueNDRangeKernel(
                    queue,
                    call.kernel,
                    1,
                    0,
                    one,
                    one,
                    call.num_events_in_wait_list,
                    call.event_wait_list,
                    call.event,
                )
            }
            id::clGetExtensionFunctionAddressForPlatform => self.clGetExtensionFunctionAddress(
                args::clGetExtensionFunctionAddressForPlatform::of(args).func_name,
            ),
            _ => Outcome::MISSING,
        }
    }

    unsafe fn wait_the_old_way(&self, args: Arguments) -> Outcome {
        let call = args::clEnqueueMarkerWithWaitList::of(args);
        let (queue, count) = (call.command_queue, call.num_events_in_wait_list);
        let is_barrier = args.function() == id::clEnqueueBarrierWithWaitList;
        let is_out_of_order = || {
            let flags = self
                .ask(id::clGetCommandQueueInfo, &[queue], CL_QUEUE_PROPERTIES)
                .value::<u64>();
            flags.unwrap_or(0) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0
        };
        if !self.has(id::clEnqueueMarker) {
            return Outcome::MISSING;
        }
        if (count == 0) != (call.event_wait_list == 0) {
            return refuse(CL_INVALID_EVENT_WAIT_LIST);
        }
        // There an old wait would hold up later commands, and an old marker waits for all earlier ones.
        if count != 0 && (!is_barrier || call.event != 0) && is_out_of_order() {
            return refuse(CL_INVALID_OPERATION);
        }
        let outcome = match count {
            0 if is_barrier => self.clEnqueueBarrier(queue),
            0 => Outcome::new(CL_SUCCESS, Source::Shim),
            _ => recode(
                self.clEnqueueWaitForEvents(queue, count, call.event_wait_list),
                CL_INVALID_EVENT,
                CL_INVALID_EVENT_WAIT_LIST,
            ),
        };
        if outcome.is_ok() && call.event != 0 {
            self.clEnqueueMarker(queue, call.event)
        } else {
            outcome
        }
    }
}

fn recode(outcome: Outcome, from: i32, to: i32) -> Outcome {
    if outcome.status() == from {
        outcome.with_status(to)
    } else {
        outcome
    }
}
