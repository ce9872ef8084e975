//! Twins of `String`, `Vec` and `Option` whose zero is empty.

mod list;
mod opt;
mod text;

pub use list::List;
pub use opt::Opt;
pub use text::Text;
