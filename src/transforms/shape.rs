//! The *shape* of an operation: a list of words that is equal for two operations exactly when they
//! compute the same thing from the same values. Locations are left out.

use foldhash::HashMap;

use crate::OperationName;
use crate::ir::{Attribute, Block, Dictionary, Op, Traits, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Word<'c> {
    Name(OperationName<'c>),
    Properties(Attribute<'c>),
    Attributes(Dictionary<'c>),
    Type(Type<'c>),
    /// An operand: the [stamp](crate::ValueId::stamp) of a value from outside, or zero and the
    /// number of one defined in the regions of the operation.
    Value(u64, u32),
    Number(usize),
}

/// Appends the shape of `op`, which has no successors, less what its regions hold.
#[inline]
pub(super) fn write_outside<'c>(op: Op<'_, 'c>, words: &mut Vec<Word<'c>>) {
    write_head(op, words, |value| value.id().stamp());
    // As in MLIR, the order of operands still matters inside its regions.
    if op.num_operands() > 1 && op.has_trait(Traits::COMMUTATIVE) {
        let first = words.len() - op.num_operands();
        words[first..].sort_unstable_by_key(|word| match *word {
            Word::Value(stamp, index) => (stamp, index),
            _ => (0, 0),
        });
    }
    words.extend((op.num_regions() > 0).then_some(Word::Number(op.num_regions())));
}

#[inline]
fn write_head<'a, 'c>(
    op: Op<'a, 'c>,
    words: &mut Vec<Word<'c>>,
    identify: impl Fn(Value<'a, 'c>) -> (u64, u32),
) {
    words.push(Word::Name(op.name()));
    words.extend(op.properties().map(Word::Properties));
    words.extend(op.attribute_dictionary().map(Word::Attributes));
    words.extend(op.result_types().map(Word::Type));
    words.extend(op.operands().map(identify).map(|(stamp, index)| Word::Value(stamp, index)));
}

/// Appends the rest of the shape.
pub(super) fn write_regions<'a, 'c>(outer: Op<'a, 'c>, words: &mut Vec<Word<'c>>) {
    let mut values: HashMap<Value<'a, 'c>, u32> = HashMap::default();
    let mut blocks: HashMap<Block<'a, 'c>, usize> = HashMap::default();
    for op in outer.walk() {
        if op != outer {
            // A value used ahead of its definition keeps its stamp, so no other shape can match.
            write_head(op, words, |value| {
                values.get(&value).map_or_else(|| value.id().stamp(), |&number| (0, number))
            });
            words.push(Word::Number(op.num_successors()));
            words.extend(
                op.successors()
                    .map(|block| Word::Number(blocks.get(&block).copied().unwrap_or(usize::MAX))),
            );
            op.results().for_each(|result| _ = values.insert(result, values.len() as u32));
        }
        words.push(Word::Number(op.num_regions()));
        for region in op.regions() {
            words.push(Word::Number(region.blocks().count()));
            for block in region.blocks() {
                blocks.insert(block, blocks.len());
                block
                    .arguments()
                    .for_each(|argument| _ = values.insert(argument, values.len() as u32));
                words.extend(block.argument_types().map(Word::Type));
                words.push(Word::Number(block.ops().count()));
            }
        }
    }
}
