//! Pages of keys of any shape: the gaps between their varying bits, as one zstd frame.
//!
//! A key page begins with its [`Template`]. The varying bits follow in limbs of 64, highest first,
//! each limb for all keys. Where a key's higher limbs equal those of the key before, a limb is the
//! gap from that key's. Elsewhere order says nothing, and it is the two limbs' exclusive or.

use std::hint::select_unpredictable;
use std::ops::Range;

use zstd::bulk::Decompressor;
use zstd::zstd_safe::CCtx;

use super::{MAX_KEY_WORDS, Malformed, Template, varint};

/// The nodes in a page.
pub(crate) const PAGE_NODES: usize = 1024;

/// A Huffman table takes longer to build than a small page takes to compress, and only levels above
/// zero build one.
const QUICK_LEVEL: i32 = -1;
const HUFFMAN_LEVEL: i32 = 1;
const HUFFMAN_BYTES: usize = 3 * PAGE_NODES;
const MAX_RAW_BYTES: usize = PAGE_NODES * MAX_KEY_WORDS * varint::MAX_BYTES;

pub(crate) struct Encoder {
    zstd: CCtx<'static>,
    raw: Vec<u8>,
    frame: Vec<u8>,
    limb: Vec<u64>,
}

impl Encoder {
    pub(crate) fn new() -> Encoder {
        let zstd = CCtx::create();
        let frame = Vec::with_capacity(zstd::zstd_safe::compress_bound(MAX_RAW_BYTES));
        Encoder { zstd, raw: Vec::new(), frame, limb: Vec::new() }
    }

    /// Appends a page of ascending keys to `page`.
    pub(crate) fn keys(&mut self, keys: &[u64], key_words: usize, page: &mut Vec<u8>) {
        let template = Template::of(keys, key_words);
        template.write(page);
        self.limb.resize(keys.len() / key_words, 0);
        let mut tied = [true; PAGE_NODES];
        for mask in template.varying.limbs() {
            mask.gather(keys, &mut self.limb);
            let mut before = 0;
            if template.varying == mask {
                self.limb
                    .iter_mut()
                    .for_each(|limb| *limb -= std::mem::replace(&mut before, *limb));
            } else {
                for (limb, tied) in self.limb.iter_mut().zip(&mut tied) {
                    let code =
                        select_unpredictable(*tied, limb.wrapping_sub(before), *limb ^ before);
                    *tied &= code == 0;
                    before = std::mem::replace(limb, code);
                }
            }
            varint::write_all(&self.limb, &mut self.raw);
        }
        self.compress(
            if self.raw.len() < HUFFMAN_BYTES { QUICK_LEVEL } else { HUFFMAN_LEVEL },
            page,
        );
    }

    fn compress(&mut self, level: i32, page: &mut Vec<u8>) {
        self.zstd.compress(&mut self.frame, &self.raw, level).expect("the frame has room");
        page.extend_from_slice(&self.frame);
        self.raw.clear();
    }
}

pub(crate) struct Decoder {
    /// It is made on first use, which takes as long as reading a page. A reader of rows needs none.
    zstd: Option<Decompressor<'static>>,
    raw: Vec<u8>,
    limb: Vec<u64>,
    wanted: Vec<u64>,
    /// The keys that may still be found, each with the places where it may be.
    spans: Vec<(usize, Range<usize>)>,
}

impl Default for Decoder {
    fn default() -> Decoder {
        let raw = Vec::with_capacity(MAX_RAW_BYTES);
        let [limb, wanted] = Default::default();
        Decoder { zstd: None, raw, limb, wanted, spans: Vec::new() }
    }
}

impl Decoder {
    /// Replaces `keys` with the `count` keys of `page`.
    pub(crate) fn keys(
        &mut self,
        mut page: &[u8],
        count: usize,
        key_words: usize,
        keys: &mut Vec<u64>,
    ) -> Result<(), Malformed> {
        let template = Template::read(&mut page, key_words)?;
        self.zstd
            .get_or_insert_default()
            .decompress_to_buffer(page, &mut self.raw)
            .map_err(|_| Malformed)?;
        keys.clear();
        keys.extend_from_slice(template.fixed());
        while keys.len() < count * key_words {
            keys.extend_from_within(..keys.len().min(count * key_words - keys.len()));
        }
        self.limb.resize(count, 0);
        if (1..=u64::BITS).contains(&template.varying.bits()) {
            varint::read_sums(&self.raw, &mut self.limb)?;
            template.varying.scatter(&self.limb, keys);
            return Ok(());
        }
        let mut raw = &self.raw[..];
        let mut tied = [true; PAGE_NODES];
        for mask in template.varying.limbs() {
            read_limb(&mut raw, count, &mut self.limb, &mut tied)?;
            mask.scatter(&self.limb, keys);
        }
        if raw.is_empty() { Ok(()) } else { Err(Malformed) }
    }

    /// The template of the `count` keys of `page`, and their limbs: the first of every key, then the
    /// second of every key, and so on.
    pub(crate) fn limbs(
        &mut self,
        mut page: &[u8],
        count: usize,
        key_words: usize,
    ) -> Result<(Template, Box<[u64]>), Malformed> {
        let template = Template::read(&mut page, key_words)?;
        self.zstd
            .get_or_insert_default()
            .decompress_to_buffer(page, &mut self.raw)
            .map_err(|_| Malformed)?;
        let mut limbs = vec![0; count * template.varying.bits().div_ceil(u64::BITS) as usize];
        if limbs.len() == count {
            varint::read_sums(&self.raw, &mut limbs)?;
        } else {
            let mut raw = &self.raw[..];
            let mut tied = [true; PAGE_NODES];
            limbs
                .chunks_mut(count)
                .try_for_each(|limb| read_limb(&mut raw, count, limb, &mut tied))?;
        }
        Ok((template, limbs.into()))
    }

