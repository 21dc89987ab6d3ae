//! The limits on source text.

/// In bytes.
pub const MAX_FILE_SIZE: usize = 2 * 1024 * 1024;

/// The stack that a thread needs to analyse any file within the limits. Only the part in use takes memory.
pub const STACK_SIZE: usize = 256 * 1024 * 1024;
