use crate::address::{self, Column};
use crate::codec::page::{self, Decoder};
use crate::codec::{Malformed, parents};
use crate::level::last_at_most;
use crate::{Error, Level, Manifest, PAGE_NODES, Result, Store};

const CACHED_LEVELS: usize = 15;

/// Reads the pages of one [`Store`], into buffers that it reuses. Each thread has its own.
///
/// Every `level` is one of that store's, and every `page` is below the level's
/// [`pages`](Level::pages).
pub struct Reader {
    decoder: Decoder,
    fences: Cached,
    /// By depth, since a join goes round the levels again and again.
    keys: [Cached; CACHED_LEVELS],
    parents: Cached,
    values: Cached,
}

/// The page of a column that was read last.
#[derive(Default)]
struct Cached {
    depth_and_page: Option<(u32, u64)>,
    words: Vec<u64>,
}

impl Cached {
    fn load(
        &mut self,
        (store, level, page): (&Store, &Level, u64),
        column: Column,
        decode: impl FnOnce(&[u8], &mut Vec<u64>) -> Result<(), Malformed>,
    ) -> Result<&[u64]> {
        let wanted = Some((level.depth(), page));
        if self.depth_and_page != wanted {
            self.depth_and_page = None;
            fetch(store, level, page, column, |bytes| decode(bytes, &mut self.words))?;
            self.depth_and_page = wanted;
        }
        Ok(&self.words)
    }
}

impl Default for Reader {
    fn default() -> Reader {
        let (fences, keys, parents, values) = Default::default();
        Reader { decoder: Decoder::new(), fences, keys, parents, values }
    }
}

impl Reader {
    /// The keys of a page.
    pub fn keys(&mut self, store: &Store, level: &Level, page: u64) -> Result<&[u64]> {
        self.keys[level.depth() as usize % CACHED_LEVELS].load(
            (store, level, page),
            Column::Keys,
            |bytes, keys| self.decoder.keys(bytes, nodes_in(level, page), store.key_words(), keys),
        )
    }

    /// For each node of a page, the rank of its parent in the level before.
    pub fn parents(&mut self, store: &Store, level: &Level, page: u64) -> Result<&[u64]> {
        self.parents.load((store, level, page), Column::Parents, |bytes, parents| {
            parents::read(bytes, nodes_in(level, page), parents)
        })
    }

    /// Both [`Reader::keys`] and [`Reader::parents`].
    pub fn nodes(&mut self, store: &Store, level: &Level, page: u64) -> Result<(&[u64], &[u64])> {
        self.keys(store, level, page)?;
        self.parents(store, level, page)?;
        Ok((&self.keys[level.depth() as usize % CACHED_LEVELS].words, &self.parents.words))
    }

    /// The solved value of a node that the store has. There is none if the tree is not solved, or if
    /// a job has changed it since and dropped its values.
    pub fn value(&mut self, store: &Store, id: u64) -> Result<Option<u64>> {
        let Some(solution) = store.manifest().solution else { return Ok(None) };
        let (page, Cached { depth_and_page, words }) = (id / PAGE_NODES as u64, &mut self.values);
        if *depth_and_page != Some((0, page)) {
            *depth_and_page = None;
            let count = (store.nodes() - page * PAGE_NODES as u64).min(PAGE_NODES as u64) as usize;
            let read = store.db().get(&address::values(solution.number, page)).and_then(|bytes| {
                let decoded =
                    bytes.and_then(|bytes| self.decoder.values(bytes.as_ref(), count, words).ok());
                decoded.ok_or_else(|| {
                    Error::damaged(
                        store.db().path(),
                        format!("value page {page} is missing or malformed"),
                    )
                })
            });
            if read.is_err()
                && Manifest::read(store.folder()).is_ok_and(|now| now.solution != Some(solution))
            {
                return Ok(None);
            }
            *depth_and_page = read.map(|()| Some((0, page)))?;
        }
        Ok(Some(words[id as usize % PAGE_NODES]))
    }

    /// The first key of a page, without reading the page.
    pub fn fence(&mut self, store: &Store, level: &Level, page: u64) -> Result<&[u64]> {
        let (place, words) = ((page - level.group_of(page).start) as usize, store.key_words());
        Ok(&self.fences(store, level, page)?[place * words..][..words])
    }

    /// The only page that could hold `key`: the last that does not begin above it.
    pub fn page_for(&mut self, store: &Store, level: &Level, key: &[u64]) -> Result<Option<u64>> {
        let Some(first) = level.group_for(key) else { return Ok(None) };
        Ok(last_at_most(self.fences(store, level, first)?, key).map(|place| first + place as u64))
    }

    /// The rank of `key`, if the level has it.
    pub fn find(&mut self, store: &Store, level: &Level, key: &[u64]) -> Result<Option<u64>> {
        let mut rank = None;
        if !level.ends_before(key)
            && let Some(page) = self.page_for(store, level, key)?
        {
            self.find_in(store, level, page, key, |_, found| rank = Some(found))?;
        }
        Ok(rank)
    }

    /// Calls `found` with the place and the rank of each of `keys` that `page` has, in order.
    pub fn find_in(
        &mut self,
        store: &Store,
        level: &Level,
        page: u64,
        keys: &[u64],
        mut found: impl FnMut(usize, u64),
    ) -> Result<()> {
        let (first, wanted) = (level.ranks_of(page).start, (keys, store.key_words()));
        fetch(store, level, page, Column::Keys, |bytes| {
            self.decoder.find(bytes, nodes_in(level, page), wanted, |place, at| {
                found(place, first + at as u64)
            })
        })
    }

    /// The fences of the group that holds `page`.
    fn fences(&mut self, store: &Store, level: &Level, page: u64) -> Result<&[u64]> {
        let group = level.group_of(page);
        let words = (group.end - group.start) as usize * store.key_words();
        self.fences.load((store, level, group.start), Column::Fences, |bytes, fences| {
            page::plain_words(bytes, words, fences)
        })
    }
}

fn nodes_in(level: &Level, page: u64) -> usize {
    let ranks = level.ranks_of(page);
    (ranks.end - ranks.start) as usize
}

fn fetch<T>(
    store: &Store,
    level: &Level,
    page: u64,
    column: Column,
    decode: impl FnOnce(&[u8]) -> Result<T, Malformed>,
) -> Result<T> {
    let damaged = |state: &str| {
        let cause = format!("{column} page {page} of level {} is {state}", level.depth());
        Error::damaged(store.db().path(), cause)
    };
    let address = address::page(level.place(page), column);
    let decoded = match &store.pages {
        Some(cache) => cache.get(store.db(), &address)?.map(|bytes| decode(&bytes)),
        None => store.db().get(&address)?.map(|bytes| decode(bytes.as_ref())),
    };
    decoded.ok_or_else(|| damaged("missing"))?.map_err(|Malformed| damaged("malformed"))
}
