//! The stages that keep track of a call, or change what it does.

pub mod callbacks;
pub mod check;
pub mod error_map;
pub mod fail;
pub mod lookup;
mod rules;
pub mod select;
pub mod sync;
pub mod tracking;
