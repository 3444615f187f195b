//! The report for a terminal. The findings come last, where the eye is when the output stops.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::sections::{self, Section};
use crate::analysis::Report;
use crate::units::{count, printable};

/// A wider name gets a line of its own.
const WIDEST_NAME: usize = 44;

fn table(section: &Section, most_rows: usize, out: &mut dyn Write) -> io::Result<()> {
    let shown = &section.rows[..section.rows.len().min(most_rows)];
    let mut rows = vec![section.columns.to_vec()];
    rows.extend(
        shown
            .iter()
            .map(|row| row.iter().map(|cell| cell.text.as_str()).collect()),
    );
    let widths = Vec::from_iter((0..section.columns.len()).map(|column| {
        let widths = rows.iter().map(|row| row[column].width());
        widths
            .filter(|width| *width <= WIDEST_NAME)
            .max()
            .unwrap_or(0)
    }));
    for row in rows {
        let mut line = String::new();
        for (column, (text, width)) in row.into_iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width.saturating_sub(text.width()));
            line += &match section.rows[0][column].value {
                Some(_) => format!("  {padding}{text}"),
                None if column == 0 && text.width() > *width => {
                    format!("  {text}\n  {:width$}", "")
                }
                None => format!("  {text}{padding}"),
            };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    match section.rows.len() - shown.len() {
        0 => Ok(()),
        more => writeln!(
            out,
            "  ... and {} more; `clshim report --all` lists them",
            count(more as u64)
        ),
    }
}

pub fn write(report: &Report, most_rows: usize, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{}: {}",
        sections::title(report),
        sections::subtitle(report)
    )?;
    for warning in sections::warnings(report) {
        writeln!(out, "warning: {warning}")?;
    }
    writeln!(out)?;
    for it in sections::headlines(report) {
        let line = format!("  {:<16}{:>10}  {}", it.name, it.value, it.remark);
        writeln!(out, "{}", line.trim_end())?;
    }
    for section in sections::tables(report) {
        writeln!(out, "\n{}", section.title)?;
        table(&section, most_rows, out)?;
        if !section.note.is_empty() {
            writeln!(out, "  {}", section.note)?;
        }
    }
    for section in sections::endings(report) {
        writeln!(out, "\n{}", section.title)?;
        for line in section.rows.iter().flatten() {
            writeln!(out, "  {}", line.text)?;
        }
    }
    writeln!(
        out,
        "\nFindings{}",
        if report.findings.is_empty() {
            ": none"
        } else {
            ""
        }
    )?;
    for (finding, number) in report.findings.iter().zip(1..) {
        writeln!(
            out,
            "{number:>3}. {}.\n     {}",
            printable(&finding.title),
            finding.advice
        )?;
    }
    Ok(())
}
