//! The findings, for a person to read.

use std::io::{self, Write};

use super::findings::{Device, Failure, Findings, Platform};

/// Writes a line. Names and messages come from drivers, so their control characters are made visible.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {
        writeln!($out, "{}", printable(&format!($($format)*)))
    };
}

fn printable(text: &str) -> String {
    let shown = |c: char| match c.is_control() {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(shown).collect()
}

pub fn write(out: &mut dyn Write, findings: &Findings) -> io::Result<()> {
    line!(out, "clshim {}, {}", findings.version, findings.library)?;
    if !findings.environment.is_empty() {
        writeln!(out, "\nEnvironment")?;
    }
    for (variable, value) in &findings.environment {
        line!(out, "  {variable}={value}")?;
    }

    writeln!(out, "\nCandidates")?;
    if findings.candidates.is_empty() {
        writeln!(out, "  none")?;
    }
    for candidate in &findings.candidates {
        line!(
            out,
            "  {:8} {} ({})",
            candidate.fate,
            candidate.library,
            candidate.source
        )?;
        line!(out, "{:11}{}", "", candidate.reason)?;
        write_output(out, 11, &candidate.output)?;
    }
    if let Some(failure) = &findings.failure {
        write_failure(out, 2, "finding the drivers", failure)?;
    }

    for (index, platform) in findings.platforms.iter().enumerate() {
        write_platform(out, index, platform)?;
    }

    let passed = findings.devices().filter(|it| it.test_passed).count();
    match findings.devices().count() {
        0 => writeln!(out, "\nNo OpenCL device was found.")?,
        all => writeln!(
            out,
            "\nDevices that ran the test kernel: {passed} of {all}."
        )?,
    }
    writeln!(out, "\nWhat to do next")?;
    findings
        .advice
        .iter()
        .try_for_each(|it| line!(out, "  - {it}"))
}

fn write_platform(out: &mut dyn Write, index: usize, platform: &Platform) -> io::Result<()> {
    writeln!(out)?;
    line!(out, "Platform {index}: {}", known([&platform.name]))?;
    line!(out, "  {}", known([&platform.vendor, &platform.version]))?;
    line!(out, "  from {}", platform.library)?;
    match (&platform.clml_versions, &platform.clml_error) {
        (_, Some(error)) => line!(out, "  CLML: {error}")?,
        (Some(versions), _) if versions.is_empty() => line!(out, "  CLML versions: none")?,
        (Some(versions), _) => line!(out, "  CLML versions: {}", versions.join(", "))?,
        (None, None) => {}
    }
    match &platform.failure {
        Some(failure) => write_failure(out, 2, "queries", failure)?,
        None if platform.devices.is_empty() => writeln!(out, "  no devices")?,
        None => {}
    }
    let mut devices = platform.devices.iter().enumerate();
    devices.try_for_each(|(index, device)| write_device(out, index, device))
}

fn write_device(out: &mut dyn Write, index: usize, device: &Device) -> io::Result<()> {
    let units = device.compute_units.map(|it| format!("{it} compute units"));
    let memory = device.memory_bytes.map(|it| format!("{} MiB", it >> 20));
    let driver = device
        .driver_version
        .as_ref()
        .map(|it| format!("driver {it}"));
    line!(out, "  Device {index}: {}", known([&device.name]))?;
    line!(out, "    {}", known([&device.r#type, &units, &memory]))?;
    line!(out, "    {}", known([&device.version, &driver]))?;
    match &device.failure {
        Some(failure) => write_failure(out, 4, "test kernel", failure),
        None => writeln!(out, "    test kernel: passed"),
    }
}

fn write_failure(
    out: &mut dyn Write,
    indent: usize,
    what: &str,
    failure: &Failure,
) -> io::Result<()> {
    line!(
        out,
        "{:indent$}{what}: {}: {}",
        "",
        failure.kind,
        failure.reason
    )?;
    write_output(out, indent + 2, &failure.output)
}

fn write_output(out: &mut dyn Write, indent: usize, lines: &[String]) -> io::Result<()> {
    lines
        .iter()
        .try_for_each(|it| line!(out, "{:indent$}| {it}", ""))
}

fn known<const N: usize>(facts: [&Option<String>; N]) -> String {
    let facts: Vec<_> = facts.into_iter().flatten().map(String::as_str).collect();
    if facts.is_empty() {
        return "(no answer)".into();
    }
    facts.join(", ")
}
