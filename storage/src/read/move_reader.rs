//! Parents that are stored as moves. A move gives the parent's key at once, but its rank takes a
//! look-up in the level before.

use std::ops::Range;

use super::open_rows::{OpenPages, search};
use super::pages::{Pages, fetch};
use crate::codec::moves::{self, MovePage};
use crate::codec::{Move, RowShape};
use crate::db::address::PageKind;
use crate::files::{Error, Result};

/// The page of moves that was read last, and buffers for finding its parents.
#[derive(Default)]
pub(super) struct MoveReader {
    depth_and_page: Option<(u32, u64)>,
    page: MovePage,
    choices: Vec<u16>,
    /// For each move, the nodes of the row in hand that it made, and the moves that made any.
    by_move: Vec<Vec<u16>>,
    used_moves: Vec<u16>,
    tails: Vec<u64>,
}

impl MoveReader {
    /// The move of each node at `places` of a page.
    pub(super) fn moves(
        &mut self,
        pages: &mut Pages,
        page: u64,
        places: Range<usize>,
    ) -> Result<impl Fn(usize) -> Move + use<'_>> {
        self.load(pages, page, places.clone())?;
        Ok(move |place: usize| self.page.moves()[usize::from(self.choices[place - places.start])])
    }

    fn load(&mut self, pages: &mut Pages, page: u64, places: Range<usize>) -> Result<()> {
        let Pages { store, level, .. } = *pages;
        if self.depth_and_page != Some((level.depth(), page)) {
            self.depth_and_page = None;
            fetch(store, level, page, PageKind::Parents, |bytes| {
                let stream = pages.buffers.inflater.inflate(bytes, moves::MAX_PAGE_BYTES)?;
                self.page.open(stream, level.nodes_in(page))
            })?;
            self.depth_and_page = Some((level.depth(), page));
        }
        self.page.decode(places, &mut self.choices);
        Ok(())
    }

    /// Appends the rank of the parent of each node at `places` of a page to `ranks`.
    ///
    /// The nodes that one move made in one row have their parents in one row too, so they are
    /// sought together.
    pub(super) fn parent_ranks(
        &mut self,
        pages: &mut Pages,
        open: &mut OpenPages,
        shape: RowShape,
        page: u64,
        mut places: Range<usize>,
        ranks: &mut Vec<u64>,
    ) -> Result<()> {
        self.load(pages, page, places.clone())?;
        let MoveReader { page: move_page, choices, by_move, used_moves, tails, .. } = self;
        by_move.resize(by_move.len().max(move_page.moves().len()), Vec::new());
        let mut choices = &choices[..];
        while !places.is_empty() {
            // The row is copied, because finding its parents may close its page.
            let children = open.get(pages, shape, page)?;
            let row = children.rows.row_of(places.start);
            let head = children.rows.heads()[row];
            let held = children.rows.places(row);
            let count = held.end.min(places.end) - places.start;
            let start = places.start - held.start;
            children.tails(pages, row, start + count)?[start..][..count].clone_into(tails);
            places.start += count;

            used_moves.drain(..).for_each(|choice| by_move[usize::from(choice)].clear());
            for (node, &choice) in (0..).zip(&choices[..count]) {
                let nodes = &mut by_move[usize::from(choice)];
                if nodes.is_empty() {
                    used_moves.push(choice);
                }
                nodes.push(node);
            }
            choices = &choices[count..];

            let first = ranks.len();
            ranks.resize(first + count, 0);
            for &choice in &*used_moves {
                let mv = move_page.moves()[usize::from(choice)];
                let parents =
                    ParentRow { shape, head: head ^ mv.head, tails, tail_change: mv.tail };
                let nodes = &mut by_move[usize::from(choice)];
                if !parents.rank(&mut pages.before(), open, nodes, &mut ranks[first..])? {
                    let cause = format!(
                        "a parent in page {page} of level {} is not in the level before",
                        pages.level.depth()
                    );
                    return Err(Error::damaged(pages.store.folder().path(), cause));
                }
            }
        }
        Ok(())
    }
}

/// The parents that one move has in one row.
struct ParentRow<'a> {
    shape: RowShape,
    head: u128,
    /// Those of the children.
    tails: &'a [u64],
    tail_change: u64,
}

impl ParentRow<'_> {
    /// Sets the rank of the parent of each of `nodes`, which are places in `tails` and `ranks`, and
    /// empties them. Returns whether the level of `pages` has them all.
    fn rank(
        &self,
        pages: &mut Pages,
        open: &mut OpenPages,
        nodes: &mut Vec<u16>,
        ranks: &mut [u64],
    ) -> Result<bool> {
        let tail_of = |&node: &u16| self.tails[usize::from(node)] ^ self.tail_change;
        let mut elsewhere = Vec::new();
        // A long row spans several pages.
        while let Some(first) = nodes.first() {
            let Some(page) = open.holding(pages, self.shape, self.head, tail_of(first))? else {
                return Ok(false);
            };
            let Ok(row) = page.rows.heads().binary_search(&self.head) else { return Ok(false) };
            let first_rank = page.first_rank + page.rows.places(row).start as u64;
            let is_whole = row > 0 && row + 1 < page.rows.heads().len();
            let greatest = nodes.iter().map(tail_of).fold(0, u64::max);
            let stored = page.tails_through(pages, row, greatest)?;
            if !is_whole {
                let held = stored[0]..=stored[stored.len() - 1];
                elsewhere.extend(nodes.extract_if(1.., |node| !held.contains(&tail_of(node))));
            }
            let mut found = 0;
            search(stored, nodes.iter().map(tail_of), |at, place| {
                ranks[usize::from(nodes[at])] = first_rank + place as u64;
                found += 1;
            });
            if found < nodes.len() {
                return Ok(false);
            }
            nodes.clear();
            nodes.append(&mut elsewhere);
        }
        Ok(true)
    }
}
