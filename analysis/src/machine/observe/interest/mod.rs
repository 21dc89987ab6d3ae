//! Where a rule could fire, judged from bytecode alone, for a caller that wants findings and no hints.
//!
//! Names decide here only what is worth simulating. Whether there is a fault is always for the simulation to show.

mod delays;
mod promises;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use self::promises::PromiseMakers;
use super::errors::{assigns_constant, is_out_of_its_block};
use super::loop_variables::LoopVariables;
use super::misuse::SCHEDULERS;
use super::watch::passed_results;
use crate::Request;
use crate::bytecode::{BindingKind, Function, HandlerKind, Op, Unit, Variable};

/// What is worth simulating in one unit.
pub struct Interest {
    /// By index. The function around one is in it too, so it is empty unless the top level is in it.
    pub functions: FixedBitSet,
    pub needs_imports: bool,
}

impl Interest {
    pub fn of(request: &Request, unit: &Unit) -> Self {
        let named = unit.functions_by_binding();
        let source = Source { unit, text: request.text, named: &named };
        let mut suspects: Vec<u32> = LoopVariables::of(unit).owners().collect();
        suspects.extend(source.misnaming());
        suspects.extend(source.scheduling());
        let makers = PromiseMakers::of(request, source);
        suspects.extend(makers.suspects());
        let is_program = source.is_program();
        let functions = FixedBitSet::with_capacity(unit.functions.len());
        let mut interest = Self { functions, needs_imports: makers.uses_imported() };
        suspects.into_iter().chain(is_program.then_some(0)).for_each(|index| interest.include(unit, index));
        interest
    }

    pub fn include(&mut self, unit: &Unit, function: u32) {
        self.functions.extend(unit.lineage(function).map(|index| index as usize));
    }
}

#[derive(Clone, Copy)]
struct Source<'a> {
    unit: &'a Unit,
    text: &'a str,
    /// The functions that each binding names.
    named: &'a FxHashMap<u32, Vec<u32>>,
}

impl<'a> Source<'a> {
    fn functions(self) -> impl Iterator<Item = (u32, &'a Function)> {
        (0..).zip(&self.unit.functions)
    }

