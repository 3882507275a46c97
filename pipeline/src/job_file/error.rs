//! What can be wrong with a job's settings.

use std::fmt::Display;

use crate::job::Error;

/// Why [`Settings`](super::Settings) make no job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The setting of this name is needed, and was not given.
    #[error("a job needs `{0}`")]
    Missing(&'static str),
    /// A setting is wrong, or a file cannot be read.
    #[error(transparent)]
    Invalid(#[from] Error),
    /// An error that has a place.
    #[error("{place}: {error}")]
    At {
        /// Such as `job.toml, line 3`, or `ply 2 of the line`.
        place: String,
        /// What is wrong there.
        error: Box<SettingsError>,
    },
}

impl SettingsError {
    pub(super) fn input(message: impl Into<String>) -> SettingsError {
        Error::Input(message.into()).into()
    }

    pub(super) fn at(self, place: impl Display) -> SettingsError {
        SettingsError::At { place: place.to_string(), error: Box::new(self) }
    }
}

impl From<plytree_engine::Error> for SettingsError {
    fn from(error: plytree_engine::Error) -> SettingsError {
        Error::from(error).into()
    }
}

impl From<plytree_engine::text::LineError> for SettingsError {
    fn from(error: plytree_engine::text::LineError) -> SettingsError {
        let place = error.place();
        SettingsError::from(error.cause).at(place)
    }
}
