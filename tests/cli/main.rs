//! The program, as a user runs it.

mod bad_input;
mod generate;
mod live;
mod query;
mod sandbox;
