use std::io;
use std::path::{Path, PathBuf};

/// The result of a call into the store.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong with a stored tree.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused a read or a write.
    #[error("cannot {action} {path}: {cause}")]
    Io {
        /// What was tried.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// A file is missing, or does not hold what was written to it.
    #[error("{path} is damaged: {cause}")]
    Damaged {
        /// The file, or the folder that holds it.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The folder holds no tree.
    #[error("there is no tree in {0}; `plytree generate` makes one")]
    NoTree(PathBuf),
    /// A later release wrote the file.
    #[error("{path} has format version {version}, which needs a newer plytree")]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its format version.
        version: u32,
    },
    /// A later release wrote the file, with an addition that cannot be passed over.
    #[error("{path} uses {feature:?}, which needs a newer plytree")]
    Needs {
        /// The file.
        path: PathBuf,
        /// The name of the addition.
        feature: String,
    },
    /// The folder holds a tree, but not the one that was asked for.
    #[error("{path} holds a different tree: {difference}; choose another folder")]
    Different {
        /// The folder.
        path: PathBuf,
        /// The first thing that differs.
        difference: String,
    },
    /// A file that plytree did not write has a name that a tree needs.
    #[error("{0} is in the way, and is no part of a tree; move it, or choose another folder")]
    InTheWay(PathBuf),
    /// A probe that may not read the disk needs a page that the cache lacks.
    #[error("the page is not in the cache")]
    NotCached,
    /// Another job is writing the tree.
    #[error("another job is writing {0}; wait for it, or stop it")]
    Busy(PathBuf),
    /// The column of this name went while a reader still needed it.
    #[error("a job has changed the column {0} since the tree was opened; open it again")]
    Replaced(String),
}

impl Error {
    /// Whether a full disk, a quota or a limit on file size refused a write.
    pub fn is_lack_of_room(&self) -> bool {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let Error::Io { cause, .. } = self else { return false };
        // A library may have wrapped the system's error in its own.
        let wrapped = cause.get_ref().map(|inner| inner as &dyn std::error::Error);
        let wrapped = std::iter::successors(wrapped, |error| error.source());
        let mut causes =
            wrapped.filter_map(|error| error.downcast_ref::<io::Error>()).chain([cause]);
        causes.any(|cause| matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge))
    }

    /// Damage to `path`.
    pub fn damaged(path: impl Into<PathBuf>, cause: impl ToString) -> Error {
        Error::Damaged { path: path.into(), cause: cause.to_string() }
    }
}

/// Adds to an I/O error what was tried, and on which file.
pub trait IoContext<T> {
    /// The error reads "cannot `action` `path`".
    fn context(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.into(), cause })
    }
}
