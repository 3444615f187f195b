//! The hash that names sources and entries.

use std::fmt;

/// A SHA-256. It prints in hexadecimal, with at most as many digits as the format's precision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Digest {
        Digest(hmac_sha256::Hash::hash(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = f.precision().map_or(self.0.len(), |digits| digits / 2);
        let mut bytes = self.0.iter().take(count);
        bytes.try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
