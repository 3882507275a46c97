//! UCT. Each thread grows a tree of its own, and their root moves' figures are added up.

use std::ops::Range;

use fastrand::Rng;

use super::known::NEAR;
use super::{Answer, Task, score};
use crate::rules::{Error, Game, Outcome, Result, Side, Value};

const PLAYOUTS_BETWEEN_CHECKS: u64 = 16;
/// An evaluation this high counts as three quarters of a win.
const CLEAR_LEAD: f32 = 300.0;

pub(super) fn search<G: Game>(task: &Task<G>) -> Result<Answer> {
    let Task { game, root, settings, workers, .. } = task;
    let (threads, iterations) = (workers.count(), settings.iterations.unwrap_or(u64::MAX));
    let trees = workers.map(&mut vec![(); threads], threads, |(), thread| {
        let mut tree = Tree::new(task, thread)?;
        let share =
            iterations / threads as u64 + u64::from((thread as u64) < iterations % threads as u64);
        for done in 0..share.min(u32::MAX.into()) {
            if done > 0 && done.is_multiple_of(PLAYOUTS_BETWEEN_CHECKS) && task.clock.is_up() {
                break;
            }
            tree.iterate()?;
        }
        Ok(tree)
    })?;

    let (moves, mut answer) = (task.root_moves()?, task.answer(&[])?);
    let mut winning = None;
    for (place, (mv, listed)) in moves.iter().zip(&mut answer.moves).enumerate() {
        let nodes = trees
            .iter()
            .flat_map(|tree| &tree.nodes[tree.first_moves.clone()])
            .filter(|node| node.mv == *mv);
        let total;
        (listed.visits, total) = nodes.fold((0, 0.0), |(visits, total), node| {
            (visits + u64::from(node.visits), total + node.total)
        });
        listed.result = (listed.visits > 0).then(|| total / listed.visits as f64);
        let after = game.play(root, mv);
        let sign = if game.to_move(&after) == game.to_move(root) { 1 } else { -1 };
        let ended = game.outcome(&after)?.map(|outcome| Value::new(outcome, 0));
        listed.score =
            ended.or(task.known.value(*game, &after)?).map(|value| sign * score::of(value, 1));
        winning = winning.max(listed.score.filter(|&score| score > 0).map(|score| (score, place)));
    }
    let merit = |place: &usize| {
        (answer.moves[*place].visits, answer.moves[*place].result.map(f64::to_bits))
    };
    let best = winning.map(|(_, place)| place).or((0..moves.len()).max_by_key(merit)).unwrap_or(0);
    Ok(Answer {
        line: task.answer(&trees[0].line(&moves[best]))?.line,
        nodes: answer.moves.iter().map(|mv| mv.visits).sum(),
        value: winning.and_then(|(score, _)| score::proof(score)),
        exact: winning.is_some_and(|(score, _)| score == score::WIN - 1),
        ..answer
    })
}

struct Node<M> {
    /// The move that leads here.
    mv: M,
    children: Range<u32>,
    visits: u32,
    /// Of the results, for the side that plays `mv`.
    total: f64,
    /// The mean, and one over the root of the visits, so that choosing needs no division.
    mean: f32,
    doubt: f32,
    /// Its result is known, so it has no children and needs no playout.
    is_settled: bool,
}

struct Tree<'a, G: Game> {
    task: &'a Task<'a, G>,
    nodes: Vec<Node<G::Move>>,
    first_moves: Range<usize>,
    visits: u32,
    capacity: usize,
    rng: Rng,
    /// The nodes of this iteration, each with the side that chose it.
    path: Vec<(usize, Side)>,
    moves: Vec<G::Move>,
}

impl<'a, G: Game> Tree<'a, G> {
    fn new(task: &'a Task<'a, G>, thread: usize) -> Result<Self> {
        let memory = task.settings.memory as usize / task.workers.count();
        let capacity = (memory / size_of::<Node<G::Move>>()).min(u32::MAX as usize);
        let mut seeds = Rng::with_seed(task.settings.seed);
        let rng = std::iter::repeat_with(|| seeds.fork()).nth(thread).unwrap_or(seeds);
        let (nodes, path, moves) = (Vec::new(), Vec::new(), task.root_moves()?);
        let mut tree = Tree {
            task,
            nodes,
            first_moves: 0..moves.len(),
            visits: 0,
            capacity,
            rng,
            path,
            moves,
        };
        tree.add_children();
        Ok(tree)
    }

    /// Makes nodes of `moves`. They are first tried in this order, so it is random.
    fn add_children(&mut self) -> Range<u32> {
        let first = self.nodes.len() as u32;
        self.rng.shuffle(&mut self.moves);
        let node = |mv| Node {
            mv,
            children: 0..0,
            visits: 0,
            total: 0.0,
            mean: f32::INFINITY,
            doubt: 0.0,
            is_settled: false,
        };
        self.nodes.extend(self.moves.drain(..).map(node));
        first..self.nodes.len() as u32
    }

