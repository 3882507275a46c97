//! Testing a game's rules, and how any check tells what it found.

use std::ffi::{c_char, c_void};

use plytree_engine::{DEFAULT_CHECK_PLIES, MAX_CHECK_PLIES, check};

use crate::game::PlytreeGame;
use crate::generate::given;
use crate::pointers::{self, non_null};
use crate::status::{Failure, PlytreeStatus, Result, c_string, guard};

/// Called with each thing that a call has to report, on the caller's thread, before the call
/// returns. `text` is good for that call alone.
pub type PlytreeOnFinding = Option<unsafe extern "C" fn(user: *mut c_void, text: *const c_char)>;

pub(crate) fn tell(callback: PlytreeOnFinding, user: *mut c_void, findings: &[String]) {
    let Some(callback) = callback else { return };
    for finding in findings {
        // SAFETY: the caller vouches for the callback, and the text outlives the call.
        unsafe { callback(user, c_string(finding).as_ptr()) };
    }
}

/// Fails with the first of `problems`, if there is one.
pub(crate) fn fail_on_first(problems: Vec<String>, status: PlytreeStatus) -> Result {
    problems.into_iter().next().map_or(Ok(()), |problem| Err(Failure::new(status, problem)))
}

/// How rules are tested. The fields mean what the flags of `plytree check` do.
#[repr(C)]
pub struct PlytreeCheckOptions {
    /// `sizeof(PlytreeCheckOptions)`.
    pub size: usize,
    /// How many random moves to play in all, up to a million. The default is 20000.
    pub plies: u64,
    /// Chooses the moves.
    pub seed: u64,
    /// Hears of the first few mistakes.
    pub on_problem: PlytreeOnFinding,
    /// Its first argument.
    pub user: *mut c_void,
}

/// Tests a game's rules for the usual mistakes, by playing random games. A mistake gives
/// `PLYTREE_RULES_FAILED`. Rules that are `thread_safe` are called from several threads, to test that
/// too. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_check(
    game: Option<&PlytreeGame>,
    options: *const PlytreeCheckOptions,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        let rules = non_null(game, "game")?.rules();
        let plies = given(options.plies).unwrap_or(DEFAULT_CHECK_PLIES);
        if plies > MAX_CHECK_PLIES {
            return Err(Failure::input(format!("plies is at most {MAX_CHECK_PLIES}, not {plies}")));
        }
        let problems = check(rules, plies, options.seed)?.problems;
        tell(options.on_problem, options.user, &problems);
        fail_on_first(problems, PlytreeStatus::PlytreeRulesFailed)
    })
}
