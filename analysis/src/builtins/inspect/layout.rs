//! Quoting strings, and arranging an object's entries on lines.

use unicode_width::UnicodeWidthStr;

pub const LINE_WIDTH: usize = 80;
/// An array, map or set shows no more entries than this.
pub const MOST_ITEMS: usize = 100;
const MOST_COLUMNS: usize = 12;
/// A comma and a space.
const SEPARATOR: usize = 2;

pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Columns in a terminal.
pub fn width(text: &str) -> usize {
    text.split('\n').map(UnicodeWidthStr::width).sum()
}

/// Whether every version of Node measures the text as `width` does.
pub fn has_sure_width(text: &str) -> bool {
    text.chars().all(|character| matches!(character, '\n' | ' '..='~' | '\u{c0}'..='\u{24f}' | '\u{410}'..='\u{44f}' | '\u{4e00}'..='\u{9fa5}'))
}

pub fn quoted(text: &str) -> String {
    let is_free = |quote: &char| !text.contains(*quote) && (*quote != '`' || !text.contains("${"));
    let quote = ['\'', '"', '`'].into_iter().find(is_free).unwrap_or('\'');
    let mut out = String::from(quote);
    for character in text.chars() {
        match character {
            '\n' => out += r"\n",
            '\t' => out += r"\t",
            '\r' => out += r"\r",
            '\u{8}' => out += r"\b",
            '\u{c}' => out += r"\f",
            _ if character == '\\' || character == quote => out.extend(['\\', character]),
            _ if character.is_control() => out += &format!(r"\x{:02X}", character as u32),
            _ => out.push(character),
        }
    }
    out.push(quote);
    out
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Sets an array's short entries in rows. Numbers align to the right.
pub fn in_columns(entries: &[String], indent: usize, are_numbers: bool) -> Option<Vec<String>> {
    // The last of too many says how many more there are.
    let (cells, remark) = entries.split_at(entries.len() - usize::from(entries.len() > MOST_ITEMS));
    let widths: Vec<usize> = cells.iter().map(|cell| width(cell)).collect();
    let widest = widths.iter().max()? + SEPARATOR;
    let total = widths.iter().sum::<usize>() + SEPARATOR * cells.len();
    if widest * 3 + indent >= LINE_WIDTH || (total <= 5 * widest && widest > 6 + SEPARATOR) {
        return None;
    }
    // The block should look square, a line being two and a half characters high.
    let typical = (widest as f64 - 3.0 - (widest as f64 - total as f64 / entries.len() as f64).sqrt()).max(1.0);
    let square = ((2.5 * typical * cells.len() as f64).sqrt() / typical).round() as usize;
    let columns = Some(square.min((LINE_WIDTH - indent) / widest).min(MOST_COLUMNS)).filter(|&columns| columns > 1)?;
    let column_width = |column| widths.iter().skip(column).step_by(columns).max().copied().unwrap_or(0);
    let column_widths: Vec<usize> = (0..columns).map(column_width).collect();
    let rows = cells.chunks(columns).map(|row| {
        let padded = row.iter().zip(&column_widths).enumerate().map(|(column, (cell, room))| {
            let (padding, is_last) = (" ".repeat(room - width(cell)), column + 1 == row.len());
            match (are_numbers, is_last) {
                (true, true) => format!("{padding}{cell}"),
                (true, false) => format!("{padding}{cell}, "),
                (false, true) => cell.clone(),
                (false, false) => format!("{cell}, {padding}"),
            }
        });
        padded.collect()
    });
    Some(rows.chain(remark.iter().cloned()).collect())
}

/// `base open entries close`, on one line if that is allowed and fits.
pub fn enclose(base: &str, open: &str, entries: &[String], indent: usize, may_join: bool) -> String {
    let (gap, close) = (if base.is_empty() { "" } else { " " }, if open.ends_with('[') { ']' } else { '}' });
    let needed =
        entries.iter().map(|entry| units(entry) + SEPARATOR).sum::<usize>() + indent + units(open) + units(base) + 10;
    if may_join && needed <= LINE_WIDTH && !base.contains('\n') && !entries.iter().any(|entry| entry.contains('\n')) {
        return format!("{base}{gap}{open} {} {close}", entries.join(", "));
    }
    let margin = format!("\n{}", " ".repeat(indent));
    format!("{base}{gap}{open}{margin}  {}{margin}{close}", entries.join(&format!(",{margin}  ")))
}
