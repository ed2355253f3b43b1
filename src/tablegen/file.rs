//! A dialect's file: one line that has the version and a checksum, and one line of JSON.

use std::path::Path;

use super::schema::DialectFile;
use crate::parser::read_file;
use crate::{Error, Result};

pub(super) const EXTENSION: &str = "dialect";
pub(super) const VERSION: u32 = 1;
const OPENING: &str = "dialect-registry imported dialect, version ";
const CHECKSUM: &str = ", crc32 ";

impl DialectFile {
    /// Reads the file of the dialect `namespace`.
    pub(super) fn read(path: &Path, namespace: &str) -> Result<Self> {
        let bytes = read_file(path).map_err(|cause| cause.to_string());
        let file = bytes.and_then(|bytes| Self::decode(&bytes, namespace));
        file.map_err(|cause| Error::new(format_args!("cannot read '{}': {cause}", path.display())))
    }

    fn decode(bytes: &[u8], namespace: &str) -> Result<Self, String> {
        let damaged = |cause: &dyn std::fmt::Display| {
            format!("{cause}; delete it, and make it again with dialect-import")
        };
        // A later version may have a body that is not text.
        let (head, body) = bytes.split_at(memchr::memchr(b'\n', bytes).unwrap_or(bytes.len()));
        let head = String::from_utf8_lossy(head);
        // Version control may have changed its line ends.
        let (head, body) = (head.trim_start_matches('\u{feff}').trim_end(), body.trim_ascii());
        let Some(head) = head.strip_prefix(OPENING) else {
            return Err(damaged(&"it is not an imported dialect"));
        };
        let (version, checksum) = head.split_once(CHECKSUM).unwrap_or((head, ""));
        let number = version.split(',').next().and_then(|number| number.parse::<u32>().ok());
        if let Some(newer) = number.filter(|&number| number > VERSION) {
            return Err(format!(
                "it has version {newer}, and this program reads up to version {VERSION}; upgrade \
                 dialect-registry, or import the dialect again with this version of dialect-import"
            ));
        }
        let actual = crc32fast::hash(body);
        if number != Some(VERSION) || checksum != format!("{actual:08x}") {
            return Err(damaged(&"it is damaged or cut short, since its checksum does not match"));
        }
        let body = str::from_utf8(body).map_err(|cause| damaged(&cause))?;
        let file: Self = serde_json::from_str(body).map_err(|cause| damaged(&cause))?;
        if file.namespace != namespace {
            let other = file.namespace.escape_debug();
            return Err(format!("it holds the dialect '{other}'; call it '{other}.{EXTENSION}'"));
        }
        match file.operations.iter().find(|operation| !file.has_all_named_in(operation)) {
            Some(faulty) => Err(damaged(&format_args!("'{}' is malformed", faulty.name))),
            None => Ok(DialectFile { checksum: actual, ..file }),
        }
    }

    fn has_all_named_in(&self, operation: &super::schema::Operation) -> bool {
        let mut constraints = operation.parts.iter().filter_map(|part| part.role.constraint());
        let mut parts = operation.rules.iter().flat_map(|rule| &rule.parts);
        constraints.all(|index| index < self.constraints.len())
            && parts.all(|&index| index < operation.parts.len())
    }

    #[cfg(feature = "cli")]
    pub(super) fn encode(&self) -> String {
        let body = serde_json::to_string(self).expect("it has only strings as keys");
        let checksum = crc32fast::hash(body.as_bytes());
        format!("{OPENING}{VERSION}{CHECKSUM}{checksum:08x}\n{body}\n")
    }
}
