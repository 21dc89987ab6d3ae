//! `util.inspect`: the walk over a value. It calls no getter or trap that Node would not.

use super::head::{Head, Names, is_collection_iterator};
use super::layout::{self, LINE_WIDTH, MOST_ITEMS, counted, quoted};
use super::{Text, primitive_text};
use crate::Host;
use crate::builtins::collection::Flavor;
use crate::builtins::object::is_stand_in;
use crate::builtins::{id, symbol};
use crate::machine::{
    Abort, Attributes, Completion, Flags, Key, Kind, ObjId, Outcome, Property, Slot, Types, Value, Vm, Yields,
};

const LONGEST_STRING: usize = 10_000;
/// An object with more prototypes than this is not shown.
const LONGEST_CHAIN: usize = 64;
/// Node 10 sets anything longer on several lines, in another way.
const OLD_LINE_WIDTH: usize = 60;
/// The built-ins that programs often print, and to which no host adds a listed property.
const BARE_BUILT_INS: [ObjId; 9] =
    [id::OBJECT_PROTO, id::OBJECT, id::FUNCTION, id::ARRAY, id::NUMBER, id::STRING, id::BOOLEAN, id::DATE, id::PROMISE];

pub struct Inspector {
    pub depth: f64,
    pub calls_custom: bool,
    pub known: bool,
    indent: usize,
    ancestors: Vec<ObjId>,
    /// The targets of cycles, in the order of their numbers.
    circular: Vec<ObjId>,
    /// The level of the object whose entries were begun last.
    latest_level: usize,
}

impl Inspector {
    pub fn new(depth: f64) -> Self {
        Self {
            depth,
            calls_custom: true,
            known: true,
            indent: 0,
            ancestors: Vec::new(),
            circular: Vec::new(),
            latest_level: 0,
        }
    }

    pub fn inspect(mut self, vm: &mut Vm, value: Value) -> Completion<Text> {
        let shown = self.value(vm, value)?;
        let is_old_too = value.as_object().is_none() || (shown.len() <= OLD_LINE_WIDTH && !shown.contains('\n'));
        self.require_on_old_node(vm, is_old_too && self.circular.is_empty());
        Ok(Text { shown, known: self.known })
    }

    pub fn require_on_old_node(&mut self, vm: &Vm, is_same: bool) {
        self.known &= is_same || vm.host != Host::Node10;
    }

    pub fn doubtful(&mut self, shown: &str) -> String {
        self.known = false;
        shown.to_owned()
    }

    pub fn text_of(&mut self, vm: &mut Vm, value: Completion) -> Completion<String> {
        let text = Text::of(vm, value)?;
        self.known &= text.known;
        Ok(text.shown)
    }

    pub fn value(&mut self, vm: &mut Vm, value: Value) -> Completion<String> {
        let shown = match value {
            Value::Unknown(_) => self.doubtful("?"),
            Value::String(text) => {
                let text = vm.text(text);
                self.string(vm, &text)
            }
            Value::Object(object) => {
                let place = (self.indent, self.ancestors.len());
                match vm.deeper(|vm| self.object(vm, object)) {
                    Err(Abort::Unknown) => {
                        self.indent = place.0;
                        self.ancestors.truncate(place.1);
                        self.doubtful("?")
                    }
                    shown => shown?,
                }
            }
            _ => primitive_text(vm, value)?,
        };
        vm.charge(4 + shown.len() / 8).map(|()| shown)
    }

    fn nested(&mut self, vm: &mut Vm, value: Value) -> Completion<String> {
        self.indent += 2;
        let shown = self.value(vm, value)?;
        self.indent -= 2;
        Ok(shown)
    }

    fn string(&mut self, vm: &Vm, text: &str) -> String {
        if let Some((cut, _)) = text.char_indices().nth(LONGEST_STRING) {
            return self.string(vm, &text[..cut]) + &self.doubtful("... ? more characters");
        }
        let length = layout::units(text);
        self.known &= length <= LONGEST_STRING;
        self.require_on_old_node(vm, !text.contains(|character: char| character == '\'' || character.is_control()));
        if length <= 16 || length + self.indent + 4 <= LINE_WIDTH {
            return quoted(text);
        }
        text.split_inclusive('\n').map(quoted).collect::<Vec<_>>().join(&format!(" +\n{}", " ".repeat(self.indent + 2)))
    }

