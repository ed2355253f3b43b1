//! Choosing the names.
//!
//! MLIR names everything directly in a region before it goes into the regions there, and visits
//! those from last to first. In the custom form each region starts from the counters that its
//! parent ended with, so neighbours reuse names. In the generic form the counters never go back.

use std::fmt;
use std::hash::BuildHasher;
use std::io::Write;

use super::{BlockName, Counters, Label, Name, Names, Span, slice};
use crate::ir::{Block, Op, PrintOptions, Region, Value};

/// Takes an operation's suggestions for names. Any text will do: it is made valid and unique.
pub struct NameHints<'n, 'a, 'c> {
    names: &'n mut Names<'a, 'c>,
    outer: Option<&'n Names<'a, 'c>>,
    options: &'n PrintOptions,
}

impl<'a, 'c> Names<'a, 'c> {
    /// Names the results of `top`, and what is in the regions of the operations that `enter`
    /// accepts.
    pub(in super::super) fn of_tree(
        top: Op<'a, 'c>,
        options: &PrintOptions,
        enter: impl Fn(Op<'a, 'c>) -> bool,
    ) -> Self {
        let mut names = Names::default();
        let mut namer = NameHints { names: &mut names, outer: None, options };
        namer.name_results(top);
        namer.name_tree(top, enter);
        names
    }

    /// Forgets everything, and names what is in the regions of `op`, which lies in the region
    /// that `outer` named last.
    pub(in super::super) fn restart(
        &mut self,
        op: Op<'a, 'c>,
        options: &PrintOptions,
        outer: &Self,
        start: Counters,
        ops: u32,
    ) {
        // Clearing takes time in proportion to capacity, which one huge function must not set for
        // all.
        if self.values.capacity() + self.blocks.capacity() > 4096 {
            *self = Names::default();
        }
        self.values.clear();
        self.values.reserve(ops as usize);
        self.blocks.clear();
        self.text.clear();
        self.taken.clear();
        self.taken_in_order.clear();
        self.may_clash_with_arguments = outer.may_clash_with_arguments;
        self.next = start;
        NameHints { names: self, outer: Some(outer), options }.name_tree(op, |_| true);
    }

    fn is_taken(&self, name: &[u8]) -> bool {
        !self.taken.is_empty()
            && self
                .taken
                .find(self.hasher.hash_one(name), |&span| slice(&self.text, span) == name)
                .is_some()
    }

    /// Frees the names that were taken after the first `count`.
    fn release(&mut self, count: usize) {
        for span in self.taken_in_order.drain(count..) {
            let hash = self.hasher.hash_one(slice(&self.text, span));
            if let Ok(entry) = self.taken.find_entry(hash, |&taken| taken == span) {
                entry.remove();
            }
        }
    }

    /// Appends `name` to the text, made valid. Returns where it starts.
    fn append_valid(&mut self, name: impl fmt::Display) -> usize {
        let is_valid = |byte: &u8| byte.is_ascii_alphanumeric() || b"$._-".contains(byte);
        let start = self.text.len();
        // Writing to a vector cannot fail.
        let _ = write!(self.text, "{name}");
        let written = &self.text[start..];
        let needs_prefix = written
            .first()
            .is_some_and(|first| first.is_ascii_digit() || !is_valid(first) && *first != b' ');
        if needs_prefix || !written.iter().all(is_valid) {
            let written = self.text.split_off(start);
            self.text.extend(needs_prefix.then_some(b'_'));
            for byte in written {
                match byte {
                    b' ' => self.text.push(b'_'),
                    _ if is_valid(&byte) => self.text.push(byte),
                    _ => self.text.extend(format!("{byte:X}").bytes()),
                }
            }
        }
        start
    }
}

/// The N of a name that is `prefix` and then a number, written as the printer would.
fn number_after(prefix: &str, name: &[u8]) -> Option<u32> {
    let digits = str::from_utf8(name.strip_prefix(prefix.as_bytes())?).ok()?;
    digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0'))
}

