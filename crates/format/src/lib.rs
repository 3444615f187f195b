//! One description of a call, for all its consumers.
//!
//! A [`Schema`] describes the API. The library captures a call's values with an [`Encoder`]; the
//! live trace and the command decode them as [`Value`]s and print them with a [`Renderer`].
#![forbid(unsafe_code)]

mod decode;
mod encode;
pub mod recording;
mod render;
pub mod schema;

pub use decode::{Decoder, Exit, Fields, Handle, List, Value};
pub use encode::{Encoder, RECORD_CAPACITY};
pub use render::{CallLine, Labels, Renderer, write_escaped};
pub use schema::Schema;
