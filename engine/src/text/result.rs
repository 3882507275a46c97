//! How a game ended, as files write it.

use std::cmp::Ordering;

use crate::rules::{Rules, Side};

/// The result of a finished game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameResult {
    /// As the file has it, such as `1-0`, `1-1`, `33-31` or `B+2.5`.
    pub text: String,
    /// Who won, unless it was a draw.
    pub winner: Option<Side>,
}

impl GameResult {
    /// The result in the words of the game's own format.
    pub(super) fn new(winner: Option<Side>, rules: &dyn Rules) -> GameResult {
        let wins_score_two = rules.capabilities().pdn.is_some_and(|pdn| pdn.wins_score_two);
        let [first_wins, draw, second_wins] =
            if wins_score_two { ["2-0", "1-1", "0-2"] } else { ["1-0", "1/2-1/2", "0-1"] };
        let text = match winner {
            None => draw,
            Some(winner) if winner == scored_first(rules) => first_wins,
            Some(_) => second_wins,
        };
        GameResult { text: text.into(), winner }
    }

    /// The result that `text` gives. Anything that is none, such as `*` or `0-0`, leaves it open.
    pub(super) fn parse(text: &str, rules: &dyn Rules) -> Option<GameResult> {
        let winner = match text.to_ascii_uppercase().as_bytes() {
            [b'B', b'+', ..] => Some(Side::Black),
            [b'W', b'+', ..] => Some(Side::White),
            b"0" | b"DRAW" | b"JIGO" | b"1/2" => None,
            _ => {
                let (first, second) = text.split_once(['-', '–', '—', ':'])?;
                let [first, second] = [points(first)?, points(second)?];
                // Discs are counted for the side that starts first, unlike points.
                let counts_discs = rules.capabilities().pdn.is_none() && first + second > 2.0;
                let side =
                    if counts_discs { rules.to_move(&rules.start()) } else { scored_first(rules) };
                match first.total_cmp(&second) {
                    Ordering::Greater => Some(side),
                    Ordering::Less => Some(!side),
                    Ordering::Equal if first == 0.0 => return None,
                    Ordering::Equal => None,
                }
            }
        };
        Some(GameResult { text: text.into(), winner })
    }
}

/// The side whose points stand first.
fn scored_first(rules: &dyn Rules) -> Side {
    let is_black = rules.capabilities().pdn.is_some_and(|pdn| pdn.scores_black_first);
    if is_black { Side::Black } else { Side::White }
}

fn points(text: &str) -> Option<f64> {
    match text.trim() {
        "1/2" | "½" | "0.5" | "0,5" => Some(0.5),
        number => number.parse::<u8>().ok().map(f64::from),
    }
}
