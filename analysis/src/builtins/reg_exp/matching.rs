//! The methods of `RegExp` that search. One whose `exec` has been replaced gives unknown results.

use std::ops::Range;
use std::rc::Rc;

use super::parts;
use super::pattern::{Pattern, Spans};
use crate::builtins::array_iterator::{Cursor, UNKNOWN_ITERATOR};
use crate::builtins::string_pattern::{MATCHES, Match, Replacement, split_limit};
use crate::builtins::table::Shape;
use crate::builtins::text::{Subject, new_string};
use crate::builtins::{Effect, Hosts, Member, Native, Table, id};
use crate::machine::{Abort, Call, Completion, Key, Kind, Types, Value, Vm, Yields, name};

pub static TABLES: &[Table] = &[
    Table::new(id::REG_EXP_EXEC, Shape::Function(Native::new("exec", 1, exec).returning(MATCHES)), &[]),
    Table::extend(
        id::REG_EXP_PROTO,
        &[
            Member::Object("exec", id::REG_EXP_EXEC),
            Member::reads("test", 1, Types::BOOLEAN, |vm, call| {
                require_own_exec(vm, call.this)?;
                Ok(step(vm, call)?.1.is_some().into())
            }),
            Member::Keyed(id::SYMBOL_MATCH, &Member::reads("[Symbol.match]", 1, MATCHES, match_text)),
            Member::Keyed(id::SYMBOL_SEARCH, &Member::reads("[Symbol.search]", 1, Types::NUMBER, search)),
            Member::Keyed(id::SYMBOL_REPLACE, &Member::reads("[Symbol.replace]", 2, Types::STRING, replace)),
            Member::Keyed(
                id::SYMBOL_SPLIT,
                &Member::method("[Symbol.split]", 2, Effect::Lists(Types::STRING.union(Types::UNDEFINED)), split),
            ),
            Member::On(
                Hosts::MODERN,
                &[Member::Keyed(
                    id::SYMBOL_MATCH_ALL,
                    &Member::reads("[Symbol.matchAll]", 1, UNKNOWN_ITERATOR, match_all),
                )],
            ),
        ],
    ),
    Table::object(
        id::MATCH_ITERATOR_PROTO,
        &[Member::reads("next", 0, UNKNOWN_ITERATOR, next), Member::Tag("RegExp String Iterator")],
    )
    .inheriting(id::ITERATOR_PROTO),
];

/// A pattern at work on a text.
struct Search {
    pattern: Rc<Pattern>,
    subject: Subject,
}

impl Search {
    fn new(vm: &mut Vm, this: Value, text: Value) -> Completion<Self> {
        let ((source, flags), subject) = (parts(vm, this)?, Subject::of(vm, text)?);
        Ok(Self { pattern: Pattern::of(vm, source, flags)?, subject })
    }

    fn of(vm: &mut Vm, call: &Call) -> Completion<Self> {
        require_own_exec(vm, call.this).and_then(|()| Self::new(vm, call.this, call.arg(0)))
    }

    /// Up to `limit` successive matches from a byte on.
    fn find(&self, vm: &mut Vm, mut start: usize, limit: usize) -> Completion<Vec<Spans>> {
        let (translation, text) = (self.pattern.fit_for(vm, &self.subject)?, &*self.subject.text);
        let mut found = Vec::new();
        while found.len() < limit && start <= text.len() {
            let Some(spans) = self.pattern.search(vm, translation, text, start)? else { break };
            let range = whole(&spans);
            let skipped = if range.is_empty() { text[range.end..].chars().next().map_or(1, char::len_utf8) } else { 0 };
            start = range.end + skipped;
            vm.charge(spans.len())?;
            found.push(spans);
        }
        Ok(found)
    }

    fn describe(&self, vm: &mut Vm, spans: &Spans) -> Completion<Match> {
        let groups = &self.pattern.translation.as_ref().map_err(|_| Abort::Unknown)?.groups;
        let mut found = Match { range: whole(spans), captures: Vec::new(), groups: Value::Undefined };
        for (index, group) in groups.iter().enumerate() {
            let capture = match spans.get(index + 1).cloned().flatten() {
                Some(_) if group.may_be_stale => vm.unknown(Types::STRING | Types::UNDEFINED),
                Some(range) => new_string(vm, &self.subject.text[range])?,
                None => Value::Undefined,
            };
            found.captures.push(capture);
            if let Some(name) = &group.name {
                let (named, key) =
                    (found.groups.as_object().unwrap_or_else(|| vm.alloc(None, Kind::Plain)), vm.key(name));
                vm.put(named, key, capture);
                found.groups = named.into();
            }
        }
        Ok(found)
    }

    /// What `exec` returns for a match.
    fn result(&self, vm: &mut Vm, spans: &Spans) -> Completion {
        let Match { range, mut captures, groups } = self.describe(vm, spans)?;
        let index = self.subject.unit_at(vm, range.start).into();
        captures.insert(0, new_string(vm, &self.subject.text[range])?);
        let result = vm.new_array(captures);
        let indices = self.pattern.has('d').then(|| ("indices", vm.unknown(UNKNOWN_ITERATOR)));
        for (name, value) in
            [("index", index), ("input", Value::String(self.subject.id)), ("groups", groups)].into_iter().chain(indices)
        {
            let key = vm.key(name);
            vm.put(result, key, value);
        }
        Ok(result.into())
    }

    /// The byte that `lastIndex` names, or one past the end.
    fn resume_at(&self, vm: &mut Vm, this: Value) -> Completion<usize> {
        let unit = vm.get(this, name::LAST_INDEX).and_then(|index| vm.to_integer(index))? as u64;
        if unit > self.subject.length { Ok(self.subject.text.len() + 1) } else { self.subject.byte_at(vm, unit) }
    }
}

