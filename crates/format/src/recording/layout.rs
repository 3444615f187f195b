//! The fixed parts of a recording. All numbers are little-endian, as every supported system is.

use bytemuck::{Pod, Zeroable};

const _: () = assert!(cfg!(target_endian = "little"));

pub const MAGIC: [u8; 8] = *b"\x89CLSHIM\n";
pub const VERSION: u32 = 1;

pub const SMALLEST_BLOCK: usize = 16 << 10;
pub const LARGEST_BLOCK: usize = 64 << 10;
/// A reader holds one block of each lane at a time, so this bounds its memory.
pub const MOST_LANES: usize = 1024;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub version: u32,
    /// Of the rest of the preamble, from `process` on.
    pub checksum: u32,
    pub progress: Progress,
    pub process: Process,
    pub block_size: u32,
    /// The bytes in each of the schema's six tables and in the program's path, which follow.
    pub sizes: [u32; 7],
}

impl Header {
    pub const CHECKED_FROM: usize = std::mem::offset_of!(Header, process);

    pub fn preamble_size(&self) -> u64 {
        let sizes = self.sizes.iter().map(|size| u64::from(*size));
        sizes.sum::<u64>() + size_of::<Header>() as u64
    }

    pub fn offset_of(&self, block: u32) -> u64 {
        self.preamble_size().next_multiple_of(4096) + u64::from(block) * u64::from(self.block_size)
    }
}

/// What changes while the program runs.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Progress {
    /// The last time that the writer was known to be alive, in nanoseconds since 1970.
    pub latest: u64,
    /// Calls for which no lane was free.
    pub unrecorded: u64,
    /// How many blocks the file has.
    pub blocks: u32,
    pub state: u32,
}

impl Progress {
    /// Also the state after a crash, a kill, `_exit` or `exec`.
    pub const RUNNING: u32 = 0;
    pub const EXITED: u32 = 1;
    /// A write failed, and the program went on unrecorded.
    pub const STOPPED: u32 = 2;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Process {
    /// The time from which all others count, on the machine's monotonic clock.
    pub monotonic_epoch: u64,
    /// The same moment, in nanoseconds since 1970.
    pub wall_epoch: u64,
    pub id: u32,
    pub parent: u32,
    pub session: u32,
    pub flags: u32,
}

impl Process {
    /// It was forked after its parent's first call, so it goes on with the parent's objects.
    pub const FORKED: u32 = 1;
    pub const DEVICE_TIME: u32 = 2;

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// A lane is a block that one thread at a time writes through a mapping. When it is full it is
/// copied to another block, and starts again.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BlockHeader {
    /// The bytes of records that follow. Storing it commits them.
    pub used: u32,
    /// How many of those the checksum covers.
    pub checked: u32,
    pub checksum: u32,
    /// `CALLS` or `NAMES`.
    pub content: [u8; 4],
    /// The index of the lane's own block.
    pub lane: u32,
    /// How many times the lane was full before.
    pub sequence: u32,
    pub calls_before: u64,
}

impl BlockHeader {
    pub const CALLS: [u8; 4] = *b"CALL";
    pub const NAMES: [u8; 4] = *b"NAME";
    pub const CHECKED_FROM: usize = std::mem::offset_of!(BlockHeader, content);
}

/// A record starts with 16 bits: one of these, above the length of its body.
pub(super) mod record {
    pub const LENGTH_BITS: u32 = 12;

    pub const THREAD: u16 = 1;
    pub const ENTRY: u16 = 2;
    pub const EXIT: u16 = 3;
    pub const NAME: u16 = 4;
    pub const COMMAND: u16 = 5;
}

#[inline(never)]
pub(super) fn checksum(bytes: &[u8]) -> u32 {
    xxhash_rust::xxh64::xxh64(bytes, 0) as u32
}
