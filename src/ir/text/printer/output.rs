//! Passing text on as it is printed, so that memory does not grow with the output.

use std::io;

use super::Printer;

/// Text is passed on once there is this much of it.
pub(super) const PIECE: usize = 64 << 10;

/// Where a printer's text goes.
pub(super) struct Output<'a> {
    writer: &'a mut dyn io::Write,
    /// After an error nothing more is written.
    outcome: io::Result<()>,
}

impl<'a> Printer<'a, '_> {
    /// Sends the text to `writer`, and not to [`into_bytes`](Self::into_bytes).
    pub(in crate::ir) fn writing_to(self, writer: &'a mut dyn io::Write) -> Self {
        Self { output: Some(Output { writer, outcome: Ok(()) }), ..self }
    }

    /// Whether it is of no use to go on.
    #[inline]
    pub(in crate::ir) fn has_failed(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.outcome.is_err())
    }

    /// Passes the text on if there is enough of it.
    #[inline]
    pub(in crate::ir) fn spill(&mut self) {
        if self.out.len() >= PIECE {
            self.flush();
        }
    }

    /// Bytes as they are, of which there may be very many.
    #[inline]
    pub(super) fn verbatim(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(PIECE) {
            self.out.extend_from_slice(piece);
            self.spill();
        }
    }

    /// Writes text that another printer made.
    pub(in crate::ir) fn pass_on(&mut self, text: &[u8]) {
        self.flush();
        self.output.iter_mut().for_each(|output| output.write(text));
    }

    /// Passes on the rest, and says whether all was written.
    pub(in crate::ir) fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.output.map_or(Ok(()), |output| output.outcome)
    }

    /// Runs `print` with nothing passed on, for a caller that looks back at the text.
    pub(super) fn holding_back(&mut self, print: impl FnOnce(&mut Self)) {
        let output = self.output.take();
        print(self);
        self.output = output;
    }

    /// Reserves room for a long text that stays in the buffer, so that it is not copied again.
    #[inline]
    pub(super) fn make_room(&mut self, bytes: usize) {
        if bytes > PIECE && self.output.is_none() {
            self.out.reserve(bytes + bytes / 64);
        }
    }

    fn flush(&mut self) {
        let has_elided = self.has_elided();
        let Some(output) = &mut self.output else { return };
        if has_elided && output.outcome.is_ok() {
            output.outcome = Err(io::Error::other(
                "large types or attributes repeat too often to print without aliases; \
                 print the whole module, and not in local scope",
            ));
        }
        output.write(&self.out);
        self.out.clear();
    }
}

impl Output<'_> {
    fn write(&mut self, text: &[u8]) {
        if self.outcome.is_ok() {
            self.outcome = self.writer.write_all(text);
        }
    }
}
