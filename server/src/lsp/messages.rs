//! What the server itself says in an editor, in each language.

use looplens_analysis::Locale::{self, English, SimplifiedChinese};

pub fn awaits_parse(locale: Locale) -> &'static str {
    match locale {
        English => "This hint awaits a parse. It comes from the last version of the file without a syntax error.",
        SimplifiedChinese => "此提示正在等待代码解析成功，它来自该文件上一个没有语法错误的版本。",
    }
}

pub fn ignore_rule(locale: Locale, rule: &str) -> String {
    match locale {
        English => format!("Ignore {rule} on this line"),
        SimplifiedChinese => format!("在此行忽略 {rule}"),
    }
}

pub fn fix_all(locale: Locale) -> &'static str {
    match locale {
        English => "Apply all safe looplens fixes",
        SimplifiedChinese => "应用 looplens 的所有安全修复",
    }
}

pub fn show_order(locale: Locale, prints: usize) -> String {
    match locale {
        English => format!("Show the order of {prints} prints"),
        SimplifiedChinese => format!("查看 {prints} 次输出的顺序"),
    }
}
