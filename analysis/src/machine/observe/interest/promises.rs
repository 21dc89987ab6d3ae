//! The functions that may mishandle a promise.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::{Source, is_word, last_word};
use crate::Request;
use crate::bytecode::{Function, Op, Usage, Variable};
use crate::machine::observe::misuse::starts_work;
use crate::machine::observe::result_uses;
use crate::machine::observe::watch::{attaches_handler, drops_result, has_async_predicate, leaves_try, method_name};

const BUILT_IN: [&str; 5] = ["Promise", "then", "catch", "finally", "fetch"];
const FILE_SYSTEM: [&str; 8] = ["readFile", "writeFile", "readdir", "stat", "access", "mkdir", "rm", "unlink"];

/// The names of the functions that return promises.
pub(super) struct PromiseMakers<'a> {
    source: Source<'a>,
    names: FxHashSet<&'a str>,
    imported: FxHashSet<String>,
    uses_imported: Cell<bool>,
}

impl<'a> PromiseMakers<'a> {
    pub fn of(request: &Request, source: Source<'a>) -> Self {
        let unit = source.unit;
        let (names, imported) = (FxHashSet::default(), FxHashSet::default());
        let mut makers = Self { source, names, imported, uses_imported: Cell::new(false) };
        let has_async = unit.functions.iter().any(|function| function.is_async);
        if !has_async && !source.uses_global(&BUILT_IN) {
            return makers;
        }
        makers.names.extend(BUILT_IN);
        if memchr::memmem::find(source.text.as_bytes(), b"promises").is_some() {
            makers.names.extend(FILE_SYSTEM);
        }
        // Async functions first, so that their wrappers are found too.
        let named = || unit.functions.iter().filter(|function| !function.name.is_empty() && !function.is_generator);
        makers.names.extend(named().filter(|function| function.is_async).map(|function| function.name.as_str()));
        for function in named().filter(|function| !function.is_async) {
            if makers.returns_promise(function) {
                makers.names.insert(&function.name);
            }
        }
        if has_async {
            makers.imported = imported_async_names(request, source);
        }
        makers
    }

    pub fn uses_imported(&self) -> bool {
        self.uses_imported.get()
    }

    fn has(&self, name: &str) -> bool {
        let is_imported = self.imported.contains(name);
        self.uses_imported.set(self.uses_imported.get() || is_imported);
        is_imported || self.names.contains(name)
    }

    fn makes_promise(&self, op: Op) -> bool {
        let callee = self.source.callee(op);
        op.is_call()
            && (callee.strip_prefix("Promise.").is_some_and(|rest| rest.chars().all(is_word))
                || self.has(last_word(callee)))
    }

    fn returns_promise(&self, function: &Function) -> bool {
        function.ops.windows(2).any(|pair| pair[1] == Op::Return && self.makes_promise(pair[0]))
            && function.only_returns_calls()
    }

    pub fn suspects(&self) -> Vec<u32> {
        let mut suspects = Vec::new();
        let mut droppers = FxHashSet::default();
        for (index, function) in self.source.functions().filter(|_| !self.names.is_empty()) {
            if function.positions().any(|pc| self.drops_promises(function, pc)) {
                droppers.extend(function.binding);
                suspects.push(index);
            } else if self.mishandles(index, function) || self.spins(function) {
                suspects.push(index);
            }
        }
        // The code that runs too early may be a caller's.
        let calls_dropper = |caller: &Function| caller.captures.iter().any(|each| droppers.contains(&each.binding));
        suspects.extend(self.source.functions().filter(|(_, caller)| calls_dropper(caller)).map(|each| each.0));
        suspects
    }

    fn drops_promises(&self, function: &Function, pc: u32) -> bool {
        method_name(function, function.op(pc)) == Some("forEach")
            && (self.source.function_at(function, pc + 1))
                .is_some_and(|callback| callback.is_async || (starts_work(callback) && self.returns_promise(callback)))
    }