    /// Calls `found` for each of the `wanted` keys that is among the `count` keys of `page`, with
    /// its place in both.
    pub(crate) fn find(
        &mut self,
        page: &[u8],
        count: usize,
        key_words: usize,
        wanted: &[u64],
        mut found: impl FnMut(usize, usize),
    ) -> Result<(), Malformed> {
        let mut frame = page;
        let template = Template::read(&mut frame, key_words)?;
        let candidates = wanted.chunks_exact(key_words).enumerate();
        let mut candidates = candidates.filter(|(_, key)| template.admits(key)).peekable();
        if candidates.peek().is_none() {
            return Ok(());
        }
        // The keys are not unpacked. Each limb narrows the places where a wanted key can be.
        let Decoder { zstd, raw, limb, wanted: wanted_limb, spans } = self;
        zstd.get_or_insert_default().decompress_to_buffer(frame, raw).map_err(|_| Malformed)?;
        spans.clear();
        spans.extend(candidates.map(|(place, _)| (place, 0..count)));
        wanted_limb.resize(wanted.len() / key_words, 0);
        let mut raw = &raw[..];
        let mut tied = [true; PAGE_NODES];
        // Many keys that ascend are found by a merge with the first limb, which does so too.
        let is_merged = 16 * spans.len() > count && wanted.chunks_exact(key_words).is_sorted();
        let mut merged_to = is_merged.then_some(0);
        for mask in template.varying.limbs() {
            let Some(end) = spans.iter().map(|(_, span)| span.end).max() else { break };
            limb.resize(end, 0);
            if mask == template.varying {
                varint::read_sums(raw, limb)?;
            } else {
                read_limb(&mut raw, count, limb, &mut tied)?;
            }
            mask.gather(wanted, wanted_limb);
            spans.retain_mut(|(place, span)| {
                let sought = wanted_limb[*place];
                if let Some(cursor) = &mut merged_to {
                    *cursor += super::key::count_near(&limb[*cursor..], |&limb| limb < sought);
                    span.start = *cursor;
                } else {
                    span.start += limb[span.clone()].partition_point(|&limb| limb < sought);
                }
                span.end = span.start
                    + limb[span.clone()].iter().take_while(|&&limb| limb == sought).count();
                span.start < span.end
            });
            merged_to = None;
        }
        spans.iter().for_each(|(place, span)| found(*place, span.start));
        Ok(())
    }
}

/// Takes one limb of `count` keys off the front of `raw`, and decodes as many as `limb` has room for.
/// `tied` says which keys have equalled the one before in all limbs so far.
fn read_limb(
    raw: &mut &[u8],
    count: usize,
    limb: &mut [u64],
    tied: &mut [bool],
) -> Result<(), Malformed> {
    let codes = varint::first(raw, limb.len());
    varint::read_all(codes, limb)?;
    let rest = &raw[codes.len()..];
    *raw = &rest[varint::first(rest, count - limb.len()).len()..];
    let mut before = 0u64;
    for (limb, tied) in limb.iter_mut().zip(tied) {
        let code = *limb;
        before = select_unpredictable(*tied, before.wrapping_add(code), before ^ code);
        *tied &= code == 0;
        *limb = before;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    /// Words that often repeat, so that limbs tie.
    fn word() -> impl Strategy<Value = u64> {
        prop_oneof![Just(0), Just(u64::MAX), 0..4u64, any::<u64>()]
    }

    fn sorted_keys() -> impl Strategy<Value = Vec<Vec<u64>>> {
        (1..=MAX_KEY_WORDS)
            .prop_flat_map(|words| btree_set(vec(word(), words), 1..60))
            .prop_map(Vec::from_iter)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn keys_round_trip_and_are_found(keys in sorted_keys(), bit in 0..64u32) {
            let mut page = Vec::new();
            let mut decoded = Vec::new();
            let mut decoder = Decoder::default();
            Encoder::new().keys(&keys.concat(), keys[0].len(), &mut page);
            decoder.keys(&page, keys.len(), keys[0].len(), &mut decoded).unwrap();
            prop_assert_eq!(decoded, keys.concat());
            let mut wanted = keys.clone();
            for (place, key) in keys.iter().enumerate() {
                wanted.push(key.clone());
                wanted[place][place % key.len()] ^= 1u64 << bit;
            }
            let mut places = vec![None; wanted.len()];
            decoder.find(&page, keys.len(), keys[0].len(), &wanted.concat(), |place, at| places[place] = Some(at)).unwrap();
            prop_assert_eq!(places, Vec::from_iter(wanted.iter().map(|key| keys.binary_search(key).ok())));
        }

        #[test]
        fn a_cut_page_is_malformed(keys in sorted_keys(), cut: prop::sample::Index) {
            prop_assume!(keys.len() > 1);
            let mut page = Vec::new();
            Encoder::new().keys(&keys.concat(), keys[0].len(), &mut page);
            let page = &page[..cut.index(page.len())];
            let decoded = Decoder::default().keys(page, keys.len(), keys[0].len(), &mut Vec::new());
            prop_assert_eq!(decoded, Err(Malformed));
        }
    }
}
