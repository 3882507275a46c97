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

    /// Keeps the records whose keys pass `keep`, which need not be predictable.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Key<W>) -> bool) {
        let mut kept = 0;
        for place in 0..self.len() {
            let key = self.keys[place];
            (self.keys[kept], self.payloads[kept]) = (key, self.payloads[place]);
            kept += usize::from(keep(&key));
        }
        self.resize(kept);
    }

    /// Removes the records at `places`, which ascend and may repeat.
    pub(crate) fn remove(&mut self, places: &[usize]) {
        let Some(&(mut kept)) = places.first() else { return };
        for (&gone, end) in places.iter().zip(places[1..].iter().copied().chain([self.len()])) {
            if gone < end {
                self.keys.copy_within(gone + 1..end, kept);
                self.payloads.copy_within(gone + 1..end, kept);
                kept += end - gone - 1;
            }
        }
        self.resize(kept);
    }
}
