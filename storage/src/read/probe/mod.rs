//! Single look-ups at random, as an engine makes them.
//!
//! A [`Reader`] suits work that goes through pages in order. A probe wants one key of a page, and
//! the next probe another page, so here pages are cached in forms that are searched as they lie:
//!
//! | Stored | Cached | Bytes a node |
//! |---|---|---|
//! | Rows | [`RowSet`] | about 2 |
//! | Limbs | [`LimbSet`] | 8 for each limb |
//! | Limbs of a sample | [`Filter`], and a `LimbSet` only once that has admitted a key | 2 |
//! | A column | [`Numbers`] | 2, or 16 if they are large |
//!
//! A preload that finds room for it holds the whole tree [`Unpacked`] instead.
//!
//! A probe that the cache can answer takes no lock and allocates nothing. Once a page has been
//! searched a few times, it writes to no memory that another thread reads either.

mod cache;
mod directory;
mod filter;
mod limb_set;
mod numbers;
mod preload;
mod row_set;
mod unpack;
mod unpacked;

use std::sync::{Mutex, OnceLock, PoisonError};

use self::cache::{Cache, Cached};
use self::directory::Directory;
use self::filter::Filter;
use self::limb_set::LimbSet;
use self::numbers::Numbers;
use self::row_set::RowSet;
pub use self::unpacked::Unpacked;
use super::pages::{Pages, fetch_uncached};
use super::{Reader, Store};
use crate::catalog::{ColumnEntry, Level};
use crate::codec::key::{self, Key};
use crate::codec::numbers::{Number, PAGE_NUMBERS};
use crate::codec::rows::{self, RowPage};
use crate::codec::{Coding, Malformed, RowShape, fences};
use crate::db::PageCache;
use crate::db::address::PageKind;
use crate::files::{Error, Result};

/// Where a probe may look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// In the cache alone. Where that lacks a page, it fails with [`Error::NotCached`].
    Cache,
    /// On disk too.
    Disk,
}

/// What the probes of one store share. The first of them makes it.
pub(crate) struct ProbeState {
    directory: Directory,
    cache: Cache,
    unpacked: OnceLock<Unpacked>,
    /// Held while that is made, so that two preloads do not both take its memory.
    unpacking: Mutex<()>,
    /// Decoders that no probe is using now.
    readers: Mutex<Vec<Reader>>,
}

/// Looks up single keys and ids in a store.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    store: &'a Store,
    state: &'a ProbeState,
    reach: Reach,
}

/// The only page of a level that could hold a key.
#[derive(Clone, Copy)]
struct Target<'a> {
    level: &'a Level,
    /// Its number in the level, and the one that it is cached under.
    page: u64,
    number: u64,
}

impl Store {
    /// A probe, which costs nothing to make. Only a store that was
    /// [opened for queries](Store::open_for_queries) caches what it reads.
    #[inline]
    pub fn probe(&self, reach: Reach) -> Probe<'_> {
        let state = self.probe_state.get_or_init(|| {
            let directory = Directory::new(self);
            let bytes = self.page_cache.as_ref().map_or(0, PageCache::most_to_cede);
            let cache = Cache::new(bytes, directory.page_counts());
            let (unpacked, unpacking, readers) = Default::default();
            ProbeState { directory, cache, unpacked, unpacking, readers }
        });
        Probe { store: self, state, reach }
    }

    /// The whole tree, if a [preload](Probe::preload) has unpacked it. One search then serves all levels.
    #[inline]
    pub fn unpacked(&self) -> Option<&Unpacked> {
        self.probe_state.get()?.unpacked.get()
    }
}

