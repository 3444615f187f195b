//! Writes system properties in the one-file form of `/dev/__properties__`, which bionic reads.
//!
//! The file is a tree with a level for each part of a name. The parts on a level form a search tree.

use std::cmp::Ordering;
use std::collections::BTreeMap;

const HEADER_SIZE: usize = 128;
const MAGIC: u32 = 0x504f_5250;
const VERSION: u32 = 0xfc6e_d0ab;
const VALUE_SIZE: usize = 92;

// A node's words, after the length of its name. The name follows them.
const VALUE: usize = 4;
const LEFT: usize = 8;
const RIGHT: usize = 12;
const CHILDREN: usize = 16;
const NAME: usize = 20;

struct Area(Vec<u8>);

impl Area {
    fn word(&self, at: usize) -> usize {
        u32::from_le_bytes(self.0[at..at + 4].try_into().unwrap()) as usize
    }

    /// Appends a record that starts with `first` and has `name` at `name_at`, and points `link` at it.
    fn append(&mut self, link: usize, first: usize, name_at: usize, name: &str) -> usize {
        let start = self.0.len();
        self.0[link..link + 4].copy_from_slice(&(start as u32).to_le_bytes());
        self.0.extend((first as u32).to_le_bytes());
        self.0.resize(start + name_at, 0);
        self.0.extend(name.bytes());
        self.0.resize((self.0.len() + 1).next_multiple_of(4), 0);
        start
    }

    fn child(&mut self, parent: usize, part: &str) -> usize {
        let mut link = parent + CHILDREN;
        while let node @ 1.. = self.word(link) {
            let name = &self.0[node + NAME..][..self.word(node)];
            link = match (part.len(), part.as_bytes()).cmp(&(name.len(), name)) {
                Ordering::Equal => return node,
                Ordering::Less => node + LEFT,
                Ordering::Greater => node + RIGHT,
            };
        }
        self.append(link, part.len(), NAME, part)
    }
}

pub fn file(properties: &BTreeMap<String, String>) -> Vec<u8> {
    let mut area = Area(vec![0; NAME]);
    for (name, value) in properties {
        assert!(value.len() < VALUE_SIZE);
        let node = name.split('.').fold(0, |node, part| area.child(node, part));
        let record = area.append(node + VALUE, value.len() << 24, 4 + VALUE_SIZE, name);
        area.0[record + 4..][..value.len()].copy_from_slice(value.as_bytes());
    }
    let header = [area.0.len() as u32, 0, MAGIC, VERSION];
    let mut file = header.map(u32::to_le_bytes).concat();
    file.resize(HEADER_SIZE, 0);
    file.extend(area.0);
    file
}
