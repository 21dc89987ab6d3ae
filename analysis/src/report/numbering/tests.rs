//! Checks numbering against plain enumeration of the paths of seeded random graphs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::*;
use crate::trace::*;
use crate::{Host, ModuleKind, Span};

fn print(site: u32, text: &str) -> PrintEvent {
    let site = SiteRef { unit: 0, index: site };
    PrintEvent { site, caller: None, text: text.into(), text_known: text != "?", cause: 0, many: false, late: false }
}

/// Each word is a print: `a` from its own call, `a=1` with a text, `a*` standing for many. `@1` releases function 1.
fn edge(words: &str, to: Destination) -> Edge {
    let event = |word: &str| match word.strip_prefix('@') {
        Some(index) => Event::Released { function: function(index.parse().unwrap()), queue: Queue::Task },
        None => {
            let text = word.split_once('=').map_or(&word[..1], |(_, text)| text);
            Event::Print(PrintEvent { many: word.ends_with('*'), ..print(word.as_bytes()[0].into(), text) })
        }
    };
    Edge { events: words.split_whitespace().map(event).collect(), to }
}

fn function(index: u32) -> FunctionRef {
    FunctionRef { unit: 0, index }
}

fn to(words: &str, node: u32) -> Edge {
    edge(words, Destination::Node(node))
}

fn end(words: &str) -> Edge {
    edge(words, Destination::End(Ending::Idle))
}

fn cut(words: &str) -> Edge {
    edge(words, Destination::Cut(Stop { reason: StopReason::Steps, at: None }))
}

fn simulation(graphs: Vec<Vec<Vec<Edge>>>) -> Simulation {
    let timeline = |(nodes, index)| TimelineTrace {
        function: (index > 0).then(|| function(index)),
        name: None,
        span: Span::default(),
        graph: Graph { nodes, pairwise_only: false },
    };
    Simulation {
        host: Host::Node,
        module_kind: ModuleKind::Script,
        units: vec![LoadedUnit { code: Arc::default(), origin: UnitOrigin::Own, text: "".into() }],
        timelines: graphs.into_iter().zip(0..).map(timeline).collect(),
        causes: vec![Cause {
            kind: CauseKind::Start,
            queue: Queue::Sync,
            site: None,
            registered_in: 0,
            released: None,
        }],
        whole: true,
    }
}

fn number(simulation: &Simulation) -> Numbering<'_> {
    Numbering::new(&simulation.timelines[0].graph, simulation, &Splices::new(simulation))
}

#[track_caller]
fn check(graphs: Vec<Vec<Vec<Edge>>>, expected: &str) {
    let simulation = simulation(graphs);
    let numbering = number(&simulation);
    let describe = |print: &Numbered| {
        let range = if print.first < print.last { format!("~{}", print.last) } else { String::new() };
        let marks = [(print.maybe, "?"), (print.repeats, "+")].map(|(set, mark)| if set { mark } else { "" });
        format!("{}{}{range}{}", print.text().unwrap_or("_"), print.first, marks.concat())
    };
    let mut words: Vec<String> = numbering.prints.iter().map(describe).collect();
    words.push(if numbering.stop.is_some() { "cut".into() } else { format!("orders:{}", numbering.orders.len()) });
    assert_eq!(words.join(" "), expected);
}

#[test]
fn a_silent_cycle_is_no_order() {
    check(vec![vec![vec![to("a", 1)], vec![to("", 1), end("b")]]], "a1 b2 orders:1");
    check(vec![vec![vec![to("a", 1)], vec![to("", 1)]]], "a1 orders:1");
}

#[test]
fn an_endless_cycle_prints_in_every_run() {
    check(vec![vec![vec![to("a b", 1)], vec![to("b c", 1)]]], "a1 b2 b3+ c4+ orders:0");
    check(vec![vec![vec![to("a", 1)], vec![to("b", 0), to("", 0)]]], "a1+ b2?+ orders:0");
}

#[test]
fn a_print_for_many_repeats_only_if_a_run_makes_it_twice() {
    check(vec![vec![vec![end("c"), end("a* b* c"), end("a* a* b* c")]]], "a1?+ b2? c3 orders:0");
}

#[test]
fn alternatives_merge_if_one_text_is_unknown() {
    check(vec![vec![vec![end("a=x"), end("a=?")]]], "_1 orders:1");
    check(vec![vec![vec![end("a=x"), end("a=y")]]], "x1? y1? orders:2");
    check(vec![vec![vec![end("a=x a=?"), end("a=? a=x")]]], "x1~2 _1~2 orders:2");
}

