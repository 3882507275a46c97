//! Fields of up to 64 bits in a key, from its top down.

/// Writes into a key of zeros.
pub(crate) struct Packer<'a> {
    key: &'a mut [u64],
    at: usize,
}

impl Packer<'_> {
    #[inline]
    pub(crate) fn new(key: &mut [u64]) -> Packer<'_> {
        Packer { key, at: 0 }
    }

    #[inline]
    pub(crate) fn put(&mut self, value: impl Into<u64>, bits: usize) {
        let wide = u128::from(value.into()) << (128 - bits - self.at % 64);
        self.key[self.at / 64] |= (wide >> 64) as u64;
        if let Some(next) = self.key.get_mut(self.at / 64 + 1) {
            *next |= wide as u64;
        }
        self.at += bits;
    }
}

/// Reads what a [`Packer`] wrote.
pub(crate) struct Unpacker<'a> {
    key: &'a [u64],
    at: usize,
}

impl Unpacker<'_> {
    #[inline]
    pub(crate) fn new(key: &[u64]) -> Unpacker<'_> {
        Unpacker { key, at: 0 }
    }

    #[inline]
    pub(crate) fn take(&mut self, bits: usize) -> u64 {
        let next = self.key.get(self.at / 64 + 1).copied().unwrap_or(0);
        let wide = (u128::from(self.key[self.at / 64]) << 64 | u128::from(next)) << (self.at % 64);
        self.at += bits;
        (wide >> (128 - bits)) as u64
    }
}
