//! The command line, with one module for each command.
//!
//! clap makes the help from the doc comments of the commands and their flags.

mod annotate;
mod best;
mod check;
mod count;
mod dry_run;
mod engine;
mod export;
mod games;
mod generate;
mod level;
mod manual;
mod mate;
mod minimax;
mod moves;
mod perft;
mod play;
mod puzzle;
mod query;
mod query_file;
mod repair;
mod serve;
mod solve;
mod stats;
mod trim;
mod verify;
mod walk;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::failure::{Result, STATUS_HELP};
use crate::output::Output;

/// A game-tree database: generate every position of a game, ply by ply, and query the result.
#[derive(Parser)]
#[command(name = "plytree", version, after_help = STATUS_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

impl Cli {
    /// Parses the program's arguments.
    pub(crate) fn from_arguments() -> std::result::Result<Cli, clap::Error> {
        // A negative number is reported as a bad value of its flag, and not as an unknown flag.
        let allow_negative = |arg: clap::Arg| {
            let takes_value = arg.get_action().takes_values();
            arg.allow_negative_numbers(takes_value)
        };
        let syntax = Cli::command().mut_subcommands(|command| command.mut_args(allow_negative));
        Cli::from_arg_matches(&syntax.try_get_matches()?)
    }

    pub(crate) fn run(self) -> Result {
        self.command.run(&mut Output::new(self.json))
    }
}

#[derive(clap::Subcommand)]
enum Command {
    /// Generate a game's tree into a folder, or resume or deepen the one that is there
    Generate(generate::GenerateOrEstimate),
    /// Show the levels of a stored tree
    Stats(stats::Stats),
    /// Look up a position in a stored tree
    Query(query::Query),
    /// Check a stored tree's pages, and its nodes against the rules
    Verify(verify::Verify),
    /// Find the damaged files of a stored tree, and make them again
    Repair(repair::Repair),
    /// Prove which nodes of a stored tree are won, lost or drawn, and store that
    Solve(solve::Solve),
    /// Count the paths to each node of a stored tree, and store that
    Count(count::Count),
    /// Put columns on a stored tree: from a table, from games, or by scoring its leaves
    Annotate(annotate::Annotate),
    /// Back a column of scores up a stored tree, which makes it an opening book
    Minimax(minimax::Minimax),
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
    fn run(self, output: &mut Output) -> Result {
        match self {
            Command::Generate(command) => command.run(output),
            Command::Stats(command) => command.run(output),
            Command::Query(command) => command.run(output),
            Command::Verify(command) => command.run(output),
            Command::Repair(command) => command.run(output),
            Command::Solve(command) => command.run(output),
            Command::Count(command) => command.run(output),
            Command::Annotate(command) => command.run(output),
            Command::Minimax(command) => command.run(output),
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
            Command::Completions(command) => command.run(Cli::command()),
            Command::Man(command) => command.run(Cli::command()),
        }
    }
}
