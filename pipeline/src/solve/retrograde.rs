//! Passes results from the nodes of a part to their predecessors, in rounds.
//!
//! A node is won if *one* move wins, and lost if *every* move loses. For the second case it counts its
//! open moves.
//!
//! # Example
//!
//! ```text
//! A (White to move) --> B (Black to move) --> D (game over: White has lost)
//!                   \-> C (Black to move) --> E (game over: drawn)
//! ```
//!
//! [`prove`] works outwards from the ends of the game, a ply in each round:
//!
//! - Round 0 passes on D, which is lost. So B has a move that wins in 1.
//! - Round 1 passes on B. So A has a move that loses, and its open moves fall from 2 to 1. That decides
//!   nothing, and no round follows.
//!
//! Neither side can force a win from A or C. If the tree lacks no position, they are draws.
//!
//! Now let C have another move, to a position that the tree lacks. The proof ends just as before, but
//! "undecided" no longer means "drawn". [`spread_doubts`] separates the two, by the same rule:
//!
//! - The new move may win, so C may be won. It may lose too, but C cannot be lost, as E stays open.
//! - So A's last open move may lose, and A may be lost.
//!
//! A and C get no value. A node with no doubt is a draw, whatever the missing positions are worth.

use super::mail::{Notice, Outbox};
use super::part::{Part, Segment, Work, lock};
use super::shelf::Shelved;
use super::state::{MAX_DISTANCE, State, Verdict};
use crate::columns::Parents;
use crate::job::{Error, Phase, Result};

type Mail = Vec<Shelved<Notice>>;
/// The places of some nodes, and what has become known of each.
type News = Vec<(u32, Verdict)>;

/// Gives each node of `part` its final verdict, from what its edge pass has left.
pub(super) fn settle(part: &Part) -> Result<()> {
    part.job.monitor.begin(part.depths().start, Phase::Solve, 0, part.nodes())?;
    let outboxes = &mut Vec::from_iter((0..part.job.pool.count()).map(|_| Outbox::new(part)));
    prove(part, outboxes)?;
    spread_doubts(part, outboxes)
}

/// Decides every node that one side wins whatever lies outside the tree.
///
/// A node is passed on in the round of its distance, so a win takes its shortest line and a loss its
/// longest, though the answers from other parts all come at the start.
fn prove(part: &Part, outboxes: &mut [Outbox]) -> Result<()> {
    // For each segment, the next distance at which it has a node to pass on.
    let mut due = vec![Some(0); part.segments.len()];
    let mut next = Some(0);
    while let Some(distance) = next {
        if distance >= MAX_DISTANCE {
            return Err(Error::Input(format!(
                "solving takes games of at most {MAX_DISTANCE} plies"
            )));
        }
        let is_due = |segment: usize| due[segment] == Some(distance);
        let later = run_round(part, outboxes, is_due, |work, mail, news| {
            let Work { states, predecessors, doubts } = work;
            part.shelf.change(states, |states| {
                for shelved in mail {
                    let mut in_doubt = Vec::new();
                    for notice in part.shelf.take(shelved)? {
                        if notice.verdict.is_decided() {
                            states[notice.place as usize].learn(notice.verdict);
                        } else {
                            in_doubt.push(notice);
                        }
                    }
                    if !in_doubt.is_empty() {
                        doubts.push(part.shelf.put(&in_doubt)?);
                    }
                }
                Ok(if predecessors.is_empty() { None } else { find_due(states, distance, news) })
            })
        })?;
        later.into_iter().for_each(|(segment, distance)| due[segment] = distance);
        next =
            if has_mail(part) { Some(distance + 1) } else { due.iter().flatten().copied().min() };
    }
    Ok(())
}

/// Adds to `news` the nodes that are decided at `distance`, and returns the least distance above it.
fn find_due(states: &[State], distance: u32, news: &mut News) -> Option<u32> {
    const CHUNK: usize = 32;
    let mut least_gap = u32::MAX;
    for (first, chunk) in (0..).step_by(CHUNK).zip(states.chunks(CHUNK)) {
        // This loop has no branch, and most chunks need no other. Smaller distances wrap round.
        let mut has_due = false;
        for state in chunk {
            has_due |= state.verdict.distance() == distance;
            least_gap = least_gap.min(state.verdict.distance().wrapping_sub(distance + 1));
        }
        if has_due {
            let verdicts = (first..).zip(chunk.iter().map(|state| state.verdict));
            news.extend(verdicts.filter(|(_, verdict)| verdict.distance() == distance));
        }
    }
    (least_gap <= MAX_DISTANCE).then(|| distance + 1 + least_gap)
}

/// Marks the undecided nodes that the positions outside the tree could make won or lost.
fn spread_doubts(part: &Part, outboxes: &mut [Outbox]) -> Result<()> {
    for segment in &part.segments {
        *lock(&segment.inbox) = std::mem::take(&mut lock(&segment.work).doubts);
    }
    while has_mail(part) {
        run_round(
            part,
            outboxes,
            |_| false,
            |work, mail, news| {
                part.shelf.change(&mut work.states, |states| {
                    for shelved in mail {
                        let notices = part.shelf.take(shelved)?.into_iter();
                        news.extend(notices.filter_map(|Notice { place, verdict }| {
                            states[place as usize].doubt(verdict).map(|added| (place, added))
                        }));
                    }
                    Ok(())
                })?;
                if !work.predecessors.is_empty() {
                    news.sort_unstable_by_key(|&(place, _)| place);
                }
                Ok(())
            },
        )?;
    }
    Ok(())
}

fn has_mail(part: &Part) -> bool {
    part.segments.iter().any(|segment| !lock(&segment.inbox).is_empty())
}

/// Runs `step` on each segment that has mail or `is_due`, and passes on the news that it finds, in the
/// order of their places. Their notices wait for the next round. Returns each step's segment and result.
fn run_round<T: Send>(
    part: &Part,
    outboxes: &mut [Outbox],
    is_due: impl Fn(usize) -> bool,
    step: impl Fn(&mut Work, Mail, &mut News) -> Result<T> + Sync,
) -> Result<Vec<(usize, T)>> {
    let mail = part.segments.iter().map(|segment| std::mem::take(&mut *lock(&segment.inbox)));
    let tasks = mail.enumerate().filter(|(segment, mail)| is_due(*segment) || !mail.is_empty());
    let tasks = Vec::from_iter(tasks.map(|(segment, mail)| (segment, std::sync::Mutex::new(mail))));
    let results = part.job.pool.map(outboxes, tasks.len(), |outbox, task| -> Result<_> {
        let (place, mail) = &tasks[task];
        let segment = &part.segments[*place];
        let work = &mut *lock(&segment.work);
        let mut news = News::new();
        let result = step(work, std::mem::take(&mut lock(mail)), &mut news)?;
        pass_on(part, segment, work, &mut news, outbox)?;
        part.job.monitor.check_cancelled().map(|()| (*place, result))
    })?;
    outboxes.iter_mut().try_for_each(Outbox::flush)?;
    Ok(results)
}

fn pass_on(
    part: &Part,
    segment: &Segment,
    work: &Work,
    news: &mut News,
    outbox: &mut Outbox,
) -> Result<()> {
    if news.is_empty() || work.predecessors.is_empty() {
        return Ok(());
    }
    let offset_of = part.offsets(segment)?;
    news.iter_mut().for_each(|(place, _)| *place = offset_of(*place as usize));
    work.predecessors.iter().try_for_each(|block| block.pass_on(part, news, outbox))?;
    part.job.monitor.advance(news.iter().filter(|(_, verdict)| verdict.is_decided()).count() as u64)
}
