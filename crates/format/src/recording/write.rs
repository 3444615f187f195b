//! Puts records into a block, so that it can be read whenever its writer dies.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use bytemuck::{bytes_of, cast_slice};

use super::Command;
use super::layout::{BlockHeader, Header, MAGIC, Process, VERSION, checksum, record};
use crate::{Encoder, RECORD_CAPACITY, Schema};

/// The bytes before the first block.
pub fn preamble(schema: &Schema, process: Process, program: &[u8], block_size: usize) -> Vec<u8> {
    let parts = [
        schema.text.as_bytes(),
        cast_slice(schema.functions),
        cast_slice(schema.parameter_lists),
        cast_slice(schema.parameters),
        cast_slice(schema.families),
        cast_slice(schema.constants),
        program,
    ];
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        process,
        block_size: block_size as u32,
        sizes: parts.map(|part| part.len() as u32),
        ..Header::default()
    };
    let mut bytes = bytes_of(&header).to_vec();
    parts.iter().for_each(|part| bytes.extend_from_slice(part));
    let sum = checksum(&bytes[Header::CHECKED_FROM..]);
    bytes[offset_of!(Header, checksum)..][..4].copy_from_slice(&sum.to_le_bytes());
    bytes
}

const RECORDS_START: usize = size_of::<BlockHeader>();

/// Each addition needs [`has_room`](Self::has_room), which for an entry covers its exit too.
pub struct BlockWriter<'a> {
    block: &'a mut [u8],
    end: usize,
    last_entry: usize,
    /// Of the last entry, command or change of thread.
    time: u64,
    header: BlockHeader,
    calls: u64,
}

impl<'a> BlockWriter<'a> {
    /// `block` is all zeros.
    pub fn new(block: &'a mut [u8], content: [u8; 4], lane: u32) -> Self {
        let header = BlockHeader {
            content,
            lane,
            ..BlockHeader::default()
        };
        block[..RECORDS_START].copy_from_slice(bytes_of(&header));
        BlockWriter {
            block,
            end: RECORDS_START,
            last_entry: RECORDS_START,
            time: 0,
            header,
            calls: 0,
        }
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.end + RECORD_CAPACITY <= self.block.len()
    }

    /// One store, between all that came before and all that follows.
    #[inline(always)]
    fn publish(&mut self, offset: usize, value: u32) {
        compiler_fence(SeqCst);
        self.block[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        compiler_fence(SeqCst);
    }

    /// Gives the place of what `values` wrote. The record shares its capacity with those since `base`.
    #[inline(always)]
    fn append(
        &mut self,
        base: usize,
        kind: u16,
        numbers: impl FnOnce(&mut Encoder),
        values: impl FnOnce(&mut Encoder),
    ) -> Range<usize> {
        let start = self.end;
        let window = self.block[base..].first_chunk_mut();
        let mut out = Encoder::after(window.expect("the block has room"), start - base + 2);
        numbers(&mut out);
        let values_start = base + out.length();
        values(&mut out);
        self.end = base + out.length();
        let head = kind << record::LENGTH_BITS | (self.end - start - 2) as u16;
        out.patch(start - base, head);
        let used = (self.end - RECORDS_START) as u32;
        self.publish(offset_of!(BlockHeader, used), used);
        values_start..self.end
    }

    #[inline(always)]
    fn advance(&mut self, now: u64) -> u64 {
        let elapsed = now.saturating_sub(self.time);
        self.time += elapsed;
        elapsed
    }

    #[inline(never)]
    fn append_rare(&mut self, kind: u16, numbers: &[u64], values: &dyn Fn(&mut Encoder)) {
        let numbers = |out: &mut Encoder| numbers.iter().for_each(|number| out.unsigned(*number));
        self.append(self.end, kind, numbers, values);
    }

    /// Says whose calls follow. It comes first in each block.
    pub fn thread(&mut self, thread: u32) {
        self.append_rare(record::THREAD, &[thread.into(), self.time], &|_| {});
    }

    /// Gives the call's start, which is never before the lane's last, and the place of its inputs.
    #[inline(always)]
    pub fn entry(
        &mut self,
        now: u64,
        function: u16,
        inputs: impl FnOnce(&mut Encoder),
    ) -> (u64, Range<usize>) {
        self.calls += 1;
        let elapsed = self.advance(now);
        let numbers = |out: &mut Encoder| {
            out.unsigned(elapsed);
            out.unsigned(function.into());
        };
        self.last_entry = self.end;
        (
            self.time,
            self.append(self.end, record::ENTRY, numbers, inputs),
        )
    }

    /// Follows its entry directly.
    #[inline(always)]
    pub fn exit(&mut self, duration: u64, exit: impl FnOnce(&mut Encoder)) -> Range<usize> {
        let numbers = |out: &mut Encoder| out.unsigned(duration);
        self.append(self.last_entry, record::EXIT, numbers, exit)
    }

    pub fn name(&mut self, label: u32, text: &[u8]) {
        self.append_rare(record::NAME, &[label.into()], &|out| out.bytes(text));
    }

    pub fn command(&mut self, now: u64, command: &Command) {
        let numbers = [
            self.advance(now.max(command.call_start)),
            self.time - command.call_start,
            command.queued.wrapping_sub(command.call_start),
            command.submitted.wrapping_sub(command.queued),
            command.started.wrapping_sub(command.submitted),
            command.ended.wrapping_sub(command.started),
            command.thread.into(),
            command.function.into(),
            command.label.into(),
        ];
        self.append_rare(record::COMMAND, &numbers, &|out| {
            out.signed(command.status.into());
            out.handle(command.queue);
        });
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.block
    }

    /// Brings the checksum up to date.
    pub fn seal(&mut self) {
        let sum = checksum(&self.block[BlockHeader::CHECKED_FROM..self.end]);
        self.publish(offset_of!(BlockHeader, checked), 0);
        self.publish(offset_of!(BlockHeader, checksum), sum);
        let checked = (self.end - RECORDS_START) as u32;
        self.publish(offset_of!(BlockHeader, checked), checked);
    }

    /// Empties the block, once it has been copied.
    pub fn restart(&mut self) {
        self.publish(offset_of!(BlockHeader, checked), 0);
        self.publish(offset_of!(BlockHeader, used), 0);
        self.header.sequence = self.header.sequence.wrapping_add(1);
        self.header.calls_before = self.calls;
        self.block[..RECORDS_START].copy_from_slice(bytes_of(&self.header));
        self.end = RECORDS_START;
    }
}
