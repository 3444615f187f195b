//! Captures a call's values, as the manifest describes them.

mod plans;

use std::hash::{DefaultHasher, Hasher};

use clshim_format::Encoder;
use clshim_format::schema::{Access, Class, Family, Parameter, Type};

use crate::abi::Outcome;
use crate::api::{Arguments, Function, Kind, SCHEMA, bits, cl, kind};
use crate::host::peek;
use crate::objects;
pub use plans::prepare;

const ITEMS_SHOWN: usize = 16;
const TEXT_SHOWN: usize = 1000;
const BYTES_SHOWN: usize = 256;
const SOURCE_SHOWN: usize = 80;
/// No item of a list takes more room.
const LARGEST_ITEM: usize = 128;

#[inline(never)]
pub fn inputs(out: &mut Encoder, args: Arguments) {
    let (words, plan) = (args.words(), plans::of(args.function()));
    out.locally(|out| {
        for index in 0..words.len().min(plan.len()) {
            let (word, (step, length)) = (words[index], plans::step(&plan[index]));
            let address = word as usize;
            match step {
                plans::OUTPUT => {}
                plans::NARROW_NUMBER => out.unsigned(word & u64::from(u32::MAX)),
                plans::NUMBER => out.unsigned(word),
                plans::HANDLE => handle(out, address),
                plans::ADDRESS => out.address(address as u64),
                plans::POINTER | plans::KERNEL_ARGUMENT | plans::SIZES if address == 0 => {
                    out.address(0)
                }
                plans::KERNEL_ARGUMENT => kernel_argument(out, address, args.raw(length)),
                plans::SIZES => sizes(out, address, args.get(length)),
                _ => out.locally(|out| input(out, &args, index)),
            }
        }
    });
}

#[inline(never)]
fn input(out: &mut Encoder, args: &Arguments, index: usize) {
    let Some(parameter) = args.function().parameter(index) else {
        return;
    };
    let (ty, address) = (parameter.ty, args.raw(index) as usize);
    match parameter.access {
        Access::ARRAY if address != 0 && ty.class != Class::PROPERTY => {
            list(out, ty, address, args.length_of(parameter))
        }
        Access(8..) => {}
        _ => unusual_input(out, *args, parameter, args.get(index)),
    }
}

#[inline(never)]
fn unusual_input(out: &mut Encoder, args: Arguments, parameter: &Parameter, word: u64) {
    let (address, length) = (word as usize, args.length_of(parameter));
    let partner = args.get(parameter.partner.into());
    match parameter.access {
        Access::VALUE => scalar(out, parameter.ty, word),
        _ if address == 0 => out.address(0),
        Access::ARRAY => properties(out, parameter.ty, address, usize::MAX),
        Access::KERNEL_ARGUMENT => kernel_argument(out, address, length),
        Access::SOURCES => source(out, address, length as usize, partner as usize),
        Access::SETTING => named_value(out, partner as u32, address, length),
        Access::HOST_POINTER if partner & cl::CL_MEM_EXT_HOST_PTR_QCOM != 0 => {
            list(out, parameter.ty, address, 1)
        }
        _ => out.address(address as u64),
    }
}

/// `args` are those that the driver got. A call that failed has no outputs.
#[inline(always)]
pub fn exit(out: &mut Encoder, args: Arguments, outcome: Outcome, driver_status: i32) {
    let facts = args.function().facts();
    out.status(outcome.status(), driver_status);
    if !facts.returns_status {
        out.locally(|out| result(out, args.function(), outcome.value));
    }
    if driver_status == cl::CL_SUCCESS {
        for index in bits(facts.outputs) {
            match args.raw(index) {
                0 => out.address(0),
                _ => out.locally(|out| output(out, args, index)),
            }
        }
    }
}

#[inline(never)]
fn result(out: &mut Encoder, function: Function, value: usize) {
    let ty = function.result();
    if ty.class != Class::VOID {
        scalar(out, ty, value as u64);
    }
}

#[inline(never)]
fn output(out: &mut Encoder, args: Arguments, index: usize) {
    let Some(parameter) = args.function().parameter(index) else {
        return;
    };
    let (address, count) = (args.raw(index) as usize, written(args, index, parameter));
    match parameter.access {
        Access::ANSWER => {
            let name = args.get(parameter.partner.into()) as u32;
            named_value(out, name, address, count);
        }
        _ => list(out, parameter.ty, address, count),
    }
}

