//! The entry format.

use clshim_cache::{Damage, Digest, Entry, Verdict};

/// Written by the library for a build on the mock driver. It never changes.
const FORMAT_1: &[u8] = include_bytes!("data/format-1.clshim");

fn key() -> Digest {
    Digest(FORMAT_1[20..52].try_into().unwrap())
}

#[test]
fn format_1_is_read_and_written_as_it_was() {
    const BUILD_LOG: u32 = 0x1183;
    const ARG_TYPE_NAME: u32 = 0x1198;
    const ARG_NAME: u32 = 0x119a;
    let entry = Entry::decode(FORMAT_1, &key()).unwrap();
    assert_eq!(entry.verdict, Verdict::Presumed);
    assert!((600..700).contains(&entry.milliseconds));
    let labels = entry
        .labels
        .clone()
        .map(|it| String::from_utf8(it).unwrap());
    assert_eq!(
        labels,
        ["answer-c8a3a1eb9ea50f6b", "Alpha-G0, Alpha-C1", "-DA=1"]
    );
    assert_eq!(
        entry.binaries.iter().map(Vec::len).collect::<Vec<_>>(),
        [8, 8]
    );
    let log = entry.answers.find(BUILD_LOG, 1);
    assert_eq!(log, Some(Ok(&b"the mock's log\0"[..])));
    assert_eq!(entry.answers.find(BUILD_LOG, 2), None);
    let [answer, other] = &entry.kernels[..] else {
        panic!("{entry:?}");
    };
    assert_eq!(
        (&*answer.name, &*other.name),
        (&b"answer\0"[..], &b"other\0"[..])
    );
    assert_eq!(other.answers.find(ARG_NAME, 0), Some(Ok(&b"out\0"[..])));
    assert_eq!(other.answers.find(ARG_TYPE_NAME, 0), Some(Err(-19)));
    assert_eq!(entry.encode(&key()), FORMAT_1);
}

#[test]
fn every_flipped_bit_and_every_cut_is_noticed() {
    for bit in 0..FORMAT_1.len() * 8 {
        let mut bytes = FORMAT_1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(Entry::decode(&bytes, &key()).is_err(), "bit {bit}");
    }
    for length in 0..FORMAT_1.len() {
        assert!(Entry::decode(&FORMAT_1[..length], &key()).is_err());
    }
    let other = Digest::of(b"another");
    assert_eq!(Entry::decode(FORMAT_1, &other), Err(Damage::OtherKey));
}

#[test]
fn wild_counts_under_a_good_checksum_do_no_harm() {
    for place in 52..FORMAT_1.len() {
        let mut bytes = FORMAT_1.to_vec();
        bytes[place] = 0xff;
        let checksum = xxhash_rust::xxh64::xxh64(&bytes[20..], 0);
        bytes[12..20].copy_from_slice(&checksum.to_le_bytes());
        match Entry::decode(&bytes, &key()) {
            Ok(entry) => assert_eq!(entry.encode(&key()), bytes),
            Err(damage) => assert_eq!(damage, Damage::NotAnEntry),
        }
    }
}
