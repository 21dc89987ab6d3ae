//! `looplens order`: one file's predicted output.

use std::env;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use looplens_analysis::{FileKind, Request, analyze};

use super::args::{OrderArgs, kind_of_named_file};
use super::{Failure, Status, print_styled, print_with};
use crate::files::{ReadError, read_stream, real_path};
use crate::loader::FileLoader;
use crate::page;
use crate::project::Project;
use crate::table::Table;
use crate::terminal::write_json;

struct Input {
    name: String,
    text: String,
    kind: FileKind,
    /// `None` for standard input.
    path: Option<PathBuf>,
}

pub fn run(args: &OrderArgs) -> Result<Status, Failure> {
    let input = read_input(args)?;
    catch_unwind(AssertUnwindSafe(|| predict(args, &input))).map_err(|_| Failure::panicked(&input.name))??;
    Ok(Status::Clean)
}

fn read_input(args: &OrderArgs) -> Result<Input, Failure> {
    if args.file == Path::new("-") {
        let name = "<stdin>".to_owned();
        let text = read_stream(io::stdin()).map_err(|error| Failure::unreadable(&name, error))?;
        return Ok(Input { name, text, kind: args.kind.unwrap_or(FileKind::Js), path: None });
    }
    let name = args.file.display().to_string();
    let text = File::open(&args.file).map_err(ReadError::from).and_then(read_stream);
    let text = text.map_err(|error| Failure::unreadable(&name, error))?;
    let kind = args.kind.or_else(|| kind_of_named_file(&args.file)).ok_or_else(|| Failure::unknown_kind(&name))?;
    Ok(Input { name, text, kind, path: Some(real_path(&args.file)) })
}

fn predict(args: &OrderArgs, input: &Input) -> Result<(), Failure> {
    let project = match input.path.as_deref().and_then(Path::parent) {
        Some(folder) => Project::nearest(folder),
        None => env::current_dir().map(|folder| Project::nearest(&folder)).unwrap_or_default(),
    };
    if let Some(problem) = project.problem {
        return Err(Failure::new(problem));
    }
    let options = args.simulation.options(&project.settings);
    let loader = FileLoader::default();
    let request =
        Request { path: input.path.as_deref(), loader: &loader, ..Request::new(&input.text, input.kind, &options) };
    let refused = |error| Failure::of_analysis(&input.name, &input.text, &error);

    if let Some(destination) = &args.html {
        write_page(&page::html(&request).map_err(refused)?, destination, input)?;
        if !args.json {
            return Ok(());
        }
    }
    let report = analyze(&request).map_err(refused)?;
    if args.json {
        return print_with(|out| write_json(out, &report));
    }
    let abridged = !args.all && io::stdout().is_terminal();
    print_styled(&Table { report: &report, source: &input.text, abridged }.to_string())
}

fn write_page(html: &str, destination: &Path, input: &Input) -> Result<(), Failure> {
    let cannot_write = |cause: String| Failure::new(format!("cannot write {}: {cause}", destination.display()));
    if destination == Path::new("-") {
        print_with(|out| out.write_all(html.as_bytes()))
    } else if input.path == Some(real_path(destination)) {
        Err(cannot_write("it is the source file".to_owned()))
    } else {
        fs::write(destination, html).map_err(|error| cannot_write(error.to_string()))
    }
}
