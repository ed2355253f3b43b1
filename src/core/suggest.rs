//! Near names for error messages.

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<T: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    // Comparing two names takes quadratic time, and nobody types a huge one.
    const LONGEST: usize = 100;
    if name.len() > LONGEST {
        return None;
    }
    let tolerance = (name.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(name, candidate.as_ref()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// ` (did you mean 'NAME'?)`, or nothing if no candidate is close.
pub(crate) fn did_you_mean<T: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = T>,
) -> String {
    nearest(name, candidates)
        .map_or_else(String::new, |near| format!(" (did you mean '{}'?)", near.as_ref()))
}
