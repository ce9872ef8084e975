//! Telling why a schedule's systems wait for each other.

use std::fmt;

use super::{Phase, Schedule};
use crate::error::{Error, ErrorKind};
use crate::suggest::advice;
use crate::system::claims::Contested;
use crate::system::entry::Entry;
use crate::system::name::shown_place;

impl Schedule {
    /// Why two systems cannot run side by side, or `None` if they can.
    /// A [name](crate::IntoSystem::named) may be given without its module path.
    ///
    /// # Errors
    /// If no system has one of the names.
    pub fn conflict(&self, first: &str, second: &str) -> Result<Option<String>, Error> {
        Ok(self.named(first)?.clash(self.named(second)?).map(explain))
    }

    fn named(&self, name: &str) -> Result<&Entry, Error> {
        let all = || self.all_phases().flat_map(Phase::stages).flatten();
        let has_name = |entry: &&Entry| {
            let own = entry.name().to_string();
            let path = own.strip_suffix(name);
            path.is_some_and(|path| path.is_empty() || path.ends_with("::"))
        };
        all().find(has_name).ok_or_else(|| {
            let names: Vec<_> =
                all().filter_map(|entry| entry.name().given.rsplit("::").next()).collect();
            let advice = advice(name, names.iter().copied());
            Error::new(ErrorKind::UnknownName, format_args!("unknown system `{name}`; {advice}"))
        })
    }
}

fn explain(contested: Contested) -> String {
    match contested {
        Contested::World => "one takes `&mut World`".to_owned(),
        Contested::Type(name) => format!("both use `{name}`, and one writes it"),
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut numbers = 1..;
        for phase in self.handler_phases().chain(&self.phases) {
            writeln!(f, "phase {}", phase.name)?;
            write_stages(f, phase, &mut numbers)?;
        }
        if self.all_phases().count() > 1 && self.last.stages().next().is_some() {
            writeln!(f, "after every phase")?;
        }
        write_stages(f, &self.last, &mut numbers)
    }
}

fn write_stages(
    f: &mut fmt::Formatter<'_>,
    phase: &Phase,
    numbers: impl Iterator<Item = usize>,
) -> fmt::Result {
    let mut previous: &[Entry] = &[];
    for (stage, number) in phase.stages().zip(numbers) {
        writeln!(f, "stage {number}")?;
        for entry in stage {
            writeln!(f, "  {}{}", entry.name(), shown_place(entry.name().place))?;
            for earlier in previous {
                if let Some(contested) = earlier.clash(entry) {
                    writeln!(f, "    after {}: {}", earlier.name(), explain(contested))?;
                }
            }
        }
        previous = stage;
    }
    Ok(())
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
