//! Rows of the edge table.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int32Array, RecordBatch, StringArray};

use super::nodes::{int32, int64};
use super::part::Source;
use super::schema::EdgeColumn;
use crate::Result;

/// The target of a move that leaves the selection.
const NOWHERE: u64 = u64::MAX;

/// A move, which becomes an edge once its target is known.
#[derive(Clone, Copy)]
struct Move {
    src: u64,
    dst: u64,
    /// Where its text lies among those of the batch.
    text: (u32, u32),
    /// How many moves it stands for.
    moves: u32,
    captures: u8,
    is_tree: bool,
}

#[derive(Default)]
struct Moves {
    moves: Vec<Move>,
    /// The position after each.
    keys: Vec<u64>,
    texts: String,
}

/// Gives `take` the edges that leave `ids`, which ascend in one level.
pub(super) fn batches(
    source: &Source,
    ids: &[u64],
    take: &mut dyn FnMut(RecordBatch) -> Result<()>,
) -> Result<()> {
    let (level, columns) = (source.level_of(ids[0]), &source.layouts.edges.columns);
    let [has_text, has_captures] =
        [EdgeColumn::Move, EdgeColumn::Captures].map(|column| columns.contains(&column));
    let (keys, mut batch) = (source.view.keys_of(level, ids)?, Moves::default());
    for (&src, key) in ids.iter().zip(keys.chunks_exact(source.view.store.key_words())) {
        source.rules.each_move(key, &mut |mv| {
            let start = batch.texts.len() as u32;
            // The least text decides whose captures an edge has.
            if has_text || has_captures {
                mv.write_text(&mut batch.texts);
            }
            let captures = if has_captures { mv.route().captures().len() as u8 } else { 0 };
            let text = (start, batch.texts.len() as u32);
            batch.moves.push(Move { src, dst: NOWHERE, text, moves: 1, captures, is_tree: false });
            batch.keys.extend_from_slice(mv.key());
        })?;
        if batch.moves.len() >= source.edge_rows || ids.last() == Some(&src) {
            batch.resolve(source, level.depth())?;
            batch.merge();
            let full = std::mem::take(&mut batch);
            if !full.moves.is_empty() {
                take(full.into_rows(source, level.depth()))?;
            }
        }
    }
    Ok(())
}

impl Moves {
    fn resolve(
        &mut self,
        Source { view, rules, layouts, ids, .. }: &Source,
        depth: u32,
    ) -> Result<()> {
        let mut levels = view.levels_after(depth, &**rules);
        levels.retain(|level| ids.contains(&level.ids().start));
        let has_tree = layouts.edges.columns.contains(&EdgeColumn::IsTree);
        view.find_each(&std::mem::take(&mut self.keys), &levels, &mut |reader, level, hits| {
            let targets = Vec::from_iter(hits.iter().map(|(_, rank)| level.ids().start + rank));
            let wants_parents = has_tree && level.depth() == depth + 1;
            let parents =
                if wants_parents { view.parents_of(reader, level, &targets)? } else { None };
            for (hit, (&(place, _), dst)) in hits.iter().zip(targets).enumerate() {
                let mv = &mut self.moves[place];
                (mv.dst, mv.is_tree) =
                    (dst, parents.as_ref().is_some_and(|parents| parents[hit] == mv.src));
            }
            Ok(())
        })
    }

    /// Makes one edge of the moves with the same ends, with the least of their texts.
    fn merge(&mut self) {
        let Moves { moves, texts, .. } = self;
        moves.retain(|mv| mv.dst != NOWHERE);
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
        let (edges, layout) = (|| self.moves.iter(), &source.layouts.edges);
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
        &texts[self.text.0 as usize..self.text.1 as usize]
    }
}
