//! The code of the guide, which quotes it by the anchors.

mod basics;
mod components;
mod features;
mod game_loop;
mod inside;
mod pages;
mod prefabs;
mod projects;
mod relations;
mod replication;
mod saves;
mod scenes;
mod testing;
