//! The program cache on disk, as the library and the command both see it. docs/programs.md has the format.

mod location;

pub use location::{CACHE, default_folder};
