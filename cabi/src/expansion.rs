//! Trees in memory, and visits that keep nothing.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use plytree_engine::expansion::{Expansion, Flow, MoveTree, Node, Visit};
use plytree_engine::foreign::abi::{
    PlytreeBoard, PlytreeIsValid, PlytreeMovesOf, PlytreeRules, PlytreeSide,
};
use plytree_engine::{AnyGame, foreign};

use crate::game::{PlytreeGame, thread_count};
use crate::moves::PlytreeMove;
use crate::node::{PLYTREE_NO_NODE, PlytreeEdge, PlytreeNode};
use crate::pointers::{self, Array, UserData, hand_out, non_null, put};
use crate::position::PlytreePosition;
use crate::status::{Failure, PlytreeStatus, Result, guard};

/// From a visitor: go into this node's children.
pub const PLYTREE_CONTINUE: c_int = 0;
/// From a visitor or a progress callback: end the whole call.
pub const PLYTREE_STOP: c_int = 1;
/// From a visitor: pass over this node's children.
pub const PLYTREE_SKIP: c_int = 2;

/// A game's tree in memory. It never changes, so threads may share it if its callables allow that.
pub struct PlytreeExpansion {
    game: PlytreeGame,
    tree: MoveTree<AnyGame>,
}

/// How an expansion is made.
#[repr(C)]
pub struct PlytreeExpandOptions {
    /// `sizeof(PlytreeExpandOptions)`.
    pub size: usize,
    /// The threads that call the rules, or `PLYTREE_ALL_CORES`. The default is the caller's own.
    pub threads: u32,
    /// Not 0 to have each position once, at its least depth. The default keeps every move
    /// sequence, so that a level's size is the perft.
    pub merge_transpositions: c_int,
    /// The most bytes. The default is half of what the process may use.
    pub memory: u64,
}

/// Sees one node, and returns `PLYTREE_CONTINUE`, `PLYTREE_SKIP` or `PLYTREE_STOP`. `played` led to
/// it, and is NULL at the root. The pointers are good for this call alone.
pub type PlytreeVisitor = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        depth: u32,
        position: *const PlytreePosition,
        played: *const PlytreeMove,
    ) -> c_int,
>;

impl PlytreeExpansion {
    fn new(
        game: PlytreeGame,
        root: PlytreePosition,
        depth: u32,
        options: &PlytreeExpandOptions,
    ) -> Result<Self> {
        let mut expansion = expansion_from(&game, root, options.threads)?
            .merge_transpositions(options.merge_transpositions != 0);
        if options.memory > 0 {
            expansion = expansion.memory(options.memory);
        }
        Ok(PlytreeExpansion { tree: expansion.tree(depth)?, game })
    }

    fn node(&self, id: u64) -> Result<Node<'_, AnyGame>> {
        usize::try_from(id)
            .ok()
            .and_then(|id| self.tree.node(id))
            .ok_or_else(|| Failure::no_node(id))
    }
}

fn expansion_from(
    game: &PlytreeGame,
    root: PlytreePosition,
    threads: u32,
) -> Result<Expansion<AnyGame>> {
    game.key(&root)?;
    Ok(Expansion::new(game.any.clone()).from_position(root.key).threads(thread_count(threads)))
}

/// Makes the tree of `root` to `depth` plies, in memory. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_expand(
    game: Option<&PlytreeGame>,
    root: PlytreePosition,
    depth: u32,
    options: *const PlytreeExpandOptions,
    expansion: Option<&mut MaybeUninit<*mut PlytreeExpansion>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        hand_out(
            non_null(expansion, "expansion")?,
            PlytreeExpansion::new(game.clone(), root, depth, &options)?,
        )
    })
}

/// Generates every possible move from `board`, with `first` to move, up to `depth` plies, by two
/// callables. They and `user` must last until the expansion is freed. The board's own `to_move` is
/// ignored, and `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_generate_moves(
    board: Option<&PlytreeBoard>,
    first: PlytreeSide,
    is_valid: PlytreeIsValid,
    moves_of: PlytreeMovesOf,
    depth: u32,
    user: *mut c_void,
    options: *const PlytreeExpandOptions,
    expansion: Option<&mut MaybeUninit<*mut PlytreeExpansion>>,
) -> PlytreeStatus {
    guard(|| {
        let start = PlytreeBoard { to_move: first, ..*non_null(board, "board")? };
        let is_valid = Some(non_null(is_valid, "is_valid")?);
        let moves_of = Some(non_null(moves_of, "moves_of")?);
        let size = size_of::<PlytreeRules>();
        let name = c"custom".as_ptr();
        // SAFETY: every field may be zero.
        let unset = unsafe { std::mem::zeroed() };
        let rules = PlytreeRules { size, name, user, start, is_valid, moves_of, ..unset };
        // SAFETY: the caller vouches for the callables and for `user`.
        let rules = unsafe { foreign::define(&rules) }?;
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        let game = PlytreeGame::new(rules);
        let root = game.position(&game.rules().start());
        hand_out(
            non_null(expansion, "expansion")?,
            PlytreeExpansion::new(game, root, depth, &options)?,
        )
    })
}

