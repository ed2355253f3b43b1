//! Dividing an operation's operands or results among the groups of its definition.

use smallvec::SmallVec;

use crate::dialects::irdl::spec::{Field, Variadicity};
use crate::{Error, Op, Result, Type};

/// How many values each group has.
pub(super) type Sizes = SmallVec<[usize; 6]>;

/// Operands or results.
pub(super) struct Side {
    noun: &'static str,
    attribute: &'static str,
}

pub(super) const OPERANDS: Side = Side { noun: "operand", attribute: "operandSegmentSizes" };
pub(super) const RESULTS: Side = Side { noun: "result", attribute: "resultSegmentSizes" };

impl Side {
    /// Divides `count` values.
    #[inline]
    pub(super) fn sizes(&self, op: Op<'_, '_>, groups: &[Field], count: usize) -> Result<Sizes> {
        let mut flexible = groups
            .iter()
            .map(|group| group.variadicity)
            .filter(|&kind| kind != Variadicity::Single);
        let (bound, limit) = match (flexible.next(), flexible.next()) {
            (_, Some(_)) => return self.stated_sizes(op, groups, count),
            (None, _) if count != groups.len() => ("exactly", groups.len()),
            (Some(_), _) if count < groups.len() - 1 => ("at least", groups.len() - 1),
            (Some(Variadicity::Optional), _) if count > groups.len() => ("at most", groups.len()),
            _ => {
                let rest = count + 1 - groups.len();
                let size =
                    |group: &Field| if group.variadicity == Variadicity::Single { 1 } else { rest };
                return Ok(groups.iter().map(size).collect());
            }
        };
        Err(Error::new(format_args!("op expects {bound} {limit} {}s, but got {count}", self.noun)))
    }

    /// With two groups that are not single, only an attribute can tell.
    fn stated_sizes(&self, op: Op<'_, '_>, groups: &[Field], count: usize) -> Result<Sizes> {
        let Side { noun, attribute } = self;
        let wrong = |fault: &str| Error::new(format_args!("'{attribute}' attribute {fault}"));
        let stated =
            op.attribute(attribute).ok_or_else(|| wrong("is expected but not provided"))?;
        let stated =
            stated.as_dense_array().filter(|array| array.element_type() == Type::i32(op.context()));
        let stated = stated.and_then(|array| array.integers());
        let stated = stated.ok_or_else(|| wrong("is expected to be a dense i32 array"))?;
        if stated.len() != groups.len() {
            let (expected, given) = (groups.len(), stated.len());
            return Err(wrong(&format!(
                "for specifying {noun} segments must have {expected} elements, but got {given}"
            )));
        }
        let mut sizes = Sizes::new();
        for (index, (size, group)) in stated.zip(groups).enumerate() {
            let allowed = match (usize::try_from(size), group.variadicity) {
                (Err(_), _) => {
                    return Err(wrong(&format!(
                        "for specifying {noun} segments must have non-negative values"
                    )));
                }
                (Ok(0 | 2..), Variadicity::Single) => "1",
                (Ok(2..), Variadicity::Optional) => "0 or 1",
                (Ok(size), _) => {
                    sizes.push(size);
                    continue;
                }
            };
            return Err(Error::new(format_args!(
                "element {index} in '{attribute}' attribute must be equal to {allowed}"
            )));
        }
        if sizes.iter().fold(0usize, |sum, &size| sum.saturating_add(size)) != count {
            return Err(Error::new(format_args!(
                "sum of elements in '{attribute}' attribute must be equal to the number of {noun}s"
            )));
        }
        Ok(sizes)
    }
}
