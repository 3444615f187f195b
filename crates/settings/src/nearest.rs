//! Suggestions for a misspelt name.

/// The `count` candidates most like `typed`, best first, whatever the letter case.
pub fn ranked<'a>(
    typed: &str,
    candidates: &mut dyn Iterator<Item = &'a str>,
    count: usize,
) -> Vec<&'a str> {
    // Edit distance is quadratic, and no real name is this long.
    const COMPARED: usize = 128;
    let fold = |text: &str| -> Vec<u8> {
        let bytes = text.bytes().take(COMPARED);
        bytes.map(|byte| byte.to_ascii_lowercase()).collect()
    };
    let typed = fold(typed);
    let mut best: Vec<((bool, usize), &str)> = Vec::new();
    for candidate in candidates {
        let folded = fold(candidate);
        let unrelated = !folded.starts_with(&typed) && !typed.starts_with(&folded);
        let distance = strsim::generic_levenshtein(&typed, &folded);
        let rank = (unrelated && distance > 2, distance);
        let place = best.partition_point(|(other, _)| *other <= rank);
        best.insert(place, (rank, candidate));
        best.truncate(count);
    }
    best.into_iter().map(|(_, candidate)| candidate).collect()
}

/// The candidate most like `typed`, or `""` if there is none.
pub fn nearest<'a>(typed: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> &'a str {
    ranked(typed, candidates, 1).pop().unwrap_or_default()
}
