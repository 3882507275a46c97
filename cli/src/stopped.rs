//! What to tell someone whose job has stopped early.

use std::ffi::OsString;

use plytree_pipeline::{Budget, Stats, Stop};

use crate::failure::{Failure, Status};
use crate::process;

/// The reason, and the command that goes on. A budget that would stop it again is raised.
pub(crate) fn explain(stop: &Stop, budget: Budget, stats: Option<&Stats>) -> Failure {
    let next = stats.and_then(|stats| Some((stats, stats.forecast.first()?)));
    // The forecast is rough, so the new budget has half as much again.
    let raise = |old: Option<u64>, needed: Option<u64>| {
        old.unwrap_or(0)
            .saturating_mul(2)
            .max(needed.unwrap_or(0) / 2 * 3)
            .div_ceil(1_000_000)
            .max(1)
    };
    let (advice, flag) = match stop {
        Stop::Nodes => {
            let needed = next.map(|(stats, next)| stats.nodes + next.nodes);
            ("To go on with a larger budget", Some(("--max-nodes", raise(budget.nodes, needed))))
        }
        Stop::Disk => {
            let needed = next.map(|(stats, next)| stats.bytes + next.bytes + next.scratch_bytes);
            ("To go on with a larger budget", Some(("--max-disk", raise(budget.disk, needed))))
        }
        Stop::NearlyFull(_) | Stop::NoRoom(_) => ("To go on once there is room", None),
        _ => ("To go on", None),
    };
    let mut args: Vec<_> = std::env::args_os().collect();
    if let Some((name, millions)) = flag {
        set_flag(&mut args, name, &format!("{millions}M"));
    }
    failure(stop, advice, &args)
}

/// The same for a job that keeps nothing of its work.
pub(crate) fn start_again(stop: &Stop) -> Failure {
    failure(stop, "Nothing was kept. To start again", &Vec::from_iter(std::env::args_os()))
}

fn failure(stop: &Stop, advice: &str, args: &[OsString]) -> Failure {
    let reason = match process::caught_signal() {
        Some(signal) if *stop == Stop::Cancelled => format!("received {signal}"),
        _ => stop.to_string(),
    };
    let words = args.iter().map(|arg| arg.to_string_lossy()).collect::<Vec<_>>();
    let command = shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default();
    Failure { status: Status::Stopped, message: format!("stopped: {reason}\n{advice}: {command}") }
}

/// Puts `name value` in place of the flag's earlier value, or after the other flags.
fn set_flag(args: &mut Vec<OsString>, name: &str, value: &str) {
    let place =
        |is_it: &dyn Fn(&str) -> bool| args.iter().position(|arg| arg.to_str().is_some_and(is_it));
    let old = match (place(&|arg| arg == name), place(&|arg| arg.starts_with(&format!("{name}="))))
    {
        (Some(at), _) => at..at + 2,
        (_, Some(at)) => at..at + 1,
        _ => place(&|arg| arg == "--").map_or(args.len()..args.len(), |at| at..at),
    };
    args.splice(old, [name.into(), value.into()]);
}
