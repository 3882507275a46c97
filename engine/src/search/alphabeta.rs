//! One thread's alpha-beta search to one depth.
//!
//! The table's scores are used only at the depth that they were found for, so the result is that of
//! minimax whatever the table holds, and however many threads there are.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;
use smallvec::SmallVec;

use super::Task;
use super::known::NEAR;
use super::score::{self, INFINITE, MAX_EVALUATION};
use super::table::{Entry, Table};
use crate::rules::{Error, Game, MAX_KEY_WORDS, Result, Tension, Value};

/// Nearer to the leaves, the table and the sorting of moves cost more than they save.
const CAREFUL_DEPTH: u32 = 2;
/// Smaller subtrees are not worth sharing out.
const SHARED_DEPTH: u32 = 3;
const NODES_BETWEEN_CHECKS: u64 = 512;

/// Moves are tried in this order, and last by the evaluations that they lead to.
const BEST_BEFORE: i32 = i32::MAX;
const URGENT: i32 = MAX_EVALUATION + 3;
const KILLER: i32 = MAX_EVALUATION + 1;
const UNRANKED: i32 = i32::MIN;

pub(super) struct Shared {
    pub(super) table: Table,
    pub(super) nodes: AtomicU64,
    pub(super) is_over: AtomicBool,
    /// Marks of the moves that some thread is in. The others leave those for last.
    busy: Box<[AtomicU64]>,
}

impl Shared {
    pub(super) fn new(table: Table, threads: usize) -> Shared {
        let busy = bytemuck::zeroed_slice_box(if threads > 1 { 256 * threads } else { 0 });
        Shared { table, nodes: 0.into(), is_over: false.into(), busy }
    }
}

pub(super) struct Found<M> {
    pub(super) score: i32,
    pub(super) line: Vec<M>,
    /// Of each root move, where it is exact.
    pub(super) scores: Vec<Option<i32>>,
    /// No line was cut off by the depth.
    pub(super) is_final: bool,
}

#[derive(Clone)]
struct Candidate<M> {
    mv: M,
    place: u16,
    rank: i32,
}

#[derive(Clone)]
struct Ply<M> {
    moves: Vec<Candidate<M>>,
    /// The last two moves that were too good for the other side to allow.
    killers: SmallVec<[M; 2]>,
    /// The best line from here, backwards.
    line: Vec<M>,
}

/// A score of None ends the search, and `failure` says if the rules did that.
pub(super) struct Searcher<'a, G: Game> {
    task: &'a Task<'a, G>,
    shared: &'a Shared,
    depth: u32,
    plies: Vec<Ply<G::Move>>,
    scores: Vec<Option<i32>>,
    nodes: u64,
    /// How many scores were evaluations.
    guesses: u64,
    failure: Option<Error>,
}

impl<'a, G: Game> Searcher<'a, G> {
    pub(super) fn new(task: &'a Task<'a, G>, shared: &'a Shared, depth: u32) -> Self {
        let ply = Ply { moves: Vec::new(), killers: SmallVec::new(), line: Vec::new() };
        let plies = vec![ply; (depth + task.settings.capture_plies) as usize + 1];
        Searcher {
            task,
            shared,
            depth,
            plies,
            scores: Vec::new(),
            nodes: 0,
            guesses: 0,
            failure: None,
        }
    }

    /// None if time ran out, or another thread finished first.
    pub(super) fn run(mut self) -> Result<Option<Found<G::Move>>> {
        self.scores = vec![None; self.task.root_moves()?.len()];
        let score = self.visit(&self.task.root, 0, -INFINITE, INFINITE);
        self.shared.is_over.store(true, Relaxed);
        self.shared.nodes.fetch_add(self.nodes % NODES_BETWEEN_CHECKS, Relaxed);
        let line = self.plies.swap_remove(0).line.into_iter().rev().collect();
        let found = score.map(|score| Found {
            score,
            line,
            scores: self.scores,
            is_final: self.guesses == 0,
        });
        self.failure.map_or(Ok(found), Err)
    }

