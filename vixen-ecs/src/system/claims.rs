//! What a system uses, and whether two systems can run side by side.

use crate::query::{Footprint, TypeKey};

/// What one parameter uses.
pub enum Claim {
    Query(Footprint),
    Resource {
        key: TypeKey,
        writes: bool,
        is_required: bool,
    },
    Isotope {
        key: TypeKey,
        writes: bool,
    },
    /// Systems take turns with the one queue, so that handles and commands keep their order.
    Commands,
    World,
}

impl Claim {
    /// The name of something that one of them writes and the other uses.
    fn clash(&self, other: &Self) -> Option<&'static str> {
        match (self, other) {
            (Self::Commands, Self::Commands) => Some("Commands"),
            (Self::Query(first), Self::Query(second)) => first.clash(second),
            (
                Self::Resource { key, writes, .. },
                Self::Resource { key: other, writes: too, .. },
            )
            | (Self::Isotope { key, writes }, Self::Isotope { key: other, writes: too }) => {
                (key.id == other.id && (*writes || *too)).then_some(key.name)
            }
            _ => None,
        }
    }
}

/// The claims of one system, which never clash with each other.
pub struct Claims {
    pub(super) name: &'static str,
    all: Vec<Claim>,
    /// Whether it looks for changes, and so needs to know when it last ran.
    pub(super) is_timed: bool,
}

impl Claims {
    pub(super) fn new(name: &'static str) -> Self {
        Self { name, all: Vec::new(), is_timed: false }
    }

    pub(super) fn add(&mut self, claim: Claim) {
        if let Some(name) = self.all.iter().find_map(|earlier| earlier.clash(&claim)) {
            let advice = match claim {
                Claim::Query(_) => {
                    "merge the queries, or keep them apart with `With` and `Without`, \
                     which works only if neither has `IncludeDisabled`"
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

    pub(super) fn clash(&self, other: &Self) -> Option<&'static str> {
        if self.is_exclusive() || other.is_exclusive() {
            return Some("World");
        }
        self.all.iter().find_map(|claim| other.all.iter().find_map(|other| claim.clash(other)))
    }

    pub(super) fn is_exclusive(&self) -> bool {
        matches!(self.all[..], [Claim::World])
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
