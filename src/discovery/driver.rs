//! One platform of an ICD, or one full library, and where its functions are.

use std::ffi::{CString, c_char};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Library;
use super::library::is_own_code;
use crate::abi::{Calls, Outcome, Queries, invoke};
use crate::api::{Arguments, FUNCTION_COUNT, Function, SLOT_COUNT, address, cl, id};
use crate::host::{Once, peek};
use crate::os;

/// What a cl_khr_icd 2.0 driver has in place of `clGetPlatformIDs`. On 64-bit systems this is the
/// tag's lower half, which is odd and so as good as the whole: compilers align functions.
pub const ICD2_TAG: u32 = 0x434c_3331;

pub type PixelLoader = unsafe extern "C" fn(name: *const c_char) -> usize;

pub enum Protocol {
    Icd {
        platform: usize,
        /// The table that the platform's objects lead to.
        table: usize,
        /// Whether that table is the shim's, as cl_khr_icd 2.0 has it.
        is_version_2: bool,
    },
    Full,
    Pixel(PixelLoader),
}

pub struct Driver {
    pub library: &'static Library,
    pub protocol: Protocol,
    /// Each function's address once it was looked for, or `ABSENT`.
    functions: Box<[AtomicUsize]>,
    suffix: Once<Option<String>>,
}

const ABSENT: usize = 1;

/// The table that an ICD's object leads to, if it can be read.
pub fn dispatch_table(handle: usize) -> Option<usize> {
    let table = peek::read(handle)?;
    match peek::read::<u32>(table)? {
        ICD2_TAG => peek::read(handle + size_of::<usize>()),
        _ => Some(table),
    }
}

fn raw_slot(table: usize, index: usize) -> Option<usize> {
    peek::read(table.checked_add(index * size_of::<usize>())?)
}

/// A function from a table that the shim did not load, such as another loader's driver's.
pub fn slot_of(table: usize, function: Function) -> Option<usize> {
    let slot = raw_slot(table, function.index()).filter(|_| function.has_slot())?;
    os::code_module(slot)
        .filter(|module| module.id != os::own_module())
        .map(|_| slot)
}

impl Driver {
    pub fn new(library: &'static Library, protocol: Protocol) -> Driver {
        let functions = (0..FUNCTION_COUNT).map(|_| AtomicUsize::new(0)).collect();
        Driver {
            library,
            protocol,
            functions,
            suffix: Once::new(),
        }
    }

    /// Whether a function's name ends in this ICD's vendor suffix.
    pub fn has_suffix_of(&self, name: &[u8]) -> bool {
        let ask = || {
            let platform = [self.icd()?.0];
            let query = self.ask(
                id::clGetPlatformInfo,
                &platform,
                cl::CL_PLATFORM_ICD_SUFFIX_KHR,
            );
            query.text()
        };
        let suffix = self.suffix.get_or_make(ask).and_then(Option::as_ref);
        suffix.is_some_and(|suffix| name.ends_with(suffix.as_bytes()))
    }

