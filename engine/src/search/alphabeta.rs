//! One thread's alpha-beta search to one depth: principal variation search, with a transposition
//! table, killer moves, and a quiescence search past the depth.
//!
//! The first move of a node is searched with the full window, and the others with a null window,
//! which only asks whether they are better. Say the window is 10 to 50 and the first move scores
//! 20. The second is searched with 20 to 21. If that gives 15, it is no better, and was cheap to
//! refute. If it gives 30, that is only a lower bound, so it is searched again with 20 to 50.
//!
//! All threads search the same tree. A thread marks the move that it is in, and the others put that
//! move off until they have tried the rest, by when its score is often in the table.
//!
//! The table's scores are used only at the depth that they were found for, so the result is that of
//! minimax whatever the table holds, and however many threads there are.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;
use smallvec::SmallVec;

use super::Context;
use super::known::MAX_PROBE_PLY;
use super::score::{self, INFINITE, MAX_EVALUATION};
use super::table::{Entry, Table};
use crate::rules::{Error, Game, MAX_KEY_WORDS, Result, Tension, Value};

/// Nearer to the leaves, the table and the sorting of moves cost more than they save.
const MIN_TABLE_DEPTH: u32 = 2;
/// Smaller subtrees are not worth sharing out.
const MIN_SPLIT_DEPTH: u32 = 3;
const NODES_BETWEEN_CHECKS: u64 = 512;

/// The ranks of moves, which are tried from the highest down: the table's best move, urgent moves,
/// killers, and then the rest, by the evaluations that they lead to where there is depth enough.
const HASH_MOVE: i32 = i32::MAX;
const URGENT: i32 = MAX_EVALUATION + 3;
const KILLER: i32 = MAX_EVALUATION + 1;
const UNRANKED: i32 = i32::MIN;

/// What the threads of a search write to.
pub(super) struct Shared {
    pub(super) table: Table,
    pub(super) nodes: AtomicU64,
    /// Set by the first thread that ends its search, so that the others stop.
    pub(super) is_over: AtomicBool,
    /// Hashes of the moves that some thread is searching now. The other threads leave those for
    /// last.
    busy: Box<[AtomicU64]>,
}

impl Shared {
    pub(super) fn new(table: Table, threads: usize) -> Shared {
        let busy = bytemuck::zeroed_slice_box(if threads > 1 { 256 * threads } else { 0 });
        Shared { table, nodes: 0.into(), is_over: false.into(), busy }
    }
}

pub(super) struct RootResult<M> {
    pub(super) score: i32,
    pub(super) line: Vec<M>,
    /// The score of each root move, where it is exact.
    pub(super) scores: Vec<Option<i32>>,
    /// No line was cut off by the depth.
    pub(super) is_exhaustive: bool,
}

/// The scores that matter at a node. One of `alpha` or less, or `beta` or more, is only a bound.
#[derive(Clone, Copy)]
struct Window {
    alpha: i32,
    beta: i32,
}

/// What looking a position up in the table gave.
#[derive(Clone, Copy)]
struct Probe {
    hash: u64,
    /// The place of the move that was best before.
    best_place: Option<u16>,
}

/// The best score at a node, and the place of its move among the game's moves.
#[derive(Clone, Copy)]
struct Best {
    score: i32,
    place: u16,
}

#[derive(Clone)]
struct Candidate<M> {
    mv: M,
    place: u16,
    rank: i32,
}

#[derive(Clone)]
struct PlyState<M> {
    moves: Vec<Candidate<M>>,
    /// The last two moves that caused a cutoff at this ply.
    killers: SmallVec<[M; 2]>,
    /// The best line from here, backwards.
    line: Vec<M>,
}

/// One thread's search. Its methods return `None` to abandon the search: because a limit was
/// reached, or because the rules failed, in which case `failure` has the error.
pub(super) struct Searcher<'a, G: Game> {
    context: &'a Context<'a, G>,
    shared: &'a Shared,
    depth: u32,
    plies: Vec<PlyState<G::Move>>,
    scores: Vec<Option<i32>>,
    nodes: u64,
    /// How many scores rested on an evaluation. A subtree that adds none was searched to its ends.
    evaluations: u64,
    failure: Option<Error>,
}

impl<'a, G: Game> Searcher<'a, G> {
    pub(super) fn new(context: &'a Context<'a, G>, shared: &'a Shared, depth: u32) -> Self {
        let ply = PlyState { moves: Vec::new(), killers: SmallVec::new(), line: Vec::new() };
        let plies = vec![ply; (depth + context.settings.capture_plies) as usize + 1];
        Searcher {
            context,
            shared,
            depth,
            plies,
            scores: Vec::new(),
            nodes: 0,
            evaluations: 0,
            failure: None,
        }
    }

    /// None if time ran out, or another thread finished first.
    pub(super) fn run(mut self) -> Result<Option<RootResult<G::Move>>> {
        self.scores = vec![None; self.context.root_moves()?.len()];
        let score = self.visit(&self.context.root, 0, -INFINITE, INFINITE);
        self.shared.is_over.store(true, Relaxed);
        self.shared.nodes.fetch_add(self.nodes % NODES_BETWEEN_CHECKS, Relaxed);
        let line = self.plies.swap_remove(0).line.into_iter().rev().collect();
        let found = score.map(|score| RootResult {
            score,
            line,
            scores: self.scores,
            is_exhaustive: self.evaluations == 0,
        });
        self.failure.map_or(Ok(found), Err)
    }

