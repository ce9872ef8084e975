//! The nearest name, for error messages.

use std::borrow::Cow;
use std::cmp::Reverse;

/// Longer names are not typos, and comparing them would take quadratic time.
const LONGEST_COMPARED: usize = 64;
/// Of more candidates, only those that start and end most like the name are compared with it.
const MOST_COMPARED: usize = 64;
const MOST_LISTED: usize = 12;
const LONGEST_QUOTED: usize = 80;

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = name.len().div_ceil(3).max(1);
    let mut likely: Vec<_> = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .enumerate()
        .map(|(order, candidate)| (Reverse(shared_ends(&name, candidate)), order, candidate))
        .collect();
    if likely.len() > MOST_COMPARED {
        likely.select_nth_unstable(MOST_COMPARED);
        likely.truncate(MOST_COMPARED);
    }
    let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    let ranked =
        likely.into_iter().map(|(_, order, candidate)| (distance(candidate), order, candidate));
    let (distance, _, nearest) = ranked.min()?;
    if distance <= tolerance { Some(nearest) } else { None }
}

/// How many bytes two names share at their starts and at their ends.
fn shared_ends(left: &str, right: &str) -> usize {
    let is_shared = |(left, right): &(u8, u8)| left.eq_ignore_ascii_case(right);
    left.bytes().zip(right.bytes()).take_while(is_shared).count()
        + left.bytes().rev().zip(right.bytes().rev()).take_while(is_shared).count()
}

/// Advice for an unknown `name`: the nearest candidate, or else the first few.
pub fn advice<'a>(name: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
    if let Some(nearest) = nearest(name, candidates.clone()) {
        return format!("did you mean `{nearest}`?");
    }
    let listed: Vec<_> = candidates.clone().take(MOST_LISTED).collect();
    let more = if candidates.count() > MOST_LISTED { ", ..." } else { "" };
    if listed.is_empty() {
        "there are none to choose from".to_owned()
    } else {
        format!("expected one of `{}`{more}", listed.join("`, `"))
    }
}

/// Keeps a message short, whatever it quotes.
pub fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(LONGEST_QUOTED) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}
