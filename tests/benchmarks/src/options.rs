//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::Result;
use crate::library::Library;
use crate::method::Method;

pub const USAGE: &str = "\
Usage: vixen-benchmarks [MODE] [--runs N] [WORD]...

  WORD            Run only the row that has this key, or else those whose names contain it
  --runs N        Give the median of N runs, and not of 5

With no mode, it compares the libraries:
  --chart FILE    Also draw the ratios, as SVG
  --only LIBRARY  Run only vixen, hecs, bevy, sky, shipyard, flecs or floor, as for a profiler

Modes:
  --list          List the comparison's keys and rows
  --raw           Print one run of the rows, a figure to a line, from this one process
  --calls         Time single calls beside the peers', in a small world and a large one
  --scaling       Show how Vixen's costs grow with entities and with tables
  --hooks         Show what Vixen's features cost the components that do not use them
  --prefabs       Time loading instances and reloading, beside flat text and spawning
  --cliffs        Show Vixen's costs in unusual worlds, beside those in plain ones
  --replication   Time a server and a client, and count bytes, beside bevy_replicon's";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Compare,
    List,
    Raw,
    Calls,
    Scaling,
    Hooks,
    Prefabs,
    Cliffs,
    Replication,
    Help,
}

#[derive(Default)]
pub struct Options {
    pub mode: Mode,
    pub filter: Filter,
    pub method: Method,
    pub chart: Option<PathBuf>,
    pub only: Option<Library>,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self::default();
        while let Some(argument) = arguments.next() {
            let mut value = |what: &str| {
                let value = arguments.next().filter(|value| !value.starts_with("--"));
                value.ok_or_else(|| format!("{argument} needs {what}"))
            };
            match argument.as_str() {
                "--chart" => options.chart = Some(value("a file")?.into()),
                "--only" => options.only = Some(value("a library")?.parse()?),
                "--runs" => {
                    let runs = value("a number")?.parse::<NonZeroUsize>();
                    options.method.runs = runs.map_err(|_| "--runs needs a number above 0")?.get();
                }
                "--list" => options.set_mode(Mode::List)?,
                "--raw" => options.set_mode(Mode::Raw)?,
                "--calls" => options.set_mode(Mode::Calls)?,
                "--scaling" => options.set_mode(Mode::Scaling)?,
                "--hooks" => options.set_mode(Mode::Hooks)?,
                "--prefabs" => options.set_mode(Mode::Prefabs)?,
                "--cliffs" => options.set_mode(Mode::Cliffs)?,
                "--replication" => options.set_mode(Mode::Replication)?,
                "--help" | "-h" => return Ok(Self { mode: Mode::Help, ..options }),
                option if option.starts_with("--") => {
                    return Err(format!("there is no option {option}\n\n{USAGE}").into());
                }
                word => options.filter.0.push(word.to_lowercase()),
            }
        }
        if options.mode != Mode::Compare && (options.chart.is_some() || options.only.is_some()) {
            return Err("--chart and --only go with no mode".into());
        }
        if options.chart.is_some() && options.only.is_some() {
            return Err("--only leaves no ratios for --chart to draw".into());
        }
        Ok(options)
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        if self.mode != Mode::Compare {
            return Err(format!("give at most one mode\n\n{USAGE}").into());
        }
        self.mode = mode;
        Ok(())
    }
}

/// A row that a [`Filter`] can choose.
pub trait Named {
    fn name(&self) -> &str;

    /// A word that chooses this row and no other.
    fn key(&self) -> Option<&str> {
        None
    }
}

impl<T> Named for (&str, T) {
    fn name(&self) -> &str {
        self.0
    }
}

/// The words that choose rows, in lower case. With none, every row is chosen.
#[derive(Default)]
pub struct Filter(Vec<String>);

impl Filter {
    pub fn choose<'a, T: Named>(
        &self,
        rows: impl IntoIterator<Item = &'a T>,
    ) -> Result<Vec<&'a T>> {
        let mut rows = Vec::from_iter(rows);
        if self.0.is_empty() {
            return Ok(rows);
        }
        let is_key = |word: &&String| rows.iter().any(|row| row.key() == Some(word));
        let (keys, parts): (Vec<_>, Vec<_>) = self.0.iter().partition(is_key);
        rows.retain(|row| {
            let name = row.name().to_lowercase();
            keys.iter().any(|key| row.key() == Some(key))
                || parts.iter().any(|it| name.contains(*it))
        });
        if rows.is_empty() {
            return Err(format!("no row's name contains any of {:?}", self.0).into());
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases;

    fn keys_chosen_by(word: &str) -> Vec<&'static str> {
        let chosen = Filter(vec![word.into()]).choose(cases::all()).unwrap();
        chosen.iter().map(|case| case.key).collect()
    }

    #[test]
    fn a_key_chooses_one_row() {
        cases::all().for_each(|case| assert_eq!(keys_chosen_by(case.key), [case.key]));
    }

    #[test]
    fn another_word_chooses_by_name() {
        assert_eq!(keys_chosen_by("transforms"), ["tree-walk", "tree-dirty"]);
    }
}
