//! One build as the cache keeps it: the driver's binaries, and what it said about the program.

use std::fmt;

use xxhash_rust::xxh64::xxh64;

use crate::Digest;

const MAGIC: &[u8; 8] = b"CLSHIMPC";
/// The version of the layout.
pub const FORMAT: u32 = 1;
/// The magic, the version, and the checksum of all that follows.
const HEADER: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub verdict: Verdict,
    /// The time that the verdict rests on.
    pub milliseconds: u32,
    /// The program's name, its devices' names and its options, for people.
    pub labels: [Vec<u8>; 3],
    /// As the driver listed them. That of a device which was not built for may be empty.
    pub binaries: Vec<Vec<u8>>,
    pub answers: Answers,
    /// In the driver's order.
    pub kernels: Vec<Kernel>,
}

/// What is known about whether the binaries are worth using.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing speaks against them. The time is that of the build from source.
    #[default]
    Presumed,
    /// They were slow to load once, which a busy machine may explain. The time is that of the load.
    Suspected,
    /// They were slow again, so the next build is timed from source. The time is that of the quicker load.
    Doubted,
    /// The source proved no quicker.
    Confirmed,
    /// The driver builds the source sooner, with a cache of its own.
    Slower,
    /// They give other kernels than the source does.
    Unfaithful,
}

impl Verdict {
    /// In the order of their numbers in a file.
    const ALL: [Verdict; 6] = [
        Verdict::Presumed,
        Verdict::Suspected,
        Verdict::Doubted,
        Verdict::Confirmed,
        Verdict::Slower,
        Verdict::Unfaithful,
    ];
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    pub name: Vec<u8>,
    pub answers: Answers,
}

/// A driver's answers to `clGet*Info`, each by its `param_name` and the index of a device or argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers(Vec<u8>);

impl Answers {
    /// An error is OpenCL's code.
    pub fn push(&mut self, name: u32, index: u32, answer: Result<&[u8], i32>) {
        for number in [name, index, answer.err().unwrap_or(0).cast_unsigned()] {
            push_number(&mut self.0, number);
        }
        push_field(&mut self.0, answer.unwrap_or_default());
    }

    pub fn find(&self, name: u32, index: u32) -> Option<Result<&[u8], i32>> {
        let mut reader = Reader(&self.0);
        loop {
            let question = (reader.number()?, reader.number()?);
            let (status, bytes) = (reader.number()?.cast_signed(), reader.field()?);
            if question == (name, index) {
                return Some(if status == 0 { Ok(bytes) } else { Err(status) });
            }
        }
    }

    /// Whether the first of these answers are `first`.
    pub fn starts_with(&self, first: &Answers) -> bool {
        self.0.starts_with(&first.0)
    }
}

/// Why a file is not an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Unreadable,
    NotPrivate,
    NotAnEntry,
    OtherFormat,
    Checksum,
    OtherKey,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Damage::Unreadable => "it can't be read",
            Damage::NotPrivate => "other users can write to it",
            Damage::NotAnEntry => "it is not laid out as an entry",
            Damage::OtherFormat => "it has another version of the format",
            Damage::Checksum => "its checksum is wrong",
            Damage::OtherKey => "it belongs to another key",
        })
    }
}

#[inline(never)]
fn push_number(bytes: &mut Vec<u8>, number: u32) {
    bytes.extend_from_slice(&number.to_le_bytes());
}

/// Appends the field's length and then the field, so that no two lists of fields give the same bytes.
#[inline(never)]
pub fn push_field(bytes: &mut Vec<u8>, field: &[u8]) {
    push_number(bytes, field.len() as u32);
    bytes.extend_from_slice(field);
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    #[inline(never)]
    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    #[inline(never)]
    fn field(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length as usize)
    }

    #[inline(never)]
    fn fill(&mut self, field: &mut Vec<u8>) -> Option<()> {
        *field = self.field()?.to_vec();
        Some(())
    }
}

impl Entry {
    pub fn encode(&self, key: &Digest) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        push_number(&mut bytes, FORMAT);
        bytes.resize(HEADER, 0);
        bytes.extend_from_slice(&key.0);
        let counts = [self.binaries.len() as u32, self.kernels.len() as u32];
        for number in [self.verdict as u32, self.milliseconds, counts[0], counts[1]] {
            push_number(&mut bytes, number);
        }
        for label in &self.labels {
            push_field(&mut bytes, label);
        }
        push_field(&mut bytes, &self.answers.0);
        for kernel in &self.kernels {
            push_field(&mut bytes, &kernel.name);
            push_field(&mut bytes, &kernel.answers.0);
        }
        for binary in &self.binaries {
            push_field(&mut bytes, binary);
        }
        let checksum = xxh64(&bytes[HEADER..], 0);
        bytes[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    pub fn decode(bytes: &[u8], key: &Digest) -> Result<Entry, Damage> {
        let parts = bytes.split_first_chunk::<HEADER>();
        let Some((header, rest)) = parts.filter(|_| bytes.starts_with(MAGIC)) else {
            return Err(Damage::NotAnEntry);
        };
        if header[MAGIC.len()..HEADER - 8] != FORMAT.to_le_bytes() {
            return Err(Damage::OtherFormat);
        }
        if header[HEADER - 8..] != xxh64(rest, 0).to_le_bytes() {
            return Err(Damage::Checksum);
        }
        let body = rest.strip_prefix(&key.0).ok_or(Damage::OtherKey)?;
        let mut entry = Entry::default();
        match entry.read(Reader(body)) {
            Some(()) => Ok(entry),
            None => Err(Damage::NotAnEntry),
        }
    }

    fn read(&mut self, mut reader: Reader) -> Option<()> {
        self.verdict = *Verdict::ALL.get(reader.number()? as usize)?;
        self.milliseconds = reader.number()?;
        let (binaries, kernels) = (reader.number()?, reader.number()?);
        for label in &mut self.labels {
            reader.fill(label)?;
        }
        reader.fill(&mut self.answers.0)?;
        for _ in 0..kernels {
            let mut kernel = Kernel::default();
            reader.fill(&mut kernel.name)?;
            reader.fill(&mut kernel.answers.0)?;
            self.kernels.push(kernel);
        }
        for _ in 0..binaries {
            self.binaries.push(reader.field()?.to_vec());
        }
        reader.0.is_empty().then_some(())
    }
}
