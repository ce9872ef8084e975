//! The nearest name, for error messages.

/// Longer names are not typos, and comparing them would take quadratic time.
const LONGEST_COMPARED: usize = 64;
const MOST_LISTED: usize = 12;

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = name.len().div_ceil(3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Advice for an unknown `name`: the nearest candidate, or else the first few.
pub fn advice<'a>(name: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
    if let Some(nearest) = nearest(name, candidates.clone()) {
        return format!("did you mean `{nearest}`?");
    }
    let listed: Vec<_> = candidates.clone().take(MOST_LISTED).collect();
    let more = if candidates.count() > MOST_LISTED { ", ..." } else { "" };
    match listed.is_empty() {
        true => "there are none to choose from".to_owned(),
        false => format!("expected one of `{}`{more}", listed.join("`, `")),
    }
}
