//! A seeded random registry, and a sequential model of what loading from it brings.

use std::collections::BTreeSet;

use dialect_registry::{
    Dependency, DialectDefinition, DialectRegistry, Error, Extension, Kind, Model, Result,
    in_private_pool, interface,
};
use fastrand::Rng;

use crate::support::*;

/// Dialect 0 puts it on its dependencies.
pub(super) struct Owned;
interface!(Owned, owner = "d00");

pub(super) struct Graph {
    pub(super) dialects: Vec<DialectNode>,
    pub(super) extensions: Vec<ExtensionNode>,
}

/// It has the one operation `dN.op`.
pub(super) struct DialectNode {
    dependencies: Vec<usize>,
    /// Whether it arrives by an append.
    pub(super) is_late: bool,
    pub(super) callback: Callback,
}

/// It attaches a cost to the operation of its first dialect, and adds `dN.by_M` to its last.
#[derive(Clone)]
pub(super) struct ExtensionNode {
    pub(super) requires: Vec<usize>,
    loads: Vec<usize>,
    /// Extensions with different costs on one operation conflict.
    cost: u32,
    /// Whether it leaves the attaching to an extension that it adds.
    nests: bool,
    pub(super) is_late: bool,
    pub(super) callback: Callback,
}

/// How a callback behaves, and how often it has run.
#[derive(Clone)]
pub(super) struct Callback {
    /// How many runs go wrong before one succeeds.
    failures: usize,
    uses_pool: bool,
    runs: Runs,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Faults {
    /// Callbacks fail or panic a few times, and then succeed.
    Passing,
    /// Some callbacks always fail, some models conflict, and some dialects arrive late.
    Lasting,
}

pub(super) fn name(dialect: usize) -> String {
    format!("d{dialect:02}")
}

impl Callback {
    fn new(rng: &mut Rng, faults: Faults) -> Self {
        let failures = match faults {
            Faults::Passing if rng.u8(..5) == 0 => rng.usize(1..4),
            Faults::Lasting if rng.u8(..16) == 0 => usize::MAX,
            _ => 0,
        };
        Self { failures, uses_pool: rng.u8(..40) == 0, runs: Runs::default() }
    }

    /// The same behaviour, with a count of its own and no pool.
    fn twin(&self) -> Self {
        Self { failures: self.failures, uses_pool: false, runs: Runs::default() }
    }

    fn run(&self) -> Result<()> {
        std::thread::yield_now();
        let run = || match self.runs.add() {
            run if run >= self.failures => Ok(()),
            run if run % 2 == 0 => std::panic::resume_unwind(Box::new("injected")),
            _ => Err(Error::new("injected")),
        };
        if self.uses_pool {
            in_private_pool(|| rayon::join(run, std::thread::yield_now).0)?
        } else {
            run()
        }
    }

    pub(super) fn successes(&self) -> usize {
        self.runs.count().saturating_sub(self.failures)
    }
}

impl Graph {
    pub(super) fn new(rng: &mut Rng, size: usize, faults: Faults) -> Self {
        let is_lasting = faults == Faults::Lasting;
        let some = |rng: &mut Rng, least: usize, most: usize| {
            let count = rng.usize(least..=most);
            let mut chosen = rng.choose_multiple(0..size, count);
            rng.shuffle(&mut chosen);
            chosen
        };
        let dialect = |number| DialectNode {
            dependencies: some(rng, 0, 1),
            // An append is not checked against an owner that it brings.
            is_late: is_lasting && number > 0 && rng.u8(..6) == 0,
            callback: Callback::new(rng, faults),
        };
        let dialects = (0..size).map(dialect).collect();
        let extension = |_| ExtensionNode {
            requires: some(rng, 1, 3),
            loads: some(rng, 0, 1),
            cost: u32::from(is_lasting && rng.u8(..5) == 0),
            nests: rng.u8(..5) == 0,
            is_late: rng.u8(..if is_lasting { 2 } else { 4 }) == 0,
            callback: Callback::new(rng, faults),
        };
        Self { dialects, extensions: (0..size).map(extension).collect() }
    }

    pub(super) fn forget_faults(&mut self) {
        self.dialects.iter_mut().for_each(|node| node.callback.failures = 0);
        self.extensions.iter_mut().for_each(|node| node.callback.failures = 0);
    }

