//! Printing bytes: in quotes, as an identifier, or in hexadecimal.

use super::Printer;
use super::output::PIECE;

/// How many bytes of a string are escaped at once.
const BLOCK: usize = 64;

/// How each byte is written in a string, and last how long that is. On binary data, branches would
/// be mispredicted.
static SPELLINGS: [[u8; 4]; 256] = {
    let mut spellings = [[0; 4]; 256];
    let mut index = 0;
    while index < 256 {
        spellings[index] = match index as u8 {
            b'\\' => [b'\\', b'\\', 0, 2],
            byte if needs_escape(byte) => [b'\\', hex_digit(byte >> 4), hex_digit(byte & 15), 3],
            byte => [byte, 0, 0, 1],
        };
        index += 1;
    }
    spellings
};

impl Printer<'_, '_> {
    /// `text` in quotes, with all but printable ASCII escaped.
    pub fn string(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        self.make_room(text.len());
        self.out.push(b'"');
        self.escaped(text);
        self.out.push(b'"');
    }

    /// What a [string](Self::string) has between its quotes.
    #[inline]
    pub(super) fn escaped(&mut self, text: &[u8]) {
        for block in text.chunks(BLOCK) {
            // With no early exit, the test is vectorized.
            match block.iter().fold(false, |any, &byte| any | needs_escape(byte)) {
                true => escape(block, &mut self.out),
                false => self.out.extend_from_slice(block),
            }
            self.spill();
        }
    }

    /// `text` bare if it is an identifier, and otherwise as a string.
    pub fn keyword_or_string(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        let bare = matches!(text.first(), Some(b'a'..=b'z' | b'A'..=b'Z' | b'_'))
            && text.iter().all(
                |byte| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.'),
            );
        if bare { self.out.extend_from_slice(text) } else { self.string(text) }
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: impl AsRef<[u8]>) {
        self.out.push(b'@');
        self.keyword_or_string(name);
    }

    /// `"0x…"`, spelling the bytes of each part in turn.
    pub(super) fn hex_string(&mut self, parts: &[&[u8]]) {
        self.make_room(2 * parts.iter().map(|part| part.len()).sum::<usize>());
        self.text("\"0x");
        for piece in parts.iter().flat_map(|part| part.chunks(PIECE / 2)) {
            self.out.extend(
                piece.iter().flat_map(|&byte| [hex_digit(byte >> 4), hex_digit(byte & 15)]),
            );
            self.spill();
        }
        self.out.push(b'"');
    }
}

#[inline]
const fn needs_escape(byte: u8) -> bool {
    (byte.wrapping_sub(b' ') > b'~' - b' ') | (byte == b'"') | (byte == b'\\')
}

/// Arithmetic and not a table, so that a loop over it is vectorized.
#[inline]
const fn hex_digit(value: u8) -> u8 {
    value + if value < 10 { b'0' } else { b'A' - 10 }
}

fn escape(block: &[u8], out: &mut Vec<u8>) {
    let (mut text, mut length) = ([0; 3 * BLOCK + 1], 0);
    for &byte in block {
        let spelling = SPELLINGS[usize::from(byte)];
        text[length..length + 4].copy_from_slice(&spelling);
        length += usize::from(spelling[3]);
    }
    out.extend_from_slice(&text[..length]);
}
