//! The driver's tables, and the ones that the program gets in their place.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::{GATES, table_functions};
use crate::abi::{Outcome, invoke};
use crate::api::{Arguments, Function, address, cl, clml, id};
use crate::driver::Route;
use crate::exports::entry;
use crate::host::peek;

/// A version whose layout is known, by its place in the manifest's list.
#[derive(Clone, Copy, PartialEq)]
pub struct Version(pub u8);

impl Version {
    /// Oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Version> {
        (0..clml::VERSION_COUNT as u8).map(Version)
    }

    pub fn numbered(number: [u32; 2]) -> Option<Version> {
        Version::all().find(|version| version.number() == number)
    }

    pub fn number(self) -> [u32; 2] {
        clml::VERSIONS[usize::from(self.0)]
    }

    pub fn slot(self, function: Function) -> Option<usize> {
        let slot = *clml::SLOTS[usize::from(self.0)].get(function.index() - clml::FIRST)?;
        (slot != clml::ABSENT).then_some(slot.into())
    }
}

#[repr(C)]
struct Table {
    number: [AtomicU32; 2],
    slots: [AtomicUsize; clml::COUNT],
}

static DRIVER_TABLES: [AtomicUsize; clml::VERSION_COUNT] = [const { AtomicUsize::new(0) }; _];
static OWN_TABLES: [Table; clml::VERSION_COUNT] = [const {
    Table {
        number: [const { AtomicU32::new(0) }; _],
        slots: [const { AtomicUsize::new(0) }; _],
    }
}; _];

/// One of the driver's tables.
#[derive(Clone, Copy)]
pub struct Interface {
    pub version: Version,
    table: usize,
}

impl Interface {
    /// Remembers what the driver gave for a version. `None` if it must be left as it is.
    pub fn adopt(version: Version, table: usize) -> Option<Interface> {
        let interface = Interface { version, table };
        // One early driver has a shorter table of another layout under this number.
        let is_early = version.number() == [1, 0] && interface.slot(9).is_none();
        if is_early || peek::read::<u32>(table).is_none() {
            return None;
        }
        // A version's entries can lead to only one table.
        let known =
            DRIVER_TABLES[usize::from(version.0)].compare_exchange(0, table, AcqRel, Acquire);
        (known.is_ok() || known == Err(table)).then_some(interface)
    }

    /// The table that serves a negotiated version: its own, or the older one that it is built over.
    #[inline(never)]
    pub fn serving(version: Version) -> Option<Interface> {
        (0..=version.0).rev().find_map(|index| {
            let (version, table) = (
                Version(index),
                DRIVER_TABLES[usize::from(index)].load(Acquire),
            );
            (table != 0).then_some(Interface { version, table })
        })
    }

    #[inline(never)]
    fn slot(self, index: usize) -> Option<usize> {
        let offset = std::mem::offset_of!(Table, slots) + index * size_of::<usize>();
        peek::read(self.table.wrapping_add(offset)).filter(|target| *target != 0)
    }

    #[inline(never)]
    pub fn function(self, function: Function) -> Option<usize> {
        self.slot(self.version.slot(function)?)
    }

    /// The two ways to create a tensor stand in for each other.
    ///
    /// # Safety
    /// The arguments are fit to be passed to the function.
    pub unsafe fn call(self, args: Arguments) -> Outcome {
        let (plain, with_usage) = (id::clCreateMLTensorQCOM, id::clCreateMLTensorWithUsageQCOM);
        let call = |function, words: &[u64]| {
            let target = self.function(function)?;
            // SAFETY: the slot holds that function, and the caller vouches for the arguments.
            Some(unsafe { invoke(target, Arguments::new(function, words)) })
        };
        let stand_in = || match *args.words() {
            [context, properties, descriptor, tensor] if args.function() == plain => {
                let usage = usage_of(descriptor as usize).into();
                call(
                    with_usage,
                    &[context, properties, descriptor, usage, tensor],
                )
            }
            [context, properties, descriptor, _, tensor] if args.function() == with_usage => {
                call(plain, &[context, properties, descriptor, tensor])
            }
            _ => None,
        };
        let outcome = call(args.function(), args.words()).or_else(stand_in);
        outcome.unwrap_or(Outcome::MISSING)
    }

    /// The table to give a program that asked for `version`: the driver's own if that will do.
    pub fn present_as(self, version: Version) -> usize {
        let is_observed = GATES
            .get()
            .is_some_and(|gates| table_functions().any(gates.is_watched));
        let is_bridged = version != self.version;
        if !is_observed && !is_bridged {
            return self.table;
        }
        let own = &OWN_TABLES[usize::from(version.0)];
        let drivers = peek::read(self.table).filter(|_| !is_bridged);
        for (own, part) in own.number.iter().zip(drivers.unwrap_or(version.number())) {
            own.store(part, Relaxed);
        }
        for function in table_functions() {
            let Some(slot) = version.slot(function) else {
                continue;
            };
            let target = match self.function(function) {
                Some(target) if !is_observed => target,
                None if !is_bridged => 0,
                _ => entry::address(Route::Table(version.0), function) as usize,
            };
            own.slots[slot].store(target, Relaxed);
        }
        address(own)
    }
}

fn usage_of(descriptor: usize) -> u32 {
    match TensorDescriptor::read(descriptor) {
        Some(tensor) if tensor.rank == cl::CL_TENSOR_DIMENSIONS_UNUSED_QCOM => {
            cl::CL_TENSOR_USAGE_UNUSED_QCOM
        }
        _ => cl::CL_TENSOR_USAGE_CNN_QCOM,
    }
}

/// The start of `cl_ml_tensor_desc_qcom`.
pub struct TensorDescriptor {
    pub channel_type: u32,
    pub layout: u32,
    /// N, C, H, W and D.
    pub shape: [u32; 5],
    pub rank: u32,
}

impl TensorDescriptor {
    pub fn read(address: usize) -> Option<TensorDescriptor> {
        let [channel_type, layout, shape @ .., rank] = peek::read::<[u32; 8]>(address)?;
        Some(TensorDescriptor {
            channel_type,
            layout,
            shape,
            rank,
        })
    }
}
