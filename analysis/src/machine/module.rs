//! Modules: the file's own scripts, the user's imported files, built-in JavaScript, and unseen packages.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::{
    Abort, Attributes, Call, Closure, Code, Completion, Continuation, Flags, Key, Kind, ObjId, Property, Slot, Types,
    Value, Vm, name,
};
use crate::builtins::{Native, Prelude, id};
use crate::bytecode::Op;
use crate::source::Goal;
use crate::trace::{FunctionRef, LoadedUnit, UnitOrigin};
use crate::{Host, load};

/// Past these, further imports stay unseen, so that a keystroke never costs a whole project.
const MOST_IMPORTED_FILES: usize = 24;
const MOST_IMPORTED_BYTES: usize = 256 << 10;

static REQUIRE: Native = Native::new("require", 1, require).aware();

#[derive(Default)]
pub(super) struct Imports {
    /// By importing unit and specifier.
    resolved: FxHashMap<(u32, String), Option<u32>>,
    goals: FxHashMap<u32, Goal>,
    preludes: Vec<(&'static Prelude, u32)>,
    bytes: usize,
    /// Every file that was read, whether or not it could be followed.
    pub files: Vec<PathBuf>,
}

impl Vm<'_> {
    pub fn add_unit(&mut self, unit: LoadedUnit, goal: Goal) -> u32 {
        self.surroundings.handles_errors |= unit.code.handles_errors && goal != Goal::BuiltIn;
        let id = self.program.add(unit);
        self.imports.goals.insert(id, goal);
        id
    }

    pub fn goal_of(&self, unit: u32) -> Goal {
        self.imports.goals[&unit]
    }

    pub fn imported_files(&self) -> &[PathBuf] {
        &self.imports.files
    }

    /// Whether the state of a built-in module can differ between runs, as that of the DOM can.
    pub fn has_state(&self, unit: u32) -> bool {
        self.prelude_of(unit).is_none_or(|prelude| prelude.has_state)
    }

