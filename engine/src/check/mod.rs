//! Tests a game's rules for the usual mistakes, by playing random games and asking the same
//! questions in different ways.

mod images;

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::rules::{Children, Error, Key, Result, Rules, Successor};
use crate::system::Workers;

/// A random game is cut off after this many plies.
const LONGEST_GAME: u32 = 400;
const MAX_PROBLEMS: usize = 10;
/// Testing a position's images takes as long as all the rest many times over. So it is done for the
/// first so many positions, and then for one in so many.
const FIRST_POSITIONS: usize = 256;
const IMAGES_STRIDE: usize = 32;

/// How many moves a [`check`] usually plays.
pub const DEFAULT_CHECK_PLIES: u64 = 20_000;
/// A check keeps every position that it tries in memory, so the command line and C allow no more.
pub const MAX_CHECK_PLIES: u64 = 1_000_000;

/// What [`check`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// How many different positions were tried.
    pub positions: usize,
    /// The first few mistakes, each with its position. Sound rules have none.
    pub problems: Vec<String>,
}

/// Plays seeded random games of about `plies` moves in all, and tests each position on the way.
///
/// Then it asks for every position's moves again, backwards and on the rules' default threads.
/// That finds rules that keep state between calls.
pub fn check(rules: &dyn Rules, plies: u64, seed: u64) -> Result<Findings> {
    let mut checker =
        Checker { rules, places: HashMap::new(), seen: Vec::new(), problems: Vec::new() };
    let mut key = rules.start();
    let mut depth = 0;
    for ply in 0..plies {
        let moves = checker.visit(&key, depth);
        let random = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, ply)) as usize;
        (key, depth) = match moves.get(random % moves.len().max(1)) {
            Some(mv) if depth < LONGEST_GAME => (mv.key.clone(), depth + 1),
            _ => (rules.start(), 0),
        };
        if checker.problems.len() >= MAX_PROBLEMS {
            break;
        }
    }
    checker.recheck_moves(&Workers::new(rules.default_threads())?);
    checker.problems.truncate(MAX_PROBLEMS);
    Ok(Findings { positions: checker.seen.len(), problems: checker.problems })
}

struct Checker<'a> {
    rules: &'a dyn Rules,
    places: HashMap<Key, usize>,
    seen: Vec<Seen>,
    problems: Vec<String>,
}

struct Seen {
    key: Key,
    depth: u32,
    /// None if the position has a problem, which is then reported once.
    moves: Option<Vec<Successor>>,
}

impl Checker<'_> {
    /// Checks a position that a game has reached at `depth`, and returns its moves, or none if it
    /// has a problem. A position that was seen before is only checked against the rules'
    /// recurrence.
    fn visit(&mut self, key: &Key, depth: u32) -> &[Successor] {
        let place = *self.places.entry(key.clone()).or_insert(self.seen.len());
        let tested = match self.seen.get(place) {
            None => {
                self.seen.push(Seen { key: key.clone(), depth, moves: None });
                let checked = check_position(self.rules, key);
                let has_turn = place < FIRST_POSITIONS || place.is_multiple_of(IMAGES_STRIDE);
                checked
                    .map(|moves| self.seen[place].moves = Some(moves))
                    .and_then(|()| if has_turn { images::check(self.rules, key) } else { Ok(()) })
            }
            Some(&Seen { depth: first, ref moves, .. }) => ensure(
                moves.is_none()
                    || first == depth
                    || self.rules.recurrence().allows(first.abs_diff(depth)),
                || {
                    format!(
                        "it comes at plies {first} and {depth}, and the rules say that it cannot"
                    )
                },
            ),
        };
        if let Err(error) = tested {
            self.seen[place].moves = None;
            self.problems.push(describe(self.rules, key, error));
        }
        self.seen[place].moves.as_deref().unwrap_or_default()
    }

    /// Asks for the moves of every position again, last position first, and reports the first
    /// change.
    fn recheck_moves(&mut self, workers: &Workers) {
        let asked = workers.map(&mut vec![(); workers.count()], self.seen.len(), |(), task| {
            let Seen { key, moves: Some(moves), .. } = &self.seen[self.seen.len() - 1 - task]
            else {
                return Ok(());
            };
            ensure_same_moves(self.rules, key, moves)
                .map_err(|error| describe(self.rules, key, error))
        });
        self.problems.extend(asked.err());
    }
}

/// Tests one position, and returns its moves.
fn check_position(rules: &dyn Rules, key: &Key) -> Result<Vec<Successor>> {
    let moves = rules.moves(key)?;
    ensure_same_moves(rules, key, &moves)?;
    rules.audit(key)?;
    ensure(rules.parse_position(&rules.position_text(key))? == *key, || {
        "its text reads as another position".into()
    })?;
    if let Ok(squares) = rules.to_squares(key) {
        ensure(rules.set_up(&squares)? == *key, || "its squares read as another position".into())?;
    }
    let outcome = rules.outcome(key)?;
    ensure(outcome.is_some() == moves.is_empty(), || match outcome {
        Some(_) => "the game is over, but there are moves".into(),
        None => "there is no move, but the game is not over".into(),
    })?;
    ensure(rules.outcome(key)? == outcome && rules.evaluate(key)? == rules.evaluate(key)?, || {
        "its outcome or evaluation changes between calls".into()
    })?;
    for [one, next] in moves.array_windows() {
        ensure(one.text != next.text, || format!("two moves are written {}", one.text))?;
    }
    for mv @ Successor { text, .. } in &moves {
        ensure(!text.is_empty() && !text.contains(char::is_whitespace), || {
            format!("the move {text:?} is not one word")
        })?;
        ensure(rules.play(key, text)? == *mv, || format!("{text} reads as another move"))?;
        if let Some(san) = rules.san(key, text)? {
            ensure(rules.play(key, &san)? == *mv, || format!("{san} reads as another move"))?;
        }
    }
    let mut children = Children::default();
    rules.expand(key, &mut children)?;
    let mut expanded = Vec::from_iter(children.keys.chunks(key.len()));
    expanded.sort_unstable();
    let listed = BTreeSet::from_iter(moves.iter().map(|mv| &*mv.key));
    ensure(
        expanded.into_iter().eq(listed) && rules.count_lines(key, 1)? == moves.len() as u64,
        || "its moves are not the same when they are counted or expanded".into(),
    )?;
    Ok(moves)
}

/// Checks that the rules give the same moves as they did at `first`.
fn ensure_same_moves(rules: &dyn Rules, key: &Key, first: &[Successor]) -> Result<()> {
    let again = rules.moves(key)?;
    let list = |moves: &[Successor]| Vec::from_iter(moves.iter().map(|mv| &*mv.text)).join(" ");
    ensure(again == first, || match (list(first), list(&again)) {
        (first, again) if first == again => {
            "its moves change between calls, in order or in effect".into()
        }
        (first, again) => format!("its moves change between calls, from [{first}] to [{again}]"),
    })
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Rules(problem())) }
}

/// A problem in words, which name its position once.
fn describe(rules: &dyn Rules, key: &Key, error: Error) -> String {
    let place = format!("in {}, ", rules.position_text(key));
    match error {
        Error::Rules(cause) if cause.starts_with(&place) => cause,
        Error::Rules(cause) => place + &cause,
        error => place + &error.to_string(),
    }
}
