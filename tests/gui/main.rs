//! The inspector and the sample game's editor, driven as a person would drive them.

mod building;
mod daily;
mod desk;
mod files;
mod inspector;
mod merging;
mod other_games;
mod overrides;
mod person;
mod playing;
mod prefabs;
mod problems;
mod project;
mod random;
mod recovery;
mod relations;
mod two_tabs;
mod typing;
mod values;
mod view;

use person::Person;
