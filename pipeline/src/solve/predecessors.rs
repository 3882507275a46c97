//! Each node's predecessors: the nodes that have a move to it. The retrograde passes follow edges
//! backwards, and the tree stores only one parent of a node, so solving builds this index.
//!
//! The targets are cut into blocks of [`BLOCK_NODES`] ids. A block lists the edges that lead into
//! it, by target and then by source. An edge is two varints: the step from the previous target, and
//! the signed step from the previous source. Both start from the block's first id.

use std::path::Path;

use plytree_storage::codec::varint;

use crate::job::{PagedArray, Result};

/// How many nodes have their predecessors decoded together.
pub(super) const BLOCK_NODES: u64 = 64;

/// An edge as `[target, source]`, which is a key that sorts by target.
pub(super) type ReversedEdge = [u64; 2];

/// The encoded blocks, which spill to disk if they outgrow their memory.
pub(super) struct Predecessors {
    bytes: PagedArray<u8>,
    len: u64,
    /// Where each block ends in `bytes`.
    block_ends: PagedArray<u64>,
    /// A buffer for the block that is being decoded.
    block: Vec<u8>,
}

impl Predecessors {
    /// An empty index, which takes a quarter of the memory for runs.
    pub(super) fn new(run_bytes: usize, scratch: &Path) -> Predecessors {
        Predecessors {
            bytes: PagedArray::new(0, run_bytes / 5, scratch),
            len: 0,
            block_ends: PagedArray::new(0, run_bytes / 20, scratch),
            block: Vec::new(),
        }
    }

    /// Lets it use `memory` more bytes.
    pub(super) fn allow(&mut self, memory: usize) {
        self.bytes.allow(memory / 8 * 7);
        self.block_ends.allow(memory / 8);
    }

    /// Adds the blocks that come next.
    pub(super) fn append(&mut self, mut encoded: BlockEncoder) -> Result<()> {
        encoded.block_ends.iter_mut().for_each(|end| *end += self.len);
        self.block_ends.write(encoded.first_block, &encoded.block_ends)?;
        self.bytes.write(self.len, &encoded.bytes)?;
        self.len += encoded.bytes.len() as u64;
        Ok(())
    }

    /// Calls `visit` with each predecessor of each of `nodes`, and with that node's tag. The nodes
    /// must ascend, so that each block is decoded once.
    pub(super) fn for_each<T: Copy>(
        &mut self,
        nodes: &[Tagged<T>],
        mut visit: impl FnMut(u64, T) -> Result<()>,
    ) -> Result<()> {
        for mut nodes in nodes.chunk_by(|a, b| a.id / BLOCK_NODES == b.id / BLOCK_NODES) {
            let block = nodes[0].id / BLOCK_NODES;
            let start = if block == 0 { 0 } else { *self.block_ends.at(block - 1)? };
            self.bytes.read(start..*self.block_ends.at(block)?, &mut self.block)?;
            let mut bytes = &self.block[..];
            let mut target = block * BLOCK_NODES;
            let mut source = target;
            while let Ok(target_step) = varint::read(&mut bytes)
                && let Ok(source_step) = varint::read(&mut bytes)
            {
                target += target_step;
                source = varint::unzigzag(source, source_step);
                while nodes.first().is_some_and(|node| node.id < target) {
                    nodes = &nodes[1..];
                }
                match nodes.first() {
                    Some(node) if node.id == target => visit(source, node.tag)?,
                    Some(_) => {}
                    None => break,
                }
            }
        }
        Ok(())
    }
}

/// A node, and what its predecessors are to be visited with.
pub(super) struct Tagged<T> {
    pub(super) id: u64,
    pub(super) tag: T,
}

/// Encodes consecutive blocks apart from the index, so that tasks can work in parallel.
pub(super) struct BlockEncoder {
    first_block: u64,
    block_ends: Vec<u64>,
    bytes: Vec<u8>,
    previous: ReversedEdge,
}

impl BlockEncoder {
    pub(super) fn new(first_block: u64) -> BlockEncoder {
        BlockEncoder {
            first_block,
            block_ends: Vec::new(),
            bytes: Vec::new(),
            previous: [first_block * BLOCK_NODES; 2],
        }
    }

    /// Adds an edge. They must come in ascending order.
    #[inline]
    pub(super) fn add(&mut self, edge: ReversedEdge) {
        let [target, source] = edge;
        self.end_blocks_before(target / BLOCK_NODES);
        let [previous_target, previous_source] = self.previous;
        varint::write(target - previous_target, &mut self.bytes);
        varint::write(varint::zigzag(previous_source, source), &mut self.bytes);
        self.previous = edge;
    }

    /// Ends every block before `block`, including those that no edge leads into.
    #[inline]
    pub(super) fn end_blocks_before(&mut self, block: u64) {
        let ended = (block - self.first_block) as usize;
        if ended > self.block_ends.len() {
            self.block_ends.resize(ended, self.bytes.len() as u64);
            self.previous = [block * BLOCK_NODES; 2];
        }
    }
}
