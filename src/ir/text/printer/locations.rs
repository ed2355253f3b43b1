//! Printing locations.

use smallvec::SmallVec;

use super::repeats::Admission;
use super::{Item, Printer};
use crate::ir::{Location, LocationKind};

/// What is still to be printed of a call site.
enum Piece<'c> {
    Syntax(&'static str),
    Text(&'static str),
    Location(Location<'c>),
    End(Admission),
}

impl<'c> Printer<'_, 'c> {
    /// `loc(#alias)`, or `loc(..)` in full if it has no alias.
    pub fn location(&mut self, location: Location<'c>) {
        if let Some(collector) = &mut self.collector {
            return collector.location(location, true);
        }
        if self.pretty_locations {
            return self.within_budget(Item::Location(location), |printer| {
                printer.location_contents(location.kind())
            });
        }
        self.text("loc(");
        self.nested_location(location);
        self.out.push(b')');
    }

    /// `loc(..)` in full even if it has an alias, as MLIR prints it after a block's argument. Its
    /// parts still use theirs.
    pub(in crate::ir) fn location_without_alias(&mut self, location: Location<'c>) {
        let item = Item::Location(location);
        if let Some(collector) = &mut self.collector {
            collector.location(location, false);
        } else if item.is_heavy() && self.aliases.is_none_or(|aliases| aliases.is_compact()) {
            self.location(location);
        } else {
            self.location_in_place(location.kind());
        }
    }

    pub(super) fn location_in_place(&mut self, location: LocationKind<'c>) {
        self.syntax("loc(");
        self.location_contents(location);
        self.syntax(")");
    }

    /// Text that only the parser needs.
    fn syntax(&mut self, text: &str) {
        if !self.pretty_locations {
            self.text(text);
        }
    }

    fn nested_location(&mut self, location: Location<'c>) {
        self.aliased(Item::Location(location), |printer| {
            printer.location_contents(location.kind())
        });
    }

    /// Call sites directly inside it are printed in a loop, since there may be any number.
    fn call_site(&mut self, callee: Location<'c>, caller: Location<'c>) {
        let is_pretty = self.pretty_locations;
        let parts = |callee: Location<'c>, caller: Location<'c>| {
            // For people, each frame has a line, and a function's name shares that of its place.
            let is_one_frame = matches!(
                (callee.kind(), caller.kind()),
                (LocationKind::Name { .. }, LocationKind::File { .. })
            );
            [
                Piece::Syntax(")"),
                Piece::Location(caller),
                Piece::Text(if is_pretty && !is_one_frame { "\n at " } else { " at " }),
                Piece::Location(callee),
                Piece::Syntax("callsite("),
            ]
        };
        let mut pending = SmallVec::<[_; 8]>::from_iter(parts(callee, caller));
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Syntax(text) => self.syntax(text),
                Piece::Text(text) => self.text(text),
                Piece::End(admission) => self.leave(admission),
                Piece::Location(location) => match location.kind() {
                    LocationKind::CallSite { callee, caller } => {
                        if let Some(admission) = self.enter(Item::Location(location)) {
                            pending.push(Piece::End(admission));
                            pending.extend(parts(callee, caller));
                        }
                    }
                    _ => self.nested_location(location),
                },
            }
        }
    }

    fn location_contents(&mut self, location: LocationKind<'c>) {
        match location {
            LocationKind::Unknown if self.pretty_locations => self.text("[unknown]"),
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File { file, line, column, end_line, end_column } => {
                self.syntax("\"");
                self.escaped(file.as_bytes());
                self.syntax("\"");
                for number in [line, column] {
                    self.out.push(b':');
                    self.integer(number);
                }
                if (line, column) != (end_line, end_column) {
                    self.text(" to ");
                    if line != end_line {
                        self.integer(end_line);
                    }
                    self.out.push(b':');
                    self.integer(end_column);
                }
            }
            LocationKind::Name { name, child } => {
                self.string(name.as_bytes());
                if !child.is_unknown() {
                    self.out.push(b'(');
                    self.nested_location(child);
                    self.out.push(b')');
                }
            }
            LocationKind::CallSite { callee, caller } => self.call_site(callee, caller),
            LocationKind::Fused { locations, metadata } => {
                self.syntax("fused");
                self.parameters(metadata.as_slice());
                self.out.push(b'[');
                self.list(locations.iter().copied(), Self::nested_location);
                self.out.push(b']');
            }
        }
    }
}
