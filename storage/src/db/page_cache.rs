//! The cache of stored pages, for readers that go through them in order.

use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::address::Address;
use crate::files::Result;

/// About what the cache spends on an entry, beside its page.
const ENTRY_BYTES: u64 = 96;
const USUAL_PAGE_BYTES: usize = 1024;
/// It cedes its memory in so many steps, and keeps the last.
const STEPS: usize = 16;

/// The bytes of pages. RocksDB allocates for every read, even one that its own cache answers.
pub(crate) struct PageCache {
    pages: Cache<Address, Arc<[u8]>, BySize>,
    bytes: usize,
    /// How many of those it has given up to the cache of probes.
    ceded: Mutex<usize>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<Address, Arc<[u8]>> for BySize {
    fn weight(&self, _: &Address, page: &Arc<[u8]>) -> u64 {
        ENTRY_BYTES + page.len() as u64
    }
}

impl PageCache {
    pub(crate) fn new(bytes: usize) -> PageCache {
        let pages =
            Cache::with_weighter((bytes / USUAL_PAGE_BYTES).min(1 << 20), bytes as u64, BySize);
        PageCache { pages, bytes, ceded: Mutex::new(0) }
    }

    pub(crate) fn most_to_cede(&self) -> usize {
        self.bytes / STEPS * (STEPS - 1)
    }

    /// Leaves at least `bytes` of its memory to probes from now on, so that both caches together keep
    /// within one size.
    pub(crate) fn cede(&self, bytes: usize) {
        let mut ceded = self.ceded.lock().unwrap_or_else(PoisonError::into_inner);
        if bytes > *ceded {
            *ceded = bytes.next_multiple_of((self.bytes / STEPS).max(1));
            self.pages.set_capacity(self.bytes.saturating_sub(*ceded) as u64);
        }
    }

    /// The page at `address`. If it is not here, `load` gives it.
    pub(crate) fn get_or_load(
        &self,
        address: &Address,
        load: impl FnOnce() -> Result<Arc<[u8]>>,
    ) -> Result<Arc<[u8]>> {
        match self.pages.get(address) {
            Some(page) => Ok(page),
            None => load().inspect(|page| self.pages.insert(*address, Arc::clone(page))),
        }
    }
}
