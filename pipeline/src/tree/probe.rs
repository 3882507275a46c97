//! Single positions and their solved values, as an engine asks a [`Tree`] for them.

use plytree_engine::search::Oracle;
use plytree_engine::{Outcome, Rules, Successor, Value};
use plytree_storage::key::{self, Key};
use plytree_storage::{self as storage, Reach, Unpacked};

use super::answers::Found;
use super::{Node, SolvedValues, Tree, View, level_of};
use crate::job::{Error, Result, with_width};

/// What [`Tree::probe_cached`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probed {
    /// What [`Tree::probe`] gives.
    Answer(Option<Value>),
    /// The answer needs a page from the disk.
    NotCached,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Id,
    Value,
}

impl Question {
    #[inline]
    fn is_answered_by(self, found: Found) -> bool {
        self == Question::Id || found.id.is_none() || found.value.is_some()
    }
}

impl Tree {
    /// The id of what [`Tree::find`] finds. Once the cache has the pages that it needs, it takes no
    /// lock and allocates nothing.
    pub fn find_id(&self, key: &[u64]) -> Result<Option<u64>> {
        Ok(self.ask(key, Question::Id, Reach::Disk)?.id)
    }

    /// What a node is proved to be worth, if the tree is solved.
    pub fn value(&self, id: u64) -> Result<Option<Value>> {
        let view = self.view.load();
        level_of(&view, id)?;
        view.value(id, Reach::Disk)
    }

    /// The [`Tree::value`] of a position's shallowest node, if it has one.
    pub fn probe(&self, key: &[u64]) -> Result<Option<Value>> {
        self.probe_within(key, Reach::Disk)
    }

    /// [`Tree::probe`] from the cache alone. It never reads the disk, and never waits for a thread
    /// that does.
    pub fn probe_cached(&self, key: &[u64]) -> Result<Probed> {
        match self.probe_within(key, Reach::Cache) {
            Err(Error::Storage(storage::Error::NotCached)) => Ok(Probed::NotCached),
            probed => probed.map(Probed::Answer),
        }
    }

    /// Reads the tree's positions and solved values into the cache, the shallowest first, and returns
    /// whether they all fit. If so, no later probe or find reads the disk, until a [`Tree::refresh`].
    /// A cache with room to spare holds them unpacked, which makes a probe several times as fast.
    pub fn preload(&self) -> Result<bool> {
        let store = &self.view().store;
        let values = store.column(SolvedValues::NAME);
        with_width!(store.key_words(), W => Ok(store.probe(Reach::Disk).preload::<W>(values)?))
    }

    #[inline]
    fn probe_within(&self, key: &[u64], reach: Reach) -> Result<Option<Value>> {
        Ok(self.ask(key, Question::Value, reach)?.value.and_then(SolvedValues::decode))
    }

    #[inline]
    fn ask(&self, key: &[u64], question: Question, reach: Reach) -> Result<Found> {
        let view = self.view.load();
        self.check_width(key.len() == view.store.key_words())?;
        if view.locator.rules_out(key) {
            return Ok(Found { id: None, value: None });
        }
        with_width!(key.len(), W => {
            let key = &key::split::<W>(key)[0];
            if let Some(unpacked) = view.store.unpacked() {
                return look_up_unpacked(&view, unpacked, key);
            }
            match view.answers.get(key) {
                Some(found) if question.is_answered_by(found) => Ok(found),
                _ => look_up(&view, key, question, reach).inspect(|&found| view.answers.put(key, found)),
            }
        })
    }

    /// The moves that keep a position's value, in the order of their texts: the quickest wins, the
    /// slowest losses, or all that hold a draw. A position with no solved value has those that
    /// [`minimax`](crate::minimax()) found best, if any.
    pub fn best_moves(&self, key: &[u64]) -> Result<Vec<Successor>> {
        let Some(value) = self.probe(key)? else {
            return self.book_node(key)?.map_or(Ok(Vec::new()), |node| self.best_book_moves(&node));
        };
        let mut best = Vec::new();
        for mv in self.rules.moves(key)? {
            let after = self.probe(&mv.key)?;
            if after.is_some_and(|after| keeps_value(&*self.rules, key, value, &mv.key, after)) {
                best.push(mv);
            }
        }
        Ok(best)
    }

    /// The tree as a search uses it. It must be solved, or a book.
    pub fn as_oracle(&self) -> Result<&dyn Oracle> {
        self.view().check_has_values().map(|()| self as &dyn Oracle)
    }

    fn book_node(&self, key: &[u64]) -> Result<Option<Node>> {
        if self.is_book() { self.find(key) } else { Ok(None) }
    }

    /// Whether it has the values that [`solve`](crate::solve()) gives. A tree whose file of them is
    /// lost counts as not solved, and [`Tree::damage`] says so.
    pub fn is_solved(&self) -> bool {
        SolvedValues::summary(&self.view.load().store).is_some()
    }

    /// Whether it is solved and lacks no position, so that distances are not just upper bounds.
    pub fn is_exact(&self) -> bool {
        let store = &self.view.load().store;
        SolvedValues::are_exact(store) && SolvedValues::summary(store).is_some()
    }
}

#[inline(never)]
fn look_up<const W: usize>(
    view: &View,
    key: &Key<W>,
    question: Question,
    reach: Reach,
) -> Result<Found> {
    let id = view.locate(key, None, reach)?;
    let value = id.filter(|_| question == Question::Value).map(|id| view.value(id, reach));
    Ok(Found { id, value: value.transpose()?.map(SolvedValues::encode) })
}

/// An unpacked tree is as quick as the table of answers, so this goes without that.
#[inline]
fn look_up_unpacked<const W: usize>(
    view: &View,
    unpacked: &Unpacked,
    key: &Key<W>,
) -> Result<Found> {
    match unpacked.find(&view.folded(key)?, 0..u64::MAX) {
        Some((id, value)) => Ok(Found { id: Some(id), value: Some(value as u64) }),
        None => Ok(view.store.check_all_listed().map(|()| Found { id: None, value: None })?),
    }
}

/// Whether the move from `key`, which is worth `value`, to `next`, which is worth `after`, is a best one.
pub(crate) fn keeps_value(
    rules: &dyn Rules,
    key: &[u64],
    value: Value,
    next: &[u64],
    after: Value,
) -> bool {
    let keeps_turn = rules.to_move(next) == rules.to_move(key);
    let outcome = if keeps_turn { after.outcome } else { !after.outcome };
    let distance = after.distance.map(|plies| plies + 1);
    outcome == value.outcome
        && match outcome {
            Outcome::Win => distance <= value.distance,
            Outcome::Draw | Outcome::Loss => distance >= value.distance,
        }
}

impl Oracle for Tree {
    fn value(&self, key: &[u64]) -> plytree_engine::Result<Option<Value>> {
        if self.is_solved() { self.probe(key).map_err(for_the_engine) } else { Ok(None) }
    }

    fn is_exact(&self) -> bool {
        Tree::is_exact(self) || !self.is_solved()
    }

    fn book_moves(&self, key: &[u64]) -> plytree_engine::Result<Vec<(Successor, f64)>> {
        let scored =
            |node: Option<Node>| node.map_or(Ok(Vec::new()), |node| self.scored_moves(&node));
        self.book_node(key).and_then(scored).map_err(for_the_engine)
    }
}

fn for_the_engine(error: Error) -> plytree_engine::Error {
    plytree_engine::Error::Resource(error.to_string())
}
