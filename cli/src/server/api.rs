//! What each route answers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plytree_engine::callables::{MAX_KINDS, Piece};
use plytree_engine::puzzle::{self, MAX_MATE, Patience, Quiz, Request, Verdict};
use plytree_engine::search::Search;
use plytree_engine::{Record, Rules, Side, games, pdn};
use plytree_pipeline::Tree;
use plytree_pipeline::query::{Opening, default_start};
use plytree_pipeline::report::StatsReport;
use serde::Deserialize;
use serde_json::{Value, json};

use super::games_text;
use super::view::View;
use crate::failure::{Failure, Result};
use crate::search_options::Method;

const SEARCH_MEMORY: u64 = 64 << 20;

/// The state that all requests share.
pub(crate) struct Api {
    /// The game of a request that names none.
    rules: Arc<dyn Rules>,
    tree: Option<Tree>,
    max_time: Duration,
    /// Held during each request, if a plug-in's rules may not be called from two threads at once.
    rules_lock: Option<Mutex<()>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PositionQuery {
    game: Option<String>,
    position: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
    ply: Option<usize>,
    id: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BestQuery {
    game: Option<String>,
    position: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
    search: Option<Method>,
    milliseconds: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PdnQuery {
    game: Option<String>,
    text: String,
    #[serde(default)]
    skip: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordQuery {
    game: Option<String>,
    position: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
    names: [String; 2],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SetupQuery {
    game: Option<String>,
    cells: Vec<Option<SetupPiece>>,
    to_move: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetupPiece {
    side: usize,
    kind: u8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PuzzleQuery {
    mate: u32,
    seed: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct QuizQuery {
    position: String,
    #[serde(rename = "move")]
    tried: Option<String>,
}

impl Api {
    pub(crate) fn new(rules: Arc<dyn Rules>, tree: Option<Tree>, max_time: Duration) -> Api {
        let is_thread_safe = rules.is_built_in() || rules.default_threads() > 1;
        Api { rules, tree, max_time, rules_lock: (!is_thread_safe).then(Mutex::default) }
    }

    /// Begins a request: takes the rules' lock if there is one, and catches up with a running job.
    pub(super) fn prepare(&self) -> Result<Option<MutexGuard<'_, ()>>> {
        let lock = self.rules_lock.as_ref();
        let held = lock.map(|lock| lock.lock().unwrap_or_else(PoisonError::into_inner));
        self.tree.iter().filter(|tree| tree.has_changed()).try_for_each(Tree::refresh)?;
        Ok(held)
    }

    pub(super) fn info(&self) -> Result<Value> {
        let games = games::LIST.iter().map(|game| {
            json!({"name": game.name, "summary": game.summary, "rules": game.rules, "picks": game.picks})
        });
        Ok(json!({
            "game": self.rules.name(),
            "tree": self.tree.is_some(),
            "roots": self.tree.as_ref().and_then(|tree| tree.level(0)).map(|roots| roots.end),
            "games": Vec::from_iter(games),
            "max_milliseconds": self.max_time.as_millis() as u64,
        }))
    }

    pub(super) fn stats(&self) -> Result<StatsReport> {
        Ok(self.tree()?.stats()?.into())
    }

    pub(super) fn position(&self, query: PositionQuery) -> Result<View> {
        let PositionQuery { game, position, moves, ply, id } = query;
        let record = self.record(game, position.as_deref(), &moves)?;
        let tree = self.tree_of(&**record.rules());
        let record = match (id, tree) {
            (None, _) => record,
            _ if position.is_some() || !moves.is_empty() => {
                return Err(Failure::input("give an id or a position, and not both"));
            }
            (Some(id), Some(tree)) => record_to_node(tree, id)?,
            (Some(_), None) => {
                return Err(Failure::input("there is no tree of this game, so there are no ids"));
            }
        };
        View::new(record, ply, tree)
    }

    pub(super) fn best(&self, query: BestQuery) -> Result<Value> {
        let record = self.record(query.game, query.position.as_deref(), &query.moves)?;
        let time = Duration::from_millis(query.milliseconds.unwrap_or(1000));
        let mut search = Search::default();
        search.algorithm = query.search.unwrap_or(Method::Alphabeta).into();
        search.time = Some(time.min(self.max_time));
        search.threads = Some(1);
        search.memory = SEARCH_MEMORY;
        search.history = record.history();
        search.oracle = self.tree_of(&**record.rules()).and_then(|tree| tree.as_oracle().ok());
        let answer = record.rules().search(record.position(), &search)?;
        Ok(json!({
            "move": answer.line.first(),
            "line": answer.line,
            "nodes": answer.nodes,
            "depth": answer.depth,
            "score": answer.score,
        }))
    }

    pub(super) fn pdn(&self, query: PdnQuery) -> Result<Value> {
        games_text::read(&self.rules_of(query.game)?, &query.text, query.skip)
    }

    pub(super) fn write_record(&self, query: RecordQuery) -> Result<Value> {
        let record = self.record(query.game, query.position.as_deref(), &query.moves)?;
        Ok(json!({"text": pdn::write(&record, query.names.each_ref().map(String::as_str))?}))
    }

    /// The text of a position that was set up by hand. It has no castling, en passant or ko.
    pub(super) fn setup(&self, query: SetupQuery) -> Result<Value> {
        let rules = self.rules_of(query.game)?;
        let mut position = rules.to_squares(&rules.start())?;
        let side = |side: usize| {
            Side::BOTH.get(side).copied().ok_or_else(|| Failure::input("a side is 0 or 1"))
        };
        if query.cells.len() != position.board.squares().len() {
            return Err(Failure::input(format!(
                "the board has {} cells",
                position.board.squares().len()
            )));
        }
        for (square, cell) in position.board.reading_order().zip(query.cells) {
            let piece = match cell {
                Some(SetupPiece { kind: MAX_KINDS.., .. }) => {
                    return Err(Failure::input("there is no such kind of piece"));
                }
                Some(piece) => Some(Piece::new(side(piece.side)?, piece.kind)),
                None => None,
            };
            position.board.set(square, piece);
        }
        position.to_move = side(query.to_move)?;
        position.extra_mut().fill(0);
        Ok(json!({"position": rules.position_text(&rules.set_up(&position)?)}))
    }

    pub(super) fn opening(&self) -> Result<Opening> {
        Ok(Opening::new(self.tree()?)?)
    }

    pub(super) fn puzzle(&self, query: PuzzleQuery) -> Result<Value> {
        let mut request = Request::new(query.mate, query.seed);
        request.threads = Some(1);
        request.patience = self.patience();
        let mut made = None;
        puzzle::generate(&request, |puzzle| {
            made = Some(puzzle);
            Ok::<_, Failure>(())
        })?;
        let made = made.ok_or_else(|| Failure::input("no puzzle was found in the time allowed"))?;
        Ok(json!({"position": puzzle::rules().position_text(&made.key), "mate_in": made.mate_in}))
    }

    pub(super) fn quiz(&self, query: QuizQuery) -> Result<Value> {
        let key = puzzle::rules().parse_position(&query.position)?;
        let proof = puzzle::prove(&key, MAX_MATE, self.patience())?;
        let puzzle = proof.mate.ok_or_else(|| {
            Failure::input(format!("there is no mate in {} or fewer", proof.none_within))
        })?;
        let mut quiz = Quiz::new(&puzzle);
        let verdict = query.tried.map(|text| quiz.play(&text, self.patience())).transpose()?;
        let verdict = verdict.map(|verdict| match verdict {
            Verdict::Wrong => "wrong",
            Verdict::Right(_) => "right",
            Verdict::Solved => "solved",
        });
        Ok(json!({
            "mate_in": puzzle.mate_in,
            "verdict": verdict,
            "played": quiz.record().moves(),
            "solution": quiz.solution(),
        }))
    }

    fn tree(&self) -> Result<&Tree> {
        self.tree.as_ref().ok_or_else(|| Failure::input("the server was started with no tree"))
    }

    fn patience(&self) -> Patience<'static> {
        let mut patience = Patience::default();
        patience.time = Some(self.max_time);
        patience
    }

    /// The rules of the game that a request names, or else the server's own.
    fn rules_of(&self, game: Option<String>) -> Result<Arc<dyn Rules>> {
        match game {
            Some(name) if name != self.rules.name() => Ok(games::by_name(&name)?),
            _ => Ok(Arc::clone(&self.rules)),
        }
    }

    /// The server's tree, if it is of the same game as `rules`.
    fn tree_of(&self, rules: &dyn Rules) -> Option<&Tree> {
        self.tree.as_ref().filter(|tree| tree.rules().name() == rules.name())
    }

    /// The game that a request describes. With no game and no position, it starts at the tree's root.
    fn record(
        &self,
        game: Option<String>,
        position: Option<&str>,
        moves: &[String],
    ) -> Result<Record> {
        let tree = self.tree.as_ref().filter(|_| game.is_none());
        let rules = self.rules_of(game)?;
        let start = match (position, tree) {
            (Some(text), _) => rules.parse_position(text)?,
            (None, Some(tree)) => default_start(tree)?,
            (None, None) => rules.start(),
        };
        let mut record = Record::new(rules, start);
        for (ply, text) in (1..).zip(moves) {
            record.play(text).map_err(|error| Failure::from(error).at(format!("ply {ply}")))?;
        }
        Ok(record)
    }
}

/// The game that leads from a root to the node `id`, through stored parents.
fn record_to_node(tree: &Tree, id: u64) -> Result<Record> {
    let node =
        tree.node(id)?.ok_or_else(|| Failure::input(format!("the tree has no node {id}")))?;
    let (root, line) = tree.line(&node)?;
    let mut record = Record::new(Arc::clone(tree.rules()), root.key);
    for edge in line {
        record.play(&edge.successor.text)?;
    }
    Ok(record)
}
