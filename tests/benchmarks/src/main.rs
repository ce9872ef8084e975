//! Times Vixen beside other entity-component-systems, and prints Markdown.

mod calls;
mod cases;
mod chart;
mod cliffs;
mod comparison;
mod hooks;
mod library;
mod markdown;
mod method;
mod options;
mod prefabs;
mod replication;
mod scaling;
mod vixen;

use std::env;
use std::error::Error;
use std::process::ExitCode;

use options::{Mode, Options, USAGE};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn run() -> Result<()> {
    let options = Options::parse(env::args().skip(1))?;
    if cfg!(debug_assertions) && options.mode != Mode::Raw {
        eprintln!("note: without --release, these are the figures of an unoptimised build");
    }
    peers::heap::keep_freed_pages();
    match options.mode {
        Mode::Compare => comparison::print(&options)?,
        Mode::List => comparison::list(&options)?,
        Mode::Raw => comparison::print_raw(&options)?,
        Mode::Calls => calls::print(&options)?,
        Mode::Scaling => scaling::print(&options)?,
        Mode::Hooks => hooks::print(&options)?,
        Mode::Prefabs => prefabs::print(&options)?,
        Mode::Cliffs => cliffs::print(&options)?,
        Mode::Replication => replication::print(&options)?,
        Mode::Help => println!("{USAGE}"),
    }
    Ok(())
}

fn main() -> ExitCode {
    // It is the game whose language server is timed.
    if env::args().nth(1).as_deref() == Some("lsp") {
        return vixen_scene::cli::run();
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
