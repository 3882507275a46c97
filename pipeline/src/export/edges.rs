//! Rows of the edge table. A tree stores only parents, so a task lists the moves of its nodes,
//! looks up where they lead, and merges the moves that join the same two nodes.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int32Array, RecordBatch, StringArray};
use plytree_engine::Children;

use super::nodes::{int32, int64};
use super::schema::EdgeColumn;
use super::source::Source;
use crate::job::Result;
use crate::tree::{EdgeScan, Link, Links};

/// A legal move, which is an edge if the selection has its target.
#[derive(Clone, Copy)]
struct Move {
    src: u64,
    dst: u64,
    /// Where its text lies among those of the batch.
    text_start: u32,
    text_end: u32,
    /// How many moves it stands for.
    moves: u32,
    captures: u8,
    is_tree: bool,
}

#[derive(Default)]
struct Moves {
    moves: Vec<Move>,
    texts: String,
}

/// Gives `take` the edges that leave `ids`, which ascend in one level.
pub(super) fn batches(
    source: &Source,
    ids: &[u64],
    take: &mut dyn FnMut(RecordBatch) -> Result<()>,
) -> Result<()> {
    let level = source.level_of(ids[0]);
    let keys = source.view.keys_of(level, ids)?;
    let mut scan =
        EdgeScan::new(&source.view, &*source.rules, level.depth(), ids, &keys, source.edge_rows);
    scan.limit_targets(&source.ids);
    if source.layouts.edges.columns.contains(&EdgeColumn::IsTree) {
        scan.mark_tree_edges();
    }
    loop {
        let mut batch = Moves::default();
        let links = scan.next_batch_of(|keys, children| batch.list(source, keys, children))?;
        let Some(links) = links else { return Ok(()) };
        batch.keep_edges(links);
        batch.merge();
        if !batch.moves.is_empty() {
            take(batch.into_rows(source, level.depth()))?;
        }
    }
}

impl Moves {
    /// Appends every move of `keys`, and replaces `children` with where they lead.
    fn list(&mut self, source: &Source, keys: &[u64], children: &mut Children) -> Result<()> {
        let [has_text, has_captures] = [EdgeColumn::Move, EdgeColumn::Captures]
            .map(|column| source.layouts.edges.columns.contains(&column));
        children.keys.clear();
        children.parents.clear();
        for (place, key) in (0..).zip(keys.chunks_exact(source.view.store.key_words())) {
            source.rules.each_move(key, &mut |mv| {
                let text_start = self.texts.len() as u32;
                // Captures need the text too: an edge takes them from its move with the least text.
                if has_text || has_captures {
                    mv.write_text(&mut self.texts);
                }
                let text_end = self.texts.len() as u32;
                let captures = if has_captures { mv.route().captures().len() as u8 } else { 0 };
                self.moves.push(Move {
                    src: 0,
                    dst: 0,
                    text_start,
                    text_end,
                    moves: 1,
                    captures,
                    is_tree: false,
                });
                children.keys.extend_from_slice(mv.key());
                children.parents.push(place);
            })?;
        }
        Ok(source.rules.fold(&mut children.keys)?)
    }

    /// Gives each move the ends of its link, and drops those that leave the selection.
    fn keep_edges(&mut self, links: Links) {
        let mut links = links.iter();
        self.moves.retain_mut(|mv| {
            let Some(Link { source, target: Some(target), is_tree }) = links.next() else {
                return false;
            };
            *mv = Move { src: source, dst: target, is_tree, ..*mv };
            true
        });
    }

    /// Makes one edge of the moves with the same ends, with the least of their texts.
    fn merge(&mut self) {
        let Moves { moves, texts, .. } = self;
        for siblings in moves.chunk_by_mut(|a, b| a.src == b.src) {
            siblings.sort_unstable_by(|a, b| {
                a.dst.cmp(&b.dst).then_with(|| a.text(texts).cmp(b.text(texts)))
            });
        }
        moves.dedup_by(|mv, kept| {
            let is_same = (mv.src, mv.dst) == (kept.src, kept.dst);
            kept.moves += u32::from(is_same);
            is_same
        });
    }

    fn into_rows(self, source: &Source, depth: u32) -> RecordBatch {
        let edges = || self.moves.iter();
        let layout = &source.layouts.edges;
        let array = |column: &EdgeColumn| -> ArrayRef {
            match column {
                EdgeColumn::Src => int64(edges().map(|edge| edge.src)),
                EdgeColumn::Dst => int64(edges().map(|edge| edge.dst)),
                EdgeColumn::SrcDepth => {
                    Arc::new(Int32Array::from_value(depth as i32, self.moves.len()))
                }
                EdgeColumn::Move => Arc::new(StringArray::from_iter_values(
                    edges().map(|edge| edge.text(&self.texts)),
                )),
                EdgeColumn::Moves => int32(edges().map(|edge| edge.moves.into())),
                EdgeColumn::IsTree => {
                    Arc::new(BooleanArray::from(Vec::from_iter(edges().map(|edge| edge.is_tree))))
                }
                EdgeColumn::Captures => int32(edges().map(|edge| edge.captures.into())),
            }
        };
        RecordBatch::try_new(Arc::clone(&layout.schema), layout.columns.iter().map(array).collect())
            .expect("the arrays follow the layout")
    }
}

impl Move {
    fn text<'a>(&self, texts: &'a str) -> &'a str {
        &texts[self.text_start as usize..self.text_end as usize]
    }
}
