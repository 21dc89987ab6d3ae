//! A small DOM. An HTML file's elements become nodes as the program asks for them; other pages are unseen.

mod selector;

use rustc_hash::FxHashSet;

use super::words;
use crate::builtins::{Hosts, Member, Prelude, Table, id};
use crate::host::globals;
use crate::host::intrinsics::intrinsic;
use crate::machine::{Abort, Call, Completion, Kind, Value, Vm};
use crate::source::{self, Goal, MarkupElement};
use crate::{FileKind, Host};

static TREE: Prelude = Prelude::with_state(include_str!("tree.js"));
static LISTS: Prelude = Prelude::new(include_str!("lists.js"));
static QUERY: Prelude = Prelude::new(include_str!("query.js"));
static ATTRIBUTES: Prelude = Prelude::new(include_str!("attributes.js"));
static ELEMENTS: Prelude = Prelude::new(include_str!("elements.js"));
static ACTIVATION: Prelude = Prelude::new(include_str!("activation.js"));
pub(super) static NODES: Prelude = Prelude::new(include_str!("nodes.js"));
pub(super) static OBSERVERS: Prelude = Prelude::with_state(include_str!("observers.js"));

/// `<html>`, `<head>` and `<body>`, which the parser puts around a fragment.
const IMPLIED_ELEMENTS: usize = 3;
/// This many elements with ids become nodes at the start, since most searches are for them.
const MOST_READY_IDS: usize = 100;
const LONGEST_FRAGMENT: usize = 2_000;
/// These parse by rules that depend on where the fragment goes.
const CONTEXTUAL_TAGS: [&str; 7] = ["<tr", "<td", "<th", "<tbody", "<html", "<head>", "<body"];

pub(super) const MEMBERS: &[Member] = &[
    Member::Scripts(&TREE, "$tree"),
    Member::Scripts(&LISTS, "$lists"),
    Member::Scripts(&QUERY, "$query"),
    Member::Scripts(&ATTRIBUTES, "$attributes"),
    Member::Scripts(&ACTIVATION, "$activation"),
    Member::Scripts(&NODES, "$nodes"),
    Member::Scripts(&ELEMENTS, "$Element"),
    Member::Scripts(&OBSERVERS, "$observers"),
    intrinsic("$parseSelector", selector::parse),
    intrinsic("$hasMarkup", |vm, _| Ok((!vm.surroundings.markup.is_empty()).into())),
    intrinsic("$sharesPage", |vm, _| Ok(vm.surroundings.shares_globals.into())),
    intrinsic("$markupAt", markup_at),
    intrinsic("$markupWithIds", |vm, _| {
        let elements = vm.surroundings.markup.iter().enumerate();
        let named = elements.filter(|(_, element)| element.attribute("id").is_some());
        let indices = named.take(MOST_READY_IDS).map(|(index, _)| index.into()).collect();
        Ok(vm.new_array(indices).into())
    }),
    intrinsic("$hasUsersHandler", has_users_handler),
    intrinsic("$findMarkup", find_markup),
    intrinsic("$markupChildren", markup_children),
    intrinsic("$parseFragment", parse_fragment),
    Member::Object("$NodeList", id::NODE_LIST_PROTO),
    Member::Object("$HTMLCollection", id::HTML_COLLECTION_PROTO),
    // `$inheriting(list, prototype)` works on a list of unknown length too.
    intrinsic("$inheriting", |vm, call| {
        let list = vm.require_object(call.arg(0))?;
        vm.object_mut(list).proto = call.arg(1).as_object();
        Ok(call.arg(0))
    }),
];

/// A list of nodes is an array inside, so that it follows the rules of the program's own data.
const LIST: &[Member] = &[
    Member::Scripts(&LISTS, "item"),
    Member::Unmodelled("constructor"),
    Member::Keyed(id::SYMBOL_ITERATOR, &Member::Object("values", id::ARRAY_VALUES)),
    Member::Keyed(id::SYMBOL_TO_STRING_TAG, &Member::Unmodelled("tag")),
];

pub static TABLES: &[Table] = &[
    Table::object(
        id::NODE_LIST_PROTO,
        &[Member::On(Hosts::BROWSER, LIST), Member::Scripts(&LISTS, "forEach keys values entries")],
    ),
    Table::object(id::HTML_COLLECTION_PROTO, &[Member::On(Hosts::BROWSER, LIST), Member::Unmodelled("namedItem")]),
];

