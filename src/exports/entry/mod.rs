//! For each function and route, an address that a program can call to reach the pipeline.

#[cfg(passes_words)]
mod stubs;
#[cfg(passes_words)]
pub use stubs::{STUB_BYTES, address, stubs};

#[cfg(not(passes_words))]
pub mod typed;
#[cfg(not(passes_words))]
pub use typed::address;

/// The entry that passes no stage and no layer.
#[inline(always)]
pub fn to_drivers(function: crate::api::Function) -> usize {
    address(crate::driver::Route::Drivers, function) as usize
}
