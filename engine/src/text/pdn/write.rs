//! Writes a game as PDN.

use crate::rules::{Record, Result, Side};

/// The most bytes in a line of moves.
const LINE_WIDTH: usize = 79;

/// A game as PDN, with the names of White and Black. Other games come in the same form, which for
/// chess is PGN.
pub fn write(record: &Record, [white, black]: [&str; 2]) -> Result<String> {
    let rules = record.rules();
    let start = &record.positions()[0];
    let name = rules.name();
    let first = rules.to_move(&rules.start());
    let pdn = rules.capabilities().pdn;
    let scored_first =
        if pdn.is_some_and(|pdn| pdn.scores_black_first) { Side::Black } else { Side::White };
    let result = match record.ending()?.map(|ending| ending.winner) {
        None => "*",
        Some(None) => "1/2-1/2",
        Some(Some(winner)) if winner == scored_first => "1-0",
        Some(Some(_)) => "0-1",
    };
    let game_type = pdn.map(|pdn| pdn.game_type.to_string());
    let needs_fen = *start != rules.start() || pdn.is_some_and(|pdn| pdn.either_side_starts);
    let fen = needs_fen.then(|| rules.position_text(start));
    let tags = [
        ("Event", Some(&*name)),
        (Side::White.name(), Some(white)),
        (Side::Black.name(), Some(black)),
        ("Result", Some(result)),
        ("GameType", game_type.as_deref()),
        ("SetUp", fen.as_ref().map(|_| "1")),
        ("FEN", fen.as_deref()),
    ];
    let mut text = String::new();
    for (tag, value) in tags.into_iter().filter_map(|(tag, value)| Some((tag, value?))) {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        text += &format!("[{tag} \"{value}\"]\n");
    }

    let mut words = Vec::new();
    let first_ply = usize::from(rules.to_move(start) != first);
    for (ply, (key, mv)) in (first_ply..).zip(record.history().iter().zip(record.moves())) {
        let mv = rules.san(key, mv)?.unwrap_or_else(|| mv.clone());
        words.push(match ply {
            _ if ply % 2 == 0 => format!("{}. {mv}", ply / 2 + 1),
            _ if ply == first_ply => format!("1... {mv}"),
            _ => mv,
        });
    }
    let mut width = LINE_WIDTH;
    for word in words.iter().map(String::as_str).chain([result]) {
        let is_full = width + 1 + word.len() > LINE_WIDTH;
        width = word.len() + if is_full { 0 } else { width + 1 };
        text.extend([if is_full { "\n" } else { " " }, word]);
    }
    Ok(text + "\n")
}
