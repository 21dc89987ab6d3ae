//! Lists the distinct outputs of a flow in which nothing repeats.

use indexmap::IndexMap;

use super::flow::{Cursor, Flow};
use super::tally::Tally;

const MAX_ORDERS: usize = 120;

/// Runs that have printed the same so far.
struct Branch {
    /// How much of the output precedes this branch.
    depth: usize,
    /// What they print next, or `None` if they end.
    key: Option<usize>,
    cursors: Vec<Cursor>,
}

/// Every output as instances, the usual one first, or none if there are too many. Runs with equal output are walked
/// together, so every branch ends in a new order.
pub(super) fn list(flow: &Flow, tally: &Tally) -> Vec<Vec<usize>> {
    let mut orders = Vec::new();
    let mut output: Vec<(usize, usize)> = Vec::new();
    let mut counts = vec![0; tally.instances.len()];
    let mut cursors = flow.first_cursors();
    let mut pending: Vec<Branch> = branches(flow, tally, &cursors, 0).collect();
    while let Some(branch) = pending.pop() {
        output.drain(branch.depth..).for_each(|(key, _)| counts[key] -= 1);
        match branch.key {
            None if orders.len() == MAX_ORDERS => return Vec::new(),
            None => orders.push(output.iter().map(|&(_, instance)| instance).collect()),
            Some(key) => {
                output.push((key, tally.instances[key][counts[key]]));
                counts[key] += 1;
                flow.advance(branch.cursors, &mut cursors);
                pending.extend(branches(flow, tally, &cursors, output.len()));
            }
        }
    }
    orders
}

/// Groups cursors by their next print, the usual one last.
fn branches(flow: &Flow, tally: &Tally, cursors: &[Cursor], depth: usize) -> impl Iterator<Item = Branch> {
    let mut groups: IndexMap<Option<usize>, Vec<Cursor>> = IndexMap::new();
    for &cursor in cursors {
        groups.entry(flow.next_step(cursor).and_then(|step| tally.key_of(step))).or_default().push(cursor);
    }
    groups.into_iter().rev().map(move |(key, cursors)| Branch { depth, key, cursors })
}
