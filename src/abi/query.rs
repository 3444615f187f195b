//! The shim's own questions to a driver. Ask only about handles that the driver has accepted.

use bytemuck::Pod;

use super::{Calls, Outcome};
use crate::api::{Arguments, Function, address_mut, id};

/// No real answer is longer, so this bounds what a driver's bug can make us allocate.
const LONGEST_ANSWER: usize = 1 << 30;

pub trait Queries: Calls + Sized {
    /// `ask(id::clGetDeviceInfo, &[device], cl::CL_DEVICE_NAME).text()`. The `subject` is the
    /// arguments before `param_name`.
    #[inline(always)]
    fn ask<'a>(&'a self, function: Function, subject: &'a [usize], name: u32) -> Query<'a> {
        Query {
            driver: self,
            function,
            subject,
            name,
        }
    }

    fn platforms(&self) -> Result<Vec<usize>, Outcome> {
        handles(self, id::clGetPlatformIDs, &[])
    }

    fn devices(&self, platform: usize, device_type: u64) -> Result<Vec<usize>, Outcome> {
        handles(self, id::clGetDeviceIDs, &[platform as u64, device_type])
    }
}

impl<T: Calls> Queries for T {}

/// `Calls` without the hundreds of methods that its vtable would keep in the library.
trait Callee {
    fn answer(&self, args: Arguments) -> Outcome;
}

impl<T: Calls> Callee for T {
    fn answer(&self, args: Arguments) -> Outcome {
        // SAFETY: this file passes only its own buffers, and handles that the driver accepted.
        unsafe { self.call(args) }
    }
}

/// Calls a function that ends in `capacity, buffer, &needed`.
fn fetch(
    driver: &dyn Callee,
    function: Function,
    leading: &[u64],
    buffer: (usize, usize),
) -> Result<usize, Outcome> {
    // A 32-bit count fills its lower half.
    let mut needed = 0_usize;
    let words = [
        leading,
        &[
            buffer.0 as u64,
            buffer.1 as u64,
            address_mut(&mut needed) as u64,
        ],
    ]
    .concat();
    let outcome = driver.answer(Arguments::new(function, &words));
    if outcome.is_ok() {
        Ok(needed.min(LONGEST_ANSWER))
    } else {
        Err(outcome)
    }
}

fn handles(
    driver: &dyn Callee,
    function: Function,
    leading: &[u64],
) -> Result<Vec<usize>, Outcome> {
    let mut handles = vec![0; fetch(driver, function, leading, (0, 0))?.min(1 << 16)];
    if !handles.is_empty() {
        fetch(
            driver,
            function,
            leading,
            (handles.len(), address_mut(&mut *handles)),
        )?;
    }
    handles.retain(|handle| *handle != 0);
    Ok(handles)
}

/// Each way to read the answer gives `None` if the driver refuses.
pub struct Query<'a> {
    driver: &'a dyn Callee,
    function: Function,
    subject: &'a [usize],
    name: u32,
}

impl Query<'_> {
    #[inline(never)]
    fn fetch(&self, buffer: &mut [u8]) -> Result<usize, i32> {
        let mut leading: Vec<u64> = self.subject.iter().map(|word| *word as u64).collect();
        leading.push(self.name.into());
        let start = if buffer.is_empty() {
            0
        } else {
            address_mut(buffer)
        };
        fetch(self.driver, self.function, &leading, (buffer.len(), start)).map_err(|it| it.status())
    }

    pub fn value<T: Pod>(&self) -> Option<T> {
        let mut value = T::zeroed();
        self.fetch(bytemuck::bytes_of_mut(&mut value))
            .ok()
            .map(|_| value)
    }

    pub fn list<T: Pod>(&self) -> Option<Vec<T>> {
        let mut items = vec![T::zeroed(); self.fetch(&mut []).ok()? / size_of::<T>()];
        if !items.is_empty() {
            self.fetch(bytemuck::cast_slice_mut(&mut items)).ok()?;
        }
        Some(items)
    }

    /// The answer, or the status with which the driver refuses.
    pub fn bytes(&self) -> Result<Vec<u8>, i32> {
        let mut bytes = vec![0; self.fetch(&mut [])?];
        if !bytes.is_empty() {
            self.fetch(&mut bytes)?;
        }
        Ok(bytes)
    }

    #[inline(never)]
    pub fn text(&self) -> Option<String> {
        let bytes = self.list::<u8>()?;
        let text = bytes.split(|byte| *byte == 0).next()?;
        Some(String::from_utf8_lossy(text).into_owned())
    }

    /// From `OpenCL 1.2 ...`, 12.
    pub fn version(&self) -> Option<u8> {
        let text = self.text()?;
        match text
            .trim_start_matches(|c: char| !c.is_ascii_digit())
            .as_bytes()
        {
            [major, b'.', minor @ b'0'..=b'9', ..] => Some((major - b'0') * 10 + minor - b'0'),
            _ => None,
        }
    }
}
