//! Reading a stored tree: look-ups, lines, edges in batches, and columns.

mod answers;
mod book;
mod cell;
mod columns;
mod edges;
mod levels;
mod line;
mod locator;
mod parents;
mod probe;
mod stats;
mod value_counts;
mod values;
mod view;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwap;
pub(crate) use book::{best_scored, score_of_move};
pub use cell::Cell;
pub use columns::Column;
pub(crate) use columns::{MINIMAX, PATHS, SCORE, StoredColumn, WINS, no_such_column};
pub(crate) use edges::{EdgeScan, Link, Links};
pub(crate) use levels::{depths_within, levels_that_may_hold};
use plytree_engine::{Key, Rules, Successor, games};
use plytree_storage::{self as storage, Dedup, Folder, Level, Manifest, Reach, key};
pub use probe::Probed;
pub(crate) use probe::keeps_value;
pub use stats::{LevelStats, Stats, Status, stats};
pub use value_counts::{LevelValues, LongestWin, ValueCounts};
pub(crate) use values::SolvedValues;
pub(crate) use view::{View, read_in_order};

use crate::job::{Error, Result, with_width};

/// Enough for the keys of 25 million positions in rows.
const CACHE_BYTES: usize = 64 << 20;

/// A stored position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The count of nodes in earlier levels, plus its rank by key in its own.
    pub id: u64,
    /// Its level.
    pub depth: u32,
    /// The position. In a folded tree it is the image that was asked for, or by id the stored one.
    pub key: Key,
}

/// A node as [`Tree::scan`] shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredNode<'a> {
    /// Its id.
    pub id: u64,
    /// Its level.
    pub depth: u32,
    /// The position.
    pub key: &'a [u64],
    /// The id of its parent, unless it is a root.
    pub parent: Option<u64>,
}

/// A legal move, and the node that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The move.
    pub successor: Successor,
    /// The node's id, if the tree has one.
    pub id: Option<u64>,
}

/// A stored tree, open for reading. Many threads may share one.
///
/// It shows the levels that were committed when it was opened or last refreshed.
pub struct Tree {
    rules: Arc<dyn Rules>,
    cache_bytes: usize,
    view: ArcSwap<View>,
    /// Held by a refresh, so that a slow one cannot put an older view over a newer.
    refreshing: Mutex<()>,
}

impl Tree {
    /// Opens the tree of a built-in game. This changes no file, and is safe beside a running job.
    pub fn open(path: &Path) -> Result<Tree> {
        Tree::open_with(path, Tree::built_in_rules(path)?, None)
    }

    /// The built-in game of the tree at `path`.
    pub fn built_in_rules(path: &Path) -> Result<Arc<dyn Rules>> {
        let identity = Manifest::read(&Folder::new(path))?.identity;
        let game = identity.game;
        games::by_name(&game).ok().filter(|_| !identity.is_namesake).ok_or_else(|| {
            Error::Input(format!(
                "{} holds a tree of {game:?}, which is not built in; give its rules, as with `rules`",
                path.display()
            ))
        })
    }

    /// Opens a tree of `rules`, with a cache of `cache_bytes` or else 64 MiB. Rules that differ
    /// from the tree's are refused.
    pub fn open_with(
        path: &Path,
        rules: Arc<dyn Rules>,
        cache_bytes: Option<usize>,
    ) -> Result<Tree> {
        let cache_bytes = cache_bytes.unwrap_or(CACHE_BYTES);
        let view = ArcSwap::new(View::open_for_probes(path, &*rules, cache_bytes)?);
        Ok(Tree { rules, cache_bytes, view, refreshing: Mutex::default() })
    }

    /// Catches up with a job, or with [`trim`](crate::trim()). Ids stay what they were, and queries
    /// on other threads go on meanwhile.
    pub fn refresh(&self) -> Result<()> {
        let _alone = self.refreshing.lock().unwrap_or_else(PoisonError::into_inner);
        let old = self.view();
        let new = View::open_for_probes(old.store.folder().path(), &*self.rules, self.cache_bytes)?;
        if new.store.manifest().identity.difference(&old.store.manifest().identity).is_some() {
            let path = old.store.folder().path().display();
            return Err(Error::Input(format!("{path} now holds a different tree; open it again")));
        }
        self.view.store(new);
        Ok(())
    }

    /// Whether a job has begun, ended or committed something since it was last refreshed.
    pub fn has_changed(&self) -> bool {
        let view = self.view();
        let folder = view.store.folder();
        folder.is_being_written() != view.is_running
            || Manifest::read(folder).ok().as_ref() != Some(view.store.manifest())
    }

    /// The game.
    pub fn rules(&self) -> &Arc<dyn Rules> {
        &self.rules
    }

    /// How transpositions are merged.
    pub fn dedup(&self) -> Dedup {
        self.view().store.manifest().identity.dedup
    }

