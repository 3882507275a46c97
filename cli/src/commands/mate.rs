//! `best --mate`: proves the shortest mate, or that there is none.

use std::fmt;
use std::time::Duration;

use plytree_engine::puzzle::{Patience, prove};
use plytree_engine::text::line_in_san;
use plytree_engine::{Outcome, Record, Value};
use plytree_pipeline::report::ValueReport;
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::{process, progress};

pub(super) fn run(
    record: &Record,
    moves: u32,
    time: Option<Duration>,
    output: &mut Output,
) -> Result {
    let rules = &**record.rules();
    let key = record.position();
    if !rules.capabilities().mate_proofs {
        return Err(Failure::input(format!(
            "--mate is for chess; for {}, --depth also proves wins",
            rules.name()
        )));
    }
    let mut patience = Patience::default();
    patience.time = time;
    patience.cancel = Some(process::cancel_on_signals());
    let found = progress::wait("searching", || prove(key, moves, patience))?;
    let mate_in = found.mate.as_ref().and_then(|mate| mate.mate_in);
    let line = found.mate.map_or(Vec::new(), |mate| mate.solution);
    output.print(&Report {
        best: line.first().cloned(),
        san: line_in_san(rules, key, &line)?,
        line,
        nodes: found.nodes,
        value: ValueReport::new(
            mate_in.map(|moves| Value::new(Outcome::Win, 2 * moves - 1)),
            mate_in.is_some(),
        ),
        mate_in,
        none_within: found.none_within,
    })?;
    if mate_in.is_none() && found.none_within < moves {
        let message =
            format!("stopped: a mate in {} was neither found nor ruled out", found.none_within + 1);
        return Err(Failure::stopped(message));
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
    value: ValueReport,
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
