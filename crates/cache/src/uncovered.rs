//! Finds what can change a build's result though the key stays the same.
//!
//! A false alarm costs a compile, and an oversight gives a wrong answer. So comments, strings and
//! `#if 0` are read like code, which no difference between compilers can then hide.

use std::path::Path;

use crate::identifiers;

/// What may follow `#`. These also start `include_next`.
const DIRECTIVES: [&str; 3] = ["include", "import", "embed"];

/// What reads a file or the clock. Token pasting can put each together from pieces.
const WORDS: [&str; 6] = [
    "__has_include",
    "__has_include_next",
    "__has_embed",
    "__DATE__",
    "__TIME__",
    "__TIMESTAMP__",
];

/// The starts of options that are known to name no file, unless they hold a path.
const PLAIN_OPTIONS: [&str; 9] = [
    "-cl-", "-qcom-", "-w", "-W", "-O", "-fno-", "-ffast-", "-ffp-", "-nv-",
];

/// The headers that drivers include by themselves, and would take from a folder of `-I`.
const IMPLICIT_HEADERS: [&str; 3] = ["opencl-c.h", "opencl-c-base.h", "clc/clc.h"];

/// Programs with these are handed to extension functions, which would get the unbuilt program.
const IL_EXTENSIONS: [&str; 2] = ["SPV_INTEL_global_variable", "SPV_INTEL_function_pointers"];

#[inline(never)]
pub fn contains(text: &[u8], part: &str) -> bool {
    (0..text.len()).any(|start| text[start..].starts_with(part.as_bytes()))
}

/// The text with no line splices or zeros, and with `#` for its digraph and trigraph.
fn normalised(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let (byte, rest) = match text {
            [b'?', b'?', b'=', rest @ ..] => (b'#', rest),
            [b'?', b'?', b'/', rest @ ..] => (b'\\', rest),
            _ => (*first, rest),
        };
        text = rest;
        if byte == b'\\' {
            // Compilers forgive blanks at the end of a continued line.
            let blanks = rest.iter().take_while(|it| b" \t\x0b\x0c".contains(it));
            if let [b'\r', b'\n', next @ ..]
            | [b'\n', b'\r', next @ ..]
            | [b'\n' | b'\r', next @ ..] = &rest[blanks.count()..]
            {
                text = next;
                continue;
            }
        }
        if byte == b':' && plain.pop_if(|last| *last == b'%').is_some() {
            plain.push(b'#');
        } else if byte != 0 {
            plain.push(byte);
        }
    }
    plain
}

fn directive_in(text: &[u8]) -> Option<&'static str> {
    let mut has_hidden_directive = false;
    for after in text.split(|byte| *byte == b'#').skip(1) {
        let blanks = after.iter().take_while(|byte| !byte.is_ascii_graphic());
        let after = &after[blanks.count()..];
        // A comment, or a blank written as `\u00a0`.
        has_hidden_directive |= after.starts_with(b"/*") || after.starts_with(b"\\");
        let mut directives = DIRECTIVES.iter();
        if let Some(directive) = directives.find(|name| after.starts_with(name.as_bytes())) {
            return Some(directive);
        }
    }
    let mut directives = DIRECTIVES.iter().filter(|_| has_hidden_directive);
    directives.find(|name| contains(text, name)).copied()
}

/// Whether `word` is one of the text's identifiers or, with `can_paste`, several of them in a row.
fn can_spell(text: &[u8], word: &[u8], can_paste: bool) -> bool {
    // For each place in the word, a bit for each place that one identifier leads to from there.
    let mut steps = [0_u32; 32];
    for piece in identifiers(text) {
        for start in 0..if can_paste { word.len() } else { 1 } {
            if word[start..].starts_with(piece) {
                steps[start] |= 1 << (start + piece.len());
            }
        }
    }
    let mut reached = 1;
    for (start, step) in steps.iter().enumerate() {
        if reached >> start & 1 != 0 {
            reached |= step;
        }
    }
    reached >> word.len() & 1 != 0
}

/// Why OpenCL C with these options can't be cached. Macros of the options count as source.
pub fn in_source(source: &[u8], options: &[u8]) -> Option<String> {
    if source.contains(&0) {
        return Some("the source has a zero byte, where drivers differ on what they read".into());
    }
    let text = normalised(&[source, b"\n\n", options].concat());
    if let Some(directive) = directive_in(&text) {
        return Some(format!("the source has #{directive}"));
    }
    let can_paste = contains(&text, "##");
    let mut words = WORDS.iter();
    let word = words.find(|word| can_spell(&text, word.as_bytes(), can_paste));
    let mut assembly = [".incbin", ".include"]
        .iter()
        .filter(|_| contains(&text, "asm"));
    let word = word.or_else(|| assembly.find(|name| contains(&text, name)))?;
    Some(format!("the source uses {word}, or can paste it together"))
}

/// Why a SPIR-V module can't be cached.
pub fn in_il(il: &[u8]) -> Option<String> {
    let extension = IL_EXTENSIONS.iter().find(|name| contains(il, name))?;
    Some(format!("the IL uses {extension}"))
}

/// Takes the next word off the text, without its quotes.
fn next_word(text: &mut &[u8]) -> Option<Vec<u8>> {
    let (mut word, mut quote) = (Vec::new(), None);
    *text = Some(text.trim_ascii_start()).filter(|text| !text.is_empty())?;
    while let Some(&byte) = text.split_off_first() {
        match byte {
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ if quote.is_none() && (byte.is_ascii_whitespace() || byte == 0x0b) => break,
            _ => word.push(byte),
        }
    }
    Some(word)
}

/// Why a build with these options can't be cached. An option that is not known may name a file.
pub fn in_options(mut options: &[u8]) -> Option<String> {
    while let Some(mut word) = next_word(&mut options) {
        if matches!(&word[..], b"-D" | b"-U" | b"-I") {
            word.extend(next_word(&mut options).unwrap_or_default());
        }
        // A driver that knows no quotes would find further options inside them.
        let hides_option = |pair: &[u8]| pair[0] <= b' ' && matches!(pair[1], b'-' | b'@');
        let is_covered = match &word[..] {
            _ if word.windows(2).any(hides_option) => false,
            [] | b"-g" | [b'-', b'D' | b'U', ..] => true,
            // The source includes nothing, or it would not be cached.
            [b'-', b'I', folder @ ..] => str::from_utf8(folder).is_ok_and(|folder| {
                let mut headers = IMPLICIT_HEADERS.iter();
                !headers.any(|header| Path::new(folder).join(header).exists())
            }),
            _ => {
                let mut plain = PLAIN_OPTIONS.iter();
                plain.any(|start| word.starts_with(start.as_bytes()))
                    && !word.iter().any(|byte| b"/\\,@".contains(byte))
            }
        };
        if !is_covered {
            return Some(format!(
                "the option {} may name a file",
                word.escape_ascii()
            ));
        }
    }
    None
}
