//! The commands and their options.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, ValueEnum, value_parser};
use looplens_analysis::{FileKind, Host, Options, VueVersion};

use crate::settings::{MAX_BUDGET, Settings};

pub const KINDS: &str = "js, mjs, cjs, jsx, ts, mts, cts, tsx, html, vue or md";

/// Shows the order in which console.log calls will print, without running the code.
#[derive(Parser)]
#[command(name = "looplens", version)]
pub enum Command {
    /// Print a file's predicted output: number, queue, line and text
    Order(OrderArgs),
    /// Report async pitfalls, and fix them
    Check(CheckArgs),
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted for editors that always pass it
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Args)]
pub struct OrderArgs {
    /// The file to predict, or - for standard input
    pub file: PathBuf,
    /// Print JSON instead of a table
    #[arg(long)]
    pub json: bool,
    /// Write the step-through page to OUT instead, or to standard output for -
    #[arg(long, value_name = "OUT")]
    pub html: Option<PathBuf>,
    /// Read the text as js, mjs, cjs, jsx, ts, mts, cts, tsx, html, vue or md [default: by extension, else js]
    #[arg(long, value_parser = parse_kind)]
    pub kind: Option<FileKind>,
    /// Do not shorten very long output on a terminal
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub simulation: SimulationArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Files and folders to check
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Apply the safe fixes, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// With --fix, also apply fixes that change the order of execution
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub simulation: SimulationArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(Args)]
pub struct SimulationArgs {
    /// The event loop to simulate [default: by comment, project file or what the file uses, else node]
    #[arg(long, value_enum)]
    host: Option<HostArg>,
    /// The version of a global or imported Vue
    #[arg(long, value_enum)]
    vue: Option<VueArg>,
    /// Multiply every simulation budget by N
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_BUDGET)))]
    budget: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum HostArg {
    Node,
    Browser,
    Node10,
}

#[derive(Clone, Copy, ValueEnum)]
enum VueArg {
    #[value(name = "2")]
    Two,
    #[value(name = "3")]
    Three,
}

impl SimulationArgs {
    /// The project's settings, overridden by these options.
    pub fn options(&self, project: &Settings) -> Options {
        let base = project.options();
        let host = self.host.map(|host| match host {
            HostArg::Node => Host::Node,
            HostArg::Browser => Host::Browser,
            HostArg::Node10 => Host::Node10,
        });
        let vue = self.vue.map(|vue| match vue {
            VueArg::Two => VueVersion::Two,
            VueArg::Three => VueVersion::Three,
        });
        Options { host, vue: vue.or(base.vue), budget: self.budget.unwrap_or(base.budget), ..base }
    }
}

fn parse_kind(extension: &str) -> Result<FileKind, String> {
    FileKind::from_path(&Path::new("input").with_extension(extension.replace(['/', '\\'], "_")))
        .ok_or_else(|| format!("expected {KINDS}"))
}

/// A file without an extension is a script, as it is to Node.
pub fn kind_of_named_file(path: &Path) -> Option<FileKind> {
    FileKind::from_path(path).or(path.extension().is_none().then_some(FileKind::Js))
}
