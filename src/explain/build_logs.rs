//! A failed build's options and log, with the source lines that the log points at.

use super::builds;
use super::failure::Failure;
use super::text::{Pieces, has_part, leading_number, split_at, trim};
use crate::api::cl;
use crate::host::settings;

const MOST_LINES: usize = 100;
const LONGEST_LINE: usize = 400;

/// Adds nothing unless the build failed on some device.
#[inline(never)]
pub fn describe(failure: &Failure, program: u64, options: &[u8]) {
    let mut last_log = None;
    for &device in failure.list(program, 0, cl::CL_PROGRAM_DEVICES) {
        let status = failure.try_number(program, device, cl::CL_PROGRAM_BUILD_STATUS);
        if status.map(|status| status as i32) != Some(cl::CL_BUILD_ERROR) {
            continue;
        }
        let log = trim(failure.text(program, device, cl::CL_PROGRAM_BUILD_LOG));
        if last_log.replace(log) == Some(log) {
            continue;
        }
        builds::check_options(failure, device, options);
        failure.with(options).note("options: \"{:text}\"", &[]);
        if settings().build_options.is_some() {
            failure.write(b", and those of CLSHIM_BUILD_OPTIONS");
        }
        failure.note("build log for {:device}:", &[device]);
        match log {
            [] => failure.write(b" empty"),
            _ => quote(
                failure,
                log,
                failure.text(program, 0, cl::CL_PROGRAM_SOURCE),
            ),
        }
    }
}

fn quote(failure: &Failure, log: &[u8], source: &[u8]) {
    // After such a directive, the log's numbers are not those of this text.
    let is_renumbered = ["#line", "# line", "# 1 "]
        .iter()
        .any(|directive| has_part(source, directive));
    let mut lines = Pieces(log, b'\n');
    for _ in 0..MOST_LINES {
        let Some(line) = lines.next() else {
            return;
        };
        failure.with(cut(line)).note("  {:text}", &[]);
        let Some((number, column)) = location(line).filter(|_| !is_renumbered) else {
            continue;
        };
        let code = Pieces(source, b'\n')
            .nth(number as usize - 1)
            .unwrap_or_default();
        let is_quoted = trim(split_at(lines.0, b'\n').0).ends_with(trim(code));
        if trim(code).is_empty() || is_quoted {
            continue;
        }
        failure.with(cut(code)).note("    {} | {:text}", &[number]);
        if (1..=cut(code).len() as u64).contains(&column) && code.is_ascii() {
            failure.note("     ", &[]);
            for _ in 0..=number.ilog10() {
                failure.write(b" ");
            }
            failure.write(b"|");
            for _ in 0..column {
                failure.write(b" ");
            }
            failure.write(b"^");
        }
    }
    if !lines.0.is_empty() {
        failure.note("  ... and {} more lines", &[lines.count() as u64]);
    }
}

#[inline(never)]
fn cut(line: &[u8]) -> &[u8] {
    line[..line.len().min(LONGEST_LINE)].trim_ascii_end()
}

/// How drivers' compilers begin the name of the program's own source. Any other file is a header.
const OWN_SOURCE: &[u8] =
    b"<kernel> <source> <program <stdin> input.cl tempfile_ BC-src-code CompileSource OCL";

/// The line and column that a line of the log points at, if they are of the program's source.
fn location(line: &[u8]) -> Option<(u64, u64)> {
    let (path, number, column) = place(line)?;
    let file = trim(path)
        .rsplit(|byte| matches!(byte, b'/' | b'\\'))
        .next()?;
    // Intel's compiler numbers the source instead.
    let is_own = file == b"1" || Pieces(OWN_SOURCE, b' ').any(|name| file.starts_with(name));
    (is_own && !file.ends_with(b".h")).then_some((number, column))
}

/// The parts of the first `FILE:LINE:COLUMN`.
#[inline(never)]
pub fn place(mut line: &[u8]) -> Option<(&[u8], u64, u64)> {
    while !line.is_empty() {
        let path;
        (path, line) = split_at(line, b':');
        if let (number @ 1.., [b':', column @ ..]) = leading_number(line) {
            return Some((path, number, leading_number(column).0));
        }
    }
    None
}
