//! Random edits, compared after each step with a model made of plain vectors.

use std::collections::HashSet;

use dialect_registry::ir::ValueOwner;
use dialect_registry::*;
use fastrand::Rng;

/// Kept in a vector, since the order of a hash map would make runs differ.
struct Map<K, V>(Vec<(K, V)>);

impl<K: Copy + PartialEq, V> Map<K, V> {
    fn get(&self, key: K) -> &V {
        &self.0.iter().find(|entry| entry.0 == key).unwrap().1
    }

    fn get_mut(&mut self, key: K) -> &mut V {
        &mut self.0.iter_mut().find(|entry| entry.0 == key).unwrap().1
    }

    fn key_where(&self, test: impl Fn(&V) -> bool) -> Option<K> {
        self.0.iter().find(|entry| test(&entry.1)).map(|entry| entry.0)
    }

    fn pick(&self, rng: &mut Rng) -> Option<K> {
        rng.choice(&self.0).map(|entry| entry.0)
    }
}

#[derive(Clone)]
struct ModelOp {
    operands: Vec<ValueId>,
    successors: Vec<BlockId>,
    results: Vec<ValueId>,
    regions: Vec<RegionId>,
}

#[derive(Clone, Default)]
struct ModelBlock {
    arguments: Vec<ValueId>,
    ops: Vec<OpId>,
}

struct Model {
    ops: Map<OpId, ModelOp>,
    blocks: Map<BlockId, ModelBlock>,
    regions: Map<RegionId, Vec<BlockId>>,
    erased: Vec<OpId>,
}

/// An operation and all that it holds.
#[derive(Default)]
struct Tree {
    ops: Vec<OpId>,
    blocks: Vec<BlockId>,
    regions: Vec<RegionId>,
    values: Vec<ValueId>,
}

impl Model {
    fn values(&self) -> Vec<ValueId> {
        let results = self.ops.0.iter().flat_map(|(_, op)| &op.results);
        results
            .chain(self.blocks.0.iter().flat_map(|(_, block)| &block.arguments))
            .copied()
            .collect()
    }

    fn tree(&self, op: OpId) -> Tree {
        fn add(model: &Model, op: OpId, tree: &mut Tree) {
            tree.ops.push(op);
            tree.values.extend(&model.ops.get(op).results);
            for &region in &model.ops.get(op).regions {
                tree.regions.push(region);
                for &block in model.regions.get(region) {
                    tree.blocks.push(block);
                    tree.values.extend(&model.blocks.get(block).arguments);
                    model.blocks.get(block).ops.iter().for_each(|&op| add(model, op, tree));
                }
            }
        }
        let mut tree = Tree::default();
        add(self, op, &mut tree);
        tree
    }

    fn block_of(&self, op: OpId) -> Option<BlockId> {
        self.blocks.key_where(|block| block.ops.contains(&op))
    }

    fn detach(&mut self, op: OpId) {
        self.blocks.0.iter_mut().for_each(|(_, block)| block.ops.retain(|&other| other != op));
    }

    fn replace(&mut self, old: &[ValueId], new: &[ValueId]) {
        for operand in self.ops.0.iter_mut().flat_map(|(_, op)| &mut op.operands) {
            *operand =
                old.iter().position(|old| old == operand).map_or(*operand, |index| new[index]);
        }
    }

    /// Whether an operation outside `tree` uses one of `values`, or a block of the tree.
    fn is_needed(&self, tree: &Tree, values: &[ValueId]) -> bool {
        self.ops.0.iter().filter(|(id, _)| !tree.ops.contains(id)).any(|(_, op)| {
            op.operands.iter().any(|value| values.contains(value))
                || op.successors.iter().any(|block| tree.blocks.contains(block))
        })
    }

    fn erase(&mut self, tree: Tree) {
        self.detach(tree.ops[0]);
        self.ops.0.retain(|(id, _)| !tree.ops.contains(id));
        self.blocks.0.retain(|(id, _)| !tree.blocks.contains(id));
        self.regions.0.retain(|(id, _)| !tree.regions.contains(id));
        self.erased.extend(tree.ops);
    }

    /// Adds the image of the given parts under the four functions.
    fn add_image(
        &mut self,
        tree: &Tree,
        op: impl Fn(OpId) -> OpId,
        block: impl Fn(BlockId) -> BlockId,
        region: impl Fn(RegionId) -> RegionId,
        value: impl Fn(ValueId) -> ValueId,
    ) {
        fn all<T: Copy>(items: &[T], map: impl Fn(T) -> T) -> Vec<T> {
            items.iter().copied().map(map).collect()
        }
        for &id in &tree.ops {
            let old = self.ops.get(id);
            let (operands, results) = (all(&old.operands, &value), all(&old.results, &value));
            let new = ModelOp {
                operands,
                results,
                successors: all(&old.successors, &block),
                regions: all(&old.regions, &region),
            };
            self.ops.0.push((op(id), new));
        }
        for &id in &tree.blocks {
            let old = self.blocks.get(id);
            let new =
                ModelBlock { arguments: all(&old.arguments, &value), ops: all(&old.ops, &op) };
            self.blocks.0.push((block(id), new));
        }
        for &id in &tree.regions {
            self.regions.0.push((region(id), all(self.regions.get(id), &block)));
        }
    }

