//! The `looplens` binary: a language server and a command line over one analysis.

mod cli;
mod files;
mod fix;
mod loader;
mod lsp;
mod page;
mod project;
mod settings;
mod table;
mod terminal;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
