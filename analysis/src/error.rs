//! Why a file has no report.

use crate::Span;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Syntax { message: String, span: Span },
    #[error("the file is larger than the limit of {limit} bytes")]
    TooLarge { limit: usize },
    #[error("the code nests deeper than the limit of {limit} levels")]
    TooDeep { limit: usize, span: Span },
    #[error("the code is too complex to analyse quickly")]
    TooComplex { span: Span },
    #[error("the analysis was cancelled")]
    Cancelled,
}
