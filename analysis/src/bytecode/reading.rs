//! The method calls that do not count as touching their receiver.

/// Whether a method of this name leaves an array, string, map, set or promise as it is.
#[rustfmt::skip]
pub fn is_reading_method(name: &str) -> bool {
    matches!(
        name,
        "at" | "catch" | "charAt" | "concat" | "endsWith" | "entries" | "every" | "filter"
        | "finally" | "find" | "findIndex" | "findLast" | "findLastIndex" | "flat" | "flatMap" | "forEach"
        | "get" | "has" | "hasOwnProperty" | "includes" | "indexOf" | "join" | "keys" | "lastIndexOf"
        | "map" | "match" | "reduce" | "reduceRight" | "slice" | "some" | "split" | "startsWith"
        | "test" | "then" | "toFixed" | "toLowerCase" | "toReversed" | "toSorted" | "toSpliced" | "toString"
        | "toUpperCase" | "trim" | "values" | "with"
    )
}
