//! Alpha-beta at one depth after another.

use std::sync::atomic::Ordering::Relaxed;

use super::alphabeta::{Searcher, Shared};
use super::table::Table;
use super::{Answer, MAX_DEPTH, Task, score};
use crate::rules::{Game, Outcome, Result, Value};

pub(super) fn search<G: Game>(task: &Task<G>) -> Result<Answer> {
    let settings = task.settings;
    let (mut shared, mut answer) =
        (Shared::new(Table::new(settings.memory), task.workers.count()), Answer::default());
    for depth in 1..=settings.depth.unwrap_or(MAX_DEPTH) {
        shared.table.reserve(2 * answer.nodes);
        *shared.is_over.get_mut() = false;
        // Every thread searches the root, and they keep out of each other's way. The first to
        // finish has the answer.
        let threads = task.workers.count();
        let found = task.workers.map(&mut vec![(); threads], threads, |(), _| {
            Searcher::new(task, &shared, depth).run()
        })?;
        answer.nodes = shared.nodes.load(Relaxed);
        let Some(found) = found.into_iter().flatten().next() else { break };

        let is_drawn = found.is_final && found.score == 0 && !task.known.has_repeated();
        let value = score::proof(found.score).or(is_drawn.then(|| Value::new(Outcome::Draw, 0)));
        let is_shortest = task.known.is_exact()
            && value.and_then(|value| value.distance).is_some_and(|plies| plies <= depth);
        answer = Answer {
            nodes: answer.nodes,
            depth: Some(depth),
            score: Some(found.score),
            value,
            exact: is_drawn || is_shortest,
            ..task.answer(&found.line)?
        };
        answer.moves.iter_mut().zip(found.scores).for_each(|(mv, score)| mv.score = score);
        settings.progress.inspect(|progress| progress(&answer));

        let is_over = value.and_then(|value| value.distance).is_some_and(|plies| plies <= depth);
        if found.is_final || is_over && settings.unpruned_plies == 0 || task.clock.is_up() {
            break;
        }
    }
    Ok(answer)
}