#[test]
fn released_functions_print_at_any_later_time() {
    let functions = [vec![vec![end("x @2")]], vec![vec![end("y")]]];
    check([vec![vec![vec![end("a @1 b")]]], functions.into()].concat(), "a1 b2~4 x2~4?+ y2~4?+ orders:0");
    check(vec![vec![vec![end("a @1 b")]], vec![vec![end("")]]], "a1 b2 orders:1");
    check(vec![vec![vec![end("a @9 b")]]], "a1 b2 orders:1");
    check(vec![vec![vec![end("a @1 b")]], vec![vec![cut("x")]]], "a1 cut");
}

#[test]
fn prints_released_apart_keep_what_precedes_each() {
    let simulation = simulation(vec![vec![vec![end("@1 a @2 b")]], vec![vec![end("x")]], vec![vec![end("y z")]]]);
    let numbering = number(&simulation);
    let index = |text| numbering.prints.iter().position(|print| print.text() == Some(text)).unwrap();
    assert!(numbering.race(index("x"), index("a")) && numbering.race(index("y"), index("z")));
    assert_eq!(numbering.prints[index("z")].after, [index("a") as u32]);
}

#[test]
fn any_number_of_functions_can_be_released_together() {
    let handler = |site| vec![vec![Edge { events: vec![Event::Print(print(site, "x"))], ..end("") }]];
    let releases: String = (1..=10_000).map(|index| format!("@{index} ")).collect();
    let top_level = vec![vec![end(&format!("{releases} a"))]];
    let simulation = simulation([top_level].into_iter().chain((1000..11_000).map(handler)).collect());
    let numbering = number(&simulation);
    assert!(numbering.stop.is_none() && numbering.prints.iter().all(|print| (print.first, print.last) == (1, 10_001)));
}

#[test]
fn a_cut_keeps_only_what_it_cannot_affect() {
    check(vec![vec![vec![to("a b c", 1), to("a c b", 1)], vec![cut("d"), end("e")]]], "a1 b2~3 c2~3 d4? cut");
    check(vec![vec![vec![to("a b", 1), to("a", 1)], vec![cut("c")]]], "a1 cut");
}

#[test]
fn too_many_varying_prints_keep_the_exact_ones() {
    check(vec![vec![vec![end(&format!("a {}", "b ".repeat(5000))), end("a")]]], "a1 cut");
}

#[test]
fn a_long_shared_start_needs_no_sets() {
    let start = "a ".repeat(100_000);
    let simulation = simulation(vec![vec![vec![end(&format!("{start} b")), end(&start)]]]);
    let numbering = number(&simulation);
    assert_eq!((numbering.exact, numbering.prints.len(), numbering.orders.len()), (100_000, 100_001, 2));
}

#[test]
fn equal_outputs_are_listed_once_however_many_paths_make_them() {
    let mut nodes = vec![vec![to("b c", 1), to("c b", 1)]];
    nodes.extend((2..200).map(|next| vec![to("a", next), to("a", next)]));
    nodes.push(vec![end("")]);
    assert_eq!(number(&simulation(vec![nodes])).orders.len(), 2);
}

/// A call's site and its occurrence in the run.
type Instance = (u32, usize);

fn random_graph(random: &mut fastrand::Rng, with_cycles: bool) -> Vec<Vec<Edge>> {
    let count = random.u32(1..7);
    let sites = random.u8(2..8);
    let mut node = |from: u32| {
        let edge = |nth| {
            let words: String =
                (0..random.u8(0..3)).map(|_| format!("{} ", (b'a' + random.u8(..sites)) as char)).collect();
            // The first edge always leads on, so every cycle can be left.
            let next = random.u32(if with_cycles && nth > 0 { 0 } else { from + 1 }..=count);
            if next == count { end(&words) } else { to(&words, next) }
        };
        (0..1 + from.wrapping_mul(7).wrapping_add(count) % 3).map(edge).collect()
    };
    (0..count).map(&mut node).collect()
}

/// The sites that each path prints, for paths that visit no node more than `visits` times.
fn paths(graph: &Graph, node: usize, visits: &mut [u8], so_far: &[u32], found: &mut Vec<Vec<u32>>) {
    if visits[node] == 0 {
        return;
    }
    visits[node] -= 1;
    for edge in &graph.nodes[node] {
        let sites = edge.events.iter().map(|event| match event {
            Event::Print(print) => print.site.index,
            _ => unreachable!(),
        });
        let output: Vec<u32> = so_far.iter().copied().chain(sites).collect();
        match edge.to {
            Destination::Node(next) => paths(graph, next as usize, visits, &output, found),
            _ => found.push(output),
        }
    }
    visits[node] += 1;
}

