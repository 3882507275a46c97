//! `play`: a game between people, searches and outside engines.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plytree_engine::play::{Match, PlayerSpec, ScoreSheet};
use plytree_engine::{Record, pdn};
use plytree_pipeline::job_file::parse_time;
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::interactive::{self, picks};
use crate::options::{GameOptions, PositionOptions};
use crate::output::Output;
use crate::process;
use crate::search_options::SearchOptions;

#[derive(clap::Args)]
#[command(
    after_help = "A PLAYER is human, alphabeta, mcts, random, or an outside engine: hub: or uci:, and then a command, tcp:HOST:PORT or serial:DEVICE[@BAUD]."
)]
pub(crate) struct Play {
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    start: PositionOptions,
    /// Who moves first from the position
    #[arg(long, value_name = "PLAYER", default_value = "human")]
    first: PlayerSpec,
    /// Who plays the other side
    #[arg(long, value_name = "PLAYER", default_value = "alphabeta")]
    second: PlayerSpec,
    /// Add the game to this file, as PDN for draughts and otherwise PGN, and keep it up to date
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How long an outside engine may take beyond its time
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse_time)]
    engine_timeout: Duration,
    #[command(flatten)]
    options: SearchOptions,
}

impl Play {
    pub(super) fn run(mut self, output: &mut Output) -> Result {
        let rules = self.options.rules(&self.game)?;
        let prompt = output.prompt();
        let has_person = self.first.is_human() || self.second.is_human();
        if let Some(menu) = rules.capabilities().picks
            && has_person
            && !self.start.is_given()
        {
            let Some(position) = picks::ask(&*rules, menu, prompt)? else { return Ok(()) };
            self.start.position = Some(position);
        }
        let record = self.start.record(&rules)?;
        let tree = self.options.open_tree(&rules)?;
        let settings = self.options.settings(tree.as_ref())?;
        let players = [self.first, self.second];
        let mut game = Match::start(record, players, settings, self.engine_timeout)?;
        let mut sheet = self.save.as_deref().map(ScoreSheet::open).transpose()?;
        if has_person {
            prompt.say(interactive::game::HELP);
        }

        let latest = Arc::new(Snapshot::new(&game));
        process::exit_on_signals({
            let latest = Arc::clone(&latest);
            let mut output = *output;
            move || {
                prompt.say("");
                let _ = latest.print(&mut output);
            }
        });
        let played = interactive::game::play(&mut game, prompt, |game| {
            if let Some(sheet) = &mut sheet {
                sheet.write(game.record(), game.names())?;
            }
            latest.record().clone_from(game.record());
            Ok(())
        });
        latest.print(output)?;
        played.map_err(|failure| Failure {
            message: failure.message + "\nThe game so far is on standard output.",
            ..failure
        })
    }
}

/// A copy of the game so far, which another thread can print when a signal ends the program.
struct Snapshot {
    record: Mutex<Record>,
    names: [String; 2],
}

impl Snapshot {
    fn new(game: &Match) -> Snapshot {
        Snapshot {
            record: Mutex::new(game.record().clone()),
            names: game.names().map(String::from),
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn print(&self, output: &mut Output) -> Result {
        output.print(&Report::new(&self.record(), self.names.each_ref().map(String::as_str))?)
    }
}

#[derive(Serialize)]
struct Report {
    result: Option<String>,
    winner: Option<&'static str>,
    position: String,
    moves: Vec<String>,
    pdn: String,
    /// The flags that go on with the game.
    #[serde(skip)]
    flags: String,
}

impl Report {
    fn new(record: &Record, names: [&str; 2]) -> Result<Report> {
        let rules = record.rules();
        let start = &record.positions()[0];
        let ending = record.ending()?;
        let position = rules.position_text(start);
        let moves = record.moves().to_vec();
        let winner = ending.as_ref().and_then(|ending| ending.winner);
        Ok(Report {
            flags: shlex::try_join(["--position", &position, "--line", &moves.join(" ")])
                .unwrap_or_default(),
            winner: winner
                .map(|side| if side == rules.to_move(start) { "first" } else { "second" }),
            result: ending.map(|ending| ending.text),
            pdn: pdn::write(record, names)?,
            position,
            moves,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.pdn)?;
        match &self.result {
            Some(result) => writeln!(f, "{result}."),
            None => writeln!(f, "To go on with this game: {}", self.flags),
        }
    }
}
