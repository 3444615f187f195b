//! The OpenCL calls of a probe. Each is announced first, so that the doctor knows where a driver stopped.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use libloading::Library;

use super::findings::{Failure, FailureKind};
use super::probe::Message;

pub type Result<T> = std::result::Result<T, Failure>;

/// An object of the driver's, or null. Only this module makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

impl Handle {
    pub fn address(self) -> usize {
        self.0.addr()
    }
}

const NONE: Handle = Handle(null_mut());

const CL_DEVICE_NOT_FOUND: i32 = -1;
const CL_PLATFORM_NOT_FOUND_KHR: i32 = -1001;
const CL_DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
const CL_CONTEXT_PLATFORM: usize = 0x1084;
const CL_PROGRAM_BUILD_LOG: u32 = 0x1183;
const CL_MEM_COPY_HOST_PTR: u64 = 1 << 5;

/// No real list or text is longer; a broken driver's count may be.
const LONGEST: usize = 1 << 20;

pub struct OpenCl(&'static Library);

/// Calls an export. The types of the arguments and of the result are its prototype.
macro_rules! call {
    ($cl:expr, $name:ident($($argument:expr => $kind:ty),*) -> $returns:ty) => {{
        let function = $cl.function::<unsafe extern "system" fn($($kind),*) -> $returns>(stringify!($name))?;
        function($($argument),*)
    }};
}

/// Calls an export that returns a status.
macro_rules! check {
    ($cl:expr, $name:ident($($arguments:tt)*)) => {
        succeeded(stringify!($name), call!($cl, $name($($arguments)*) -> i32))
    };
}

/// Calls an export that returns an object. Its last parameter, `errcode_ret`, is left out.
macro_rules! create {
    ($cl:expr, $name:ident($($arguments:tt)*)) => {{
        let mut status = 0;
        let object = call!($cl, $name($($arguments)*, &mut status => *mut i32) -> Handle);
        succeeded(stringify!($name), status).map(|()| object)
    }};
}

fn succeeded(function: &str, status: i32) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(failed(format!(
            "{function} returned {}",
            error_name(status)
        ))),
    }
}

fn error_name(status: i32) -> String {
    const NAMES: &[(i32, &str)] = &include!(concat!(env!("OUT_DIR"), "/errors.rs"));
    match NAMES.iter().find(|(code, _)| *code == status) {
        Some((_, name)) => format!("{name} ({status})"),
        None => status.to_string(),
    }
}

pub fn failed(reason: impl Into<String>) -> Failure {
    Failure::new(FailureKind::Failed, reason)
}

/// Counts, then lists. `query` gets a capacity, a buffer of that many items or null, and where to count.
fn list<T: Clone>(
    blank: T,
    mut query: impl FnMut(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    let mut count = 0;
    query(0, null_mut(), &mut count)?;
    let mut items = vec![blank; LONGEST.min(count as usize)];
    if !items.is_empty() {
        query(items.len() as u32, items.as_mut_ptr(), null_mut())?;
    }
    Ok(items)
}

/// The same for the bytes of an info query.
fn info(mut query: impl FnMut(usize, *mut u8, *mut usize) -> Result<()>) -> Result<Vec<u8>> {
    let mut size = 0;
    query(0, null_mut(), &mut size)?;
    let mut bytes = vec![0; LONGEST.min(size)];
    query(bytes.len(), bytes.as_mut_ptr(), null_mut())?;
    Ok(bytes)
}

pub fn text(bytes: Vec<u8>) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().to_owned()
}

impl OpenCl {
    pub fn open(library: &Path) -> Result<Self> {
        // SAFETY: the library is the shim, which does nothing when it is loaded.
        let opened = unsafe { open_globally(library) };
        let opened = opened.map_err(|error| failed(format!("{:#}", anyhow::Error::from(error))))?;
        Ok(Self(Box::leak(Box::new(opened))))
    }

