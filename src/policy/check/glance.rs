//! The quick test that nearly every call passes: each of its handles is held, and of the right kind.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::Access;

use crate::api::{Arguments, FUNCTION_COUNT, Function, Kind};
use crate::host::peek;
use crate::objects::{self, Object};

/// Sixteen bits for each of a function's inputs: its index, its kind and these flags.
static PLANS: [AtomicU64; FUNCTION_COUNT] = [const { AtomicU64::new(0) }; _];
const KIND_SHIFT: u32 = 8;
const INDEX: u64 = 0x1f;
const IS_PRESENT: u64 = 1 << 5;
/// Its length is the parameter before it.
const IS_LIST: u64 = 1 << 6;
/// The function's inputs don't fit in a plan.
const NEVER_PASSES: u64 = u64::MAX;

pub fn prepare(function: Function) {
    let (mut plan, mut shift) = (0, 0);
    for index in function.handle_inputs() {
        let parameter = function.parameter(index).copied().unwrap_or_default();
        let is_list = parameter.access != Access::VALUE;
        if shift == u64::BITS || is_list && usize::from(parameter.length) + 1 != index {
            plan = NEVER_PASSES;
            break;
        }
        let flags = IS_PRESENT | if is_list { IS_LIST } else { 0 };
        plan |= (u64::from(Kind::of(&parameter).0) << KIND_SHIFT | flags | index as u64) << shift;
        shift += u16::BITS;
    }
    PLANS[function.index()].store(plan, Relaxed);
}

#[inline(always)]
fn held(handle: usize, kind: Kind) -> Option<&'static Object> {
    objects::glance(handle).filter(|object| object.kind() == kind && object.is_held())
}

/// If the call passes, its last object that is not in a list. Otherwise it needs a closer look.
#[inline(always)]
pub fn at(args: Arguments) -> Option<&'static Object> {
    let (mut plan, mut last) = (PLANS[args.function().index()].load(Relaxed), None);
    while plan != 0 {
        let (index, kind) = ((plan & INDEX) as usize, Kind((plan >> KIND_SHIFT) as u8));
        // `NEVER_PASSES` has an index that no function has.
        let word = *args.words().get(index)? as usize;
        if word != 0 && plan & IS_LIST == 0 {
            last = Some(held(word, kind)?);
        } else if word != 0 {
            at_list(word, args.raw(index - 1) as u32, kind)?;
        }
        plan >>= u16::BITS;
    }
    last
}

#[inline(never)]
fn at_list(list: usize, length: u32, kind: Kind) -> Option<()> {
    let bytes = peek::bytes(list, (length as usize).checked_mul(size_of::<usize>())?)?;
    for handle in bytes.as_chunks().0 {
        held(usize::from_ne_bytes(*handle), kind)?;
    }
    Some(())
}
