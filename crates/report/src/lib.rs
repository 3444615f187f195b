//! What `clshim show`, `report` and `export` make of recordings.
//!
//! Each reads its [`Sources`] once, in bounded memory, and trusts nothing in them.
#![forbid(unsafe_code)]

pub mod analysis;
mod meaning;
mod objects;
pub mod perfetto;
pub mod present;
pub mod show;
mod sources;
pub mod units;

pub use sources::{Progress, Sources, recordings_in};
