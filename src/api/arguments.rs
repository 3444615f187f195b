//! The arguments of one call, whatever its function.

use std::marker::PhantomData;

use clshim_format::schema::Parameter;

use super::{ARITIES, Function, MOST_PARAMETERS};

/// `args::clFinish::of(arguments)` gives them names and types. It is two words, so that it is passed
/// in registers.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    function: Function,
    /// A word for each of the function's parameters.
    words: *const u64,
    lifetime: PhantomData<&'a [u64]>,
}

impl<'a> Arguments<'a> {
    /// Words past the function's last parameter are ignored.
    #[inline(always)]
    pub fn new(function: Function, words: &'a [u64]) -> Self {
        Arguments {
            function,
            words: words[..ARITIES[function.index()].into()].as_ptr(),
            lifetime: PhantomData,
        }
    }

    #[inline(always)]
    pub fn function(self) -> Function {
        self.function
    }

    /// The upper half of a 32-bit argument is whatever the caller's register held.
    #[inline(always)]
    pub fn words(self) -> &'a [u64] {
        // SAFETY: `new` took a slice of this length.
        unsafe { std::slice::from_raw_parts(self.words, ARITIES[self.function.index()].into()) }
    }

    /// For a caller that casts it to the parameter's type. 0 if there is no such parameter.
    #[inline(always)]
    pub fn raw(self, index: usize) -> u64 {
        self.words().get(index).copied().unwrap_or(0)
    }

    /// The argument, zero-extended. 0 if there is no such parameter.
    #[inline(always)]
    pub fn get(self, index: usize) -> u64 {
        let is_narrow = self.function.facts().narrow >> (index % 32) & 1 != 0;
        self.raw(index) & if is_narrow { u32::MAX.into() } else { u64::MAX }
    }

    /// Whether it is an enqueue that was asked to wait for its command.
    #[inline(always)]
    pub fn is_blocking(self) -> bool {
        let enqueue = self.function.enqueue();
        enqueue.is_some_and(|enqueue| self.raw(enqueue.blocking.into()) as u32 != 0)
    }

    /// How many items the program says that a parameter points at.
    #[inline(always)]
    pub fn length_of(self, parameter: &Parameter) -> u64 {
        match parameter.length.checked_sub(Parameter::FIXED) {
            Some(fixed) => fixed.into(),
            None => self.get(parameter.length.into()),
        }
    }

    /// The words, with each `(index, value)` changed.
    #[inline(never)]
    pub fn changed(self, changes: &[(usize, u64)]) -> [u64; MOST_PARAMETERS] {
        let mut copy = [0; MOST_PARAMETERS];
        copy[..self.words().len()].copy_from_slice(self.words());
        for &(index, value) in changes {
            copy[index] = value;
        }
        copy
    }

    /// Runs `then` on a changed copy.
    #[inline(always)]
    pub fn with<R>(self, changes: &[(usize, u64)], then: impl FnOnce(Arguments) -> R) -> R {
        then(Arguments::new(self.function, &self.changed(changes)))
    }
}

/// The argument by which a driver reads `value`.
#[inline(always)]
pub fn address<T: ?Sized>(value: &T) -> usize {
    std::ptr::from_ref(value).expose_provenance()
}

/// The argument by which a driver writes `value`.
#[inline(always)]
pub fn address_mut<T: ?Sized>(value: &mut T) -> usize {
    std::ptr::from_mut(value).expose_provenance()
}
