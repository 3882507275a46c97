//! Iterative deepening: alpha-beta at one depth after another, until a limit is reached or the
//! result is proved. Each depth leaves its best moves in the table, which orders the moves of the
//! next.

use std::sync::atomic::Ordering::Relaxed;

use super::alphabeta::{Searcher, Shared};
use super::table::Table;
use super::{Answer, Context, MAX_DEPTH, score};
use crate::rules::{Game, Outcome, Result, Value};

pub(super) fn search<G: Game>(context: &Context<G>) -> Result<Answer> {
    let settings = context.settings;
    let mut shared = Shared::new(Table::new(settings.memory), context.workers.count());
    let mut answer = Answer::default();
    for depth in 1..=settings.depth.unwrap_or(MAX_DEPTH) {
        shared.table.reserve(2 * answer.nodes);
        *shared.is_over.get_mut() = false;
        // Every thread searches the root, and they keep out of each other's way. The first to
        // finish has the answer.
        let threads = context.workers.count();
        let found = context.workers.map(&mut vec![(); threads], threads, |(), _| {
            Searcher::new(context, &shared, depth).run()
        })?;
        answer.nodes = shared.nodes.load(Relaxed);
        let Some(found) = found.into_iter().flatten().next() else { break };

        let zero_is_draw = found.is_exhaustive && !context.known.has_repeated();
        let is_drawn = zero_is_draw && found.score == 0;
        let value = score::proof(found.score).or(is_drawn.then(|| Value::new(Outcome::Draw, 0)));
        let ends_within_depth =
            value.and_then(|value| value.distance).is_some_and(|plies| plies <= depth);
        let is_shortest = context.known.is_exact() && ends_within_depth;
        answer = Answer {
            nodes: answer.nodes,
            depth: Some(depth),
            score: Some(found.score),
            value,
            exact: is_drawn || is_shortest,
            ..context.answer(&found.line)?
        };
        for (mv, score) in answer.moves.iter_mut().zip(found.scores) {
            mv.score = score;
            mv.is_draw = zero_is_draw && score == Some(0);
        }
        settings.progress.inspect(|progress| progress(&answer));

        let is_proved = ends_within_depth && settings.unpruned_plies == 0;
        if found.is_exhaustive || is_proved || context.clock.is_up() {
            break;
        }
    }
    Ok(answer)
}
