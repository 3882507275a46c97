//! Job files: the flags of `generate`, in TOML.

use std::path::{Path, PathBuf};

use plytree_pipeline::Dedup;
use serde::Deserialize;

use crate::commands::Generate;
use crate::failure::{Failure, Result};
use crate::text_file;
use crate::units::{Depth, Size, like_flag};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct JobFile {
    game: Option<String>,
    #[serde(deserialize_with = "like_flag")]
    depth: Option<Depth>,
    out: Option<PathBuf>,
    position: Option<String>,
    line: Option<String>,
    #[serde(deserialize_with = "like_flag")]
    dedup: Option<Dedup>,
    #[serde(deserialize_with = "like_flag")]
    threads: Option<usize>,
    #[serde(deserialize_with = "like_flag")]
    memory: Option<Size>,
    scratch: Option<PathBuf>,
}

/// Gives each flag that was not typed the value that the file at `path` has for it.
pub(crate) fn fill_in(flags: &mut Generate, path: &Path) -> Result {
    let text = text_file::read(path, MAX_BYTES)?;
    let file: JobFile = toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let place = format!("{}, line {}", path.display(), before.matches('\n').count() + 1);
        Failure::input(error.message().trim()).at(place)
    })?;
    let folder =
        |folder: Option<PathBuf>| folder.map(|folder| as_a_shell_would(folder, path)).transpose();
    fill(&mut flags.game, file.game);
    fill(&mut flags.depth, file.depth);
    fill(&mut flags.out, folder(file.out)?);
    fill(&mut flags.start.position, file.position);
    fill(&mut flags.start.line, file.line);
    fill(&mut flags.dedup, file.dedup);
    fill(&mut flags.resources.threads, file.threads);
    fill(&mut flags.resources.memory, file.memory);
    fill(&mut flags.resources.scratch, folder(file.scratch)?);
    Ok(())
}

fn fill<T>(flag: &mut Option<T>, value: Option<T>) {
    *flag = flag.take().or(value);
}

/// Checks a folder's name in the job file at `path`, and expands a leading `~`.
fn as_a_shell_would(folder: PathBuf, path: &Path) -> Result<PathBuf> {
    let name = folder.to_string_lossy();
    if name.is_empty() || name.contains(char::REPLACEMENT_CHARACTER) {
        let cause = format!("{name:?} is no name for a folder; it must be UTF-8 and not empty");
        return Err(Failure::input(cause).at(path.display()));
    }
    Ok(match (folder.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder,
    })
}
