//! Where programs come in.
//!
//! An export (`forms`) jumps straight to the driver while its gate (`gates`) is open. Otherwise it
//! jumps to an `entry`, which turns the arguments into words for the `pipeline` of stages.

pub mod entry;
mod explained;
mod forms;
mod gates;
mod layer;
mod pipeline;
mod stages;
