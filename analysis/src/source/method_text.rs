//! Where the text of a method starts, which swc does not record.

/// A function's source less the `static` modifier, which belongs to the class and not to the method.
pub fn without_static(function: &str) -> &str {
    let Some(rest) = function.strip_prefix("static") else { return function };
    let next = without_leading_trivia(rest);
    let is_apart = next.len() < rest.len() || next.starts_with(['*', '#', '[', '.', '"', '\'']);
    // A method, or an arrow's parameter, can itself be named `static`.
    if is_apart && !next.starts_with(['(', '=']) { next } else { function }
}

fn without_leading_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let past_comment = match text.split_at_checked(2) {
            Some(("/*", comment)) => comment.split_once("*/"),
            Some(("//", comment)) => comment.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
            _ => None,
        };
        let Some((_, rest)) = past_comment else { return text };
        text = rest;
    }
}
