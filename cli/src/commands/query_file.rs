//! `query --file`: many positions, or whole games, each answered in one line.

use std::fmt;
use std::path::Path;

use plytree_engine::text::{ReadOptions, Reader};
use plytree_pipeline::Tree;
use plytree_pipeline::query::{Answer, FileAnswer, GameAnswer, answer_all};

use crate::describe::{self, SAMPLED};
use crate::failure::{Failure, Result};
use crate::output::Output;

/// Answers every position or game of a file. A bad one is reported in its place, and makes the
/// command fail at its end.
pub(super) fn run(tree: &Tree, path: &Path, options: &ReadOptions, output: &mut Output) -> Result {
    let mut file = Reader::open(path, tree.rules().clone(), options)?;
    let mut total = 0;
    let mut bad = 0;
    let mut first_error = None;
    for answer in answer_all(tree, &mut file) {
        let answer = answer?;
        output.print_with(&answer, write_text)?;
        total += 1;
        if let FileAnswer::Bad { error, game, .. } = answer {
            bad += 1;
            first_error.get_or_insert((error, if game.is_some() { "games" } else { "positions" }));
        }
        if output.is_closed {
            break;
        }
    }
    if total == 0 {
        output.remark("The file holds no position and no game.")?;
    }
    if tree.is_sampled() {
        output.remark(SAMPLED)?;
    }
    let Some((error, items)) = first_error else { return Ok(()) };
    let name = path.display();
    let hint = if !error.is_ascii() {
        "\nIf its letters look wrong, name the file's encoding with --encoding.".into()
    } else if bad == total {
        format!("\nExpected: {}.", file.expected())
    } else {
        String::new()
    };
    Err(Failure::input(format!(
        "{name}: {bad} of {total} {items} are bad; the first is {error}{hint}"
    )))
}

fn write_text(answer: &FileAnswer, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match answer {
        FileAnswer::Position { input_line, answer, .. } => {
            writeln!(f, "line {input_line}: {}", position_summary(answer))
        }
        FileAnswer::Game(game) => writeln!(f, "{}", game_summary(game)),
        FileAnswer::Bad { error, .. } => writeln!(f, "{error}"),
    }
}

fn position_summary(answer: &Answer) -> String {
    let position = answer.position.as_deref().unwrap_or("");
    match answer.id.zip(answer.depth) {
        Some((id, depth)) if answer.solved => {
            format!("{position} is node {id}, at depth {depth}: {}", describe::value(answer.value))
        }
        Some((id, depth)) => format!("{position} is node {id}, at depth {depth}"),
        None => format!("{position} is not in the tree"),
    }
}

fn game_summary(game: &GameAnswer) -> String {
    let player = |side: &str| {
        let (_, name) = game.tags.iter().find(|(tag, _)| tag == side)?;
        Some(name.replace(char::is_control, " ")).filter(|name| !name.is_empty())
    };
    let players = match (player("White"), player("Black")) {
        (Some(white), Some(black)) => format!(" ({white} - {black})"),
        _ => String::new(),
    };
    let in_tree = match &stretches_in_tree(game)[..] {
        [] => "never in the tree".into(),
        stretches => format!("in the tree {}", stretches.join(", ")),
    };
    let result =
        game.result.as_ref().map(|result| format!(", {}", result.replace(char::is_control, " ")));
    let result = result.unwrap_or_default();
    format!("game {}{players}: {} plies{result}, {in_tree}", game.game, game.plies)
}

/// Describes each unbroken stretch of the game that the tree has, with the node that it ends at.
fn stretches_in_tree(game: &GameAnswer) -> Vec<String> {
    let ids = [game.start_id].into_iter().chain(game.ids.iter().copied());
    let ids_by_ply = Vec::from_iter(ids.enumerate());
    let stretches = ids_by_ply.chunk_by(|(_, one), (_, next)| one.is_some() == next.is_some());
    let describe = |stretch: &[_]| match *stretch {
        [(ply, Some(id))] => Some(format!("at ply {ply} (node {id})")),
        [(first, _), .., (last, Some(id))] => {
            Some(format!("from ply {first} to {last} (node {id})"))
        }
        _ => None,
    };
    stretches.filter_map(describe).collect()
}