    /// Keeps an error of the rules for [`Searcher::run`] to return.
    #[inline]
    fn or_abandon<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure = Some(error)).ok()
    }

    /// `None` if the search must stop. The first depth ignores the limits, so that there is a move.
    #[cold]
    fn check_limits(&self) -> Option<()> {
        let nodes = self.shared.nodes.fetch_add(NODES_BETWEEN_CHECKS, Relaxed);
        let is_over_budget = self.context.clock.is_up()
            || self.context.settings.nodes.is_some_and(|most| nodes >= most);
        (!(self.shared.is_over.load(Relaxed) || is_over_budget && self.depth > 1)).then_some(())
    }

    /// The score for the side to move. One outside `alpha..beta` is only a bound.
    fn visit(&mut self, position: &G::Position, ply: u32, alpha: i32, beta: i32) -> Option<i32> {
        let game = self.context.game;
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) {
            self.check_limits()?;
        }
        self.plies[ply as usize].line.clear();
        if let Some(outcome) = self.or_abandon(game.outcome(position))? {
            return Some(score::of(Value::new(outcome, 0), ply));
        }
        if (1..=MAX_PROBE_PLY).contains(&ply)
            && let Some(value) = self.or_abandon(self.context.known.value(game, position))?
        {
            return Some(score::of(value, ply));
        }
        if ply < self.depth {
            return self.search(position, ply, alpha, beta);
        }
        let may_extend = ply < self.depth + self.context.settings.capture_plies;
        match if may_extend { game.tension(position) } else { Tension::Quiet } {
            Tension::Forced => self
                .try_moves(position, ply, Window { alpha, beta }, None, None)
                .map(|best| best.score),
            tension => {
                self.evaluations += 1;
                let stand_pat = self
                    .or_abandon(game.evaluate(position))?
                    .clamp(-MAX_EVALUATION, MAX_EVALUATION);
                if tension == Tension::Quiet || stand_pat >= beta {
                    return Some(stand_pat);
                }
                self.try_moves(position, ply, Window { alpha, beta }, Some(stand_pat), None)
                    .map(|best| best.score)
            }
        }
    }

    /// Tries the moves, unless the table tells enough.
    fn search(&mut self, position: &G::Position, ply: u32, alpha: i32, beta: i32) -> Option<i32> {
        let game = self.context.game;
        let depth = self.depth - ply;
        let evaluations_before = self.evaluations;
        if depth < MIN_TABLE_DEPTH && ply > 0 {
            return self
                .try_moves(position, ply, Window { alpha, beta }, None, None)
                .map(|best| best.score);
        }
        let key = &mut [0; MAX_KEY_WORDS][..game.key_words()];
        game.encode(position, key);
        // A root with only some of its moves is another position than the same one further down.
        let is_narrowed = ply == 0 && !self.context.only_moves.is_empty();
        let hash = FixedState::default().hash_one(&*key).rotate_left(is_narrowed.into());
        let entry = self.shared.table.get(hash);
        // Only a null window takes its score from the table. The main line needs its moves too.
        if let Some(entry) = entry.filter(|_| beta == alpha + 1)
            && (u32::from(entry.depth) == depth
                || entry.is_exhaustive && u32::from(entry.depth) < depth)
            && let score = score::nearer(entry.score, -(ply as i32))
            && (entry.is_lower_bound && score >= beta || entry.is_upper_bound && score <= alpha)
        {
            self.evaluations += u64::from(!entry.is_exhaustive);
            return Some(score);
        }
        let probe = Probe { hash, best_place: entry.map(|entry| entry.best) };
        let Best { score, place } =
            self.try_moves(position, ply, Window { alpha, beta }, None, Some(probe))?;
        let entry = Entry {
            score: score::nearer(score, ply as i32),
            depth: depth as u8,
            best: place,
            is_lower_bound: score > alpha,
            is_upper_bound: score < beta,
            is_exhaustive: self.evaluations == evaluations_before,
        };
        self.shared.table.put(hash, entry);
        Some(score)
    }

    /// Searches the moves in order of rank, until one causes a cutoff. In quiescence, `stand_pat`
    /// is the score of not moving, and only urgent moves are tried.
    fn try_moves(
        &mut self,
        position: &G::Position,
        ply: u32,
        window: Window,
        stand_pat: Option<i32>,
        probe: Option<Probe>,
    ) -> Option<Best> {
        let Window { mut alpha, beta } = window;
        let game = self.context.game;
        let at = ply as usize;
        let mut moves = self.candidates(position, ply, stand_pat.is_some(), probe)?;
        let is_unpruned = ply < self.context.settings.unpruned_plies.min(self.depth);
        let shared_hash = probe
            .filter(|_| !self.shared.busy.is_empty() && self.depth - ply >= MIN_SPLIT_DEPTH)
            .map(|probe| probe.hash);
        let mut best = Best { score: stand_pat.unwrap_or(-INFINITE), place: 0 };
        let mut is_ranked = true;
        let count = moves.len();
        let mut next = 0;
        while next < moves.len() && best.score < beta {
            is_ranked = is_ranked && bring_best_forward(&mut moves[next..]);
            let Candidate { mv, place, .. } = moves[next].clone();
            next += 1;
            // The first move is never put off, and no move is put off twice.
            let mark = shared_hash
                .filter(|_| (2..=count).contains(&next))
                .map(|hash| hash ^ u64::from(place));
            let busy =
                mark.map(|mark| (&self.shared.busy[mark as usize % self.shared.busy.len()], mark));
            if busy.is_some_and(|(slot, mark)| slot.swap(mark, Relaxed) == mark) {
                moves.push(Candidate { mv, place, rank: UNRANKED });
                continue;
            }

            alpha = if is_unpruned { alpha } else { alpha.max(best.score) };
            let child = game.play(position, &mv);
            let is_null_window =
                next > 1 && !is_unpruned && beta > alpha + 1 && ply + 1 < self.depth;
            let mut score = self.descend(
                position,
                &child,
                ply,
                alpha,
                if is_null_window { alpha + 1 } else { beta },
            )?;
            if is_null_window && score > alpha && score < beta {
                score = self.descend(position, &child, ply, alpha, beta)?;
            }
            busy.inspect(|(slot, _)| slot.store(0, Relaxed));

            if ply == 0 && score > alpha {
                self.scores[usize::from(place)] = Some(score);
            }
            if score > best.score {
                best = Best { score, place };
                let [here, below] = self.plies.get_disjoint_mut([at, at + 1]).ok()?;
                if score >= beta && here.killers.first() != Some(&mv) {
                    here.killers.truncate(1);
                    here.killers.insert(0, mv);
                } else if score > alpha && score < beta {
                    std::mem::swap(&mut here.line, &mut below.line);
                    here.line.push(mv);
                }
            }
        }
        self.plies[at].moves = moves;
        Some(best)
    }

    /// The score of a child, for the side to move in its parent.
    #[inline]
    fn descend(
        &mut self,
        parent: &G::Position,
        child: &G::Position,
        ply: u32,
        alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        if self.context.game.to_move(child) == self.context.game.to_move(parent) {
            self.visit(child, ply + 1, alpha, beta)
        } else {
            self.visit(child, ply + 1, -beta, -alpha).map(|score| -score)
        }
    }

    /// The moves to try, each with its rank, in the ply's own buffer.
    fn candidates(
        &mut self,
        position: &G::Position,
        ply: u32,
        only_urgent: bool,
        probe: Option<Probe>,
    ) -> Option<Vec<Candidate<G::Move>>> {
        let game = self.context.game;
        let PlyState { moves, killers, .. } = &mut self.plies[ply as usize];
        let mut moves = std::mem::take(moves);
        let mut count = 0usize;
        moves.clear();
        let hash_move = probe.and_then(|probe| probe.best_place).map_or(u32::MAX, u32::from);
        let context = self.context;
        let listed = game.moves(position, |mv| {
            if ply == 0 && !context.allows(&mv) {
                return;
            }
            let place = count as u16;
            let urgency = game.urgency(position, &mv);
            count += 1;
            let rank = match killers.iter().position(|killer| *killer == mv) {
                _ if u32::from(place) == hash_move => HASH_MOVE,
                _ if urgency > 0 => URGENT + i32::from(urgency),
                _ if only_urgent => return,
                Some(age) => KILLER + 1 - age as i32,
                None => UNRANKED,
            };
            moves.push(Candidate { mv, place, rank });
        });
        let is_sound = (1..=1 << 16).contains(&count);
        self.or_abandon(listed.and_then(|()| {
            if is_sound {
                Ok(())
            } else {
                Err(Error::Rules(format!("a game that is not over has {count} moves")))
            }
        }))?;
        if probe.is_some() && self.depth - ply > MIN_TABLE_DEPTH {
            for candidate in moves.iter_mut().filter(|candidate| candidate.rank == UNRANKED) {
                let child = game.play(position, &candidate.mv);
                // The rules need not evaluate a game that is over.
                let score = match self.or_abandon(game.outcome(&child))? {
                    Some(outcome) => score::of(Value::new(outcome, 0), 0),
                    None => self.or_abandon(game.evaluate(&child))?,
                };
                let sign = if game.to_move(&child) == game.to_move(position) { 1 } else { -1 };
                candidate.rank = sign * score.clamp(-MAX_EVALUATION, MAX_EVALUATION);
            }
        }
        Some(moves)
    }
}

/// Swaps the move of the highest rank to the front, and returns whether it has a rank at all.
#[inline]
fn bring_best_forward<M>(moves: &mut [Candidate<M>]) -> bool {
    let best = (1..moves.len())
        .fold(0, |best, place| if moves[place].rank > moves[best].rank { place } else { best });
    moves.swap(0, best);
    moves[0].rank != UNRANKED
}
