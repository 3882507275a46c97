use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::address::Address;
use crate::files::Result;

/// About what the cache spends on an entry, beside its page.
const ENTRY_BYTES: u64 = 96;
const USUAL_PAGE_BYTES: usize = 1024;

/// The bytes of pages. RocksDB allocates for every read, even one that its own cache answers.
pub(crate) struct PageCache(Cache<Address, Arc<[u8]>, BySize>);

#[derive(Clone)]
struct BySize;

impl Weighter<Address, Arc<[u8]>> for BySize {
    fn weight(&self, _: &Address, page: &Arc<[u8]>) -> u64 {
        ENTRY_BYTES + page.len() as u64
    }
}

impl PageCache {
    pub(crate) fn new(bytes: usize) -> PageCache {
        PageCache(Cache::with_weighter(
            (bytes / USUAL_PAGE_BYTES).min(1 << 20),
            bytes as u64,
            BySize,
        ))
    }

    /// The page at `address`. If it is not here, `load` gives it.
    pub(crate) fn get_or_load(
        &self,
        address: &Address,
        load: impl FnOnce() -> Result<Arc<[u8]>>,
    ) -> Result<Arc<[u8]>> {
        match self.0.get(address) {
            Some(page) => Ok(page),
            None => load().inspect(|page| self.0.insert(*address, Arc::clone(page))),
        }
    }
}
