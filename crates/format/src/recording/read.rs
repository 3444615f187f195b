//! Opens a recording and finds its blocks. Nothing in the file is trusted.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{error, fmt};

use bytemuck::{Pod, bytes_of_mut};

use super::Events;
use super::layout::{
    BlockHeader, Header, LARGEST_BLOCK, MAGIC, MOST_LANES, Process, Progress, SMALLEST_BLOCK,
    VERSION, checksum, record,
};
use crate::schema::{Constant, Family, Function, Parameter};
use crate::{Decoder, Labels, Schema};

/// Far above the real size, which is under 100 kB.
const LARGEST_PREAMBLE: u64 = 16 << 20;
/// Names past this many bytes are left out.
const NAMES_KEPT: usize = 64 << 20;

#[derive(Debug)]
pub enum OpenError {
    Io(io::Error),
    Empty,
    Foreign,
    Newer(u32),
    CutShort,
    DamagedHeader,
}

impl fmt::Display for OpenError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(error) if error.kind() == io::ErrorKind::NotSeekable => {
                out.write_str("a recording can't be read from a pipe; save it to a file first")
            }
            Self::Io(error) => error.fmt(out),
            Self::Empty => out.write_str("the file is empty, so it is not a clshim recording"),
            Self::Foreign => out.write_str("not a clshim recording"),
            Self::Newer(version) => write!(
                out,
                "the recording has format version {version}, and this clshim reads up to version {VERSION}; use a newer clshim"
            ),
            Self::CutShort => out.write_str("the recording is truncated before its first call"),
            Self::DamagedHeader => out.write_str("the recording's header is damaged"),
        }
    }
}

impl OpenError {
    /// Whether the file never was a recording.
    pub fn is_foreign(&self) -> bool {
        matches!(self, Self::Empty | Self::Foreign)
    }
}

impl error::Error for OpenError {}

impl From<io::Error> for OpenError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => OpenError::CutShort,
            _ => OpenError::Io(error),
        }
    }
}

/// What is wrong with the file. Reading the events may find more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    pub is_truncated: bool,
    /// The tables that name functions and constants have changed.
    pub in_preamble: bool,
    /// Blocks that are missing, or that were read only as far as they made sense.
    pub blocks: u64,
}

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub index: u32,
    pub header: BlockHeader,
}

pub struct Recording {
    source: Mutex<Box<dyn Source>>,
    header: Header,
    text: String,
    functions: Vec<Function>,
    parameter_lists: Vec<u16>,
    parameters: Vec<Parameter>,
    families: Vec<Family>,
    constants: Vec<Constant>,
    program: Vec<u8>,
    names: HashMap<u32, Box<[u8]>>,
    /// Each lane's blocks, oldest first.
    pub(super) lanes: Vec<Vec<Block>>,
    lost_calls: u64,
    damage: Mutex<Damage>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn table<T: Pod>(bytes: &[u8]) -> Vec<T> {
    let items = bytes.chunks_exact(size_of::<T>());
    items.map(bytemuck::pod_read_unaligned).collect()
}

fn read_header(source: &mut dyn Source) -> Result<Header, OpenError> {
    let mut bytes = Vec::new();
    let size = size_of::<Header>();
    source.take(size as u64).read_to_end(&mut bytes)?;
    let mut header = Header::default();
    bytes_of_mut(&mut header)[..bytes.len()].copy_from_slice(&bytes);
    let is_sane = (SMALLEST_BLOCK..=LARGEST_BLOCK).contains(&(header.block_size as usize))
        && header.preamble_size() <= LARGEST_PREAMBLE;
    match header.version {
        _ if bytes.is_empty() => Err(OpenError::Empty),
        _ if header.magic != MAGIC => Err(OpenError::Foreign),
        version if version > VERSION => Err(OpenError::Newer(version)),
        _ if bytes.len() < size => Err(OpenError::CutShort),
        VERSION if is_sane => Ok(header),
        _ => Err(OpenError::DamagedHeader),
    }
}

impl Recording {
    pub fn open(path: impl AsRef<Path>) -> Result<Recording, OpenError> {
        Recording::new(File::open(path)?)
    }

