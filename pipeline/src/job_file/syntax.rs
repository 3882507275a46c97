//! A job file's keys and values, in TOML.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use plytree_engine::text::{self, Encoding, ReadOptions};
use plytree_storage::Dedup;
use serde::de::{self, Deserialize, Deserializer};
use toml::Spanned;

use super::error::SettingsError;
use super::quantity::{parse_count, parse_depth, parse_size, parse_threads, parse_time};
use crate::job::Depth;

const MAX_BYTES: usize = 1 << 20;

/// What a job file says. The texts that only a game can judge keep their spans, so that a later
/// error can name their lines.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Keys {
    pub(super) game: Option<Spanned<String>>,
    #[serde(deserialize_with = "path")]
    pub(super) rules: Option<PathBuf>,
    #[serde(deserialize_with = "depth")]
    pub(super) depth: Option<Depth>,
    #[serde(deserialize_with = "path")]
    pub(super) out: Option<PathBuf>,
    pub(super) position: Option<Spanned<String>>,
    pub(super) line: Option<Spanned<String>>,
    #[serde(deserialize_with = "path")]
    pub(super) roots: Option<PathBuf>,
    #[serde(deserialize_with = "path")]
    pub(super) within: Option<PathBuf>,
    #[serde(alias = "skip_bad")]
    pub(super) skip_bad: bool,
    #[serde(deserialize_with = "from_str")]
    pub(super) encoding: Option<Encoding>,
    #[serde(deserialize_with = "from_str")]
    pub(super) pieces: Option<u32>,
    pub(super) material: Option<Spanned<String>>,
    pub(super) symmetry: bool,
    #[serde(deserialize_with = "from_str")]
    pub(super) dedup: Option<Dedup>,
    #[serde(deserialize_with = "count")]
    pub(super) width: Option<u64>,
    #[serde(deserialize_with = "from_str")]
    pub(super) seed: Option<u64>,
    #[serde(alias = "max_time", deserialize_with = "time")]
    pub(super) max_time: Option<Duration>,
    #[serde(alias = "max_disk", deserialize_with = "size")]
    pub(super) max_disk: Option<u64>,
    #[serde(alias = "max_nodes", deserialize_with = "count")]
    pub(super) max_nodes: Option<u64>,
    #[serde(deserialize_with = "threads")]
    pub(super) threads: Option<usize>,
    #[serde(deserialize_with = "size")]
    pub(super) memory: Option<u64>,
    #[serde(deserialize_with = "path")]
    pub(super) scratch: Option<PathBuf>,
}

/// A job file's text.
pub(super) struct JobFile<'a> {
    path: &'a Path,
    text: String,
}

impl JobFile<'_> {
    pub(super) fn read<'a>(
        path: &'a Path,
        options: &ReadOptions,
    ) -> Result<JobFile<'a>, SettingsError> {
        // Text that is copied from a web page has no-break spaces, which TOML refuses.
        let text = text::read_file(path, MAX_BYTES, options)?.replace('\u{a0}', " ");
        Ok(JobFile { path, text })
    }

    /// Its keys, which must not contradict each other.
    pub(super) fn keys(&self) -> Result<Keys, SettingsError> {
        let keys: Keys = toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            SettingsError::input(error.message().trim()).at(self.place(offset))
        })?;
        if let (Some(game), Some(_)) = (&keys.game, &keys.rules) {
            let error = SettingsError::input("a job has `game` or `rules`, and not both");
            return Err(error.at(self.place(game.span().start)));
        }
        let has_position = keys.position.is_some() || keys.line.is_some();
        let starts =
            [has_position, keys.roots.is_some(), keys.pieces.is_some(), keys.material.is_some()];
        if starts.into_iter().filter(|&is_given| is_given).count() > 1 {
            let message =
                "a job starts from `position`, `roots`, `pieces` or `material`, and not from two";
            return Err(SettingsError::input(message).at(self.path.display()));
        }
        Ok(keys)
    }

    /// The path and line of a byte of the text.
    pub(super) fn place(&self, offset: usize) -> String {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}, line {line}", self.path.display())
    }
}

/// Defines the function by which serde reads each kind of value.
macro_rules! value_readers {
    ($($name:ident: $value:ty = $parse:expr;)*) => {$(
        fn $name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<$value>, D::Error> {
            read_value(deserializer, $parse)
        }
    )*};
}

value_readers! {
    count: u64 = parse_count;
    depth: Depth = parse_depth;
    path: PathBuf = parse_path;
    size: u64 = parse_size;
    threads: usize = parse_threads;
    time: Duration = parse_time;
}

fn from_str<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    read_value(deserializer, T::from_str)
}

/// Reads a value from its text, so that it means the same in quotes and as a bare number.
fn read_value<'de, D: Deserializer<'de>, T, E: Display>(
    deserializer: D,
    parse: fn(&str) -> Result<T, E>,
) -> Result<Option<T>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        other => {
            let found = other.type_str();
            return Err(de::Error::custom(format!("expected text or a number, not {found}")));
        }
    };
    parse(&text)
        .map(Some)
        .map_err(|cause| de::Error::custom(format!("bad value {text:?}: {cause}")))
}

/// Reads a path, and expands a leading `~` as a shell would.
fn parse_path(text: &str) -> Result<PathBuf, &'static str> {
    if text.is_empty() || text.contains(char::is_control) {
        return Err("a path is printable text; in double quotes, \\ begins an escape");
    }
    Ok(match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    })
}
