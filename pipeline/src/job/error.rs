//! Why a job or a query failed.
//!
//! Advice names a setting in backticks, as the libraries spell it. The command line shows its flag.

use std::path::Path;

use plytree_engine as engine;
use plytree_storage as storage;

use super::{MAX_DEPTH, Stop};

/// The result of a job or a query.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job or a query failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The job stopped early, and can be resumed.
    #[error("stopped: {0}")]
    Stopped(#[from] Stop),
    /// A tree with no depth of its own has reached [`MAX_DEPTH`].
    #[error(
        "the tree has not ended at depth {MAX_DEPTH}, the limit; under level dedup a game with cycles never ends"
    )]
    TooDeep,
    /// A row does not fit in memory. The level builder takes the general path, so no caller sees it.
    #[doc(hidden)]
    #[error("a row is too long to merge in memory")]
    RowTooLong,
    /// The rules refused or failed.
    #[error(transparent)]
    Engine(#[from] engine::Error),
    /// The tree's files refused or failed. [`Error::kind`] tells how.
    #[doc(hidden)]
    #[error(transparent)]
    Storage(#[from] storage::Error),
}

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Ask for something else.
    Input,
    /// Run the job again to go on.
    Stopped,
    /// Wait for the job that is writing the tree.
    Busy,
    /// [Repair](crate::repair()) the tree.
    Damaged,
    /// Mend the system, or the rules.
    Failed,
}

impl Error {
    pub(crate) fn no_level_yet(tree: &Path) -> Error {
        Error::Input(format!(
            "{} has no level yet; `plytree generate` goes on with it",
            tree.display()
        ))
    }

    /// A lack of room stops a job, and is no failure.
    pub(crate) fn stop_if_full(self) -> Error {
        match self {
            Error::Storage(cause) if cause.is_lack_of_room() => {
                Stop::NoRoom(cause.to_string()).into()
            }
            error => error,
        }
    }

    /// What a caller can do about it.
    pub fn kind(&self) -> ErrorKind {
        use storage::Error::{Busy, Damaged, Different, InTheWay, NoTree};
        match self {
            Error::Input(_)
            | Error::Engine(engine::Error::Input(_))
            | Error::Storage(NoTree(_) | Different { .. } | InTheWay(_)) => ErrorKind::Input,
            Error::Stopped(_) | Error::Engine(engine::Error::Cancelled) => ErrorKind::Stopped,
            Error::Storage(Busy(_)) => ErrorKind::Busy,
            Error::Storage(Damaged { .. }) => ErrorKind::Damaged,
            Error::TooDeep | Error::RowTooLong | Error::Engine(_) | Error::Storage(_) => {
                ErrorKind::Failed
            }
        }
    }
}
