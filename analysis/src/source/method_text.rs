//! Where the text of a method starts, which swc does not record.

/// A function's source less the `static` modifier, which belongs to the class and not to the method.
/// `None` for a method named `static`, whose name V8 drops too if it is in a class.
pub fn without_static(function: &str) -> Option<&str> {
    let Some(rest) = function.strip_prefix("static") else { return Some(function) };
    let next = without_leading_trivia(rest);
    let is_apart = next.len() < rest.len() || next.starts_with(['*', '#', '[', '.', '"', '\'']);
    let is_arrow = next.starts_with('=');
    (!next.starts_with('(')).then_some(if is_apart && !is_arrow { next } else { function })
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
