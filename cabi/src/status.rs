//! Result codes and their messages.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::{Mutex, Once, PoisonError};

use plytree_engine as engine;
use plytree_pipeline::{Error, ErrorKind};

/// How a call went. A later release may add codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlytreeStatus {
    /// It succeeded.
    PlytreeOk = 0,
    /// A pointer that must not be NULL is.
    PlytreeNullPointer = 1,
    /// A text, a board or a setting is wrong, or a folder holds no tree of this game.
    PlytreeBadInput = 2,
    /// An array or a text does not fit.
    PlytreeShortBuffer = 3,
    /// No node has this id, or no level this depth.
    PlytreeOutOfRange = 4,
    /// A callable failed, or gave an impossible answer.
    PlytreeRulesFailed = 5,
    /// An expansion does not fit in its memory.
    PlytreeOutOfMemory = 6,
    /// A job was cancelled or met a budget. The same call resumes it.
    PlytreeStopped = 7,
    /// Another job is writing the tree.
    PlytreeBusy = 8,
    /// A file of the tree is missing or damaged.
    PlytreeDamaged = 9,
    /// The system refused something, such as a read or a write.
    PlytreeFailed = 10,
    /// plytree has a bug, or was given a position that it did not make.
    PlytreeInternal = 11,
}

/// Why a call failed: the code that it returns, and the text of `plytree_last_error`.
pub(crate) struct Failure {
    status: PlytreeStatus,
    pub(crate) message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn new(status: PlytreeStatus, message: String) -> Failure {
        Failure { status, message }
    }

    pub(crate) fn input(message: impl Into<String>) -> Failure {
        Failure::new(PlytreeStatus::PlytreeBadInput, message.into())
    }

    pub(crate) fn no_node(id: u64) -> Failure {
        Failure::new(PlytreeStatus::PlytreeOutOfRange, format!("the tree has no node {id}"))
    }

    pub(crate) fn no_level(depth: u32) -> Failure {
        Failure::new(PlytreeStatus::PlytreeOutOfRange, format!("the tree has no level {depth}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match (&error, error.kind()) {
            (Error::Engine(engine::Error::Rules(_)), _) => PlytreeStatus::PlytreeRulesFailed,
            (Error::Engine(engine::Error::OutOfMemory { .. }), _) => {
                PlytreeStatus::PlytreeOutOfMemory
            }
            (_, ErrorKind::Input) => PlytreeStatus::PlytreeBadInput,
            (_, ErrorKind::Stopped) => PlytreeStatus::PlytreeStopped,
            (_, ErrorKind::Busy) => PlytreeStatus::PlytreeBusy,
            (_, ErrorKind::Damaged) => PlytreeStatus::PlytreeDamaged,
            _ => PlytreeStatus::PlytreeFailed,
        };
        Failure::new(status, error.to_string())
    }
}

impl From<engine::Error> for Failure {
    fn from(error: engine::Error) -> Failure {
        Error::from(error).into()
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a function of the library, and turns a failure or a panic into a code.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> PlytreeStatus {
    let Err(Failure { status, message }) = catch(body) else { return PlytreeStatus::PlytreeOk };
    let message = c_string(&message);
    // A thread that is ending has no place for the message any more.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// `text` for C, with a space for any zero in it.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// The message of the latest panic on any thread, and where it happened. A job's worker hands only
/// the message on to the thread that catches it.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// Runs `body`, and turns a panic into a failure.
#[inline]
pub(crate) fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    // A panic must not print to the host's standard error. This library has its own copy of Rust's
    // runtime, so the hook silences no one else's panics.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| panic::set_hook(Box::new(note_panic)));
    panic::catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|payload| Err(panic_failure(&*payload)))
}

fn note_panic(panic: &PanicHookInfo) {
    let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
    *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) =
        (cause_of(panic.payload()).into(), place);
}

#[cold]
fn panic_failure(payload: &(dyn Any + Send)) -> Failure {
    let cause = cause_of(payload);
    let (last_cause, place) = &*LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    let place = if last_cause == cause { place } else { "" };
    Failure::new(PlytreeStatus::PlytreeInternal, format!("internal error{place}: {cause}"))
}

fn cause_of(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref().copied()).unwrap_or("a panic")
}

/// Why this thread's last failed call failed, or "". The text is good until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "1.2.0". The text is good for ever.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_becomes_a_code_and_a_message_with_its_place() {
        let line = line!() + 1;
        let fail = || panic!("{} broke", "it");
        let status = guard(|| panic::resume_unwind(std::thread::spawn(fail).join().unwrap_err()));
        drop(panic::take_hook());
        assert_eq!(status, PlytreeStatus::PlytreeInternal);
        let expected = format!("internal error at cabi/src/status.rs:{line}:23: it broke");
        assert_eq!(LAST_ERROR.take().to_str(), Ok(&*expected));
    }
}
