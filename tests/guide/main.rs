//! The code of the guide, which includes it by the anchors.

mod basics;
mod components;
mod features;
mod scenes;
