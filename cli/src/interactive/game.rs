//! A game in the terminal.

use plytree_engine::play::Match;
use plytree_engine::{Error, Rules};

use crate::describe::legal_moves;
use crate::failure::Result;
use crate::prompt::Prompt;

pub(crate) const HELP: &str = "Type a move, or: an empty line for the computer to play it, \
                               b to take one back, ? for the legal moves, q to quit.";

/// What a person has done with their turn.
enum Turn {
    Move(String),
    TookBack,
    Quit,
}

/// Plays until the game ends, or someone leaves. `on_change` sees the game before each turn, and
/// at its end.
pub(crate) fn play(
    game: &mut Match,
    prompt: Prompt,
    mut on_change: impl FnMut(&Match) -> Result,
) -> Result {
    let rules = game.record().rules().clone();
    loop {
        on_change(game)?;
        let is_over = game.record().ending()?.is_some();
        prompt.say(format!("\n{}\n", rules.diagram(game.record().position())));
        if is_over {
            return Ok(());
        }
        let turn = match game.choose_move()? {
            Some(text) => Turn::Move(text),
            None => ask_person(game, &*rules, prompt)?,
        };
        match turn {
            Turn::Move(text) => {
                let side = rules.side_name(game.to_move());
                let played = describe_move(&*rules, game.record().position(), &text)?;
                prompt.say(format!("{side} plays {played}"));
                game.play(&text)?;
            }
            Turn::TookBack => {}
            Turn::Quit => return Ok(()),
        }
    }
}

/// Asks until the person gives a legal move, takes one back, or leaves.
fn ask_person(game: &mut Match, rules: &dyn Rules, prompt: Prompt) -> Result<Turn> {
    let key = game.record().position().clone();
    while let Some(line) = prompt.ask(rules.side_name(game.to_move()))? {
        match &*line.to_lowercase() {
            "" => return Ok(game.suggest_move()?.map_or(Turn::Quit, Turn::Move)),
            "b" | "back" => {
                let undone = game.take_back();
                undone.iter().for_each(|text| prompt.say(format!("{text} is taken back")));
                if !undone.is_empty() {
                    return Ok(Turn::TookBack);
                }
                prompt.say("There is no move to take back.");
            }
            "q" | "quit" => break,
            "?" | "h" | "help" => prompt.say(format!("{HELP}\n{}", legal_moves(rules, &key)?)),
            _ => match rules.play(&key, &line) {
                Ok(played) => return Ok(Turn::Move(played.text)),
                Err(Error::Input(cause)) => {
                    prompt.say(format!("{cause}\n{}", legal_moves(rules, &key)?));
                }
                Err(error) => return Err(error.into()),
            },
        }
    }
    Ok(Turn::Quit)
}

/// A move's text, and the squares of the pieces that it captures.
fn describe_move(rules: &dyn Rules, key: &[u64], text: &str) -> Result<String> {
    let place = rules.play(key, text)?.place;
    let mut routes = Vec::new();
    rules.each_move(key, &mut |mv| routes.push(mv.route()))?;
    let diagram = rules.diagram(key);
    let captures = routes.get(place).map_or(&[][..], |route| route.captures());
    let squares = Vec::from_iter(captures.iter().map(|&square| diagram.square_name(square.into())));
    let text = rules.san(key, text)?.map_or(text.into(), |san| format!("{san} ({text})"));
    Ok(if squares.is_empty() { text } else { format!("{text}, and takes {}", squares.join(", ")) })
}
