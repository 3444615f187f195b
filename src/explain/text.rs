//! Searches in text that may not be UTF-8.

/// The text before the first `mark`, and the text after it.
#[inline(never)]
pub fn split_at(text: &[u8], mark: u8) -> (&[u8], &[u8]) {
    match text.iter().position(|byte| *byte == mark) {
        Some(place) => (&text[..place], &text[place + 1..]),
        None => (text, &[]),
    }
}

/// The pieces between marks.
pub struct Pieces<'a>(pub &'a [u8], pub u8);

impl<'a> Iterator for Pieces<'a> {
    type Item = &'a [u8];

    #[inline(never)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let (piece, rest) = split_at(self.0, self.1);
        (!std::mem::replace(&mut self.0, rest).is_empty()).then_some(piece)
    }
}

/// What follows the first `part`.
#[inline(never)]
pub fn after<'a>(text: &'a [u8], part: &[u8]) -> Option<&'a [u8]> {
    (0..=text.len()).find_map(|start| text[start..].strip_prefix(part))
}

#[inline(never)]
pub fn has_part(text: &[u8], part: &str) -> bool {
    after(text, part.as_bytes()).is_some()
}

/// Whether it is one of the list's words.
#[inline(never)]
pub fn is_in(list: &str, word: &[u8]) -> bool {
    Pieces(list.as_bytes(), b' ').any(|known| known == word)
}

#[inline(never)]
pub fn trim(text: &[u8]) -> &[u8] {
    text.trim_ascii()
}

/// The number that the text starts with, or 0, and the rest.
#[inline(never)]
pub fn leading_number(mut text: &[u8]) -> (u64, &[u8]) {
    let mut number = 0_u64;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = number
            .saturating_mul(10)
            .saturating_add((digit - b'0').into());
        text = rest;
    }
    (number, text)
}

/// From `OpenCL C 1.2 PoCL`, 12. 0 if there is no version.
#[inline(never)]
pub fn version(text: &[u8]) -> u64 {
    let found = text.windows(3).find_map(|window| match window {
        [major @ b'0'..=b'9', b'.', minor @ b'0'..=b'9'] => {
            Some((major - b'0') * 10 + (minor - b'0'))
        }
        _ => None,
    });
    found.unwrap_or(0).into()
}
