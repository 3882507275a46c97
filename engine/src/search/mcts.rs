//! Monte Carlo tree search, by UCT. Each thread grows a tree of its own, and the figures of their
//! root moves are added up.
//!
//! An iteration descends the tree, plays random moves from the leaf, and adds the result to each
//! node on its path. At each node it takes the child with the greatest `mean + C * sqrt(ln(parent's
//! visits) / visits)`. With C = 1.4 and 100 visits to the parent, a child with a mean of 0.6 from
//! 90 visits has 0.92, and one with 0.4 from 10 has 1.35. So the second is tried next, although it
//! looks worse.

use std::ops::Range;

use fastrand::Rng;

use super::known::MAX_PROBE_PLY;
use super::{Answer, Context, score};
use crate::rules::{Error, Game, Outcome, Result, Side, Value};

const PLAYOUTS_BETWEEN_CHECKS: u64 = 16;
/// An evaluation this high counts as three quarters of a win.
const WINNING_LEAD: f32 = 300.0;

pub(super) fn search<G: Game>(context: &Context<G>) -> Result<Answer> {
    let Context { game, root, settings, workers, .. } = context;
    let threads = workers.count();
    let iterations = settings.iterations.unwrap_or(u64::MAX);
    let trees = workers.map(&mut vec![(); threads], threads, |(), thread| {
        let mut tree = Tree::new(context, thread)?;
        let share =
            iterations / threads as u64 + u64::from((thread as u64) < iterations % threads as u64);
        for done in 0..share.min(u32::MAX.into()) {
            if done > 0 && done.is_multiple_of(PLAYOUTS_BETWEEN_CHECKS) && context.clock.is_up() {
                break;
            }
            tree.iterate()?;
        }
        Ok(tree)
    })?;

    let moves = context.root_moves()?;
    let mut answer = context.answer(&[])?;
    // The score and the place of the quickest move that is known to win.
    let mut winning = None;
    for (place, (mv, listed)) in moves.iter().zip(&mut answer.moves).enumerate() {
        let nodes = trees
            .iter()
            .flat_map(|tree| &tree.nodes[tree.root_children.clone()])
            .filter(|node| node.mv == *mv);
        let mut total = 0.0;
        for node in nodes {
            listed.visits += u64::from(node.visits);
            total += node.total;
        }
        listed.result = (listed.visits > 0).then(|| total / listed.visits as f64);
        let after = game.play(root, mv);
        let sign = if game.to_move(&after) == game.to_move(root) { 1 } else { -1 };
        let ended = game.outcome(&after)?.map(|outcome| Value::new(outcome, 0));
        listed.score =
            ended.or(context.known.value(*game, &after)?).map(|value| sign * score::of(value, 1));
        winning = winning.max(listed.score.filter(|&score| score > 0).map(|score| (score, place)));
    }
    let merit = |place: &usize| {
        (answer.moves[*place].visits, answer.moves[*place].result.map(f64::to_bits))
    };
    let best = winning.map(|(_, place)| place).or((0..moves.len()).max_by_key(merit)).unwrap_or(0);
    Ok(Answer {
        line: context.answer(&trees[0].line(&moves[best]))?.line,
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
    /// The sum of the results, for the side that plays `mv`.
    total: f64,
    /// `total / visits`, kept so that choosing needs no division. It is infinite before the first
    /// visit, so that every child is tried once.
    mean: f32,
    /// `1 / sqrt(visits)`, kept for the same reason.
    uncertainty: f32,
    /// Its result is known, so it has no children and needs no playout.
    is_decided: bool,
}

struct Tree<'a, G: Game> {
    context: &'a Context<'a, G>,
    nodes: Vec<Node<G::Move>>,
    root_children: Range<usize>,
    visits: u32,
    capacity: usize,
    rng: Rng,
    /// The nodes of this iteration, each with the side that chose it.
    path: Vec<(usize, Side)>,
    moves: Vec<G::Move>,
}

impl<'a, G: Game> Tree<'a, G> {
    fn new(context: &'a Context<'a, G>, thread: usize) -> Result<Self> {
        let memory = context.settings.memory as usize / context.workers.count();
        let capacity = (memory / size_of::<Node<G::Move>>()).min(u32::MAX as usize);
        let mut seeds = Rng::with_seed(context.settings.seed);
        let rng = std::iter::repeat_with(|| seeds.fork()).nth(thread).unwrap_or(seeds);
        let nodes = Vec::new();
        let path = Vec::new();
        let moves = context.root_moves()?;
        let mut tree = Tree {
            context,
            nodes,
            root_children: 0..moves.len(),
            visits: 0,
            capacity,
            rng,
            path,
            moves,
        };
        tree.add_children();
        Ok(tree)
    }

    /// Makes nodes of `moves`, and returns their range. They are shuffled, because unvisited
    /// children are tried in order.
    fn add_children(&mut self) -> Range<u32> {
        let first = self.nodes.len() as u32;
        self.rng.shuffle(&mut self.moves);
        let node = |mv| Node {
            mv,
            children: 0..0,
            visits: 0,
            total: 0.0,
            mean: f32::INFINITY,
            uncertainty: 0.0,
            is_decided: false,
        };
        self.nodes.extend(self.moves.drain(..).map(node));
        first..self.nodes.len() as u32
    }

    /// Reserves room for `count` more nodes, unless the tree's share of memory is used up.
    fn has_room(&mut self, count: usize) -> bool {
        let len = self.nodes.len();
        let left = self.capacity.saturating_sub(self.nodes.len());
        len + count <= self.nodes.capacity()
            || count <= left && self.nodes.try_reserve_exact(len.clamp(count, left)).is_ok()
    }

    fn list_moves(&mut self, position: &G::Position) -> Result<()> {
        self.moves.clear();
        self.context.game.moves(position, |mv| self.moves.push(mv))
    }

    /// Selects a leaf, expands it, plays out from it, and updates the path.
    fn iterate(&mut self) -> Result<()> {
        let game = self.context.game;
        let mut position = self.context.root.clone();
        let mut children = self.root_children.clone();
        let mut visits = self.visits;
        self.path.clear();
        let result_for_white = loop {
            let index = self.choose(children, visits);
            let chooser = game.to_move(&position);
            self.path.push((index, chooser));
            let node = &self.nodes[index];
            if node.is_decided {
                break for_side(chooser, node.mean);
            }
            position = game.play(&position, &node.mv);
            visits = node.visits;
            if visits == 0
                && let Some(outcome) = self.known_outcome(&position)?
            {
                self.nodes[index].is_decided = true;
                break for_side(game.to_move(&position), outcome as u8 as f32 / 2.0);
            }
            // A leaf gets its children at its second visit, which most never have.
            if visits > 0 && node.children.is_empty() && self.nodes.len() < self.capacity {
                self.list_moves(&position)?;
                if self.has_room(self.moves.len()) {
                    self.nodes[index].children = self.add_children();
                }
            }
            children =
                self.nodes[index].children.start as usize..self.nodes[index].children.end as usize;
            if children.is_empty() {
                break self.play_out(position)?;
            }
        };
        self.visits += 1;
        for &(index, chooser) in &self.path {
            let node = &mut self.nodes[index];
            node.visits += 1;
            node.total += f64::from(for_side(chooser, result_for_white));
            node.mean = (node.total / f64::from(node.visits)) as f32;
            node.uncertainty = (node.visits as f32).sqrt().recip();
        }
        Ok(())
    }

    fn known_outcome(&self, position: &G::Position) -> Result<Option<Outcome>> {
        match self.context.game.outcome(position)? {
            None if self.path.len() <= MAX_PROBE_PLY as usize => Ok(self
                .context
                .known
                .value(self.context.game, position)?
                .map(|value| value.outcome)),
            outcome => Ok(outcome),
        }
    }

    /// The child with the greatest mean + C * sqrt(ln(parent's visits) / its visits).
    #[inline]
    fn choose(&self, children: Range<usize>, visits: u32) -> usize {
        let weight = self.context.settings.exploration as f32 * (visits.max(1) as f32).ln().sqrt();
        let mut best = (children.start, f32::NEG_INFINITY);
        for (index, node) in children.clone().zip(&self.nodes[children]) {
            let upper_bound = node.mean + weight * node.uncertainty;
            best =
                std::hint::select_unpredictable(upper_bound > best.1, (index, upper_bound), best);
        }
        best.0
    }

    /// The result for White of random moves from `position`.
    fn play_out(&mut self, mut position: G::Position) -> Result<f32> {
        let game = self.context.game;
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
                .map(|lead| 0.5 + 0.5 * lead as f32 / ((lead as f32).abs() + WINNING_LEAD))?,
        };
        Ok(for_side(game.to_move(&position), result))
    }

    /// `first`, and then the most visited moves.
    fn line(&self, first: &G::Move) -> Vec<G::Move> {
        let first = self.nodes[self.root_children.clone()].iter().find(|node| node.mv == *first);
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
