//! The body of one function while it is written.
//!
//! Block arguments become phi nodes, whose inputs are known only once every branch is written. So
//! each block keeps its own text, and they are put together at the end.

use std::fmt::{self, Write};

use foldhash::HashMap;

use super::Operand;
use super::syntax::comma_separated;
use crate::ir::{Block, Value};

#[derive(Default)]
pub(super) struct Function<'a, 'c> {
    pub(super) values: HashMap<Value<'a, 'c>, Operand>,
    /// The label `bN` of each block, which is also its place in `blocks`.
    pub(super) labels: HashMap<Block<'a, 'c>, usize>,
    pub(super) blocks: Vec<BlockText>,
    /// The block being written.
    pub(super) current: usize,
    registers: usize,
}

#[derive(Default)]
pub(super) struct BlockText {
    pub(super) arguments: Vec<Operand>,
    /// The label of each predecessor, with what it passes.
    pub(super) incoming: Vec<(usize, Vec<Operand>)>,
    instructions: String,
}

impl Function<'_, '_> {
    pub(super) fn register(&mut self, ty: &str) -> Operand {
        self.registers += 1;
        Operand::new(ty, format_args!("%v{}", self.registers - 1))
    }

    pub(super) fn add_block(&mut self) -> usize {
        self.blocks.push(BlockText::default());
        self.blocks.len() - 1
    }

    pub(super) fn line(&mut self, block: usize, text: impl fmt::Display) {
        let _ = writeln!(self.blocks[block].instructions, "  {text}");
    }
}

impl fmt::Display for Function<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, block) in self.blocks.iter().enumerate() {
            writeln!(f, "b{label}:")?;
            // The arguments of the entry are those of the function.
            for (index, Operand { ty, name }) in block.arguments.iter().enumerate().filter(|_| label > 0) {
                let inputs =
                    block.incoming.iter().map(|(from, passed)| format!("[ {}, %b{from} ]", passed[index].name));
                writeln!(f, "  {name} = phi {ty} {}", comma_separated(inputs))?;
            }
            f.write_str(&block.instructions)?;
        }
        Ok(())
    }
}