    pub fn prelude_of(&self, unit: u32) -> Option<&'static Prelude> {
        self.imports.preludes.iter().find(|entry| entry.1 == unit).map(|entry| entry.0)
    }

    fn evaluated(&self, unit: u32) -> Option<Value> {
        self.state.modules.iter().find(|entry| entry.0 == unit).map(|entry| entry.1)
    }

    pub fn top_level(&mut self, unit: u32) -> Value {
        let code = self.program.code_id(FunctionRef { unit, index: 0 });
        self.new_function_from(Closure { code, captures: Default::default(), home: None, field_initializer: None })
            .into()
    }

    /// What a file of built-in JavaScript returns. It runs once in each state.
    pub fn load_prelude(&mut self, prelude: &'static Prelude) -> Completion {
        let unit = match self.imports.preludes.iter().find(|entry| std::ptr::eq(entry.0, prelude)) {
            Some(entry) => entry.1,
            None => {
                let unit = self.add_unit(prelude.unit(), Goal::BuiltIn);
                self.imports.preludes.push((prelude, unit));
                unit
            }
        };
        if let Some(exports) = self.evaluated(unit) {
            return Ok(exports);
        }
        let (body, first) = (self.top_level(unit), self.state.heap.len());
        let unknown_count = std::mem::take(&mut self.argument_count_unknown);
        let exports = self.call(body, Value::Undefined, &[])?;
        self.argument_count_unknown = unknown_count;
        for id in self.state.heap.ids_from(first) {
            self.object_mut(id).flags |= Flags::INTERNAL;
        }
        self.state.modules.push((unit, exports));
        Ok(exports)
    }

    /// Records a new module object for a unit, and returns its top level with `this` and the arguments to call it with.
    fn instantiate(&mut self, unit: u32) -> (ObjId, Value, Value, Vec<Value>) {
        let (module, this, args) = match self.goal_of(unit) {
            Goal::CommonJs => {
                let (module, exports) = (self.new_object(), Value::Object(self.new_object()));
                self.put(module, name::EXPORTS, exports);
                self.object_mut(module).flags |= Flags::PARTIAL;
                let require = self.new_require(unit);
                let paths =
                    ["__filename", "__dirname"].map(|name| self.unseen_value(name, Types::STRING | Types::TRUTHY));
                (module, exports, vec![exports, require.into(), module.into(), paths[0], paths[1]])
            }
            goal => {
                let this = if goal == Goal::Classic { id::GLOBAL.into() } else { Value::Undefined };
                (self.alloc(None, Kind::Namespace), this, Vec::new())
            }
        };
        self.state.modules.push((unit, module.into()));
        (module, self.top_level(unit), this, args)
    }

    pub fn new_require(&mut self, unit: u32) -> ObjId {
        let require = self.new_native(&REQUIRE, f64::from(unit).into());
        self.object_mut(require).flags |= Flags::PARTIAL;
        require
    }

    pub fn start_script(&mut self, unit: u32) -> Completion<()> {
        let (_, body, this, args) = self.instantiate(unit);
        self.start_call(body, this, &args, Continuation::Script)
    }

    pub(super) fn exports_of(&mut self, module: ObjId) -> Completion {
        if matches!(self.object(module).kind, Kind::Namespace) {
            Ok(module.into())
        } else {
            self.get(module.into(), name::EXPORTS)
        }
    }

    /// What the file's own scripts export.
    pub fn own_exports(&mut self) -> Completion<Vec<Value>> {
        let own = self.state.modules.iter().filter(|entry| self.is_own(entry.0));
        let modules: Vec<ObjId> = own.filter_map(|entry| entry.1.as_object()).collect();
        modules.into_iter().map(|module| self.exports_of(module)).collect()
    }

    /// Pushes a module's exports, running it first if need be.
    pub(super) fn import(&mut self, importer: u32, specifier: &str) -> Completion<()> {
        match self.find_module(importer, specifier)? {
            Found::Ready(exports) => {
                self.push(exports);
                Ok(())
            }
            Found::Unevaluated(unit) => {
                let (module, body, this, args) = self.instantiate(unit);
                self.start_call(body, this, &args, Continuation::Module(module))
            }
        }
    }

    fn find_module(&mut self, importer: u32, specifier: &str) -> Completion<Found> {
        if let Some(unit) = self.follow(importer, specifier) {
            return Ok(match self.evaluated(unit) {
                Some(module) => Found::Ready(self.exports_of(Self::made(module)?)?),
                None => Found::Unevaluated(unit),
            });
        }
        let bare = specifier.strip_prefix("node:").filter(|&bare| bare != "test").unwrap_or(specifier);
        let key = self.key(bare);
        for (table, applies) in [(id::NODE_MODULES, self.host != Host::Browser), (id::PACKAGES, true)] {
            if applies && self.object(table).properties.get(key).is_some() {
                return self.get(table.into(), key).map(Found::Ready);
            }
        }
        self.risk_failure()?;
        Ok(Found::Ready(self.unseen_value(bare, Types::OBJECT | Types::FUNCTION)))
    }

    /// The unit of the user's own file that a specifier names.
    fn follow(&mut self, importer: u32, specifier: &str) -> Option<u32> {
        if !specifier.starts_with('.') || self.surroundings.leave_imports_unseen {
            return None;
        }
        let key = (importer, specifier.to_owned());
        if let Some(&known) = self.imports.resolved.get(&key) {
            return known;
        }
        let unit = self.load_file(importer, specifier);
        self.imports.resolved.insert(key, unit);
        unit
    }

    fn load_file(&mut self, importer: u32, specifier: &str) -> Option<u32> {
        let from = match &self.program.units[importer as usize].origin {
            UnitOrigin::Imported(path) => path,
            _ => self.request.path?,
        };
        let file = self.request.loader.load(from, specifier)?;
        let origin = UnitOrigin::Imported(file.path.clone());
        if self.request.path == Some(&file.path) {
            return Some(0);
        }
        if let Some(loaded) = self.program.units.iter().position(|unit| unit.origin == origin) {
            return Some(loaded as u32);
        }
        let fits = self.imports.bytes + file.text.len() <= MOST_IMPORTED_BYTES;
        if !fits || self.imports.files.len() >= MOST_IMPORTED_FILES || self.imports.files.contains(&file.path) {
            return None;
        }
        self.imports.bytes += file.text.len();
        self.imports.files.push(file.path.clone());
        let (code, goal) = load::imported_file(&file, &self.request)?;
        // Waiting for an imported module is not modelled.
        (!code.functions[0].is_async).then(|| self.add_unit(LoadedUnit { code, origin, text: file.text }, goal))
    }

    pub(super) fn get_import(&mut self, module: Value, name: Key) -> Completion {
        // In a cycle, a hoisted function can run before its file's imports.
        if module == Value::Hole {
            return Ok(self.unknown(Types::ANY));
        }
        let is_namespace = matches!(self.kind_of(module), Some(Kind::Namespace));
        if name == self.key("*") || (name == name::DEFAULT && !is_namespace) {
            return Ok(module);
        }
        match module {
            Value::Unknown(module) => Ok(self.constant_member(module, name)),
            _ => match self.get(module, name)? {
                // In a cycle, a module can be read before it has set up its default and what it re-exports.
                Value::Undefined if is_namespace && self.exported_slot(module, name).is_none() => {
                    Ok(self.unknown(Types::ANY))
                }
                value => Ok(value),
            },
        }
    }

    fn exported_slot(&self, module: Value, name: Key) -> Option<Slot> {
        let module = self.object(module.as_object()?);
        module.properties.get(name).filter(|_| matches!(module.kind, Kind::Namespace)).map(|property| property.slot)
    }

    /// `import()`: the module is left unseen, and arrives at an unknown time.
    pub(super) fn import_later(&mut self) -> Value {
        self.unknown(Types::OBJECT)
    }

    pub(super) fn export(&mut self, op: Op, code: &Code, base: usize) -> Completion<()> {
        let Some(Value::Object(namespace)) = self.evaluated(code.at.unit) else { return Ok(()) };
        let namespace = self.exports_of(namespace).and_then(Self::made)?;
        let exported: Vec<(Key, Slot)> = match op {
            Op::Export { slot, name } => {
                vec![(code.keys[name as usize], Slot::Cell(Self::made(self.state.stack[base + usize::from(slot)])?))]
            }
            Op::ExportValue(name) => vec![(code.keys[name as usize], Slot::Data(self.pop()))],
            Op::Reexport(name) => {
                let [module, imported] = self.take();
                let imported = self.to_key(imported)?;
                let slot = match self.exported_slot(module, imported) {
                    Some(variable @ Slot::Cell(_)) => variable,
                    _ => Slot::Data(self.get_import(module, imported)?),
                };
                vec![(code.keys[name as usize], slot)]
            }
            _ => {
                let source = self.pop().as_object().map(|source| self.object(source));
                let entries = source.map_or(&[][..], |source| source.properties.entries());
                let is_new = |key| key != name::DEFAULT && self.object(namespace).properties.get(key).is_none();
                let named =
                    entries.iter().filter(|entry| is_new(entry.0)).map(|entry| (entry.0, entry.1.slot)).collect();
                if source.is_none_or(|source| source.flags.intersects(Flags::PARTIAL | Flags::OPEN)) {
                    self.object_mut(namespace).flags |= Flags::PARTIAL;
                }
                named
            }
        };
        for (key, slot) in exported {
            self.object_mut(namespace).properties.insert(key, Property { slot, attributes: Attributes::ENUMERABLE });
        }
        Ok(())
    }
}

enum Found {
    Ready(Value),
    Unevaluated(u32),
}

fn require(vm: &mut Vm, call: &Call) -> Completion {
    let &Kind::Native { data: Value::Number(importer), .. } = &vm.object(call.callee).kind else {
        return Err(Abort::Unknown);
    };
    let specifier = vm.to_text(call.arg(0))?;
    match vm.find_module(importer as u32, &specifier)? {
        Found::Ready(exports) => Ok(exports),
        Found::Unevaluated(unit) => {
            let (module, body, this, args) = vm.instantiate(unit);
            vm.tail_call(body, this, &args, Continuation::Module(module))
        }
    }
}
