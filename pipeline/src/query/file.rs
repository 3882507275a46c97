//! Answers for a file of positions or of games.

use plytree_engine::pdn::Replay;
use plytree_engine::text::{Item, Reader};
use serde::{Serialize, Serializer};

use super::answer::Answer;
use super::origin::Origin;
use crate::job::Result;
use crate::tree::Tree;

/// The answer for one position or game of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum FileAnswer {
    /// A position.
    #[non_exhaustive]
    Position {
        /// Its line in the file, from 1.
        input_line: usize,
        /// What the tree knows of it.
        #[serde(flatten)]
        answer: Box<Answer>,
    },
    /// A game.
    Game(GameAnswer),
    /// A position or a game that could not be read.
    #[non_exhaustive]
    Bad {
        /// If it is a game, its number in the file, from 1.
        #[serde(skip_serializing_if = "Option::is_none")]
        game: Option<usize>,
        /// The line of the fault, from 1.
        input_line: usize,
        /// What is wrong, and where.
        error: String,
    },
}

/// Which positions of a game a tree has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GameAnswer {
    /// The game's number in the file, from 1.
    pub game: usize,
    /// The line that it starts on, from 1.
    pub input_line: usize,
    /// Its tags' names and values, in order. They are serialised as a map.
    #[serde(serialize_with = "as_map")]
    pub tags: Vec<(String, String)>,
    /// How many moves it has, of both sides.
    pub plies: usize,
    /// How it ended, as the file writes that, if it is known.
    pub result: Option<String>,
    /// `first` or `second`, by who starts the game, unless it was drawn or its result is not known.
    pub winner: Option<&'static str>,
    /// The node of its first position.
    pub start_id: Option<u64>,
    /// The node after each move.
    pub ids: Vec<Option<u64>>,
    /// Whether the tree dropped positions, and so may lack any of these.
    pub sampled: bool,
}

/// Answers each position or game of a `file` in turn, which is read by the tree's rules. One that
/// cannot be read is answered with [`FileAnswer::Bad`], so an error means that the file, the tree or
/// the rules have failed.
pub fn answer_all(tree: &Tree, file: &mut Reader) -> impl Iterator<Item = Result<FileAnswer>> {
    (1..).zip(file).map(|(number, item)| answer_item(tree, number, item?))
}

fn answer_item(tree: &Tree, number: usize, item: Item) -> Result<FileAnswer> {
    Ok(match item {
        Item::Position { line, key: Ok(key), .. } => FileAnswer::Position {
            input_line: line,
            answer: Box::new(Answer::for_position(tree, &key)?),
        },
        Item::Position { line, key: Err(error), .. } => {
            FileAnswer::Bad { game: None, input_line: line, error: format!("line {line}: {error}") }
        }
        Item::Game { line, tags, replay: Ok(replay), .. } => {
            let start = Origin::new(tree, &replay.start)?;
            let first = tree.rules().to_move(&tree.rules().start());
            let winner = replay.result.as_ref().and_then(|result| result.winner);
            FileAnswer::Game(GameAnswer {
                result: replay.result.as_ref().map(|result| result.text.clone()),
                winner: winner.map(|side| if side == first { "first" } else { "second" }),
                game: number,
                input_line: line,
                tags,
                plies: replay.plies.len(),
                start_id: start.id(),
                ids: ids_along(tree, start, &replay)?,
                sampled: tree.is_sampled(),
            })
        }
        Item::Game { replay: Err(fault), .. } => FileAnswer::Bad {
            game: Some(number),
            input_line: fault.line,
            error: format!("game {number}, {fault}"),
        },
    })
}

/// The node after each move of a game. Where the board is set up anew, a new line begins.
fn ids_along<'a>(
    tree: &'a Tree,
    mut origin: Origin<'a>,
    replay: &Replay,
) -> Result<Vec<Option<u64>>> {
    let mut ids = Vec::new();
    let mut plies_from_origin = 0;
    for ply in &replay.plies {
        if let Some(key) = &ply.reset {
            origin = Origin::new(tree, key)?;
            plies_from_origin = 0;
        }
        plies_from_origin += 1;
        ids.push(origin.find_after(plies_from_origin, &ply.key)?.map(|node| node.id));
    }
    Ok(ids)
}

fn as_map<S: Serializer>(tags: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(tags.iter().map(|(name, value)| (name, value)))
}
