//! Building loops and conditionals, with their bodies, from closures.

use smallvec::SmallVec;

use super::{ForOp, IfOp, YieldOp};
use crate::dialects::shared::edit::Ids;
use crate::{BlockPoint, Builder, InsertPoint, OpId, RegionId, Result, Type, Value, ValueId};

impl<'c> ForOp<'_, 'c> {
    /// Builds a whole loop. `body` gets the counter and the loop-carried values, which start as
    /// `init_args`, and returns their next values. The last ones are the loop's results.
    ///
    /// If it fails, nothing of the loop is left.
    ///
    /// ```
    /// use dialect_registry::dialects::arith::{AddIOp, ConstantOp};
    /// use dialect_registry::dialects::scf::{ForOp, Scf};
    /// use dialect_registry::*;
    ///
    /// let context = Context::new();
    /// context.load::<Scf>()?;
    /// let mut module = Module::new(&context)?;
    /// let b = &mut module.builder(InsertPoint::End(module.body()?), Location::unknown(&context));
    /// let mut index = |value| ConstantOp::build(b, Attribute::integer(Type::index(&context), value)?).value();
    /// let (zero, one, ten) = (index(0)?, index(1)?, index(10)?);
    ///
    /// let sum = ForOp::build_with(b, zero, ten, one, &[zero], |b, counter, carried| {
    ///     Ok(vec![AddIOp::build(b, carried[0], counter).value()?])
    /// })?;
    /// assert_eq!(module.value(sum.result(0))?.ty(), Type::index(&context));
    /// module.verify()?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn build_with(
        builder: &mut Builder<'_, 'c>,
        lower_bound: ValueId,
        upper_bound: ValueId,
        step: ValueId,
        init_args: &[ValueId],
        body: impl FnOnce(&mut Builder<'_, 'c>, ValueId, &[ValueId]) -> Result<Vec<ValueId>>,
    ) -> Result<OpId> {
        let types = types_of(builder, [&lower_bound].into_iter().chain(init_args))?;
        with_regions(builder, |builder, [region]| {
            fill(builder, region, &types, |builder, arguments| {
                body(builder, arguments[0], &arguments[1..])
            })?;
            let draft = ForOp::build(builder, lower_bound, upper_bound, step, init_args, region);
            draft.results(&types[1..]).finish()
        })
    }
}

impl<'c> IfOp<'_, 'c> {
    /// Builds a whole conditional. Each closure returns the values that its branch yields, and the
    /// results have their types. If `otherwise` builds and returns nothing, there is no `else`.
    ///
    /// If it fails, nothing of the conditional is left.
    pub fn build_with(
        builder: &mut Builder<'_, 'c>,
        condition: ValueId,
        then: impl FnOnce(&mut Builder<'_, 'c>) -> Result<Vec<ValueId>>,
        otherwise: impl FnOnce(&mut Builder<'_, 'c>) -> Result<Vec<ValueId>>,
    ) -> Result<OpId> {
        with_regions(builder, |builder, [first, second]| {
            let yielded = fill(builder, first, &[], |builder, _| then(builder))?;
            let others = fill(builder, second, &[], |builder, _| otherwise(builder))?;
            let block = builder.region(second)?.entry().filter(|it| it.ops().nth(1).is_none());
            if let Some(block) = block.filter(|_| yielded.is_empty() && others.is_empty()) {
                let block = block.id();
                builder.erase_block(block)?;
            }
            let types = types_of(builder, &yielded)?;
            IfOp::build(builder, condition, first, second).results(&types).finish()
        })
    }
}

/// Gives `build` new regions, and erases them if it fails.
fn with_regions<'c, const N: usize>(
    builder: &mut Builder<'_, 'c>,
    build: impl FnOnce(&mut Builder<'_, 'c>, [RegionId; N]) -> Result<OpId>,
) -> Result<OpId> {
    let regions = std::array::from_fn(|_| builder.create_region());
    // One stays only if the closure has made something outside use its contents.
    build(builder, regions)
        .inspect_err(|_| regions.into_iter().rev().for_each(|it| _ = builder.erase_region(it)))
}

/// Gives `region` a block that `body` fills, and yields what that returns.
fn fill<'c>(
    outer: &mut Builder<'_, 'c>,
    region: RegionId,
    types: &[Type<'c>],
    body: impl FnOnce(&mut Builder<'_, 'c>, &[ValueId]) -> Result<Vec<ValueId>>,
) -> Result<Vec<ValueId>> {
    let (point, location) = (outer.point, outer.location);
    let mut inner = outer.builder(point, location);
    let block = inner.start_block(BlockPoint::End(region), types)?;
    let arguments: Ids = inner.block(block)?.arguments().map(Value::id).collect();
    let yielded = body(&mut inner, &arguments)?;
    let end = &mut outer.builder(InsertPoint::End(block), location);
    YieldOp::build(end, &yielded).finish().map(|_| yielded)
}

fn types_of<'v, 'c>(
    builder: &Builder<'_, 'c>,
    values: impl IntoIterator<Item = &'v ValueId>,
) -> Result<SmallVec<[Type<'c>; 4]>> {
    values.into_iter().map(|&value| Ok(builder.value(value)?.ty())).collect()
}