    fn object(&mut self, vm: &mut Vm, given: ObjId) -> Completion<String> {
        let object = match vm.object(given).kind {
            Kind::Proxy { handler: None, .. } => return Ok(self.doubtful("<Revoked Proxy>")),
            Kind::Proxy { target, .. } => target,
            Kind::ConsoleAt { method, .. } => method,
            _ => given,
        };
        let is_obscure = |(depth, id)| depth == LONGEST_CHAIN || matches!(vm.object(id).kind, Kind::Proxy { .. });
        if vm.prototype_chain(object).enumerate().any(is_obscure) || vm.object(object).flags.contains(Flags::DOUBTFUL) {
            return Err(Abort::Unknown);
        }
        self.require_on_old_node(vm, object == given);
        // Node 26 says that it is a proxy.
        self.known &= vm.host != Host::Node || !matches!(vm.object(given).kind, Kind::Proxy { .. });
        if let Some(shown) = self.custom(vm, object, given)? {
            return Ok(shown);
        }
        if self.ancestors.contains(&object) {
            let index = self.circular.iter().position(|&target| target == object).unwrap_or(self.circular.len());
            self.circular.extend((index == self.circular.len()).then_some(object));
            return Ok(format!("[Circular *{}]", index + 1));
        }
        let names = self.names(vm, object)?;
        let is_timer = matches!(vm.object(object).kind, Kind::Timer(_));
        let may_show_more = vm.is_built_in(object) && !BARE_BUILT_INS.contains(&object);
        if is_timer || vm.object(object).is_vague() || is_stand_in(vm, object) || may_show_more {
            return Ok(match self.head(vm, object, &names)? {
                Head::Base(base) => self.doubtful(&base),
                Head::Open(open) if open.ends_with('[') => self.doubtful("[ ? ]"),
                Head::Open(open) => self.doubtful(&format!("{open} ? }}")),
            });
        }
        self.contents(vm, object, &names)
    }

    /// What the object's own `util.inspect.custom` method makes of it.
    fn custom(&mut self, vm: &mut Vm, object: ObjId, this: ObjId) -> Completion<Option<String>> {
        if vm.host == Host::Node10 && vm.get_named(object.into(), "inspect").is_ok_and(|method| vm.is_callable(method))
        {
            return Err(Abort::Unknown);
        }
        let description = vm.strings.intern("nodejs.util.inspect.custom");
        let Some(key) =
            symbol::find_registered(vm, description).filter(|_| self.calls_custom && vm.host != Host::Browser)
        else {
            return Ok(None);
        };
        let method = vm.get(object.into(), Key::Symbol(key))?;
        if !vm.is_callable(method) || vm.is_prototype(object) {
            return Ok(None);
        }
        let helper = Types::OBJECT | Types::FUNCTION | Types::HARMLESS;
        let args = [(self.depth - self.ancestors.len() as f64).into(), vm.unknown(helper), vm.unknown(helper)];
        match vm.call(method, this.into(), &args)? {
            Value::String(text) => Ok(Some(vm.text(text).replace('\n', &format!("\n{}", " ".repeat(self.indent))))),
            same if same == this.into() => Ok(None),
            other => self.value(vm, other).map(Some),
        }
    }

    fn contents(&mut self, vm: &mut Vm, object: ObjId, names: &Names) -> Completion<String> {
        let (head, keys, level) = (self.head(vm, object, names)?, listed_keys(vm, object)?, self.ancestors.len());
        let has_items = match &vm.object(object).kind {
            Kind::Array(items) => !items.is_empty(),
            Kind::Collection(table) => table.size() > 0 || table.flavor.is_weak(),
            kind => matches!(kind, Kind::Promise(_)) || is_collection_iterator(vm, object),
        };
        let (mut base, open) = match head {
            Head::Base(base) if keys.is_empty() => return Ok(base),
            Head::Open(open) if keys.is_empty() && !has_items => {
                return Ok(format!("{open}{}", if open.ends_with('[') { ']' } else { '}' }));
            }
            Head::Base(base) => {
                self.require_on_old_node(vm, false);
                (base, "{".to_owned())
            }
            Head::Open(open) => (String::new(), open),
        };
        if level as f64 > self.depth {
            self.known &= !matches!(vm.object(object).kind, Kind::RegExp { .. });
            self.require_on_old_node(vm, names.is("Object") || names.is("Array"));
            let label = names.prefix("Object", "").trim_end().to_owned();
            return Ok(if names.class.is_some() { format!("[{label}]") } else { label });
        }
        self.ancestors.push(object);
        self.latest_level = level;
        let mut entries = self.items(vm, object)?;
        for key in keys {
            let label = self.label(vm, key);
            entries.push(format!("{label}: {}", self.property(vm, object, key)?));
        }
        self.ancestors.pop();
        if let Some(index) = self.circular.iter().position(|&target| target == object) {
            base = format!("<ref *{}> {base}", index + 1).trim_end().to_owned();
        }
        let rows = match &vm.object(object).kind {
            Kind::Array(items) if entries.len() > 6 => {
                self.known &= entries.iter().all(|entry| layout::has_sure_width(entry));
                let is_number =
                    |index| matches!(stored_item(vm, object, items, index), Value::Number(_) | Value::BigInt(_));
                layout::in_columns(&entries, self.indent, (0..entries.len()).all(is_number))
            }
            _ => None,
        };
        // Only the innermost three levels can share a line.
        let may_join = self.latest_level < level + 3 && rows.is_none();
        Ok(layout::enclose(&base, &open, &rows.unwrap_or(entries), self.indent, may_join))
    }