impl<'a, 'c> NameHints<'_, 'a, 'c> {
    /// Suggests a name for a result or a block argument. A result with a name starts a group, which
    /// the results behind it join: `%low, %high:2`. An empty name starts a group with a number.
    pub fn value(&mut self, value: Value<'a, 'c>, name: impl fmt::Display) {
        self.value_like(value, value, name);
    }

    /// The same, but a name that comes from a location is that of `twin`. Where the syntax names
    /// the arguments of two regions at once, both then get the same names.
    pub fn value_like(
        &mut self,
        value: Value<'a, 'c>,
        twin: Value<'a, 'c>,
        name: impl fmt::Display,
    ) {
        let label = self.label_from_location(twin).unwrap_or_else(|| self.label(name));
        self.names.values.insert(value.number(), Name { label, member: None });
    }

    /// Suggests a name for a block of the region that is being named.
    pub fn block(&mut self, block: Block<'a, 'c>, name: impl fmt::Display) {
        let start = self.names.append_valid(name);
        let text = Span(start as u32, self.names.text.len() as u32);
        self.names.blocks.insert(block, BlockName { position: 0, text: Some(text) });
    }

    fn label(&mut self, name: impl fmt::Display) -> Label {
        let start = self.names.append_valid(name);
        if start == self.names.text.len() { self.next_number() } else { self.make_unique(start) }
    }

    #[inline]
    fn label_from_location(&mut self, value: Value<'a, 'c>) -> Option<Label> {
        let name = self.options.names_from_locations.then(|| value.location().first_name())??;
        Some(self.label(name.to_str_lossy()))
    }

    fn name_tree(&mut self, top: Op<'a, 'c>, enter: impl Fn(Op<'a, 'c>) -> bool) {
        let (next, taken) = (self.names.next, self.names.taken_in_order.len());
        self.names.pending.extend(top.regions().map(|region| (region, next, taken)));
        while let Some((region, start, taken)) = self.names.pending.pop() {
            if !self.options.generic {
                self.names.next = start;
            }
            self.names.release(taken);
            let first_inner = self.names.pending.len();
            self.name_region(region, &enter);
            let (next, taken) = (self.names.next, self.names.taken_in_order.len());
            self.names.pending[first_inner..]
                .iter_mut()
                .for_each(|inner| (inner.1, inner.2) = (next, taken));
        }
    }

    fn name_region(&mut self, region: Region<'a, 'c>, enter: &impl Fn(Op<'a, 'c>) -> bool) {
        let known = (self.names.values.len(), self.names.blocks.len());
        if let Some(hooks) =
            region.parent_op().filter(|_| !self.options.generic).and_then(|op| op.hooks().ok()?)
        {
            hooks.name_region(region, self);
        }
        let has_value_hints = self.names.values.len() > known.0;
        let mut block_hints = (self.names.blocks.len() > known.1).then(foldhash::HashSet::default);
        for (position, block) in (0..).zip(region.blocks()) {
            let name = self.names.blocks.entry(block).or_insert(BlockName { position, text: None });
            name.position = position;
            // A suggestion that another block has, or could have, is dropped.
            if let Some((span, seen)) = name.text.zip(block_hints.as_mut()) {
                let text = slice(&self.names.text, span);
                if text.is_empty()
                    || number_after("bb", text).is_some()
                    || !seen.insert(text.to_vec())
                {
                    name.text = None;
                }
            }
            for argument in block.arguments() {
                if !has_value_hints || self.names.stored(argument).is_none() {
                    let label = match self.label_from_location(argument) {
                        Some(label) => label,
                        None if position == 0 => self.argument_label(),
                        None => self.next_number(),
                    };
                    self.names.next.arguments += u32::from(position == 0);
                    self.names.values.insert(argument.number(), Name { label, member: None });
                }
            }
            for op in block.ops() {
                self.name_results(op);
                if op.num_regions() > 0 && enter(op) {
                    self.names
                        .pending
                        .extend(op.regions().map(|inner| (inner, Counters::default(), 0)));
                }
            }
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op<'a, 'c>) {
        let Some(first) = op.result(0) else { return };
        let known = self.names.values.len();
        if !self.options.generic
            && let Ok(Some(hooks)) = op.hooks()
        {
            hooks.name_results(op, self);
        }
        let has_hints = self.names.values.len() > known;
        if !has_hints || self.names.stored(first).is_none() {
            let label = self.label_from_location(first).unwrap_or_else(|| self.next_number());
            let member = (!has_hints && op.num_results() > 1).then_some(0);
            self.names.values.insert(first.number(), Name { label, member });
        }
        if has_hints && op.num_results() > 1 {
            self.name_groups(op);
        }
    }

    /// Makes each result without a name a member of the group in front of it.
    fn name_groups(&mut self, op: Op<'a, 'c>) {
        let mut group = None;
        for result in op.results() {
            match (self.names.stored(result), &mut group) {
                (Some(Name { label, .. }), _) => group = Some((result, label, 0)),
                (None, Some((leader, label, count))) => {
                    *count += 1;
                    for (value, member) in [(*leader, 0), (result, *count)] {
                        self.names
                            .values
                            .insert(value.number(), Name { label: *label, member: Some(member) });
                    }
                }
                (None, None) => {}
            }
        }
    }

    #[inline]
    fn next_number(&mut self) -> Label {
        self.names.next.values += 1;
        Label::Number(self.names.next.values - 1)
    }

    fn argument_label(&mut self) -> Label {
        let number = self.names.next.arguments;
        match self.names.may_clash_with_arguments {
            true => {
                let start = self.names.append_valid(format_args!("arg{number}"));
                self.make_unique(start)
            }
            false => Label::Argument(number),
        }
    }

    /// Takes the name at the end of the text, from `start` on, with a suffix if it needs one.
    fn make_unique(&mut self, start: usize) -> Label {
        let names = &mut *self.names;
        let (stem, argument) = (names.text.len(), number_after("arg", &names.text[start..]));
        names.may_clash_with_arguments |= argument.is_some();
        let mut is_argument = argument.is_some_and(|number| number < names.next.arguments);
        while std::mem::take(&mut is_argument)
            || names.is_taken(&names.text[start..])
            || self.outer.is_some_and(|outer| outer.is_taken(&names.text[start..]))
        {
            names.text.truncate(stem);
            names.text.push(b'_');
            names
                .text
                .extend_from_slice(itoa::Buffer::new().format(names.next.conflicts).as_bytes());
            names.next.conflicts += 1;
        }
        let span = Span(start as u32, names.text.len() as u32);
        let hash = |&span: &Span| names.hasher.hash_one(slice(&names.text, span));
        names.taken.insert_unique(hash(&span), span, hash);
        names.taken_in_order.push(span);
        Label::Text(span)
    }
}
