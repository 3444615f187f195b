//! Captures a call's values, as the manifest describes them.

use std::hash::{DefaultHasher, Hasher};

use clshim_format::Encoder;
use clshim_format::schema::{Access, Class, Family, Parameter, Type};

use crate::abi::Outcome;
use crate::api::{Arguments, Kind, SCHEMA, cl, kind};
use crate::host::peek;
use crate::objects;

const ITEMS_SHOWN: usize = 16;
const TEXT_SHOWN: usize = 1000;
const BYTES_SHOWN: usize = 256;
const SOURCE_SHOWN: usize = 80;
/// No item of a list takes more room.
const LARGEST_ITEM: usize = 128;

#[inline(never)]
pub fn inputs(out: &mut Encoder, args: Arguments) {
    for (parameter, &word) in args.function.parameters().zip(args.words()) {
        let (ty, address) = (parameter.ty, word as usize);
        match parameter.access {
            Access::VALUE if ty.width == 4 => scalar(out, ty, word & u64::from(u32::MAX)),
            Access::VALUE => scalar(out, ty, word),
            Access(8..) => {}
            _ if address == 0 => out.address(0),
            Access::ARRAY if ty.class == Class::PROPERTY => {
                properties(out, ty, address, usize::MAX)
            }
            Access::ARRAY => list(out, ty, address, args.length_of(parameter)),
            Access::KERNEL_ARGUMENT => kernel_argument(out, address, args.length_of(parameter)),
            _ => unusual_input(out, args, parameter, address),
        }
    }
}

#[inline(never)]
fn unusual_input(out: &mut Encoder, args: Arguments, parameter: &Parameter, address: usize) {
    let (length, partner) = (
        args.length_of(parameter),
        args.get(parameter.partner.into()),
    );
    match parameter.access {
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
    out.status(outcome.status, driver_status);
    if !args.function.facts().returns_status {
        result(out, args, outcome);
    }
    if driver_status == cl::CL_SUCCESS && args.function.facts().outputs != 0 {
        outputs(out, args);
    }
}

#[inline(never)]
fn result(out: &mut Encoder, args: Arguments, outcome: Outcome) {
    let ty = SCHEMA.function(args.function.0).result;
    if ty.class != Class::VOID {
        scalar(out, ty, outcome.value as u64);
    }
}

#[inline(never)]
fn outputs(out: &mut Encoder, args: Arguments) {
    for index in crate::api::bits(args.function.facts().outputs) {
        let (address, Some(parameter)) = (args.raw(index) as usize, args.function.parameter(index))
        else {
            continue;
        };
        match parameter.access {
            _ if address == 0 => out.address(0),
            Access::ANSWER => {
                let name = args.get(parameter.partner.into()) as u32;
                named_value(out, name, address, written(args, index, parameter));
            }
            _ => list(out, parameter.ty, address, written(args, index, parameter)),
        }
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
    args.function
        .parameter(counter)
        .and_then(count)
        .map_or(capacity, |count| count.min(capacity))
}

/// The count that the program didn't ask for, without which an output's length is unknown.
#[inline(always)]
pub fn unwanted_count(args: Arguments) -> Option<usize> {
    crate::api::bits(args.function.facts().counted).find_map(|index| {
        let counter = count_parameter(index, args.function.parameter(index)?);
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

#[inline(always)]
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
    let Some(bytes) = peek::bytes(address, size.min(BYTES_SHOWN as u64) as usize) else {
        return out.address(address as u64);
    };
    match bytes
        .try_into()
        .ok()
        .map(usize::from_ne_bytes)
        .and_then(objects::find)
    {
        Some(object) => out.pointer_to_handle(object.name()),
        None => copy(out, bytes, size, BYTES_SHOWN),
    }
}

#[inline(never)]
fn list(out: &mut Encoder, ty: Type, address: usize, total: u64) {
    let (width, most) = match ty.class {
        Class::CHAR => (1, TEXT_SHOWN),
        Class::BYTE => (1, BYTES_SHOWN),
        _ => (ty.width.into(), ITEMS_SHOWN.min(out.room() / LARGEST_ITEM)),
    };
    let shown = total.min(most as u64) as usize;
    let Some(bytes) = peek::bytes(address, shown * width) else {
        return out.address(address as u64);
    };
    if width == 1 {
        let end = if ty.class == Class::CHAR {
            peek::text(address, shown).map(<[u8]>::len)
        } else {
            None
        };
        let text = end
            .filter(|end| *end < shown)
            .map(|end| (&bytes[..end], end as u64));
        let (bytes, total) = text.unwrap_or((bytes, total));
        return copy(out, bytes, total, most);
    }
    out.list(shown, total);
    for index in 0..shown {
        item(out, ty, address + index * width);
    }
}

#[inline(always)]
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
