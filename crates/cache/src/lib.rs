//! The program cache on disk, as the library and the command both see it. docs/programs.md has the format.

mod atomic;
mod digest;
mod location;
mod text;

pub use atomic::{make_folder, write_atomically};
pub use digest::Digest;
pub use location::{CACHE, RECORDINGS, default_folder};
pub use text::identifiers;
