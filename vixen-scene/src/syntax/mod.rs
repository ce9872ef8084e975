//! RON text as a tree with spans. Nothing else drives ron or scans text, and nothing here knows
//! what a component is.

pub(crate) mod cause;
pub(crate) mod encoding;
pub(crate) mod literal;
pub(crate) mod number;
mod parse;
pub(crate) mod pieces;
pub(crate) mod recovery;
mod scan;
#[cfg(feature = "lsp")]
pub(crate) mod sketch;
mod token;
mod tree;
pub(crate) mod trivia;

pub(crate) use parse::{Stream, parse};
pub(crate) use scan::scan;
pub(crate) use token::Form;
pub(crate) use tree::{Children, Node, Tree};
