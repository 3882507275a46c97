//! The groups of pages of all levels, in flat arrays. A level's record has the same facts, but
//! behind several pointers.

use std::ops::Range;

use super::cache::PageCounts;
use crate::catalog::Level;
use crate::codec::Coding;
use crate::codec::key::{self, Key};
use crate::codec::numbers::PAGE_NUMBERS;
use crate::db::address::GROUP_PAGES;
use crate::read::Store;

#[derive(Default)]
pub(super) struct Directory {
    /// For each level, its groups and its last key.
    levels: Vec<Range<usize>>,
    last_keys: Vec<u64>,
    groups: Vec<Group>,
    first_keys: Vec<u64>,
    pages_per_column: u64,
    page_counts: PageCounts,
}

/// Where a group's first page stands. The others follow it.
pub(super) struct Group {
    pub(super) coding: Coding,
    /// In its level.
    pub(super) first_page: u64,
    pub(super) first_rank: u64,
    /// Among all the store's pages of its coding.
    pub(super) first_number: u64,
}

impl Directory {
    pub(super) fn new(store: &Store) -> Directory {
        let mut directory = Directory::default();
        store.levels().iter().for_each(|level| directory.add(level));
        directory.pages_per_column = store.nodes().div_ceil(PAGE_NUMBERS as u64);
        directory.page_counts.fences = directory.groups.len() as u64;
        if store.is_sampled() {
            directory.page_counts.filters = directory.page_counts.limbs;
        }
        directory.page_counts.numbers =
            directory.pages_per_column * store.manifest().columns.len() as u64;
        directory
    }

    fn add(&mut self, level: &Level) {
        let coding = level.coding();
        let numbered = match coding {
            Coding::Limbs => &mut self.page_counts.limbs,
            Coding::Rows(_) => &mut self.page_counts.rows,
        };
        let first_group = self.groups.len();
        let mut range_start = 0;
        for range in level.ranges() {
            for first_page in (range_start..range_start + range.pages()).step_by(GROUP_PAGES) {
                let first_rank = level.ranks_of(first_page).start;
                let first_number = *numbered + first_page;
                self.groups.push(Group { coding, first_page, first_rank, first_number });
            }
            self.first_keys.extend_from_slice(&range.fences);
            range_start += range.pages();
        }
        *numbered += level.pages();
        self.levels.push(first_group..self.groups.len());
        self.last_keys.extend_from_slice(level.last_key());
    }

    pub(super) fn page_counts(&self) -> PageCounts {
        self.page_counts
    }

    /// The groups of `level`, each with its number among all groups.
    pub(super) fn groups_of(
        &self,
        level: &Level,
    ) -> impl Iterator<Item = (u64, &Group)> + Clone + use<'_> {
        self.levels[level.depth() as usize]
            .clone()
            .map(|number| (number as u64, &self.groups[number]))
    }

    /// The only group of `level` that could hold `key`, and its number among all groups.
    #[inline]
    pub(super) fn group_for<const W: usize>(
        &self,
        level: &Level,
        key: &Key<W>,
    ) -> Option<(u64, &Group)> {
        let depth = level.depth() as usize;
        let groups = self.levels[depth].clone();
        let first_keys = &key::split(&self.first_keys)[groups.clone()];
        if key::less(key, &first_keys[0]) || key::less(&key::split(&self.last_keys)[depth], key) {
            return None;
        }
        let number = groups.start + key::last_not_above(first_keys, key);
        Some((number as u64, &self.groups[number]))
    }

    /// The number of a page of the column at `place` in the manifest.
    #[inline]
    pub(super) fn column_page(&self, place: usize, page: u64) -> u64 {
        place as u64 * self.pages_per_column + page
    }
}