impl Probe<'_> {
    /// The rank of `key` in `level`, if that has it.
    #[inline]
    pub fn rank<const W: usize>(self, level: &Level, key: &Key<W>) -> Result<Option<u64>> {
        if let Some(unpacked) = self.state.unpacked.get() {
            return Ok(unpacked.find(key, level.ids()).map(|(id, _)| id - level.ids().start));
        }
        let Some((number, group)) = self.state.directory.group_for(level, key) else {
            return Ok(None);
        };
        let in_group = self.read(
            number,
            |_| self.load_fences(level, group.first_page),
            |fences: &Fences| key::last_not_above(key::split(&fences.0), key) as u64,
        )?;
        let target = Target {
            level,
            page: group.first_page + in_group,
            number: group.first_number + in_group,
        };
        let place = match group.coding {
            Coding::Rows(shape) => self.place_in_rows(target, shape, key)?,
            Coding::Limbs if level.follows_cut || self.store.is_partial() => {
                self.place_in_sample(target, key)?
            }
            Coding::Limbs => self.place_in_limbs(target, key)?,
        };
        let first_rank = group.first_rank + in_group * group.coding.page_nodes() as u64;
        Ok(place.map(|place| first_rank + place as u64))
    }

    /// What [`ColumnReader::get`](super::ColumnReader::get) gives.
    #[inline]
    pub fn number(self, column: &ColumnEntry, id: u64) -> Result<Number> {
        let page = id / PAGE_NUMBERS as u64;
        let columns = &self.store.manifest().columns;
        let place = columns.iter().take_while(|other| other.number != column.number).count();
        self.read(
            self.state.directory.column_page(place, page),
            |reader| {
                let mut reader = reader.column(self.store, column);
                Ok(Numbers::new(reader.numbers_from(page * PAGE_NUMBERS as u64)?))
            },
            |numbers: &Numbers| numbers.get(id as usize % PAGE_NUMBERS),
        )
    }

    #[inline]
    fn place_in_rows(self, target: Target, shape: RowShape, key: &[u64]) -> Result<Option<usize>> {
        let Target { level, page, number } = target;
        let (head, tail) = shape.split(key);
        let load = |reader: &mut Reader| {
            fetch_uncached(self.store, level, page, PageKind::Keys, |bytes| {
                let streams = reader.pages.inflater.inflate(bytes, rows::MAX_PAGE_BYTES)?;
                let mut rows = RowPage::default();
                rows.open(streams.into(), level.nodes_in(page))?;
                Ok(RowSet::new(rows))
            })
        };
        let place = self.read(number, load, |rows: &RowSet| rows.place_of(head, tail))?;
        place.map_err(|Malformed| {
            self.pages(&mut Reader::default(), level).malformed(page, PageKind::Keys)
        })
    }

    #[inline]
    fn place_in_limbs(self, target: Target, key: &[u64]) -> Result<Option<usize>> {
        let load = |reader: &mut Reader| self.load_limbs(reader, target);
        self.read(target.number, load, |limbs: &LimbSet| limbs.place_of(key))
    }

    /// A sample has many levels that could hold a key, and one at most that does. So most of its
    /// pages only ever have to say no, which a filter does in an eighth of the memory.
    #[inline]
    fn place_in_sample<const W: usize>(
        self,
        target: Target,
        key: &Key<W>,
    ) -> Result<Option<usize>> {
        let load = |reader: &mut Reader| {
            let limbs = self.load_limbs(reader, target)?;
            let filter = Filter::new::<W>(key::split(&limbs.keys()));
            if filter.admits(key) {
                self.keep(target.number, limbs);
            }
            Ok(filter)
        };
        if self.read(target.number, load, |filter: &Filter| filter.admits(key))? {
            self.place_in_limbs(target, key)
        } else {
            Ok(None)
        }
    }

    fn load_fences(self, level: &Level, first_page: u64) -> Result<Fences> {
        let words = level.group_of(first_page).count() * self.store.key_words();
        fetch_uncached(self.store, level, first_page, PageKind::Fences, |bytes| {
            let mut keys = Vec::with_capacity(words);
            fences::read(bytes, words, &mut keys).map(|()| Fences(keys.into()))
        })
    }

    fn load_limbs(self, reader: &mut Reader, target: Target) -> Result<LimbSet> {
        let Target { level, page, .. } = target;
        let count = level.nodes_in(page);
        fetch_uncached(self.store, level, page, PageKind::Keys, |bytes| {
            let (template, limbs) =
                reader.pages.limbs.limbs(bytes, count, self.store.key_words())?;
            Ok(LimbSet::new(template, limbs, count))
        })
    }

    /// What `ask` makes of a page. If the cache lacks that, `load` gives it.
    #[inline(always)]
    fn read<T: Cached, A>(
        self,
        number: u64,
        load: impl FnOnce(&mut Reader) -> Result<T>,
        ask: impl Fn(&T) -> A,
    ) -> Result<A> {
        match self.state.cache.ask(number, &ask) {
            Some(answer) => Ok(answer),
            None if self.reach == Reach::Cache => Err(Error::NotCached),
            None => self.load_and_ask(number, load, ask),
        }
    }

    #[cold]
    #[inline(never)]
    fn load_and_ask<T: Cached, A>(
        self,
        number: u64,
        load: impl FnOnce(&mut Reader) -> Result<T>,
        ask: impl Fn(&T) -> A,
    ) -> Result<A> {
        let idle = || self.state.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.unwrap_or_default();
        let page = load(&mut reader);
        idle().push(reader);
        let page = page?;
        let answer = ask(&page);
        self.keep(number, page);
        Ok(answer)
    }

    fn keep<T: Cached>(self, number: u64, page: T) {
        self.leave_room(self.state.cache.insert(number, page));
    }

    /// Has the cache of readers leave `bytes` to probes.
    fn leave_room(self, bytes: usize) {
        self.store.page_cache.iter().for_each(|readers_pages| readers_pages.cede(bytes));
    }

    fn pages<'a>(&'a self, reader: &'a mut Reader, level: &'a Level) -> Pages<'a> {
        Pages { store: self.store, level, buffers: &mut reader.pages }
    }
}

/// The first key of each page of a group.
struct Fences(Box<[u64]>);
