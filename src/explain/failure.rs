//! A failed call, and its arguments.

use std::any::Any;
use std::cell::{Cell, RefCell};

use clshim_format::schema::{Access, Parameter};

use super::text::has_part;
use crate::abi::{Outcome, Source};
use crate::api::{Arguments, Function, Kind, SCHEMA, cl, kind};
use crate::driver::Route;
use crate::host::peek;
use crate::objects::{self, Object, Standing};

/// Handles, pointers and sizes are all `u64` here.
pub struct Failure<'a> {
    pub args: Arguments<'a>,
    pub route: Route,
    pub source: Source,
    /// The driver's code, before `CLSHIM_ERROR_MAP`.
    pub status: i32,
    /// The object that the call returned in spite of failing, or 0.
    pub returned: u64,
    /// The findings about a build that called back before its call returned.
    pub from_callback: &'a [u8],
    pub has_cause: Cell<bool>,
    /// Whether the program only asked what the driver has.
    pub is_probe: Cell<bool>,
    pub findings: RefCell<Vec<u8>>,
    /// The texts that the next template takes.
    pub texts: RefCell<Vec<Vec<u8>>>,
    kept: RefCell<Vec<Box<dyn Any>>>,
}

/// The most items of a program's array that are examined.
const MOST_ITEMS: u64 = 1 << 16;

impl<'a> Failure<'a> {
    #[inline(never)]
    pub fn new(args: Arguments<'a>, route: Route, outcome: Outcome) -> Self {
        Failure {
            args,
            route,
            source: outcome.source(),
            status: outcome.status(),
            returned: outcome.value as u64,
            from_callback: &[],
            has_cause: Cell::new(false),
            is_probe: Cell::new(false),
            findings: RefCell::default(),
            texts: RefCell::default(),
            kept: RefCell::default(),
        }
    }

    /// Gives the items the failure's lifetime. Diagnoses then own nothing, and need no code to
    /// clean up.
    #[inline(never)]
    pub fn keep<T: 'static>(&self, items: Vec<T>) -> &[T] {
        let (first, count) = (items.as_ptr(), items.len());
        self.kept.borrow_mut().push(Box::new(items));
        // SAFETY: moving a vector leaves its items in place, and `kept` only grows.
        unsafe { std::slice::from_raw_parts(first, count) }
    }

    pub fn function(&self) -> Function {
        self.args.function()
    }

    /// Whether the function's name has this part.
    #[inline(never)]
    pub fn is_any(&self, part: &str) -> bool {
        has_part(self.function().name().as_bytes(), part)
    }

    /// The parameter whose name is `prefix` and `name` together, and its index.
    #[inline(never)]
    pub fn parameter(&self, prefix: &str, name: &str) -> Option<(usize, &'static Parameter)> {
        let mut parameters = self.function().parameters().enumerate();
        parameters.find(|(_, found)| SCHEMA.name(found.name).strip_prefix(prefix) == Some(name))
    }

    #[inline(never)]
    pub fn has(&self, name: &str) -> bool {
        self.parameter("", name).is_some()
    }

    /// The argument of this name. 0 if there is none.
    #[inline(never)]
    pub fn get(&self, name: &str) -> u64 {
        self.get_prefixed("", name)
    }

    #[inline(never)]
    pub fn get_prefixed(&self, prefix: &str, name: &str) -> u64 {
        let found = self.parameter(prefix, name);
        found.map_or(0, |(index, _)| self.args.get(index))
    }

    /// The argument of this name if it is an object that is safe to ask about, or else 0.
    #[inline(never)]
    pub fn object(&self, name: &str) -> u64 {
        let found = self.parameter("", name);
        found.map_or(0, |(index, found)| {
            held(self.args.get(index), Kind::of(found))
        })
    }

    /// The argument of this name, which is a C string. Empty if it can't be read.
    #[inline(never)]
    pub fn string(&self, name: &str) -> &[u8] {
        peek::text(self.get(name) as usize, 1 << 20).unwrap_or_default()
    }

    /// The program's array of sizes or handles, as far as it can be read.
    #[inline(never)]
    pub fn array(&self, address: u64, count: u64) -> &[u64] {
        let mut items = Vec::new();
        for item in peek::items::<usize>(address as usize, count.min(MOST_ITEMS) as usize) {
            items.push(item as u64);
        }
        self.keep(items)
    }

    /// The handles of an input that is one handle or a list of them.
    #[inline(never)]
    pub fn handles(&self, index: usize) -> (&'static Parameter, &[u64]) {
        let parameter = self.function().parameter(index).expect("no such parameter");
        let handles = match parameter.access == Access::VALUE {
            true => &self.args.words()[index..=index],
            false => self.array(self.args.get(index), self.args.length_of(parameter)),
        };
        (parameter, handles)
    }

    /// The first of the call's objects that belongs to a context says which.
    #[inline(never)]
    pub fn context(&self) -> u64 {
        for index in self.function().handle_inputs() {
            let (parameter, handles) = self.handles(index);
            let first = handles.first().copied().unwrap_or(0);
            match self.context_of(first, Kind::of(parameter)) {
                0 => {}
                context => return context,
            }
        }
        0
    }

    /// The devices that the call concerns: its queue's, the one it names, or its context's.
    #[inline(never)]
    pub fn devices(&self) -> &[u64] {
        let of_queue = self.list(self.object("command_queue"), 0, cl::CL_QUEUE_DEVICE);
        match self.parameter("", "device") {
            _ if !of_queue.is_empty() => of_queue,
            Some((index, _)) if held(self.args.get(index), kind::DEVICE) != 0 => {
                self.handles(index).1
            }
            _ => self.list(self.context(), 0, cl::CL_CONTEXT_DEVICES),
        }
    }

    /// The first of [`Failure::devices`], or 0.
    #[inline(never)]
    pub fn device(&self) -> u64 {
        self.devices().first().copied().unwrap_or(0)
    }
}

/// The handle if the program holds such an object, or else 0. Only then is it sure to be alive.
#[inline(never)]
pub fn held(handle: u64, kind: Kind) -> u64 {
    let is_sure = |object: &Object| object.is_held() || object.standing() == Standing::PERMANENT;
    match find(handle).is_some_and(|object| object.kind() == kind && is_sure(object)) {
        true => handle,
        false => 0,
    }
}

#[inline(never)]
pub fn find(handle: u64) -> Option<&'static Object> {
    objects::search(handle as usize)
}
