//! `--verify-diagnostics`: comparing diagnostics with the `expected-*` comments of their input.
//!
//! ```text
//! expectation ::= 'expected-' severity '-re'? ('@' place)? '{{' text '}}' end-of-line
//! place       ::= '+' digits | '-' digits | 'above' | 'below' | 'unknown'
//! ```

use std::collections::HashMap;

use regex_lite::Regex;

use crate::{Diagnostic, Position, Severity, Source};

/// Whether a diagnostic that no comment expects is a failure.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strictness {
    All,
    OnlyExpected,
}

struct Expectation {
    severity: Severity,
    text: String,
    pattern: Option<Regex>,
    /// The line it applies to; `None` for a diagnostic that has no place.
    line: Option<i64>,
    written_at: Position,
    met: bool,
}

/// An expectation as it is written.
struct Comment<'a> {
    column: usize,
    severity: Severity,
    is_pattern: bool,
    place: Place,
    text: &'a str,
}

enum Place {
    Relative(i64),
    Above,
    Below,
    Unknown,
}

/// Every difference between `diagnostics` and what `source` expects, as errors.
pub(super) fn mismatches(
    source: &Source<'_>,
    diagnostics: &[Diagnostic],
    strictness: Strictness,
) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut expectations = read_expectations(source, &mut errors);
    let mut by_line = HashMap::<_, Vec<usize>>::new();
    for (index, expectation) in expectations.iter().enumerate() {
        by_line.entry(expectation.line).or_default().push(index);
    }
    for parent in diagnostics {
        for diagnostic in std::iter::once(parent).chain(parent.notes()) {
            let position = diagnostic.position().or(parent.position());
            let in_this_file = position.is_none_or(|position| *position.file == *source.name());
            let line = position.map(|position| i64::from(position.line));
            let mut expected = false;
            for &index in by_line.get(&line).filter(|_| in_this_file).into_iter().flatten() {
                // Equal diagnostics may share a comment; equal comments need one each.
                if expectations[index].matches(diagnostic) {
                    expected = true;
                    if !std::mem::replace(&mut expectations[index].met, true) {
                        break;
                    }
                }
            }
            if !expected && strictness == Strictness::All {
                let message =
                    format!("unexpected {}: {}", diagnostic.severity(), diagnostic.message());
                errors.push(Diagnostic::error(message).at(position.cloned()));
            }
        }
    }
    for Expectation { severity, text, written_at, .. } in
        expectations.into_iter().filter(|e| !e.met)
    {
        let message = format!("expected {severity} \"{text}\" was not produced");
        errors.push(Diagnostic::error(message).at(written_at));
    }
    errors
}

impl Expectation {
    fn matches(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.severity() == self.severity
            && match &self.pattern {
                Some(pattern) => pattern.is_match(diagnostic.message()),
                None => diagnostic.message().contains(&self.text),
            }
    }
}

fn read_expectations(source: &Source<'_>, errors: &mut Vec<Diagnostic>) -> Vec<Expectation> {
    let mut expectations: Vec<Expectation> = Vec::new();
    // `@above` and `@below` mean the nearest line that is not itself an expectation.
    let mut last_plain_line = 0;
    let mut waiting_for_plain_line: Vec<usize> = Vec::new();
    let text = String::from_utf8_lossy(source.text());
    for (line, text) in (i64::from(source.first_line())..).zip(text.lines()) {
        let Some(comment) = find_comment(text) else {
            waiting_for_plain_line
                .drain(..)
                .for_each(|index| expectations[index].line = Some(line));
            last_plain_line = line;
            continue;
        };
        let written_at = Position::new(source.name(), line as u32, comment.column as u32);
        let pattern = match comment.is_pattern.then(|| pattern(comment.text)).transpose() {
            Ok(pattern) => pattern,
            Err(cause) => {
                errors.push(Diagnostic::error(format!("invalid regex: {cause}")).at(written_at));
                continue;
            }
        };
        let line = match comment.place {
            Place::Relative(distance) => Some(line.saturating_add(distance)),
            Place::Above => Some(last_plain_line),
            Place::Below => {
                waiting_for_plain_line.push(expectations.len());
                Some(line + 1)
            }
            Place::Unknown => None,
        };
        let (severity, text) = (comment.severity, comment.text.to_owned());
        expectations.push(Expectation { severity, text, pattern, line, written_at, met: false });
    }
    expectations
}

fn find_comment(line: &str) -> Option<Comment<'_>> {
    let line = line.trim_end().strip_suffix("}}")?;
    line.match_indices("expected-").find_map(|(start, prefix)| {
        // Each candidate is read only as far as the next, so a long line takes linear time.
        let rest = &line[start + prefix.len()..];
        let (head, _) = rest.split(prefix).next()?.split_once("{{")?;
        let text = &rest[head.len() + 2..];
        let (kind, place) = head.split_once('@').unwrap_or((head, "+0"));
        let kind = kind.trim_end();
        let severity = match kind.strip_suffix("-re").unwrap_or(kind) {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            "remark" => Severity::Remark,
            "note" => Severity::Note,
            _ => return None,
        };
        let place = match place.trim_end() {
            "above" => Place::Above,
            "below" => Place::Below,
            "unknown" => Place::Unknown,
            distance if distance.starts_with(['+', '-']) => Place::Relative(distance.parse().ok()?),
            _ => return None,
        };
        Some(Comment {
            column: start + 1,
            severity,
            is_pattern: kind.ends_with("-re"),
            place,
            text,
        })
    })
}

/// In an `-re` expectation, only the parts in `{{…}}` are regular expressions.
fn pattern(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let (expression, rest) = rest.split_once("}}").ok_or("'{{' has no closing '}}'")?;
        pattern += &format!("{}({expression})", regex_lite::escape(literal));
        text = rest;
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).map_err(|error| error.to_string())
}
