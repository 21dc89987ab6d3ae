//! The common selectors: tags, ids, classes and attributes, joined as descendants or children.

use crate::machine::{Call, Completion, Value, Vm};

/// A test is an operator, a name and a value. The operators are `tag`, `has`, `is` and `lists`.
type Test<'a> = [&'a str; 3];

struct Step<'a> {
    is_child: bool,
    tests: Vec<Test<'a>>,
}

fn name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '-' && c != '_').unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn test(text: &str) -> Option<(Test<'_>, &str)> {
    Some(match text.split_at_checked(1) {
        Some(("*", rest)) => (["tag", "", ""], rest),
        Some(("#", rest)) => name(rest).map(|(id, rest)| (["is", "id", id], rest))?,
        Some((".", rest)) => name(rest).map(|(class, rest)| (["lists", "class", class], rest))?,
        Some(("[", rest)) => {
            let (inside, rest) = rest.split_once(']')?;
            match name(inside)? {
                (attribute, "") => (["has", attribute, ""], rest),
                (attribute, value) => {
                    let value = value.strip_prefix('=').filter(|value| !value.ends_with(" i"))?;
                    (["is", attribute, value.trim_matches(['"', '\''])], rest)
                }
            }
        }
        _ => name(text).map(|(tag, rest)| (["tag", "", tag], rest))?,
    })
}

fn steps(selector: &str) -> Option<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    let (mut rest, mut is_child) = (selector.trim(), false);
    loop {
        let mut tests = Vec::new();
        while tests.is_empty() || !(rest.is_empty() || rest.starts_with([' ', '>'])) {
            let (found, after) = test(rest)?;
            tests.push(found);
            rest = after;
        }
        steps.push(Step { is_child, tests });
        if rest.is_empty() {
            return Some(steps);
        }
        is_child = rest.trim_start().starts_with('>');
        rest = rest.trim_start_matches([' ', '>']);
    }
}

/// `$parseSelector(text)` gives `[isChild, tests]` for each step, or undefined for what is unknown or not supported.
pub(super) fn parse(vm: &mut Vm, call: &Call) -> Completion {
    let Value::String(selector) = call.arg(0) else { return Ok(Value::Undefined) };
    let selector = vm.text(selector);
    vm.charge(selector.len())?;
    let Some(steps) = steps(&selector) else { return Ok(Value::Undefined) };
    let mut rows = Vec::new();
    for Step { is_child, tests } in steps {
        let mut list = Vec::new();
        for [operator, name, value] in tests {
            let value = if operator == "tag" { value.to_ascii_lowercase() } else { value.to_owned() };
            let parts = vec![vm.string(operator), vm.string(&name.to_ascii_lowercase()), vm.string(&value)];
            list.push(vm.new_array(parts).into());
        }
        let row = vec![is_child.into(), vm.new_array(list).into()];
        rows.push(vm.new_array(row).into());
    }
    Ok(vm.new_array(rows).into())
}
