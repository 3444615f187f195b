//! Writes protobuf straight into a buffer: a message type for each packet would allocate for each argument.

/// The field numbers of Perfetto's `trace.proto`.
pub mod field {
    pub const PACKET: u32 = 1;

    pub mod packet {
        pub const TIMESTAMP: u32 = 8;
        pub const SEQUENCE: u32 = 10;
        pub const EVENT: u32 = 11;
        pub const INTERNED: u32 = 12;
        pub const SEQUENCE_FLAGS: u32 = 13;
        pub const TRACK: u32 = 60;
    }

    pub mod event {
        pub const CATEGORY: u32 = 22;
        pub const ANNOTATION: u32 = 4;
        pub const TYPE: u32 = 9;
        pub const NAME_ID: u32 = 10;
        pub const TRACK: u32 = 11;
        pub const COUNTER_VALUE: u32 = 30;
        pub const FLOW: u32 = 47;
        pub const TERMINATING_FLOW: u32 = 48;
    }

    pub mod annotation {
        pub const NAME_ID: u32 = 1;
        pub const UNSIGNED: u32 = 3;
        pub const SIGNED: u32 = 4;
        pub const STRING: u32 = 6;
        pub const NAME: u32 = 10;
    }

    pub mod interned {
        pub const EVENT_NAME: u32 = 2;
        pub const ANNOTATION_NAME: u32 = 3;
        pub const ID: u32 = 1;
        pub const TEXT: u32 = 2;
    }

    pub mod track {
        pub const ID: u32 = 1;
        pub const NAME: u32 = 2;
        pub const PROCESS: u32 = 3;
        pub const THREAD: u32 = 4;
        pub const PARENT: u32 = 5;
        pub const COUNTER: u32 = 8;

        /// In both a process and a thread.
        pub const PID: u32 = 1;
        pub const PROCESS_NAME: u32 = 6;
        pub const TID: u32 = 2;
        pub const THREAD_NAME: u32 = 5;
        pub const COUNTER_UNIT: u32 = 3;
    }
}

#[derive(Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    #[inline(always)]
    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    #[inline(always)]
    pub fn number(&mut self, field: u32, value: u64) {
        self.varint((field << 3).into());
        self.varint(value);
    }

    #[inline(always)]
    pub fn fixed(&mut self, field: u32, value: u64) {
        self.varint((field << 3 | 1).into());
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    pub fn text(&mut self, field: u32, text: &str) {
        self.nested(field, |body| body.0.extend_from_slice(text.as_bytes()));
    }

    /// A message or a string, whose length is filled in afterwards.
    #[inline(always)]
    pub fn nested(&mut self, field: u32, write: impl FnOnce(&mut Message)) {
        self.varint((field << 3 | 2).into());
        let place = self.0.len();
        self.0.push(0);
        write(self);
        match self.0.len() - place - 1 {
            length @ ..0x80 => self.0[place] = length as u8,
            length => self.widen(place, length),
        }
    }

    fn widen(&mut self, place: usize, length: usize) {
        let end = self.0.len();
        self.varint(length as u64 >> 7);
        let added = self.0.len() - end;
        self.0[place] = length as u8 | 0x80;
        self.0[place + 1..].rotate_right(added);
    }
}
