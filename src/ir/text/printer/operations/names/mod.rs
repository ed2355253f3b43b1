//! What values and blocks are called. [`naming`] fills the table in.

mod naming;

use std::hash::{Hash, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub use self::naming::NameHints;
use crate::ir::operation::SideTable;
use crate::ir::{Block, Module, Printer, Region, Value, ValueOwner};

/// The next numbers to hand out.
#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    pub(super) values: u32,
    pub(super) arguments: u32,
    /// The suffix for a name that is taken.
    conflicts: u32,
}

/// A part of [`Names::text`].
#[derive(Clone, Copy, PartialEq)]
struct Span(u32, u32);

#[derive(Clone, Copy)]
enum Label {
    /// `%7`.
    Number(u32),
    /// `%arg7`.
    Argument(u32),
    /// `%c0`.
    Text(Span),
}

/// Results that follow each other may share a label, as `%0#0` and `%0#1` do.
#[derive(Clone, Copy)]
pub(super) struct Name {
    label: Label,
    /// Its index in its group, if the group has several members.
    pub(super) member: Option<u32>,
}

#[derive(Clone, Copy)]
struct BlockName {
    position: u32,
    text: Option<Span>,
}

#[derive(Default)]
pub(super) struct Names<'a, 'c> {
    /// By [`Value::number`]. Of results that got no suggestion at all, only the first is here.
    values: SideTable<u64, Name>,
    blocks: SideTable<Block<'a, 'c>, BlockName>,
    text: Vec<u8>,
    /// The suggested names in the regions around the current one, for lookup and in order.
    taken: HashTable<Span>,
    taken_in_order: Vec<Span>,
    hasher: RandomState,
    /// Whether a suggested name looks like `argN`. Until one does, those need no checking.
    may_clash_with_arguments: bool,
    next: Counters,
    /// Regions yet to be named, each with its counters and the length of `taken_in_order`.
    pending: Vec<(Region<'a, 'c>, Counters, usize)>,
    /// If it is set, it has all the names.
    kept: Option<&'a Kept>,
}

/// Names that borrow nothing. They go by stamps, which no edit gives to anything else.
pub(super) struct Kept {
    values: SideTable<ValueStamp, Name>,
    blocks: SideTable<u64, BlockName>,
    text: Vec<u8>,
}

#[derive(PartialEq, Eq)]
struct ValueStamp((u64, u32));

impl Hash for ValueStamp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (node, index) = self.0;
        state.write_u64(node ^ u64::from(index) << 32);
    }
}

impl<'a, 'c> Names<'a, 'c> {
    /// The counters at the end of the region that was named last.
    pub(super) fn counters(&self) -> Counters {
        self.next
    }

    #[inline]
    pub(super) fn value(&self, value: Value<'a, 'c>) -> Option<Name> {
        self.stored(value).or_else(|| match value.owner() {
            ValueOwner::Op(op, index @ 1..) => {
                Some(Name { member: Some(index as u32), ..self.stored(op.result(0)?)? })
            }
            _ => None,
        })
    }

    #[inline]
    fn stored(&self, value: Value<'a, 'c>) -> Option<Name> {
        match self.kept {
            None => self.values.get(&value.number()).copied(),
            Some(kept) => kept.values.get(&ValueStamp(value.id().stamp())).copied(),
        }
    }

    fn block(&self, block: Block<'a, 'c>) -> Option<&BlockName> {
        self.kept
            .map_or_else(|| self.blocks.get(&block), |kept| kept.blocks.get(&block.id().stamp()))
    }

    #[inline]
    fn spelling(&self, span: Span) -> &[u8] {
        slice(self.kept.map_or(&self.text, |kept| &kept.text), span)
    }

    /// Its names, which are of things in `module`, in a form that outlasts edits.
    pub(super) fn keep(self, module: &Module<'_>) -> Kept {
        let stamp = |number| ValueStamp(Value::numbered(module, number).id().stamp());
        Kept {
            values: self.values.into_iter().map(|(number, name)| (stamp(number), name)).collect(),
            blocks: self.blocks.into_iter().map(|(it, name)| (it.id().stamp(), name)).collect(),
            text: self.text,
        }
    }

    pub(super) fn recalling(kept: &'a Kept) -> Self {
        Names { kept: Some(kept), ..Names::default() }
    }

    /// The position of `block` in its region.
    pub(super) fn position(&self, block: Block<'a, 'c>) -> Option<u32> {
        self.block(block).map(|name| name.position)
    }

    /// Prints a name without its `#member`.
    #[inline]
    pub(super) fn print_label(&self, name: Name, out: &mut Printer<'_, 'c>) {
        out.text("%");
        match name.label {
            Label::Number(number) => out.integer(number),
            Label::Argument(number) => {
                out.text("arg");
                out.integer(number);
            }
            Label::Text(span) => out.buffer().extend_from_slice(self.spelling(span)),
        }
    }

    /// Prints the name of `block`, if it has one here.
    pub(super) fn print_block(&self, block: Block<'a, 'c>, out: &mut Printer<'_, 'c>) -> bool {
        let Some(name) = self.block(block) else { return false };
        out.text("^");
        match name.text {
            Some(span) => out.buffer().extend_from_slice(self.spelling(span)),
            None => {
                out.text("bb");
                out.integer(name.position);
            }
        }
        true
    }
}

fn slice(text: &[u8], Span(start, end): Span) -> &[u8] {
    &text[start as usize..end as usize]
}
