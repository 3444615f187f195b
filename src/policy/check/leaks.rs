//! Lists the objects that the program still holds at exit.

use std::sync::atomic::Ordering::Relaxed;

use super::misuse::name_of;
use crate::host::{caller, say};
use crate::objects::{self, Object};

const MOST_LISTED: usize = 30;

/// The leaks of one creating call.
struct Site {
    example: &'static Object,
    made_at: usize,
    bytes: u64,
    count: u64,
}

pub fn report() {
    let mut sites: Vec<Site> = Vec::new();
    let (mut count, mut bytes) = (0_u64, 0_u64);
    for object in objects::all().filter(|object| object.is_counted() && object.is_held()) {
        let history = object.history();
        let (made_at, size) = (history.made_at.load(Relaxed), history.bytes.load(Relaxed));
        (count, bytes) = (count + 1, bytes.saturating_add(size));
        let is_same = |site: &&mut Site| {
            site.made_at == made_at && site.example.made_by() == object.made_by()
        };
        match sites.iter_mut().rfind(is_same) {
            Some(site) => {
                (site.count, site.bytes) = (site.count + 1, site.bytes.saturating_add(size))
            }
            None => sites.push(Site {
                example: object,
                made_at,
                bytes: size,
                count: 1,
            }),
        }
    }
    if count == 0 {
        return;
    }
    let mut text = amount(count, bytes);
    for _ in 0..MOST_LISTED.min(sites.len()) {
        let size = |place: usize| (sites[place].bytes, sites[place].count);
        let mut largest = 0;
        for place in 1..sites.len() {
            largest = if size(place) > size(largest) {
                place
            } else {
                largest
            };
        }
        let site = sites.remove(largest);
        let (amount, example) = (amount(site.count, site.bytes), name_of(site.example));
        let (by, at) = (
            site.example.made_by().name(),
            caller::describe(site.made_at),
        );
        let more = if site.count == 1 { "" } else { ", ..." };
        text += &format!("\n  {amount}: {by} from {at}: {example}{more}");
    }
    if !sites.is_empty() {
        text += &format!("\n  and those of {} more calls", sites.len());
    }
    say!("leaked at exit: {text}");
}

#[inline(never)]
fn amount(count: u64, bytes: u64) -> String {
    let noun = if count == 1 { "object" } else { "objects" };
    match bytes {
        0 => format!("{count} {noun}"),
        _ => format!("{count} {noun}, {bytes} bytes"),
    }
}
