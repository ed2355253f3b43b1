//! The strongly connected components of a graph, by Tarjan's method with a stack of its own.

const UNSEEN: usize = 0;
/// The mark of a node whose component is complete. It is above every number.
const DONE: usize = usize::MAX;

/// The components of the graph with the nodes `0..count`, each after all that it has an edge to.
pub(super) fn components<'e>(
    count: usize,
    edges: impl Fn(usize) -> &'e [usize],
) -> Vec<Vec<usize>> {
    /// A node on the path of the search.
    struct Visit<'e> {
        node: usize,
        edges: &'e [usize],
        /// The least number that has been reached from it, among open nodes.
        lowest: usize,
    }

    let (mut numbers, mut seen) = (vec![UNSEEN; count], 0);
    let (mut path, mut open, mut found) = (Vec::<Visit>::new(), Vec::new(), Vec::new());
    let mut starts = 0..count;
    loop {
        let next = match path.last_mut() {
            Some(visit) => visit.edges.split_off_first().copied(),
            None => starts.next(),
        };
        let reached = match (next, path.last()) {
            (Some(node), _) if numbers[node] == UNSEEN => {
                seen += 1;
                numbers[node] = seen;
                open.push(node);
                path.push(Visit { node, edges: edges(node), lowest: seen });
                continue;
            }
            (Some(node), _) => numbers[node],
            (None, Some(&Visit { node, lowest, .. })) => {
                path.pop();
                if lowest == numbers[node] {
                    let first = open.iter().rposition(|&other| other == node).unwrap_or(0);
                    let members: Vec<_> = open.drain(first..).rev().collect();
                    members.iter().for_each(|&member| numbers[member] = DONE);
                    found.push(members);
                }
                lowest
            }
            (None, None) => return found,
        };
        if let Some(visit) = path.last_mut() {
            visit.lowest = visit.lowest.min(reached);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::components;

    #[test]
    fn nodes_share_a_component_exactly_if_they_reach_each_other() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = random.usize(1..10);
            let mut some_nodes = || (0..random.usize(..3)).map(|_| random.usize(..count)).collect();
            let edges: Vec<Vec<usize>> = (0..count).map(|_| some_nodes()).collect();
            let mut reaches: Vec<u32> = (0..count).map(|node| 1 << node).collect();
            for node in (0..count).cycle().take(count * count) {
                edges[node].iter().for_each(|&to| reaches[node] |= reaches[to]);
            }

            let found = components(count, |node| &edges[node]);
            assert_eq!(found.concat().len(), count);
            let position = |node| found.iter().position(|it| it.contains(&node)).unwrap();
            for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                let (there, back) = (reaches[from] >> to & 1 == 1, reaches[to] >> from & 1 == 1);
                assert_eq!(position(from) == position(to), there && back, "{edges:?}");
                assert!(!there || position(to) <= position(from), "{edges:?}");
            }
        }
    }
}
