//! plytree as the engine behind someone's board or match runner.
//!
//! One thread reads the board's requests, and each search runs on another, so that the board can
//! stop it. The lines themselves are read and written in `protocol`.

use std::io::{self, BufRead, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::settings::SearchSettings;
use crate::protocol::{self, Limits, Protocol, Request, read_line};
use crate::rules::{Record, Result, Rules};
use crate::search::{Algorithm, Answer, MAX_DEPTH, Search};
use crate::system::default_memory;

/// How long a search may go on once the board has moved on or gone. It is enough for a script that
/// pipes in a short search, and does not wait for the answer.
const GRACE: Duration = Duration::from_secs(2);

/// An engine that speaks its game's protocol: Hub for draughts, and UCI for chess.
pub struct EngineServer {
    protocol: Box<dyn Protocol>,
    /// The game until a board sets another.
    start: Record,
}

impl EngineServer {
    /// An engine for the game of `rules`, if that has a protocol.
    pub fn new(rules: Arc<dyn Rules>) -> Result<EngineServer> {
        let start = rules.start();
        Ok(EngineServer { protocol: protocol::for_game(&rules)?, start: Record::new(rules, start) })
    }

    /// Answers one board's lines, until `input` ends or says to quit. The board's limits on a
    /// search can narrow those of `settings`, and cannot widen them.
    pub fn serve(
        &self,
        algorithm: Algorithm,
        settings: &SearchSettings,
        input: &mut dyn BufRead,
        output: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let searcher =
            Searcher { protocol: &*self.protocol, algorithm, settings, output: Mutex::new(output) };
        thread::scope(|scope| {
            let mut session = Session {
                searcher: &searcher,
                scope,
                start: &self.start,
                record: Some(self.start.clone()),
                options: BoardOptions::default(),
                are_limits_used: true,
                running: None,
            };
            let ended = session.answer_lines(input);
            session.finish_search(GRACE);
            ended
        })
    }
}

/// The state of the talk with one board.
struct Session<'scope, 'env, 'out> {
    searcher: &'env Searcher<'env, 'out>,
    scope: &'scope Scope<'scope, 'env>,
    start: &'env Record,
    /// There is none after a bad position, since a move for the one before would be wrong.
    record: Option<Record>,
    options: BoardOptions,
    /// Whether a search has used the limits. Until then new ones add to them, and then replace them.
    are_limits_used: bool,
    running: Option<RunningSearch<'scope>>,
}

impl Session<'_, '_, '_> {
    fn answer_lines(&mut self, input: &mut dyn BufRead) -> io::Result<()> {
        let protocol = self.searcher.protocol;
        while let Some(line) = read_line(input)? {
            match protocol.read_request(&line) {
                Ok(request) => {
                    if self.answer(request).is_break() {
                        break;
                    }
                }
                Err(cause) => {
                    // Hub's `pos`, or UCI's `position`.
                    if line.split_whitespace().any(|word| word == "pos" || word == "position") {
                        self.record = None;
                    }
                    self.searcher.say(protocol.write_error(&cause));
                }
            }
        }
        Ok(())
    }

    fn answer(&mut self, request: Request) -> ControlFlow<()> {
        match request {
            Request::Reply(text) => self.searcher.say(text),
            Request::Position(record) => self.record = Some(record),
            Request::Limits(limits) => {
                self.options.limits =
                    if self.are_limits_used { limits } else { limits.or(self.options.limits) };
                self.are_limits_used = false;
            }
            Request::Go { limits, moves, is_held } => {
                self.finish_search(GRACE);
                self.options.limits = limits.unwrap_or(self.options.limits);
                self.are_limits_used = true;
                self.start_search(&moves, is_held);
            }
            Request::Release => self.running.iter_mut().for_each(|search| search.hold = None),
            Request::Stop => self.finish_search(Duration::ZERO),
            Request::Threads(threads) => self.options.threads = Some(threads),
            Request::Memory(memory) => self.options.memory = Some(memory),
            Request::Quit => {
                self.finish_search(Duration::ZERO);
                return ControlFlow::Break(());
            }
            Request::Nothing => {}
        }
        ControlFlow::Continue(())
    }

    fn start_search(&mut self, moves: &[String], is_held: bool) {
        let searcher = self.searcher;
        let Some(record) = self.record.clone() else {
            return searcher.say(searcher.protocol.write_best(self.start, &[]));
        };
        let legal =
            moves.iter().filter_map(|text| record.rules().play(record.position(), text).ok());
        let moves = Vec::from_iter(legal.map(|played| played.text));
        let options = self.options;
        let cancel = Arc::new(AtomicBool::new(false));
        let (hold, released) = mpsc::channel();
        let thread = self.scope.spawn({
            let cancel = Arc::clone(&cancel);
            move || {
                let best_line = searcher.search(&record, &moves, options, &cancel);
                // Nothing is ever sent, so this returns when `hold` is dropped.
                let _ = released.recv();
                searcher.say(searcher.protocol.write_best(&record, &best_line));
            }
        });
        self.running = Some(RunningSearch { thread, cancel, hold: is_held.then_some(hold) });
    }

    /// Waits up to `grace` for the running search to end, and then has it give its move at once.
    fn finish_search(&mut self, grace: Duration) {
        let Some(search) = self.running.take() else { return };
        let began = Instant::now();
        while search.hold.is_none() && !search.thread.is_finished() && began.elapsed() < grace {
            thread::sleep(Duration::from_millis(2));
        }
        search.cancel.store(true, Relaxed);
        drop(search.hold);
        let _ = search.thread.join();
    }
}

