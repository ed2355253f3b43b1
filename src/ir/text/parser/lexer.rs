//! The cursor over the input's bytes.
//!
//! There is no token stream. The cursor always rests on the first byte of a token, because every
//! method that consumes one also skips the blanks and comments after it. The grammar looks at that
//! byte and calls the method for the token it wants, so nothing is classified twice or allocated.

use std::borrow::Cow;
use std::hint::select_unpredictable;

const BLANK: u8 = 1;
const WORD_START: u8 = 2;
const WORD: u8 = 4;
/// What may follow `%`, `^`, `#` or `!`.
const SUFFIX: u8 = 8;
/// Bytes that a string holds as they stand.
const PLAIN_STRING: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut index = 0;
    while index < 256 {
        classes[index] = match index as u8 {
            b' ' | b'\t' | b'\r' | 0 => BLANK | PLAIN_STRING,
            b'\n' => BLANK,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD_START | WORD | SUFFIX | PLAIN_STRING,
            b'0'..=b'9' | b'$' | b'.' => WORD | SUFFIX | PLAIN_STRING,
            b'-' => SUFFIX | PLAIN_STRING,
            b'"' | b'\\' | 0x0B | 0x0C => 0,
            _ => PLAIN_STRING,
        };
        index += 1;
    }
    classes
};