/// Every enumerated run as indices of prints, without the later prints of those that repeat.
fn runs(simulation: &Simulation, numbering: &Numbering) -> Vec<Vec<usize>> {
    let mut index_of: BTreeMap<Instance, usize> = BTreeMap::new();
    let mut by_site: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, print) in numbering.prints.iter().enumerate() {
        by_site.entry(print.event.site.index).or_default().push(index);
    }
    for (site, prints) in &by_site {
        for &print in prints {
            let nth = prints.iter().filter(|&&other| numbering.always_precedes(other, print)).count();
            assert!(index_of.insert((*site, nth), print).is_none());
        }
    }
    let graph = &simulation.timelines[0].graph;
    let mut outputs = Vec::new();
    paths(graph, 0, &mut vec![2; graph.nodes.len()], &[], &mut outputs);
    let identify = |output: &Vec<u32>| {
        let index = |(place, site): (usize, &u32)| {
            let nth = output[..place].iter().filter(|&other| other == site).count();
            let index = index_of.get(&(*site, nth)).copied();
            assert!(index.is_some() || by_site[site].iter().any(|&print| numbering.prints[print].repeats));
            index
        };
        output.iter().enumerate().filter_map(index).collect()
    };
    outputs.iter().map(identify).collect()
}

fn check_against_runs(numbering: &Numbering, runs: &[Vec<usize>]) {
    let prints = &numbering.prints;
    let pairs = runs.iter().flat_map(|run| (0..run.len()).flat_map(move |b| (0..b).map(move |a| (run[a], run[b]))));
    let may: BTreeSet<(usize, usize)> = pairs.collect();
    let certain: Vec<usize> = (0..prints.len()).filter(|print| runs.iter().all(|run| run.contains(print))).collect();
    assert!(prints.is_sorted_by_key(|print| print.first));
    for (b, print) in prints.iter().enumerate() {
        assert_eq!(print.maybe, !certain.contains(&b));
        assert!(runs.iter().any(|run| run.contains(&b)));
        for a in (0..prints.len()).filter(|&a| a != b) {
            let is_claimed = prints[a].last < print.first || print.after.contains(&(a as u32));
            assert_eq!(numbering.may_precede(a, b), may.contains(&(a, b)));
            assert!(!(is_claimed && may.contains(&(b, a))), "a claimed order is wrong");
            assert!(is_claimed || !may.contains(&(a, b)) || may.contains(&(b, a)), "a fixed order is not claimed");
        }
        let before = certain.iter().filter(|&&a| a != b && !may.contains(&(b, a))).count();
        let after = certain.iter().filter(|&&a| a != b && !may.contains(&(a, b))).count();
        assert!(
            before < print.first as usize && print.first <= print.last && print.last as usize <= prints.len() - after
        );
    }
}

#[test]
fn agrees_with_enumeration_on_graphs_without_cycles() {
    for seed in 0..1500 {
        let simulation = simulation(vec![random_graph(&mut fastrand::Rng::with_seed(seed), false)]);
        let numbering = number(&simulation);
        let runs = runs(&simulation, &numbering);
        check_against_runs(&numbering, &runs);

        let mut expected: Vec<Vec<u32>> = Vec::new();
        for run in runs.iter().map(|run| run.iter().map(|&print| print as u32).collect()) {
            if !expected.contains(&run) {
                expected.push(run);
            }
        }
        expected.truncate(if expected.len() > 120 { 0 } else { 120 });
        assert_eq!(numbering.orders.first(), expected.first(), "seed {seed}");
        assert_eq!(numbering.orders.len(), expected.len(), "seed {seed}");
        assert_eq!(BTreeSet::from_iter(&numbering.orders), BTreeSet::from_iter(&expected), "seed {seed}");
    }
}

#[test]
fn claims_nothing_that_a_path_through_cycles_contradicts() {
    let mut repeating = 0;
    for seed in 0..500 {
        let simulation = simulation(vec![random_graph(&mut fastrand::Rng::with_seed(seed), true)]);
        let numbering = number(&simulation);
        repeating += usize::from(numbering.prints.iter().any(|print| print.repeats));
        for run in runs(&simulation, &numbering) {
            let prints = &numbering.prints;
            assert!((0..prints.len()).all(|print| prints[print].maybe || run.contains(&print)), "seed {seed}");
            for (place, &a) in run.iter().enumerate() {
                let is_put_first =
                    |b: &usize| prints[*b].last < prints[a].first || prints[a].after.contains(&(*b as u32));
                assert!(!run[place + 1..].iter().any(is_put_first), "seed {seed}");
            }
        }
    }
    assert!(repeating > 100);
}
