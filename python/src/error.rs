//! Why a call failed, and the exception that says so.

use plytree_engine as engine;
use plytree_pipeline::job_file::SettingsError;
use plytree_pipeline::{self as pipeline, ErrorKind};
use pyo3::prelude::*;

pyo3::import_exception!(plytree._errors, Error);
pyo3::import_exception!(plytree._errors, InputError);
pyo3::import_exception!(plytree._errors, StoppedError);
pyo3::import_exception!(plytree._errors, BusyError);
pyo3::import_exception!(plytree._errors, DamagedError);
pyo3::import_exception!(plytree._errors, RulesError);

/// The advice that the libraries end a message with, where Python spells it otherwise.
const ADVICE: [(&str, &str); 2] =
    [("`level_dedup`", "`dedup=\"level\"`"), ("as with `rules`", "as `game`")];

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// An exception that can be made, and read, on a thread that does not hold the GIL.
pub(crate) enum Failure {
    Library { class: fn(String) -> PyErr, message: String },
    Raised(PyErr),
}

impl Failure {
    pub(crate) fn input(message: impl Into<String>) -> Failure {
        Failure::Library { class: InputError::new_err, message: message.into() }
    }

    pub(crate) fn internal(cause: &str) -> Failure {
        Failure::Library { class: Error::new_err, message: format!("internal error: {cause}") }
    }

    /// Says where the fault lies.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Failure {
        match self {
            Failure::Library { class, message } => {
                Failure::Library { class, message: format!("{place}: {message}") }
            }
            Failure::Raised(error) => {
                // The exception matters more than the note.
                let _ = Python::attach(|py| error.add_note(py, format!("in {place}")));
                Failure::Raised(error)
            }
        }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> PyErr {
        match failure {
            Failure::Library { class, message } => class(message),
            Failure::Raised(error) => error,
        }
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Failure {
        Failure::Raised(error)
    }
}

impl From<pipeline::Error> for Failure {
    fn from(error: pipeline::Error) -> Failure {
        let class: fn(String) -> PyErr = match (&error, error.kind()) {
            (pipeline::Error::Engine(engine::Error::Rules(_)), _) => RulesError::new_err,
            (_, ErrorKind::Input) => InputError::new_err,
            (_, ErrorKind::Stopped) => StoppedError::new_err,
            (_, ErrorKind::Busy) => BusyError::new_err,
            (_, ErrorKind::Damaged) => DamagedError::new_err,
            _ => Error::new_err,
        };
        let message = error.to_string();
        let respelled = ADVICE
            .iter()
            .find_map(|(advice, own)| Some(message.strip_suffix(advice)?.to_owned() + own));
        Failure::Library { class, message: respelled.unwrap_or(message) }
    }
}

impl From<engine::Error> for Failure {
    fn from(error: engine::Error) -> Failure {
        pipeline::Error::from(error).into()
    }
}

impl From<engine::text::LineError> for Failure {
    fn from(error: engine::text::LineError) -> Failure {
        let place = error.place();
        Failure::from(error.cause).at(place)
    }
}

impl From<SettingsError> for Failure {
    fn from(error: SettingsError) -> Failure {
        match error {
            SettingsError::Invalid(error) => error.into(),
            SettingsError::At { place, error } => Failure::from(*error).at(place),
            error => Failure::input(error.to_string()),
        }
    }
}

impl From<arrow_schema::ArrowError> for Failure {
    fn from(error: arrow_schema::ArrowError) -> Failure {
        Failure::input(format!("cannot read the table: {error}"))
    }
}
