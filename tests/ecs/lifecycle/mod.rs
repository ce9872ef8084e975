//! Hooks: that every path fires them, in the stated order, whatever they do themselves.

mod depth;
mod events;
pub mod log;
mod nesting;
mod paths;
pub mod random;
