//! Simplifying `cf.switch`.

use foldhash::HashSet;

use super::edge::{Edge, only_entrance};
use crate::dialects::cf::SwitchOp;
use crate::rewrite::{Edit, Then};
use crate::{Attribute, Builder, OpId, OpView, Result, ValueId};

/// All that a switch says, to build another from.
pub(super) struct Cases<'c> {
    flag: ValueId,
    default: Edge,
    cases: Vec<(Attribute<'c>, Edge)>,
}

impl<'c> Cases<'c> {
    pub(super) fn of(switch: SwitchOp<'_, 'c>) -> Self {
        let cases = switch.cases().zip(Edge::of_cases(switch)).collect();
        Cases { flag: switch.flag().id(), default: Edge::of_default(switch), cases }
    }

    pub(super) fn map_edges(self, mut map: impl FnMut(Edge) -> Result<Edge>) -> Result<Self> {
        let cases = self.cases.into_iter().map(|(value, edge)| Ok((value, map(edge)?)));
        let cases = cases.collect::<Result<_>>()?;
        Ok(Cases { flag: self.flag, default: map(self.default)?, cases })
    }

    pub(super) fn build(&self, builder: &mut Builder<'_, 'c>) -> Result<OpId> {
        let cases = self.cases.iter().map(|(value, edge)| (*value, edge.block, &edge.values[..]));
        let default = (self.default.block, &self.default.values[..]);
        SwitchOp::from_attributes(builder, self.flag, default, &cases.collect::<Vec<_>>())
    }
}

pub(super) fn only_default<'a, 'c>(
    switch: SwitchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    (switch.op().num_successors() == 1).then(|| Edge::of_default(switch).always(then))?
}

/// Drops the cases that do what the default does.
pub(super) fn cases_like_default<'a, 'c>(
    switch: SwitchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let default = Edge::of_default(switch);
    switch.case_destinations().find(|block| block.id() == default.block)?;
    // Of two cases with one value, the first is taken.
    let mut seen = HashSet::default();
    let cases = switch.cases().zip(Edge::of_cases(switch)).filter(|(value, _)| seen.insert(*value));
    let alike =
        cases.filter(|(_, edge)| edge.block == default.block && edge.values == default.values);
    drop_cases(switch, &alike.map(|(value, _)| value).collect(), then)
}

pub(super) fn constant<'a, 'c>(switch: SwitchOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let flag = switch.flag().as_constant().filter(|flag| flag.as_integer().is_some())?;
    (flag.ty()? == switch.flag().ty()).then(|| edge_for(switch, flag)?.always(then))?
}

/// Uses what the switch before it found out about the same flag.
pub(super) fn repeated<'a, 'c>(switch: SwitchOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let entrance = only_entrance(switch.op().block()?)?;
    let earlier = entrance.op().cast::<SwitchOp>().filter(|it| it.flag() == switch.flag())?;
    match entrance.index().checked_sub(1) {
        Some(case) => {
            edge_for(switch, earlier.case_values()?.as_dense()?.get(case as u64)?)?.always(then)
        }
        None => drop_cases(switch, &earlier.cases().collect(), then),
    }
}

fn edge_for<'c>(switch: SwitchOp<'_, 'c>, flag: Attribute<'c>) -> Option<Edge> {
    match switch.cases().position(|case| case == flag) {
        Some(case) => Edge::of_cases(switch).nth(case),
        None => Some(Edge::of_default(switch)),
    }
}

fn drop_cases<'a, 'c>(
    switch: SwitchOp<'a, 'c>,
    values: &HashSet<Attribute<'c>>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    switch.cases().find(|value| values.contains(value))?;
    let mut rest = Cases::of(switch);
    rest.cases.retain(|(value, _)| !values.contains(value));
    then.replace_by(move |rewriter| rest.build(rewriter))
}
