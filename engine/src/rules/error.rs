//! The engine's one error type, and the wording that its messages share.

/// The result of a call into the engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong in the engine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller's text or setting is wrong: a position, a move, a game's name, a depth.
    #[error("{0}")]
    Input(String),
    /// The rules themselves failed.
    #[error("the rules failed: {0}")]
    Rules(String),
    /// A tree would outgrow its memory limit, or what the system grants.
    #[error("level {depth} of the tree does not fit in {limit} bytes of memory")]
    OutOfMemory {
        /// The first level that does not fit.
        depth: u32,
        /// The limit.
        limit: u64,
    },
    /// The system refused a resource, such as a thread.
    #[error("{0}")]
    Resource(String),
    /// The caller set the flag that cancels the work.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn position(text: &str, cause: impl AsRef<str>) -> Error {
        Error::Input(format!("bad position {}: {}", quoted(text), cause.as_ref()))
    }

    /// The rules read `text` as a legal move, but did not list that move.
    pub(crate) fn unlisted_move(text: &str) -> Error {
        Error::Rules(format!("{text} is read as a move, but is not among the moves"))
    }

    pub(crate) fn bad_move(text: &str, cause: impl AsRef<str>) -> Error {
        Error::Input(format!("bad move {}: {}", quoted(text), cause.as_ref()))
    }
}

/// A user's text as a message shows it: escaped, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
