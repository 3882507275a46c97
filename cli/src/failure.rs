//! Why a command failed, as a message and an exit status.

use plytree_engine::text::LineError;
use plytree_pipeline::job_file::SettingsError;
use plytree_pipeline::{Error, ErrorKind};

use crate::advice;

pub(crate) const STATUS_HELP: &str = "\
Exit status:
  0  done
  1  failed: input or output, damage, or a failed check
  2  bad arguments or input
  3  stopped early; the same `generate`, `solve`, `repair` or `annotate --score` resumes it
  4  another job is writing this tree";

pub(crate) const REPAIR_ADVICE: &str =
    "\n`plytree repair DIR` makes the damaged parts of a tree again.";

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// An exit status other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Failed = 1,
    BadInput = 2,
    Stopped = 3,
    Busy = 4,
}

/// Why a command did not finish.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) status: Status,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn input(message: impl Into<String>) -> Failure {
        Failure { status: Status::BadInput, message: message.into() }
    }

    pub(crate) fn failed(message: impl Into<String>) -> Failure {
        Failure { status: Status::Failed, message: message.into() }
    }

    pub(crate) fn stopped(message: impl Into<String>) -> Failure {
        Failure { status: Status::Stopped, message: message.into() }
    }

    /// The failure of a check that found `problem`, and perhaps others.
    pub(crate) fn check_failed(problem: &str) -> Failure {
        Failure::failed(format!("the check failed: {problem}"))
    }

    pub(crate) fn no_game() -> Failure {
        Failure::input("this command needs --game or --rules")
    }

    /// Says where the fault lies.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Failure {
        Failure { message: format!("{place}: {}", self.message), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let (status, remedy) = match error.kind() {
            ErrorKind::Input => (Status::BadInput, ""),
            ErrorKind::Stopped => (Status::Stopped, ""),
            ErrorKind::Busy => (Status::Busy, ""),
            ErrorKind::Damaged => (Status::Failed, REPAIR_ADVICE),
            _ => (Status::Failed, ""),
        };
        Failure { status, message: advice::with_flags(&error.to_string()) + remedy }
    }
}

impl From<plytree_engine::Error> for Failure {
    fn from(error: plytree_engine::Error) -> Failure {
        Error::from(error).into()
    }
}

impl From<LineError> for Failure {
    fn from(error: LineError) -> Failure {
        let place = error.place();
        Failure::from(error.cause).at(place)
    }
}

impl From<SettingsError> for Failure {
    fn from(error: SettingsError) -> Failure {
        match error {
            SettingsError::Missing("game") => Failure::no_game(),
            SettingsError::Missing(name) => {
                Failure::input(format!("generate needs --{name}, or `{name}` in a job file"))
            }
            SettingsError::Invalid(error) => error.into(),
            SettingsError::At { place, error } => Failure::from(*error).at(place),
            error => Failure::input(error.to_string()),
        }
    }
}

impl From<clap::Error> for Failure {
    /// Two lines: the fault, and clap's tip or else where to read on.
    fn from(error: clap::Error) -> Failure {
        let text = error.render().to_string();
        let mut paragraphs =
            text.split("\n\n").map(|lines| lines.split_whitespace().collect::<Vec<_>>().join(" "));
        let fault = paragraphs.next().unwrap_or_default();
        let tip = paragraphs.find(|paragraph| paragraph.starts_with("tip:"));
        let tip = tip.as_deref().unwrap_or("For more, add --help.");
        Failure::input(format!("{}\n{tip}", fault.trim_start_matches("error: ")))
    }
}
