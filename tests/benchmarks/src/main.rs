//! Times Vixen beside other entity-component-systems, and prints Markdown.

mod cases;
mod chart;
mod comparison;
mod hooks;
mod markdown;
mod prefabs;
mod rounds;
mod scaling;
mod vixen;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use comparison::Comparison;

const USAGE: &str = "\
Usage: vixen-benchmarks [--chart FILE | --scaling | --hooks | --prefabs] [WORD]...

  WORD          Run only the rows whose names contain one of the words
  --chart FILE  Also draw the ratios, as SVG
  --scaling     Instead, show how Vixen's costs grow with entities and with tables
  --hooks       Instead, show what Vixen's features cost the components that do not use them
  --prefabs     Instead, time loading instances and reloading, beside flat text and spawning";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

enum Mode {
    Compare { chart: Option<PathBuf> },
    Scaling,
    Hooks,
    Prefabs,
    Help,
}

/// The words that choose rows. With none, every row is chosen.
struct Filter(Vec<String>);

impl Filter {
    fn choose<'a, T>(&self, rows: &'a [T], name: impl Fn(&T) -> &str) -> Result<Vec<&'a T>> {
        let is_chosen = |row: &&T| {
            let name = name(row).to_lowercase();
            self.0.is_empty() || self.0.iter().any(|word| name.contains(&word.to_lowercase()))
        };
        let chosen: Vec<_> = rows.iter().filter(is_chosen).collect();
        if chosen.is_empty() {
            return Err(format!("no row's name contains any of {:?}", self.0).into());
        }
        Ok(chosen)
    }
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Result<(Mode, Filter)> {
    let (mut mode, mut words) = (None, Vec::new());
    while let Some(argument) = arguments.next() {
        let asked = match argument.as_str() {
            "--chart" => {
                let file = arguments.next().filter(|file| !file.starts_with("--"));
                Mode::Compare { chart: Some(file.ok_or("--chart needs a file")?.into()) }
            }
            "--scaling" => Mode::Scaling,
            "--hooks" => Mode::Hooks,
            "--prefabs" => Mode::Prefabs,
            "--help" | "-h" => Mode::Help,
            option if option.starts_with("--") => {
                return Err(format!("there is no option {option}\n\n{USAGE}").into());
            }
            _ => {
                words.push(argument);
                continue;
            }
        };
        if mode.replace(asked).is_some() {
            return Err(format!("give at most one option\n\n{USAGE}").into());
        }
    }
    Ok((mode.unwrap_or(Mode::Compare { chart: None }), Filter(words)))
}

fn compare(filter: &Filter, chart_file: Option<PathBuf>) -> Result<()> {
    let cases = filter.choose(cases::CASES, |case| case.name)?;
    let mut comparisons = Vec::new();
    Comparison::print_header();
    for case in cases {
        let comparison = Comparison::measure(case)?;
        comparison.print();
        comparisons.push(comparison);
    }
    println!("\n{}", comparison::LEGEND);
    if cfg!(not(feature = "bevy-scenes")) {
        println!("This build leaves out bevy's scenes.");
    }
    if let Some(file) = chart_file {
        fs::write(&file, chart::draw(&comparisons))
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    Ok(())
}

fn run() -> Result<()> {
    let (mode, filter) = parse(env::args().skip(1))?;
    peers::heap::keep_freed_pages();
    match mode {
        Mode::Compare { chart } => compare(&filter, chart)?,
        Mode::Scaling => scaling::print(&filter)?,
        Mode::Hooks => hooks::print(&filter)?,
        Mode::Prefabs => prefabs::print(&filter)?,
        Mode::Help => println!("{USAGE}"),
    }
    Ok(())
}

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("warning: without --release these figures mean nothing");
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