    fn has_room(&mut self, count: usize) -> bool {
        let (len, left) = (self.nodes.len(), self.capacity.saturating_sub(self.nodes.len()));
        len + count <= self.nodes.capacity()
            || count <= left && self.nodes.try_reserve_exact(len.clamp(count, left)).is_ok()
    }

    fn list_moves(&mut self, position: &G::Position) -> Result<()> {
        self.moves.clear();
        self.task.game.moves(position, |mv| self.moves.push(mv))
    }

    fn iterate(&mut self) -> Result<()> {
        let (game, mut position) = (self.task.game, self.task.root.clone());
        let (mut children, mut visits) = (self.first_moves.clone(), self.visits);
        self.path.clear();
        // For White.
        let result = loop {
            let (at, chooser) = (self.choose(children, visits), game.to_move(&position));
            self.path.push((at, chooser));
            let node = &self.nodes[at];
            if node.is_settled {
                break for_side(chooser, node.mean);
            }
            (position, visits) = (game.play(&position, &node.mv), node.visits);
            if visits == 0
                && let Some(outcome) = self.known_outcome(&position)?
            {
                self.nodes[at].is_settled = true;
                break for_side(game.to_move(&position), outcome as u8 as f32 / 2.0);
            }
            // A leaf gets its children at its second visit, which most never have.
            if visits > 0 && node.children.is_empty() && self.nodes.len() < self.capacity {
                self.list_moves(&position)?;
                if self.has_room(self.moves.len()) {
                    self.nodes[at].children = self.add_children();
                }
            }
            children = self.nodes[at].children.start as usize..self.nodes[at].children.end as usize;
            if children.is_empty() {
                break self.play_out(position)?;
            }
        };
        self.visits += 1;
        for &(at, chooser) in &self.path {
            let node = &mut self.nodes[at];
            (node.visits, node.total) =
                (node.visits + 1, node.total + f64::from(for_side(chooser, result)));
            (node.mean, node.doubt) =
                ((node.total / f64::from(node.visits)) as f32, (node.visits as f32).sqrt().recip());
        }
        Ok(())
    }

    fn known_outcome(&self, position: &G::Position) -> Result<Option<Outcome>> {
        match self.task.game.outcome(position)? {
            None if self.path.len() <= NEAR as usize => {
                Ok(self.task.known.value(self.task.game, position)?.map(|value| value.outcome))
            }
            outcome => Ok(outcome),
        }
    }

    /// The child with the greatest mean + C * sqrt(ln(parent's visits) / its visits).
    #[inline]
    fn choose(&self, children: Range<usize>, visits: u32) -> usize {
        let weight = self.task.settings.exploration as f32 * (visits.max(1) as f32).ln().sqrt();
        let mut best = (children.start, f32::NEG_INFINITY);
        for (at, node) in children.clone().zip(&self.nodes[children]) {
            let promise = node.mean + weight * node.doubt;
            best = std::hint::select_unpredictable(promise > best.1, (at, promise), best);
        }
        best.0
    }

    /// The result for White of random moves from `position`.
    fn play_out(&mut self, mut position: G::Position) -> Result<f32> {
        let game = self.task.game;
        for _ in 0..game.playout_plies() {
            self.list_moves(&position)?;
            match self.moves.len() {
                0 => break,
                count => {
                    position =
                        game.play(&position, &self.moves[self.rng.u32(..count as u32) as usize])
                }
            }
        }
        let result = match game.outcome(&position)? {
            Some(outcome) => outcome as u8 as f32 / 2.0,
            None if self.moves.is_empty() && game.playout_plies() > 0 => {
                return Err(Error::Rules("a game that is not over has no moves".into()));
            }
            None => game
                .evaluate(&position)
                .map(|lead| 0.5 + 0.5 * lead as f32 / ((lead as f32).abs() + CLEAR_LEAD))?,
        };
        Ok(for_side(game.to_move(&position), result))
    }

    /// `first`, and then the most visited moves.
    fn line(&self, first: &G::Move) -> Vec<G::Move> {
        let first = self.nodes[self.first_moves.clone()].iter().find(|node| node.mv == *first);
        let next = |node: &&Node<G::Move>| {
            let children =
                self.nodes[node.children.start as usize..node.children.end as usize].iter();
            children.max_by_key(|child| child.visits).filter(|child| child.visits > 1)
        };
        std::iter::successors(first, next).map(|node| node.mv.clone()).collect()
    }
}

/// A result for White as `side` sees it, or the other way round.
#[inline]
fn for_side(side: Side, result: f32) -> f32 {
    if side == Side::White { result } else { 1.0 - result }
}
