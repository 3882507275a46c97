//! The processor's special instructions, chosen at run time. No result depends on the choice.
//!
//! This crate serves plytree's others. Its items may change in any release.

use std::sync::LazyLock;

/// What may be used. Only detection sets a field.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu {
    bmi2: bool,
    avx2: bool,
    avx512: bool,
}

impl Cpu {
    /// All that is fast here, unless `PLYTREE_PORTABLE` is set.
    #[inline]
    pub fn chosen() -> Cpu {
        static CHOSEN: LazyLock<Cpu> = LazyLock::new(|| {
            let portable = std::env::var_os("PLYTREE_PORTABLE").is_some_and(|set| set != "0");
            if portable { Cpu::default() } else { Cpu::detect() }
        });
        *CHOSEN
    }

    #[cfg(target_arch = "x86_64")]
    fn detect() -> Cpu {
        use std::arch::x86_64::__cpuid;

        macro_rules! has {
            ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        let is_intel = __cpuid(0).ebx.to_le_bytes() == *b"Genu";
        let family = (__cpuid(1).eax >> 8 & 0xf) + (__cpuid(1).eax >> 20 & 0xff);
        let avx2 = has!("avx2" "bmi1" "bmi2" "lzcnt" "popcnt");
        Cpu {
            // AMD before Zen 3 (family 0x19), and Hygon, run `pext` and `pdep` in slow microcode.
            bmi2: has!("bmi2") && (is_intel || family >= 0x19),
            avx2,
            // Asking for VBMI leaves out the first generation, which slows its clock for AVX-512.
            avx512: avx2
                && has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl" "avx512vbmi"),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn detect() -> Cpu {
        Cpu { bmi2: false, avx2: false, avx512: false }
    }

    /// The same without AVX-512, so that tests reach the AVX2 paths on any processor that has them.
    pub fn without_avx512(self) -> Cpu {
        Cpu { avx512: false, ..self }
    }

    /// Whether `pext` and `pdep` are there, and fast.
    pub fn has_bmi2(self) -> bool {
        self.bmi2
    }

    /// Whether AVX2, BMI1, BMI2, LZCNT and POPCNT are there.
    pub fn has_avx2(self) -> bool {
        self.avx2
    }

    /// Whether those and AVX-512 F, BW, CD, DQ, VL and VBMI are there.
    pub fn has_avx512(self) -> bool {
        self.avx512
    }
}

/// Hints that `value` will soon be read, so that the processor can fetch it meanwhile.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_address(std::ptr::from_ref(value).cast());
}

/// [`prefetch`] for every cache line of `value`. They then arrive together, where a search would
/// wait for one after another.
#[inline(always)]
pub fn prefetch_all<T: ?Sized>(value: &T) {
    const LINE_BYTES: usize = 64;
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value) + LINE_BYTES - 1).step_by(LINE_BYTES) {
        prefetch_address(start.wrapping_add(offset));
    }
}

#[inline(always)]
fn prefetch_address(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        // SAFETY: every x86-64 processor has SSE, and a hint may name any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Runs `work` on the widest vectors. That takes in what is inlined into it, so mark it
/// `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vbmi")]
        fn on_avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn on_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        if Cpu::chosen().has_avx512() {
            // SAFETY: the processor has these instructions.
            return unsafe { on_avx512(work) };
        } else if Cpu::chosen().has_avx2() {
            // SAFETY: the processor has these instructions.
            return unsafe { on_avx2(work) };
        }
    }
    work()
}

/// Runs `work` with the instructions that count and scan bits, where the processor has them. That
/// takes in what is inlined into it, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "popcnt,bmi1,bmi2")]
        fn on_bmi<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        if Cpu::chosen().has_avx2() {
            // SAFETY: `has_avx2` vouches for these instructions too.
            return unsafe { on_bmi(work) };
        }
    }
    work()
}
