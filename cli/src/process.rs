//! Settings of the whole process, which a library must leave alone.

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use crate::failure::Status;

/// Under `ulimit -v`, makes all threads share one heap. Otherwise glibc reserves 64 MiB of addresses
/// for each, which count against the limit.
pub(crate) fn fit_address_space() {
    if getrlimit(Resource::RLIMIT_AS).is_ok_and(|(limit, _)| limit != RLIM_INFINITY) {
        // SAFETY: it only sets a number, and no other thread has started.
        #[cfg(target_env = "gnu")]
        unsafe {
            nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1)
        };
    }
}

static CANCEL: AtomicBool = AtomicBool::new(false);
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static CANCELLED_AT: AtomicU64 = AtomicU64::new(u64::MAX);
/// `timeout` sends its signal to the process and then to its group, which must count as one.
const ECHO_MILLIS: u64 = 50;

/// Makes the signals that ask a job to end set the returned flag. A second SIGINT or SIGTERM ends the
/// process at once, since a plug-in that hangs never lets the job see the flag.
pub(crate) fn cancel_on_signals() -> &'static AtomicBool {
    extern "C" fn on_signal(signal: i32) {
        SIGNAL.store(signal, Relaxed);
        let is_urgent = [nix::libc::SIGINT, nix::libc::SIGTERM].contains(&signal);
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        if !CANCEL.swap(true, Relaxed) {
            CANCELLED_AT.store(now, Relaxed);
        } else if is_urgent && now.saturating_sub(CANCELLED_AT.load(Relaxed)) >= ECHO_MILLIS {
            // SAFETY: a handler may call it, and every job survives a kill.
            unsafe { nix::libc::_exit(Status::Stopped as i32) }
        }
    }
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGUSR1] {
        handle(signal, SigHandler::Handler(on_signal));
    }
    // `nohup` has SIGHUP ignored, and then it must stay so.
    if !matches!(handle(Signal::SIGHUP, SigHandler::SigIgn), Some(SigHandler::SigIgn)) {
        handle(Signal::SIGHUP, SigHandler::Handler(on_signal));
    }
    &CANCEL
}

/// Makes the same signals run `before_exit` and end the process. It is for work that cannot watch a
/// flag, such as waiting for a person.
pub(crate) fn exit_on_signals(before_exit: impl FnOnce() + Send + 'static) {
    let cancel = cancel_on_signals();
    std::thread::spawn(move || {
        while !cancel.load(Relaxed) {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        before_exit();
        std::process::exit(Status::Stopped as i32);
    });
}

/// The signal that cancelled the job.
pub(crate) fn caught_signal() -> Option<Signal> {
    Signal::try_from(SIGNAL.load(Relaxed)).ok()
}

/// Makes a write past `ulimit -f` fail, where it would kill the process.
pub(crate) fn survive_file_size_limit() {
    handle(Signal::SIGXFSZ, SigHandler::SigIgn);
}

/// Sets a signal's handler, and returns the one before.
fn handle(signal: Signal, handler: SigHandler) -> Option<SigHandler> {
    let action = SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: the one handler in this module only reads the clock, uses atomics and exits, and the old one is not called.
    unsafe { sigaction(signal, &action) }.ok().map(|old| old.handler())
}
