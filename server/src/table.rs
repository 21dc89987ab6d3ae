//! A report as a table for people, styled with ANSI codes that the output stream may strip.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};
use looplens_analysis::{Host, ModuleKind, Print, Queue, Report, Timeline};

use crate::terminal::{counted, escape};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const UNCERTAIN: Style = AnsiColor::Yellow.on_default();
const FAILURE: Style = AnsiColor::Red.on_default();

/// What an abridged table keeps of a timeline, and of one print.
const LEADING_ROWS: usize = 150;
const TRAILING_ROWS: usize = 20;
const LINES_PER_PRINT: usize = 40;
const CHARACTERS_PER_LINE: usize = 400;

/// A race is spelled out only while that is quicker to read than the ranges.
const LISTED_ORDERS: usize = 6;
const LISTED_PRINTS: usize = 12;

pub struct Table<'a> {
    pub report: &'a Report,
    pub source: &'a str,
    /// Leave out the middle of very long output.
    pub abridged: bool,
}

struct Widths {
    number: usize,
    queue: usize,
    line: usize,
}

impl Display for Table<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (index, timeline) in self.report.timelines.iter().enumerate() {
            if index == 0 {
                writeln!(out, "{BOLD}Top level{BOLD:#} {DIM}({}){DIM:#}", runtime(self.report))?;
            } else if timeline.prints.is_empty() && timeline.complete && timeline.ending.is_none() {
                continue;
            } else {
                let name = escape(timeline.name.as_deref().unwrap_or("Top level"));
                writeln!(out, "\n{BOLD}{name}{BOLD:#} {DIM}(line {}){DIM:#}", timeline.line)?;
            }
            self.write_rows(out, &timeline.prints)?;
            write_notes(out, timeline)?;
        }
        write_legend(out, self.report)
    }
}

impl Table<'_> {
    fn write_rows(&self, out: &mut Formatter<'_>, prints: &[Print]) -> fmt::Result {
        if prints.is_empty() {
            return Ok(());
        }
        let widest = |width: fn(&Print) -> usize, title: &str| prints.iter().map(width).fold(title.len(), usize::max);
        let widths = Widths {
            number: widest(|print| number(print).len(), "#"),
            queue: widest(|print| print.queue.name().len(), "queue"),
            line: widest(|print| print.line.to_string().len(), "line"),
        };
        let Widths { number, queue, line } = widths;
        writeln!(out, "  {DIM}{:>number$}  {:queue$}  {:>line$}  text{DIM:#}", "#", "queue", "line")?;

        let is_cut = self.abridged && prints.len() > LEADING_ROWS + 2 * TRAILING_ROWS;
        let hidden = if is_cut { LEADING_ROWS..prints.len() - TRAILING_ROWS } else { 0..0 };
        for (index, print) in prints.iter().enumerate() {
            if !hidden.contains(&index) {
                self.write_row(out, print, &widths)?;
            } else if index == hidden.start {
                writeln!(out, "  {DIM}… {} more prints; `looplens order --all` lists them{DIM:#}", hidden.len())?;
            }
        }
        Ok(())
    }

    fn write_row(&self, out: &mut Formatter<'_>, print: &Print, widths: &Widths) -> fmt::Result {
        let is_exact = print.first == print.last && !print.maybe && !print.repeats;
        let number_style = if is_exact { BOLD } else { UNCERTAIN };
        let queue_style = queue_style(print.queue);
        write!(out, "  {number_style}{:>1$}{number_style:#}", number(print), widths.number)?;
        write!(out, "  {queue_style}{:1$}{queue_style:#}", print.queue.name(), widths.queue)?;
        write!(out, "  {DIM}{:>1$}{DIM:#}  ", print.line, widths.line)?;
        match &print.text {
            Some(text) => self.write_text(out, text, widths.number + widths.queue + widths.line + 8)?,
            None => {
                let call = self.source.get(print.span.range()).and_then(|call| call.lines().next()).unwrap_or("");
                write!(out, "{DIM}‹{}›{DIM:#}", Clipped(call, 80))?;
            }
        }
        if let Some(name) = print.file.as_deref().and_then(|file| file.file_name()) {
            write!(out, "  {DIM}(in {}){DIM:#}", escape(&name.to_string_lossy()))?;
        }
        writeln!(out)
    }

    fn write_text(&self, out: &mut Formatter<'_>, text: &str, indent: usize) -> fmt::Result {
        let (max_lines, max_characters) =
            if self.abridged { (LINES_PER_PRINT, CHARACTERS_PER_LINE) } else { (usize::MAX, usize::MAX) };
        let mut lines = text.split('\n');
        for (index, line) in lines.by_ref().take(max_lines).enumerate() {
            if index > 0 {
                write!(out, "\n{:indent$}", "")?;
            }
            Clipped(line, max_characters).fmt(out)?;
        }
        match lines.count() {
            0 => Ok(()),
            rest => write!(out, "\n{:indent$}{DIM}… {}{DIM:#}", "", counted(rest, "more line", "more lines")),
        }
    }
}

