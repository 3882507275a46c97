//! The programs that a section can time.

use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::figure::Figure;

#[derive(Clone, Copy, PartialEq)]
enum Program {
    Plytree,
    C(&'static str),
    Script,
    Baseline,
    Peer,
}

/// A program with its arguments. The constructors split those at spaces.
pub(crate) struct Subject {
    program: Program,
    args: Vec<String>,
    /// The seconds after which each build's job is stopped.
    pub(crate) time_limit: Figure,
    is_today_only: bool,
}

/// The `plytree` program.
pub(crate) fn plytree(args: &str) -> Subject {
    Subject::new(Program::Plytree, args).arg("--json")
}

/// A C program that `prepare.sh` has linked with the C library.
pub(crate) fn c_program(name: &'static str, args: &str) -> Subject {
    Subject::new(Program::C(name), args)
}

/// A Python script beside this crate, which drives the program that `$PLYTREE` names.
pub(crate) fn script(args: &str) -> Subject {
    Subject::new(Program::Script, args)
}

/// One of the searches in [`crate::baselines`].
pub(crate) fn baseline(args: &str) -> Subject {
    Subject::new(Program::Baseline, args)
}

/// A Python script beside this crate, which times another project.
pub(crate) fn peer(args: &str) -> Subject {
    Subject::new(Program::Peer, args)
}

impl Subject {
    fn new(program: Program, args: &str) -> Subject {
        let args = args.split_whitespace().map(String::from).collect();
        Subject { program, args, time_limit: Figure::default(), is_today_only: false }
    }

    /// Adds one argument, which may hold spaces.
    pub(crate) fn arg(mut self, arg: &str) -> Subject {
        self.args.push(arg.into());
        self
    }

    /// Gives a job `--max-time`. A faster build needs a shorter time to stop at the same place.
    pub(crate) fn stopped_after(self, seconds: Figure) -> Subject {
        Subject { time_limit: seconds, ..self }
    }

    /// Leaves out the earlier commit, which lacks the feature or would take too long.
    pub(crate) fn today_only(self) -> Subject {
        Subject { is_today_only: true, ..self }
    }

    pub(crate) fn runs_earlier(&self) -> bool {
        !self.is_today_only && !self.is_outside()
    }

    /// Whether it is an outside baseline, which is the same for every build of plytree.
    pub(crate) fn is_outside(&self) -> bool {
        matches!(self.program, Program::Baseline | Program::Peer)
    }

    pub(crate) fn label(&self) -> String {
        self.args.join(" ")
    }

    /// The command that runs it with the programs in the folder `build`.
    pub(crate) fn command(&self, build: &Path, python: &Path) -> Result<Command> {
        let mut command = Command::new(match self.program {
            Program::Plytree => build.join("plytree"),
            Program::C(name) => build.join(name),
            Program::Script | Program::Peer => python.into(),
            Program::Baseline => std::env::current_exe()?,
        });
        match self.program {
            Program::Plytree => &mut command,
            // Cargo points this at today's library, which would displace an earlier build's own.
            Program::C(_) => command.env_remove("LD_LIBRARY_PATH"),
            Program::Script | Program::Peer => command
                .arg("-m")
                .env("PYTHONPATH", env!("CARGO_MANIFEST_DIR"))
                .env("PLYTREE", build.join("plytree")),
            Program::Baseline => command.arg("baseline"),
        }
        .args(&self.args);
        Ok(command)
    }
}
