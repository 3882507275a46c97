//! Packs fields of up to 64 bits into a key, from its top down, so that keys sort by their first
//! field. A field may straddle two words.

/// Writes into a key of zeros.
pub(crate) struct Packer<'a> {
    key: &'a mut [u64],
    bit: usize,
}

impl Packer<'_> {
    #[inline]
    pub(crate) fn new(key: &mut [u64]) -> Packer<'_> {
        Packer { key, bit: 0 }
    }

    /// Appends `value` as a field of `bits` bits, in which it must fit.
    #[inline]
    pub(crate) fn put(&mut self, value: impl Into<u64>, bits: usize) {
        let wide = u128::from(value.into()) << (128 - bits - self.bit % 64);
        self.key[self.bit / 64] |= (wide >> 64) as u64;
        if let Some(next) = self.key.get_mut(self.bit / 64 + 1) {
            *next |= wide as u64;
        }
        self.bit += bits;
    }
}

/// Reads what a [`Packer`] wrote.
pub(crate) struct Unpacker<'a> {
    key: &'a [u64],
    bit: usize,
}

impl Unpacker<'_> {
    #[inline]
    pub(crate) fn new(key: &[u64]) -> Unpacker<'_> {
        Unpacker { key, bit: 0 }
    }

    /// Reads the next field, of `bits` bits.
    #[inline]
    pub(crate) fn take(&mut self, bits: usize) -> u64 {
        let next = self.key.get(self.bit / 64 + 1).copied().unwrap_or(0);
        let wide =
            (u128::from(self.key[self.bit / 64]) << 64 | u128::from(next)) << (self.bit % 64);
        self.bit += bits;
        (wide >> (128 - bits)) as u64
    }
}
