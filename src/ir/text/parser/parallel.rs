//! Parsing the functions of a large module in parallel, with exactly the serial result.
//!
//! Where an operation ends is known only after parsing it, so the parser *guesses*. Further lines
//! that begin like the operation at hand probably begin its siblings, and cut the text ahead into
//! chunks. Each chunk is parsed on its own into an annex of the module. A chunk is then adopted
//! only if it starts where the one before it really ended, has no error, and neither needs nor
//! leaves anything but aliases. At the first one that is not, the rest is thrown away and read
//! serially, so every error comes from the serial parser.

use super::{OpParser, Result};
use crate::{BlockId, InsertPoint};

/// About how many bytes one thread parses at a time. Less text than two of these is read serially.
const CHUNK: usize = 128 << 10;

/// How far past its intended end a chunk may run in search of a place to cut.
const REACH: usize = 8 * CHUNK;

const CHUNKS_PER_THREAD: usize = 32;

/// When to guess next. Guesses that fail are spaced out, so that they waste a bounded share of
/// time.
pub(super) struct Guessing {
    not_before: usize,
    pause: usize,
}

impl Guessing {
    pub(super) fn new(text: &[u8]) -> Self {
        Guessing { not_before: if text.len() < 2 * CHUNK { usize::MAX } else { 0 }, pause: CHUNK }
    }
}

impl<'c, 's> OpParser<'c, 's> {
    /// Call it after an operation of `block`. It reads any number of those that follow.
    #[inline]
    pub(super) fn read_ahead(&mut self, block: BlockId) -> Result<()> {
        while self.offset() >= self.guessing.not_before
            && self.values.is_empty()
            && self.at_standalone_operation()
        {
            self.read_chunks(block)?;
        }
        Ok(())
    }

    /// Whether an operation without results is next.
    fn at_standalone_operation(&self) -> bool {
        self.at("\"") || self.peek_keyword().is_some()
    }

    #[inline(never)]
    fn read_chunks(&mut self, block: BlockId) -> Result<()> {
        let context = self.context;
        let threads =
            context.in_parallel(|parallel| if parallel { rayon::current_num_threads() } else { 1 });
        let cuts = if threads > 1 { self.cuts(threads * CHUNKS_PER_THREAD) } else { Vec::new() };
        if cuts.len() < 3 {
            self.pause(REACH);
            return Ok(());
        }
        let jobs = cuts.windows(2).map(|cut| (self.helper(cut[0], cuts.len()), cut[1])).collect();
        let chunks = context
            .map_in_order(jobs, |(helper, end)| context.capture_diagnostics(|| helper.chunk(end)));
        for (&start, (chunk, diagnostics)) in cuts.iter().zip(chunks) {
            let Some((mut helper, parsed)) = chunk.filter(|_| start == self.offset()) else {
                self.pause(cuts[cuts.len() - 1].saturating_sub(self.offset()));
                return Ok(());
            };
            self.module.absorb(&mut helper.module)?;
            self.module.inline_block(parsed, InsertPoint::End(block), &[])?;
            self.deferred_locations.append(&mut helper.deferred_locations);
            self.catch_up_with(&helper);
            diagnostics.into_iter().for_each(|diagnostic| context.emit(diagnostic));
        }
        Ok(())
    }

    fn pause(&mut self, wasted: usize) {
        self.guessing.not_before = self.offset().saturating_add(self.guessing.pause);
        self.guessing.pause = self.guessing.pause.saturating_mul(2).max(wasted);
    }

    /// Where up to `count` chunks start, and where the last should end.
    fn cuts(&self, count: usize) -> Vec<usize> {
        let (text, start) = (self.lexer.text(), self.offset());
        let Some(newline) = memchr::memrchr(b'\n', &text[self.lexer.previous_end()..start]) else {
            return Vec::new();
        };
        let line = self.lexer.previous_end() + newline;
        let name = start + usize::from(self.at("\""));
        let beginning =
            memchr::memmem::Finder::new(&text[line..name + self.lexer.word_at(name).len()]);
        let next = |&cut: &usize| {
            let (from, to) = (text.len().min(cut + CHUNK), text.len().min(cut + CHUNK + REACH));
            match beginning.find(&text[from..to]) {
                Some(found) => Some(from + found + (start - line)),
                None => (cut < to && to == text.len()).then_some(to),
            }
        };
        std::iter::successors(Some(start), next).take(count + 1).collect()
    }

    /// A parser for the chunk at `start`, which is one of `count`.
    fn helper(&mut self, start: usize, count: usize) -> Box<Self> {
        let mut helper =
            Box::new(OpParser::with_module(self.branch(start, count), self.module.annex()));
        helper.region_depth = self.region_depth;
        helper.default_dialect = self.default_dialect;
        helper.guessing.not_before = usize::MAX;
        helper
    }

    /// Reads operations into a new block until one reaches `end`, or something else is next.
    fn chunk(mut self: Box<Self>, end: usize) -> Option<(Box<Self>, BlockId)> {
        let block = self.module.create_block();
        while self.offset() < end && self.at_standalone_operation() {
            self.operation(block).ok()?;
            // Distinct attributes and resources are shared with the rest of the file.
            if !self.distinct.is_empty() || !self.resources.is_empty() {
                return None;
            }
        }
        // So are values and labels.
        let is_closed =
            self.values.is_empty() && self.blocks.iter().all(|labels| labels.is_empty());
        self.forget_spellings();
        is_closed.then_some((self, block))
    }
}
