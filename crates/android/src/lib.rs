//! Android's rules, as functions of the facts that they are given, so that any machine can test them.
//! docs/android.md describes them for users.
#![forbid(unsafe_code)]

mod device;
pub mod diagnosis;
pub mod logcat;
mod process;
pub mod properties;

pub use device::{Device, Entry, Files, RealFiles, library_names};
pub use process::Process;
