//! A report as text, as JSON or as a web page.

mod html;
mod sections;
mod text;

use std::io::{self, Write};

use crate::analysis::Report;
pub use html::write as html;
pub use text::write as text;

/// How many rows of each table the text has, unless asked otherwise.
pub const USUAL_ROWS: usize = 12;

pub fn json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}
