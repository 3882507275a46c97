//! Job files: the flags of `generate`, in TOML.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use plytree_pipeline::Dedup;
use serde::Deserialize;
use toml::Spanned;

use crate::commands::Generate;
use crate::failure::{Failure, Result};
use crate::text_file;
use crate::units::{Count, Depth, Size, Threads, Time, like_flag};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct JobFile {
    game: Option<Spanned<String>>,
    #[serde(deserialize_with = "like_flag")]
    rules: Option<FileName>,
    #[serde(deserialize_with = "like_flag")]
    depth: Option<Depth>,
    #[serde(deserialize_with = "like_flag")]
    out: Option<FileName>,
    position: Option<Spanned<String>>,
    line: Option<Spanned<String>>,
    #[serde(deserialize_with = "like_flag")]
    roots: Option<FileName>,
    #[serde(deserialize_with = "like_flag")]
    pieces: Option<u32>,
    #[serde(deserialize_with = "like_flag")]
    dedup: Option<Dedup>,
    #[serde(deserialize_with = "like_flag")]
    width: Option<Count>,
    #[serde(deserialize_with = "like_flag")]
    seed: Option<u64>,
    #[serde(alias = "max_time", deserialize_with = "like_flag")]
    max_time: Option<Time>,
    #[serde(alias = "max_disk", deserialize_with = "like_flag")]
    max_disk: Option<Size>,
    #[serde(alias = "max_nodes", deserialize_with = "like_flag")]
    max_nodes: Option<Count>,
    #[serde(deserialize_with = "like_flag")]
    threads: Option<Threads>,
    #[serde(deserialize_with = "like_flag")]
    memory: Option<Size>,
    #[serde(deserialize_with = "like_flag")]
    scratch: Option<FileName>,
}

/// Where a job file gave the settings that only the game can judge.
#[derive(Default)]
pub(crate) struct Places {
    pub(crate) game: Option<String>,
    pub(crate) position: Option<String>,
    pub(crate) line: Option<String>,
}

/// Gives each flag that was not typed the value that the file at `path` has for it.
pub(crate) fn fill_in(flags: &mut Generate, path: &Path) -> Result<Places> {
    // Text copied from a web page has spaces that do not break.
    let text = text_file::read(path, MAX_BYTES)?.replace('\u{a0}', " ");
    let place = |offset: usize| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}, line {line}", path.display())
    };
    let mut file: JobFile = toml::from_str(&text).map_err(|error| {
        Failure::input(error.message().trim()).at(place(error.span().map_or(0, |span| span.start)))
    })?;
    if let (Some(game), Some(_)) = (&file.game, &file.rules) {
        return Err(Failure::input("a job has `game` or `rules`, and not both")
            .at(place(game.span().start)));
    }
    // Either flag overrides both.
    if flags.game.game.is_some() || flags.game.rules.is_some() {
        (file.game, file.rules) = (None, None);
    }
    let starts = [
        file.position.is_some() || file.line.is_some(),
        file.roots.is_some(),
        file.pieces.is_some(),
    ];
    if starts.iter().filter(|&&is_given| is_given).count() > 1 {
        return Err(Failure::input(
            "a job starts from `position`, `roots` or `pieces`, and not from two",
        )
        .at(path.display()));
    }
    if flags.roots.is_some() || flags.pieces.is_some() {
        (file.position, file.line) = (None, None);
    } else if flags.start.position.is_none() && flags.start.line.is_none() {
        (flags.roots, flags.pieces) = (file.roots.map(|name| name.0), file.pieces);
    }
    fill(&mut flags.game.rules, file.rules.map(|name| name.0));
    fill(&mut flags.depth, file.depth);
    fill(&mut flags.out, file.out.map(|name| name.0));
    fill(&mut flags.dedup, file.dedup);
    fill(&mut flags.width, file.width);
    fill(&mut flags.seed, file.seed);
    fill(&mut flags.max_time, file.max_time);
    fill(&mut flags.max_disk, file.max_disk);
    fill(&mut flags.max_nodes, file.max_nodes);
    fill(&mut flags.resources.threads, file.threads);
    fill(&mut flags.resources.memory, file.memory);
    fill(&mut flags.resources.scratch, file.scratch.map(|name| name.0));
    let fill_text = |flag: &mut Option<String>, value: Option<Spanned<String>>| {
        let value = value.filter(|_| flag.is_none())?;
        *flag = Some(value.get_ref().clone());
        Some(place(value.span().start))
    };
    Ok(Places {
        game: fill_text(&mut flags.game.game, file.game),
        position: fill_text(&mut flags.start.position, file.position),
        line: fill_text(&mut flags.start.line, file.line),
    })
}

fn fill<T>(flag: &mut Option<T>, value: Option<T>) {
    *flag = flag.take().or(value);
}

/// A file or folder, with a leading `~` expanded as a shell would.
struct FileName(PathBuf);

impl FromStr for FileName {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<FileName, Self::Err> {
        if name.is_empty() || name.contains(char::is_control) {
            return Err("a path is printable text; in double quotes, \\ begins an escape");
        }
        Ok(FileName(match (Path::new(name).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => name.into(),
        }))
    }
}
