//! What a system uses, and whether two systems can run side by side.

use std::any::TypeId;

use super::name::SystemName;
use crate::error::Error;
use crate::query::{Context, Footprint, TypeKey};
use crate::world::{StateType, Ticket, Topic};

/// What one parameter uses.
pub enum Claim {
    Query(Footprint),
    Resource {
        key: TypeKey,
        writes: bool,
        is_required: bool,
    },
    /// The values of an isotope or of a relation.
    Keyed {
        key: TypeKey,
        writes: bool,
    },
    Events {
        key: TypeKey,
        writes: bool,
    },
    /// Each system has one queue of its own.
    Commands,
    World,
}

/// What one of two claims writes and the other uses.
#[derive(Clone, Copy)]
pub(super) enum Contested {
    World,
    Type(&'static str),
}

impl Contested {
    fn name(self) -> &'static str {
        match self {
            Self::World => "World",
            Self::Type(name) => name,
        }
    }
}

impl Claim {
    fn clash(&self, other: &Self) -> Option<Contested> {
        match (self, other) {
            (Self::Query(first), Self::Query(second)) => first.clash(second).map(Contested::Type),
            (
                Self::Resource { key, writes, .. },
                Self::Resource { key: other, writes: too, .. },
            )
            | (Self::Keyed { key, writes }, Self::Keyed { key: other, writes: too })
            | (Self::Events { key, writes }, Self::Events { key: other, writes: too }) => {
                if key.id == other.id && (*writes || *too) {
                    Some(Contested::Type(key.name))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Each type that it borrows, and whether it writes it. Claims that clash share one.
    fn borrows(&self) -> Vec<(TypeId, bool)> {
        match *self {
            Self::Query(ref footprint) => footprint.borrows().collect(),
            Self::Resource { key, writes, .. }
            | Self::Keyed { key, writes }
            | Self::Events { key, writes } => vec![(key.id, writes)],
            Self::Commands => Vec::new(),
            Self::World => unreachable!("such a system shares no stage"),
        }
    }
}

/// The claims of one system, which never clash with each other.
pub struct Claims {
    pub(super) name: SystemName,
    all: Vec<Claim>,
    /// Whether it looks for changes, and so needs to know when it last ran.
    pub(super) is_timed: bool,
    /// The events that it sends or reads, with a ticket for each reader.
    pub(super) logs: Vec<(Topic, Option<Ticket>)>,
    /// What must hold for it to run. Each may use what the system claims.
    pub(super) checks: Vec<unsafe fn(Context<'_>) -> Result<(), Error>>,
    /// Those whose entered values it reads.
    pub(super) states: Vec<&'static StateType>,
}

impl Claims {
    pub(super) fn new(name: &'static str) -> Self {
        Self {
            name: SystemName::new(name),
            all: Vec::new(),
            is_timed: false,
            logs: Vec::new(),
            checks: Vec::new(),
            states: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, claim: Claim) {
        if matches!(claim, Claim::Commands) && self.takes_commands() {
            self.refuse("Commands", "take it once");
        }
        if let Some(contested) = self.all.iter().find_map(|earlier| earlier.clash(&claim)) {
            let name = contested.name();
            let advice = match claim {
                Claim::Query(_) => {
                    "merge the queries, or keep them apart with `With` and `Without`, \
                     which works only if neither has `IncludeDisabled`"
                }
                Claim::Events { .. } => {
                    "take one writer, or beside a reader send with `Commands::send`"
                }
                _ => "take it once",
            };
            self.refuse(name, advice);
        }
        self.all.push(claim);
    }

    pub(super) fn refuse(&self, name: &str, advice: &str) -> ! {
        panic!("the system `{}` borrows `{name}` twice, and writes it; {advice}", self.name)
    }

    pub(super) fn clash(&self, other: &Self) -> Option<Contested> {
        if self.is_exclusive() || other.is_exclusive() {
            return Some(Contested::World);
        }
        self.all.iter().find_map(|claim| other.all.iter().find_map(|other| claim.clash(other)))
    }

    pub(super) fn borrows(&self) -> impl Iterator<Item = (TypeId, bool)> {
        self.all.iter().flat_map(Claim::borrows)
    }

    /// The types whose additions it looks for.
    pub(super) fn additions(&self) -> impl Iterator<Item = TypeId> {
        let footprints = self.all.iter().filter_map(|claim| match claim {
            Claim::Query(footprint) => Some(footprint),
            _ => None,
        });
        footprints.flat_map(Footprint::additions)
    }

    pub(super) fn is_exclusive(&self) -> bool {
        matches!(self.all[..], [Claim::World])
    }

    pub(super) fn takes_a_resource(&self) -> bool {
        self.all.iter().any(|claim| matches!(claim, Claim::Resource { .. }))
    }

    pub(super) fn takes_commands(&self) -> bool {
        self.all.iter().any(|claim| matches!(claim, Claim::Commands))
    }

    pub(super) fn required_resources(&self) -> impl Iterator<Item = TypeKey> {
        self.all.iter().filter_map(|claim| match claim {
            Claim::Resource { key, is_required: true, .. } => Some(*key),
            _ => None,
        })
    }
}
