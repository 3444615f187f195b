//! A kernel's parameters: from the driver if it kept them, or else from the source.

use super::failure::Failure;
use super::text::{self, Pieces, after, has_part, leading_number, split_at, trim};
use crate::api::cl;

/// What a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Unknown,
    Buffer,
    Image,
    Local,
    Sampler,
    /// With its size, or 0 if that doesn't follow from the type's name.
    Value(u64),
}

/// As `global float* data`. Empty if it can't be known.
#[inline(never)]
pub fn declaration<'a>(failure: &'a Failure, kernel: u64, index: u64) -> &'a [u8] {
    let type_name = failure.text(kernel, index, cl::CL_KERNEL_ARG_TYPE_NAME);
    if type_name.is_empty() {
        return in_source(failure, kernel, index).unwrap_or_default();
    }
    let space = failure.try_number(kernel, index, cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    let space: &[u8] = match space.unwrap_or(0) as u32 {
        cl::CL_KERNEL_ARG_ADDRESS_LOCAL => b"local ",
        _ if !has_part(type_name, "*") => b"",
        cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => b"constant ",
        _ => b"global ",
    };
    let name = failure.text(kernel, index, cl::CL_KERNEL_ARG_NAME);
    failure.keep([space, type_name, b" ", name].concat())
}

/// Gives up on whatever the preprocessor could make ambiguous.
fn in_source<'a>(failure: &'a Failure, kernel: u64, index: u64) -> Option<&'a [u8]> {
    let name = failure.text(kernel, 0, cl::CL_KERNEL_FUNCTION_NAME);
    let program = failure.number(kernel, cl::CL_KERNEL_PROGRAM);
    let source = failure.keep(plain(failure.text(program, 0, cl::CL_PROGRAM_SOURCE)));
    let heading = failure.keep([b"void ", name, b"("].concat());
    let rest = after(source, heading).filter(|rest| after(rest, heading).is_none())?;
    let parameters = split_at(rest, b')').0;
    let count = Pieces(parameters, b',').count() as u64;
    let is_sure = !has_part(parameters, "#")
        && !has_part(parameters, "(")
        && count == failure.number(kernel, cl::CL_KERNEL_NUM_ARGS);
    Pieces(parameters, b',')
        .nth(index as usize)
        .filter(|_| is_sure)
        .map(trim)
}

/// The source without comments, with single blanks, and with none before a parenthesis.
fn plain(mut source: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    while let [first, rest @ ..] = source {
        let byte;
        (byte, source) = match (first, rest) {
            (b'/', [b'/', ..]) => (b' ', split_at(rest, b'\n').1),
            (b'/', [b'*', rest @ ..]) => (b' ', after(rest, b"*/").unwrap_or_default()),
            _ => ((*first).max(b' '), rest),
        };
        if matches!(byte, b' ' | b'(') && out.last() == Some(&b' ') {
            out.pop();
        }
        out.push(byte);
    }
    out
}

/// Each scalar type, after its size.
const SCALARS: &[u8] = b"1char 1uchar 2short 2ushort 2half 4int 4uint 4float 8long 8ulong 8double";

#[inline(never)]
pub fn takes(declaration: &[u8]) -> Takes {
    let is_pointer = has_part(declaration, "*") || has_part(declaration, "[");
    let (mut words, mut size, mut is_plain) = (Pieces(declaration, b' '), 0, true);
    while let Some(word) = words.next() {
        let word = word.strip_prefix(b"__").unwrap_or(word);
        let is_in = |list| text::is_in(list, word);
        if is_in("local") {
            return Takes::Local;
        } else if is_in("global constant") && is_pointer {
            return Takes::Buffer;
        } else if is_in("sampler_t") {
            return Takes::Sampler;
        } else if is_in(
            "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t",
        ) {
            return Takes::Image;
        } else if is_in("pipe queue_t global constant") {
            return Takes::Unknown;
        } else if !is_in("const unsigned signed private") && !words.0.is_empty() {
            // Each word but the last, which is the parameter's name.
            is_plain &= size == 0 && size_of_type(word) != 0;
            size = size_of_type(word);
        }
    }
    match is_pointer || has_part(declaration, "image") || !has_part(declaration, " ") {
        true => Takes::Unknown,
        false => Takes::Value(if is_plain { size } else { 0 }),
    }
}

#[inline(never)]
fn size_of_type(name: &[u8]) -> u64 {
    for scalar in Pieces(SCALARS, b' ') {
        let (size, scalar) = leading_number(scalar);
        if let Some((lanes @ (0 | 2 | 3 | 4 | 8 | 16), [])) =
            name.strip_prefix(scalar).map(leading_number)
        {
            return size * lanes.next_power_of_two();
        }
    }
    0
}