/// Frees an expansion.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_expansion_free(expansion: Option<Box<PlytreeExpansion>>) {
    drop(expansion);
}

/// Its game, which is good for as long as it is and must not be freed, or NULL if it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_expansion_game(
    expansion: Option<&PlytreeExpansion>,
) -> Option<&PlytreeGame> {
    expansion.map(|expansion| &expansion.game)
}

/// The first id at `depth`, and how many nodes are there. Past the last level there are none.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_expansion_level(
    expansion: Option<&PlytreeExpansion>,
    depth: u32,
    first_id: Option<&mut MaybeUninit<u64>>,
    nodes: Option<&mut MaybeUninit<u64>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = &non_null(expansion, "expansion")?.tree;
        let first_id = non_null(first_id, "first_id")?;
        let nodes = non_null(nodes, "nodes")?;
        first_id.write(tree.level(depth).next().map_or(tree.size(), Node::id) as u64);
        put(nodes, tree.level(depth).len() as u64)
    })
}

/// The node with this id. The root's is 0.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_expansion_node(
    expansion: Option<&PlytreeExpansion>,
    id: u64,
    node: Option<&mut MaybeUninit<PlytreeNode>>,
) -> PlytreeStatus {
    guard(|| {
        let expansion = non_null(expansion, "expansion")?;
        let node = non_null(node, "node")?;
        let found = expansion.node(id)?;
        let parent = found.parent().map_or(PLYTREE_NO_NODE, |parent| parent.id() as u64);
        put(
            node,
            PlytreeNode {
                id,
                parent,
                depth: found.depth(),
                position: expansion.game.position(&found.position()),
            },
        )
    })
}

/// A node's legal moves, as `plytree_moves` lists them. Those of the last level leave the tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_expansion_children(
    expansion: Option<&PlytreeExpansion>,
    id: u64,
    edges: *mut PlytreeEdge,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let expansion = non_null(expansion, "expansion")?;
        // SAFETY: it has room for `capacity` edges, or is null.
        let edges = unsafe { Array::new(edges, capacity, "edges") }?;
        let count = non_null(count, "count")?;
        let node = expansion.node(id)?;
        let position = node.position();
        let mut children = node.children();
        let edge = |mv| PlytreeEdge {
            id: children.next().map_or(PLYTREE_NO_NODE, |child| child.id() as u64),
            played: expansion.game.to_c(&position, mv),
        };
        put(count, edges.fill(node.moves()?.iter().map(edge))?)
    })
}

/// The moves from the root to a node: as many as its depth.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_expansion_line(
    expansion: Option<&PlytreeExpansion>,
    id: u64,
    edges: *mut PlytreeEdge,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let expansion = non_null(expansion, "expansion")?;
        // SAFETY: it has room for `capacity` edges, or is null.
        let edges = unsafe { Array::new(edges, capacity, "edges") }?;
        let count = non_null(count, "count")?;
        let mut node = expansion.node(id)?;
        let mut line = Vec::new();
        while let Some((parent, mv)) = node.parent().zip(node.last_move()?) {
            line.push(PlytreeEdge {
                id: node.id() as u64,
                played: expansion.game.to_c(&parent.position(), &mv),
            });
            node = parent;
        }
        put(count, edges.fill(line.into_iter().rev())?)
    })
}

/// Visits every move sequence from `root` to `depth` plies, depth-first, and keeps none. With
/// `threads` of 0 or 1 the order is preorder. With more, `visitor` is called from several at once.
/// To be stopped by the visitor is a success.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_visit(
    game: Option<&PlytreeGame>,
    root: PlytreePosition,
    depth: u32,
    threads: u32,
    visitor: PlytreeVisitor,
    user: *mut c_void,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let visitor = non_null(visitor, "visitor")?;
        let user = UserData(user);
        let visit = |node: &Visit<AnyGame>| {
            let played = node
                .ancestors()
                .last()
                .zip(node.line().last())
                .map(|(before, mv)| game.to_c(before, mv));
            let played = played.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
            // SAFETY: the caller vouches for the visitor, and both values outlive the call.
            match unsafe {
                visitor(user.get(), node.depth(), &game.position(node.position()), played)
            } {
                PLYTREE_CONTINUE => Flow::Continue,
                PLYTREE_SKIP => Flow::Skip,
                _ => Flow::Stop,
            }
        };
        expansion_from(game, root, threads)?.stream(depth, visit)?;
        Ok(())
    })
}
