//! Creating images: sizes against the device's limits, pitches and formats.

use super::failure::{Failure, held};
use super::regions;
use super::text::Pieces;
use crate::abi::Calls;
use crate::api::{address_mut, cl, kind};
use crate::host::peek;

/// A `cl_image_desc`, or the arguments of the older functions in that form.
struct Image {
    image_type: u32,
    /// Width, height, depth and array size.
    sizes: [u64; 4],
    row_pitch: u64,
    buffer: u64,
}

pub fn diagnose(failure: &Failure) {
    if !failure.has("image_format") || !failure.has("host_ptr") {
        return;
    }
    let format = peek::read::<[u32; 2]>(failure.get("image_format") as usize);
    match (failure.status, format, describe(failure)) {
        (cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, ..) if failure.get("image_format") == 0 => {
            failure.state("image_format is NULL")
        }
        (cl::CL_INVALID_IMAGE_DESCRIPTOR, _, None) if failure.get("image_desc") == 0 => {
            failure.state("image_desc is NULL")
        }
        (
            cl::CL_IMAGE_FORMAT_NOT_SUPPORTED | cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            Some(format),
            Some(image),
        ) => {
            check_format(failure, format, image.image_type);
            check_pitch(failure, format, &image);
        }
        (
            cl::CL_INVALID_IMAGE_SIZE | cl::CL_INVALID_IMAGE_DESCRIPTOR | cl::CL_INVALID_VALUE,
            Some(format),
            Some(image),
        ) => {
            check_sizes(failure, &image);
            check_pitch(failure, format, &image);
        }
        // PoCL's code for an image that no device supports.
        (cl::CL_INVALID_OPERATION, Some(format), Some(image))
            if failure.device_limit(cl::CL_DEVICE_IMAGE_SUPPORT) != Some(0) =>
        {
            check_sizes(failure, &image);
            check_format(failure, format, image.image_type);
        }
        _ => {}
    }
}

fn describe(failure: &Failure) -> Option<Image> {
    if !failure.has("image_desc") {
        let is_3d = failure.has("image_depth");
        return Some(Image {
            image_type: if is_3d {
                cl::CL_MEM_OBJECT_IMAGE3D
            } else {
                cl::CL_MEM_OBJECT_IMAGE2D
            },
            sizes: [
                failure.get("image_width"),
                failure.get("image_height"),
                failure.get("image_depth"),
                0,
            ],
            row_pitch: failure.get("image_row_pitch"),
            buffer: 0,
        });
    }
    // Seven words and two 32-bit counts come before the buffer.
    const WORDS: u64 = 8 + 8 / size_of::<usize>() as u64;
    match *failure.array(failure.get("image_desc"), WORDS) {
        ref words @ [
            image_type,
            width,
            height,
            depth,
            layers,
            row_pitch,
            ..,
            buffer,
        ] if words.len() as u64 == WORDS => Some(Image {
            image_type: image_type as u32,
            sizes: [width, height, depth, layers],
            row_pitch,
            buffer,
        }),
        _ => None,
    }
}

fn check_sizes(failure: &Failure, image: &Image) {
    const WIDTH: u32 = cl::CL_DEVICE_IMAGE2D_MAX_WIDTH;
    const HEIGHT: u32 = cl::CL_DEVICE_IMAGE2D_MAX_HEIGHT;
    const LAYERS: u32 = cl::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
    let limits: &[u32; 4] = match image.image_type {
        cl::CL_MEM_OBJECT_IMAGE1D => &[WIDTH, 0, 0, 0],
        cl::CL_MEM_OBJECT_IMAGE1D_ARRAY => &[WIDTH, 0, 0, LAYERS],
        cl::CL_MEM_OBJECT_IMAGE1D_BUFFER => &[cl::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 0, 0, 0],
        cl::CL_MEM_OBJECT_IMAGE2D => &[WIDTH, HEIGHT, 0, 0],
        cl::CL_MEM_OBJECT_IMAGE2D_ARRAY => &[WIDTH, HEIGHT, 0, LAYERS],
        cl::CL_MEM_OBJECT_IMAGE3D => &[
            cl::CL_DEVICE_IMAGE3D_MAX_WIDTH,
            cl::CL_DEVICE_IMAGE3D_MAX_HEIGHT,
            cl::CL_DEVICE_IMAGE3D_MAX_DEPTH,
            0,
        ],
        other => {
            return failure.cause(
                "image_type is {:enum}, which is not a type of image",
                &[other.into()],
            );
        }
    };
    let names = Pieces(b"width,height,depth,array size", b',');
    for ((name, &query), &size) in names.zip(limits).zip(&image.sizes) {
        match failure.device_limit(query) {
            _ if query == 0 => {}
            _ if size == 0 => failure.with(name).state("the image's {:text} is 0"),
            Some(limit @ 1..) if size > limit => failure.with(name).cause(
                "the image's {:text}, {}, is over the device's limit of {} ({:enum})",
                &[size, limit, query.into()],
            ),
            _ => {}
        }
    }
}

