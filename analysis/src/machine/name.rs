//! Property names that Rust code uses, interned before any other string.

use super::{Key, StrId};

macro_rules! names {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }
        $(pub const $constant: Key = Key::Name(StrId(Position::$constant as u32));)*
        pub const ALL: &[&str] = &[$($text),*];
    };
}

names! {
    EMPTY ""
    CALLEE "callee"
    CATCH "catch"
    CONSTRUCTOR "constructor"
    DEFAULT "default"
    DONE "done"
    EXPORTS "exports"
    FINALLY "finally"
    LAST_INDEX "lastIndex"
    LENGTH "length"
    MESSAGE "message"
    NAME "name"
    NEXT "next"
    PROTOTYPE "prototype"
    RAW "raw"
    RETURN "return"
    STACK "stack"
    THEN "then"
    TO_STRING "toString"
    VALUE "value"
    VALUE_OF "valueOf"
}

pub const EMPTY_STRING: StrId = StrId(Position::EMPTY as u32);
