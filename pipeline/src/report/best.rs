//! The report of a search.

use plytree_engine::Rules;
use plytree_engine::search::{Answer, RootMove};
use serde::Serialize;

use super::ValueReport;
use crate::job::Result;

/// What a search found. The fields mean what those of [`Answer`] do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BestReport {
    /// The move to play, unless the game is over.
    #[serde(rename = "move")]
    pub best: Option<String>,
    /// That move, and the play that is expected after it.
    pub line: Vec<String>,
    /// The positions that alpha-beta visited, or the playouts of MCTS.
    pub nodes: u64,
    /// The result, if it is proved.
    #[serde(flatten)]
    pub value: ValueReport,
    /// Alpha-beta's score.
    pub score: Option<i32>,
    /// The depth that alpha-beta finished.
    pub depth: Option<u32>,
    /// Whether the move is from an opening book.
    pub book: bool,
    /// Every legal move.
    pub moves: Vec<MoveReport>,
}

/// What a search found of one move. The fields mean what those of [`RootMove`] do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveReport {
    /// Its text.
    #[serde(rename = "move")]
    pub text: String,
    /// The move in standard algebraic notation, if the game has that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub san: Option<String>,
    /// Its score, where that is exact.
    pub score: Option<i32>,
    /// Whether that score is a proved draw.
    pub draw: bool,
    /// The playouts that began with it.
    pub visits: u64,
    /// Their mean result.
    pub result: Option<f64>,
}

impl BestReport {
    /// The report of the `answer` of a search from `key`.
    pub fn new(rules: &dyn Rules, key: &[u64], answer: Answer) -> Result<BestReport> {
        let mut moves = Vec::new();
        for RootMove { text, score, is_draw: draw, visits, result, .. } in answer.moves {
            moves.push(MoveReport {
                san: rules.san(key, &text)?,
                text,
                score,
                draw,
                visits,
                result,
            });
        }
        Ok(BestReport {
            best: answer.line.first().cloned(),
            line: answer.line,
            nodes: answer.nodes,
            value: ValueReport::new(answer.value, answer.exact),
            score: answer.score,
            depth: answer.depth,
            book: answer.is_from_book,
            moves,
        })
    }
}
