//! `best --mate`.

use std::fmt;

use plytree_engine::puzzle::{Patience, prove};
use plytree_engine::{Outcome, Record, Value};
use serde::Serialize;

use super::solve::Proof;
use crate::failure::{Failure, Result, Status};
use crate::output::Output;
use crate::puzzles::in_san;
use crate::units::Time;
use crate::{process, progress};

pub(super) fn run(record: &Record, moves: u32, time: Option<Time>, output: &mut Output) -> Result {
    let (rules, key, mut patience) = (&**record.rules(), record.position(), Patience::default());
    if rules.name() != "chess" {
        return Err(Failure::input(format!(
            "--mate is for chess; for {}, --depth also proves wins",
            rules.name()
        )));
    }
    (patience.time, patience.cancel) =
        (time.map(|time| time.0), Some(process::cancel_on_signals()));
    let found = progress::wait("searching", || prove(key, moves, patience))?;
    let (mate_in, line) =
        found.mate.map_or((None, Vec::new()), |mate| (mate.mate_in, mate.solution));
    output.print(&Report {
        best: line.first().cloned(),
        san: in_san(rules, key, &line)?,
        line,
        nodes: found.nodes,
        proof: Proof::new(
            mate_in.map(|moves| Value::new(Outcome::Win, 2 * moves - 1)),
            mate_in.is_some(),
        ),
        mate_in,
        none_within: found.none_within,
    })?;
    if mate_in.is_none() && found.none_within < moves {
        let message =
            format!("stopped: a mate in {} was neither found nor ruled out", found.none_within + 1);
        return Err(Failure { status: Status::Stopped, message });
    }
    Ok(())
}

#[derive(Serialize)]
struct Report {
    #[serde(rename = "move")]
    best: Option<String>,
    line: Vec<String>,
    san: Vec<String>,
    nodes: u64,
    #[serde(flatten)]
    proof: Proof,
    mate_in: Option<u32>,
    none_within: u32,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.mate_in {
            Some(moves) => writeln!(
                f,
                "Mate in {moves}: {}\nLine: {}",
                self.san.join(" "),
                self.line.join(" ")
            ),
            None => writeln!(f, "There is no mate in {} or fewer.", self.none_within),
        }
    }
}
