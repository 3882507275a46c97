use super::replay::GAME_TYPES;
use crate::{Record, Result, Side};

const LINE: usize = 79;

/// A game as PDN, with the names of White and Black. Other games come in the same form, which for
/// chess is PGN.
pub fn write(record: &Record, [white, black]: [&str; 2]) -> Result<String> {
    let (rules, start) = (record.rules(), &record.positions()[0]);
    let (name, first) = (rules.name(), rules.to_move(&rules.start()));
    let result = match record.ending()?.map(|ending| ending.winner) {
        None => "*",
        Some(None) => "1/2-1/2",
        // English files count the side that starts first.
        Some(Some(winner)) if (winner == Side::White) != (name == "english") => "1-0",
        Some(Some(_)) => "0-1",
    };
    let game_type = GAME_TYPES.iter().find(|(_, game)| *game == name).map(|&(number, _)| number);
    // Pool is begun by either colour.
    let fen = (*start != rules.start() || name == "pool").then(|| rules.position_text(start));
    let tags = [
        ("Event", Some(&*name)),
        (Side::White.name(), Some(white)),
        (Side::Black.name(), Some(black)),
        ("Result", Some(result)),
        ("GameType", game_type),
        ("SetUp", fen.as_ref().map(|_| "1")),
        ("FEN", fen.as_deref()),
    ];
    let mut text = String::new();
    for (tag, value) in tags.into_iter().filter_map(|(tag, value)| Some((tag, value?))) {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        text += &format!("[{tag} \"{value}\"]\n");
    }

    let (mut words, skipped) = (Vec::new(), usize::from(rules.to_move(start) != first));
    for (ply, (key, mv)) in (skipped..).zip(record.history().iter().zip(record.moves())) {
        let mv = rules.san(key, mv)?.unwrap_or_else(|| mv.clone());
        words.push(match ply {
            _ if ply % 2 == 0 => format!("{}. {mv}", ply / 2 + 1),
            _ if ply == skipped => format!("1... {mv}"),
            _ => mv,
        });
    }
    let mut width = LINE;
    for word in words.iter().map(String::as_str).chain([result]) {
        let is_full = width + 1 + word.len() > LINE;
        width = word.len() + if is_full { 0 } else { width + 1 };
        text.extend([if is_full { "\n" } else { " " }, word]);
    }
    Ok(text + "\n")
}
