//! The body of one function while it is written.
//!
//! Block arguments become phi nodes, whose inputs are known only once every branch is written. So
//! the instructions go into one text, and the phi nodes are spliced in at the end.
//!
//! A function may have millions of values and blocks, so none has an allocation of its own.

use std::fmt::{self, Write};

use super::Operand;
use crate::ir::{Block, SideTable, Value};

#[derive(Default)]
pub(super) struct Function<'a, 'c> {
    /// The type and the name of each value, one after the other.
    spellings: String,
    values: SideTable<Value<'a, 'c>, Spelling>,
    /// The label `bN` of each block of the source. Those of added blocks follow.
    labels: SideTable<Block<'a, 'c>, usize>,
    added_blocks: usize,
    registers: usize,
    /// The label of the block being written.
    current: usize,
    instructions: String,
    /// Each block of the source that has phi nodes, with their place in `instructions`.
    joins: Vec<(Block<'a, 'c>, usize)>,
    edges: Vec<Edge>,
    /// What the edges pass.
    passed: Vec<Spelling>,
    /// The blocks that only branch, which go last.
    stops: String,
}

/// The start of a type, the start of the name that follows it, and the end of that.
#[derive(Clone, Copy)]
struct Spelling([usize; 3]);

struct Edge {
    from: usize,
    to: usize,
    /// Where its values start in `passed`.
    first: usize,
}

impl<'a, 'c> Function<'a, 'c> {
    pub(super) fn register(&mut self, ty: &str) -> Operand {
        self.registers += 1;
        Operand {
            ty: ty.to_owned(),
            name: ["%v", itoa::Buffer::new().format(self.registers - 1)].concat(),
        }
    }

    pub(super) fn define(&mut self, value: Value<'a, 'c>, operand: &Operand) {
        let start = self.spellings.len();
        self.spellings.extend([&*operand.ty, &operand.name]);
        self.values
            .insert(value, Spelling([start, start + operand.ty.len(), self.spellings.len()]));
    }

    pub(super) fn value(&self, value: Value<'a, 'c>) -> Option<Operand> {
        let (ty, name) = self.spell(*self.values.get(&value)?);
        Some(Operand { ty: ty.to_owned(), name: name.to_owned() })
    }

    fn spell(&self, Spelling([ty, name, end]): Spelling) -> (&str, &str) {
        (&self.spellings[ty..name], &self.spellings[name..end])
    }

    /// Gives `block` the next label. All of the source's come before any is
    /// [added](Self::add_block).
    pub(super) fn declare_block(&mut self, block: Block<'a, 'c>) {
        self.labels.insert(block, self.labels.len());
    }

    pub(super) fn label(&self, block: Block<'a, 'c>) -> Option<usize> {
        self.labels.get(&block).copied()
    }

    /// The label of the block being written.
    #[cfg(feature = "memref")]
    pub(super) fn current_label(&self) -> usize {
        self.current
    }

    /// The label for a block that the source does not have.
    pub(super) fn add_block(&mut self) -> usize {
        self.added_blocks += 1;
        self.labels.len() + self.added_blocks - 1
    }

    /// Starts a declared block.
    pub(super) fn enter(&mut self, block: Block<'a, 'c>) {
        self.enter_added(self.labels[&block]);
        // The arguments of the entry are those of the function.
        if block.num_arguments() > 0 && !block.is_entry() {
            self.joins.push((block, self.instructions.len()));
        }
    }

    pub(super) fn enter_added(&mut self, label: usize) {
        self.current = label;
        self.instructions.extend(["b", itoa::Buffer::new().format(label), ":\n"]);
    }

    pub(super) fn line(&mut self, text: impl fmt::Display) {
        let _ = writeln!(self.instructions, "  {text}");
    }

    /// Writes the instruction that gives `result`.
    pub(super) fn assign(&mut self, result: &Operand, text: impl fmt::Display) {
        self.instructions.extend(["  ", &result.name, " = "]);
        let _ = writeln!(self.instructions, "{text}");
    }

    /// Has the current block pass `values` to the block `to`, and returns the label to branch to. A
    /// phi tells its inputs apart by predecessor, so one edge `of_several` gets a block of its own.
    ///
    /// Fails if a value is not defined.
    pub(super) fn edge(
        &mut self,
        to: usize,
        values: &[Value<'a, 'c>],
        of_several: bool,
    ) -> Option<usize> {
        if values.is_empty() {
            return Some(to);
        }
        let first = self.passed.len();
        for value in values {
            self.passed.push(*self.values.get(value)?);
        }
        let stop = of_several.then(|| self.add_block());
        if let Some(stop) = stop {
            let _ = writeln!(self.stops, "b{stop}:\n  br label %b{to}");
        }
        self.edges.push(Edge { from: stop.unwrap_or(self.current), to, first });
        Some(stop.unwrap_or(to))
    }

    /// Appends its blocks to `out`. They must have been entered in the order of their labels.
    pub(super) fn finish(mut self, out: &mut String) {
        self.edges.sort_by_key(|edge| edge.to);
        let (mut edges, mut copied) = (&self.edges[..], 0);
        for &(block, place) in &self.joins {
            *out += &self.instructions[copied..place];
            copied = place;
            let label = self.labels[&block];
            let incoming;
            (incoming, edges) =
                edges.split_at(edges.iter().take_while(|edge| edge.to == label).count());
            for (index, argument) in block.arguments().enumerate() {
                let (ty, name) = self.spell(self.values[&argument]);
                out.extend(["  ", name, " = phi ", ty]);
                for (position, edge) in incoming.iter().enumerate() {
                    let (_, input) = self.spell(self.passed[edge.first + index]);
                    let opening = if position == 0 { " [ " } else { ", [ " };
                    out.extend([
                        opening,
                        input,
                        ", %b",
                        itoa::Buffer::new().format(edge.from),
                        " ]",
                    ]);
                }
                out.push('\n');
            }
        }
        out.extend([&self.instructions[copied..], &self.stops]);
    }
}
