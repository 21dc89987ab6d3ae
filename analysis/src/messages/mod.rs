//! Every sentence that looplens shows, in each of its languages. A message is a method of [`Locale`].
//!
//! To add messages, list them in a `messages!` block in a file of this folder. Each language must use every argument.

use crate::Locale;

macro_rules! messages {
    ($($name:ident($($argument:ident),*) { en: $english:literal, zh: $chinese:literal $(,)? })*) => {
        impl $crate::Locale {$(
            pub(crate) fn $name(self, $($argument: impl std::fmt::Display),*) -> String {
                match self {
                    Self::English => format!($english, $($argument = $argument),*),
                    Self::SimplifiedChinese => format!($chinese, $($argument = $argument),*),
                }
            }
        )*}
    };
}

mod causes;
mod order;
mod pitfalls;
mod queues;
mod stops;

impl Locale {
    pub(crate) fn list(self, items: &[String]) -> String {
        items.join(if self == Self::English { ", " } else { "、" })
    }

    pub(crate) fn sentences(self, sentences: &[String]) -> String {
        sentences.join(if self == Self::English { " " } else { "" })
    }
}

messages! {
    line(number) { en: "line {number}", zh: "第 {number} 行" }
    line_of_file(number, file) { en: "line {number} of {file}", zh: "{file} 第 {number} 行" }
    on_line(thing, line) { en: "{thing} on {line}", zh: "{line}的 {thing}" }
    with_note(text, note) { en: "{text} ({note})", zh: "{text}（{note}）" }
    both(first, second) { en: "{first} and {second}", zh: "{first}，且 {second}" }
    and_more(items, count) { en: "{items} and {count} more", zh: "{items}（另有 {count} 处）" }
}
