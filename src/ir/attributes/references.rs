//! Finding the symbol references in an attribute. A flag on each node says whether any lies beneath
//! it, so the search costs nothing where there are none.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::{Attribute, AttributeKind, StringAttr};
use crate::ir::uniquer::{Child, HAS_REFERENCE, NodeKind};
use crate::ir::{Opaque, Type, TypeKind};

/// Parts are shared, so a search that lasts longer than this starts to remember them.
const STEPS_WITHOUT_MEMORY: usize = 16;

type References<'c> = SmallVec<[Attribute<'c>; 1]>;

impl<'c> Attribute<'c> {
    /// The symbol references anywhere in `attributes`, each once. They include whatever looks like
    /// one in the text of an opaque type or attribute.
    #[inline]
    pub(crate) fn symbol_references_in(attributes: [Option<Self>; 2]) -> References<'c> {
        match attributes.iter().flatten().any(|attribute| attribute.0.has(HAS_REFERENCE)) {
            true => search(attributes),
            false => References::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part<'c> {
    Attribute(Attribute<'c>),
    Type(Type<'c>),
}

fn search<'c>(attributes: [Option<Attribute<'c>>; 2]) -> References<'c> {
    let mut pending: SmallVec<[_; 4]> =
        attributes.into_iter().flatten().map(Part::Attribute).collect();
    let (mut found, mut seen, mut steps) = (References::new(), None, 0);
    while let Some(part) = pending.pop() {
        steps += 1;
        if steps > STEPS_WITHOUT_MEMORY && !seen.get_or_insert_with(HashSet::default).insert(part) {
            continue;
        }
        let visit = |child| match child {
            Child::Attribute(it) if it.0.has(HAS_REFERENCE) => pending.push(Part::Attribute(it)),
            Child::Type(it) if it.0.has(HAS_REFERENCE) => pending.push(Part::Type(it)),
            _ => {}
        };
        match part {
            Part::Attribute(attribute) => {
                match attribute.kind() {
                    AttributeKind::SymbolRef { .. } => found.push(attribute),
                    AttributeKind::Opaque { text, .. } => found.extend(text.symbol_references()),
                    _ => {}
                }
                attribute.kind().for_each_child(visit);
            }
            Part::Type(ty) => {
                if let TypeKind::Opaque(text) = ty.kind() {
                    found.extend(text.symbol_references());
                }
                ty.kind().for_each_child(visit);
            }
        }
    }
    if found.len() > 1 {
        let mut distinct = HashSet::default();
        found.retain(|reference| distinct.insert(*reference));
    }
    found
}

impl<'c> Opaque<'c> {
    /// Each `@name`, `@"name"` and `@outer::@inner` in its text.
    fn symbol_references(self) -> Vec<Attribute<'c>> {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.".contains(byte);
        let (mut all, mut path) = (Vec::new(), Vec::new());
        for piece in self.body.split(|&byte| byte == b'@').skip(1) {
            let (name, rest) = match piece.strip_prefix(b"\"") {
                Some(quoted) => {
                    let (name, rest) =
                        quoted.split_at(quoted.iter().take_while(|&&it| it != b'"').count());
                    (name, rest.get(1..).unwrap_or_default())
                }
                None => piece.split_at(piece.iter().take_while(|it| is_in_name(it)).count()),
            };
            path.push(StringAttr::new(self.dialect.context(), name));
            if rest != b"::" {
                all.extend(Attribute::symbol_ref(path[0], &path[1..]).ok());
                path.clear();
            }
        }
        all
    }
}
