//! How an object's text begins: its class, its tag, and whatever stands for it as a whole.

use super::object::Inspector;
use crate::builtins::{calendar, id, reg_exp};
use crate::bytecode::FunctionKind;
use crate::machine::{Abort, Attributes, Completion, Key, Kind, ObjId, Property, Slot, Value, Vm, Yields, name};
use crate::trace::UnitOrigin;

/// An object's class, or `None` if it has no prototype, and its `Symbol.toStringTag`.
pub struct Names {
    pub class: Option<String>,
    tag: String,
}

impl Names {
    pub fn prefix(&self, kind: &str, size: &str) -> String {
        let class = self.class.as_deref().unwrap_or(kind);
        let tag = if self.tag.is_empty() || self.tag == class { String::new() } else { format!("[{}] ", self.tag) };
        if self.class.is_some() {
            format!("{class}{size} {tag}")
        } else {
            format!("[{kind}{size}: null prototype] {tag}")
        }
    }

    pub fn is(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class) && self.tag.is_empty()
    }
}

/// How an object begins: with a text that can stand alone, or else with a bracket.
pub enum Head {
    Base(String),
    Open(String),
}

impl Inspector {
    pub fn names(&mut self, vm: &mut Vm, object: ObjId) -> Completion<Names> {
        let (mut class, mut next) = (None, Some(object));
        while let (Some(holder), None) = (next, &class) {
            if let Some(Property { slot: Slot::Data(function), .. }) = vm.stored_property(holder, name::CONSTRUCTOR)?
                && vm.is_callable(function)
                && vm.ordinary_has_instance(function, object.into()) == Ok(true)
            {
                let title = vm.get(function, name::NAME);
                class = Some(self.text_of(vm, title)?).filter(|title| !title.is_empty());
            }
            next = vm.object(holder).proto;
        }
        // Without a prototype, V8 still remembers the class that made the object.
        let is_nameless =
            class.is_none() && (vm.object(object).proto.is_some() || !matches!(vm.object(object).kind, Kind::Plain));
        self.known &= !is_nameless;
        self.require_on_old_node(vm, class.is_some());
        let key = Key::Symbol(id::SYMBOL_TO_STRING_TAG);
        let is_listed =
            vm.object(object).properties.get(key).is_some_and(|tag| tag.attributes.contains(Attributes::ENUMERABLE));
        let tag = match vm.get(object.into(), key)? {
            tag @ (Value::String(_) | Value::Unknown(_)) if !is_listed => self.text_of(vm, Ok(tag))?,
            _ => String::new(),
        };
        Ok(Names { class, tag })
    }

    pub fn head(&mut self, vm: &mut Vm, object: ObjId, names: &Names) -> Completion<Head> {
        let special = |kind: &str| if names.is(kind) { String::new() } else { names.prefix(kind, "") };
        let is_lasting =
            matches!(vm.object(object).kind, Kind::Plain | Kind::Promise(_) | Kind::Closure(_)) || names.is("Array");
        self.require_on_old_node(vm, is_lasting);
        Ok(match vm.object(object).kind {
            _ if vm.is_callable(object.into()) => Head::Base(self.function(vm, object, names)?),
            Kind::Array(_) if names.is("Array") => Head::Open("[".into()),
            Kind::Array(ref items) => Head::Open(names.prefix("Array", &format!("({})", items.len())) + "["),
            Kind::Collection(ref table) if !table.flavor.is_weak() => {
                let size = if vm.object(object).is_vague() { String::new() } else { format!("({})", table.size()) };
                // Versions of Node differ on a subclass's tag.
                self.known &= names.class.as_ref() == Some(&names.tag);
                Head::Open(names.prefix(&names.tag, &size) + "{")
            }
            Kind::ArrayIterator { yields, .. } if is_collection_iterator(vm, object) => {
                let title = if yields == Yields::Entries {
                    names.tag.replace("Iterator", "Entries")
                } else {
                    names.tag.clone()
                };
                Head::Open(format!("[{title}] {{"))
            }
            Kind::Arguments => Head::Open("[Arguments] {".into()),
            Kind::Namespace => Head::Open(self.doubtful("[Module: null prototype] {")),
            Kind::RegExp { .. } => {
                let text = reg_exp::describe(vm, object.into());
                Head::Base(special("RegExp") + &self.text_of(vm, text)?)
            }
            Kind::Date(time) => Head::Base(
                special("Date")
                    + &match time {
                        Value::Number(time) if time.is_nan() => "Invalid Date".to_owned(),
                        Value::Number(time) if !vm.object(object).is_vague() => calendar::iso_text(time),
                        _ => self.doubtful("?"),
                    },
            ),
            Kind::Boxed(inner) => {
                let kind = vm.type_of(inner);
                let kind = if kind == "bigint" { "BigInt".to_owned() } else { kind[..1].to_uppercase() + &kind[1..] };
                self.known &= names.class.as_ref() == Some(&kind) && (names.tag.is_empty() || names.tag == kind);
                Head::Base(format!("[{kind}: {}]", self.value(vm, inner)?))
            }
            _ if is_error(vm, object) => {
                let summary = vm.describe_error(object.into()).unwrap_or_else(|| "Error".into());
                let class = names.class.as_deref().filter(|class| class.ends_with("Error")).unwrap_or("Error");
                // The stack follows.
                Head::Base(
                    self.doubtful(
                        &summary.strip_prefix("Error").map_or(summary.clone(), |rest| class.to_owned() + rest),
                    ),
                )
            }
            _ => Head::Open(special("Object") + "{"),
        })
    }

    fn function(&mut self, vm: &mut Vm, object: ObjId, names: &Names) -> Completion<String> {
        let title = vm.get(object.into(), name::NAME);
        self.known &= matches!(title, Ok(Value::String(_))) && names.class.is_some();
        let title = self.text_of(vm, title)?;
        let (mut kind, mut is_class) = ("Function".to_owned(), false);
        if let Kind::Closure(closure) = &vm.object(object).kind {
            let function = vm.program.function(closure.code);
            kind.insert_str(0, if function.is_generator { "Generator" } else { "" });
            kind.insert_str(0, if function.is_async { "Async" } else { "" });
            is_class = matches!(function.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor);
            self.known &= *vm.program.origin(closure.code) != UnitOrigin::BuiltIn;
        }
        self.known &= names.class.as_ref() == Some(&kind) && (names.tag.is_empty() || names.tag == kind);
        self.require_on_old_node(vm, !is_class && !title.is_empty());
        if !is_class {
            return Ok(if title.is_empty() { format!("[{kind} (anonymous)]") } else { format!("[{kind}: {title}]") });
        }
        let parent = vm.object(object).proto.map_or(Err(Abort::Unknown), |parent| vm.get(parent.into(), name::NAME));
        let parent = self.text_of(vm, parent)?;
        let heritage = if parent.is_empty() { "" } else { " extends " };
        Ok(format!("[class {}{heritage}{parent}]", if title.is_empty() { "(anonymous)" } else { &title }))
    }
}

pub fn is_collection_iterator(vm: &Vm, object: ObjId) -> bool {
    matches!(vm.object(object).proto, Some(id::MAP_ITERATOR_PROTO | id::SET_ITERATOR_PROTO))
}

fn is_error(vm: &Vm, object: ObjId) -> bool {
    vm.prototype_chain(object).any(|id| id == id::ERROR_PROTO)
}
