//! The `plytree` program: the face that the libraries show in a terminal and in a browser.
//!
//! Each of `commands` turns its flags into a call to a library, and prints the result through
//! `output`. `interactive` talks with a person, and `server` with the page in `cli/web`.

mod advice;
mod commands;
mod describe;
mod failure;
mod interactive;
mod options;
mod output;
mod process;
mod progress;
mod prompt;
mod search_options;
mod server;
mod stopped;
mod units;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;

use crate::commands::Cli;
use crate::failure::Failure;

fn main() -> ExitCode {
    process::fit_address_space();
    process::survive_file_size_limit();
    let result = match Cli::from_arguments() {
        Ok(cli) => cli.run(),
        // These are the help and the version, which clap prints in full.
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error.exit()
        }
        Err(error) => Err(error.into()),
    };
    result.map_or_else(report, |()| ExitCode::SUCCESS)
}

fn report(failure: Failure) -> ExitCode {
    // The terminal may be gone, and then the status is all that is left to give.
    let _ = writeln!(std::io::stderr(), "plytree: {}", failure.message);
    ExitCode::from(failure.status as u8)
}
