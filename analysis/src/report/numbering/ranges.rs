//! From "may come before" to numbers.

use fixedbitset::FixedBitSet;

use super::Numbered;
use super::flow::components;

/// Numbers `prints` from `offset + 1`. `earlier[b]` holds each `a` that precedes `b` in some run.
///
/// With optional prints "always before" is not transitive, so no topological sort exists. Each strongly connected
/// component gets a block of numbers instead, and only prints of every run narrow a range within it.
pub(super) fn assign(prints: &mut [Numbered], earlier: &[FixedBitSet], offset: usize) {
    let mut block_end = vec![0; prints.len()];
    for component in components(prints.len(), |print| earlier[print].ones()).iter().rev() {
        let predecessors = component.iter().flat_map(|&print| earlier[print].ones());
        let base = predecessors.map(|other| block_end[other]).fold(offset, usize::max);
        let end = base + component.len();
        let certain: Vec<usize> = component.iter().copied().filter(|&print| !prints[print].maybe).collect();
        for &print in component {
            let others = || certain.iter().filter(|&&other| other != print);
            let before = others().filter(|&&other| !earlier[other].contains(print)).count();
            let after = others().filter(|&&other| !earlier[print].contains(other)).count();
            prints[print].first = (base + 1 + before) as u32;
            prints[print].last = (end - after) as u32;
            block_end[print] = end;
        }
    }
}

/// The prints that precede `print` whenever both print, although the numbers do not say so.
pub(super) fn hidden_predecessors(prints: &[Numbered], earlier: &[FixedBitSet], print: usize) -> Vec<usize> {
    let overlaps = |other: usize| prints[other].last >= prints[print].first;
    earlier[print].ones().filter(|&other| overlaps(other) && !earlier[other].contains(print)).collect()
}
