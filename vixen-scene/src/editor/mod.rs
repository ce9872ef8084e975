//! What an editor keeps and does, with no widget: the open level, the history, copies, prefabs, and
//! merging what other programs write.
//!
//! The world has the values. The document has what a world cannot say: the comments, the rows of
//! the instances, and which values are overrides. Saving syncs a copy of the document with the world.

mod applying;
mod clip;
mod clipboard;
mod copied_component;
mod extraction;
mod following;
mod history;
mod instances;
mod level;
mod merge;
mod moves;
mod override_list;
mod overrides;
mod placing;
mod recovery;
mod renames;
mod review;
mod rewriting;
mod saving;
mod session;
mod sight;
mod tree;
mod unmerging;
mod workspace;

pub use clipboard::Clipboard;
pub use following::{Conflicts, Standing};
pub use history::{History, Made, Step};
pub use instances::Prefab;
pub use level::OpenLevel;
pub use merge::{Choice, Conflict};
pub use moves::Move;
pub use override_list::Override;
pub use overrides::Inherited;
pub use placing::Placing;
pub use recovery::KeptWork;
pub use renames::NewIds;
pub use review::{Problem, Review};
pub use saving::{Consent, Saved, Unsaved};
pub use session::Session;
pub use tree::{everyone, label, tops};
pub use workspace::Workspace;

pub use crate::live::amendment::Holder;
pub use crate::live::deletion::doomed;
pub use crate::live::edit::{Position, WorldEdit};
pub use crate::live::resources::derived_resources;
pub use crate::project::{Breakage, Inventory};
#[cfg(feature = "record")]
pub use crate::record::timeline::{Place, Timeline};
