//! The games of a pasted text, as the page lists them.

use std::sync::Arc;

use plytree_engine::Rules;
use plytree_engine::text::{Item, Reader};
use serde_json::{Map, Value, json};

use crate::failure::Result;

const MAX_GAMES: usize = 200;

/// The games after the first `skip`, as many as one answer holds, and whether there are more.
pub(super) fn read(rules: &Arc<dyn Rules>, text: &str, skip: usize) -> Result<Value> {
    let mut items = Reader::from_text(text, Arc::clone(rules))?.skip(skip);
    let games =
        items.by_ref().take(MAX_GAMES).map(|item| item.map(|item| describe(&**rules, item)));
    let games = games.collect::<plytree_engine::Result<Vec<_>>>()?;
    Ok(json!({"games": games, "more": items.next().is_some()}))
}

fn describe(rules: &dyn Rules, item: Item) -> Value {
    let tags = Map::from_iter(item.tags().iter().map(|(name, value)| (name.clone(), json!(value))));
    let read = match item {
        Item::Game { replay: Ok(replay), .. } => Ok((replay.start, replay.plies, replay.result)),
        other => other.into_position(rules).map(|key| (key, Vec::new(), None)),
    };
    let (start, plies, result) = match read {
        Ok(game) => game,
        Err(fault) => return json!({"tags": tags, "error": fault.to_string()}),
    };
    // The page shows one unbroken line, so another begins wherever the board is set up anew.
    let mut lines = vec![(rules.position_text(&start), Vec::new())];
    for ply in plies {
        lines.extend(ply.reset.map(|key| (rules.position_text(&key), Vec::new())));
        lines.last_mut().expect("it began with one").1.push(ply.text);
    }
    let (position, moves) = lines.remove(0);
    let resets =
        lines.into_iter().map(|(position, moves)| json!({"position": position, "moves": moves}));
    json!({
        "tags": tags,
        "position": position,
        "moves": moves,
        "result": result.map(|result| result.text),
        "resets": Vec::from_iter(resets),
    })
}
