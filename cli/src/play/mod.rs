//! A game in the terminal.

mod player;
mod score_sheet;

use plytree_engine::{Record, Rules, Side};

pub(crate) use self::player::{Player, Seat};
pub(crate) use self::score_sheet::ScoreSheet;
use crate::failure::{Failure, Result};
use crate::prompt::Prompt;
use crate::thinker::{Method, Thinker};

pub(crate) const HELP: &str = "Type a move, or: an empty line for the computer to play it, b to take one back, ? for the legal moves, q to quit.";

pub(crate) struct Table {
    pub(crate) record: Record,
    /// White's and Black's.
    pub(crate) seats: [Seat; 2],
    pub(crate) thinker: Thinker,
    pub(crate) sheet: Option<ScoreSheet>,
    pub(crate) prompt: Prompt,
}

enum Turn {
    Move(String),
    Back,
    Quit,
}

impl Table {
    /// Plays until the game ends, or someone leaves.
    pub(crate) fn play(&mut self, on_change: impl Fn(&Record)) -> Result {
        let rules = self.record.rules().clone();
        loop {
            self.save()?;
            on_change(&self.record);
            let (ending, side) = (self.record.ending()?, self.to_move());
            self.prompt.say(format!("\n{}\n", rules.diagram(self.record.position())));
            if ending.is_some() {
                return Ok(());
            }
            let turn = match self.seats[side as usize].choose(&self.record, &self.thinker)? {
                Some(text) => Turn::Move(text),
                None => self.ask()?,
            };
            match turn {
                Turn::Move(text) => {
                    self.prompt.say(format!(
                        "{} plays {}",
                        rules.side_name(side),
                        describe(&*rules, self.record.position(), &text)?
                    ));
                    self.record.play(&text)?;
                }
                Turn::Back => self.take_back(),
                Turn::Quit => return Ok(()),
            }
        }
    }

    pub(crate) fn names(&self) -> [&str; 2] {
        self.seats.each_ref().map(Seat::name)
    }

    fn save(&mut self) -> Result {
        let names = self.seats.each_ref().map(Seat::name);
        self.sheet.as_mut().map_or(Ok(()), |sheet| sheet.write(&self.record, names))
    }

    fn to_move(&self) -> Side {
        self.record.rules().to_move(self.record.position())
    }

    fn ask(&mut self) -> Result<Turn> {
        let (rules, key) = (self.record.rules(), self.record.position());
        loop {
            let Some(line) = self.prompt.ask(rules.side_name(self.to_move()))? else {
                return Ok(Turn::Quit);
            };
            match &*line.to_lowercase() {
                "" => {
                    let line = rules
                        .search(key, &self.thinker.search(Method::Alphabeta, &self.record))?
                        .line;
                    return Ok(line.into_iter().next().map_or(Turn::Quit, Turn::Move));
                }
                "b" | "back"
                    if !self
                        .record
                        .history()
                        .iter()
                        .any(|key| self.seats[rules.to_move(key) as usize].is_human()) =>
                {
                    self.prompt.say("There is no move to take back.")
                }
                "b" | "back" => return Ok(Turn::Back),
                "q" | "quit" => return Ok(Turn::Quit),
                "?" | "h" | "help" => {
                    self.prompt.say(format!("{HELP}\n{}", legal_moves(&**rules, key)?))
                }
                _ => match rules.play(key, &line) {
                    Ok(played) => return Ok(Turn::Move(played.text)),
                    Err(plytree_engine::Error::Input(cause)) => {
                        self.prompt.say(format!("{cause}\n{}", legal_moves(&**rules, key)?))
                    }
                    Err(error) => return Err(Failure::from(error)),
                },
            }
        }
    }

    /// Goes back to a person's turn, since a computer would only play its move again.
    fn take_back(&mut self) {
        while let Some(text) = self.record.undo() {
            self.prompt.say(format!("{text} is taken back"));
            if self.seats[self.to_move() as usize].is_human() {
                break;
            }
        }
    }
}

pub(crate) fn legal_moves(rules: &dyn Rules, key: &[u64]) -> Result<String> {
    let shown = |mv: plytree_engine::Successor| Ok(rules.san(key, &mv.text)?.unwrap_or(mv.text));
    Ok(format!(
        "Legal moves: {}",
        rules.moves(key)?.into_iter().map(shown).collect::<Result<Vec<_>>>()?.join(" ")
    ))
}

/// A move with its victims. Its text has its path.
fn describe(rules: &dyn Rules, key: &[u64], text: &str) -> Result<String> {
    let (place, diagram) = (rules.play(key, text)?.place, rules.diagram(key));
    let (mut places, mut victims) = (0.., Vec::new());
    rules.each_move(key, &mut |mv| {
        if places.next() == Some(place) {
            victims.extend(
                mv.route().captures().iter().map(|&square| diagram.square_name(square.into())),
            );
        }
    })?;
    let text = rules.san(key, text)?.map_or(text.into(), |san| format!("{san} ({text})"));
    Ok(if victims.is_empty() { text } else { format!("{text}, and takes {}", victims.join(", ")) })
}
