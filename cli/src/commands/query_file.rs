//! `query --file`: many positions, or whole games.

use std::fmt;
use std::path::Path;

use plytree_engine::pdn::{self, Replay};
use plytree_pipeline::Tree;
use serde::Serialize;
use serde_json::{Map, Value};

use super::query::{Answer, find_from};
use crate::failure::{Failure, Result};
use crate::output::{Output, SAMPLED};
use crate::text_file;

const MAX_BYTES: u64 = 256 << 20;

/// Answers every position or game of a file. A bad one is reported, and fails the command last.
pub(super) fn run(tree: &Tree, path: &Path, output: &mut Output) -> Result {
    let text = text_file::read(path, MAX_BYTES)?;
    let (mut total, mut bad, mut first_error) = (0, 0, None);
    let mut print = |entry: Entry| {
        total += 1;
        if let Entry::Bad { error, .. } = &entry {
            bad += 1;
            first_error.get_or_insert_with(|| error.clone());
        }
        output.print(&entry)
    };
    let is_pdn = pdn::is_pdn(&text, &**tree.rules());
    if is_pdn {
        (1..)
            .zip(pdn::read(&text))
            .try_for_each(|(number, record)| print(game(tree, number, &record)?))?;
    } else {
        text_file::entries(&text)
            .try_for_each(|(number, line)| print(position(tree, number, line)?))?;
    }
    if total == 0 {
        output.remark("The file holds no position and no game.")?;
    }
    if tree.is_sampled() {
        output.remark(SAMPLED)?;
    }
    let (name, what) = (path.display(), if is_pdn { "games" } else { "positions" });
    first_error.map_or(Ok(()), |error| {
        Err(Failure::input(format!(
            "{name}: {bad} of {total} {what} are bad; the first is {error}"
        )))
    })
}

fn position(tree: &Tree, input_line: usize, text: &str) -> Result<Entry> {
    Ok(match tree.rules().parse_position(text) {
        Ok(key) => Entry::Position {
            input_line,
            answer: Answer::new(tree, Some(&key), tree.find(&key)?.as_ref())?.into(),
        },
        Err(error) => {
            Entry::Bad { input_line, game: None, error: format!("line {input_line}: {error}") }
        }
    })
}

fn game(tree: &Tree, number: usize, record: &pdn::Entry) -> Result<Entry> {
    let Replay { start, plies, .. } = match record.replay(&**tree.rules()) {
        Ok(replay) => replay,
        Err(fault) => {
            return Ok(Entry::Bad {
                input_line: fault.line,
                game: Some(number),
                error: format!("game {number}, {fault}"),
            });
        }
    };
    let (mut origin, mut since, mut ids) = (tree.find(&start)?, 0, Vec::new());
    let start_id = origin.as_ref().map(|node| node.id);
    for ply in &plies {
        if let Some(key) = &ply.reset {
            (origin, since) = (tree.find(key)?, 0);
        }
        since += 1;
        ids.push(find_from(tree, origin.as_ref(), since, &ply.key)?.map(|node| node.id));
    }
    Ok(Entry::Game(Game {
        game: number,
        input_line: record.line(),
        tags: record.tags().map(|(name, value)| (name.into(), value.into())).collect(),
        plies: plies.len(),
        start_id,
        ids,
        sampled: tree.is_sampled(),
    }))
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry {
    Position {
        input_line: usize,
        #[serde(flatten)]
        answer: Box<Answer>,
    },
    Game(Game),
    Bad {
        #[serde(skip_serializing_if = "Option::is_none")]
        game: Option<usize>,
        input_line: usize,
        error: String,
    },
}

#[derive(Serialize)]
struct Game {
    game: usize,
    input_line: usize,
    tags: Map<String, Value>,
    plies: usize,
    start_id: Option<u64>,
    ids: Vec<Option<u64>>,
    sampled: bool,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Entry::Position { input_line, answer } => {
                writeln!(f, "line {input_line}: {}", answer.summary())
            }
            Entry::Game(game) => game.fmt(f),
            Entry::Bad { error, .. } => writeln!(f, "{error}"),
        }
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "game {}", self.game)?;
        let name = |side| self.tags.get(side)?.as_str().filter(|name| !name.is_empty());
        if let (Some(white), Some(black)) = (name("White"), name("Black")) {
            write!(f, " ({})", format!("{white} - {black}").replace(char::is_control, " "))?;
        }
        let ids =
            Vec::from_iter([self.start_id].into_iter().chain(self.ids.iter().copied()).enumerate());
        let stretches =
            ids.chunk_by(|a, b| a.1.is_some() == b.1.is_some()).filter_map(
                |stretch| match *stretch {
                    [(ply, Some(id))] => Some(format!("at ply {ply} (node {id})")),
                    [(first, _), .., (last, Some(id))] => {
                        Some(format!("from ply {first} to {last} (node {id})"))
                    }
                    _ => None,
                },
            );
        match Vec::from_iter(stretches).join(", ") {
            inside if inside.is_empty() => writeln!(f, ": {} plies, never in the tree", self.plies),
            inside => writeln!(f, ": {} plies, in the tree {inside}", self.plies),
        }
    }
}
