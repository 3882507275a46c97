//! plytree as the engine behind someone's board.

use std::io::{self, BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use plytree_engine::search::{Answer, MAX_DEPTH, Search};
use plytree_engine::{Record, default_memory};

use super::{Limits, Protocol, Request, first_word, read_line};
use crate::thinker::{Method, Thinker};

/// Long enough for a script that pipes in a short search, and does not wait for its answer.
const GRACE: Duration = Duration::from_secs(2);

/// A search in the background.
struct Running<'scope> {
    thread: ScopedJoinHandle<'scope, ()>,
    cancel: Arc<AtomicBool>,
    /// While this lasts, the move is kept back.
    hold: Option<Sender<()>>,
}

impl Running<'_> {
    /// Waits for the move. A board that has moved on, or gone, is not kept waiting past `grace`.
    fn finish(self, grace: Duration) {
        let began = Instant::now();
        while self.hold.is_none() && !self.thread.is_finished() && began.elapsed() < grace {
            thread::sleep(Duration::from_millis(2));
        }
        self.cancel.store(true, Relaxed);
        drop(self.hold);
        let _ = self.thread.join();
    }
}

/// What the board has set.
#[derive(Clone, Copy, Default)]
struct Settings {
    limits: Limits,
    threads: Option<usize>,
    memory: Option<u64>,
}

impl Settings {
    fn apply(&self, search: &mut Search, (thinker, method): (&Thinker, Method), record: &Record) {
        let Limits { depth, nodes, time, clocks } = self.limits;
        let share =
            clocks[record.rules().to_move(record.position()) as usize].map(|clock| clock.share());
        let nodes = nodes.map(|nodes| nodes.max(1));
        if method == Method::Mcts {
            search.iterations = least(nodes, search.iterations);
        } else {
            (search.depth, search.nodes) =
                (least(depth.map(|depth| depth.clamp(1, MAX_DEPTH)), search.depth), nodes);
        }
        search.time = least(least(time, share), search.time);
        search.threads = least(self.threads, search.threads);
        let most = if thinker.options.memory.is_some() { search.memory } else { default_memory() };
        search.memory = self.memory.map_or(search.memory, |memory| memory.min(most));
    }
}

fn least<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).min()
}

/// Answers the lines of `input` until it ends, or says to quit.
pub(crate) fn serve(
    protocol: &dyn Protocol,
    (thinker, method): (&Thinker, Method),
    start: Record,
    (mut input, output): (impl BufRead, impl Write + Send),
) -> io::Result<()> {
    let output = Mutex::new(output);
    // If the board has gone, its input ends too.
    let say = |text: String| {
        let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = output.write_all((text + "\n").as_bytes()).and_then(|()| output.flush());
    };
    let think = |record: &Record, settings: Settings, cancel: &AtomicBool| {
        let (began, mut search) = (Instant::now(), thinker.search(method, record));
        let report = |answer: &Answer| say(protocol.progress(record, answer, began.elapsed()));
        settings.apply(&mut search, (thinker, method), record);
        search.cancel = Some(cancel);
        search.progress = Some(&report);
        let answer = record.rules().search(record.position(), &search);
        let answer =
            answer.inspect_err(|error| say(protocol.error(&error.to_string()))).unwrap_or_default();
        if answer.depth.is_none() && !answer.line.is_empty() {
            report(&answer);
        }
        protocol.best(record, &answer.line)
    };

    thread::scope(|scope| {
        // After a bad position there is none, since a move for the one before would be wrong.
        let (mut record, mut settings, mut running) =
            (Some(start.clone()), Settings::default(), None::<Running>);
        let mut is_level_fresh = true;
        let ended = loop {
            let line = match read_line(&mut input) {
                Ok(Some(line)) => line,
                end => break end.map(drop),
            };
            match protocol.read_request(&line) {
                Ok(Request::Say(text)) => say(text),
                Ok(Request::Position(new)) => record = Some(new),
                Ok(Request::Limits(limits)) => {
                    settings.limits =
                        if is_level_fresh { limits } else { limits.or(settings.limits) };
                    is_level_fresh = false;
                }
                Ok(Request::Go { limits, is_held }) => {
                    running.take().into_iter().for_each(|earlier| earlier.finish(GRACE));
                    (settings.limits, is_level_fresh) = (limits.unwrap_or(settings.limits), true);
                    let Some(record) = record.clone() else {
                        say(protocol.best(&start, &[]));
                        continue;
                    };
                    let (cancel, (hold, released)) =
                        (Arc::new(AtomicBool::new(false)), mpsc::channel());
                    let flag = Arc::clone(&cancel);
                    let thread = scope.spawn(move || {
                        let best = think(&record, settings, &flag);
                        let _ = released.recv();
                        say(best);
                    });

                    running = Some(Running { thread, cancel, hold: is_held.then_some(hold) });
                }
                Ok(Request::Release) => running.iter_mut().for_each(|search| search.hold = None),
                Ok(Request::Stop) => {
                    running.take().into_iter().for_each(|search| search.finish(Duration::ZERO))
                }
                Ok(Request::Quit) => {
                    running.take().into_iter().for_each(|search| search.finish(Duration::ZERO));
                    break Ok(());
                }
                Ok(Request::Threads(threads)) => settings.threads = Some(threads),
                Ok(Request::Memory(memory)) => settings.memory = Some(memory),
                Ok(Request::Nothing) => {}
                Err(cause) => {
                    record = record.filter(|_| !first_word(&line).starts_with("pos"));
                    say(protocol.error(&cause));
                }
            }
        };
        running.into_iter().for_each(|search| search.finish(GRACE));
        ended
    })
}
