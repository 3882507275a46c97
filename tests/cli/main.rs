//! The program, as a user runs it.

mod bad_input;
mod budgets;
mod counts;
mod damage;
mod export;
mod faults;
mod file_systems;
mod format;
mod games;
mod generate;
mod level;
mod live;
mod manual;
mod play;
mod plug_in;
mod puzzle;
mod query;
mod query_file;
mod readers;
mod repair;
mod resume;
mod sampling;
mod sandbox;
mod solve;
mod thin;
