use super::bits::{Field, Instructions};
use super::{MAX_KEY_WORDS, Malformed, varint};

/// A choice of bits in a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask {
    words: [u64; MAX_KEY_WORDS],
    key_words: usize,
}

impl Mask {
    /// The bits in which some of `keys` differ.
    pub fn varying(keys: &[u64], key_words: usize) -> Mask {
        // Every usual width divides this, so one vectorised pass serves all of a key's words.
        const LANES: usize = MAX_KEY_WORDS;
        let mut words = [0; MAX_KEY_WORDS];
        let mut rest = keys;
        if LANES.is_multiple_of(key_words)
            && let (chunks @ [first, ..], tail) = keys.as_chunks::<LANES>()
        {
            let first: [u64; LANES] = std::array::from_fn(|lane| first[lane % key_words]);
            let mut lanes = [0; LANES];
            for chunk in chunks {
                lanes = std::array::from_fn(|lane| lanes[lane] | chunk[lane] ^ first[lane]);
            }
            (0..LANES).for_each(|lane| words[lane % key_words] |= lanes[lane]);
            rest = tail;
        }
        for key in rest.chunks_exact(key_words) {
            (0..key_words).for_each(|word| words[word] |= key[word] ^ keys[word]);
        }
        Mask { words, key_words }
    }

    /// How many bits it holds.
    pub fn bits(&self) -> u32 {
        self.words[..self.key_words].iter().map(|word| word.count_ones()).sum()
    }

    /// Its highest `bits` bits, or all if it has fewer.
    pub fn top(&self, mut bits: u32) -> Mask {
        let mut top = *self;
        for word in &mut top.words[..self.key_words] {
            for _ in bits..word.count_ones() {
                *word &= *word - 1;
            }
            bits -= word.count_ones();
        }
        top
    }

    /// Splits it into masks of 64 bits, highest first. The last has what is left.
    pub fn limbs(&self) -> impl Iterator<Item = Mask> + use<> {
        let mut rest = *self;
        std::iter::from_fn(move || {
            let limb = rest.top(u64::BITS);
            rest.words.iter_mut().zip(limb.words).for_each(|(word, taken)| *word ^= taken);
            (limb.bits() > 0).then_some(limb)
        })
    }

    /// Packs each key's bits into a word of `packed`, in order. The mask has at most 64 bits.
    pub fn gather(&self, keys: &[u64], packed: &mut [u64]) {
        packed.fill(0);
        for (word, field) in self.fields() {
            Instructions::chosen().gather(field, &keys[word..], packed);
        }
    }

    /// The inverse of [`Mask::gather`], into keys whose bits under the mask are clear.
    pub fn scatter(&self, packed: &[u64], keys: &mut [u64]) {
        for (word, field) in self.fields() {
            Instructions::chosen().scatter(field, packed, &mut keys[word..]);
        }
    }

    fn fields(&self) -> impl Iterator<Item = (usize, Field)> {
        let mut shift = self.bits();
        assert!(shift <= u64::BITS);
        let used = self.words.into_iter().enumerate().filter(|&(_, mask)| mask != 0);
        used.map(move |(word, mask)| {
            shift -= mask.count_ones();
            (word, Field { mask, stride: self.key_words, shift })
        })
    }
}

/// What a batch of keys has in common: which bits vary, and the values of all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    /// The bits that vary.
    pub varying: Mask,
    fixed: [u64; MAX_KEY_WORDS],
}

impl Template {
    /// The template of at least one key.
    pub fn of(keys: &[u64], key_words: usize) -> Template {
        let varying = Mask::varying(keys, key_words);
        let mut fixed = [0; MAX_KEY_WORDS];
        (0..key_words).for_each(|word| fixed[word] = keys[word] & !varying.words[word]);
        Template { varying, fixed }
    }

    /// Whether `key` could be one of the batch.
    pub(super) fn admits(&self, key: &[u64]) -> bool {
        (0..key.len()).all(|word| key[word] & !self.varying.words[word] == self.fixed[word])
    }

    /// The bits that do not vary, as a key.
    pub fn fixed(&self) -> &[u64] {
        &self.fixed[..self.varying.key_words]
    }

    /// Appends it to `bytes`.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        for word in 0..self.varying.key_words {
            varint::write(self.varying.words[word], bytes);
            varint::write(self.fixed[word], bytes);
        }
    }

    /// Takes one off the front of `bytes`.
    pub fn read(bytes: &mut &[u8], key_words: usize) -> Result<Template, Malformed> {
        let (mut words, mut fixed) = ([0; MAX_KEY_WORDS], [0; MAX_KEY_WORDS]);
        for word in 0..key_words {
            (words[word], fixed[word]) = (varint::read(bytes)?, varint::read(bytes)?);
        }
        Ok(Template { varying: Mask { words, key_words }, fixed })
    }
}
