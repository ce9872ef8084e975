//! Skirmish: bots fight over a flag in a level from a scene file, with no window.

#![forbid(unsafe_code)]
#![allow(clippy::type_complexity, reason = "a query's type is its declaration")]

pub mod actors;
pub mod assets;
pub mod collision;
pub mod combat;
pub mod dice;
#[cfg(feature = "editor")]
pub mod editor;
mod flag;
pub mod game;
pub mod level;
mod lineup;
pub mod map;
mod movement;
#[cfg(feature = "net")]
pub mod network;
pub mod play;
mod svg;
pub mod systems;
pub mod transforms;
mod watch;

/// Runs the example of the project's README.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
