//! Compiling and running patterns within the budget. What cannot be run exactly is unknown.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use fancy_regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::translate::{Refusal, Translation, translate};
use crate::builtins::text::Subject;
use crate::machine::{Abort, Completion, Key, Value, Vm};

/// The engine does not say how much it has backtracked, so a search pays for the least of these limits that suffices.
const BACKTRACK_LIMITS: [usize; 3] = [128, 4096, 131_072];
const LARGEST_AUTOMATON: usize = 1 << 18;
/// A search that could cost more steps is not tried.
const DEAREST_SEARCH: usize = 1_000_000;

/// By source and flags.
pub type Patterns = FxHashMap<(Key, Key), Rc<Pattern>>;

/// The bytes of the whole match, and then of each group.
pub type Spans = Vec<Option<Range<usize>>>;

pub struct Pattern {
    pub flags: Rc<str>,
    pub translation: Result<Translation, Refusal>,
    compiled: [OnceCell<Option<Regex>>; BACKTRACK_LIMITS.len()],
}

impl Pattern {
    pub fn of(vm: &mut Vm, source: Value, flags: Value) -> Completion<Rc<Self>> {
        let key = (vm.to_key(source)?, vm.to_key(flags)?);
        if let Some(pattern) = vm.scratch.patterns.get(&key) {
            return Ok(pattern.clone());
        }
        let (source, flags) = (vm.to_text(source)?, vm.to_text(flags)?);
        vm.charge(source.len() * 4)?;
        vm.reserve(source.len() * 32 + size_of::<Self>())?;
        let pattern = Rc::new(Self { translation: translate(&source, &flags), flags, compiled: Default::default() });
        vm.scratch.patterns.insert(key, pattern.clone());
        Ok(pattern)
    }

    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Its translation, if that behaves on this text as the original does.
    pub fn fit_for(&self, vm: &mut Vm, subject: &Subject) -> Completion<&Translation> {
        let translation = self.translation.as_ref().map_err(|_| Abort::Unknown)?;
        if subject.is_ascii() {
            return Ok(translation);
        }
        vm.charge(subject.text.len() / 32)?;
        let has_pairs = subject.text.chars().count() as u64 != subject.length;
        if translation.needs_ascii || (translation.splits_pairs && has_pairs) {
            Err(Abort::Unknown)
        } else {
            Ok(translation)
        }
    }

    /// The first match from a byte on.
    pub fn search(
        &self,
        vm: &mut Vm,
        translation: &Translation,
        text: &str,
        start: usize,
    ) -> Completion<Option<Spans>> {
        let scan = |bytes: usize| bytes.saturating_mul(translation.weight.saturating_add(8)) / 32;
        for (tier, (limit, compiled)) in BACKTRACK_LIMITS.into_iter().zip(&self.compiled).enumerate() {
            // Each backtrack may scan the rest of the text again.
            let backtracking = if tier == 0 { 30 } else { limit + limit * (text.len() - start) / 256 };
            if backtracking.saturating_add(scan(text.len() - start)) > DEAREST_SEARCH {
                break;
            }
            if compiled.get().is_none() {
                vm.charge(2000 + translation.weight.min(LARGEST_AUTOMATON / 16) * 40)?;
                vm.reserve(8192 + translation.weight.min(LARGEST_AUTOMATON / 64) * 256)?;
            }
            let compile = || {
                let mut builder = RegexBuilder::new(&translation.pattern);
                builder.backtrack_limit(limit).delegate_size_limit(LARGEST_AUTOMATON).build().ok()
            };
            let regex = compiled.get_or_init(compile).as_ref().ok_or(Abort::Unknown)?;
            vm.charge(backtracking)?;
            if let Ok(found) = regex.captures_from_pos(text, start) {
                let spans: Option<Spans> = found.map(|found| found.iter().map(|group| Some(group?.range())).collect());
                let end = spans.as_ref().and_then(|spans| spans[0].as_ref()).map(|whole| whole.end);
                let end = end.unwrap_or(if self.has('y') { start } else { text.len() });
                return vm.charge(scan(end - start)).map(|()| spans);
            }
        }
        Err(Abort::Unknown)
    }
}
