//! One row of the table: every library's cost, and Vixen's lead.

use peers::Sample;

use crate::cases::{Case, Target};
use crate::markdown::{self, figure, or_dash, times};
use crate::rounds::race;
use crate::{Result, vixen};

pub const LEGEND: &str = "\
Figures are nanoseconds per entity, the least of interleaved rounds. A ratio is the peer's figure
over Vixen's, so above 1x Vixen is ahead. The floor is hand-written `Vec`s. A dash means that the
library has no such feature; of the peers' scene formats, only bevy's and hecs's are measured.";

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    Vixen,
    Hecs,
    Bevy,
    Shipyard,
    Flecs,
    Floor,
}

impl Library {
    pub const PEERS: [Self; 4] = [Self::Hecs, Self::Bevy, Self::Shipyard, Self::Flecs];
    const ALL: [Self; 6] =
        [Self::Vixen, Self::Hecs, Self::Bevy, Self::Shipyard, Self::Flecs, Self::Floor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vixen => "Vixen",
            Self::Hecs => "hecs",
            Self::Bevy => "bevy_ecs",
            Self::Shipyard => "shipyard",
            Self::Flecs => "flecs_ecs",
            Self::Floor => "Floor",
        }
    }

    fn run(self, case: &Case) -> Vec<Sample> {
        match self {
            Self::Vixen => vec![vixen::run(case.workload, vixen_ecs::World::new())],
            Self::Hecs => peers::hecs::run(case.workload_of_peers),
            Self::Bevy => peers::bevy::run(case.workload_of_peers),
            Self::Shipyard => peers::shipyard::run(case.workload_of_peers),
            Self::Flecs => peers::flecs::run(case.workload_of_peers),
            Self::Floor => peers::floor::run(case.workload_of_peers),
        }
    }
}

/// A peer's cost over Vixen's.
#[derive(Clone, Copy)]
pub struct Lead {
    pub peer: Library,
    pub ratio: f64,
}

impl Lead {
    pub fn describe(self) -> String {
        format!("{} {}", times(self.ratio), self.peer.name())
    }
}

pub struct Comparison {
    pub case: &'static Case,
    /// For each entity, in the order of the libraries.
    costs: [Option<f64>; Library::ALL.len()],
}

impl Comparison {
    pub fn measure(case: &'static Case) -> Result<Self> {
        let names = Library::ALL.map(Library::name);
        let totals = race(case.name, names, |library| Library::ALL[library].run(case))?;
        let size = case.workload.size() as f64;
        Ok(Self { case, costs: totals.map(|total| Some(total? / size)) })
    }

    fn cost_of_vixen(&self) -> f64 {
        self.costs[Library::Vixen as usize].expect("Vixen runs every workload")
    }

    /// Over the fastest of `peers`, if any was measured.
    pub fn lead_over(&self, peers: &[Library]) -> Option<Lead> {
        let lead = |&peer: &Library| {
            Some(Lead { peer, ratio: self.costs[peer as usize]? / self.cost_of_vixen() })
        };
        peers.iter().filter_map(lead).min_by(|a, b| a.ratio.total_cmp(&b.ratio))
    }

    fn meets(&self, target: &Target) -> Option<bool> {
        Some(match *target {
            Target::Lead(peers, ratio) => self.lead_over(peers)?.ratio >= ratio,
            // To the tenth that is printed: below that lie a world's few fixed allocations.
            Target::AtMost(cost) => (self.cost_of_vixen() * 10.0).round() / 10.0 <= cost,
        })
    }

    pub fn print_header() {
        let verdicts = ["To named peer", "Target", "To fastest peer", "Met"];
        let columns = Library::ALL.map(Library::name).into_iter().chain(verdicts);
        markdown::print_header("Workload", columns.map(String::from));
    }

    pub fn print(&self) {
        let costs = self.costs.map(|cost| or_dash(cost.map(figure)));
        let named = self.each_target(|target| match *target {
            Target::Lead(peers, _) => self.lead_over(peers).map(Lead::describe),
            Target::AtMost(_) => None,
        });
        let targets = self.each_target(|target| match target {
            Target::Lead(_, ratio) => Some(format!("{ratio}x")),
            Target::AtMost(cost) => Some(format!("at most {cost}")),
        });
        let fastest = or_dash(self.lead_over(&Library::PEERS).map(Lead::describe));
        let met = self.each_target(|t| Some(if self.meets(t)? { "yes" } else { "**no**" }.into()));
        markdown::print_row(
            self.case.name,
            costs.into_iter().chain([named, targets, fastest, met]),
        );
    }

    fn each_target(&self, describe: impl Fn(&Target) -> Option<String>) -> String {
        match self.case.targets {
            [] => or_dash(None),
            targets => Vec::from_iter(targets.iter().map(describe).map(or_dash)).join("; "),
        }
    }
}
