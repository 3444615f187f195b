//! Numbers and names, as people read and write them.

use clshim_format::write_escaped;

/// Three significant digits, in the first unit that needs no more.
fn scaled(whole: u64, step: f64, units: &[&str]) -> String {
    let (mut value, mut unit) = (whole as f64, 0);
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / step, unit + 1);
    }
    let decimals = match value {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}

pub fn time(nanoseconds: u64) -> String {
    match nanoseconds / 1_000_000_000 {
        ..600 => scaled(nanoseconds, 1e3, &["ns", "us", "ms", "s"]),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// A point in time, as a trace line starts.
pub fn moment(nanoseconds: u64) -> String {
    let microseconds = nanoseconds / 1000;
    let (whole, fraction) = (microseconds / 1_000_000, microseconds % 1_000_000);
    format!("{whole}.{fraction:06}")
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB", "PiB"])
}

pub fn bandwidth(bytes_per_second: u64) -> String {
    let units = ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"];
    scaled(bytes_per_second, 1e3, &units)
}

pub fn count(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// `1 call`, `2 launches`.
pub fn counted(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(number))
}

pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A program's text on one line, unable to steer a terminal. Quotes and backslashes stay as they are.
pub fn printable(text: &str) -> String {
    let mut out = Vec::new();
    for piece in text.split_inclusive(['"', '\\']) {
        let (body, mark) = piece.split_at(piece.trim_end_matches(['"', '\\']).len());
        write_escaped(&mut out, body.as_bytes());
        out.extend_from_slice(mark.as_bytes());
    }
    String::from_utf8_lossy(&out).into_owned()
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 3).chain(['.'; 3]).collect(),
        None => text.into(),
    }
}

/// Nanoseconds, from seconds as a trace line has them or from a number with a unit.
pub fn parse_time(text: &str) -> Result<u64, String> {
    let text = text.trim();
    match (text.parse::<f64>(), humantime::parse_duration(text)) {
        (Ok(seconds @ 0.0..), _) => Ok((seconds * 1e9).round() as u64),
        (_, Ok(time)) => Ok(time.as_nanos().try_into().unwrap_or(u64::MAX)),
        _ => Err("it takes seconds, or a time with a unit, such as 0.25, 1.5ms or 20us".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_rounds_up_moves_to_the_next_unit() {
        let times = [999, 1000, 9_996, 999_600, 61_000_000_000, 3_725_000_000_000];
        let expected = [
            "999 ns",
            "1.00 us",
            "10.0 us",
            "1.00 ms",
            "61.0 s",
            "1 h 2 min",
        ];
        assert_eq!(times.map(time), expected);
        assert_eq!(
            [512, 4096, 3 << 29].map(bytes),
            ["512 B", "4.00 KiB", "1.50 GiB"]
        );
        assert_eq!(counted(1_002_003, "launch"), "1,002,003 launches");
    }

    #[test]
    fn times_are_read_as_people_write_them() {
        for text in ["0.0015", "1.5ms", " 1.5 ms", "1500us", "1500µs"] {
            assert_eq!(parse_time(text), Ok(1_500_000), "{text}");
        }
        for text in ["-1", "soon", "nan", ""] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }
}
