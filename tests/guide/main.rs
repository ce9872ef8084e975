//! The code of the guide, which quotes it by the anchors.

mod basics;
mod components;
mod features;
mod pages;
mod prefabs;
mod saves;
mod scenes;