/// The parameter in which the driver says how much it wrote to the output at `index`.
#[inline(always)]
fn count_parameter(index: usize, parameter: &Parameter) -> usize {
    if parameter.access == Access::ANSWER {
        index + 1
    } else {
        parameter.partner.into()
    }
}

/// How many items the driver wrote to an output.
#[inline(always)]
pub fn written(args: Arguments, index: usize, parameter: &Parameter) -> u64 {
    let (capacity, counter) = (args.length_of(parameter), count_parameter(index, parameter));
    let count = |counter_parameter: &Parameter| {
        read_word(args.raw(counter) as usize, counter_parameter.ty.width)
    };
    args.function()
        .parameter(counter)
        .and_then(count)
        .map_or(capacity, |count| count.min(capacity))
}

/// The count that the program didn't ask for, without which an output's length is unknown.
#[inline(always)]
pub fn unwanted_count(args: Arguments) -> Option<usize> {
    bits(args.function().facts().counted).find_map(|index| {
        let counter = count_parameter(index, args.function().parameter(index)?);
        (args.raw(index) != 0 && args.raw(counter) == 0).then_some(counter)
    })
}

#[inline(always)]
fn read_word(address: usize, width: u8) -> Option<u64> {
    if width == 8 {
        peek::read(address)
    } else {
        peek::read::<u32>(address).map(u64::from)
    }
}

#[inline(never)]
fn scalar(out: &mut Encoder, ty: Type, word: u64) {
    match ty.class {
        Class::HANDLE => handle(out, word as usize),
        Class::ADDRESS => out.address(word),
        Class::SIGNED => out.signed((word as i32).into()),
        Class::STRING => string(out, word as usize),
        _ => out.unsigned(word),
    }
}

#[inline(always)]
fn handle(out: &mut Encoder, handle: usize) {
    match objects::find(handle) {
        Some(object) => out.handle(object.name()),
        None => out.address(handle as u64),
    }
}

#[inline(never)]
fn string(out: &mut Encoder, address: usize) {
    match peek::text(address, usize::MAX) {
        Some(text) => copy(out, text, text.len() as u64, TEXT_SHOWN),
        None => out.address(address as u64),
    }
}

#[inline(always)]
fn copy(out: &mut Encoder, bytes: &[u8], total: u64, most: usize) {
    let shown = &bytes[..bytes.len().min(most).min(out.room())];
    out.list(shown.len(), total);
    out.bytes(shown);
}

#[inline(always)]
fn kernel_argument(out: &mut Encoder, address: usize, size: u64) {
    let is_word = size == size_of::<usize>() as u64;
    match is_word.then(|| objects::find(peek::read(address)?)) {
        Some(Some(object)) => out.pointer_to_handle(object.name()),
        _ => out.locally(|out| raw_bytes(out, address, size)),
    }
}

#[inline(never)]
fn raw_bytes(out: &mut Encoder, address: usize, size: u64) {
    match peek::bytes(address, size.min(BYTES_SHOWN as u64) as usize) {
        Some(bytes) => copy(out, bytes, size, BYTES_SHOWN),
        None => out.address(address as u64),
    }
}

#[inline(never)]
fn list(out: &mut Encoder, ty: Type, address: usize, total: u64) {
    match ty.class {
        Class::BYTE => return raw_bytes(out, address, total),
        Class::CHAR => return characters(out, address, total),
        _ => {}
    }
    let width = usize::from(ty.width);
    let shown = start_list(out, address, width, total).len() / width;
    (0..shown).for_each(|index| item(out, ty, address + index * width));
}

/// Gives the bytes of the items that must follow.
#[inline(always)]
fn start_list<'a>(out: &mut Encoder, address: usize, width: usize, total: u64) -> &'a [u8] {
    let shown = total.min(ITEMS_SHOWN.min(out.room() / LARGEST_ITEM) as u64) as usize;
    let bytes = peek::bytes(address, shown * width);
    match bytes {
        Some(_) => out.list(shown, total),
        None => out.address(address as u64),
    }
    bytes.unwrap_or_default()
}

/// Work sizes and offsets, which most launches have.
#[inline(always)]
fn sizes(out: &mut Encoder, address: usize, total: u64) {
    let mut bytes = start_list(out, address, size_of::<usize>(), total);
    while let Some((size, rest)) = bytes.split_first_chunk() {
        out.unsigned(usize::from_ne_bytes(*size) as u64);
        bytes = rest;
    }
}

