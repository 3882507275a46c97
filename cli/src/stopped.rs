//! What to tell someone whose job has stopped early.

use std::ffi::OsString;

use plytree_pipeline::report::budget_to_go_on;
use plytree_pipeline::{Budget, Error, Stats, Stop};

use crate::failure::Failure;
use crate::process;

/// Says why a job stopped, and gives the command that resumes it. In that command, a budget that
/// would stop it again is raised.
pub(crate) fn resume(stop: &Stop, budget: Budget, stats: Option<&Stats>) -> Failure {
    let mut args = Vec::from_iter(std::env::args_os());
    let raised = budget_to_go_on(stop, budget, stats);
    let mut raise = |flag, limit: String| {
        set_flag(&mut args, flag, &limit);
        "To go on with a larger budget"
    };
    let millions = |limit: Option<u64>| format!("{}M", limit.unwrap_or(0) / 1_000_000);
    let advice = match stop {
        Stop::Nodes => raise("--max-nodes", millions(raised.nodes)),
        Stop::Disk => raise("--max-disk", millions(raised.disk)),
        Stop::Time if raised != budget => {
            raise("--max-time", format!("{}s", raised.time.unwrap_or_default().as_secs()))
        }
        Stop::NearlyFull(_) | Stop::NoRoom(_) => "To go on once there is room",
        _ => "To go on",
    };
    failure(stop, advice, &args)
}

/// The failure of a job that keeps nothing of its work. If it was stopped, the message gives the
/// command that repeats it.
pub(crate) fn start_again(error: Error) -> Failure {
    let Error::Stopped(stop) = error else { return error.into() };
    failure(&stop, "Nothing was kept. To start again", &Vec::from_iter(std::env::args_os()))
}

fn failure(stop: &Stop, advice: &str, args: &[OsString]) -> Failure {
    let reason = match process::caught_signal() {
        Some(signal) if *stop == Stop::Cancelled => format!("received {signal}"),
        _ => stop.to_string(),
    };
    let words = args.iter().map(|arg| arg.to_string_lossy()).collect::<Vec<_>>();
    let command = shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default();
    Failure::stopped(format!("stopped: {reason}\n{advice}: {command}"))
}

/// Puts `name value` in place of the flag's earlier value, or after the other flags.
fn set_flag(args: &mut Vec<OsString>, name: &str, value: &str) {
    let joined = format!("{name}=");
    let is_joined = |arg: &OsString| arg.to_str().is_some_and(|arg| arg.starts_with(&joined));
    let old = if let Some(at) = args.iter().position(|arg| arg == name) {
        at..at + 2
    } else if let Some(at) = args.iter().position(is_joined) {
        at..at + 1
    } else {
        let end_of_flags = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
        end_of_flags..end_of_flags
    };
    args.splice(old, [name.into(), value.into()]);
}
