//! The limits on source text, besides those of the parser.

use super::Script;

/// In bytes.
pub const MAX_FILE_SIZE: usize = 2 * 1024 * 1024;

/// swc takes quadratic time over a few forms. This caps their total, in tokens read again.
const MAX_REWORK: usize = 2_000_000;

/// Some lowering grows with nesting times size: threading variables through closures, unwinding operands at a `yield`.
/// This caps its total.
const MAX_EXPANSION: usize = 1_000_000;

/// A file can hold thousands of scripts, so each gets this much of either for a byte, and not the whole.
const EMBEDDED_WORK_PER_BYTE: usize = 8;

impl Script {
    pub(crate) fn most_rework(&self) -> usize {
        self.share_of(MAX_REWORK)
    }

    pub(crate) fn most_expansion(&self) -> usize {
        self.share_of(MAX_EXPANSION)
    }

    fn share_of(&self, limit: usize) -> usize {
        if self.is_embedded { limit.min(EMBEDDED_WORK_PER_BYTE * self.span.range().len()) } else { limit }
    }
}
