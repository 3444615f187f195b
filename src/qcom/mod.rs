//! The features for Qualcomm's drivers. `driver::clml` routes CLML's calls.

pub mod hints;
pub mod labels;
