//! Rules written in C: given as callables, or loaded from a shared object.

#[doc(hidden)]
pub mod abi;
mod convert;
mod pieces;
mod sink;
mod turns;

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::sync::Arc;

#[doc(hidden)]
pub use convert::{read_sized, side_from};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use self::abi::PlytreeRules;
use crate::games;
use crate::games::callables::{Label, Position};
use crate::rules::{Error, Result, Rules};

const ENTRY_POINT: &str = "plytree_rules_v1";
const MAX_LABEL_BYTES: usize = 64;

/// The caller's table of function pointers, which threads may share.
#[derive(Clone, Copy)]
struct Callables(PlytreeRules);

// SAFETY: `define`'s caller vouches for the callables on every thread that they are given to.
unsafe impl Send for Callables {}
// SAFETY: as for `Send`.
unsafe impl Sync for Callables {}

impl Callables {
    fn images(&self, position: &Position) -> Result<Vec<Position>, String> {
        let Some(call) = self.0.images else { return Ok(Vec::new()) };
        // SAFETY: `define`'s caller vouches for the callable, and the board outlives the call.
        sink::images_of(|sink| unsafe { call(self.0.user, &position.into(), sink) })
            .map_err(|cause| format!("in {position}, {cause}"))
    }
}

/// The game that `rules` describe.
///
/// # Safety
/// `rules` is not null and keeps the promises of [`PlytreeRules`]. If the game is used from several
/// threads, its callables allow that.
pub unsafe fn define(rules: *const PlytreeRules) -> Result<Arc<dyn Rules>> {
    // SAFETY: it begins with its size, every field may be zero, and its texts are C strings or
    // null.
    let (rules, name, version) = unsafe {
        let rules = read_sized(rules, "rules")?;
        (rules, read_label(rules.name, "name")?, read_label(rules.version, "version")?)
    };
    let bad = |cause: &str| Err(Error::Input(format!("bad rules: {cause}")));
    if name.is_empty() || games::by_name(&name).is_ok() {
        return bad("they need a name, and one that no built-in game has");
    }
    let start = Position::try_from(&rules.start)?;
    let label = Label { name, version, is_parallel: rules.thread_safe != 0 };
    let needs_turns = [
        rules.outcome.is_some(),
        rules.evaluate.is_some(),
        rules.print_position.is_some(),
        rules.print_move.is_some(),
        rules.one_sided != 0,
        !start.extra().is_empty(),
    ];
    match (rules.is_valid, rules.moves_of, rules.turns) {
        _ if rules.print_position.is_some() != rules.parse_position.is_some() => {
            bad("print_position and parse_position go together")
        }
        (None, None, Some(_)) => Ok(turns::rules(Callables(rules), start, label)),
        (Some(_), Some(_), None) if needs_turns.contains(&true) => {
            bad("extra bytes, and the fields after turns, need turns in place of moves_of")
        }
        (Some(_), Some(_), None) => Ok(pieces::rules(Callables(rules), start, label)),
        _ => bad("they need either is_valid and moves_of, or turns"),
    }
}

/// The game of the shared object at `path`, which stays loaded until the process ends. A bare name
/// is a file in the current folder, and is not sought on the library path.
///
/// # Safety
/// This runs the object's code. Its entry point must give what [`define`] asks for.
pub unsafe fn load(path: &Path) -> Result<Arc<dyn Rules>> {
    let bad = |cause: &dyn std::fmt::Display| {
        Error::Input(format!("cannot load the rules in {}: {cause}", path.display()))
    };
    let file = path.canonicalize().map_err(|error| bad(&error))?;
    // SAFETY: the caller vouches for the object, and it is never unloaded.
    unsafe {
        let library =
            Library::open(Some(file), RTLD_NOW | RTLD_LOCAL).map_err(|error| bad(&error))?;
        let entry =
            library.get::<unsafe extern "C" fn() -> *const PlytreeRules>(ENTRY_POINT.as_bytes());
        let entry = *entry.map_err(|_| bad(&format!("it has no function {ENTRY_POINT}")))?;
        std::mem::forget(library);
        match entry() {
            rules if rules.is_null() => Err(bad(&format!("{ENTRY_POINT} returned NULL"))),
            rules => define(rules).map_err(|error| bad(&error)),
        }
    }
}

/// Reads the rules' name or version.
///
/// # Safety
/// `text` is a C string or null.
unsafe fn read_label(text: *const c_char, what: &str) -> Result<String> {
    // SAFETY: it is not null, so the caller promises a C string.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    match text.to_str() {
        Ok(text) if text.len() <= MAX_LABEL_BYTES && !text.contains(char::is_control) => {
            Ok(text.into())
        }
        _ => Err(Error::Input(format!(
            "bad rules: their {what} is up to {MAX_LABEL_BYTES} bytes of printable UTF-8"
        ))),
    }
}
