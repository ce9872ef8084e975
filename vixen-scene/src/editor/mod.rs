//! What an editor keeps and does, with no widget: the open level, the history, copies, prefabs, and
//! merging what other programs write.
//!
//! The world has the values. The document has what a world cannot say: the rows of the instances,
//! and which values are overrides. Saving syncs a copy of the document with the world.

mod clip;
mod clipboard;
mod extraction;
mod fresh_ids;
mod history;
mod instances;
mod level;
mod merging;
mod overrides;
mod placing;
mod problems;
mod session;
mod tree;

pub use clipboard::Clipboard;
pub use history::{History, Made, Step};
pub use instances::Prefab;
pub use level::OpenLevel;
pub use merging::Merged;
pub use overrides::Inherited;
pub use placing::Placing;
pub use problems::Problem;
pub use session::Session;
pub use tree::{everyone, label, tops};

pub use crate::live::deletion::doomed;
pub use crate::live::edit::{Position, WorldEdit};
pub use crate::live::resources::derived_resources;
