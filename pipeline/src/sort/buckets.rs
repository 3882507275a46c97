//! The key ranges that records are dealt into. All runs of a sort share them, so each bucket can be
//! sorted on its own.

use plytree_storage::key::{self, Key, less};

/// Key ranges that together cover every key.
#[derive(Clone, Debug)]
pub(crate) struct Buckets<const W: usize> {
    /// The least key of each bucket. They ascend from zero.
    floors: Vec<Key<W>>,
}

impl<const W: usize> Buckets<W> {
    /// At most `count` buckets, with about equal shares of `sample`. If `count` is two or more and
    /// the sample has two different keys, there are at least two, so a split makes progress.
    pub(crate) fn from_sample(sample: &mut [Key<W>], count: usize) -> Buckets<W> {
        sample.sort_unstable();
        let mut floors = vec![[0; W]];
        if let Some(&least) = sample.first() {
            let above_least = sample.partition_point(|&key| key == least);
            let places = (1..count).map(|bucket| (bucket * sample.len() / count).max(above_least));
            floors.extend(places.filter_map(|place| sample.get(place)));
            floors.dedup();
        }
        Buckets { floors }
    }

    /// The inverse of [`Buckets::words`].
    pub(crate) fn from_words(words: &[u64]) -> Buckets<W> {
        Buckets { floors: key::split(words).to_vec() }
    }

    pub(crate) fn words(&self) -> &[u64] {
        self.floors.as_flattened()
    }

    pub(crate) fn len(&self) -> usize {
        self.floors.len()
    }

    /// Whether `key` belongs in `bucket`.
    #[inline(always)]
    pub(crate) fn holds(&self, bucket: usize, key: &Key<W>) -> bool {
        !less(key, &self.floors[bucket])
            & self.floors.get(bucket + 1).is_none_or(|next| less(key, next))
    }

    /// The bucket that `key` belongs in.
    pub(crate) fn bucket_of(&self, key: &Key<W>) -> usize {
        self.floors.partition_point(|floor| !less(key, floor)) - 1
    }

    /// Replaces `buckets` with the bucket of each of `keys`. The keys of a batch are often close
    /// together, so only the buckets between its least and greatest key are searched.
    pub(crate) fn locate(&self, keys: &[Key<W>], buckets: &mut Vec<u32>) {
        buckets.clear();
        let Some(&first) = keys.first() else { return };
        let mut least = first;
        let mut greatest = first;
        for key in keys {
            if less(key, &least) {
                least = *key;
            } else if less(&greatest, key) {
                greatest = *key;
            }
        }
        let low = self.bucket_of(&least);
        buckets.resize(keys.len(), low as u32);
        key::search_all(&self.floors, self.bucket_of(&greatest) + 1 - low, keys, buckets);
    }
}
