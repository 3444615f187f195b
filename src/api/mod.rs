//! What the manifest says about the OpenCL API.
//!
//! Handles, pointers and sizes are all `usize`, so that only the code which follows a pointer
//! needs `unsafe`.

mod arguments;

use clshim_format::schema::{Name, Parameter, Parameters, Type};

pub use arguments::{Arguments, address, address_mut};
pub use generated::*;

#[allow(
    dead_code,
    non_camel_case_types,
    non_upper_case_globals,
    unused_variables,
    clippy::all
)]
mod generated {
    use clshim_format::schema::{self, Class, Name, Schema, Type};

    use super::{Arguments, Enqueue, Facts, Function, Kind};

    include!(concat!(env!("OUT_DIR"), "/api.rs"));
}

/// A function of the manifest. Its constants are in [`id`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Function(u16);

/// A kind of object. Its constants are in [`kind`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(pub u8);

/// What the call path needs to know about a function. Masks have a bit for each parameter.
pub struct Facts {
    /// The 32-bit arguments.
    pub narrow: u32,
    /// The input handles and lists of handles.
    pub handles: u32,
    /// The parameters through which objects are created, found, retained or released.
    pub tracked: u32,
    pub outputs: u32,
    /// The outputs whose length the driver reports in another.
    pub counted: u32,
    pub extension: Name,
    /// The same function under its core or extension name, or else the function itself.
    pub twin: Function,
    #[cfg_attr(passes_words, allow(dead_code))]
    pub signature: u16,
    /// The OpenCL version that has it, such as 12. 0 for an extension's function.
    pub since: u8,
    /// The parameter whose handle, or first handle, picks the driver. Else `Parameter::NONE`.
    pub dispatch: u8,
    pub dispatches_on_properties: bool,
    /// The index of `errcode_ret`, or `Parameter::NONE`.
    pub errcode: u8,
    pub returns_status: bool,
    enqueue: Option<Enqueue>,
}

/// Where a function that enqueues a command takes what. Each is a parameter's index, or else
/// `Parameter::NONE`, whose argument reads as 0.
#[derive(Clone, Copy)]
pub struct Enqueue {
    /// None if it takes a list of queues, as `clEnqueueCommandBufferKHR` does.
    pub queue: u8,
    /// The flag that makes it wait for its command.
    pub blocking: u8,
    /// The wait list. Its length is the parameter before it.
    pub waits: u8,
    /// The pointer through which the command's event comes back.
    pub event: u8,
}

impl Enqueue {
    #[inline(always)]
    pub fn queue_of(self, args: Arguments) -> usize {
        args.raw(self.queue.into()) as usize
    }

    /// The wait list's address and length.
    #[inline(always)]
    pub fn waits_of(self, args: Arguments) -> (usize, usize) {
        let index = usize::from(self.waits);
        let length = args.raw(index.wrapping_sub(1)) as u32;
        (args.raw(index) as usize, length as usize)
    }

    #[inline(always)]
    pub fn event_of(self, args: Arguments) -> usize {
        args.raw(self.event.into()) as usize
    }
}

impl Function {
    pub fn all() -> impl Iterator<Item = Function> + Clone {
        (0..FUNCTION_COUNT as u16).map(Function)
    }

    pub fn named(name: &[u8]) -> Option<Function> {
        let place = BY_NAME.binary_search_by(|function| {
            let length = SCHEMA.functions[function.index()].name.length();
            (length.cmp(&name.len())).then_with(|| function.name().as_bytes().cmp(name))
        });
        BY_NAME.get(place.ok()?).copied()
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        // SAFETY: only this module makes functions, and all are in range.
        unsafe { std::hint::assert_unchecked((self.0 as usize) < FUNCTION_COUNT) };
        self.0 as usize
    }

    #[inline(always)]
    pub const fn number(self) -> u16 {
        self.0
    }

    /// The inverse of [`number`](Self::number).
    #[inline(always)]
    pub fn numbered(number: u16) -> Function {
        Function(number.min(FUNCTION_COUNT as u16 - 1))
    }

    pub fn name(self) -> &'static str {
        SCHEMA.name(SCHEMA.function(self.0).name)
    }

    #[inline(always)]
    pub fn facts(self) -> &'static Facts {
        &FACTS[self.index()]
    }

    #[inline(always)]
    pub fn parameters(self) -> Parameters<'static> {
        SCHEMA.parameters_of(self.0)
    }

    #[inline(always)]
    pub fn parameter(self, index: usize) -> Option<&'static Parameter> {
        self.parameters().nth(index)
    }

    #[inline(always)]
    pub fn result(self) -> Type {
        SCHEMA.function(self.0).result
    }

    /// Whether it gives the program a code, as its result or in `errcode_ret`.
    pub fn has_status(self) -> bool {
        self.facts().returns_status || self.facts().errcode != Parameter::NONE
    }

    /// `None` unless it enqueues a command.
    #[inline(always)]
    pub fn enqueue(self) -> Option<Enqueue> {
        self.facts().enqueue
    }

    /// The indices of its input handles and lists of handles.
    #[inline(always)]
    pub fn handle_inputs(self) -> impl Iterator<Item = usize> {
        bits(self.facts().handles)
    }

    /// Whether it is in an ICD's dispatch table, at its `index()`.
    #[inline(always)]
    pub fn has_slot(self) -> bool {
        self.index() < SLOT_COUNT
    }

    /// The extension that defines it. `None` for a core function.
    pub fn extension(self) -> Option<&'static str> {
        Some(SCHEMA.name(self.facts().extension)).filter(|name| !name.is_empty())
    }
}

impl Kind {
    /// The kind that a parameter of handles takes.
    #[inline(always)]
    pub fn of(parameter: &Parameter) -> Kind {
        Kind(parameter.ty.family as u8)
    }

    /// The error that the specification gives for a bad handle of this kind.
    pub fn invalid_code(self) -> i32 {
        INVALID_HANDLE_CODES[usize::from(self.0)]
    }
}

/// The positions of the bits that are set in a mask.
#[inline(always)]
pub fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// `CL_INVALID_VALUE`, or the number if it has no name.
pub fn status_name(status: i32) -> String {
    match SCHEMA.constant(clshim_format::schema::Family::ERRORS, status as u32) {
        Some(constant) => ["CL_", SCHEMA.name(constant.name)].concat(),
        None => status.to_string(),
    }
}