/// A search in the background.
struct RunningSearch<'scope> {
    thread: ScopedJoinHandle<'scope, ()>,
    cancel: Arc<AtomicBool>,
    /// Until this is dropped, the search keeps its move to itself, as it must while pondering.
    hold: Option<Sender<()>>,
}

/// What the board has set.
#[derive(Clone, Copy, Default)]
struct BoardOptions {
    limits: Limits,
    threads: Option<usize>,
    memory: Option<u64>,
}

/// What the session shares with its searches.
struct Searcher<'a, 'out> {
    protocol: &'a dyn Protocol,
    algorithm: Algorithm,
    settings: &'a SearchSettings<'a>,
    output: Mutex<&'out mut (dyn Write + Send)>,
}

impl Searcher<'_, '_> {
    fn say(&self, line: String) {
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        // If the board has gone, its input ends too, and that ends the session.
        let _ = output.write_all((line + "\n").as_bytes()).and_then(|()| output.flush());
    }

    /// Searches, tells the board of its progress, and returns the best line.
    fn search(
        &self,
        record: &Record,
        moves: &[String],
        options: BoardOptions,
        cancel: &AtomicBool,
    ) -> Vec<String> {
        let began = Instant::now();
        let report = |answer: &Answer| {
            self.say(self.protocol.write_progress(record, answer, began.elapsed()));
        };
        let mut search = self.narrowed_search(record, options);
        search.moves = moves;
        search.cancel = Some(cancel);
        search.progress = Some(&report);
        match record.rules().search(record.position(), &search) {
            Ok(answer) => {
                // Only alpha-beta reports as it goes, after each depth.
                if answer.depth.is_none() && !answer.line.is_empty() {
                    report(&answer);
                }
                answer.line
            }
            Err(error) => {
                self.say(self.protocol.write_error(&error.to_string()));
                Vec::new()
            }
        }
    }

    /// The search that keeps both to the engine's own settings and to the board's.
    fn narrowed_search<'a>(&'a self, record: &'a Record, options: BoardOptions) -> Search<'a> {
        let mut search = self.settings.search(self.algorithm, record);
        let limits = options.limits;
        let nodes = limits.nodes.map(|nodes| nodes.max(1));
        if self.algorithm == Algorithm::Mcts {
            search.iterations = least(nodes, search.iterations);
        } else {
            search.depth = least(limits.depth.map(|depth| depth.clamp(1, MAX_DEPTH)), search.depth);
            search.nodes = nodes;
        }
        let clock = limits.clocks[record.rules().to_move(record.position()) as usize];
        let move_time = least(limits.time, clock.map(|clock| clock.time_for_move()));
        search.time = least(move_time, search.time);
        search.threads = least(options.threads, search.threads);
        if let Some(memory) = options.memory {
            search.memory = memory.min(self.settings.memory.unwrap_or_else(default_memory));
        }
        search
    }
}

/// The tighter of two limits, either of which may be missing.
fn least<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).min()
}
