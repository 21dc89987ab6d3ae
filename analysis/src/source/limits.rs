//! The limits on source text.

/// In bytes.
pub const MAX_FILE_SIZE: usize = 2 * 1024 * 1024;

/// How many brackets, template substitutions and JSX elements can be open at once.
pub const MAX_NESTING: usize = 1_000;

/// How deep a syntax tree can be, counting each link of a chain: `a + b + …`, `.then(…).then(…)`, `else if`.
pub const MAX_DEPTH: usize = 20_000;

/// swc takes quadratic time over a few forms. This caps their total, in tokens read again.
pub const MAX_REWORK: usize = 2_000_000;

/// The stack that a thread needs to analyse any file within the limits. Only the part in use takes memory.
pub const STACK_SIZE: usize = 256 * 1024 * 1024;
