//! The inspector and the sample game's editor, driven as a person would drive them.

mod building;
mod desk;
mod files;
mod inspector;
mod person;
mod prefabs;
mod problems;
mod random;
mod relations;
mod typing;
mod values;
mod view;

use person::Person;
