//! The choices that each side makes before the first move, in a game that has such.

use plytree_engine::{Rules, Side};

use crate::failure::Result;
use crate::prompt::Prompt;

/// Shows the game's `menu`, and asks each side for its two picks. Returns the text of the first
/// position, or none if the person leaves.
pub(crate) fn ask(
    rules: &dyn Rules,
    menu: &[(&str, &str)],
    prompt: Prompt,
) -> Result<Option<String>> {
    let numbered = (1..).zip(menu).map(|(number, (name, _))| format!("{number} {name}"));
    prompt.say(Vec::from_iter(numbered).join(", "));
    let mut picks = Vec::new();
    while let Some(&side) = Side::BOTH.get(picks.len()) {
        let Some(line) = prompt.ask(&format!("{}'s two types", rules.side_name(side)))? else {
            return Ok(None);
        };
        // Two digits may be typed with no space between them.
        let pair = match Vec::from_iter(line.chars())[..] {
            [first, second] => format!("{first} {second}"),
            _ => line.clone(),
        };
        // Only a whole position can be checked, so the other side is given the same picks.
        if rules.parse_position(&format!("{pair} {pair}")).is_ok() {
            picks.push(pair);
        } else if picks.is_empty() && rules.parse_position(&line).is_ok() {
            return Ok(Some(line));
        } else if line == "q" {
            return Ok(None);
        } else {
            prompt.say("Give two different types, by number or name, as in: 1 5");
        }
    }
    Ok(Some(picks.join(" ")))
}