/// What each byte is worth as a hexadecimal digit, or 16. Branches would be mispredicted.
static HEX_VALUES: [u8; 256] = {
    let mut values = [16; 256];
    let mut index = 0;
    while index < 256 {
        if let Some(value) = (index as u8 as char).to_digit(16) {
            values[index] = value as u8;
        }
        index += 1;
    }
    values
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

/// An unsigned numeric literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number<'s> {
    Decimal(&'s str),
    /// The digits after `0x`.
    Hex(&'s str),
    Float(&'s str),
}

impl Number<'_> {
    /// The value, if it is an integer of at most 64 bits.
    #[inline]
    pub(super) fn to_u64(self) -> Option<u64> {
        match self {
            // These cannot overflow, and the lexer has seen that they are digits.
            Number::Decimal(digits) if digits.len() < 20 => {
                Some(digits.bytes().fold(0, |value, digit| value * 10 + u64::from(digit - b'0')))
            }
            Number::Decimal(digits) => digits.parse().ok(),
            Number::Hex(digits) => u64::from_str_radix(digits, 16).ok(),
            Number::Float(_) => None,
        }
    }
}

/// Why a string could not be read, and the offset of the byte to blame.
pub(super) struct BadString(pub(super) usize, pub(super) &'static str);

#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    text: &'s [u8],
    /// The same text if it is UTF-8, and otherwise empty; see [`Lexer::ascii`].
    utf8: &'s str,
    offset: usize,
    previous_end: usize,
}

impl<'s> Lexer<'s> {
    pub(super) fn new(text: &'s [u8]) -> Self {
        let utf8 = std::str::from_utf8(text).unwrap_or_default();
        let mut lexer = Lexer { text, utf8, offset: 0, previous_end: 0 };
        lexer.advance_to(0);
        lexer
    }

    pub(super) fn text(&self) -> &'s [u8] {
        self.text
    }

    /// Where the next token starts.
    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    /// Where the last token ended.
    #[inline]
    pub(super) fn previous_end(&self) -> usize {
        self.previous_end
    }

    #[inline]
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.text[self.offset..]
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// The byte at `offset`, or 0 past the end.
    #[inline]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte(self.offset)
    }

    /// Ends a token at `end` and moves on to the next one.
    #[inline]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.previous_end = end;
        self.offset = self.run_end(end, BLANK);
        if self.peek() == b'/' {
            self.skip_comments();
        }
    }

    /// Moves to `start`, hides the input from `end` on, and returns the cursor as it was.
    pub(super) fn narrow(&mut self, start: usize, end: usize) -> Self {
        let whole = *self;
        self.text = &self.text[..end];
        self.advance_to(start);
        whole
    }

    #[inline(never)]
    fn skip_comments(&mut self) {
        while self.rest().starts_with(b"//") {
            let length = memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
            self.offset = self.run_end(self.offset + length, BLANK);
        }
    }

    #[inline]
    fn run_end(&self, mut offset: usize, class: u8) -> usize {
        while offset < self.text.len() && is(self.text[offset], class) {
            offset += 1;
        }
        offset
    }

    #[inline]
    pub(super) fn digits_end(&self, mut offset: usize) -> usize {
        while self.byte(offset).is_ascii_digit() {
            offset += 1;
        }
        offset
    }

    /// A range that the caller has scanned as ASCII. Checking the whole input once is much faster
    /// than checking each token, which only input that is not UTF-8 falls back to.
    #[inline]
    pub(super) fn ascii(&self, start: usize, end: usize) -> &'s str {
        let checked = || std::str::from_utf8(&self.text[start..end]).unwrap_or_default();
        self.utf8.get(start..end).unwrap_or_else(checked)
    }

    /// Whether the next token is the given punctuation.
    #[inline]
    pub(super) fn at(&self, punctuation: &str) -> bool {
        match *punctuation.as_bytes() {
            [b'-'] => self.peek() == b'-' && self.byte(self.offset + 1) != b'>',
            [b'{'] => self.peek() == b'{' && !self.rest().starts_with(b"{-#"),
            [byte] => self.peek() == byte,
            _ => self.rest().starts_with(punctuation.as_bytes()),
        }
    }

    #[inline]
    pub(super) fn eat(&mut self, punctuation: &str) -> bool {
        let found = self.at(punctuation);
        if found {
            self.advance_to(self.offset + punctuation.len());
        }
        found
    }

    /// The bare identifier at `start`, which is empty if there is none.
    ///
    /// `bare-id ::= (letter | '_') (letter | digit | [_$.])*`
    #[inline]
    pub(super) fn word_at(&self, start: usize) -> &'s str {
        match is(self.byte(start), WORD_START) {
            true => self.ascii(start, self.run_end(start + 1, WORD)),
            false => "",
        }
    }

    #[inline]
    pub(super) fn peek_word(&self) -> &'s str {
        self.word_at(self.offset)
    }

    /// Consumes a token that was just peeked.
    #[inline]
    pub(super) fn skip(&mut self, token: &str) {
        self.advance_to(self.offset + token.len());
    }

    /// The name after the `%`, `^`, `#` or `!` at `sigil`, which is empty if there is none.
    ///
    /// `suffix-id ::= digit+ | (letter | [$._-]) (letter | digit | [$._-])*`
    #[inline]
    pub(super) fn suffix_at(&self, sigil: usize) -> &'s str {
        let start = sigil + 1;
        match self.byte(start).is_ascii_digit() {
            true => self.ascii(start, self.digits_end(start)),
            false => self.ascii(start, self.run_end(start, SUFFIX)),
        }
    }

    /// `number ::= digit+ | '0x' hex-digit+ | digit+ '.' digit* ([eE] [-+]? digit+)?`
    #[inline]
    pub(super) fn number(&mut self) -> Option<Number<'s>> {
        let start = self.offset;
        let mut end = self.digits_end(start);
        if end == start {
            return None;
        }
        let number = match self.byte(end) {
            b'x' if &self.text[start..end] == b"0" && self.byte(end + 1).is_ascii_hexdigit() => {
                end += 1;
                while self.byte(end).is_ascii_hexdigit() {
                    end += 1;
                }
                Number::Hex(self.ascii(start + 2, end))
            }
            b'.' => {
                end = self.digits_end(end + 1);
                if matches!(self.byte(end), b'e' | b'E') {
                    let digits = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
                    if self.byte(digits).is_ascii_digit() {
                        end = self.digits_end(digits);
                    }
                }
                Number::Float(self.ascii(start, end))
            }
            _ => Number::Decimal(self.ascii(start, end)),
        };
        self.advance_to(end);
        Some(number)
    }

    /// The contents of the string whose opening quote is at `quote`, and the offset after it.
    #[inline]
    pub(super) fn string_at(&self, quote: usize) -> Result<(Cow<'s, [u8]>, usize), BadString> {
        let stop = self.plain_string_end(quote + 1);
        match self.byte(stop) {
            b'"' => Ok((Cow::Borrowed(&self.text[quote + 1..stop]), stop + 1)),
            _ => self.escaped_string_at(quote),
        }
    }

    #[inline]
    fn plain_string_end(&self, start: usize) -> usize {
        // Names are short. Constants in hexadecimal run to megabytes, and get a vectorised search.
        const SHORT: usize = 32;
        let rest = &self.text[start..];
        start
            + rest.iter().take(SHORT).position(|&byte| !is(byte, PLAIN_STRING)).unwrap_or_else(
                || {
                    let line =
                        &rest[..memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len())];
                    memchr::memchr2(0x0B, 0x0C, line).unwrap_or(line.len())
                },
            )
    }

    /// Decodes a string from `offset` on while hexadecimal escapes are frequent, and returns where
    /// it stopped. A branch between the two kinds of byte would mostly be mispredicted.
    fn binary_data(&self, mut offset: usize, contents: &mut Vec<u8>) -> usize {
        const LONGEST_PLAIN_RUN: u8 = 16;
        let mut plain_run = 0;
        while let Some(&[byte, high, low]) = self.text[offset..].first_chunk() {
            let [high, low] = [high, low].map(|digit| HEX_VALUES[usize::from(digit)]);
            let is_escape = byte == b'\\';
            if !select_unpredictable(is_escape, high | low < 16, is(byte, PLAIN_STRING))
                || plain_run == LONGEST_PLAIN_RUN
            {
                break;
            }
            contents.push(select_unpredictable(is_escape, high << 4 | low, byte));
            plain_run = select_unpredictable(is_escape, 0, plain_run + 1);
            offset += 1 + 2 * usize::from(is_escape);
        }
        offset
    }

    fn escaped_string_at(&self, quote: usize) -> Result<(Cow<'s, [u8]>, usize), BadString> {
        let mut contents = Vec::new();
        let mut start = quote + 1;
        loop {
            start = self.binary_data(start, &mut contents);
            let stop = self.plain_string_end(start);
            contents.extend_from_slice(&self.text[start..stop]);
            match self.byte(stop) {
                b'"' => return Ok((Cow::Owned(contents), stop + 1)),
                b'\\' => {}
                _ => return Err(BadString(stop, "expected '\"' in string literal")),
            }
            let digit = |offset| HEX_VALUES[usize::from(self.byte(offset))];
            let (byte, length) = match (self.byte(stop + 1), digit(stop + 1), digit(stop + 2)) {
                (_, high @ 0..16, low @ 0..16) => (high << 4 | low, 3),
                (byte @ (b'"' | b'\\'), ..) => (byte, 2),
                (b'n', ..) => (b'\n', 2),
                (b't', ..) => (b'\t', 2),
                _ => {
                    let cause = "unknown escape in string literal; \
                                 the escapes are \\\", \\\\, \\n, \\t and two hexadecimal digits";
                    return Err(BadString(stop, cause));
                }
            };
            contents.push(byte);
            start = stop + length;
        }
    }
}

