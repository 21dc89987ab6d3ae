//! Lowering a script, with as little work as its last version allows. The result always equals a fresh lowering.

mod function;
mod outline;
mod relocate;
mod splice;
mod statement;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::outline::{Change, Outline, Part};
use crate::bytecode::Unit;
use crate::lower::lower_metered;
use crate::source::{self, Goal, Parsed, Script};
use crate::{Error, ModuleKind, Span};

const MOST_VERSIONS: usize = 64;
const MOST_CODE_BYTES: usize = 4 * source::MAX_FILE_SIZE;

/// The lowered code of one document and of its imports, kept from one request to the next. It never changes an answer.
#[derive(Default)]
pub struct Cache {
    /// The least recently used comes first.
    versions: Mutex<IndexMap<Key, Version, FxBuildHasher>>,
}

impl Cache {
    /// A copy for a text that is only being tried out.
    pub(crate) fn fork(&self) -> Self {
        Self { versions: self.versions.lock().unwrap_or_else(PoisonError::into_inner).clone().into() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Place {
    /// The document's script with this index.
    Own(usize),
    Imported(PathBuf),
}

/// A hover compares hosts and module kinds, so each way to run a script has its own version.
type Key = (Place, Goal);

/// A script that lowered without an error.
#[derive(Clone)]
struct Version {
    code: String,
    script: Script,
    lowered: Lowered,
}

#[derive(Clone)]
pub struct Lowered {
    pub unit: Arc<Unit>,
    pub goal: Goal,
    /// Upper bounds on the work that the parser's and the lowering's limits count.
    rework: usize,
    expansion: usize,
    has_module_syntax: bool,
}

/// One script, which is parsed only if need be, and then only once.
pub struct Reader<'a> {
    text: &'a str,
    script: Script,
    /// Its kind, unless it has module syntax.
    assumed: ModuleKind,
    cache: Option<(&'a Cache, Place)>,
    parsed: Option<Parsed>,
}

impl<'a> Reader<'a> {
    /// `text` is the whole file.
    pub fn new(text: &'a str, script: Script, assumed: ModuleKind, cache: Option<(&'a Cache, Place)>) -> Self {
        Self { text, script, assumed, cache, parsed: None }
    }

    /// `script_goal` applies unless it turns out to be a module.
    pub fn lower(&mut self, script_goal: Goal) -> Result<Lowered, Error> {
        let goal = if self.assumed == ModuleKind::Module { Goal::Module } else { script_goal };
        let Some((cache, place)) = self.cache.clone() else { return self.lower_afresh(goal) };
        let (key, code) = ((place, goal), &self.text[self.script.span.range()]);

        // Held throughout, so that requests for one text share one parse.
        let mut versions = cache.versions.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken out, so that a panic cannot leave it half changed.
        let mut version = versions.shift_remove(&key);
        let updated = version.as_mut().and_then(|version| self.update(version, goal));
        let result = updated.map_or_else(|| self.lower_afresh(goal), Ok);
        // While the code is half typed, the last good version stays.
        if let Some(lowered) = result.as_ref().ok().filter(|lowered| lowered.unit.early_error.is_none()) {
            version = Some(Version { code: code.to_owned(), script: self.script, lowered: lowered.clone() });
        }
        versions.extend(version.map(|version| (key, version)));
        while versions.len() > MOST_VERSIONS
            || versions.values().map(|version| version.code.len()).sum::<usize>() > MOST_CODE_BYTES
        {
            versions.shift_remove_index(0);
        }
        result
    }

    fn lower_afresh(&mut self, goal: Goal) -> Result<Lowered, Error> {
        let parsed = match self.parsed.take() {
            Some(parsed) => parsed,
            None => self.parse()?,
        };
        let parsed = self.parsed.insert(parsed);
        let Parsed { has_module_syntax, rework, .. } = *parsed;
        let goal = if has_module_syntax { Goal::Module } else { goal };
        let (unit, expansion) = lower_metered(parsed, goal);
        Ok(Lowered { unit: Arc::new(unit), goal, rework, expansion, has_module_syntax })
    }

    fn parse(&self) -> Result<Parsed, Error> {
        let parsed = source::parse(self.text, &self.script)?;
        let module_kind = Some(ModuleKind::Module);
        // A module reads `await (x)` differently, and is strict.
        if self.assumed == ModuleKind::Module && !parsed.has_module_syntax && self.script.module_kind != module_kind {
            return source::parse(self.text, &Script { module_kind, ..self.script });
        }
        Ok(parsed)
    }

    /// Brings an earlier version's unit up to date. `None` leaves it as it was.
    fn update(&self, version: &mut Version, goal: Goal) -> Option<Lowered> {
        let Version { code: old_code, script: old_script, lowered } = version;
        let Span { start, end } = self.script.span;
        if self.script != (Script { span: Span::new(old_script.span.start, end), ..*old_script }) {
            return None;
        }
        let Some(change) = Change::between(old_code, &self.text[self.script.span.range()], start) else {
            return Some(lowered.clone());
        };

        let outline = Outline::around(change, &lowered.unit, self.text, self.script.span)?;
        let lower_outline = |text: &str| {
            let script = Script { span: Span::of(text), ..self.script };
            Reader::new(text, script, self.assumed, None)
                .lower_afresh(goal)
                .ok()
                .filter(|it| it.unit.early_error.is_none())
        };
        let sketch = lower_outline(&outline.text)?;
        let (rework, expansion) = (lowered.rework + sketch.rework, lowered.expansion + sketch.expansion);
        let is_within_limits = rework <= self.script.most_rework() && expansion <= self.script.most_expansion();
        let has_fickle_alias = lowered.unit.seams.reassigns_console_alias || sketch.unit.seams.reassigns_console_alias;
        if !is_within_limits || has_fickle_alias || sketch.has_module_syntax != lowered.has_module_syntax {
            return None;
        }
        match outline.part {
            Part::Function(index) => function::replace(&mut lowered.unit, index, &sketch.unit, &outline)?,
            Part::Statement(index) => {
                let earlier = lower_outline(&outline.text_before(old_code, start)?)?;
                statement::replace(&mut lowered.unit, index, [&earlier.unit, &sketch.unit], &outline)?;
            }
        }
        Some(Lowered { rework, expansion, ..lowered.clone() })
    }
}
