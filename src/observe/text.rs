//! Calls and objects as a trace shows them, for use in messages.

use clshim_format::{Encoder, RECORD_CAPACITY, Renderer};

use super::capture;
use crate::api::{Arguments, SCHEMA};
use crate::objects::labels;

#[inline(never)]
pub fn text_of(write: &dyn Fn(&mut Renderer)) -> String {
    let mut text = Vec::new();
    write(&mut Renderer {
        schema: &SCHEMA,
        labels: &labels::Live,
        out: &mut text,
    });
    String::from_utf8_lossy(&text).into_owned()
}

/// The function and its inputs.
pub fn call_text(args: Arguments) -> String {
    text_of(&|renderer| {
        let mut scratch = Box::new([0; RECORD_CAPACITY]);
        let mut inputs = Encoder::new(&mut scratch);
        capture::inputs(&mut inputs, args);
        renderer.call(args.function().number(), inputs.finish(), true);
    })
}
