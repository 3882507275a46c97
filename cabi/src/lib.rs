//! `libplytree`: converts types and errors for C, and holds no logic.
//!
//! The comments of public items are those of `plytree.h`, whose first lines state what every
//! function asks of its caller. Each `SAFETY` comment here relies on those conventions.

#![expect(clippy::missing_safety_doc, reason = "the header states the conventions once")]

pub mod annotate;
pub mod check;
pub mod columns;
pub mod count;
pub mod expansion;
pub mod export;
pub mod forecast;
pub mod game;
pub mod games_file;
pub mod generate;
#[cfg(test)]
mod header;
pub mod maintain;
pub mod minimax;
pub mod moves;
pub mod node;
mod pointers;
pub mod position;
pub mod probe;
pub mod search;
pub mod solve;
pub mod stats;
pub mod status;
pub mod tree;
