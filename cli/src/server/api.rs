//! What each route answers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plytree_engine::puzzle::{self, MAX_MATE, Patience, Quiz, Request, Verdict};
use plytree_engine::search::{Algorithm, Search};
use plytree_engine::{Record, Rules, games, pdn};
use plytree_pipeline::Tree;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::view::View;
use crate::commands::StatsReport;
use crate::failure::{Failure, Result};
use crate::thinker::Method;

const SEARCH_MEMORY: u64 = 64 << 20;
const MAX_GAMES: usize = 200;

pub(crate) struct Api {
    /// The game of a request that names none.
    rules: Arc<dyn Rules>,
    tree: Option<Tree>,
    max_time: Duration,
    /// Taken by each request, if a plug-in's rules may not be called from two threads.
    turn: Option<Mutex<()>>,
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
        let is_shared = rules.default_threads() > 1 || games::by_name(&rules.name()).is_ok();
        Api { rules, tree, max_time, turn: (!is_shared).then(Mutex::default) }
    }

    /// Catches up with a running job. What is returned is held during the request.
    pub(super) fn prepare(&self) -> Result<Option<MutexGuard<'_, ()>>> {
        let turn =
            self.turn.as_ref().map(|turn| turn.lock().unwrap_or_else(PoisonError::into_inner));
        self.tree.iter().filter(|tree| tree.has_changed()).try_for_each(Tree::refresh)?;
        Ok(turn)
    }

    pub(super) fn info(&self) -> Result<Value> {
        let games = Vec::from_iter(
            games::LIST.iter().map(|game| json!({"name": game.name, "summary": game.summary})),
        );
        Ok(
            json!({"game": self.rules.name(), "tree": self.tree.is_some(), "games": games, "max_milliseconds": self.max_time.as_millis() as u64}),
        )
    }

    pub(super) fn stats(&self) -> Result<StatsReport> {
        Ok(self
            .tree
            .as_ref()
            .ok_or_else(|| Failure::input("the server was started with no tree"))?
            .stats()?
            .into())
    }

    pub(super) fn position(
        &self,
        PositionQuery { game, position, moves, ply, id }: PositionQuery,
    ) -> Result<View> {
        let (mut record, tree) = self.record(game, position.as_deref(), &moves)?;
        let node = match (id, tree) {
            (Some(_), _) if position.is_some() || !moves.is_empty() => {
                return Err(Failure::input("give an id or a position, and not both"));
            }
            (Some(id), Some(tree)) => Some(
                tree.node(id)?
                    .ok_or_else(|| Failure::input(format!("the tree has no node {id}")))?,
            ),
            (Some(_), None) => {
                return Err(Failure::input("there is no tree of this game, so there are no ids"));
            }
            (None, _) => None,
        };
        if let Some((node, tree)) = node.zip(tree) {
            let (root, line) = tree.line(&node)?;
            record = Record::new(Arc::clone(tree.rules()), root.key);
            line.iter().try_for_each(|edge| record.play(&edge.successor.text).map(drop))?;
        }
        View::new(record, ply, tree)
    }

    pub(super) fn best(&self, query: BestQuery) -> Result<Value> {
        let ((record, tree), mut search) =
            (self.record(query.game, query.position.as_deref(), &query.moves)?, Search::default());
        search.algorithm =
            if query.search == Some(Method::Mcts) { Algorithm::Mcts } else { Algorithm::AlphaBeta };
        search.time =
            Some(Duration::from_millis(query.milliseconds.unwrap_or(1000)).min(self.max_time));
        (search.threads, search.memory, search.history) =
            (Some(1), SEARCH_MEMORY, record.history());
        search.oracle = tree.filter(|tree| tree.is_solved()).map(|tree| tree as _);
        let answer = record.rules().search(record.position(), &search)?;
        Ok(
            json!({"move": answer.line.first(), "line": answer.line, "nodes": answer.nodes, "depth": answer.depth, "score": answer.score}),
        )
    }

    pub(super) fn pdn(&self, PdnQuery { game, text }: PdnQuery) -> Result<Value> {
        let rules = self.rules_of(game)?;
        let describe = |game: pdn::Entry| {
            let tags = Map::from_iter(game.tags().map(|(name, value)| (name.into(), value.into())));
            match game.replay(&*rules) {
                Ok(replay) => {
                    // A line cannot jump, so it ends where the board is set up anew.
                    let moves = Vec::from_iter(
                        replay
                            .plies
                            .into_iter()
                            .take_while(|ply| ply.reset.is_none())
                            .map(|ply| ply.text),
                    );
                    json!({"tags": tags, "position": rules.position_text(&replay.start), "moves": moves})
                }
                Err(fault) => json!({"tags": tags, "error": fault.to_string()}),
            }
        };
        Ok(json!({"games": Vec::from_iter(pdn::read(&text).take(MAX_GAMES).map(describe))}))
    }

    pub(super) fn puzzle(&self, PuzzleQuery { mate, seed }: PuzzleQuery) -> Result<Value> {
        let (mut request, mut made) = (Request::new(mate, seed), None);
        (request.threads, request.patience) = (Some(1), self.patience());
        puzzle::generate(&request, |puzzle| {
            made = Some(puzzle);
            Ok::<_, Failure>(())
        })?;
        let made = made.ok_or_else(|| Failure::input("no puzzle was found in the time allowed"))?;
        Ok(
            json!({"position": games::by_name("chess")?.position_text(&made.key), "mate_in": made.mate_in}),
        )
    }

    pub(super) fn quiz(&self, QuizQuery { position, tried }: QuizQuery) -> Result<Value> {
        let proof = puzzle::prove(
            &games::by_name("chess")?.parse_position(&position)?,
            MAX_MATE,
            self.patience(),
        )?;
        let puzzle = proof.mate.ok_or_else(|| {
            Failure::input(format!("there is no mate in {} or fewer", proof.none_within))
        })?;
        let mut quiz = Quiz::new(&puzzle);
        let verdict =
            tried.map(|text| quiz.play(&text, self.patience())).transpose()?.map(|verdict| {
                match verdict {
                    Verdict::Wrong => "wrong",
                    Verdict::Right(_) => "right",
                    Verdict::Solved => "solved",
                }
            });
        Ok(
            json!({"mate_in": puzzle.mate_in, "verdict": verdict, "played": quiz.record().moves(), "solution": quiz.solution()}),
        )
    }

    fn patience(&self) -> Patience<'static> {
        let mut patience = Patience::default();
        patience.time = Some(self.max_time);
        patience
    }

    fn rules_of(&self, game: Option<String>) -> Result<Arc<dyn Rules>> {
        Ok(game
            .filter(|name| *name != self.rules.name())
            .map_or_else(|| Ok(Arc::clone(&self.rules)), |name| games::by_name(&name))?)
    }

    /// The game that a request describes, and the tree if it is of that game.
    fn record(
        &self,
        game: Option<String>,
        position: Option<&str>,
        moves: &[String],
    ) -> Result<(Record, Option<&Tree>)> {
        let is_trees = game.is_none();
        let rules = self.rules_of(game)?;
        let tree = self.tree.as_ref().filter(|tree| tree.rules().name() == rules.name());
        let root = tree.filter(|_| is_trees).map(|tree| tree.node(0)).transpose()?.flatten();
        let start = position
            .map(|text| rules.parse_position(text))
            .transpose()?
            .or(root.map(|root| root.key));
        let mut record = Record::new(Arc::clone(&rules), start.unwrap_or_else(|| rules.start()));
        for (ply, text) in (1..).zip(moves) {
            record.play(text).map_err(|error| Failure::from(error).at(format!("ply {ply}")))?;
        }
        Ok((record, tree))
    }
}
