//! Games and puzzles at the prompt: what is shown to a person, and what their words mean.

pub(crate) mod game;
pub(crate) mod picks;
pub(crate) mod quiz;