/// Turns offsets into lines and columns. It remembers its last answer, so a query costs only the
/// distance from the one before.
#[derive(Clone, Copy)]
pub(super) struct LineCounter {
    offset: usize,
    line_start: usize,
    line: u32,
}

impl LineCounter {
    pub(super) fn new(first_line: u32) -> Self {
        LineCounter { offset: 0, line_start: 0, line: first_line }
    }

    #[inline]
    pub(super) fn locate(&mut self, text: &[u8], offset: usize) -> (u32, u32) {
        if offset >= self.offset {
            let passed = &text[self.offset..offset];
            let mut newlines = memchr::memchr_iter(b'\n', passed);
            if let Some(last) = newlines.next_back() {
                // Counting is slow to start, and mostly there is only the one.
                let earlier = if newlines.next().is_some() { 1 + newlines.count() } else { 0 };
                self.line = self.line.wrapping_add(1 + earlier as u32);
                self.line_start = self.offset + last + 1;
            }
            self.offset = offset;
        } else if offset < self.line_start {
            let lines = memchr::memchr_iter(b'\n', &text[offset..self.line_start]).count();
            let line_start =
                memchr::memrchr(b'\n', &text[..offset]).map_or(0, |newline| newline + 1);
            *self = LineCounter { offset, line_start, line: self.line.wrapping_sub(lines as u32) };
        }
        (self.line, (offset - self.line_start + 1) as u32)
    }
}
