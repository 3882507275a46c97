use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plytree_engine::{Record, Rules, Side, pdn};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::options::{GameOptions, PositionOptions};
use crate::output::Output;
use crate::play::{HELP, Player, ScoreSheet, Table};
use crate::process;
use crate::prompt::Prompt;
use crate::thinker::{SearchOptions, Thinker};
use crate::units::Time;

const TYPES: &str =
    "1 Warden, 2 Keeper, 3 Siren, 4 Saboteur, 5 Ravager, 6 Titan, 7 Slayer, 8 Swarm, 9 Lancer";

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
    first: Player,
    /// Who plays the other side
    #[arg(long, value_name = "PLAYER", default_value = "alphabeta")]
    second: Player,
    /// Add the game to this file, as PDN or for chess PGN, and keep it up to date
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How long an outside engine may take beyond its time
    #[arg(long, value_name = "TIME", default_value = "30s")]
    engine_timeout: Time,
    #[command(flatten)]
    options: SearchOptions,
}

impl Play {
    pub(super) fn run(mut self, output: &mut Output) -> Result {
        let (rules, prompt) = (self.game.rules()?, output.prompt());
        let has_person = self.first.is_human() || self.second.is_human();
        if rules.name() == "legions"
            && has_person
            && self.start.position.is_none()
            && self.start.line.is_none()
        {
            let Some(picks) = ask_for_picks(&*rules, prompt)? else { return Ok(()) };
            self.start.position = Some(picks);
        }
        let (record, seed) = (self.start.record(&rules)?, self.options.seed.unwrap_or(0));
        let (thinker, patience) = (
            Thinker::new(self.options, &rules)?,
            self.engine_timeout.0.max(Duration::from_millis(1)),
        );
        let first = rules.to_move(&record.positions()[0]);
        let mut seats = [
            self.first.sit_down(&rules, seed, patience)?,
            self.second.sit_down(&rules, !seed, patience)?,
        ];
        if first == Side::Black {
            seats.reverse();
        }

        let sheet = self.save.as_deref().map(ScoreSheet::open).transpose()?;
        if has_person {
            prompt.say(HELP);
        }
        let mut table = Table { record, seats, thinker, sheet, prompt };
        let (latest, names) =
            (Arc::new(Mutex::new(table.record.clone())), table.names().map(String::from));
        let report = {
            let (latest, mut output) = (Arc::clone(&latest), *output);
            move || {
                output.print(&Report::new(
                    &latest.lock().unwrap_or_else(PoisonError::into_inner),
                    names.each_ref().map(String::as_str),
                )?)
            }
        };
        let (mut at_the_end, mut at_a_signal) = (report.clone(), report);
        process::exit_on_signals(move || {
            prompt.say("");
            let _ = at_a_signal();
        });
        let played = table.play(|record| {
            latest.lock().unwrap_or_else(PoisonError::into_inner).clone_from(record)
        });
        at_the_end()?;
        played.map_err(|failure| Failure {
            message: failure.message + "\nThe game so far is on standard output.",
            ..failure
        })
    }
}

fn ask_for_picks(rules: &dyn Rules, prompt: Prompt) -> Result<Option<String>> {
    prompt.say(TYPES);
    let mut picks = Vec::new();
    while picks.len() < 2 {
        let Some(line) =
            prompt.ask(&format!("{}'s two types", rules.side_name(Side::BOTH[picks.len()])))?
        else {
            return Ok(None);
        };
        let pair = match Vec::from_iter(line.chars())[..] {
            [first, second] => format!("{first} {second}"),
            _ => line.clone(),
        };
        match rules.parse_position(&format!("{pair} {pair}")) {
            Ok(_) => picks.push(pair),
            Err(_) if picks.is_empty() && rules.parse_position(&line).is_ok() => {
                return Ok(Some(line));
            }
            Err(_) if line == "q" => return Ok(None),
            Err(_) => prompt.say("Give two different types, by number or name, as in: 1 5"),
        }
    }
    Ok(Some(picks.join(" ")))
}

#[derive(Serialize)]
struct Report {
    result: Option<String>,
    winner: Option<&'static str>,
    position: String,
    moves: Vec<String>,
    pdn: String,
    #[serde(skip)]
    flags: String,
}

impl Report {
    fn new(record: &Record, names: [&str; 2]) -> Result<Report> {
        let (rules, start, ending) = (record.rules(), &record.positions()[0], record.ending()?);
        let (position, moves) = (rules.position_text(start), record.moves().to_vec());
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
