//! Writes a game of draughts as PDN 3.0, and any other as PGN.

use crate::rules::capabilities::Pdn;
use crate::rules::{Record, Result, Rules, Side};
use crate::text::GameResult;

/// The most bytes in a line of moves.
const LINE_WIDTH: usize = 79;

/// A game as PDN, with the names of White and Black. Other games than draughts come as PGN.
pub fn write(record: &Record, names: [&str; 2]) -> Result<String> {
    let rules = &**record.rules();
    let pdn = rules.capabilities().pdn;
    let result =
        record.ending()?.map_or("*".into(), |ending| GameResult::new(ending.winner, rules).text);
    let mut text = String::new();
    for (tag, value) in tags(record, names, &result) {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        text += &format!("[{tag} \"{value}\"]\n");
    }

    let mut words = Vec::new();
    let first_ply =
        usize::from(rules.to_move(&record.positions()[0]) != rules.to_move(&rules.start()));
    for (ply, (key, mv)) in (first_ply..).zip(record.history().iter().zip(record.moves())) {
        let mv = match pdn {
            Some(pdn) => draughts_move(rules, pdn, key, mv),
            None => rules.san(key, mv)?.unwrap_or_else(|| mv.clone()),
        };
        words.push(match ply {
            _ if ply % 2 == 0 => format!("{}. {mv}", ply / 2 + 1),
            _ if ply == first_ply => format!("1... {mv}"),
            _ => mv,
        });
    }
    // In PDN a result would look like a move.
    words.push(if pdn.is_some() { "*".into() } else { result });
    let mut width = LINE_WIDTH;
    for word in &words {
        let is_full = width + 1 + word.len() > LINE_WIDTH;
        width = word.len() + if is_full { 0 } else { width + 1 };
        text.extend([if is_full { "\n" } else { " " }, word]);
    }
    Ok(text + "\n")
}

fn tags(record: &Record, [white, black]: [&str; 2], result: &str) -> Vec<(&'static str, String)> {
    let rules = record.rules();
    let pdn = rules.capabilities().pdn;
    let mut tags = vec![("Event", rules.name())];
    if rules.capabilities().notation.has_tag_roster {
        // These are PGN's values for what is not known.
        tags.extend(
            [("Site", "?"), ("Date", "????.??.??"), ("Round", "?")]
                .map(|(tag, it)| (tag, it.into())),
        );
    }
    tags.push((Side::White.name(), white.into()));
    tags.push((Side::Black.name(), black.into()));
    tags.push(("Result", result.into()));
    tags.extend(pdn.map(|pdn| ("GameType", format!("{}{}", pdn.game_type, pdn.game_type_details))));
    let start = &record.positions()[0];
    if *start != rules.start() || pdn.is_some_and(|pdn| pdn.either_side_starts) {
        tags.push(("SetUp", "1".into()));
        tags.push(("FEN", rules.position_text(start)));
    }
    tags
}

/// A capture names only its ends, unless another move has the same.
fn draughts_move(rules: &dyn Rules, pdn: Pdn, key: &[u64], text: &str) -> String {
    let squares = Vec::from_iter(text.split([':', 'x']));
    let sign = &pdn.capture_sign.to_string();
    let [first, _, .., last] = squares[..] else { return squares.join(sign) };
    let short = [first, last].join(sign);
    if rules.play(key, &short).is_ok_and(|played| played.text == text) {
        short
    } else {
        squares.join(sign)
    }
}
