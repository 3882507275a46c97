//! Passes results from children to parents.

use plytree_engine::{Outcome, Side};

use super::graph::Parents;
use super::state::{MAX_NUMBER, State};
use crate::job::{Error, Monitor, PAGE, PagedArray, Phase, Result};

pub(super) struct Retrograde<'a> {
    pub(super) states: PagedArray<State>,
    pub(super) parents: Parents,
    pub(super) nodes: u64,
    /// How many messages may wait, to be delivered in the order of their nodes.
    pub(super) batch: usize,
    pub(super) monitor: &'a Monitor<'a>,
}

impl Retrograde<'_> {
    /// Decides every node that one side wins whatever lies outside the tree, the nearest to the
    /// end first.
    pub(super) fn prove(&mut self) -> Result<()> {
        self.monitor.begin(0, Phase::Solve, 0, self.nodes)?;
        let mut pages = self.all_pages();
        for distance in 0..MAX_NUMBER {
            let tell = |state: &mut State| state.winner_at(distance);
            pages = self.pass(&pages, tell, |state, side| {
                let is_won = state.outcome().is_none()
                    && state.yields_to(side)
                    && (side == state.turn() || !state.is_open());
                if is_won {
                    state.decide(
                        if side == state.turn() { Outcome::Win } else { Outcome::Loss },
                        distance + 1,
                    );
                }
                is_won
            })?;
            if pages.is_empty() {
                return Ok(());
            }
        }
        Err(Error::Input(format!("solving takes games of at most {MAX_NUMBER} plies")))
    }

    /// Marks the other nodes that `side` would win if all outside the tree went its way.
    pub(super) fn hope(&mut self, side: Side) -> Result<()> {
        self.monitor.begin(0, Phase::Solve, 0, self.nodes)?;
        let mut pages = self.all_pages();
        for &page in &pages {
            for state in self.states.page(page)?.iter_mut().filter(|state| state.is_open()) {
                if state.turn() == side || state.number() == 0 {
                    state.give_hope(side);
                }
            }
            self.monitor.check_cancelled()?;
        }
        while !pages.is_empty() {
            let tell = |state: &mut State| state.take_news(side).then_some(side);
            pages = self.pass(&pages, tell, |state, side| {
                let is_new =
                    state.outcome().is_none() && !state.has_hope(side) && state.yields_to(side);
                if is_new {
                    state.give_hope(side);
                }
                is_new
            })?;
        }
        Ok(())
    }

    fn all_pages(&self) -> Vec<usize> {
        (0..self.nodes.div_ceil(PAGE as u64) as usize).collect()
    }

    /// Has the nodes of `pages` `tell` their parents of a side, which those `hear`. Returns the
    /// pages in which that changed a node.
    fn pass(
        &mut self,
        pages: &[usize],
        tell: impl Fn(&mut State) -> Option<Side>,
        hear: impl Fn(&mut State, Side) -> bool,
    ) -> Result<Vec<usize>> {
        let Retrograde { states, parents, batch, monitor, .. } = self;
        let (mut changed, mut tellers, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        let mut deliver = |states: &mut PagedArray<State>, messages: &mut Vec<u64>| {
            if !states.fits() {
                messages.sort_unstable();
            }
            for message in messages.drain(..) {
                if hear(states.at(message / 2)?, Side::BOTH[message as usize % 2]) {
                    let page = (message / 2) as usize / PAGE;
                    changed.resize(changed.len().max(page + 1), false);
                    changed[page] = true;
                }
            }
            monitor.check_cancelled()
        };
        for &page in pages {
            let nodes = ((page * PAGE) as u64..).zip(states.page(page)?);
            tellers.clear();
            tellers.extend(nodes.filter_map(|(id, state)| Some((id, tell(state)?))));
            parents.each(&tellers, |parent, side| {
                messages.push(2 * parent + side as u64);
                if messages.len() < *batch { Ok(()) } else { deliver(states, &mut messages) }
            })?;
            monitor.advance(tellers.len() as u64)?;
        }
        deliver(states, &mut messages)?;
        Ok((0..changed.len()).filter(|&page| changed[page]).collect())
    }
}
