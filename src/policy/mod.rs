//! The stages that keep track of a call, or change what it does.

pub mod lookup;
pub mod select;
pub mod tracking;