    pub fn new(mut source: impl Read + Seek + Send + 'static) -> Result<Recording, OpenError> {
        let header = read_header(&mut source)?;
        let mut preamble = vec![0; header.preamble_size() as usize];
        source.rewind()?;
        source.read_exact(&mut preamble)?;
        let size = source.seek(SeekFrom::End(0))?;
        let damage = Damage {
            is_truncated: size < header.offset_of(header.progress.blocks),
            in_preamble: checksum(&preamble[Header::CHECKED_FROM..]) != header.checksum,
            blocks: 0,
        };
        let mut rest = &preamble[size_of::<Header>()..];
        let [
            text,
            functions,
            lists,
            parameters,
            families,
            constants,
            program,
        ] = header
            .sizes
            .map(|size| rest.split_off(..size as usize).unwrap_or_default());
        // These names are printed as they are.
        let printable = |byte: &u8| match byte {
            b'"' | b'\\' | b'<' | b'>' | b'&' | ..b' ' | 0x7f.. => '?',
            _ => char::from(*byte),
        };
        let mut recording = Recording {
            source: Mutex::new(Box::new(source)),
            header,
            text: text.iter().map(printable).collect(),
            functions: table(functions),
            parameter_lists: table(lists),
            parameters: table(parameters),
            families: table(families),
            constants: table(constants),
            program: program.into(),
            names: HashMap::new(),
            lanes: Vec::new(),
            lost_calls: header.progress.unrecorded,
            damage: Mutex::new(damage),
        };
        for function in &mut recording.functions {
            function.count = function.count.min(Schema::MOST_LISTED);
        }
        recording.find_lanes(size);
        Ok(recording)
    }

    fn read_at(&self, offset: u64, length: usize, into: &mut Vec<u8>) -> io::Result<usize> {
        into.clear();
        into.reserve_exact(length);
        let mut source = locked(&self.source);
        source.seek(SeekFrom::Start(offset))?;
        source.by_ref().take(length as u64).read_to_end(into)
    }

    fn find_lanes(&mut self, size: u64) {
        let mut lanes = BTreeMap::<u32, Vec<Block>>::new();
        let mut bytes = Vec::new();
        for index in (0..u32::MAX).take_while(|index| self.header.offset_of(*index) < size) {
            let offset = self.header.offset_of(index);
            let _ = self.read_at(offset, size_of::<BlockHeader>(), &mut bytes);
            let header = bytemuck::try_pod_read_unaligned(&bytes).ok();
            let header = header.filter(|header: &BlockHeader| {
                [BlockHeader::CALLS, BlockHeader::NAMES].contains(&header.content)
                    && header.used < self.header.block_size
                    && (lanes.len() <= MOST_LANES || lanes.contains_key(&header.lane))
            });
            match header {
                Some(header) => lanes
                    .entry(header.lane)
                    .or_default()
                    .push(Block { index, header }),
                // The writer died, or the disk filled, while this one was being made.
                None if bytes.iter().all(|byte| *byte == 0) && self.state() != Progress::EXITED => {
                }
                None => self.note_damaged_block(),
            }
        }
        for (lane, mut blocks) in lanes {
            // A copy may be torn, so the lane's own block stands for it until it is emptied.
            blocks.sort_by_key(|block| {
                let header = block.header;
                (header.sequence, header.used == 0, block.index != lane)
            });
            blocks.dedup_by_key(|block| block.header.sequence);
            self.add_lane(blocks);
        }
    }

