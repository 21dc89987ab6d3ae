//! The objects that Rust code names. They have the same place in every heap.

use crate::bytecode::ErrorKind;
use crate::machine::ObjId;

macro_rules! objects {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { _Empty, $($name,)* End }
        $($(#[$doc])* pub const $name: ObjId = ObjId::new(Position::$name as u32);)*
        pub const COUNT: u32 = Position::End as u32;
    };
}

objects! {
    GLOBAL
    /// The `let`, `const` and `class` declarations of a page's scripts.
    GLOBAL_LEXICALS
    /// The `$` names of built-in JavaScript.
    INTRINSICS
    /// Each tagged template's strings.
    TEMPLATES
    NODE_MODULES
    /// Packages that have models, by specifier.
    PACKAGES
    /// The array methods for data of unknown length.
    VAGUE_ARRAY
    CONSOLE PROCESS TIMEOUT_PROTO IMMEDIATE_PROTO NODE_LIST_PROTO HTML_COLLECTION_PROTO

    /// The private key of the library that a model belongs to.
    LIBRARY
    /// The private key of the names that a partial model leaves out, where they are all known.
    OMITTED
    /// The private key of a model's method for the moment when unseen code receives it.
    ON_ESCAPE
    /// The private key of an emitter's listeners.
    LISTENERS
    /// The private key of the model through which a function's own timeline starts.
    ENTRY
    SYMBOL_ITERATOR SYMBOL_ASYNC_ITERATOR SYMBOL_HAS_INSTANCE SYMBOL_TO_PRIMITIVE SYMBOL_TO_STRING_TAG SYMBOL_SPECIES

    OBJECT_PROTO FUNCTION_PROTO THROW_TYPE_ERROR
    BOOLEAN_PROTO NUMBER_PROTO STRING_PROTO BIG_INT_PROTO SYMBOL_PROTO
    ARRAY_PROTO ARRAY_VALUES ARRAY_ITERATOR_PROTO ARRAY_ITERATOR_NEXT
    ITERATOR_PROTO ASYNC_ITERATOR_PROTO GENERATOR_PROTO ASYNC_GENERATOR_PROTO
    ASYNC_FUNCTION_PROTO GENERATOR_FUNCTION_PROTO ASYNC_GENERATOR_FUNCTION_PROTO
    PROMISE PROMISE_PROTO
    ERROR_PROTO TYPE_ERROR_PROTO RANGE_ERROR_PROTO REFERENCE_ERROR_PROTO SYNTAX_ERROR_PROTO EVAL_ERROR_PROTO
    URI_ERROR_PROTO AGGREGATE_ERROR_PROTO
    ERROR TYPE_ERROR RANGE_ERROR REFERENCE_ERROR SYNTAX_ERROR EVAL_ERROR URI_ERROR AGGREGATE_ERROR

    /// The symbols that `Symbol.for` has made, by description.
    SYMBOL_REGISTRY
    SYMBOL_IS_CONCAT_SPREADABLE SYMBOL_UNSCOPABLES SYMBOL_DISPOSE SYMBOL_ASYNC_DISPOSE
    SYMBOL_MATCH SYMBOL_MATCH_ALL SYMBOL_REPLACE SYMBOL_SEARCH SYMBOL_SPLIT
    OBJECT FUNCTION ARRAY BOOLEAN NUMBER STRING BIG_INT SYMBOL MATH JSON REFLECT PROXY ITERATOR
    ASYNC_FUNCTION GENERATOR_FUNCTION ASYNC_GENERATOR_FUNCTION
    ARRAY_UNSCOPABLES STRING_ITERATOR_PROTO PARSE_INT PARSE_FLOAT DATE DATE_PROTO
    REG_EXP REG_EXP_PROTO REG_EXP_EXEC MATCH_ITERATOR_PROTO
    MAP MAP_PROTO MAP_ENTRIES MAP_ITERATOR_PROTO SET SET_PROTO SET_VALUES SET_ITERATOR_PROTO
    WEAK_MAP WEAK_MAP_PROTO WEAK_SET WEAK_SET_PROTO
    ATOMICS SHARED_BUFFER SHARED_BUFFER_PROTO INT32_ARRAY INT32_ARRAY_PROTO
    /// The handler of the proxy that stands for a shared `Int32Array`.
    INT32_ARRAY_TRAPS
    /// The console's indentation, counts and timers.
    CONSOLE_STATE
}

pub const fn error_proto(kind: ErrorKind) -> ObjId {
    match kind {
        ErrorKind::Error => ERROR_PROTO,
        ErrorKind::Type => TYPE_ERROR_PROTO,
        ErrorKind::Range => RANGE_ERROR_PROTO,
        ErrorKind::Reference => REFERENCE_ERROR_PROTO,
        ErrorKind::Syntax => SYNTAX_ERROR_PROTO,
        ErrorKind::Eval => EVAL_ERROR_PROTO,
        ErrorKind::Uri => URI_ERROR_PROTO,
    }
}
