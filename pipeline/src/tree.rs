use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use plytree_engine::{Key, Rules, games};
use plytree_storage::{self as storage, Dedup, Folder, Level, Manifest, Reader, Store};

use crate::{Error, Result, Stats};

/// Enough for the index of a tree of some billion nodes.
const CACHE_BYTES: usize = 64 << 20;

/// A stored position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The count of nodes in earlier levels, plus its rank by key in its own.
    pub id: u64,
    /// Its level.
    pub depth: u32,
    /// The position.
    pub key: Key,
}

/// A stored tree, open for reading. Many threads may share one.
///
/// It shows the levels that were committed when it was opened or last refreshed.
pub struct Tree {
    rules: Arc<dyn Rules>,
    cache_bytes: usize,
    view: RwLock<Arc<View>>,
}

/// The tree at one moment.
struct View {
    store: Store,
    is_running: bool,
    /// Buffers that no query is using now.
    readers: Mutex<Vec<Reader>>,
}

impl View {
    fn open(path: &Path, rules: &dyn Rules, cache_bytes: usize) -> Result<Arc<View>> {
        // Asked on both sides, so that a job that starts or ends meanwhile is not called stopped.
        let was_running = Folder::new(path).is_being_written();
        let store = open_store(path, rules, cache_bytes)?;
        let is_running = was_running || store.folder().is_being_written();
        Ok(Arc::new(View { store, is_running, readers: Mutex::default() }))
    }

    fn read<T>(&self, query: impl FnOnce(&Store, &mut Reader) -> storage::Result<T>) -> Result<T> {
        let idle = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.unwrap_or_default();
        let answer = query(&self.store, &mut reader);
        idle().push(reader);
        Ok(answer?)
    }
}

impl Tree {
    /// Opens the tree of a built-in game. This changes no file, and is safe beside a running job.
    pub fn open(path: &Path) -> Result<Tree> {
        Tree::open_with(path, Tree::built_in_rules(path)?, CACHE_BYTES)
    }

    /// The built-in game of the tree at `path`.
    pub fn built_in_rules(path: &Path) -> Result<Arc<dyn Rules>> {
        Ok(games::by_name(&Manifest::read(&Folder::new(path))?.identity.game)?)
    }

    /// Opens a tree of `rules`, with a cache of `cache_bytes`.
    pub fn open_with(path: &Path, rules: Arc<dyn Rules>, cache_bytes: usize) -> Result<Tree> {
        let view = RwLock::new(View::open(path, &*rules, cache_bytes)?);
        Ok(Tree { rules, cache_bytes, view })
    }

    /// Catches up with a job, or with [`trim`](crate::trim()). Ids stay what they were, and queries
    /// on other threads go on meanwhile.
    pub fn refresh(&self) -> Result<()> {
        let old = self.view();
        let new = View::open(old.store.folder().path(), &*self.rules, self.cache_bytes)?;
        if new.store.manifest().identity != old.store.manifest().identity {
            let path = old.store.folder().path().display();
            return Err(Error::Input(format!("{path} now holds a different tree; open it again")));
        }
        *self.view.write().unwrap_or_else(PoisonError::into_inner) = new;
        Ok(())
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

    /// The tree in figures.
    pub fn stats(&self) -> Result<Stats> {
        let view = self.view();
        Stats::of(&view.store, view.is_running)
    }

    /// The shallowest node of a position.
    pub fn find(&self, key: &[u64]) -> Result<Option<Node>> {
        self.find_among(key, 0..=u32::MAX)
    }

    /// The node that a line of `plies` moves from a root ends at, given its last position. Under
    /// level dedup it is the one at that depth.
    pub fn find_after(&self, plies: u32, key: &[u64]) -> Result<Option<Node>> {
        match self.dedup() {
            Dedup::Global => self.find(key),
            Dedup::Level => self.find_among(key, plies..=plies),
        }
    }

    /// The node with this id.
    pub fn node(&self, id: u64) -> Result<Option<Node>> {
        self.view().read(|store, reader| {
            let Some(level) = store.level_of(id) else { return Ok(None) };
            let ((page, place), words) = (locate(level, id), store.key_words());
            let key = reader.keys(store, level, page)?[place * words..][..words].to_vec();
            Ok(Some(Node { id, depth: level.depth(), key }))
        })
    }

    /// The lowest node of the level before that leads to `node`. A root has none.
    pub fn parent(&self, node: &Node) -> Result<Option<Node>> {
        let view = self.view();
        let Some(level) = view.store.level_of(node.id) else {
            return Err(Error::Input(format!("the tree has no node {}", node.id)));
        };
        let Some(before) = level.depth().checked_sub(1) else { return Ok(None) };
        let (page, place) = locate(level, node.id);
        let rank = view.read(|store, reader| Ok(reader.parents(store, level, page)?[place]))?;
        let before = &view.store.levels()[before as usize];
        if rank >= before.nodes() {
            return Err(self.astray(node));
        }
        self.node(before.ids().start + rank)
    }

    /// The moves from a root to `node`, through stored parents.
    pub fn line(&self, node: &Node) -> Result<Vec<String>> {
        let (mut line, mut child) = (Vec::new(), node.clone());
        while let Some(parent) = self.parent(&child)? {
            let played = self.rules.moves(&parent.key)?.into_iter().find(|mv| mv.key == child.key);
            line.push(played.ok_or_else(|| self.astray(&child))?.text);
            child = parent;
        }
        line.reverse();
        Ok(line)
    }

    fn find_among(&self, key: &[u64], depths: RangeInclusive<u32>) -> Result<Option<Node>> {
        if key.len() != self.rules.key_words() {
            return Err(Error::Input(format!("the key is no position of {}", self.rules.name())));
        }
        self.view().read(|store, reader| {
            for level in store.levels().iter().filter(|level| depths.contains(&level.depth())) {
                if let Some(rank) = reader.find(store, level, key)? {
                    return Ok(Some(Node {
                        id: level.ids().start + rank,
                        depth: level.depth(),
                        key: key.into(),
                    }));
                }
            }
            Ok(None)
        })
    }

    fn view(&self) -> Arc<View> {
        Arc::clone(&self.view.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn astray(&self, node: &Node) -> Error {
        let cause = format!("no move leads to node {} from its stored parent", node.id);
        storage::Error::damaged(self.view().store.folder().path(), cause).into()
    }
}

/// Opens the store of a tree, if `rules` are its rules.
pub(crate) fn open_store(path: &Path, rules: &dyn Rules, cache_bytes: usize) -> Result<Store> {
    let store = Store::open(&Folder::new(path), cache_bytes)?;
    let (game, given) = (&store.manifest().identity.game, rules.name());
    if *game != given || store.key_words() != rules.key_words() {
        return Err(Error::Input(format!(
            "{} holds a tree of {game}, not of {given}",
            path.display()
        )));
    }
    Ok(store)
}

/// The page of a node of `level`, and its place there.
fn locate(level: &Level, id: u64) -> (u64, usize) {
    let rank = id - level.ids().start;
    let page = level.page_of(rank);
    (page, (rank - level.ranks_of(page).start) as usize)
}
