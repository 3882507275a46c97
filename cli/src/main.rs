//! The `plytree` program.

mod advice;
mod commands;
mod failure;
mod job_file;
mod options;
mod output;
mod play;
mod process;
mod progress;
mod prompt;
mod protocol;
mod puzzles;
mod server;
mod stopped;
mod text_file;
mod thinker;
mod units;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::failure::Failure;
use crate::output::Output;

/// A game-tree database: generate every position of a game, ply by ply, and query the result.
#[derive(Parser)]
#[command(name = "plytree", version, after_help = failure::STATUS_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

fn main() -> ExitCode {
    process::fit_address_space();
    process::survive_file_size_limit();
    let result = match parse() {
        Ok(cli) => cli.command.run(&mut Output::new(cli.json)),
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error.exit()
        }
        Err(error) => Err(error.into()),
    };
    result.map_or_else(report, |()| ExitCode::SUCCESS)
}

/// A negative number is a bad value of its flag, and not an unknown flag.
fn parse() -> Result<Cli, clap::Error> {
    let allow = |arg: clap::Arg| {
        let takes_value = arg.get_action().takes_values();
        arg.allow_negative_numbers(takes_value)
    };
    Cli::from_arg_matches(
        &Cli::command().mut_subcommands(|command| command.mut_args(allow)).try_get_matches()?,
    )
}

fn report(failure: Failure) -> ExitCode {
    // The terminal may be gone, and then the status is all that is left to give.
    let _ = writeln!(std::io::stderr(), "plytree: {}", failure.message);
    ExitCode::from(failure.status as u8)
}
