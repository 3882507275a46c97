use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::Db;
use super::address::Address;
use crate::files::Result;

/// About what the cache spends on an entry, beside its page.
const ENTRY_BYTES: u64 = 96;
const USUAL_PAGE_BYTES: usize = 1024;

/// Pages as they are stored. RocksDB allocates for every read, even one that its own cache answers.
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

    pub(crate) fn get(&self, db: &Db, address: &Address) -> Result<Option<Arc<[u8]>>> {
        if let Some(page) = self.0.get(address) {
            return Ok(Some(page));
        }
        let page = db.get(address)?.map(|bytes| Arc::from(bytes.as_ref()));
        Ok(page.inspect(|page| self.0.insert(*address, Arc::clone(page))))
    }
}