/// Escaped text, cut after a number of characters.
struct Clipped<'a>(&'a str, usize);

impl Display for Clipped<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let &Self(text, limit) = self;
        match text.char_indices().nth(limit) {
            Some((end, _)) => write!(out, "{}…", escape(&text[..end])),
            None => out.write_str(&escape(text)),
        }
    }
}

fn write_notes(out: &mut Formatter<'_>, timeline: &Timeline) -> fmt::Result {
    if timeline.prints.is_empty() && timeline.complete {
        writeln!(out, "  {DIM}Prints nothing.{DIM:#}")?;
    }
    if (2..=LISTED_ORDERS).contains(&timeline.orders.len()) && timeline.prints.len() <= LISTED_PRINTS {
        writeln!(out, "  {DIM}Possible outputs:{DIM:#}")?;
        for order in &timeline.orders {
            let names: Vec<_> = order.iter().map(|&print| short_name(&timeline.prints[print as usize])).collect();
            writeln!(out, "    {}", if names.is_empty() { "nothing".to_owned() } else { names.join(" → ") })?;
        }
    }
    if let Some(ending) = &timeline.ending {
        writeln!(out, "  {FAILURE}{}{FAILURE:#}", Clipped(ending, CHARACTERS_PER_LINE))?;
    }
    if !timeline.complete {
        let reason = escape(timeline.reason.as_deref().unwrap_or("the simulation stopped early"));
        writeln!(out, "  {UNCERTAIN}Incomplete:{UNCERTAIN:#} {reason}")?;
    }
    Ok(())
}

fn short_name(print: &Print) -> String {
    match print.text.as_deref().filter(|text| !text.trim().is_empty()) {
        Some(text) => Clipped(text, 24).to_string(),
        None => format!("‹{}:{}›", print.line, print.column),
    }
}

fn write_legend(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let any = |has: fn(&Print) -> bool| report.timelines.iter().flat_map(|timeline| &timeline.prints).any(has);
    let marks = [
        (any(|print| print.first != print.last), "~   its place is not fixed, and lies in this range"),
        (any(|print| print.maybe), "?   prints in some runs only"),
        (any(|print| print.repeats), "+   may print again"),
        (any(|print| print.text.is_none()), "‹›  the text is not known, so the call is shown"),
    ];
    for (index, (_, meaning)) in marks.iter().filter(|(is_used, _)| *is_used).enumerate() {
        writeln!(out, "{}{DIM}{meaning}{DIM:#}", if index == 0 { "\n" } else { "" })?;
    }
    Ok(())
}

fn number(print: &Print) -> String {
    let mut number = print.first.to_string();
    if print.last != print.first {
        number = format!("{number}~{}", print.last);
    }
    number.extend(print.maybe.then_some('?'));
    number.extend(print.repeats.then_some('+'));
    number
}

fn runtime(report: &Report) -> &'static str {
    match (report.host, report.module_kind) {
        (Host::Node, ModuleKind::Script) => "Node, CommonJS",
        (Host::Node, ModuleKind::Module) => "Node, ES module",
        (Host::Node10, ModuleKind::Script) => "Node 10, CommonJS",
        (Host::Node10, ModuleKind::Module) => "Node 10, ES module",
        (Host::Browser, ModuleKind::Script) => "browser, classic script",
        (Host::Browser, ModuleKind::Module) => "browser, ES module",
    }
}

fn queue_style(queue: Queue) -> Style {
    match queue {
        Queue::Sync => Style::new(),
        Queue::Microtask => AnsiColor::Cyan.on_default(),
        Queue::NextTick => AnsiColor::Magenta.on_default(),
        Queue::Timer => AnsiColor::Green.on_default(),
        _ => AnsiColor::Blue.on_default(),
    }
}
