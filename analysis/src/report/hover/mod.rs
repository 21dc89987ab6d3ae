//! Explains a console call or a scheduling call in Markdown.

mod causes;
mod compare;
mod conditions;
mod console;
mod neighbours;
mod races;
mod references;
mod scheduling;

use super::program::Program;
use super::{Elsewhere, Hover};
use crate::trace::SiteRef;
use crate::{Error, Queue, Span};

pub(super) fn hover(program: &Program, offset: u32, elsewhere: &Elsewhere) -> Result<Option<Hover>, Error> {
    let cursor = Span::new(offset, offset);
    let sources = &program.sources;
    let mut candidates: Vec<(Span, SiteRef)> = sources
        .own_sites()
        .filter(|&site| sources.site(site).span.touches(cursor))
        .map(|site| (if program.is_console_call(site) { sources.place(site) } else { sources.head(site) }.span, site))
        .filter(|(span, _)| span.touches(cursor))
        .collect();
    candidates.sort_by_key(|(span, _)| span.end - span.start);
    for (span, site) in candidates {
        if program.is_console_call(site) {
            let paragraphs = console::explain(program, site, compare::differences(program, site, elsewhere)?);
            return Ok(Some(Hover { span, markdown: paragraphs.join("\n\n") }));
        }
        if let Some(paragraphs) = scheduling::explain(program, site) {
            return Ok(Some(Hover { span, markdown: paragraphs.join("\n\n") }));
        }
    }
    Ok(None)
}

/// The closing paragraphs, which teach how a queue works.
fn lesson(program: &Program, queue: Queue) -> [String; 2] {
    ["---".to_owned(), program.locale.lesson(queue, program.simulation.host, program.simulation.module_kind)]
}
