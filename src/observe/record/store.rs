//! A recording's blocks: lanes, names, and a ring of full blocks in which the oldest gives way.

use std::collections::VecDeque;
use std::io;
use std::mem::offset_of;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::recording::layout::{
    BlockHeader, Header, LARGEST_BLOCK, MOST_LANES, Process, Progress, SMALLEST_BLOCK,
};
use clshim_format::recording::{BlockWriter, preamble};
use memmap2::MmapOptions;

use super::claim::{self, wall_clock};
use crate::api::SCHEMA;
use crate::host::{fork_count, say, settings};
use crate::objects::labels;
use crate::observe::EPOCH;
use crate::os::{self, HeldFile};

const DEFAULT_LIMIT: u64 = 1 << 30;
const SMALLEST_LIMIT: u64 = 256 << 10;

pub struct Store {
    file: HeldFile,
    path: PathBuf,
    header: Header,
    most_blocks: u32,
    /// Oldest first.
    ring: VecDeque<u32>,
    lanes: u32,
    names: Option<BlockWriter<'static>>,
    name_blocks: u32,
    last_name: u32,
}

fn size_limit() -> Result<u64, String> {
    let wanted = settings().record_limit.map_or(DEFAULT_LIMIT, |size| size.0);
    let allowed = HeldFile::size_limit().unwrap_or(u64::MAX);
    if allowed < SMALLEST_LIMIT {
        return Err("the process may not write files of 256 KiB".into());
    }
    if wanted < SMALLEST_LIMIT {
        say!("CLSHIM_RECORD_LIMIT: {wanted} bytes is too small; using the least, 256 KiB");
    }
    Ok(wanted.clamp(SMALLEST_LIMIT, allowed))
}

fn this_process() -> Process {
    let monotonic_epoch = EPOCH.load(Relaxed);
    let age = os::monotonic_nanoseconds().saturating_sub(monotonic_epoch);
    let flag = |flag, is_set: bool| flag * u32::from(is_set);
    let family = os::family();
    Process {
        monotonic_epoch,
        wall_epoch: wall_clock().saturating_sub(age),
        id: std::process::id(),
        parent: family.parent,
        session: family.session,
        flags: flag(Process::FORKED, fork_count() != 0)
            | flag(Process::DEVICE_TIME, settings().device_time.is_some()),
    }
}

impl Store {
    pub fn create() -> Result<Store, String> {
        let limit = size_limit()?;
        let block_size =
            (1_u64 << (limit / 64).ilog2()).clamp(SMALLEST_BLOCK as u64, LARGEST_BLOCK as u64);
        let program = std::env::current_exe().unwrap_or_default();
        let program = program.as_os_str().as_encoded_bytes();
        let preamble = preamble(&SCHEMA, this_process(), program, block_size as usize);
        let header: Header = bytemuck::pod_read_unaligned(&preamble[..size_of::<Header>()]);
        let (file, path) = claim::file()?;
        let mut store = Store {
            file,
            path,
            header,
            most_blocks: u32::try_from((limit - header.offset_of(0)) / block_size)
                .unwrap_or(u32::MAX),
            ring: VecDeque::new(),
            lanes: 0,
            names: None,
            name_blocks: 0,
            last_name: 0,
        };
        let written = store.write(&preamble, 0);
        written.map_err(|error| store.stop(&error))?;
        Ok(store)
    }

    /// Also stores the progress.
    fn write(&mut self, bytes: &[u8], offset: u64) -> io::Result<()> {
        if self.file.intact().is_none() {
            self.file = claim::again(&self.path, self.header.process)?;
        }
        self.file.write_at(bytes, offset)?;
        self.header.progress.latest = wall_clock();
        let progress = bytemuck::bytes_of(&self.header.progress);
        self.file
            .write_at(progress, offset_of!(Header, progress) as u64)
    }

    pub fn mark(&mut self, state: u32) -> io::Result<()> {
        self.names.as_mut().map(BlockWriter::seal);
        self.header.progress.state = state;
        self.write(&[], 0)
    }

    /// Gives the problem in words.
    pub fn stop(&mut self, error: &io::Error) -> String {
        // The first error is the one to tell.
        let _ = self.mark(Progress::STOPPED);
        format!("can't write to {:?}: {error}", self.path)
    }

    /// Writes a new block, or over the oldest calls.
    fn add_block(&mut self, bytes: &[u8]) -> io::Result<u32> {
        let count = self.header.progress.blocks;
        let reused = (count == self.most_blocks).then(|| self.ring.pop_front());
        let index = reused.flatten().unwrap_or(count);
        self.header.progress.blocks = count.max(index + 1);
        self.write(bytes, self.header.offset_of(index))
            .inspect_err(|_| self.header.progress.blocks = count)?;
        Ok(index)
    }

    pub fn add_calls(&mut self, block: &[u8]) -> io::Result<()> {
        self.add_block(block)
            .map(|index| self.ring.push_back(index))
    }

    /// The zeros reserve its space, or a full disk would fault at the first store.
    fn map_block(&mut self, content: [u8; 4]) -> io::Result<BlockWriter<'static>> {
        let size = self.header.block_size as usize;
        let index = self.add_block(&vec![0; size])?;
        let mut options = MmapOptions::new();
        let options = options.offset(self.header.offset_of(index)).len(size);
        let file = self.file.intact().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: the file's lock keeps other writers away, and this block now has one owner.
        let mapping = Box::leak(Box::new(unsafe { options.map_mut(file) }?));
        Ok(BlockWriter::new(mapping, content, index))
    }

    /// Lanes take up to half of the blocks, and names a quarter, so the ring is never empty.
    pub fn new_lane(&mut self) -> io::Result<Option<(BlockWriter<'static>, bool)>> {
        let most = (self.most_blocks / 2).min(MOST_LANES as u32);
        if self.lanes == most {
            self.header.progress.unrecorded += 1;
            return self.write(&[], 0).map(|()| None);
        }
        self.lanes += 1;
        let has_plenty = self.lanes <= most / 2;
        Ok(Some((self.map_block(BlockHeader::CALLS)?, has_plenty)))
    }

    pub fn last_name(&self) -> u32 {
        self.last_name
    }

    /// Names never give way, since their objects may outlive the calls that made them.
    pub fn add_names(&mut self) -> io::Result<()> {
        while self.last_name < labels::last() {
            self.last_name += 1;
            let mut names = match self.names.take() {
                Some(names) => names,
                None => self.map_block(BlockHeader::NAMES)?,
            };
            if !names.has_room() && self.name_blocks + 1 < self.most_blocks / 4 {
                names.seal();
                self.add_block(names.bytes())?;
                self.name_blocks += 1;
                names.restart();
            }
            if names.has_room() {
                names.name(self.last_name, labels::text(self.last_name));
            }
            self.names = Some(names);
        }
        Ok(())
    }
}