impl Vm<'_> {
    pub fn is_dom_list(&self, value: Value) -> bool {
        let proto = value.as_object().and_then(|list| self.object(list).proto);
        matches!(proto, Some(id::NODE_LIST_PROTO | id::HTML_COLLECTION_PROTO))
    }

    /// Builds the DOM before a script that uses it can fork, so that it lies in the past that runs need not compare.
    pub(in crate::host) fn prepare_page(&mut self, unit: u32) -> Completion<()> {
        if self.host != Host::Browser {
            return Ok(());
        }
        let named = self.ids_used_as_globals(unit);
        let free_names = &self.program.units[unit as usize].code.globals;
        if named.is_empty() && free_names.iter().all(|used| &*used.name != "document") {
            return Ok(());
        }
        self.get_named(id::GLOBAL.into(), "document")?;
        for module in ["$attributes", "$listening"] {
            self.get_named(id::INTRINSICS.into(), module)?;
        }
        let (query, method) = (self.get_named(id::INTRINSICS.into(), "$query")?, self.key("makeGlobal"));
        for name in named {
            let (key, name) = (self.key(&name), self.string(&name));
            if self.object(id::GLOBAL).properties.get(key).is_none() {
                self.invoke(query, method, &[name])?;
            }
        }
        Ok(())
    }

    /// An element's id is also a property of the window, unless the window has one of its own by that name.
    fn ids_used_as_globals(&self, unit: u32) -> Vec<String> {
        if self.surroundings.markup.is_empty() {
            return Vec::new();
        }
        let free_names = self.program.units[unit as usize].code.globals.iter().map(|used| &*used.name);
        let members = self.request.text.split("window.").skip(1).filter_map(|after| words(after).next());
        let used: FxHashSet<&str> = free_names.chain(members).collect();
        let ids = self.surroundings.markup.iter().filter_map(|element| element.attribute("id"));
        let is_free = |id: &&str| used.contains(id) && globals::presence(self.host, id, false) != Some(true);
        ids.filter(is_free).map(str::to_owned).collect()
    }
}

/// `[tag, parent, attributes, text]`
fn describe(vm: &mut Vm, element: &MarkupElement) -> Value {
    let attributes = vm.alloc(None, Kind::Plain);
    for (name, value) in &element.attributes {
        let (key, value) = (vm.key(name), vm.string(value));
        vm.put(attributes, key, value);
    }
    let parent = element.parent.map_or(Value::Undefined, |parent| f64::from(parent).into());
    let text = element.text.as_deref().map_or(Value::Undefined, |text| vm.string(text));
    let row = vec![vm.string(&element.tag), parent, attributes.into(), text];
    vm.new_array(row).into()
}

/// `$hasUsersHandler()`: the markup has an `on…` attribute that the user may set off.
fn has_users_handler(vm: &mut Vm, _: &Call) -> Completion {
    let attributes = vm.surroundings.markup.iter().flat_map(|element| &element.attributes);
    let events: FxHashSet<&str> = attributes.filter_map(|(name, _)| name.strip_prefix("on")).collect();
    Ok(events.into_iter().any(|event| !vm.dispatches_itself(event)).into())
}

fn markup_at(vm: &mut Vm, call: &Call) -> Completion {
    let index = vm.to_number(call.arg(0))? as usize;
    let element = vm.surroundings.markup.get(index).cloned().ok_or(Abort::Unknown)?;
    Ok(describe(vm, &element))
}

/// The indices of the wanted elements that the parser has reached.
fn parsed_elements(vm: &mut Vm, wanted: impl Fn(&MarkupElement) -> bool) -> Completion {
    vm.charge(vm.surroundings.markup.len() / 8)?;
    let blocking = vm.running_script().filter(|&unit| vm.goal_of(unit) != Goal::Module);
    let reached = blocking.map_or(u32::MAX, |unit| vm.program.units[unit as usize].code.functions[0].span.start);
    let elements = vm.surroundings.markup.iter().enumerate();
    let found = elements.filter(|(_, element)| element.start < reached && wanted(element));
    let indices = found.map(|(index, _)| index.into()).collect();
    Ok(vm.new_array(indices).into())
}

/// `$findMarkup(attribute, word)` narrows a search: to a tag if `attribute` is empty, and not at all if both are.
fn find_markup(vm: &mut Vm, call: &Call) -> Completion {
    let (attribute, word) = (vm.to_text(call.arg(0))?, vm.to_text(call.arg(1))?);
    parsed_elements(vm, |element| match &*attribute {
        "" => word.is_empty() || element.tag == *word,
        name => element.attribute(name).is_some_and(|value| value.contains(&*word)),
    })
}

fn markup_children(vm: &mut Vm, call: &Call) -> Completion {
    let parent = vm.to_number(call.arg(0))? as u32;
    parsed_elements(vm, |element| element.parent == Some(parent))
}

/// `$parseFragment(html)` describes its elements after the three implied ones, or is undefined if it is not plain.
fn parse_fragment(vm: &mut Vm, call: &Call) -> Completion {
    let Value::String(html) = call.arg(0) else { return Ok(Value::Undefined) };
    let html = vm.text(html);
    if html.len() > LONGEST_FRAGMENT || CONTEXTUAL_TAGS.iter().any(|tag| html.contains(tag)) {
        return Ok(Value::Undefined);
    }
    vm.charge(html.len())?;
    let pages = source::programs(&format!("<body>{html}"), FileKind::Html).map_err(|_| Abort::Unknown)?;
    let elements = pages.iter().flat_map(|page| &page.markup).skip(IMPLIED_ELEMENTS);
    let rows = elements.map(|element| describe(vm, element)).collect();
    Ok(vm.new_array(rows).into())
}
