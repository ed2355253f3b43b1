//! A dialect's file, of which a load reads only the start of most lines.
//!
//! | Line | Holds |
//! |---|---|
//! | 1 | the version, and a checksum of the other lines without the blanks at their ends |
//! | 2 | the namespace, the types and the attributes |
//! | 3 | the constraints |
//! | each other | an operation: its [`Summary`], and then its record |
//!
//! All but the first are JSON. Version 1 had one such line, a whole [`DialectFile`]; it is brought
//! to this form when it is read.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Deserializer;

use super::schema::{Constraint, DialectFile, Members, Operation, Summary};
use crate::parser::read_file;
use crate::{Error, Result};

pub(super) const EXTENSION: &str = "dialect";
const VERSION: u32 = 2;
const OPENING: &str = "dialect-registry imported dialect, version ";
const CHECKSUM: &str = ", crc32 ";

/// A file whose checksum is right.
pub(super) struct Opened {
    pub(super) checksum: u32,
    pub(super) members: Members,
    /// Each with the place of its record in `unread`.
    pub(super) operations: Vec<(Summary, Range<usize>)>,
    pub(super) unread: Unread,
}

/// The text that the records of operations, and their constraints, are yet to be read from.
pub(super) struct Unread {
    text: Vec<u8>,
    constraints_line: Range<usize>,
    constraints: OnceLock<Result<Arc<[Constraint]>, String>>,
}

fn damaged(cause: impl Display) -> String {
    format!("{cause}; delete it, and make it again with dialect-import")
}

fn cannot_read(path: &Path, cause: String) -> Error {
    Error::new(format_args!("cannot read '{}': {cause}", path.display()))
}

/// The places of the lines from `start` on, without blanks at their ends, and without empty ones.
/// Version control may have changed the line ends.
fn lines(text: &[u8], mut start: usize) -> Vec<Range<usize>> {
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    let places = ends.filter_map(|end| {
        let line = text.get(start..end)?.trim_ascii_end();
        let place = start + line.len() - line.trim_ascii_start().len()..start + line.len();
        start = end + 1;
        Some(place)
    });
    places.filter(|place| !place.is_empty()).collect()
}

fn checksum(text: &[u8], lines: &[Range<usize>]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    lines.iter().for_each(|line| hasher.update(&text[line.clone()]));
    hasher.finalize()
}

fn parse<'t, T: Deserialize<'t>>(json: &'t [u8]) -> Result<T, String> {
    serde_json::from_str(str::from_utf8(json).map_err(damaged)?).map_err(damaged)
}

impl Opened {
    /// Opens the file of the dialect `namespace`.
    pub(super) fn read(path: &Path, namespace: &str) -> Result<Self> {
        let text = read_file(path).map_err(|cause| cause.to_string());
        let file = text.and_then(Self::decode).map_err(|cause| cannot_read(path, cause))?;
        if file.members.namespace != namespace {
            let other = file.members.namespace.escape_debug();
            let cause = format!("it holds the dialect '{other}'; call it '{other}.{EXTENSION}'");
            return Err(cannot_read(path, cause));
        }
        Ok(file)
    }

    fn decode(text: Vec<u8>) -> Result<Self, String> {
        // A later version may have a body that is not text.
        let body = memchr::memchr(b'\n', &text).unwrap_or(text.len());
        let head = String::from_utf8_lossy(&text[..body]);
        let Some(head) = head.trim_start_matches('\u{feff}').trim_end().strip_prefix(OPENING)
        else {
            return Err(damaged("it is not an imported dialect"));
        };
        let (version, stated) = head.split_once(CHECKSUM).unwrap_or((head, ""));
        let version = version.split(',').next().and_then(|number| number.parse::<u32>().ok());
        if let Some(newer) = version.filter(|&number| number > VERSION) {
            return Err(format!(
                "it has version {newer}, and this program reads up to version {VERSION}; upgrade \
                 dialect-registry, or import the dialect again with this version of dialect-import"
            ));
        }
        let (lines, whole) = (lines(&text, body), text[body..].trim_ascii());
        let checksum = match version {
            Some(1) => crc32fast::hash(whole),
            _ => checksum(&text, &lines),
        };
        if !matches!(version, Some(1..)) || stated != format!("{checksum:08x}") {
            return Err(damaged("it is damaged or cut short, since its checksum does not match"));
        }
        if version == Some(1) {
            let file: DialectFile = parse(whole)?;
            file.operations.iter().try_for_each(|it| it.check(&file.constraints))?;
            return Ok(Opened { checksum, ..Self::decode(file.encode().into_bytes())? });
        }
        let [members, constraints, operations @ ..] = &lines[..] else {
            return Err(damaged("it is missing a line"));
        };
        let summary = |line: &Range<usize>| {
            let mut values = Deserializer::from_slice(&text[line.clone()]).into_iter();
            let summary = values.next().expect("the line is not blank").map_err(damaged)?;
            Ok((summary, line.start + values.byte_offset()..line.end))
        };
        Ok(Opened {
            checksum,
            members: parse(&text[members.clone()])?,
            operations: operations.iter().map(summary).collect::<Result<_, String>>()?,
            unread: Unread {
                constraints_line: constraints.clone(),
                constraints: OnceLock::new(),
                text,
            },
        })
    }
}

impl Unread {
    /// The record at `place`, and the constraints that it names.
    pub(super) fn operation(
        &self,
        place: Range<usize>,
    ) -> Result<(Operation, Arc<[Constraint]>), String> {
        let read = || parse::<Vec<_>>(&self.text[self.constraints_line.clone()]).map(Arc::from);
        let constraints = self.constraints.get_or_init(read).clone()?;
        let record: Operation = parse(&self.text[place])?;
        record.check(&constraints).map(|()| (record, constraints))
    }
}

impl Operation {
    /// Fails if it names a constraint or a part that is not there.
    fn check(&self, constraints: &[Constraint]) -> Result<(), String> {
        let mut named = self.parts.iter().filter_map(|part| part.role.constraint());
        let mut parts = self.rules.iter().flat_map(|rule| &rule.parts);
        match named.all(|it| it < constraints.len()) && parts.all(|&it| it < self.parts.len()) {
            true => Ok(()),
            false => Err(damaged(format_args!("'{}' is malformed", self.name))),
        }
    }
}

impl DialectFile {
    /// Reads all of the file of the dialect `namespace`.
    #[cfg(feature = "cli")]
    pub(super) fn read(path: &Path, namespace: &str) -> Result<Self> {
        let Opened { members, operations, unread, .. } = Opened::read(path, namespace)?;
        let mut file = DialectFile { members, ..DialectFile::default() };
        for (_, place) in operations {
            let (record, constraints) =
                unread.operation(place).map_err(|it| cannot_read(path, it))?;
            file.operations.push(record);
            if file.constraints.is_empty() {
                file.constraints = constraints.to_vec();
            }
        }
        Ok(file)
    }

    pub(super) fn encode(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("it has only strings as keys")
        }
        let mut body = format!("{}\n{}\n", json(&self.members), json(&self.constraints));
        for operation in &self.operations {
            body += &format!("{} {}\n", json(&operation.summary()), json(operation));
        }
        let checksum = checksum(body.as_bytes(), &lines(body.as_bytes(), 0));
        format!("{OPENING}{VERSION}{CHECKSUM}{checksum:08x}\n{body}")
    }
}
