//! The program cache on disk, as the library and the command both see it, and the rules for what it
//! may hold. docs/programs.md has the format.

mod atomic;
mod digest;
mod entry;
mod folder;
mod location;
mod privacy;
mod text;
pub mod uncovered;

pub use atomic::{make_folder, write_atomically};
pub use digest::Digest;
pub use entry::{Answers, Damage, Entry, FORMAT, Kernel, Verdict, push_field};
pub use folder::{Folder, OwnFile};
pub use location::{CACHE, RECORDINGS, default_folder};
pub use text::identifiers;
