//! `completions` and `man`: the syntax of every command, for shells and as man pages.

use std::path::PathBuf;

use clap::{Arg, Command};
use clap_complete::Shell;
use plytree_engine::games;

use crate::failure::{Failure, Result};
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, syntax: Command) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut with_hints(syntax), "plytree", &mut script);
        Output::new(false).print(&String::from_utf8_lossy(&script))
    }
}

/// Lists values to complete for the flags that have their own parsers, which clap cannot see into.
fn with_hints(command: Command) -> Command {
    let hint = |arg: Arg| match arg.get_long() {
        Some("game") => arg.value_parser(Vec::from_iter(games::LIST.iter().map(|game| game.name))),
        Some("dedup") => arg.value_parser(["global", "level"]),
        _ => arg,
    };
    command.mut_args(hint).mut_subcommands(with_hints)
}

#[derive(clap::Args)]
pub(crate) struct Man {
    /// The folder for the pages, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Man {
    pub(super) fn run(self, syntax: Command) -> Result {
        std::fs::create_dir_all(&self.out)
            .and_then(|()| clap_mangen::generate_to(syntax, &self.out))
            .map_err(|error| {
                Failure::failed(format!("cannot write to {}: {error}", self.out.display()))
            })
    }
}
