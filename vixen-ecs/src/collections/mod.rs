//! Twins of `String`, `Vec`, `Option` and `BTreeMap` whose zero is empty, and a holder for the
//! types of other crates.

#[cfg(feature = "serde")]
mod foreign;
mod list;
mod map;
mod opt;
#[cfg(feature = "serde")]
mod serde;
mod text;

#[cfg(feature = "serde")]
pub use foreign::Foreign;
pub use list::List;
pub use map::Map;
pub use opt::Opt;
pub use text::Text;