fn channel_count(order: u32) -> u64 {
    match order {
        cl::CL_R | cl::CL_A | cl::CL_INTENSITY | cl::CL_LUMINANCE | cl::CL_DEPTH => 1,
        cl::CL_RG | cl::CL_RA => 2,
        cl::CL_RGBA | cl::CL_BGRA | cl::CL_ARGB | cl::CL_ABGR => 4,
        _ => 0,
    }
}

/// 0 for a packed or unknown type.
fn channel_size(data_type: u32) -> u64 {
    match data_type {
        cl::CL_SNORM_INT8 | cl::CL_UNORM_INT8 | cl::CL_SIGNED_INT8 | cl::CL_UNSIGNED_INT8 => 1,
        cl::CL_SNORM_INT16
        | cl::CL_UNORM_INT16
        | cl::CL_SIGNED_INT16
        | cl::CL_UNSIGNED_INT16
        | cl::CL_HALF_FLOAT => 2,
        cl::CL_SIGNED_INT32 | cl::CL_UNSIGNED_INT32 | cl::CL_FLOAT => 4,
        _ => 0,
    }
}

#[inline(never)]
fn check_pitch(failure: &Failure, [order, data_type]: [u32; 2], image: &Image) {
    let pixel = channel_count(order) * channel_size(data_type);
    let (pitch, row) = (image.row_pitch, image.sizes[0].saturating_mul(pixel));
    if pitch != 0 && failure.get("host_ptr") == 0 && image.buffer == 0 {
        failure.cause(
            "the row pitch is {}, but must be 0 when host_ptr is NULL",
            &[pitch],
        );
    }
    if pixel == 0 {
        return;
    }
    if pitch != 0 && (pitch < row || pitch % pixel != 0) {
        failure.cause(
            "the row pitch, {}, must be a multiple of a pixel's {} bytes, and at least a row's {}",
            &[pitch, pixel, row],
        );
    }
    let buffer = held(image.buffer, kind::MEM);
    if failure.number(buffer, cl::CL_MEM_TYPE) != cl::CL_MEM_OBJECT_BUFFER.into() {
        return;
    }
    let (pitch, mut rows) = (pitch.max(row), 1);
    if image.image_type == cl::CL_MEM_OBJECT_IMAGE2D {
        rows = image.sizes[1];
        let step = failure
            .device_limit(cl::CL_DEVICE_IMAGE_PITCH_ALIGNMENT)
            .unwrap_or(0)
            * pixel;
        if step != 0 && pitch % step != 0 {
            failure.cause("the row pitch, {}, is not a multiple of {} bytes (CL_DEVICE_IMAGE_PITCH_ALIGNMENT)", &[pitch, step]);
        }
    }
    regions::check_range(failure, buffer, 0, pitch.saturating_mul(rows));
}

fn check_format(failure: &Failure, [order, data_type]: [u32; 2], image_type: u32) {
    const SUGGESTED: usize = 4;
    let (context, flags) = (failure.object("context") as usize, failure.get("flags"));
    let (mut formats, mut count) = ([[0_u32; 2]; 512], 0_u32);
    // SAFETY: the context is alive, and the list has room for that many formats.
    let is_listed = context != 0
        && unsafe {
            let (list, count) = (address_mut(&mut formats), address_mut(&mut count));
            failure
                .clGetSupportedImageFormats(context, flags, image_type, 512, list, count)
                .is_ok()
        };
    let Some(formats) = formats.get(..count as usize) else {
        return;
    };
    if !is_listed
        || formats.is_empty()
        || formats.contains(&[order, data_type])
        || failure.has_cause.get()
    {
        return;
    }
    failure.cause(
        "the format {:enum}, {:enum} is not supported for {:enum} with these flags\nnearest supported:",
        &[order.into(), data_type.into(), image_type.into()],
    );
    // Three channels are usually wanted as four.
    let channels = Some(channel_count(order))
        .filter(|count| *count != 0)
        .unwrap_or(4);
    let distance = |[other_order, other_type]: [u32; 2]| {
        let of_order =
            u8::from(other_order != order) + u8::from(channel_count(other_order) != channels);
        let of_type = u8::from(other_type != data_type)
            + u8::from(channel_size(other_type) != channel_size(data_type));
        of_order + 2 * of_type
    };
    let mut shown = 0;
    for wanted in 0..=6 {
        for format in formats {
            if shown < SUGGESTED && distance(*format) == wanted {
                let template = if shown == 0 {
                    " {:enum}, {:enum}"
                } else {
                    "; {:enum}, {:enum}"
                };
                failure.append(template, &format.map(u64::from));
                shown += 1;
            }
        }
    }
}
