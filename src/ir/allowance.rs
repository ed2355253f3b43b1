//! How far work may outgrow its input.

/// The bytes that parsing, folding or printing may take beyond a multiple of their input. Parts of
/// one input that are handled separately divide it, so that their total stays bounded too.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    parts: usize,
}

impl Allowance {
    const WHOLE: usize = 64 << 20;
    /// Enough that an ordinary part behaves the same among any number of others.
    const LEAST: usize = 16 << 10;

    /// What each of `parts` gets.
    pub(crate) fn divided_among(self, parts: usize) -> Self {
        Allowance { parts: self.parts.saturating_mul(parts.max(1)) }
    }

    pub(crate) fn bytes(self) -> usize {
        self.share_of(Self::WHOLE).max(Self::LEAST)
    }

    /// This part's share of `bytes` that every part may have a claim to.
    pub(crate) fn share_of(self, bytes: usize) -> usize {
        bytes / self.parts
    }
}

impl Default for Allowance {
    fn default() -> Self {
        Allowance { parts: 1 }
    }
}
