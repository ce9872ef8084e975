//! Every library's cost for each workload, and Vixen's lead.

use std::iter::zip;
use std::process::{Command, Stdio};
use std::{env, fs};

use peers::Workload;
use peers::game::Game;

use crate::cases::{self, Case, TABLES, Table};
use crate::library::Library;
use crate::markdown::{self, figure, or_dash, times};
use crate::method::{Method, median};
use crate::options::Options;
use crate::vixen::frames::on_threads;
use crate::{Result, chart};

const LEGEND: &str = "\
Figures are nanoseconds per entity, unless the row says otherwise. The ratio is the fastest peer's
figure over Vixen's, so above 1x Vixen is ahead. The floor is hand-written `Vec`s. A dash means that
the library has no such feature; of the peers' scene formats, only bevy's and hecs's are measured.";

/// The fastest peer's cost over Vixen's.
#[derive(Clone, Copy)]
pub struct Lead {
    peer: Library,
    pub ratio: f64,
}

impl Lead {
    /// `costs` are in the order of `libraries`.
    pub fn among(libraries: &[Library], costs: &[Option<f64>]) -> Option<Self> {
        let measured =
            || zip(libraries, costs).filter_map(|(&library, &cost)| Some((library, cost?)));
        let (_, vixen) = measured().find(|&(library, _)| library == Library::Vixen)?;
        let peers = measured().filter(|(library, _)| library.is_peer());
        let (peer, cost) = peers.min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some(Self { peer, ratio: cost / vixen })
    }

    pub fn describe(self) -> String {
        format!("{} {}", times(self.ratio), self.peer.name())
    }
}

pub fn list(options: &Options) -> Result<()> {
    for case in options.filter.choose(cases::all())? {
        println!("{:18}{}", case.key, case.name);
    }
    Ok(())
}

pub fn print(options: &Options) -> Result<()> {
    let chosen = options.filter.choose(cases::all())?;
    let mut leads = Vec::new();
    for table in &TABLES {
        let mut cases = Vec::from_iter(table.cases);
        cases.retain(|case| chosen.iter().any(|other| other.key == case.key));
        if cases.is_empty() {
            continue;
        }
        let libraries = options.only.map_or(table.libraries.to_vec(), |library| vec![library]);
        let columns = libraries.iter().map(|library| library.name()).chain(["To fastest peer"]);
        markdown::print_header(table.title, columns.map(String::from));
        for case in cases {
            let lead = print_row(case, &libraries, options)?;
            leads.extend(lead.map(|lead| (case.name, lead)));
        }
        println!();
    }
    println!("{LEGEND}\n{}", options.method);
    if cfg!(not(feature = "bevy-scenes")) {
        println!("This build leaves out bevy's scenes.");
    }
    if let Some(file) = &options.chart {
        fs::write(file, chart::draw(&leads))
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    Ok(())
}

fn print_row(case: &Case, libraries: &[Library], options: &Options) -> Result<Option<Lead>> {
    // A profiler must find the work in the process that it has started.
    let costs = match options.only {
        Some(_) => measure(case, libraries, options.method)?,
        None => measure_apart(case, options.method)?,
    };
    let lead = Lead::among(libraries, &costs);
    let cells = costs.iter().map(|cost| cost.map(figure)).chain([lead.map(Lead::describe)]);
    markdown::print_row(case.name, cells.map(or_dash));
    Ok(lead)
}

fn measure(case: &Case, libraries: &[Library], method: Method) -> Result<Vec<Option<f64>>> {
    let names = Vec::from_iter(libraries.iter().map(|library| library.name()));
    let race = || {
        let run = |index: usize| libraries[index].run(case.workload);
        method.race(case.name, &names, run).map_err(|error| error.to_string())
    };
    // All get the one thread that the peers use, and so the same core, however busy the other is.
    let is_a_frame = matches!(case.workload, Workload::Game(Game::Frame(_)));
    let totals = if is_a_frame { on_threads(1, race) } else { race() }?;
    let size = case.workload.size() as f64;
    Ok(totals.into_iter().map(|total| Some(total? / size)).collect())
}

/// Each run has a process of its own, and so a heap and threads that no other row has shaped.
fn measure_apart(case: &Case, method: Method) -> Result<Vec<Option<f64>>> {
    let mut by_library = Vec::new();
    for _ in 0..method.runs {
        let mut command = Command::new(env::current_exe()?);
        let output = command.args(["--raw", case.key]).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err(format!("the row {} has failed", case.key).into());
        }
        let text = String::from_utf8(output.stdout)?;
        by_library.resize(text.lines().count(), Vec::new());
        for (costs, line) in zip(&mut by_library, text.lines()) {
            costs.extend(line.parse::<f64>());
        }
    }
    Ok(by_library.into_iter().map(median).collect())
}

/// One run of each chosen row, with a line for each library of its table.
pub fn print_raw(options: &Options) -> Result<()> {
    for case in options.filter.choose(cases::all())? {
        let has_it = |table: &&Table| table.cases.iter().any(|other| other.key == case.key);
        let libraries = TABLES.iter().find(has_it).map_or(&[][..], |table| table.libraries);
        for cost in measure(case, libraries, Method { runs: 1 })? {
            println!("{}", or_dash(cost.map(|cost| cost.to_string())));
        }
    }
    Ok(())
}
