//! The bound on rewriting, which turns patterns that undo each other into an error. Every
//! driver counts its rewrites here, so this is also where a cancelled one stops.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::ir::{Cancellation, Cancellations, Diagnostic, Location};

/// How many rewrites any piece of IR may take, and how many more for each operation in it.
const LEAST: usize = 2_000;
const FOR_EACH_OPERATION: usize = 100;

/// The error names those that made this many of the last rewrites.
const WATCHED: usize = 500;

pub(super) struct Settling {
    limit: usize,
    count: usize,
    culprits: BTreeSet<String>,
    cancellations: Cancellations,
}

impl Settling {
    pub(super) fn new(operations: usize, limit: Option<usize>) -> Self {
        let limit = limit.unwrap_or(LEAST + FOR_EACH_OPERATION * operations);
        let cancellations = Cancellation::of_current_job();
        Settling { limit, count: 0, culprits: BTreeSet::new(), cancellations }
    }

    /// Counts a rewrite that `by` makes at `place`.
    #[inline]
    pub(super) fn count(
        &mut self,
        place: Location<'_>,
        by: impl Display,
    ) -> Result<(), Diagnostic> {
        self.cancellations.check()?;
        self.count += 1;
        if self.count + WATCHED <= self.limit { Ok(()) } else { self.watch(place, &by) }
    }

    #[cold]
    fn watch(&mut self, place: Location<'_>, by: &dyn Display) -> Result<(), Diagnostic> {
        self.culprits.insert(by.to_string());
        if self.count <= self.limit {
            return Ok(());
        }
        let culprits: Vec<_> = self.culprits.iter().map(String::as_str).collect();
        let error = Diagnostic::error(format_args!(
            "the IR is still changing after {} rewrites, by {}; make sure that these do not undo \
             each other or match their own output, or raise `rewrite_limit`",
            self.limit,
            culprits.join(", ")
        ));
        Err(error.at(place.position()))
    }
}
