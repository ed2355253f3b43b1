//! Folding: working out the results of an operation without building anything.

use smallvec::SmallVec;

use crate::Result;
use crate::ir::{Attribute, Builder, Op, OpId, Traits, Type, Value, ValueId};

/// What one result of an operation is known to equal, or else one update that simplifies the
/// operation in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded<'c> {
    /// A value of the same type that is available where the operation is.
    Value(ValueId),
    /// A constant, which the dialect of the operation [materializes](MaterializeConstant).
    Constant(Attribute<'c>),
    /// The operand at this position should be this value.
    SetOperand(usize, ValueId),
    /// The attribute of this name should have this value.
    SetAttribute(&'static str, Attribute<'c>),
}

impl Folded<'_> {
    /// Whether it is an update, and no result.
    pub fn is_in_place(&self) -> bool {
        matches!(self, Folded::SetOperand(..) | Folded::SetAttribute(..))
    }
}

impl From<ValueId> for Folded<'_> {
    fn from(value: ValueId) -> Self {
        Folded::Value(value)
    }
}

impl From<Value<'_, '_>> for Folded<'_> {
    fn from(value: Value<'_, '_>) -> Self {
        Folded::Value(value.id())
    }
}

impl<'c> From<Attribute<'c>> for Folded<'c> {
    fn from(constant: Attribute<'c>) -> Self {
        Folded::Constant(constant)
    }
}

/// One [`Folded`] for each result, or any number of updates, or nothing if the operation does not
/// fold. Make it with `collect`: an `Option<Folded>` is an iterator too.
pub type FoldResults<'c> = SmallVec<[Folded<'c>; 2]>;

/// Folds operations. Attached to an operation, it folds that one. Attached to a dialect, by the
/// dialect or with [`add_hook`](crate::DialectRegistry::add_hook), it is the dialect's *fold hook*,
/// which is asked about every operation of the dialect that did not fold itself.
///
/// Any number of extensions may [contribute](crate::Target::contribute) more of either kind. They
/// are asked in the order of their names.
///
/// An operation with [`Traits::CONSTANT_LIKE`] folds to its value.
pub trait Fold: Send + Sync {
    /// What the results of `op` equal. `operands` has the value of each operand that is a constant.
    ///
    /// Folding an operation to results says that it need not run: it is erased whatever its effects.
    /// It stays if any result folds to itself, which is how to say that only the others are known.
    fn fold<'c>(
        &self,
        op: Op<'_, 'c>,
        operands: &[Option<Attribute<'c>>],
    ) -> Result<FoldResults<'c>>;
}

crate::interface!(dyn Fold);
impl crate::Contributable for dyn Fold {}

impl<F> Fold for F
where
    F: for<'c> Fn(Op<'_, 'c>, &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> + Send + Sync,
{
    fn fold<'c>(
        &self,
        op: Op<'_, 'c>,
        operands: &[Option<Attribute<'c>>],
    ) -> Result<FoldResults<'c>> {
        self(op, operands)
    }
}

/// Makes a [`Fold`] of a closure, whose parameters then need no types.
///
/// ```
/// use dialect_registry::*;
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("toy", |toy| {
///     let same = fold_fn(|op, _| Ok(op.operands().map(Folded::from).collect()));
///     toy.operation("toy.same").attach::<dyn Fold>(same);
///     Ok(())
/// })?;
/// let context = Context::with_registry(&registry)?;
/// let module = parse_module(&context, r#"%x = unrealized_conversion_cast to i1  "toy.same"(%x) : (i1) -> i1"#)?;
/// let same = module.root().children().last().unwrap();
/// assert_eq!(same.fold(&[None])?[0], same.operand(0).unwrap().into());
/// # Ok::<(), Error>(())
/// ```
pub fn fold_fn<F>(fold: F) -> F
where
    F: for<'c> Fn(Op<'_, 'c>, &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> + Send + Sync,
{
    fold
}

/// A dialect interface that builds the constants to which the dialect's operations fold. Without
/// it, they fold only to values.
pub trait MaterializeConstant: Send + Sync {
    /// Builds one operation with [`Traits::CONSTANT_LIKE`] whose result has type `ty` and equals
    /// `value`, or builds nothing and returns `None`. The operation may be of any dialect.
    fn materialize<'c>(
        &self,
        builder: &mut Builder<'_, 'c>,
        value: Attribute<'c>,
        ty: Type<'c>,
    ) -> Result<Option<OpId>>;
}

crate::interface!(dyn MaterializeConstant);

impl<F> MaterializeConstant for F
where
    F: for<'c> Fn(&mut Builder<'_, 'c>, Attribute<'c>, Type<'c>) -> Result<Option<OpId>>
        + Send
        + Sync,
{
    fn materialize<'c>(
        &self,
        builder: &mut Builder<'_, 'c>,
        value: Attribute<'c>,
        ty: Type<'c>,
    ) -> Result<Option<OpId>> {
        self(builder, value, ty)
    }
}

/// For an operation whose verifier refuses some constants as operands. A fold that would give it
/// one is not made, since that would turn valid IR, which may never run, into invalid IR.
pub trait AcceptConstant: Send + Sync {
    /// Whether `op` stays valid if the operand at `index` becomes the constant `value`.
    fn accepts(&self, op: Op<'_, '_>, index: usize, value: Attribute<'_>) -> bool;
}

crate::interface!(dyn AcceptConstant);

impl<F: Fn(Op<'_, '_>, usize, Attribute<'_>) -> bool + Send + Sync> AcceptConstant for F {
    fn accepts(&self, op: Op<'_, '_>, index: usize, value: Attribute<'_>) -> bool {
        self(op, index, value)
    }
}

impl<'c> Op<'_, 'c> {
    /// Asks its own [folds](Fold), and then its dialect's, until one has an answer.
    pub fn fold(self, operands: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
        // Constants are asked most often, and the first fold answers for them.
        if let Some(first) = self.interface::<dyn Fold>()? {
            let results = first.fold(self, operands)?;
            if !results.is_empty() {
                return Ok(results);
            }
        }
        let own = self.name().contributions::<dyn Fold>()?.skip(1);
        let dialect =
            self.name().dialect()?.map(|it| it.contributions::<dyn Fold>()).transpose()?;
        for folder in own.chain(dialect.into_iter().flatten()) {
            let results = folder.fold(self, operands)?;
            if !results.is_empty() {
                return Ok(results);
            }
        }
        Ok(FoldResults::new())
    }

    /// Its value, if it is a constant.
    #[inline]
    pub fn constant(self) -> Result<Option<Attribute<'c>>> {
        if !self.has_trait(Traits::CONSTANT_LIKE) {
            return Ok(None);
        }
        Ok(match self.fold(&[])?[..] {
            [Folded::Constant(value)] => Some(value),
            _ => None,
        })
    }
}

impl<'c> Value<'_, 'c> {
    /// What it equals, if a constant defines it.
    #[inline]
    pub fn constant(self) -> Result<Option<Attribute<'c>>> {
        self.defining_op().map_or(Ok(None), Op::constant)
    }
}
