//! The report as one page that loads nothing else. A program's text is escaped wherever it goes.

use std::io::{self, Write};

use html_escape::encode_text;

use super::sections::{self, Section};
use crate::analysis::{Report, Timeline};
use crate::units::printable;

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("page/report.css");
const TIMELINE: &str = include_str!("page/timeline.html");
const SCRIPTS: [&str; 2] = [
    include_str!("page/tables.js"),
    include_str!("page/timeline.js"),
];

fn table(section: &Section, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "<div class=scrolls><table><thead><tr>")?;
    for (name, cell) in section.columns.iter().zip(&section.rows[0]) {
        let class = cell.value.map_or("words", |_| "figure");
        write!(out, "<th class={class}><button>{name}</button>")?;
    }
    writeln!(out, "<tbody>")?;
    for row in &section.rows {
        write!(out, "<tr>")?;
        for (name, cell) in section.columns.iter().zip(row) {
            match cell.value {
                Some(value) if *name == "share" => write!(
                    out,
                    "<td class='figure share' data-value={value} style='--share:{value:.4}'>"
                )?,
                Some(value) => write!(out, "<td class=figure data-value={value}>")?,
                None => write!(out, "<td>")?,
            }
            write!(out, "{}", encode_text(&cell.text))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</table></div>")
}

fn section(section: &Section, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<section><h2>{}</h2>", section.title)?;
    if section.columns.is_empty() {
        let lines = Vec::from_iter(section.rows.iter().flatten().map(|it| it.text.as_str()));
        writeln!(
            out,
            "<pre class=scrolls>{}</pre>",
            encode_text(&lines.join("\n"))
        )?;
    } else {
        table(section, out)?;
    }
    if !section.note.is_empty() {
        writeln!(out, "<p class=note>{}</p>", section.note)?;
    }
    writeln!(out, "</section>")
}

fn top(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let title = sections::title(report);
    let (title, subtitle) = (encode_text(&title), sections::subtitle(report));
    writeln!(
        out,
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta http-equiv=Content-Security-Policy content=\"{POLICY}\">\n\
         <meta name=viewport content='width=device-width, initial-scale=1'>\n\
         <title>{title}: clshim report</title>\n<link rel=icon href='data:,'>\n<style>\n{STYLE}</style>\n\
         <header><h1>{title}</h1><p>{subtitle}</p></header>"
    )?;
    for warning in sections::warnings(report) {
        writeln!(out, "<p class=warning>{}</p>", encode_text(&warning))?;
    }
    writeln!(out, "<dl id=headlines>")?;
    for it in sections::headlines(report) {
        let (name, value, remark) = (it.name, it.value, encode_text(&it.remark));
        writeln!(
            out,
            "<div><dt>{name}<dd>{value}<dd class=note>{remark}</div>"
        )?;
    }
    writeln!(out, "</dl>")
}

fn findings(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<section id=findings><h2>Findings</h2><ol>")?;
    for finding in &report.findings {
        let (title, advice) = (printable(&finding.title), encode_text(&finding.advice));
        writeln!(
            out,
            "<li><b>{}.</b> <span>{advice}</span>",
            encode_text(&title)
        )?;
    }
    writeln!(out, "</ol></section>")
}

pub fn write(report: &Report, timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    top(report, out)?;
    sections::endings(report)
        .iter()
        .try_for_each(|it| section(it, out))?;
    if !report.findings.is_empty() {
        findings(report, out)?;
    }
    write!(out, "{TIMELINE}")?;
    sections::tables(report)
        .iter()
        .try_for_each(|it| section(it, out))?;
    // Without a `<`, no text can end the element.
    let data = serde_json::to_string(timeline)?.replace('<', "\\u003c");
    writeln!(
        out,
        "<script type=application/json id=timeline-data>{data}</script>"
    )?;
    for script in SCRIPTS {
        writeln!(out, "<script type=module>\n{script}</script>")?;
    }
    writeln!(out, "</html>")
}