    fn mishandles(&self, index: u32, function: &Function) -> bool {
        let is_used_at_once = |pc: u32| !matches!(function.op(pc + 1), Op::Await(_) | Op::Return | Op::Pop);
        let mut may_be_misused = false;
        for pc in function.positions().filter(|&pc| function.op(pc).is_call()) {
            if has_async_predicate(self.source.unit, function, pc) {
                return true;
            }
            let needs_look = !matches!(function.op(pc + 1), Op::Await(_)) || matches!(function.op(pc), Op::New { .. });
            let was_using_imports = self.uses_imported();
            if !needs_look || !self.makes_promise(function.op(pc)) {
                continue;
            }
            if leaves_try(function, pc + 1)
                || self.has_doubtful_executor(function, pc)
                || (drops_result(function, pc + 1) && self.surely_rejects(function, pc))
            {
                return true;
            }
            self.uses_imported.set(was_using_imports);
            may_be_misused |= is_used_at_once(pc);
        }
        may_be_misused
            && result_uses::find(self.source.unit, index).iter().any(|each| self.makes_promise(function.op(each.call)))
    }

    /// An executor that is async, ignores its `resolve`, or has a callback that throws.
    fn has_doubtful_executor(&self, function: &Function, pc: u32) -> bool {
        let unit = self.source.unit;
        let made = function.argument(pc, 0).filter(|_| matches!(function.op(pc), Op::New { .. }));
        let Some(Op::Closure(index)) = made.map(|made| function.op(made)) else { return false };
        let executor = unit.function(index);
        let is_read = |binding: &u32| unit.bindings[*binding as usize].usage.contains(Usage::READ);
        executor.is_async
            || !executor.slots.iter().take(executor.params as usize).flatten().any(is_read)
            || unit.family(index).skip(1).any(|inner| unit.function(inner).ops.contains(&Op::Throw))
    }

    /// Whether a statement, or a function that it names, throws or rejects before any test.
    fn surely_rejects(&self, function: &Function, call: u32) -> bool {
        let rejects = |op: Op| op == Op::Throw || self.source.callee_name(op) == "reject";
        let fails_at_once =
            |function: &Function| function.ops.iter().take_while(|op| !op.is_branch()).any(|&op| rejects(op));
        let mut statement = function.operands_of(call).chain([call]);
        !attaches_handler(function, call)
            && statement
                .any(|pc| rejects(function.op(pc)) || self.source.function_at(function, pc).is_some_and(fails_at_once))
    }

    /// A loop with no way out that awaits only what is ready.
    fn spins(&self, function: &Function) -> bool {
        let is_ready = |op: Op| !op.is_call() || self.source.callee(op) == "Promise.resolve";
        let awaits_ready = |pc: u32| matches!(function.op(pc), Op::Await(_)) && is_ready(function.op(pc - 1));
        let is_counted = |pc: u32| {
            let is_stepped = |variable: Variable| function.writes(&variable).nth(1).is_some();
            matches!(function.op(pc), Op::IterStep(_) | Op::IterUnpack(_))
                || function.read_at(pc).is_some_and(is_stepped)
        };
        let mut endless = function.loops.iter().filter(|each| each.suspends && !each.exits_early);
        endless.any(|each| each.ops.clone().any(awaits_ready) && !each.test.clone().any(is_counted))
    }
}

/// The async functions that the user's imported files seem to declare.
fn imported_async_names(request: &Request, source: Source) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    let relative = source.unit.specifiers.iter().filter(|specifier| specifier.starts_with('.'));
    for file in relative.filter_map(|specifier| request.loader.load(request.path?, specifier)) {
        for at in memchr::memmem::find_iter(file.text.as_bytes(), "async ") {
            let assigned =
                file.text[..at].trim_end().strip_suffix(['=', ':']).map(|before| last_word(before.trim_end()));
            let after = file.text[at + "async ".len()..].trim_start_matches("function ");
            let declared = after.split(|character| !is_word(character)).next();
            names.extend(assigned.into_iter().chain(declared).filter(|name| !name.is_empty()).map(str::to_owned));
        }
    }
    names
}