    fn label(&mut self, vm: &mut Vm, key: Key) -> String {
        if let Key::Symbol(symbol) = key {
            // Node 22 puts it in brackets.
            return self.doubtful(&symbol::describe(vm, symbol));
        }
        let text = vm.key_text(key);
        let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.require_on_old_node(vm, !text.contains('\'') && text != "__proto__");
        match text.as_str() {
            "__proto__" => "['__proto__']".into(),
            _ if is_word => text,
            _ => quoted(&text),
        }
    }

    fn property(&mut self, vm: &mut Vm, object: ObjId, key: Key) -> Completion<String> {
        Ok(match vm.stored_property(object, key)?.map(|property| property.slot) {
            Some(Slot::Data(value)) => return self.nested(vm, value),
            Some(Slot::Accessor { get: Some(_), set: Some(_) }) => "[Getter/Setter]".into(),
            Some(Slot::Accessor { get: Some(_), .. }) => "[Getter]".into(),
            Some(Slot::Accessor { set: Some(_), .. }) => "[Setter]".into(),
            Some(Slot::Accessor { .. }) => "undefined".into(),
            _ => self.doubtful("?"),
        })
    }

    /// The entries that come before the properties.
    fn items(&mut self, vm: &mut Vm, object: ObjId) -> Completion<Vec<String>> {
        let (source, start, yields) = match vm.object(object).kind {
            Kind::Array(ref items) => return self.elements(vm, object, items.len()),
            Kind::Promise(ref promise) => {
                return Ok(vec![match promise.outcome {
                    None => "<pending>".into(),
                    Some(Outcome::Fulfilled(value)) => self.nested(vm, value)?,
                    Some(Outcome::Rejected(error)) => format!("<rejected> {}", self.nested(vm, error)?),
                }]);
            }
            Kind::Collection(ref table) if table.flavor.is_weak() => {
                return Ok(vec!["<items unknown>".into()]);
            }
            Kind::Collection(ref table) => (object, 0, (table.flavor == Flavor::Set).then_some(Yields::Values)),
            Kind::ArrayIterator { source: Value::Object(source), next, yields }
                if is_collection_iterator(vm, object) =>
            {
                (source, next, Some(yields))
            }
            _ => return Ok(Vec::new()),
        };
        let (Kind::Collection(table), false) = (&vm.object(source).kind, vm.object(source).is_vague()) else {
            return Err(Abort::Unknown);
        };
        let (all, gaps): (Vec<_>, _) = (table.entries_from(start).collect(), table.gaps());
        vm.charge((all.len() + gaps) / 8)?;
        let mut entries = Vec::new();
        for &(_, key, value) in all.iter().take(MOST_ITEMS) {
            entries.push(match yields {
                None => format!("{} => {}", self.nested(vm, key)?, self.nested(vm, value)?),
                Some(Yields::Keys) => self.nested(vm, key)?,
                Some(Yields::Values) => self.nested(vm, value)?,
                Some(Yields::Entries) => {
                    self.known &= key.as_object().or(value.as_object()).is_none();
                    let pair = [self.nested(vm, key)?, self.nested(vm, value)?];
                    layout::enclose("", "[", &pair, self.indent + 2, true)
                }
            });
        }
        entries.extend(remainder(all.len().saturating_sub(MOST_ITEMS)));
        Ok(entries)
    }

    fn elements(&mut self, vm: &mut Vm, array: ObjId, length: usize) -> Completion<Vec<String>> {
        let (mut entries, mut index) = (Vec::new(), 0);
        while index < length && entries.len() < MOST_ITEMS {
            let Kind::Array(items) = &vm.object(array).kind else { break };
            let holes =
                (index..length).take_while(|&index| stored_item(vm, array, items, index) == Value::Hole).count();
            vm.charge(holes / 8)?;
            entries.push(match holes {
                0 => self.property(vm, array, Key::Index(index as u32))?,
                _ => format!("<{}>", counted(holes, "empty item")),
            });
            index += holes.max(1);
        }
        entries.extend(remainder(length - index));
        Ok(entries)
    }
}

fn remainder(count: usize) -> Option<String> {
    (count > 0).then(|| format!("... {}", counted(count, "more item")))
}

/// An element, whatever its attributes. An accessor reads as undefined.
fn stored_item(vm: &Vm, array: ObjId, items: &[Value], index: usize) -> Value {
    match vm.object(array).properties.get(Key::Index(index as u32)) {
        Some(&Property { slot: Slot::Data(value), .. }) => value,
        Some(_) => Value::Undefined,
        None => items.get(index).copied().unwrap_or(Value::Hole),
    }
}

/// The enumerable own keys, apart from an array's indices.
fn listed_keys(vm: &mut Vm, object: ObjId) -> Completion<Vec<Key>> {
    let is_array = matches!(vm.object(object).kind, Kind::Array(_));
    let entries = vm.object(object).properties.entries();
    let is_listed = |(key, property): &&(Key, Property)| {
        property.attributes.contains(Attributes::ENUMERABLE)
            && !vm.is_private(*key)
            && !(is_array && matches!(key, Key::Index(_)))
    };
    let mut keys: Vec<Key> = entries.iter().filter(is_listed).map(|entry| entry.0).collect();
    vm.charge(entries.len())?;
    vm.order_keys(object, &mut keys);
    Ok(keys)
}