    #[inline]
    fn ok<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure = Some(error)).ok()
    }

    #[cold]
    fn may_go_on(&self) -> Option<()> {
        let nodes = self.shared.nodes.fetch_add(NODES_BETWEEN_CHECKS, Relaxed);
        let is_spent =
            self.task.clock.is_up() || self.task.settings.nodes.is_some_and(|most| nodes >= most);
        (!(self.shared.is_over.load(Relaxed) || is_spent && self.depth > 1)).then_some(())
    }

    /// The score for the side to move. One outside `alpha..beta` is only a bound.
    fn visit(&mut self, position: &G::Position, ply: u32, alpha: i32, beta: i32) -> Option<i32> {
        let game = self.task.game;
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) {
            self.may_go_on()?;
        }
        self.plies[ply as usize].line.clear();
        if let Some(outcome) = self.ok(game.outcome(position))? {
            return Some(score::of(Value::new(outcome, 0), ply));
        }
        if (1..=NEAR).contains(&ply)
            && let Some(value) = self.ok(self.task.known.value(game, position))?
        {
            return Some(score::of(value, ply));
        }
        if ply < self.depth {
            return self.search(position, ply, alpha, beta);
        }
        let may_extend = ply < self.depth + self.task.settings.capture_plies;
        match if may_extend { game.tension(position) } else { Tension::Quiet } {
            Tension::Forced => {
                self.try_moves(position, ply, (alpha, beta), None, None).map(|(score, _)| score)
            }
            tension => {
                self.guesses += 1;
                let standing =
                    self.ok(game.evaluate(position))?.clamp(-MAX_EVALUATION, MAX_EVALUATION);
                if tension == Tension::Quiet || standing >= beta {
                    return Some(standing);
                }
                self.try_moves(position, ply, (alpha, beta), Some(standing), None)
                    .map(|(score, _)| score)
            }
        }
    }

    /// Tries the moves, unless the table tells enough.
    fn search(&mut self, position: &G::Position, ply: u32, alpha: i32, beta: i32) -> Option<i32> {
        let (game, depth, guesses) = (self.task.game, self.depth - ply, self.guesses);
        if depth < CAREFUL_DEPTH && ply > 0 {
            return self
                .try_moves(position, ply, (alpha, beta), None, None)
                .map(|(score, _)| score);
        }
        let key = &mut [0; MAX_KEY_WORDS][..game.key_words()];
        game.encode(position, key);
        let hash = FixedState::default().hash_one(&*key);
        let entry = self.shared.table.get(hash);
        // On the main line the moves are wanted too, and not just the score.
        if let Some(entry) = entry.filter(|_| beta == alpha + 1)
            && (u32::from(entry.depth) == depth || entry.is_final && u32::from(entry.depth) < depth)
            && let score = score::nearer(entry.score, -(ply as i32))
            && (entry.is_at_least && score >= beta || entry.is_at_most && score <= alpha)
        {
            self.guesses += u64::from(!entry.is_final);
            return Some(score);
        }
        let (score, best) = self.try_moves(
            position,
            ply,
            (alpha, beta),
            None,
            Some((hash, entry.map(|entry| entry.best))),
        )?;
        let (is_at_least, is_at_most, is_final) =
            (score > alpha, score < beta, self.guesses == guesses);
        let kept = score::nearer(score, ply as i32);
        self.shared.table.put(
            hash,
            Entry { score: kept, depth: depth as u8, best, is_at_least, is_at_most, is_final },
        );
        Some(score)
    }

    /// The best score and the place of its move. With a `standing` score, only urgent moves are
    /// tried. `filed` is the position's hash, and the move that was best before.
    fn try_moves(
        &mut self,
        position: &G::Position,
        ply: u32,
        (mut alpha, beta): (i32, i32),
        standing: Option<i32>,
        filed: Option<(u64, Option<u16>)>,
    ) -> Option<(i32, u16)> {
        let (game, at) = (self.task.game, ply as usize);
        let mut moves = self.candidates(position, ply, standing.is_some(), filed)?;
        let is_unpruned = ply < self.task.settings.unpruned_plies.min(self.depth);
        let shared_hash = filed
            .filter(|_| !self.shared.busy.is_empty() && self.depth - ply >= SHARED_DEPTH)
            .map(|filed| filed.0);
        let (mut best, mut is_ranked, count) =
            ((standing.unwrap_or(-INFINITE), 0), true, moves.len());
        let mut next = 0;
        while next < moves.len() && best.0 < beta {
            is_ranked = is_ranked && bring_best_forward(&mut moves[next..]);
            let Candidate { mv, place, .. } = moves[next].clone();
            next += 1;
            let mark = shared_hash
                .filter(|_| (2..=count).contains(&next))
                .map(|hash| hash ^ u64::from(place));
            let busy =
                mark.map(|mark| (&self.shared.busy[mark as usize % self.shared.busy.len()], mark));
            if busy.is_some_and(|(slot, mark)| slot.swap(mark, Relaxed) == mark) {
                moves.push(Candidate { mv, place, rank: UNRANKED });
                continue;
            }

            alpha = if is_unpruned { alpha } else { alpha.max(best.0) };
            let child = game.play(position, &mv);
            // After the first move, a window of nothing shows more quickly that another is no better.
            let is_scouting = next > 1 && !is_unpruned && beta > alpha + 1 && ply + 1 < self.depth;
            let mut score = self.descend(
                (position, &child),
                ply,
                alpha,
                if is_scouting { alpha + 1 } else { beta },
            )?;
            if is_scouting && score > alpha && score < beta {
                score = self.descend((position, &child), ply, alpha, beta)?;
            }
            busy.inspect(|(slot, _)| slot.store(0, Relaxed));

            if ply == 0 && score > alpha {
                self.scores[usize::from(place)] = Some(score);
            }
            if score > best.0 {
                best = (score, place);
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
        (parent, child): (&G::Position, &G::Position),
        ply: u32,
        alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        if self.task.game.to_move(child) == self.task.game.to_move(parent) {
            self.visit(child, ply + 1, alpha, beta)
        } else {
            self.visit(child, ply + 1, -beta, -alpha).map(|score| -score)
        }
    }

    fn candidates(
        &mut self,
        position: &G::Position,
        ply: u32,
        only_urgent: bool,
        filed: Option<(u64, Option<u16>)>,
    ) -> Option<Vec<Candidate<G::Move>>> {
        let (game, Ply { moves, killers, .. }) = (self.task.game, &mut self.plies[ply as usize]);
        let (mut moves, mut count) = (std::mem::take(moves), 0usize);
        moves.clear();
        let best_before = filed.and_then(|(_, best)| best).map_or(u32::MAX, u32::from);
        let listed = game.moves(position, |mv| {
            let (place, urgency) = (count as u16, game.urgency(position, &mv));
            count += 1;
            let rank = match killers.iter().position(|killer| *killer == mv) {
                _ if u32::from(place) == best_before => BEST_BEFORE,
                _ if urgency > 0 => URGENT + i32::from(urgency),
                _ if only_urgent => return,
                Some(age) => KILLER + 1 - age as i32,
                None => UNRANKED,
            };
            moves.push(Candidate { mv, place, rank });
        });
        let is_sound = (1..=1 << 16).contains(&count);
        self.ok(listed.and_then(|()| {
            if is_sound {
                Ok(())
            } else {
                Err(Error::Rules(format!("a game that is not over has {count} moves")))
            }
        }))?;
        if filed.is_some() && self.depth - ply > CAREFUL_DEPTH {
            for candidate in moves.iter_mut().filter(|candidate| candidate.rank == UNRANKED) {
                let child = game.play(position, &candidate.mv);
                // The rules need not evaluate a game that is over.
                let score = match self.ok(game.outcome(&child))? {
                    Some(outcome) => score::of(Value::new(outcome, 0), 0),
                    None => self.ok(game.evaluate(&child))?,
                };
                let sign = if game.to_move(&child) == game.to_move(position) { 1 } else { -1 };
                candidate.rank = sign * score.clamp(-MAX_EVALUATION, MAX_EVALUATION);
            }
        }
        Some(moves)
    }
}

/// Returns whether any had a rank.
#[inline]
fn bring_best_forward<M>(moves: &mut [Candidate<M>]) -> bool {
    let best = (1..moves.len())
        .fold(0, |best, place| if moves[place].rank > moves[best].rank { place } else { best });
    moves.swap(0, best);
    moves[0].rank != UNRANKED
}
