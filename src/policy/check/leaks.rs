//! Lists the objects that the program still holds at exit.

use std::sync::atomic::Ordering::Relaxed;

use super::text::Text;
use crate::host::say;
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
    let mut text = Text::default();
    amount(&mut text, count, bytes);
    for _ in 0..MOST_LISTED {
        let larger = |one: &&mut Site, other: &&mut Site| {
            (other.bytes, other.count) > (one.bytes, one.count)
        };
        let largest = sites
            .iter_mut()
            .reduce(|one, other| if larger(&one, &other) { other } else { one });
        let Some(site) = largest.filter(|site| site.count != 0) else {
            break;
        };
        amount(text.add("\n  "), site.count, site.bytes).add(": ");
        text.add(site.example.made_by().name()).from(site.made_at);
        text.add(": ").object(site.example);
        text.add(if site.count == 1 { "" } else { ", ..." });
        (count, bytes) = (count - site.count, bytes.saturating_sub(site.bytes));
        (site.count, site.bytes) = (0, 0);
    }
    if count != 0 {
        amount(text.add("\n  "), count, bytes).add(": other calls");
    }
    say!("leaked at exit: {}", text.0);
}

#[inline(never)]
fn amount(text: &mut Text, count: u64, bytes: u64) -> &mut Text {
    text.number(count)
        .add(if count == 1 { " object" } else { " objects" });
    match bytes {
        0 => text,
        _ => text.add(", ").number(bytes).add(" bytes"),
    }
}
