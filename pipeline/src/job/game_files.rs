//! Files of games, read on all of a job's threads.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use plytree_engine::pdn::Fault;
use plytree_engine::text::{GameResult, Item, ReadOptions, Reader};
use plytree_engine::{Rules, Workers};

use super::{Error, Monitor, Phase, Result};

/// Files of games, or lists of positions, in any format that a [`Reader`] takes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GameFiles {
    /// Where they are. `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// How they are read.
    pub reading: ReadOptions,
    /// Whether to leave out a game or a line that cannot be read. Otherwise it fails the job.
    pub skip_bad: bool,
}

/// The positions of one game. A position of a list is a game with no moves.
#[derive(Default)]
pub(crate) struct Visited {
    /// Their keys, end to end, in the order of play.
    pub(crate) keys: Vec<u64>,
    /// The places of those that were set up, and not reached by a move.
    pub(crate) set_ups: Vec<usize>,
    pub(crate) result: Option<GameResult>,
}

impl Visited {
    /// Becomes the positions of `item`.
    fn read(&mut self, item: Item) -> Result<(), (usize, String)> {
        self.keys.clear();
        self.set_ups.clear();
        self.result = None;
        match item {
            Item::Position { line, key, .. } => {
                self.set_up(&key.map_err(|error| (line, error.to_string()))?)
            }
            Item::Game { replay, .. } => {
                let replay = replay.map_err(|Fault { line, cause, .. }| (line, cause))?;
                self.set_up(&replay.start);
                for ply in &replay.plies {
                    ply.reset.iter().for_each(|reset| self.set_up(reset));
                    self.keys.extend_from_slice(&ply.key);
                }
                self.result = replay.result;
            }
        }
        Ok(())
    }

    fn set_up(&mut self, key: &[u64]) {
        self.set_ups.push(self.keys.len() / key.len());
        self.keys.extend_from_slice(key);
    }
}

impl GameFiles {
    /// These files, read in the usual way.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> GameFiles {
        GameFiles { paths: paths.into_iter().map(Into::into).collect(), ..GameFiles::default() }
    }

    /// Gives `visit` every game, in any order, with the state of the thread that has it. Returns how
    /// many were skipped. A file with no good game is refused.
    pub(crate) fn read<S: Send>(
        &self,
        rules: &Arc<dyn Rules>,
        pool: &Workers,
        monitor: &Monitor,
        states: &mut [S],
        visit: impl Fn(&mut S, &Visited) -> Result<()> + Sync,
    ) -> Result<u64> {
        if self.paths.is_empty() {
            return Err(Error::Input("no file of games is given".into()));
        }
        let progress = &self.reading.progress;
        let skipped = AtomicU64::new(0);
        for path in &self.paths {
            let reader = Mutex::new(Reader::open(path, Arc::clone(rules), &self.reading)?);
            monitor.begin(0, Phase::Input, 0, progress.total().unwrap_or(0))?;
            let first_fault = Mutex::new(None);
            let has_game = AtomicBool::new(false);
            let must_stop = AtomicBool::new(false);
            let read_some = |state: &mut S, game: &mut Visited| -> Result<bool> {
                monitor.advance_to(progress.done())?;
                Reader::read_some(&reader, |item| match game.read(item) {
                    Ok(()) => visit(state, game).map(|()| has_game.store(true, Relaxed)),
                    Err(fault) => {
                        let mut first = first_fault.lock().unwrap_or_else(PoisonError::into_inner);
                        *first = first.take().into_iter().chain([fault]).min();
                        skipped.fetch_add(1, Relaxed);
                        must_stop.fetch_or(!self.skip_bad, Relaxed);
                        Ok(())
                    }
                })
            };
            pool.map(states, states.len(), |state, _| -> Result<()> {
                let mut game = Visited::default();
                let mut has_more = true;
                while has_more && !must_stop.load(Relaxed) {
                    has_more = read_some(state, &mut game)
                        .inspect_err(|_| must_stop.store(true, Relaxed))?;
                }
                Ok(())
            })?;

            let name = path.display();
            let has_game = has_game.into_inner();
            match first_fault.into_inner().unwrap_or_else(PoisonError::into_inner) {
                Some((line, cause)) if !self.skip_bad || !has_game => {
                    let advice = if self.skip_bad {
                        ""
                    } else {
                        "; add `skip_bad` to leave out what cannot be read"
                    };
                    return Err(Error::Input(format!("{name}, line {line}: {cause}{advice}")));
                }
                None if !has_game => {
                    return Err(Error::Input(format!("{name} holds no game and no position")));
                }
                _ => {}
            }
        }
        Ok(skipped.into_inner())
    }
}