    /// The platform's handle and table, for an ICD.
    pub fn icd(&self) -> Option<(usize, usize)> {
        match self.protocol {
            Protocol::Icd {
                platform, table, ..
            } => Some((platform, table)),
            _ => None,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self.protocol {
            Protocol::Icd {
                is_version_2: false,
                ..
            } => "an ICD",
            Protocol::Icd {
                is_version_2: true, ..
            } => "an ICD (cl_khr_icd 2.0)",
            Protocol::Full => "a full library",
            Protocol::Pixel(_) => "a Pixel-style library",
        }
    }

    pub fn is_icd_2(&self) -> bool {
        matches!(
            self.protocol,
            Protocol::Icd {
                is_version_2: true,
                ..
            }
        )
    }

    /// The driver's own code for the function, under either of its names.
    #[inline]
    pub fn function(&self, function: Function) -> Option<usize> {
        match self.functions[function.index()].load(Relaxed) {
            0 => self.resolve(function),
            ABSENT => None,
            address => Some(address),
        }
    }

    /// Whether a jump through an object's table reaches [`Self::function`].
    pub fn has_sound_slot(&self, function: Function) -> bool {
        let slot = self
            .icd()
            .and_then(|(_, table)| raw_slot(table, function.index()));
        slot.is_some() && slot == self.function(function)
    }

    #[cold]
    fn resolve(&self, function: Function) -> Option<usize> {
        let names = [function, function.facts().twin];
        let found = names
            .into_iter()
            .find_map(|name| self.offered(name).or_else(|| self.looked_up(name)));
        self.functions[function.index()].store(found.unwrap_or(ABSENT), Relaxed);
        found
    }

    fn offered(&self, function: Function) -> Option<usize> {
        let exported = || self.library.symbol(function.name());
        match self.protocol {
            // Its slot is never called: it may hold the tag, or be another loader's function.
            Protocol::Icd { .. } if function == id::clGetExtensionFunctionAddress => exported(),
            Protocol::Icd { table, .. } if function.has_slot() => self.slot(table, function),
            Protocol::Icd { .. } => None,
            Protocol::Full => exported(),
            Protocol::Pixel(load) => {
                let name = CString::new(function.name()).ok()?;
                // SAFETY: the protocol takes any name.
                let address = unsafe { load(name.as_ptr()) };
                (address != 0 && !is_own_code(address))
                    .then_some(address)
                    .or_else(exported)
            }
        }
    }

    fn slot(&self, table: usize, function: Function) -> Option<usize> {
        let slot = raw_slot(table, function.index()).filter(|slot| *slot != 0)?;
        let module = os::code_module(slot).map(|module| module.id);
        if module == Some(os::own_module()) {
            // The driver named its own export, and the dynamic linker bound that to the shim's.
            return self.library.symbol(function.name());
        }
        (self.is_icd_2() || self.table_reaches(table, function)).then_some(slot)
    }

    /// A table has no length. It may end with the platform's version, or go on: NVIDIA's had 2.0
    /// functions while it reported 1.2. Past the version, only an unbroken run of code counts.
    fn table_reaches(&self, table: usize, function: Function) -> bool {
        let (Some((platform, _)), true) = (
            self.icd(),
            function.index() > id::clEnqueueReleaseGLObjects.index(),
        ) else {
            return true;
        };
        let version = self
            .ask(id::clGetPlatformInfo, &[platform], cl::CL_PLATFORM_VERSION)
            .version();
        let is_promised = |index: &usize| {
            (1..=version.unwrap_or(10)).contains(&Function::numbered(*index as u16).facts().since)
        };
        let promised = (0..SLOT_COUNT).rfind(is_promised).unwrap_or(0);
        (promised + 1..=function.index()).all(|index| {
            raw_slot(table, index).is_some_and(|slot| slot == 0 || os::code_module(slot).is_some())
        })
    }

    fn looked_up(&self, function: Function) -> Option<usize> {
        function.extension()?;
        let name = CString::new(function.name()).ok()?;
        let platforms = match self.icd() {
            Some((platform, _)) => vec![platform],
            None => self.platforms().unwrap_or_default(),
        };
        let mut answers = platforms
            .into_iter()
            .chain([0])
            .map(|platform| self.look_up(platform, address(&*name)));
        let found = answers.find(|address| *address != 0 && !is_own_code(*address));
        // An ICD may also name its own export here, which is then bound to the shim's.
        found.or_else(|| self.icd().and(self.library.symbol(function.name())))
    }

    /// The driver's answer to a request for the extension function `name`, or 0.
    /// With a `platform` of 0, by the OpenCL 1.0 function.
    pub fn look_up(&self, platform: usize, name: usize) -> usize {
        // SAFETY: the platform is the driver's, and the name is text.
        unsafe {
            let for_platform = match platform {
                0 => Outcome::MISSING,
                _ => self.clGetExtensionFunctionAddressForPlatform(platform, name),
            };
            for_platform
                .if_missing(|| self.clGetExtensionFunctionAddress(name))
                .value
        }
    }
}

/// Calls what the driver has, with no equivalents.
impl Calls for Driver {
    unsafe fn call(&self, args: Arguments) -> Outcome {
        // SAFETY: it is that function; the caller vouches for the arguments.
        self.function(args.function())
            .map_or(Outcome::MISSING, |target| unsafe { invoke(target, args) })
    }
}
