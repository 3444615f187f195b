//! Reading source text, as far as names and the cache's rules need.

/// Each run of letters, digits and underscores, in comments and strings too.
pub fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
        .filter(|word| !word.is_empty())
}