    /// The same graph, for contexts whose runs are not to be counted with this one's.
    pub(super) fn twin(&self) -> Self {
        let dialect = |node: &DialectNode| DialectNode {
            dependencies: node.dependencies.clone(),
            callback: node.callback.twin(),
            ..*node
        };
        let extension =
            |node: &ExtensionNode| ExtensionNode { callback: node.callback.twin(), ..node.clone() };
        Self {
            dialects: self.dialects.iter().map(dialect).collect(),
            extensions: self.extensions.iter().map(extension).collect(),
        }
    }

    pub(super) fn dialect(&self, number: usize) -> DialectDefinition {
        let DialectNode { dependencies, callback, .. } = &self.dialects[number];
        let (names, callback): (Vec<_>, _) =
            (dependencies.iter().copied().map(name).collect(), callback.clone());
        let dependencies: Vec<_> = names.iter().cloned().map(Dependency::from).collect();
        DialectDefinition::new(name(number), "node", dependencies, move |dialect| {
            dialect.operation(format!("{}.op", name(number)));
            for dependency in names.iter().filter(|_| number == 0) {
                dialect
                    .on_dependency(Kind::Operation, format!("{dependency}.op"))
                    .attach::<Owned>(Owned);
            }
            callback.run()
        })
    }

    pub(super) fn extension(&self, number: usize) -> Extension {
        let node = self.extensions[number].clone();
        let (first, cost) = (name(node.requires[0]), node.cost);
        let attach = move |stage: &mut dialect_registry::Stage| {
            let (operation, key) =
                (format!("{}.op", stage.namespaces().next().unwrap()), cost.to_string());
            Ok(_ = stage
                .operation(&operation)
                .attach_model(Model::keyed::<dyn Cost>(key, Takes(cost))))
        };
        Extension::by_name(
            format!("e{number}"),
            node.requires.clone().into_iter().map(name),
            move |stage| {
                match node.nests {
                    true => stage.add_extension(Extension::by_name(
                        format!("cost {cost}"),
                        [first.clone()],
                        attach,
                    )),
                    false => attach(stage)?,
                }
                stage.add_operation(node.added(number));
                node.loads.iter().for_each(|dialect| stage.load(name(*dialect)));
                node.callback.run()
            },
        )
    }

    /// All that does not arrive late.
    pub(super) fn registry(&self) -> DialectRegistry {
        let (registry, all) = (DialectRegistry::new(), 0..self.dialects.len());
        registry
            .insert_all(
                all.clone().filter(|it| !self.dialects[*it].is_late).map(|it| self.dialect(it)),
            )
            .unwrap();
        all.filter(|it| !self.extensions[*it].is_late)
            .for_each(|it| _ = registry.add_extension(self.extension(it)));
        registry
    }

    /// The dialects loaded and the extensions applied, when nothing fails for good.
    pub(super) fn closure(
        &self,
        appended: &[usize],
        loaded: &[usize],
        asked: &[usize],
    ) -> [BTreeSet<usize>; 2] {
        let is_present =
            |(number, node): &(usize, &ExtensionNode)| !node.is_late || appended.contains(number);
        let present: Vec<_> = self.extensions.iter().enumerate().filter(is_present).collect();
        let joined = |dialect: usize| {
            present
                .iter()
                .filter(move |(_, node)| node.requires.contains(&dialect))
                .flat_map(|(_, node)| &node.requires)
        };
        let mut dialects: BTreeSet<_> = loaded
            .iter()
            .chain(asked)
            .chain(asked.iter().flat_map(|it| joined(*it)))
            .copied()
            .collect();
        loop {
            let applied = present
                .iter()
                .filter(|(_, node)| node.requires.iter().all(|it| dialects.contains(it)));
            let applied: BTreeSet<_> = applied.map(|(number, _)| *number).collect();
            let mut next = dialects.clone();
            next.extend(dialects.iter().flat_map(|dialect| &self.dialects[*dialect].dependencies));
            next.extend(applied.iter().flat_map(|number| &self.extensions[*number].loads));
            // An owner settles what it attaches to.
            next.extend(
                self.dialects[0]
                    .dependencies
                    .iter()
                    .filter(|_| dialects.contains(&0))
                    .flat_map(|it| joined(*it)),
            );
            if next == dialects {
                return [dialects, applied];
            }
            dialects = next;
        }
    }
}

impl ExtensionNode {
    pub(super) fn added(&self, number: usize) -> String {
        format!("{}.by_{number}", name(self.requires[self.requires.len() - 1]))
    }
}
