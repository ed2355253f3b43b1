//! Printing attributes.

use super::{Item, Printer};
use crate::ir::{Attribute, AttributeKind, FloatFormat, IntegerValue, NamedAttribute, Parametric};

/// When the type after an attribute is left out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Elide {
    Never,
    /// If it is what the parser assumes: `i64` or `f64`.
    Default,
    Always,
}

impl<'c> Printer<'_, 'c> {
    /// An attribute, followed by its type if it has one.
    #[inline]
    pub fn attribute(&mut self, attribute: Attribute<'c>) {
        self.attribute_with(attribute, Elide::Never);
    }

    /// An attribute without its type, which the reader must know by other means.
    pub fn attribute_eliding_type(&mut self, attribute: Attribute<'c>) {
        self.attribute_with(attribute, Elide::Always);
    }

    /// An attribute as it prints in an array: without its type if that is `i64` or `f64`.
    pub fn attribute_eliding_default_type(&mut self, attribute: Attribute<'c>) {
        self.attribute_with(attribute, Elide::Default);
    }

    /// A dialect's attribute without its `#dialect.name`, where the reader knows which to expect.
    /// Any other attribute, and one that has an alias, prints as usual.
    pub fn stripped_attribute(&mut self, attribute: Attribute<'c>) {
        let AttributeKind::Dialect { name, parameters, ty: None } = attribute.kind() else {
            return self.attribute(attribute);
        };
        let in_place = |printer: &mut Self| {
            let start = printer.out.len();
            printer.holding_back(|printer| {
                printer.parameters_by(name.interface::<dyn Parametric>(), parameters)
            });
            if printer.out.len() == start {
                printer.attribute_in_place(attribute, Elide::Never);
            }
        };
        if attribute.may_alias() {
            self.aliased(Item::Attribute(attribute), in_place)
        } else {
            in_place(self)
        }
    }

    /// A [stripped attribute](Self::stripped_attribute), without a space that it starts with.
    #[cfg(feature = "tablegen")]
    pub(crate) fn unspaced_attribute(&mut self, attribute: Attribute<'c>) {
        let start = self.out.len();
        self.holding_back(|printer| printer.stripped_attribute(attribute));
        if self.out.get(start) == Some(&b' ') {
            self.out.remove(start);
        }
    }

    /// `name = value`, or only the name if the value is `unit`.
    pub fn named_attribute(&mut self, entry: NamedAttribute<'c>) {
        self.keyword_or_string(entry.name.as_bytes());
        if !entry.value.is_unit() {
            self.text(" = ");
            self.attribute(entry.value);
        }
    }

    #[inline]
    fn attribute_with(&mut self, attribute: Attribute<'c>, elide: Elide) {
        if attribute.may_alias() {
            self.aliased(attribute.into(), |printer| printer.attribute_in_place(attribute, elide));
        } else {
            self.attribute_in_place(attribute, elide);
        }
    }

    pub(super) fn attribute_in_place(&mut self, attribute: Attribute<'c>, elide: Elide) {
        let mut implied = elide == Elide::Always;
        match attribute.kind() {
            AttributeKind::Unit => self.text("unit"),
            AttributeKind::Integer { ty, value } if ty.is_i1() => {
                return self.boolean(value != IntegerValue::Small(0));
            }
            AttributeKind::Integer { ty, value } => {
                match value {
                    IntegerValue::Small(value) => self.integer(value),
                    IntegerValue::Big(_) => self.text(&value.to_big().to_string()),
                }
                implied |= elide == Elide::Default && ty.signless_width() == Some(64);
            }
            AttributeKind::Float { value, .. } => {
                implied |= self.float_is_decimal(value)
                    && elide == Elide::Default
                    && value.format() == FloatFormat::F64;
            }
            AttributeKind::String { bytes, .. } => self.string(bytes),
            AttributeKind::Type(ty) => self.ty(ty),
            AttributeKind::Array(elements) => {
                self.out.push(b'[');
                self.list(elements.iter().copied(), Self::attribute_eliding_default_type);
                self.out.push(b']');
            }
            AttributeKind::Dictionary(entries) => {
                self.out.push(b'{');
                self.list(entries.iter().copied(), Self::named_attribute);
                self.out.push(b'}');
            }
            AttributeKind::SymbolRef { root, nested } => {
                self.symbol_name(root.as_bytes());
                for name in nested {
                    self.text("::");
                    self.symbol_name(name.as_bytes());
                }
            }
            AttributeKind::AffineMap(map) => {
                self.bracketed("affine_map<", |printer| printer.affine_map(map))
            }
            AttributeKind::IntegerSet(set) => {
                self.bracketed("affine_set<", |printer| printer.integer_set(set))
            }
            AttributeKind::Strided { offset, strides } => self.bracketed("strided<[", |printer| {
                printer.list(strides.iter().copied(), Self::size);
                printer.out.push(b']');
                if offset != 0 {
                    printer.text(", offset: ");
                    printer.size(offset);
                }
            }),
            AttributeKind::DenseArray(array) => {
                self.bracketed("array<", |printer| printer.dense_array(array))
            }
            AttributeKind::Dense(_)
            | AttributeKind::DenseStrings { .. }
            | AttributeKind::Sparse { .. }
                if self.is_elided(attribute) =>
            {
                self.text("dense_resource<__elided__>")
            }
            AttributeKind::Dense(_) | AttributeKind::DenseStrings { .. } => {
                self.bracketed("dense<", |printer| printer.elements(attribute, true));
            }
            AttributeKind::DenseResource { resource, .. } => {
                self.bracketed("dense_resource<", |printer| printer.resource_name(resource))
            }
            AttributeKind::Sparse { indices, values, .. } => {
                self.bracketed("sparse<", |printer| printer.sparse(indices, values))
            }
            AttributeKind::Distinct { id, referenced } => self.bracketed("distinct[", |printer| {
                printer.distinct_number(id);
                printer.text("]<");
                if !referenced.is_unit() {
                    printer.attribute(referenced);
                }
            }),
            AttributeKind::Location(location) => self.location_in_place(location),
            AttributeKind::Opaque { text, .. } if attribute.is_foreign_elements() => {
                self.verbatim(text.body)
            }
            AttributeKind::Opaque { text, .. } => self.opaque(b'#', text),
            AttributeKind::Dialect { name, parameters, .. } => {
                self.instance(b'#', name, parameters)
            }
        }
        if !implied && let Some(ty) = attribute.ty() {
            self.text(" : ");
            self.ty(ty);
        }
    }

    pub(super) fn boolean(&mut self, value: bool) {
        self.text(if value { "true" } else { "false" });
    }

    #[inline]
    fn bracketed(&mut self, opening: &str, contents: impl FnOnce(&mut Self)) {
        self.text(opening);
        contents(self);
        self.out.push(b'>');
    }
}
