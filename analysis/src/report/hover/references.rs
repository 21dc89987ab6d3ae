//! How a hover names lines, calls and prints, with links where the file has a path.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::report::hints::slot;
use crate::report::numbering::Numbered;
use crate::report::program::Program;
use crate::report::text::code;
use crate::trace::{Place, SiteRef, Stop, StopReason, UnitOrigin};

/// The most characters of the user's code or output in one quotation.
pub(super) const MAX_QUOTE: usize = 40;
const MAX_PRINTS: usize = 3;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

impl Program<'_> {
    /// "line 4"; `None` within a built-in.
    pub(super) fn line_link(&self, place: Place) -> Option<String> {
        let line = self.sources.line(place);
        let (text, path) = match self.sources.origin(place.unit) {
            UnitOrigin::Own => (self.locale.line(line), self.request.path),
            UnitOrigin::Imported(path) => {
                let name = code(&path.file_name().unwrap_or_default().to_string_lossy(), MAX_QUOTE);
                (self.locale.line_of_file(line, name), Some(path.as_path()))
            }
            UnitOrigin::BuiltIn => return None,
        };
        Some(match path.filter(|path| path.is_absolute()) {
            Some(path) => format!("[{text}]({}#L{line})", file_uri(path)),
            None => text,
        })
    }

    pub(super) fn noting_line(&self, text: String, place: Option<Place>) -> String {
        match place.and_then(|place| self.line_link(place)) {
            Some(line) => self.locale.with_note(text, line),
            None => text,
        }
    }

    /// "`setTimeout` on line 4".
    pub(super) fn call_reference(&self, site: SiteRef) -> Option<String> {
        let head = self.sources.head(site);
        let named = if head.span.start < head.span.end { head } else { self.sources.place(site) };
        Some(self.locale.on_line(code(self.sources.text(named), MAX_QUOTE), self.line_link(named)?))
    }

    /// "`db.query` on line 4", for the `await` or `then` that waits on it.
    pub(super) fn awaited_reference(&self, site: SiteRef) -> Option<String> {
        let Some(name) = self.sources.awaited_name(site) else { return self.call_reference(site) };
        Some(self.locale.on_line(code(&name, MAX_QUOTE), self.line_link(self.sources.place(site))?))
    }

    /// "#2 `saved` (line 3)".
    pub(super) fn print_reference(&self, print: &Numbered) -> String {
        let text = format!("#{} {}", slot(self, print), code(&print.event.text, MAX_QUOTE));
        self.noting_line(text, Some(self.sources.place(print.event.site)))
    }

    pub(super) fn print_references(&self, timeline: usize, prints: &[usize]) -> String {
        let all = &self.numberings[timeline].prints;
        let named: Vec<_> = prints.iter().take(MAX_PRINTS).map(|&print| self.print_reference(&all[print])).collect();
        match prints.len() - named.len() {
            0 => self.locale.list(&named),
            rest => self.locale.and_more(self.locale.list(&named), rest),
        }
    }

    pub(super) fn stop_reference(&self, stop: &Stop) -> String {
        let reason = match &stop.reason {
            StopReason::Unsupported(feature) => self.locale.not_modelled(code(feature, 2 * MAX_QUOTE)),
            reason => self.locale.stop_reason(reason),
        };
        self.noting_line(reason, stop.at)
    }
}

fn file_uri(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_PATH))
}
