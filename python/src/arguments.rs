//! Reads single arguments. A quantity is a number, or the text that the command line takes for it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use plytree_engine::Steps;
use plytree_pipeline::job_file::{
    parse_count, parse_depths, parse_size, parse_threads, parse_time,
};
use pyo3::prelude::*;
use pyo3::types::{PyDelta, PyRange, PyRangeMethods, PyString};

use crate::error::{Failure, Result};

pub(crate) type Value<'py> = Bound<'py, PyAny>;

/// Reads the argument `name`, if it was given, and names it in any error.
pub(crate) fn read<'py, T>(
    name: &str,
    value: Option<&Value<'py>>,
    convert: impl FnOnce(&Value<'py>) -> Result<T>,
) -> Result<Option<T>> {
    let value = value.filter(|value| !value.is_none());
    value.map(|value| convert(value).map_err(|failure| failure.at(format!("`{name}`")))).transpose()
}

/// What PyO3 makes of it.
pub(crate) fn plain<'py, T: FromPyObjectOwned<'py>>(value: &Value<'py>) -> Result<T> {
    value.extract::<T>().map_err(|error| Failure::Raised(error.into()))
}

/// Its `str`.
pub(crate) fn text(value: &Value) -> Result<String> {
    Ok(value.str()?.to_str()?.into())
}

pub(crate) fn parsed<T: FromStr<Err: Display>>(value: &Value) -> Result<T> {
    text(value)?.parse().map_err(|cause: T::Err| Failure::input(cause.to_string()))
}

pub(crate) fn one_of<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Result<T> {
    let given = text(value)?;
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
    chosen.map(|&(_, choice)| choice).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|&(name, _)| name)).join(", ");
        Failure::input(format!("{given:?} is not one of {names}"))
    })
}

pub(crate) fn count(value: &Value) -> Result<u64> {
    Ok(parse_count(&text(value)?)?)
}

pub(crate) fn size(value: &Value) -> Result<u64> {
    Ok(parse_size(&text(value)?)?)
}

pub(crate) fn threads(value: &Value) -> Result<usize> {
    Ok(parse_threads(&text(value)?)?)
}

pub(crate) fn steps(capture_routes: bool) -> Steps {
    if capture_routes { Steps::CaptureRoutes } else { Steps::Moves }
}

/// A number is seconds.
pub(crate) fn time(value: &Value) -> Result<Duration> {
    if value.is_instance_of::<PyString>() {
        Ok(parse_time(&text(value)?)?)
    } else if value.is_instance_of::<PyDelta>() {
        plain(value)
    } else {
        Duration::try_from_secs_f64(plain(value)?)
            .map_err(|_| Failure::input(format!("{value} is no time")))
    }
}

/// A `range`, one depth, or a text such as `3..7`.
pub(crate) fn depths(value: &Value) -> Result<RangeInclusive<u32>> {
    let Ok(range) = value.cast::<PyRange>() else { return Ok(parse_depths(&text(value)?)?) };
    match (u32::try_from(range.start()?), u32::try_from(range.stop()?), range.step()?) {
        (Ok(start), Ok(stop), 1) if start < stop => Ok(start..=stop - 1),
        _ => Err(Failure::input(format!("{value} is not one or more depths in a row"))),
    }
}

/// A path, in which a leading `~` is the home folder, since no shell has seen it.
pub(crate) fn path(value: &Value) -> Result<PathBuf> {
    plain(&value.py().import("os.path")?.call_method1("expanduser", (value,))?)
}

pub(crate) fn is_path(value: &Value) -> Result<bool> {
    Ok(value.is_instance_of::<PyString>() || value.hasattr("__fspath__")?)
}

/// One path, or several.
pub(crate) fn paths(value: &Value) -> Result<Vec<PathBuf>> {
    if is_path(value)? {
        return Ok(vec![path(value)?]);
    }
    value.try_iter()?.map(|item| path(&item?)).collect()
}

/// The `str` of each item, or of the one thing that is no list.
fn texts(value: &Value) -> Result<Vec<String>> {
    match value.try_iter() {
        Ok(items) if !value.is_instance_of::<PyString>() => {
            items.map(|item| text(&item?)).collect()
        }
        _ => Ok(vec![text(value)?]),
    }
}

/// A move, a list of moves, or their texts in one.
pub(crate) fn line(value: &Value) -> Result<String> {
    Ok(texts(value)?.join(" "))
}

/// A list of names, or one text with commas between them.
pub(crate) fn names(value: &Value) -> Result<Vec<String>> {
    Ok(texts(value)?
        .iter()
        .flat_map(|names| names.split(','))
        .map(|name| name.trim().into())
        .collect())
}
