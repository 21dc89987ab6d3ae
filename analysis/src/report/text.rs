//! Makes the user's text fit to show: one line, short, and inert in Markdown.

/// At most `limit` characters, with each run of blanks and control characters as one space.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(is_blank).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Direction overrides count, as they would reorder the text around them.
fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A Markdown code span, which shows any text as it is.
pub(super) fn code(text: &str, limit: usize) -> String {
    let text = one_line(text, limit);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn one_line_flattens_and_shortens() {
        assert_eq!(one_line(" a\r\n\tb\u{1b}[0m\u{202e}c ", 20), "a b [0m c");
        assert_eq!(one_line("事件循环的顺序", 4), "事件循…");
        assert_eq!(one_line("four", 4), "four");
    }

    #[test]
    fn code_keeps_markup_as_text() {
        for text in ["[x](command:evil)", "`", "a `` b", "<img src=x>", "**a** \\", "`a` ![i](u)"] {
            let markdown = code(text, 40);
            let events: Vec<_> = Parser::new(&markdown).collect();
            assert_eq!(events[1..events.len() - 1], [Event::Code(text.into())]);
        }
    }
}