    fn callee(self, op: Op) -> &'a str {
        match op {
            Op::Call { site, .. } | Op::New { site, .. } | Op::CallSpread(site) | Op::NewSpread(site) => {
                &self.text[self.unit.sites[site as usize].callee.range()]
            }
            _ => "",
        }
    }

    /// The `c` of `a.b.c()`. Empty for anything but a call.
    fn callee_name(self, op: Op) -> &'a str {
        last_word(self.callee(op))
    }

    fn uses_global(self, names: &[&str]) -> bool {
        self.unit.globals.iter().any(|used| names.contains(&used.name.as_str()))
    }

    fn prints_at_top_level(self) -> bool {
        self.unit.sites.iter().any(|site| site.prints && site.function == 0)
    }

    /// A module's top level mostly defines things. One that prints, starts work or stands alone is a program, which
    /// may go wrong in ways that no bytecode shows.
    fn is_program(self) -> bool {
        let top_level = self.unit.function(0);
        let exports = |op: &Op| matches!(op, Op::Export { .. } | Op::ExportValue(_) | Op::Reexport(_) | Op::ExportAll);
        let is_library = top_level.ops.iter().any(exports) || self.uses_global(&["module", "exports"]);
        let starts_work = |pc: u32| {
            let name = self.callee_name(top_level.op(pc));
            let callee = self.called_function(top_level, pc);
            is_scheduler(name) || callee.is_some_and(|callee| callee.is_async)
        };
        let mut calls = top_level.positions().filter(|&pc| top_level.op(pc).is_call());
        let has_parts = self.unit.specifiers.iter().any(|specifier| specifier.starts_with('.'));
        let stands_alone = !is_library && self.unit.sites.iter().any(|site| site.prints || !has_parts);
        stands_alone || self.prints_at_top_level() || calls.any(starts_work)
    }

    /// The function of this unit that a call statement names.
    fn called_function(self, function: &Function, pc: u32) -> Option<&'a Function> {
        let Op::Call { argc, .. } = function.op(pc) else { return None };
        function.ops.get(pc as usize + 1).filter(|&&next| next == Op::Pop)?;
        self.function_at(function, function.producer(pc, u32::from(argc) + 1)?)
    }

    /// The function that an instruction makes or names.
    fn function_at(self, function: &Function, pc: u32) -> Option<&'a Function> {
        match (function.op(pc), function.read_at(pc)) {
            (Op::Closure(index), _) => Some(self.unit.function(index)),
            (_, Some(Variable::Declared(binding))) => Some(self.unit.function(self.named.get(&binding)?[0])),
            _ => None,
        }
    }

    /// The functions that use a variable outside its block, before its declaration or against its `const`.
    fn misnaming(self) -> impl Iterator<Item = u32> {
        let unit = self.unit;
        let free: FxHashSet<_> = unit.globals.iter().map(|used| &used.name).collect();
        let lexical = unit.bindings.iter().filter(|each| matches!(each.kind, BindingKind::Let | BindingKind::Const));
        let shadowed: Vec<_> = lexical.map(|binding| &binding.name).filter(|name| free.contains(name)).collect();
        let is_early = move |function: &Function, read: u32| match (function.op(read), function.read_at(read)) {
            (Op::GetLocal(_) | Op::GetCell(_), Some(variable @ Variable::Declared(binding))) => {
                let binding = &unit.bindings[binding as usize];
                let is_initializer = |write: u32| function.span_at(write).contains(function.span_at(read));
                let is_before = function.span_at(read).start < binding.span.start
                    || function.writes(&variable).take(2).any(is_initializer);
                binding.kind != BindingKind::Hidden && is_before
            }
            _ => false,
        };
        let misnames = move |&(index, function): &(u32, &Function)| {
            function.positions().any(|pc| match function.op(pc) {
                Op::CheckInitialized(_) => is_early(function, pc - 1),
                Op::GetGlobal(name) => (function.text(name))
                    .is_some_and(|name| shadowed.contains(&name) && is_out_of_its_block(unit, index, name)),
                _ => assigns_constant(function, pc),
            })
        };
        self.functions().filter(misnames).map(|(index, _)| index)
    }

    /// The functions that give a scheduler something doubtful.
    fn scheduling(self) -> Vec<u32> {
        let sites = self.unit.sites.iter().filter(|site| is_scheduler(last_word(&self.text[site.callee.range()])));
        let mut schedulers: Vec<u32> = sites.map(|site| site.function).collect();
        schedulers.sort_unstable();
        schedulers.dedup();
        let prints = self.unit.sites.iter().filter(|site| site.prints && !site.on_error);
        let mut printers: Vec<u32> = prints.map(|site| site.function).collect();
        printers.sort_unstable();
        let mut suspects = delays::suspects(self, &schedulers);
        suspects.extend(schedulers.into_iter().filter(|&index| {
            let function = self.unit.function(index);
            let mut calls = function.positions().filter(|&pc| is_scheduler(self.callee_name(function.op(pc))));
            calls.any(|pc| self.calls_now(function, pc) || self.requeues(index, pc) || self.defers_throw(index, pc))
                || self.may_race(index, &printers)
        }));
        suspects.extend(
            self.functions().filter(|(_, function)| self.has_throwing_callback_in_try(function)).map(|each| each.0),
        );
        suspects
    }

    /// Only a function of this file, or the console, can be seen to return something other than a function.
    fn calls_now(self, function: &Function, pc: u32) -> bool {
        passed_results(function, pc).any(|(_, made)| {
            let (callee, name) = (self.callee(function.op(made)), self.callee_name(function.op(made)));
            name != "bind" && (!callee.contains('.') || callee.starts_with("console.") || callee.starts_with("this."))
        })
    }

    fn requeues(self, index: u32, pc: u32) -> bool {
        let function = self.unit.function(index);
        let Some(callback) = function.argument(pc, 0).and_then(|made| self.function_at(function, made)) else {
            return false;
        };
        let names_scheduler = |around: u32| {
            let binding = self.unit.function(around).binding;
            callback.captures.iter().any(|capture| Some(capture.binding) == binding)
        };
        matches!(self.callee_name(function.op(pc)), "nextTick" | "queueMicrotask" | "then")
            && self.unit.lineage(index).any(names_scheduler)
            && function.ops.iter().chain(&callback.ops).filter(|op| op.is_branch()).count() <= 1
    }

    fn defers_throw(self, index: u32, pc: u32) -> bool {
        let function = self.unit.function(index);
        let callback = function.argument(pc, 0).and_then(|made| self.function_at(function, made));
        function.catch_around(pc).is_some() && callback.is_some_and(|callback| callback.ops.contains(&Op::Throw))
    }

    fn has_throwing_callback_in_try(self, function: &Function) -> bool {
        let throws = |pc: u32| matches!(function.op(pc), Op::Closure(index) if self.family_throws(index));
        function.handlers.iter().any(|handler| handler.kind == HandlerKind::Catch && handler.covers.clone().any(throws))
    }

    fn family_throws(self, index: u32) -> bool {
        self.unit.family(index).any(|index| self.unit.function(index).ops.contains(&Op::Throw))
    }

    /// Whether two prints lie in the function's callbacks. `printers` holds the function of each print, sorted.
    fn may_race(self, index: u32, printers: &[u32]) -> bool {
        let second = printers.get(printers.partition_point(|&printer| printer <= index) + 1);
        second.is_some_and(|second| self.unit.family(index).contains(second))
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

fn last_word(text: &str) -> &str {
    text.rsplit(|character| !is_word(character)).next().unwrap_or_default()
}

fn is_scheduler(name: &str) -> bool {
    SCHEDULERS.iter().any(|scheduler| scheduler.0 == name)
}
