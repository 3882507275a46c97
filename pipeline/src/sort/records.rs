//! The records that are sorted, as parallel arrays of keys and payloads.

use plytree_storage::key::Key;

/// Keys, each with a payload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Records<const W: usize> {
    pub(crate) keys: Vec<Key<W>>,
    pub(crate) payloads: Vec<u64>,
}

impl<const W: usize> Records<W> {
    /// The memory that one record takes.
    pub(crate) const BYTES: usize = size_of::<Key<W>>() + size_of::<u64>();

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn resize(&mut self, len: usize) {
        self.keys.resize(len, [0; W]);
        self.payloads.resize(len, 0);
    }

    pub(crate) fn clear(&mut self) {
        self.resize(0);
    }

    /// Keeps the records whose keys pass `keep`. It does not branch on the answer, which may be
    /// unpredictable.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Key<W>) -> bool) {
        let mut kept = 0;
        for place in 0..self.len() {
            let key = self.keys[place];
            self.keys[kept] = key;
            self.payloads[kept] = self.payloads[place];
            kept += usize::from(keep(&key));
        }
        self.resize(kept);
    }

    /// Removes the records at `places`, which ascend and may repeat.
    pub(crate) fn remove(&mut self, places: &[usize]) {
        let Some(&(mut kept)) = places.first() else { return };
        for (&removed, end) in places.iter().zip(places[1..].iter().copied().chain([self.len()])) {
            if removed < end {
                self.keys.copy_within(removed + 1..end, kept);
                self.payloads.copy_within(removed + 1..end, kept);
                kept += end - removed - 1;
            }
        }
        self.resize(kept);
    }
}
