//! Queries on a stored tree.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ops::Range;

use plytree_engine::search::Oracle;
use plytree_pipeline::{Control, Edge, Node, Tree};

use crate::game::{PlytreeGame, thread_count};
use crate::generate::given;
use crate::node::{PLYTREE_NO_NODE, PlytreeEdge, PlytreeNode};
use crate::pointers::{self, Array, hand_out, non_null, put};
use crate::position::PlytreePosition;
use crate::status::{Failure, PlytreeStatus, Result, guard};

/// The most nodes that one call of `plytree_tree_read_level` gives.
const MAX_NODES_READ: usize = 1 << 16;

/// A stored tree, open for reading. It shows the levels that were finished when it was opened or
/// last refreshed. Any number of threads may use and refresh it at once, if its game's callables
/// allow that.
pub struct PlytreeTree {
    pub(crate) game: PlytreeGame,
    pub(crate) tree: Tree,
}

/// How a stored tree is opened.
#[repr(C)]
pub struct PlytreeOpenOptions {
    /// `sizeof(PlytreeOpenOptions)`.
    pub size: usize,
    /// The tree's rules, which are refused if they differ from those that made it. The default is
    /// the built-in game that the tree names.
    pub game: *const PlytreeGame,
    /// The bytes of pages to keep in memory. The default is 64 MiB. A solved table takes about 11
    /// for each position, and a tree of draughts from the start about 2.
    pub cache_bytes: usize,
    /// Not 0 to open a tree that lacks a file, or has one that does not open. Calls that need the
    /// damaged part then fail with `PLYTREE_DAMAGED`, and lost values count as not solved.
    pub allow_damage: u64,
}

impl PlytreeTree {
    pub(crate) fn node(&self, id: u64) -> Result<Node> {
        self.tree.node(id)?.ok_or_else(|| Failure::no_node(id))
    }

    /// What it knows, for a search of `game`.
    pub(crate) fn oracle_for(&self, game: &PlytreeGame) -> Result<&dyn Oracle> {
        if self.game.tag == game.tag {
            Ok(&self.tree)
        } else {
            Err(Failure::input("the tree is of another game"))
        }
    }

    fn scan(&self, ids: Range<u64>) -> Result<Vec<PlytreeNode>> {
        let mut nodes = Vec::new();
        self.tree.scan(ids, |node| {
            let parent = node.parent.unwrap_or(PLYTREE_NO_NODE);
            let position = self.game.position(node.key);
            nodes.push(PlytreeNode { id: node.id, parent, depth: node.depth, position });
        })?;
        Ok(nodes)
    }

    fn edge_to_c(&self, before: &[u64], edge: &Edge) -> Result<PlytreeEdge> {
        Ok(PlytreeEdge {
            id: edge.id.unwrap_or(PLYTREE_NO_NODE),
            played: self.game.move_at(before, edge.successor.place)?,
        })
    }
}

/// Opens the tree in `folder`. This changes no file, and is safe beside a running job. `options`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_open(
    folder: *const c_char,
    options: *const PlytreeOpenOptions,
    tree: Option<&mut MaybeUninit<*mut PlytreeTree>>,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        let out = non_null(tree, "tree")?;
        // SAFETY: it is null or a game.
        let game = match unsafe { options.game.as_ref() } {
            Some(game) => game.clone(),
            None => PlytreeGame::new(Tree::built_in_rules(folder)?),
        };
        let tree = Tree::open_with(folder, game.any.0.clone(), given(options.cache_bytes))?;
        if let Some(damage) = tree.damage().into_iter().next().filter(|_| options.allow_damage == 0)
        {
            return Err(Failure::new(PlytreeStatus::PlytreeDamaged, damage));
        }
        hand_out(out, PlytreeTree { game, tree })
    })
}

/// Closes a tree.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_free(tree: Option<Box<PlytreeTree>>) {
    drop(tree);
}

/// Catches up with a job. Ids stay what they were.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_refresh(tree: Option<&PlytreeTree>) -> PlytreeStatus {
    guard(|| Ok(non_null(tree, "tree")?.tree.refresh()?))
}

/// Its game, which is good for as long as it is and must not be freed, or NULL if it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_game(tree: Option<&PlytreeTree>) -> Option<&PlytreeGame> {
    tree.map(|tree| &tree.game)
}

/// The id of a position's shallowest node, or `PLYTREE_NO_NODE`, which is a success. Once the pages
/// that it needs are in the cache, it takes no lock and allocates nothing.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_find(
    tree: Option<&PlytreeTree>,
    position: PlytreePosition,
    id: Option<&mut MaybeUninit<u64>>,
) -> PlytreeStatus {
    guard(|| {
        let PlytreeTree { game, tree } = non_null(tree, "tree")?;
        put(non_null(id, "id")?, tree.find_id(game.key(&position)?)?.unwrap_or(PLYTREE_NO_NODE))
    })
}