fn whole(spans: &Spans) -> Range<usize> {
    spans[0].clone().unwrap_or_default()
}

fn require_own_exec(vm: &mut Vm, this: Value) -> Completion<()> {
    vm.require_object(this)?;
    if vm.get_named(this, "exec")? == id::REG_EXP_EXEC.into() { Ok(()) } else { Err(Abort::Unknown) }
}

fn has_flag_among(vm: &mut Vm, this: Value, letters: &[char]) -> Completion<bool> {
    let (_, flags) = parts(vm, this)?;
    Ok(flags.is_unknown() || vm.to_text(flags)?.contains(letters))
}

/// RegExpBuiltinExec, up to the building of its result.
fn step(vm: &mut Vm, call: &Call) -> Completion<(Search, Option<Spans>)> {
    let resumes = has_flag_among(vm, call.this, &['g', 'y'])?;
    let outcome = Search::new(vm, call.this, call.arg(0)).and_then(|search| {
        let start = if resumes { search.resume_at(vm, call.this)? } else { 0 };
        search.find(vm, start, 1).map(|mut found| (search, found.pop()))
    });
    let end = match &outcome {
        Ok((search, Some(spans))) if resumes => search.subject.unit_at(vm, whole(spans).end).into(),
        Ok(_) if resumes => Value::Number(0.0),
        Err(Abort::Unknown) if resumes => vm.unknown(Types::NUMBER),
        _ => return outcome,
    };
    vm.set(call.this, name::LAST_INDEX, end).and(outcome)
}

fn exec(vm: &mut Vm, call: &Call) -> Completion {
    let (search, found) = step(vm, call)?;
    found.map_or(Ok(Value::Null), |spans| search.result(vm, &spans))
}

/// Every match of a global pattern, or else the next one.
fn matches(vm: &mut Vm, call: &Call) -> Completion<(Search, Vec<Spans>)> {
    require_own_exec(vm, call.this)?;
    if !has_flag_among(vm, call.this, &['g'])? {
        return step(vm, call).map(|(search, found)| (search, Vec::from_iter(found)));
    }
    vm.set(call.this, name::LAST_INDEX, Value::Number(0.0))?;
    let search = Search::new(vm, call.this, call.arg(0))?;
    search.find(vm, 0, usize::MAX).map(|found| (search, found))
}

fn match_text(vm: &mut Vm, call: &Call) -> Completion {
    let (search, found) = matches(vm, call)?;
    match found.first() {
        None => Ok(Value::Null),
        Some(spans) if !search.pattern.has('g') => search.result(vm, spans),
        Some(_) => {
            let texts = found
                .iter()
                .map(|spans| new_string(vm, &search.subject.text[whole(spans)]))
                .collect::<Completion<_>>()?;
            Ok(vm.new_array(texts).into())
        }
    }
}

fn search(vm: &mut Vm, call: &Call) -> Completion {
    let search = Search::of(vm, call)?;
    let Some(spans) = search.find(vm, 0, 1)?.pop() else { return Ok(Value::Number(-1.0)) };
    Ok(search.subject.unit_at(vm, whole(&spans).start).into())
}

fn replace(vm: &mut Vm, call: &Call) -> Completion {
    let ((search, found), replacement) = (matches(vm, call)?, Replacement::of(vm, call.arg(1))?);
    let found = found.iter().map(|spans| search.describe(vm, spans)).collect::<Completion<Vec<_>>>()?;
    replacement.apply(vm, &search.subject, found.into_iter())
}

fn split(vm: &mut Vm, call: &Call) -> Completion {
    let (search, limit) = (Search::of(vm, call)?, split_limit(vm, call.arg(1))?);
    if search.pattern.has('y') {
        return Err(Abort::Unknown);
    }
    let (text, found) = (&*search.subject.text, search.find(vm, 0, usize::MAX)?);
    let (mut parts, mut start) = (Vec::new(), 0);
    for spans in &found {
        let Match { range, captures, .. } = search.describe(vm, spans)?;
        if range.end != start && range.start < text.len() {
            parts.push(new_string(vm, &text[start..range.start])?);
            parts.extend(captures);
            start = range.end;
        }
    }
    if !text.is_empty() || found.is_empty() {
        parts.push(new_string(vm, &text[start..])?);
    }
    parts.truncate(limit);
    Ok(vm.new_array(parts).into())
}

/// Searching has no effects, so the iterator can hand out results that are all found at once.
fn match_all(vm: &mut Vm, call: &Call) -> Completion {
    let search = Search::of(vm, call)?;
    let start = search.resume_at(vm, call.this)?;
    let found = search.find(vm, start, if search.pattern.has('g') { usize::MAX } else { 1 })?;
    let results = found.iter().map(|spans| search.result(vm, spans)).collect::<Completion<_>>()?;
    let results = vm.new_array(results).into();
    Ok(Cursor::start(vm, id::MATCH_ITERATOR_PROTO, results, Yields::Values))
}

fn next(vm: &mut Vm, call: &Call) -> Completion {
    let cursor = Cursor::of(vm, call.this, id::MATCH_ITERATOR_PROTO)?;
    if cursor.source == Value::Undefined || u64::from(cursor.next) >= vm.length_of(cursor.source)? {
        return cursor.finish(vm);
    }
    let result = vm.get(cursor.source, Key::Index(cursor.next))?;
    cursor.advance(vm, cursor.next + 1, result, result)
}
