//! A byte for each parameter that says how to capture it, which is quicker than the schema.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::{Access, Class, Parameter};

use crate::api::{FUNCTION_COUNT, Function, MOST_PARAMETERS};

static PLANS: [[AtomicU8; MOST_PARAMETERS]; FUNCTION_COUNT] =
    [const { [const { AtomicU8::new(GENERAL) }; _] }; _];

/// By the schema, which serves any parameter.
const GENERAL: u8 = 0;
pub const OUTPUT: u8 = 1;
pub const NARROW_NUMBER: u8 = 2;
pub const NUMBER: u8 = 3;
pub const HANDLE: u8 = 4;
pub const ADDRESS: u8 = 5;
pub const POINTER: u8 = 6;
/// These two have the index of their length above the step.
pub const KERNEL_ARGUMENT: u8 = 7;
pub const SIZES: u8 = 8;

const STEP_BITS: u8 = 4;

fn step_of(parameter: &Parameter) -> u8 {
    let ty = parameter.ty;
    let is_number = matches!(ty.class, Class::UNSIGNED | Class::ENUM | Class::FLAGS);
    let is_size = ty.class == Class::UNSIGNED && usize::from(ty.width) == size_of::<usize>();
    let with_length = |step: u8| match parameter.length.checked_mul(1 << STEP_BITS) {
        Some(length) => step | length,
        None => POINTER,
    };
    match (parameter.access, ty.class) {
        (Access::VALUE, _) if is_number && ty.width == 4 => NARROW_NUMBER,
        (Access::VALUE, _) if is_number => NUMBER,
        (Access::VALUE, Class::HANDLE) => HANDLE,
        (Access::VALUE, Class::ADDRESS) => ADDRESS,
        (Access::VALUE, _) => GENERAL,
        (Access::KERNEL_ARGUMENT, _) => with_length(KERNEL_ARGUMENT),
        (Access::ARRAY, _) if is_size => with_length(SIZES),
        (access, _) if access.is_input() => POINTER,
        _ => OUTPUT,
    }
}

/// Until this is called, every step is the general one.
pub fn prepare() {
    for function in Function::all() {
        for (parameter, step) in function.parameters().zip(&PLANS[function.index()]) {
            step.store(step_of(parameter), Relaxed);
        }
    }
}

#[inline(always)]
pub fn of(function: Function) -> &'static [AtomicU8] {
    &PLANS[function.index()]
}

/// A parameter's step, and the index of its length.
#[inline(always)]
pub fn step(entry: &AtomicU8) -> (u8, usize) {
    let byte = entry.load(Relaxed);
    (byte % (1 << STEP_BITS), usize::from(byte >> STEP_BITS))
}
