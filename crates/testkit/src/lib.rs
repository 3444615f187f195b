//! The harness for clshim's integration tests: it compiles C clients and mock drivers, and runs programs on the built
//! library in a clean environment.
//!
//! ```no_run
//! use clshim_testkit::{C, Mock, Run, drivers};
//!
//! let client = C::main("session s = open_platform(0); EXPECT(-9999, clFinish(s.queue));").program();
//! let driver = Mock::icd("Alpha").fault("clFinish", -9999).build();
//! let outcome = Run::new(client).drivers([driver]).traced().succeed();
//! assert_eq!(outcome.calls("clFinish").len(), 1);
//!
//! Run::new("clinfo").arg("-l").drivers([drivers::pocl()]).env("CLSHIM_LOG", "info").succeed();
//! ```
//!
//! The tests use `target/release`, which they build first. To test another build, name its folder in
//! `SHIM_TEST_BUILD`; it is then used as it is.
//!
//! Everything here panics with the reason when it can't do its job, so a test never skips in silence.
#![cfg(unix)]

pub mod android;
pub mod arguments;
pub mod clml;
mod compile;
pub mod drivers;
mod mock;
pub mod modes;
pub mod paths;
pub mod reading;
pub mod real;
mod recorded;
mod run;
pub mod sdk;
mod target;

pub use compile::C;
pub use mock::{Mock, Reentry};
pub use recorded::Recorded;
pub use run::{Outcome, Run, Way};
pub use target::Target;

/// The name and symbol version of each function that the system loaders export.
pub fn versioned_exports() -> impl Iterator<Item = (&'static str, &'static str)> {
    let list = include_str!("../../../tests/data/versioned-exports.txt");
    list.lines().filter_map(|line| line.split_once("@@"))
}