    fn assert_matches(&self, module: &Module<'_>) {
        let uses_where = |test: &dyn Fn(&ModelOp) -> Vec<bool>| -> HashSet<(OpId, usize)> {
            let hits = |op| test(op).into_iter().enumerate().filter(|hit| hit.1).map(|hit| hit.0);
            self.ops.0.iter().flat_map(|(id, op)| hits(op).map(|index| (*id, index))).collect()
        };
        let assert_uses = |actual: Vec<Use>, expected: HashSet<(OpId, usize)>| {
            assert_eq!(actual.len(), expected.len());
            assert_eq!(
                actual.iter().map(|used| (used.op().id(), used.index())).collect::<HashSet<_>>(),
                expected
            );
        };
        for (id, expected) in &self.ops.0 {
            let op = module.op(*id).unwrap();
            assert!(op.operands().map(Value::id).eq(expected.operands.iter().copied()));
            assert!(op.successors().map(Block::id).eq(expected.successors.iter().copied()));
            assert!(op.regions().map(Region::id).eq(expected.regions.iter().copied()));
            assert!(op.regions().all(|region| region.parent_op() == Some(op)));
            assert_eq!(op.block().map(Block::id), self.block_of(*id));
            let tree = self.tree(*id).ops;
            assert!(op.walk().map(Op::id).eq(tree.iter().copied()));
            assert_eq!(op.walk_post_order().count(), tree.len());
        }
        for (id, expected) in &self.blocks.0 {
            let block = module.block(*id).unwrap();
            assert!(block.ops().map(Op::id).eq(expected.ops.iter().copied()));
            assert!(block.ops_reversed().map(Op::id).eq(expected.ops.iter().rev().copied()));
            assert!(
                block
                    .ops()
                    .zip(block.ops().skip(1))
                    .all(|(a, b)| a.is_before(b) && !b.is_before(a))
            );
            assert!(block.arguments().map(Value::id).eq(expected.arguments.iter().copied()));
            assert!(
                block
                    .arguments()
                    .enumerate()
                    .all(|(index, value)| value.owner() == ValueOwner::Block(block, index))
            );
            assert_eq!(
                block.region().map(Region::id),
                self.regions.key_where(|blocks| blocks.contains(id))
            );
            assert_uses(
                block.uses().collect(),
                uses_where(&|op| op.successors.iter().map(|used| used == id).collect()),
            );
        }
        for (id, expected) in &self.regions.0 {
            assert!(
                module.region(*id).unwrap().blocks().map(Block::id).eq(expected.iter().copied())
            );
        }
        for value in self.values() {
            let expected =
                uses_where(&|op| op.operands.iter().map(|&used| used == value).collect());
            assert_uses(module.value(value).unwrap().uses().collect(), expected);
        }
        assert!(
            self.erased
                .iter()
                .all(|&op| module.op(op).is_err() && module.value(op.result(0)).is_err())
        );
    }
}

fn create(module: &mut Module<'_>, model: &mut Model, rng: &mut Rng) {
    let (context, values) = (module.context(), model.values());
    let mut state =
        OperationState::new(context.operation_name("toy.op"), Location::unknown(context));
    state.operands.extend((0..rng.usize(..4)).filter_map(|_| rng.choice(&values).copied()));
    state.successors.extend(model.blocks.pick(rng).filter(|_| rng.usize(..6) == 0));
    state.result_types.resize(rng.usize(..3), Type::index(context));
    while rng.usize(..3) == 0 {
        let (region, block) = (module.create_region(), module.create_block());
        module.append_block(region, block).unwrap();
        model.regions.0.push((region, vec![block]));
        model.blocks.0.push((block, ModelBlock::default()));
        state.regions.push(region);
    }
    let op = module.create(&state).unwrap();
    let results = (0..state.result_types.len()).map(|index| op.result(index)).collect();
    let (operands, successors) = (state.operands.to_vec(), state.successors.to_vec());
    model
        .ops
        .0
        .push((op, ModelOp { operands, successors, results, regions: state.regions.to_vec() }));
}

