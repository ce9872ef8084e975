//! Systems, their parameters, and schedules.

mod asking;
mod changes;
mod commands;
mod conditions;
mod conflicts;
mod events;
mod failures;
mod game_loop;
mod random;
mod running;
mod runs;
mod states;
mod structs;
mod threads;
mod time;
mod timings;
