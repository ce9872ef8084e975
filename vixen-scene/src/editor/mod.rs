//! What an editor keeps and does, with no widget: the open level, changes to its world, their
//! history, copies, and merging what other programs write.

mod clip;
pub(crate) mod deletion;
mod history;
pub(crate) mod instances;
mod level;
mod merging;
mod overrides;
mod problems;
mod resources;
mod tree;
mod world_edit;

pub(crate) use clip::{Apart, Clip, FreshIds};
pub(crate) use history::{History, Made, Step};
pub(crate) use level::OpenLevel;
pub(crate) use overrides::{Inherited, Reverted};
pub(crate) use problems::Problem;
pub(crate) use resources::resources;
pub(crate) use tree::{everyone, tops};
pub(crate) use world_edit::{Position, Renamed, WorldEdit};
