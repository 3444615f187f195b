//! A real recording, whole and then mutilated. This build checks for overflow.
//!
//! `data/known.clrec` is `tests/c/clients/workloads.c` with `known`, on PoCL with device times.
//! `FUZZ_CASES=100000` fuzzes for longer, and `UPDATE_DOCS=1` rewrites the expected report.

use std::io::{Cursor, sink};
use std::{env, fs, panic};

use clshim_format::recording::Recording;
use clshim_format::recording::layout::Header;
use clshim_report::analysis::{Timeline, analyse};
use clshim_report::show::{self, Filter, Options};
use clshim_report::{Sources, perfetto, present};
use fastrand::Rng;

const SAMPLE: &[u8] = include_bytes!("data/known.clrec");

fn header() -> Header {
    bytemuck::pod_read_unaligned(&SAMPLE[..size_of::<Header>()])
}

fn sources(files: &[&[u8]]) -> Option<Sources> {
    let open = |bytes: &&[u8]| {
        Some((
            "sample".into(),
            Recording::new(Cursor::new(bytes.to_vec())).ok()?,
        ))
    };
    Some(Sources::new(files.iter().map(open).collect::<Option<_>>()?))
}

#[test]
fn the_report_reads_as_it_did() {
    let (report, mut text) = (
        analyse(&sources(&[SAMPLE]).unwrap(), None, &|_| {}),
        Vec::new(),
    );
    present::text(&report, present::USUAL_ROWS, &mut text).unwrap();
    let expected = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/known.txt");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(expected, &text).unwrap();
    }
    assert_eq!(
        String::from_utf8(text).unwrap(),
        fs::read_to_string(expected).unwrap()
    );
}

#[test]
fn a_cut_loses_calls_but_leaves_none_unfinished() {
    let mut lines = Vec::new();
    for length in (header().offset_of(0) as usize..SAMPLE.len())
        .filter(|at| SAMPLE[*at] != 0)
        .take(400)
    {
        let (cut, mut text) = (sources(&[&SAMPLE[..length]]).unwrap(), Vec::new());
        show::write(&cut, &Options::default(), &mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        assert!(
            !text.contains("unfinished") && cut.warnings()[0].contains("truncated"),
            "{text}"
        );
        lines.push(text.lines().count());
    }
    assert!(lines.is_sorted() && lines.last() > Some(&5), "{lines:?}");
}

/// Runs every command. Gives whether they said that something is wrong.
fn read_in_every_way(sources: &Sources) -> bool {
    let (mut timeline, mut text, mut json) = (Timeline::default(), Vec::new(), Vec::new());
    let report = analyse(sources, Some(&mut timeline), &|_| {});
    present::text(&report, usize::MAX, &mut text).unwrap();
    present::json(&report, &mut sink()).unwrap();
    present::html(&report, &timeline, &mut sink()).unwrap();
    perfetto::write(sources, &mut sink(), &|_| {}).unwrap();

    let options = |json, kernels: &[String]| Options {
        filter: Filter {
            kernels: kernels.into(),
            ..Filter::default()
        },
        json,
        commands: true,
        last: None,
    };
    show::write(sources, &options(false, &[]), &mut text).unwrap();
    show::write(sources, &options(false, &["s*".into()]), &mut text).unwrap();
    show::write(sources, &options(true, &[]), &mut json).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'));
    for line in String::from_utf8(json).unwrap().lines() {
        serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
    }
    !report.warnings.is_empty()
}

fn mutilate(random: &mut Rng, regions: &[Vec<usize>]) -> Vec<u8> {
    let mut bytes = SAMPLE.to_vec();
    let (region, most) = (random.choice(regions).unwrap(), 1 << random.u32(..9));
    for _ in 0..random.usize(1..=most) {
        let [at, from] = [(); 2].map(|()| *random.choice(region).unwrap());
        let length = random.usize(1..12);
        match random.u8(..6) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] = bytes[at].wrapping_add(1),
            2 => bytes[at..at + length].fill(*random.choice(&[0, 0xff]).unwrap()),
            3 => bytes.copy_within(from..from + length, at),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    if random.u8(..10) == 0 {
        bytes.truncate(*random.choice(region).unwrap());
    }
    bytes
}

#[test]
fn no_damage_makes_a_command_panic_or_print_a_control_character() {
    let header = header();
    let (tables, blocks) = (size_of::<Header>(), header.offset_of(0) as usize);
    // Most of a block is unused.
    let records = Vec::from_iter((blocks..SAMPLE.len() - 12).filter(|at| SAMPLE[*at] != 0));
    let after_text = tables + header.sizes[0] as usize;
    let regions = [
        Vec::from_iter(0..tables),
        Vec::from_iter(tables..blocks),
        Vec::from_iter(after_text..header.preamble_size() as usize),
        records.clone(),
        records,
    ];

    let cases = env::var("FUZZ_CASES").map_or(400, |it| it.parse().unwrap());
    let mut noticed = 0;
    for seed in 0..cases {
        let bytes = mutilate(&mut Rng::with_seed(seed), &regions);
        // With a sound file for company, where the damage has made it another process's.
        let read = panic::catch_unwind(|| {
            sources(&[&bytes, SAMPLE]).is_some_and(|it| read_in_every_way(&it))
        });
        noticed += u64::from(read.unwrap_or_else(|_| panic!("with seed {seed}")));
    }
    assert!(noticed > cases / 2, "{noticed} of {cases}");
}
