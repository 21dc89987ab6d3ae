//! Errors as the user reads them.

use std::fmt::Display;

use annotate_snippets::{Group, Level, Renderer};
use looplens_analysis::{Error, Span};

use super::args::KINDS;
use super::excerpt::Source;
use super::tell;
use crate::terminal::escape;

/// A styled message that is safe to print.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        let message = message.to_string();
        Self(Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(escape(&message)))]))
    }

    pub fn unreadable(name: &str, cause: impl Display) -> Self {
        Self::new(format!("cannot read {name}: {cause}"))
    }

    pub fn unknown_kind(name: &str) -> Self {
        Self::unreadable(name, format!("its extension is not {KINDS}"))
    }

    pub fn panicked(name: &str) -> Self {
        Self::new(format!("looplens failed on {name}; this is a bug in looplens"))
    }

    pub fn of_analysis(name: &str, text: &str, error: &Error) -> Self {
        let at = |span: &Span, message: String| {
            let title = Level::ERROR.primary_title(escape(&message));
            Self(Source::new(name, text).render(title, *span, &[], None))
        };
        match error {
            Error::Syntax { span, .. } => at(span, format!("syntax error: {error}")),
            Error::TooDeep { span, .. } | Error::TooComplex { span, .. } => at(span, error.to_string()),
            _ => Self::new(format!("{name}: {error}")),
        }
    }

    pub fn report(&self) {
        tell(&format!("{}\n", self.0));
    }
}