    /// Whether positions were dropped, so that depths are upper bounds.
    pub fn is_sampled(&self) -> bool {
        self.view().store.is_sampled()
    }

    /// Whether it keeps only the positions of a file. It then counts as sampled too.
    pub fn is_partial(&self) -> bool {
        self.view().store.is_partial()
    }

    /// Whether each node stands for a position and all its images.
    pub(crate) fn has_symmetry(&self) -> bool {
        self.view().rules.is_folded()
    }

    /// The tree in figures.
    pub fn stats(&self) -> Result<Stats> {
        let view = self.view();
        Stats::of(&view.store, view.is_running)
    }

    /// What was found to be wrong with its files when it was opened. The other parts can be read.
    pub fn damage(&self) -> Vec<String> {
        self.view().store.damage().iter().map(ToString::to_string).collect()
    }

    /// The shallowest node of a position.
    pub fn find(&self, key: &[u64]) -> Result<Option<Node>> {
        Ok(self.find_id(key)?.and_then(|id| node_of(&self.view.load(), id, key)))
    }

    /// [`Tree::find_id`] for a batch of keys laid end to end. It sorts them, and reads each page once.
    pub fn find_many(&self, keys: &[u64]) -> Result<Vec<Option<u64>>> {
        self.check_width(keys.len().is_multiple_of(self.rules.key_words()))?;
        let view = self.view();
        let mut keys = Cow::Borrowed(keys);
        if view.rules.is_folded() {
            view.rules.fold(keys.to_mut())?;
        }
        view.ids_of(&keys)
    }

    /// The ids of the nodes at `depth`, if the tree has that level.
    pub fn level(&self, depth: u32) -> Option<Range<u64>> {
        self.view().store.levels().get(depth as usize).map(|level| level.ids())
    }

    /// Visits those of `ids` that the tree has, in order.
    pub fn scan(&self, ids: Range<u64>, visit: impl FnMut(StoredNode)) -> Result<()> {
        self.view().scan(ids, visit)
    }

    /// The node that a line of `plies` moves from a root ends at, given its last position. Under
    /// level dedup it is the one at that depth.
    pub fn find_after(&self, plies: u32, key: &[u64]) -> Result<Option<Node>> {
        match self.dedup() {
            Dedup::Global => self.find(key),
            Dedup::Level => self.find_at(key, plies),
        }
    }

    /// The node with this id.
    pub fn node(&self, id: u64) -> Result<Option<Node>> {
        let view = self.view();
        let Some(level) = view.store.level_of(id) else {
            return Ok(view.store.check_all_listed().map(|()| None)?);
        };
        Ok(Some(Node { id, depth: level.depth(), key: view.keys_of(level, &[id])? }))
    }

    /// The lowest node of the level before that leads to `node`. A root has none.
    pub fn parent(&self, node: &Node) -> Result<Option<Node>> {
        let view = self.view();
        let level = level_of(&view, node.id)?;
        match view.parents_of(level, &[node.id])?.zip(view.level_before(level)) {
            None => Ok(None),
            Some((parents, before)) if before.ids().contains(&parents[0]) => self.node(parents[0]),
            Some(_) => Err(self.wrong_parent(node)),
        }
    }

    /// The legal moves of `node`, in the order of their texts.
    pub fn children(&self, node: &Node) -> Result<Vec<Edge>> {
        let edge = |successor: Successor| {
            let id = self.find_after(node.depth + 1, &successor.key)?.map(|child| child.id);
            Ok(Edge { successor, id })
        };
        self.rules.moves(&node.key)?.into_iter().map(edge).collect()
    }

    /// The node of `key`, given the length of a line from a root to it.
    fn find_at(&self, key: &[u64], ply: u32) -> Result<Option<Node>> {
        let view = self.view.load();
        self.check_width(key.len() == view.store.key_words())?;
        if view.locator.rules_out(key) {
            return Ok(None);
        }
        let found = with_width!(key.len(), W => view.locate(&key::split::<W>(key)[0], Some(ply), Reach::Disk))?;
        Ok(found.and_then(|id| node_of(&view, id, key)))
    }

    #[inline]
    fn check_width(&self, fits: bool) -> Result<()> {
        if fits {
            Ok(())
        } else {
            Err(Error::Input(format!("the key is no position of {}", self.rules.name())))
        }
    }

    pub(crate) fn view(&self) -> Arc<View> {
        self.view.load_full()
    }

    fn wrong_parent(&self, node: &Node) -> Error {
        let cause = format!("no move leads to node {} from its stored parent", node.id);
        storage::Error::damaged(self.view().store.folder().path(), cause).into()
    }
}

fn node_of(view: &View, id: u64, key: &[u64]) -> Option<Node> {
    view.store.level_of(id).map(|level| Node { id, depth: level.depth(), key: key.into() })
}

fn level_of(view: &View, id: u64) -> Result<&Level> {
    view.store.level_of(id).ok_or_else(|| Error::Input(format!("the tree has no node {id}")))
}
