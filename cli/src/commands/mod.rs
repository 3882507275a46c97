//! One module for each command.

mod best;
mod check;
mod engine;
mod export;
mod games;
mod generate;
mod level;
mod manual;
mod mate;
mod moves;
mod perft;
mod play;
mod puzzle;
mod query;
mod query_file;
mod serve;
mod solve;
mod stats;
mod trim;
mod verify;
mod walk;

pub(crate) use generate::Generate;
pub(crate) use query::find_from;
pub(crate) use solve::Proof;
pub(crate) use stats::Report as StatsReport;

use crate::failure::Result;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Generate a game's tree into a folder, or resume or deepen the one that is there
    Generate(Generate),
    /// Show the levels of a stored tree
    Stats(stats::Stats),
    /// Look up a position in a stored tree
    Query(query::Query),
    /// Check a stored tree's pages, and its nodes against the rules
    Verify(verify::Verify),
    /// Prove which nodes of a stored tree are won, lost or drawn, and store that
    Solve(solve::Solve),
    /// Drop a tree's unfinished work, and deeper levels on request
    Trim(trim::Trim),
    /// Write a tree's nodes and edges as Arrow or Parquet tables, or as a graph
    Export(export::Export),
    /// Explore a tree and play games, in a browser
    Serve(serve::Serve),
    /// List the built-in games, each with its first position and a move
    Games(games::Games),
    /// List the legal moves of a position
    Moves(moves::Moves),
    /// Count the move sequences of a given length
    Perft(perft::Perft),
    /// Search depth-first, with no tree on disk, and count why branches end
    Walk(walk::Walk),
    /// Choose a move, by alpha-beta or by Monte Carlo tree search
    Best(best::Best),
    /// Play a game in the terminal, between people, searches and outside engines
    Play(play::Play),
    /// Make chess puzzles, or pose them at the prompt
    Puzzle(puzzle::Puzzle),
    /// Be the engine of a board or a match runner: Hub for draughts, and UCI for chess
    Engine(engine::Engine),
    /// Test a game's rules for the usual mistakes
    Check(check::Check),
    /// Plan, run and commit the tasks of `generate` one by one, for a scheduler
    #[command(subcommand)]
    Level(level::Level),
    /// Print a script that completes these commands in a shell
    Completions(manual::Completions),
    /// Write the man pages
    Man(manual::Man),
}

impl Command {
    pub(crate) fn run(self, output: &mut Output) -> Result {
        match self {
            Command::Generate(command) => command.run(output),
            Command::Stats(command) => command.run(output),
            Command::Query(command) => command.run(output),
            Command::Verify(command) => command.run(output),
            Command::Solve(command) => command.run(output),
            Command::Trim(command) => command.run(output),
            Command::Export(command) => command.run(output),
            Command::Serve(command) => command.run(output),
            Command::Games(command) => command.run(output),
            Command::Moves(command) => command.run(output),
            Command::Perft(command) => command.run(output),
            Command::Walk(command) => command.run(output),
            Command::Best(command) => command.run(output),
            Command::Play(command) => command.run(output),
            Command::Puzzle(command) => command.run(output),
            Command::Engine(command) => command.run(output),
            Command::Level(command) => command.run(),
            Command::Check(command) => command.run(output),
            Command::Completions(command) => command.run(),
            Command::Man(command) => command.run(),
        }
    }
}
