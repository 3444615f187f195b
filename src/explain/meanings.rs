//! What each code means.
//!
//! A line of meanings.txt has codes, a part of the function's name or `*`, the meaning and, after
//! `|`, the possible causes. The first line that fits counts.

use super::failure::Failure;
use super::text::{Pieces, after, leading_number, split_at};

const TABLE: &[u8] = include_bytes!("meanings.txt");

/// The meaning and the possible causes, which may be empty.
pub fn of(failure: &Failure) -> (&'static [u8], &'static [u8]) {
    let function = failure.function().name().as_bytes();
    let is_status = |code: &[u8]| -(leading_number(&code[1..]).0 as i32) == failure.status;
    for line in Pieces(TABLE, b'\n') {
        let (codes, line) = split_at(line, b' ');
        let (part, line) = split_at(line, b' ');
        if Pieces(codes, b',').any(is_status) && (part == b"*" || after(function, part).is_some()) {
            return split_at(line, b'|');
        }
    }
    (
        b"the code is the driver's own; its vendor's manual may describe it",
        b"",
    )
}
