//! Writes values in the encoding that docs/recording-format.md defines.

use crate::Handle;
use crate::schema::Type;

/// No call's inputs and outputs together are longer. Lists and texts are cut short to keep it so.
pub const RECORD_CAPACITY: usize = 4096;

/// What stays free for the plain values that may follow the last list.
const RESERVE: usize = 1024;

/// The first number of a pointer's encoding.
pub(crate) mod head {
    pub const NULL: u64 = 0;
    pub const ADDRESS: u64 = 1;
    pub const HANDLE: u64 = 2;
    pub const TYPED: u64 = 3;
    /// Plus twice the count of items, plus 1 if there were more.
    pub const LIST: u64 = 4;
}

pub struct Encoder<'a> {
    bytes: &'a mut [u8; RECORD_CAPACITY],
    length: usize,
}

impl<'a> Encoder<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8; RECORD_CAPACITY]) -> Self {
        Encoder::after(bytes, 0)
    }

    /// Leaves the first `length` bytes alone.
    #[inline(always)]
    pub(crate) fn after(bytes: &'a mut [u8; RECORD_CAPACITY], length: usize) -> Self {
        Encoder { bytes, length }
    }

    /// Runs `write` on a copy. An encoder whose address never escapes stays in registers.
    #[inline(always)]
    pub fn locally(&mut self, write: impl FnOnce(&mut Encoder)) {
        let mut copy = Encoder::after(self.bytes, self.length);
        write(&mut copy);
        self.length = copy.length;
    }

    #[inline(always)]
    pub(crate) fn length(&self) -> usize {
        self.length.min(RECORD_CAPACITY)
    }

    /// Fills two bytes that were left alone.
    #[inline(always)]
    pub(crate) fn patch(&mut self, place: usize, value: u16) {
        let place = place.min(RECORD_CAPACITY - 2);
        self.bytes[place..place + 2].copy_from_slice(&value.to_le_bytes());
    }

    #[inline(always)]
    pub fn finish(self) -> &'a mut [u8] {
        &mut self.bytes[..self.length.min(RECORD_CAPACITY)]
    }

    /// The bytes that lists and texts may still take.
    #[inline(always)]
    pub fn room(&self) -> usize {
        (RECORD_CAPACITY - RESERVE).saturating_sub(self.length)
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.bytes[self.length % RECORD_CAPACITY] = byte;
        self.length += 1;
    }

    #[inline(always)]
    pub fn unsigned(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    #[inline(always)]
    pub fn signed(&mut self, value: i64) {
        self.unsigned(((value << 1) ^ (value >> 63)) as u64);
    }

    /// The status that the program got, and the driver's if that was another.
    #[inline(always)]
    pub fn status(&mut self, status: i32, driver_status: i32) {
        if status == 0 && driver_status == 0 {
            return self.byte(0);
        }
        self.signed(i64::from(status) * 2 + i64::from(status != driver_status));
        if status != driver_status {
            self.signed(driver_status.into());
        }
    }

    /// A pointer or handle of which nothing but its value is known.
    #[inline(always)]
    pub fn address(&mut self, address: u64) {
        if address == 0 {
            return self.unsigned(head::NULL);
        }
        self.unsigned(head::ADDRESS);
        self.unsigned(address);
    }

    /// An object, whose number is not 0.
    #[inline(always)]
    pub fn handle(&mut self, handle: Handle) {
        let labelled = handle.label != 0;
        self.unsigned(handle.number << 6 | u64::from(handle.kind) << 1 | u64::from(labelled));
        if labelled {
            self.unsigned(handle.label.into());
        }
    }

    /// A pointer to bytes that turned out to be a handle.
    #[inline(always)]
    pub fn pointer_to_handle(&mut self, handle: Handle) {
        self.unsigned(head::HANDLE);
        self.handle(handle);
    }

    /// Gives the pointer that follows another type than its parameter's.
    pub fn typed(&mut self, ty: Type) {
        self.unsigned(head::TYPED);
        self.byte(ty.class.0);
        self.byte(ty.width);
        self.unsigned(ty.family.into());
    }

    /// Starts a pointer to `total` items, of which `shown` follow.
    #[inline(always)]
    pub fn list(&mut self, shown: usize, total: u64) {
        let is_cut = total > shown as u64;
        self.unsigned(head::LIST + 2 * shown as u64 + u64::from(is_cut));
        if is_cut {
            self.unsigned(total);
        }
    }

    /// At most `room()` bytes.
    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        let Some(space) = self.bytes.get_mut(self.length..self.length + bytes.len()) else {
            return;
        };
        // The usual kernel arguments, without a call to memcpy.
        match bytes.len() {
            4 => space[..4].copy_from_slice(&bytes[..4]),
            8 => space[..8].copy_from_slice(&bytes[..8]),
            _ => space.copy_from_slice(bytes),
        }
        self.length += bytes.len();
    }
}
