//! The language server, over its protocol.

mod client;
mod editing;
mod other_game;
mod prefixes;
mod session;
