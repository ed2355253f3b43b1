//! Dominators, by the algorithm of Lengauer and Tarjan with path compression. Unlike the iterative
//! ones it stays near linear on every graph. Nothing here recurses.

use crate::ir::operation::SideTable;
use crate::ir::{Block, BlockId, Region};

const NONE: u32 = u32::MAX;

/// Which blocks of a region lie on every path from its entry to which others.
pub struct DominatorTree<'a, 'c> {
    /// The reachable blocks, in the order that a depth-first search finds them.
    blocks: Vec<Block<'a, 'c>>,
    numbers: SideTable<Block<'a, 'c>, u32>,
    parents: Vec<u32>,
    /// For each block, the positions that its subtree takes in a pre-order of the dominator tree.
    spans: Vec<std::ops::Range<u32>>,
}

impl<'a, 'c> DominatorTree<'a, 'c> {
    /// The tree of `region`. Branches that leave the region are ignored.
    pub fn new(region: Region<'a, 'c>) -> Self {
        let count = region.blocks().count();
        let (mut blocks, mut search_parents) =
            (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut numbers = SideTable::with_capacity_and_hasher(count, Default::default());
        // For each block, a linked list of its predecessors.
        let (mut last_edges, mut edges) = (vec![NONE; count], Vec::with_capacity(2 * count));
        let mut pending: Vec<_> = region.entry().map(|entry| (entry, NONE)).into_iter().collect();
        while let Some((block, parent)) = pending.pop() {
            let fresh = blocks.len() as u32;
            let number = *numbers.entry(block).or_insert(fresh);
            let earlier = std::mem::replace(&mut last_edges[number as usize], edges.len() as u32);
            edges.push((parent, earlier));
            if number == fresh {
                blocks.push(block);
                search_parents.push(parent);
                let successors =
                    block.successors().filter(|successor| successor.region() == Some(region));
                pending.extend(successors.map(|successor| (successor, number)));
            }
        }
        let predecessors = |number: usize| {
            let edge = |index: u32| edges.get(index as usize);
            std::iter::successors(edge(last_edges[number]), move |&&(_, earlier)| edge(earlier))
                .map(|&(from, _)| from)
        };
        let parents = immediate_dominators(&search_parents, predecessors);
        DominatorTree { spans: spans(&parents), blocks, numbers, parents }
    }

    /// Whether some path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block<'a, 'c>) -> bool {
        self.numbers.contains_key(&block)
    }

    /// Whether every path from the entry to `later` goes through `earlier`. A block dominates
    /// itself, and every block dominates one that cannot be reached.
    pub fn dominates(&self, earlier: Block<'a, 'c>, later: Block<'a, 'c>) -> bool {
        let span = |block| self.numbers.get(&block).map(|&number| &self.spans[number as usize]);
        span(later)
            .is_none_or(|inner| span(earlier).is_some_and(|outer| outer.contains(&inner.start)))
    }

    /// The closest other block that dominates `block`.
    pub fn immediate_dominator(&self, block: Block<'a, 'c>) -> Option<Block<'a, 'c>> {
        let parent = self.parents[*self.numbers.get(&block)? as usize];
        self.blocks.get(parent as usize).copied()
    }

    /// The reachable blocks with their depths in the tree, each directly followed by those that it
    /// dominates.
    pub fn pre_order(&self) -> Vec<(Block<'a, 'c>, usize)> {
        let mut order: Vec<_> = self.blocks.iter().map(|&block| (block, 0)).collect();
        for (number, &parent) in self.parents.iter().enumerate().skip(1) {
            let depth = order[self.spans[parent as usize].start as usize].1 + 1;
            order[self.spans[number].start as usize] = (self.blocks[number], depth);
        }
        order
    }
}

/// Vertices are numbered in depth-first order, and `parents` is the tree of that search.
fn immediate_dominators<I: Iterator<Item = u32>>(
    parents: &[u32],
    predecessors: impl Fn(usize) -> I,
) -> Vec<u32> {
    let count = parents.len();
    let identity: Vec<u32> = (0..count as u32).collect();
    let mut forest = Forest {
        ancestors: vec![NONE; count],
        best: identity.clone(),
        semi: identity,
        path: Vec::new(),
    };
    let mut dominators = vec![NONE; count];
    // For each vertex, a linked list of those whose semidominator it is.
    let (mut buckets, mut next_in_bucket) = (vec![NONE; count], vec![NONE; count]);
    for vertex in (1..count).rev() {
        for predecessor in predecessors(vertex) {
            let best = forest.evaluate(predecessor as usize);
            forest.semi[vertex] = forest.semi[vertex].min(forest.semi[best]);
        }
        next_in_bucket[vertex] =
            std::mem::replace(&mut buckets[forest.semi[vertex] as usize], vertex as u32);
        let parent = parents[vertex];
        forest.ancestors[vertex] = parent;
        let mut waiting = std::mem::replace(&mut buckets[parent as usize], NONE);
        while waiting != NONE {
            let (vertex, best) = (waiting as usize, forest.evaluate(waiting as usize));
            dominators[vertex] =
                if forest.semi[best] < forest.semi[vertex] { best as u32 } else { parent };
            waiting = next_in_bucket[vertex];
        }
    }
    for vertex in 1..count {
        if dominators[vertex] != forest.semi[vertex] {
            dominators[vertex] = dominators[dominators[vertex] as usize];
        }
    }
    dominators
}

/// The part of the search tree that has been processed.
struct Forest {
    ancestors: Vec<u32>,
    /// The vertex with the least semidominator on the path that `ancestors` skips.
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The vertex with the least semidominator between `vertex` and its root, the root excluded.
    fn evaluate(&mut self, vertex: usize) -> usize {
        let mut top = vertex;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top] as usize] != NONE {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[top] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[vertex] as usize
    }
}

/// Lays the tree out in pre-order. A parent has a lower number than its children.
fn spans(parents: &[u32]) -> Vec<std::ops::Range<u32>> {
    let mut sizes = vec![1; parents.len()];
    for vertex in (1..parents.len()).rev() {
        sizes[parents[vertex] as usize] += sizes[vertex];
    }
    // Each span grows as its children take their places.
    let mut spans = vec![0..1; parents.len()];
    for vertex in 1..parents.len() {
        let parent = &mut spans[parents[vertex] as usize];
        let start = parent.end;
        parent.end += sizes[vertex];
        spans[vertex] = start..start + 1;
    }
    spans
}

/// The reachable blocks of `region` in a pre-order of its dominator tree, with their depths there.
/// In that order, values are defined before they are used.
pub(crate) fn blocks_by_dominance(
    region: Region<'_, '_>,
) -> smallvec::SmallVec<[(BlockId, usize); 1]> {
    match region.entry() {
        Some(entry) if entry.next().is_some() => DominatorTree::new(region)
            .pre_order()
            .into_iter()
            .map(|(block, depth)| (block.id(), depth))
            .collect(),
        entry => entry.map(|entry| (entry.id(), 0)).into_iter().collect(),
    }
}
