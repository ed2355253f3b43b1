//! Printing dense and sparse constants.

use num_bigint::{BigInt, Sign};

use super::Printer;
use crate::ir::attributes::{MAX_LISTED_RANK, read_bits, read_signed, wrap};
use crate::ir::{Attribute, AttributeKind, DenseArray, FloatValue, Signedness, Type, TypeKind};

/// More elements than this print as one string of hexadecimal digits.
const MOST_LISTED_ELEMENTS: u64 = 100;

impl<'c> Printer<'_, 'c> {
    pub(super) fn dense_array(&mut self, array: DenseArray<'c>) {
        let element = array.element_type();
        self.ty(element);
        if !array.is_empty() {
            self.text(": ");
            self.list(array.chunks(), |printer, bytes| {
                printer.element(element, bytes);
                printer.spill();
            });
        }
    }

    /// Whether a constant has too many elements to print. A splat never has.
    pub(super) fn is_elided(&self, constant: Attribute<'c>) -> bool {
        self.elide_elements_over.is_some_and(|most| match constant.kind() {
            AttributeKind::Dense(dense) => !dense.is_splat() && dense.len() > most,
            AttributeKind::DenseStrings { strings, .. } => strings.len() as u64 > most.max(1),
            AttributeKind::Sparse { indices, values, .. } => {
                self.is_elided(indices) || self.is_elided(values)
            }
            _ => false,
        })
    }

    pub(super) fn sparse(&mut self, indices: Attribute<'c>, values: Attribute<'c>) {
        let Some(dense) = indices.as_dense() else { return };
        let shape = shape_of(dense.ty());
        let one_value = matches!(values.kind(), AttributeKind::DenseStrings { strings: [_], .. })
            || values.as_dense().is_some_and(|values| values.is_splat());
        match shape {
            [0, ..] => return,
            // MLIR prints these in a way that it reads as some other number of rows.
            [rows, ..] if *rows > 1 && dense.is_splat() && !one_value => {
                let count = *rows as usize * shape.get(1).map_or(1, |&rank| rank as usize);
                self.nested(shape, count, |printer, _| {
                    printer.element(dense.element_type(), dense.bytes())
                });
            }
            [_, 0] => self.text("[[]]"),
            _ => self.elements(indices, false),
        }
        self.text(", ");
        self.elements(values, true);
    }

    /// What is between the brackets of `dense<..>`.
    pub(super) fn elements(&mut self, attribute: Attribute<'c>, allow_hex: bool) {
        match attribute.kind() {
            AttributeKind::DenseStrings { strings: [only], .. } => self.string(only),
            AttributeKind::DenseStrings { ty, strings } => {
                self.make_room(attribute.0.weight() as usize);
                self.nested(shape_of(ty), strings.len(), |printer, index| {
                    printer.string(strings[index])
                });
            }
            AttributeKind::Dense(dense) => {
                let (element, bytes, count) = (dense.element_type(), dense.bytes(), dense.len());
                if dense.is_splat() {
                    self.element(element, bytes);
                } else if count <= MOST_LISTED_ELEMENTS
                    && shape_of(dense.ty()).len() <= MAX_LISTED_RANK
                    || count == 0
                    || !allow_hex
                {
                    let size = bytes.len() / count.max(1) as usize;
                    self.nested(shape_of(dense.ty()), count as usize, |printer, index| {
                        printer.element(element, &bytes[index * size..][..size])
                    });
                } else if element.bit_width() == Some(1) {
                    let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
                    self.hex_string(&[&bytes.chunks(8).map(pack).collect::<Vec<u8>>()]);
                } else {
                    self.hex_string(&[bytes]);
                }
            }
            _ => {}
        }
    }

    /// `count` elements in one level of square brackets for each dimension.
    fn nested(&mut self, shape: &[i64], count: usize, mut element: impl FnMut(&mut Self, usize)) {
        let mut position = vec![0; shape.len()];
        let mut closed = shape.len();
        self.list(0..count, |printer, index| {
            printer.out.extend(std::iter::repeat_n(b'[', closed));
            element(printer, index);
            closed = 0;
            for (at, &size) in position.iter_mut().zip(shape).rev() {
                *at = if *at + 1 == size { 0 } else { *at + 1 };
                if *at != 0 {
                    break;
                }
                closed += 1;
                printer.out.push(b']');
            }
        });
    }

    fn element(&mut self, ty: Type<'c>, bytes: &[u8]) {
        let (width, unsigned) = match ty.kind() {
            TypeKind::Float(format) => {
                return self.float(FloatValue::from_bits(format, read_bits(bytes)));
            }
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.out.push(b'(');
                self.element(part, real);
                self.out.push(b',');
                self.element(part, imaginary);
                return self.out.push(b')');
            }
            TypeKind::Integer { width, signedness } => (width, signedness == Signedness::Unsigned),
            _ => (64, false),
        };
        match width {
            1 => self.boolean(bytes != [0]),
            ..=64 if unsigned => self.integer(read_bits(bytes) as u64),
            ..=64 => self.integer(read_signed(bytes, width)),
            _ => self.text(
                &wrap(&BigInt::from_bytes_le(Sign::Plus, bytes), width, unsigned).to_string(),
            ),
        }
    }
}

fn shape_of(ty: Type<'_>) -> &[i64] {
    ty.as_shaped().and_then(|shaped| shaped.shape).unwrap_or_default()
}
