//! Settings of the whole process, which a library must leave alone.

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

/// glibc reserves 64 MiB of addresses for each thread's heap, which `ulimit -v` counts.
pub(crate) fn fit_address_space() {
    if getrlimit(Resource::RLIMIT_AS).is_ok_and(|(limit, _)| limit != RLIM_INFINITY) {
        // SAFETY: it only sets a number, and no other thread has started.
        #[cfg(target_env = "gnu")]
        unsafe {
            nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1)
        };
    }
}