/// Text in a buffer of `capacity` bytes.
#[inline(never)]
fn characters(out: &mut Encoder, address: usize, capacity: u64) {
    let limit = capacity.min(TEXT_SHOWN as u64) as usize;
    match peek::text(address, limit) {
        Some(text) if text.len() < limit => copy(out, text, text.len() as u64, TEXT_SHOWN),
        Some(text) => copy(out, text, capacity, TEXT_SHOWN),
        None => out.address(address as u64),
    }
}

#[inline(never)]
fn item(out: &mut Encoder, ty: Type, address: usize) {
    match ty.class {
        Class::STRUCT => structure(out, ty, address),
        _ => scalar(out, ty, read_word(address, ty.width).unwrap_or(0)),
    }
}

#[inline(never)]
fn structure(out: &mut Encoder, ty: Type, address: usize) {
    for field in SCHEMA.fields_of(ty) {
        let address = address + usize::from(field.length);
        match field.access {
            Access::VALUE => item(out, field.ty, address),
            _ => list(out, Type::CHAR, address, field.ty.width.into()),
        }
    }
}

fn type_named(name: u32) -> Option<Type> {
    SCHEMA
        .constant(Family::ENUMS, name)
        .map(|constant| constant.ty)
        .filter(|ty| ty.class != Class::VOID)
}

/// A query's answer, or a value that is set by name.
#[inline(never)]
fn named_value(out: &mut Encoder, name: u32, address: usize, size: u64) {
    let ty = type_named(name)
        .filter(|ty| ty.width != 0 && size.is_multiple_of(ty.width.into()))
        .unwrap_or(Type::BYTE);
    let count = size / u64::from(ty.width);
    out.typed(ty);
    if ty.class == Class::PROPERTY {
        return properties(out, ty, address, count as usize);
    }
    let kind = Kind(ty.family as u8);
    if ty.class == Class::HANDLE && (kind == kind::PLATFORM || kind == kind::DEVICE) {
        for found in peek::items::<usize>(address, count as usize).filter(|found| *found != 0) {
            objects::adopt(found, kind, 0);
        }
    }
    list(out, ty, address, count);
}

/// Each property of a list of at most `words` words: its key, its values' type, address and count.
fn walk_properties(
    ty: Type,
    mut address: usize,
    words: usize,
) -> impl Iterator<Item = (u32, Type, usize, usize)> {
    let width = usize::from(ty.width);
    let end = address.saturating_add(words.saturating_mul(width));
    let word_at = move |address| {
        (address < end)
            .then(|| read_word(address, ty.width))
            .flatten()
    };
    std::iter::from_fn(move || {
        let key = word_at(address).filter(|key| *key != 0)? as u32;
        let values = address + width;
        let is_plain =
            |ty: &Type| !matches!(ty.class, Class::CHAR | Class::STRUCT | Class::PROPERTY);
        let value_type = type_named(key).filter(is_plain).unwrap_or(Type {
            width: 1,
            ..Type::ENUM
        });
        word_at(values)?;
        let is_list = value_type.width == 0;
        let count = if is_list {
            (0..)
                .take_while(|index| word_at(values + index * width).unwrap_or(0) != 0)
                .count()
        } else {
            1
        };
        address = values + (count + usize::from(is_list)) * width;
        Some((
            key,
            Type {
                width: ty.width,
                ..value_type
            },
            values,
            count,
        ))
    })
}

#[inline(never)]
fn properties(out: &mut Encoder, ty: Type, address: usize, words: usize) {
    if words != 0 && read_word(address, ty.width).is_none() {
        return out.address(address as u64);
    }
    let total = walk_properties(ty, address, words).take(1000).count();
    let shown = total.min(ITEMS_SHOWN);
    out.list(shown, total as u64);
    for (key, ty, values, count) in walk_properties(ty, address, words).take(shown) {
        out.unsigned(key.into());
        out.typed(ty);
        list(out, ty, values, count as u64);
    }
}

fn source(out: &mut Encoder, strings: usize, count: usize, lengths: usize) {
    let (mut hasher, mut total, mut start) = (DefaultHasher::new(), 0, Vec::new());
    for piece in peek::sources(strings, count, lengths) {
        let Some(piece) = piece else {
            return out.address(strings as u64);
        };
        hasher.write(piece);
        total += piece.len() as u64;
        start.extend_from_slice(&piece[..piece.len().min(SOURCE_SHOWN - start.len())]);
    }
    out.list(1, 1);
    out.unsigned(hasher.finish());
    copy(out, &start, total, SOURCE_SHOWN);
}
