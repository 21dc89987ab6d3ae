//! From "may come before" to numbers.

use fixedbitset::FixedBitSet;

use super::Numbered;
use super::flow::components;

/// Prints that stand alike to every other, so that a thousand route handlers cost no more to relate than one. Several
/// in one group are all optional, and race with each other.
pub(super) type Group<'a> = Vec<Numbered<'a>>;

/// Numbers the prints from `offset + 1`. `earlier[b]` holds each group that precedes group `b` in some run.
///
/// With optional prints "always before" is not transitive, so no topological sort exists. Each strongly connected
/// component gets a block of numbers instead, and only prints of every run narrow a range within it.
pub(super) fn assign(groups: &mut [Group], earlier: &[FixedBitSet], offset: usize) {
    let mut block_end = vec![0; groups.len()];
    for component in components(groups.len(), |group| earlier[group].ones()).iter().rev() {
        let predecessors = component.iter().flat_map(|&group| earlier[group].ones());
        let base = predecessors.map(|other| block_end[other]).fold(offset, usize::max);
        let end = base + component.iter().map(|&group| groups[group].len()).sum::<usize>();
        let certain: Vec<usize> = component.iter().copied().filter(|&group| !groups[group][0].maybe).collect();
        for &group in component {
            let others = || certain.iter().filter(|&&other| other != group);
            let before = others().filter(|&&other| !earlier[other].contains(group)).count();
            let after = others().filter(|&&other| !earlier[group].contains(other)).count();
            for print in &mut groups[group] {
                (print.first, print.last) = ((base + 1 + before) as u32, (end - after) as u32);
            }
            block_end[group] = end;
        }
    }
}

/// The groups that precede `group` whenever both print, although the numbers do not say so.
pub(super) fn hidden_predecessors(
    groups: &[Group],
    earlier: &[FixedBitSet],
    group: usize,
) -> impl Iterator<Item = usize> {
    let overlaps = move |other: usize| groups[other][0].last >= groups[group][0].first;
    earlier[group].ones().filter(move |&other| overlaps(other) && !earlier[other].contains(group))
}
