/// Runs `work` with the instructions that count and scan bits, where the processor has them. That
/// takes in what is inlined into it, so mark it `#[inline(always)]`.
#[inline(always)]
pub(crate) fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        use std::sync::LazyLock;

        static IS_CHOSEN: LazyLock<bool> = LazyLock::new(|| {
            std::env::var_os("PLYTREE_PORTABLE").is_none_or(|set| set == "0")
                && is_x86_feature_detected!("popcnt")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
        });

        #[target_feature(enable = "popcnt,bmi1,bmi2")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        if *IS_CHOSEN {
            // SAFETY: the processor has these instructions.
            return unsafe { run(work) };
        }
    }
    work()
}
