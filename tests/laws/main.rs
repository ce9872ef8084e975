//! The laws that hold wherever features meet. Each is a property of random games, and all of them
//! draw on the one generator.
//!
//! `VIXEN_LAW_STEPS=100000` has each law play at least so many steps. `VIXEN_LAW_SEED` picks other
//! games: a number, or `fresh`.

mod editor;
mod facts;
mod folder;
mod generator;
mod runner;
mod view;

mod bytes;
mod edit;
mod judge;
mod merge;
mod migration;
mod project;
mod record;
mod replica;
mod rollback;
mod save;
mod threads;