/// `plytree_tree_find` for `count` positions in any order, into as many `ids`. It reads each page
/// once, so a large batch is far faster than single calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_find_many(
    tree: Option<&PlytreeTree>,
    positions: *const PlytreePosition,
    count: usize,
    ids: *mut u64,
) -> PlytreeStatus {
    guard(|| {
        let PlytreeTree { game, tree } = non_null(tree, "tree")?;
        if count == 0 {
            return Ok(());
        }
        let positions = non_null((!positions.is_null()).then_some(positions), "positions")?;
        // SAFETY: it has `count` items.
        let positions = unsafe { std::slice::from_raw_parts(positions, count) };
        // SAFETY: it has room for `count` ids, or is null.
        let ids = unsafe { Array::new(ids, count, "ids") }?;
        let mut keys = Vec::with_capacity(count * game.rules().key_words());
        for position in positions {
            keys.extend_from_slice(game.key(position)?);
        }
        ids.fill(tree.find_many(&keys)?.into_iter().map(|id| id.unwrap_or(PLYTREE_NO_NODE)))
            .map(drop)
    })
}

/// The node with this id, which names its parent.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_node(
    tree: Option<&PlytreeTree>,
    id: u64,
    node: Option<&mut MaybeUninit<PlytreeNode>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = non_null(tree, "tree")?;
        let node = non_null(node, "node")?;
        put(node, tree.scan(id..id.saturating_add(1))?.pop().ok_or_else(|| Failure::no_node(id))?)
    })
}

/// A node's legal moves, as `plytree_moves` lists them. They may lead to other nodes' children, to
/// earlier levels, or out of the tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_children(
    tree: Option<&PlytreeTree>,
    id: u64,
    edges: *mut PlytreeEdge,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = non_null(tree, "tree")?;
        // SAFETY: it has room for `capacity` edges, or is null.
        let edges = unsafe { Array::new(edges, capacity, "edges") }?;
        let count = non_null(count, "count")?;
        let node = tree.node(id)?;
        let mut children = tree.tree.children(&node)?;
        children.sort_by_key(|edge| edge.successor.place);
        let children = tree.game.moves(&node.key)?.into_iter().zip(children);
        put(
            count,
            edges.fill(children.map(|(played, edge)| PlytreeEdge {
                id: edge.id.unwrap_or(PLYTREE_NO_NODE),
                played,
            }))?,
        )
    })
}

/// The ids of all nodes with an edge to a node, in ascending order. The last level of an unfinished
/// tree has no edges. Each call expands whole levels, so give it ample room, and do not ask for the
/// count first. `threads` of 0 means 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_parents(
    tree: Option<&PlytreeTree>,
    id: u64,
    threads: u32,
    ids: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = non_null(tree, "tree")?;
        // SAFETY: it has room for `capacity` ids, or is null.
        let ids = unsafe { Array::new(ids, capacity, "ids") }?;
        let count = non_null(count, "count")?;
        let threads = Some(thread_count(threads));
        put(count, ids.fill(tree.tree.parents(&tree.node(id)?, threads, Control::default())?)?)
    })
}

/// The moves from a root to a node, through stored parents: as many as its depth.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_line(
    tree: Option<&PlytreeTree>,
    id: u64,
    edges: *mut PlytreeEdge,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = non_null(tree, "tree")?;
        // SAFETY: it has room for `capacity` edges, or is null.
        let edges = unsafe { Array::new(edges, capacity, "edges") }?;
        let count = non_null(count, "count")?;
        let (root, line) = tree.tree.line(&tree.node(id)?)?;
        let befores = [&root.key].into_iter().chain(line.iter().map(|edge| &edge.successor.key));
        let line = befores.zip(&line).map(|(before, edge)| tree.edge_to_c(before, edge));
        put(count, edges.fill(line.collect::<Result<Vec<_>>>()?)?)
    })
}

/// Reads the level at `depth`, from its node number `skip` on, into as much of `nodes` as it
/// fills, and at most 65536. `count` is 0 at the level's end. Add each count to `skip` to go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_read_level(
    tree: Option<&PlytreeTree>,
    depth: u32,
    skip: u64,
    nodes: *mut PlytreeNode,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = non_null(tree, "tree")?;
        let count = non_null(count, "count")?;
        // SAFETY: it has room for `capacity` nodes.
        let nodes = unsafe {
            Array::new(non_null((!nodes.is_null()).then_some(nodes), "nodes")?, capacity, "nodes")
        }?;
        if capacity == 0 {
            return Err(Failure::new(
                PlytreeStatus::PlytreeShortBuffer,
                "there is room for no node".into(),
            ));
        }
        let level = tree.tree.level(depth).ok_or_else(|| Failure::no_level(depth))?;
        let first = level.start.saturating_add(skip).min(level.end);
        put(
            count,
            nodes.fill(
                tree.scan(first..level.end.min(first + capacity.min(MAX_NODES_READ) as u64))?,
            )?,
        )
    })
}