    /// # Safety
    /// `F` is the function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        Message::Calling(name.into()).send();
        // SAFETY: the caller gives the type, and the library is never closed.
        let found = unsafe { self.0.get::<F>(name) };
        found
            .map(|function| *function)
            .map_err(|_| failed(format!("the library lacks {name}")))
    }

    pub fn platforms(&self) -> Result<Vec<Handle>> {
        // SAFETY: the prototype is the specification's, and `list` gives pointers that fit the capacity.
        list(NONE, |capacity, items, count| unsafe {
            match call!(self, clGetPlatformIDs(capacity => u32, items => *mut Handle, count => *mut u32) -> i32)
            {
                CL_PLATFORM_NOT_FOUND_KHR => Ok(()),
                status => succeeded("clGetPlatformIDs", status),
            }
        })
    }

    pub fn devices(&self, platform: Handle) -> Result<Vec<Handle>> {
        // SAFETY: as for `platforms`.
        list(NONE, |capacity, items, count| unsafe {
            match call!(self, clGetDeviceIDs(
                platform => Handle, CL_DEVICE_TYPE_ALL => u64, capacity => u32, items => *mut Handle, count => *mut u32
            ) -> i32)
            {
                CL_DEVICE_NOT_FOUND => Ok(()),
                status => succeeded("clGetDeviceIDs", status),
            }
        })
    }

    pub fn platform_info(&self, platform: Handle, name: u32) -> Result<Vec<u8>> {
        // SAFETY: the prototype is the specification's, and `info` gives pointers that fit the size.
        info(|size, value, size_ret| unsafe {
            check!(self, clGetPlatformInfo(
                platform => Handle, name => u32, size => usize, value => *mut u8, size_ret => *mut usize
            ))
        })
    }

    pub fn device_info(&self, device: Handle, name: u32) -> Result<Vec<u8>> {
        // SAFETY: as for `platform_info`.
        info(|size, value, size_ret| unsafe {
            check!(self, clGetDeviceInfo(
                device => Handle, name => u32, size => usize, value => *mut u8, size_ret => *mut usize
            ))
        })
    }

    /// `None` if the platform has no CLML.
    pub fn clml_versions(
        &self,
        platform: Handle,
        advertised: bool,
    ) -> Result<Option<Vec<(i32, i32)>>> {
        const NAME: &CStr = c"clQueryMLInterfaceVersionsQCOM";
        type Query = unsafe extern "system" fn(*mut i32, *mut i32, u32, *mut u32) -> i32;
        let name = &*NAME.to_string_lossy();
        // SAFETY: the prototypes are the specification's and the extension's, and both arrays have `count` items.
        unsafe {
            let looked_up = call!(self, clGetExtensionFunctionAddressForPlatform(
                platform => Handle, NAME.as_ptr() => *const c_char
            ) -> Option<Query>);
            // A phone's library may have it only as a plain export.
            let query = match looked_up {
                Some(query) => query,
                None if advertised => self.function::<Query>(name)?,
                None => return Ok(None),
            };
            Message::Calling(name.into()).send();
            let mut count = 0;
            succeeded(name, query(null_mut(), null_mut(), 0, &mut count))?;
            let mut majors = vec![0; LONGEST.min(count as usize)];
            let mut minors = majors.clone();
            if count > 0 {
                let capacity = majors.len() as u32;
                succeeded(
                    name,
                    query(
                        majors.as_mut_ptr(),
                        minors.as_mut_ptr(),
                        capacity,
                        null_mut(),
                    ),
                )?;
            }
            // Some drivers succeed and write nothing.
            let versions = majors.into_iter().zip(minors);
            Ok(Some(versions.filter(|&(major, _)| major > 0).collect()))
        }
    }

    /// Runs the kernel `name`, whose one argument is a buffer of `values`, once for each of them.
    ///
    /// The objects live until the process ends.
    pub fn run_kernel(
        &self,
        (platform, device): (Handle, Handle),
        (source, name): (&CStr, &CStr),
        values: &mut [u32],
    ) -> Result<()> {
        let properties = [CL_CONTEXT_PLATFORM, platform.0 as usize, 0];
        let (count, size, data) = (values.len(), size_of_val(values), values.as_mut_ptr());
        // SAFETY: the prototypes are the specification's, each pointer outlives its call, and the read is blocking.
        unsafe {
            let context = create!(self, clCreateContext(
                properties.as_ptr() => *const usize, 1 => u32, &device => *const Handle, NONE => Handle, NONE => Handle
            ))?;
            let queue =
                create!(self, clCreateCommandQueue(context => Handle, device => Handle, 0 => u64))?;
            let program = create!(self, clCreateProgramWithSource(
                context => Handle, 1 => u32, &source.as_ptr() => *const *const c_char, null() => *const usize
            ))?;
            self.build(program, device)?;
            let kernel =
                create!(self, clCreateKernel(program => Handle, name.as_ptr() => *const c_char))?;
            let buffer = create!(self, clCreateBuffer(
                context => Handle, CL_MEM_COPY_HOST_PTR => u64, size => usize, data => *mut u32
            ))?;
            check!(self, clSetKernelArg(
                kernel => Handle, 0 => u32, size_of::<Handle>() => usize, &buffer => *const Handle
            ))?;
            check!(self, clEnqueueNDRangeKernel(
                queue => Handle, kernel => Handle, 1 => u32, null() => *const usize, &count => *const usize,
                null() => *const usize, 0 => u32, null() => *const Handle, null_mut() => *mut Handle
            ))?;
            check!(self, clFinish(queue => Handle))?;
            check!(self, clEnqueueReadBuffer(
                queue => Handle, buffer => Handle, 1 => u32, 0 => usize, size => usize, data => *mut u32,
                0 => u32, null() => *const Handle, null_mut() => *mut Handle
            ))
        }
    }

    fn build(&self, program: Handle, device: Handle) -> Result<()> {
        // SAFETY: the prototype is the specification's, and with no callback the call keeps no pointer.
        let built = unsafe {
            check!(self, clBuildProgram(
                program => Handle, 1 => u32, &device => *const Handle, c"".as_ptr() => *const c_char,
                NONE => Handle, NONE => Handle
            ))
        };
        built.map_err(|failure| {
            // SAFETY: as for `platform_info`.
            let log = info(|size, value, size_ret| unsafe {
                check!(self, clGetProgramBuildInfo(
                    program => Handle, device => Handle, CL_PROGRAM_BUILD_LOG => u32,
                    size => usize, value => *mut u8, size_ret => *mut usize
                ))
            });
            let output = text(log.unwrap_or_default())
                .lines()
                .map(String::from)
                .collect();
            Failure { output, ..failure }
        })
    }
}

/// Drivers then see the shim's symbols, as they do in a program that is linked to it.
///
/// # Safety
/// As for `Library::new`.
unsafe fn open_globally(library: &Path) -> std::result::Result<Library, libloading::Error> {
    // SAFETY: passed on to the caller.
    unsafe {
        #[cfg(all(unix, not(target_os = "android")))]
        return libloading::os::unix::Library::open(
            Some(library),
            libc::RTLD_NOW | libc::RTLD_GLOBAL,
        )
        .map(Library::from);
        #[cfg(not(all(unix, not(target_os = "android"))))]
        return Library::new(library);
    }
}