    fn add_lane(&mut self, blocks: Vec<Block>) {
        let first = blocks[0].header;
        if first.content == BlockHeader::NAMES {
            return self.read_names(&blocks);
        }
        self.lost_calls = self.lost_calls.saturating_add(first.calls_before);
        let mut pairs = blocks.windows(2);
        if pairs.any(|pair| pair[1].header.sequence - pair[0].header.sequence > 1) {
            self.note_damaged_block();
        }
        self.lanes.push(blocks);
    }

    fn read_names(&mut self, blocks: &[Block]) {
        let (mut bytes, schema) = (Vec::new(), Schema::default());
        let mut kept: usize = self.names.values().map(|name| name.len() + 64).sum();
        for block in blocks {
            self.read_block(*block, &mut bytes);
            let mut rest = bytes.get(size_of::<BlockHeader>()..).unwrap_or_default();
            while let Some((record::NAME, body)) = split_record(&mut rest)
                && kept < NAMES_KEPT
            {
                let mut body = Decoder::new(&schema, body);
                let label = body.unsigned().unwrap_or(0) as u32;
                self.names.insert(label, body.rest().into());
                kept += body.rest().len() + 64;
            }
        }
    }

    /// Reads its header and records. False if they are not as they were written.
    pub(super) fn read_block(&self, block: Block, into: &mut Vec<u8>) -> bool {
        let length_with = |records: u32| size_of::<BlockHeader>().saturating_add(records as usize);
        let (offset, header) = (self.header.offset_of(block.index), block.header);
        let is_whole = self
            .read_at(offset, length_with(header.used), into)
            .is_ok_and(|length| length == length_with(header.used));
        // A program that is still running may have put other calls here.
        let identity = BlockHeader::CHECKED_FROM..size_of::<BlockHeader>();
        if into.get(identity.clone()) != bytemuck::bytes_of(&header).get(identity) {
            into.clear();
        }
        let checked = into.get(BlockHeader::CHECKED_FROM..length_with(header.checked));
        let is_sound = is_whole
            && checked
                .is_some_and(|bytes| header.checked == 0 || checksum(bytes) == header.checksum);
        if !is_sound {
            self.note_damaged_block();
        }
        is_sound
    }

    pub(super) fn note_damaged_block(&self) {
        locked(&self.damage).blocks += 1;
    }

    pub fn schema(&self) -> Schema<'_> {
        Schema {
            text: &self.text,
            functions: &self.functions,
            parameter_lists: &self.parameter_lists,
            parameters: &self.parameters,
            families: &self.families,
            constants: &self.constants,
        }
    }

    /// The calls and commands of all threads, in time order.
    pub fn events(&self) -> Events<'_> {
        Events::new(self)
    }

    pub fn process(&self) -> Process {
        self.header.process
    }

    /// The path of the recorded program, as its system spelt it.
    pub fn program(&self) -> &[u8] {
        &self.program
    }

    /// One of the constants of [`Progress`].
    pub fn state(&self) -> u32 {
        self.header.progress.state
    }

    /// The calls that gave way at the size limit.
    pub fn lost_calls(&self) -> u64 {
        self.lost_calls
    }

    pub fn damage(&self) -> Damage {
        *locked(&self.damage)
    }

    /// The bytes that [`Events::bytes_read`] reaches at the end.
    pub fn bytes_to_read(&self) -> u64 {
        let blocks = self.lanes.iter().flatten();
        blocks.map(|block| u64::from(block.header.used)).sum()
    }
}

impl Labels for Recording {
    fn label(&self, id: u32) -> &[u8] {
        self.names.get(&id).map_or(b"?", |name| name)
    }
}

/// Takes the next record's kind and body off the front.
#[inline(always)]
pub(super) fn split_record<'a>(bytes: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let (head, rest) = bytes.split_first_chunk()?;
    let head = u16::from_le_bytes(*head);
    let (body, rest) = rest.split_at_checked(usize::from(head % (1 << record::LENGTH_BITS)))?;
    *bytes = rest;
    Some((head >> record::LENGTH_BITS, body))
}