/// One random edit. `None` means that there was nothing to apply it to.
fn step(module: &mut Module<'_>, model: &mut Model, rng: &mut Rng) -> Option<()> {
    let context = module.context();
    if rng.usize(..4) == 0 || model.blocks.0.is_empty() {
        create(module, model, rng);
    }
    let (op, block, values) = (model.ops.pick(rng)?, model.blocks.pick(rng)?, model.values());
    let tree = model.tree(op);
    match rng.usize(..16) {
        0..5 => {
            let ops = model.blocks.get(block).ops.clone();
            let index = rng.usize(..=ops.len());
            let point = match (rng.bool(), index) {
                (true, 0) => InsertPoint::Start(block),
                (true, _) => InsertPoint::After(ops[index - 1]),
                (false, _) => {
                    ops.get(index).map_or(InsertPoint::End(block), |&op| InsertPoint::Before(op))
                }
            };
            assert_eq!(module.insert(point, op).is_ok(), !tree.blocks.contains(&block));
            if !tree.blocks.contains(&block) {
                model.detach(op);
                let index = ops[..index].iter().filter(|&&other| other != op).count();
                model.blocks.get_mut(block).ops.insert(index, op);
            }
        }
        5 => {
            let erasable = !model.is_needed(&tree, &tree.values);
            assert_eq!(module.erase(op).is_ok(), erasable);
            erasable.then(|| model.erase(tree));
        }
        6 => {
            let results = model.ops.get(op).results.clone();
            let new: Vec<_> = results.iter().map(|_| *rng.choice(&values).unwrap()).collect();
            let possible = !new.iter().any(|value| tree.values.contains(value))
                && !model.is_needed(&tree, &tree.values[results.len()..]);
            assert_eq!(module.replace(op, &new).is_ok(), possible);
            possible.then(|| model.replace(&results, &new))?;
            model.erase(tree);
        }
        7 => {
            let (old, new) = (*rng.choice(&values)?, *rng.choice(&values)?);
            module.replace_all_uses(old, new).unwrap();
            model.replace(&[old], &[new]);
        }
        8 => {
            let new: Vec<_> =
                (0..rng.usize(..5)).filter_map(|_| rng.choice(&values).copied()).collect();
            module.set_operands(op, &new).unwrap();
            model.ops.get_mut(op).operands = new;
        }
        9 => {
            let index = rng.usize(..=model.blocks.get(block).arguments.len());
            let value = module.insert_argument(
                block,
                index,
                Type::index(context),
                Location::unknown(context),
            );
            model.blocks.get_mut(block).arguments.insert(index, value.unwrap());
        }
        10 => {
            let value = *rng.choice(&model.blocks.get(block).arguments)?;
            let unused = !model.is_needed(&Tree::default(), &[value]);
            assert_eq!(module.erase_argument(value).is_ok(), unused);
            model.blocks.get_mut(block).arguments.retain(|&other| !unused || other != value);
        }
        11 => {
            let (old, new) = (model.block_of(op)?, module.split_block(op).unwrap());
            let ops = &mut model.blocks.get_mut(old).ops;
            let ops = ops.split_off(ops.iter().position(|&other| other == op)?);
            model.blocks.0.push((new, ModelBlock { arguments: Vec::new(), ops }));
            let blocks =
                model.regions.get_mut(model.regions.key_where(|blocks| blocks.contains(&old))?);
            blocks.insert(blocks.iter().position(|&other| other == old)? + 1, new);
        }
        12 => {
            let (source, target) =
                (*rng.choice(&model.ops.get(op).regions)?, model.regions.pick(rng)?);
            let mut held =
                model.regions.get(source).iter().flat_map(|&block| &model.blocks.get(block).ops);
            let possible =
                source != target && held.all(|&op| !model.tree(op).regions.contains(&target));
            assert_eq!(module.inline_region(source, BlockPoint::Start(target)).is_ok(), possible);
            let blocks = possible.then(|| std::mem::take(model.regions.get_mut(source)))?;
            model.regions.get_mut(target).splice(..0, blocks);
        }
        13 if model.ops.0.len() < 40 => {
            let mut map = Mapping::default();
            module.clone_op(op, &mut map).unwrap();
            model.add_image(
                &tree,
                |op| map.ops[&op],
                |block| map.block(block),
                |id| map.regions[&id],
                |value| map.value(value),
            );
        }
        14 => {
            let mut other = if rng.bool() { module.annex() } else { Module::without_root(context) };
            other.create_block();
            let new = other.absorb(module).unwrap();
            *module = other;
            fn keys<K: Copy, V>(map: &Map<K, V>) -> Vec<K> {
                map.0.iter().map(|entry| entry.0).collect()
            }
            let all = Tree {
                ops: keys(&model.ops),
                blocks: keys(&model.blocks),
                regions: keys(&model.regions),
                values,
            };
            model.add_image(
                &all,
                |id| new.op(id),
                |id| new.block(id),
                |id| new.region(id),
                |id| new.value(id),
            );
            model.ops.0.drain(..all.ops.len());
            model.blocks.0.drain(..all.blocks.len());
            model.regions.0.drain(..all.regions.len());
        }
        // Lending changes nothing, whether or not the operation turns out to be isolated.
        _ => drop(module.for_each_isolated(&[op], |_, part| {
            assert_eq!(part.root().walk().count(), tree.ops.len())
        })),
    }
    Some(())
}

#[test]
fn random_edits_agree_with_a_simple_model() {
    let context = crate::toy::context();
    for seed in 0..40 {
        let (mut rng, mut module) = (Rng::with_seed(seed), Module::without_root(&context));
        let mut model = Model {
            ops: Map(Vec::new()),
            blocks: Map(Vec::new()),
            regions: Map(Vec::new()),
            erased: Vec::new(),
        };
        for _ in 0..120 {
            step(&mut module, &mut model, &mut rng);
            model.assert_matches(&module);
        }
    }
}
