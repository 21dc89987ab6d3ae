//! `console.table` for arrays and records.

use indexmap::IndexMap;

use super::{Text, inspect, layout};
use crate::Host;
use crate::builtins::list::is_array;
use crate::builtins::reflection::enumerable_keys;
use crate::machine::{Abort, Completion, Key, Kind, ObjId, Value, Vm};

/// Each column's cells by row.
type Columns = IndexMap<Option<Key>, IndexMap<usize, Text>>;

pub fn table(vm: &mut Vm, data: ObjId, wanted: Value) -> Completion<Text> {
    match draw(vm, data, wanted) {
        Err(Abort::Unknown) => Ok(Text::unknown()),
        text => text,
    }
}

fn cell(vm: &mut Vm, value: Value) -> Completion<Text> {
    let Value::Object(object) = value else { return inspect(vm, value, 0.0) };
    let keys = enumerable_keys(vm, object)?.len();
    let is_summarised = keys > 2 && !is_array(vm, value)?;
    let text = inspect(vm, value, if is_summarised { -1.0 } else { 0.0 })?;
    let is_simple = matches!(vm.object(object).kind, Kind::Plain | Kind::Array(_) | Kind::Date(_));
    // A table cuts arrays shorter, and never breaks a line.
    Ok(Text { known: text.known && (is_summarised || keys <= 3) && is_simple && !text.shown.contains('\n'), ..text })
}

fn draw(vm: &mut Vm, data: ObjId, wanted: Value) -> Completion<Text> {
    if !matches!(vm.object(data).kind, Kind::Plain | Kind::Array(_)) || vm.host != Host::Node {
        return Err(Abort::Unknown);
    }
    let wanted = (wanted != Value::Undefined).then(|| vm.to_list(wanted)).transpose()?;
    let wanted = wanted
        .map(|names| names.into_iter().map(|name| vm.to_key(name)).collect::<Completion<Vec<_>>>())
        .transpose()?;
    let (rows, mut columns) = (enumerable_keys(vm, data)?, Columns::default());
    columns.extend(wanted.iter().flatten().filter(|_| !rows.is_empty()).map(|&key| (Some(key), IndexMap::new())));
    for (row, &key) in rows.iter().enumerate() {
        match vm.get(data.into(), key)? {
            Value::Unknown(_) => return Err(Abort::Unknown),
            Value::Object(item) => {
                for key in enumerable_keys(vm, item)?
                    .into_iter()
                    .filter(|key| wanted.as_ref().is_none_or(|wanted| wanted.contains(key)))
                {
                    let value = vm.get(item.into(), key)?;
                    columns.entry(Some(key)).or_default().insert(row, cell(vm, value)?);
                }
            }
            _ if wanted.is_some() => return Err(Abort::Unknown),
            primitive => drop(columns.entry(None).or_default().insert(row, cell(vm, primitive)?)),
        }
    }
    columns.sort_by_key(|key, _| key.map_or((u8::MAX, 0), Key::rank));
    vm.charge(8 * rows.len() * columns.len())?;
    let known = columns.values().flat_map(IndexMap::values).all(|cell| cell.known);
    let mut grid =
        vec![["(index)".to_owned()].into_iter().chain(rows.iter().map(|&key| vm.key_text(key))).collect::<Vec<_>>()];
    for (key, mut cells) in columns {
        let title = key.map_or_else(|| "Values".to_owned(), |key| vm.key_text(key));
        let cells = (0..rows.len()).map(|row| cells.swap_remove(&row).map(|cell| cell.shown).unwrap_or_default());
        grid.push([title].into_iter().chain(cells).collect());
    }
    let widths: Vec<usize> =
        grid.iter().map(|column| column.iter().map(|cell| layout::width(cell)).max().unwrap_or(0)).collect();
    vm.check_memory(widths.iter().sum::<usize>() * (rows.len() + 9))?;
    let rule = |left, middle, right| {
        format!("{left}{}{right}", widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle))
    };
    let line = |row: usize| {
        let pad = |(column, width): (&Vec<String>, &usize)| {
            format!(" {}{} │", column[row], " ".repeat(width - layout::width(&column[row])))
        };
        format!("│{}", grid.iter().zip(&widths).map(pad).collect::<String>())
    };
    let lines = [rule("┌", "┬", "┐"), line(0), rule("├", "┼", "┤")].into_iter().chain((1..=rows.len()).map(line));
    let shown = lines.chain([rule("└", "┴", "┘")]).collect::<Vec<_>>().join("\n");
    Ok(Text { shown, known: known && grid.iter().flatten().all(|cell| layout::has_sure_width(cell)) })
}
