//! A drop-in OpenCL library. docs/architecture.md has the map.
//!
//! Each module imports only from those listed before it. The one exception is `exports::entry`,
//! whose addresses lower modules hand out.
#![allow(non_snake_case)] // The crate and the OpenCL functions keep Khronos' spelling.
#![allow(clippy::too_many_arguments)] // And their signatures.

mod api;

mod os;

mod host;

mod abi;

mod objects;

mod discovery;

mod driver;

mod call;

mod observe;

mod policy;

mod programs;

mod qcom;

mod explain;

mod exports;
