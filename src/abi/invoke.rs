//! The one place where the shim calls a driver's function.

use clshim_format::schema::{Class, Parameter};

use super::{Outcome, Source};
use crate::api::{Arguments, address_mut};
use crate::host::peek;

/// # Safety
/// `target` is an implementation of the function, and `args` are fit to be passed to it.
#[inline(always)]
pub unsafe fn invoke(target: usize, args: Arguments) -> Outcome {
    // SAFETY: by this function's contract.
    unsafe {
        match args.function().facts().returns_status {
            true => Outcome::new(call(target, args) as i32, Source::Driver),
            false => invoke_for_value(target, args),
        }
    }
}

#[inline(never)]
unsafe fn invoke_for_value(target: usize, args: Arguments) -> Outcome {
    let errcode = args.function().facts().errcode;
    let theirs = args.raw(errcode.into()) as usize;
    let mut status = 0;
    // SAFETY: by `invoke`'s contract. Every such function takes any `errcode_ret`.
    let mut value = unsafe {
        match theirs == 0 && errcode != Parameter::NONE {
            true => args.with(
                &[(errcode.into(), address_mut(&mut status) as u64)],
                |args| call(target, args),
            ),
            false => call(target, args),
        }
    };
    if args.function().result().class == Class::VOID {
        value = 0;
    }
    let status = peek::read(theirs).unwrap_or(status);
    Outcome::new(status, Source::Driver).with_value(value as usize)
}

#[cfg(passes_words)]
macro_rules! define_call {
    ($([$($name:ident)*])*) => {
        /// A word passes any integer or pointer, so only the count of arguments matters.
        #[inline(never)]
        unsafe fn call(target: usize, args: Arguments) -> u64 {
            match *args.words() {
                // SAFETY: by `invoke`'s contract.
                $([$($name),*] => unsafe {
                    let target: unsafe extern "C" fn($($name: u64),*) -> u64 = std::mem::transmute(target);
                    target($($name),*)
                })*
                _ => unreachable!(),
            }
        }
    };
}
#[cfg(passes_words)]
super::for_each_arity!(define_call);

#[cfg(not(passes_words))]
use typed::call;

#[cfg(not(passes_words))]
#[allow(unused_mut, unused_variables, clippy::all)]
mod typed {
    use crate::api::Arguments;

    pub unsafe fn call(target: usize, args: Arguments) -> u64 {
        // SAFETY: by `invoke`'s contract.
        unsafe { by_signature(args.function().facts().signature, target, args.words()) }
    }

    macro_rules! invocation {
        ($target:ident, $words:ident, $abi:literal ($($name:ident: $ty:ty),*) -> $returns:tt) => {{
            let mut words = $words.iter().copied();
            // SAFETY: by `invoke`'s contract.
            let returned = unsafe {
                let target: unsafe extern $abi fn($($ty),*) -> $returns = std::mem::transmute($target);
                target($(words.next().unwrap_or(0) as $ty),*)
            };
            invocation!(returned as $returns)
        }};
        ($returned:ident as ()) => { 0 };
        ($returned:ident as $returns:tt) => { $returned as u64 };
    }

    include!(concat!(env!("OUT_DIR"), "/invoke.rs"));
}
