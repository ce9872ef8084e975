//! Save games: scenes of a whole world, which come back as that world and under no new root.
//!
//! What a save has beyond a level stands among its resources, where references, migrations and
//! both formats reach it with no case of their own: its [`Record`], and a list for each type of
//! event that is unread.

mod adopt;
mod capture;
pub(super) mod ids;
pub(super) mod order;
mod spawn;

use std::any::Any;

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::{Descriptor, Places, Registration, Role, Stored, submit};
use vixen_ecs::{List, Map, Reflect, Text};

use super::resources::info_of;
use crate::contents::Contents;

/// What a save game says of itself.
#[derive(Clone, Zeroable, Reflect)]
#[vixen(name = "VixenSave")]
struct Record {
    /// The derived resources that the saving program knew, and its world did not have.
    absent: List<Text>,
    /// That of the save itself. If an edit has changed it, no position can be trusted.
    layout: u64,
    levels: List<SavedLevel>,
    /// The positions of the entities that got an id which another had, in the order in which they got it.
    namesakes: List<u32>,
    /// By the name of the event.
    events: Map<Text, Places>,
}

/// The entities that one level gave.
#[derive(Clone, Zeroable, Reflect)]
struct SavedLevel {
    layout: u64,
    /// Runs of entities: the position of the first in the save, that in the level, and how many.
    rows: List<(u32, u32, u32)>,
}

impl Stored for Record {
    const DESCRIPTOR: Descriptor<Self> = Descriptor::built_in("VixenSave", Role::Table);
}

submit!("Record"; Registration::save_entry::<Record>(&[]));

impl Record {
    /// `None` if an edit has taken it out.
    fn of(save: &Contents) -> Option<&Self> {
        let mut values = save.resources().batch.columns.iter().map(|column| column.values.get(0));
        values.find_map(|value| (value as &dyn Any).downcast_ref())
    }
}

/// A save game of version 2 is not one in this sense. It is spawned as a level is.
pub(crate) fn is_save(contents: &Contents) -> bool {
    has_save_entries(contents.resources())
}

pub(crate) fn has_save_entries(resources: &Contents) -> bool {
    resources.batch.columns.iter().any(|column| info_of(column.ty()).is_save_entry())
}
