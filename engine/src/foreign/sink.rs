//! The sinks, through which a callable in C hands back its moves, its images or its failure.

use std::ffi::{CStr, c_char, c_int};

use super::abi::{PlytreeBoard, PlytreeImageSink, PlytreeRoute, PlytreeSink};
use crate::games::callables::{Move, Position, Turn};

/// More than this is a callable that loops.
const MAX_ANSWERS: usize = 1 << 16;

/// What one call of a callable has answered.
#[repr(C)]
pub(super) struct Answers<Sink = PlytreeSink> {
    /// First, so that a pointer to it is one to the whole.
    sink: Sink,
    pub(super) moves: Vec<Move>,
    pub(super) turns: Vec<Turn>,
    images: Vec<Position>,
    failure: Option<String>,
}

impl Answers {
    /// Runs `call`, which calls the callable of this `name`. The error is the cause alone.
    pub(super) fn of(
        name: &str,
        call: impl FnOnce(*mut PlytreeSink) -> c_int,
    ) -> Result<Answers, String> {
        Answers::gather(PlytreeSink { add_move, add_turn, fail_with }, name, call)
    }
}

/// Runs `call`, which calls the callable `images`. The error is the cause alone.
pub(super) fn images_of(
    call: impl FnOnce(*mut PlytreeImageSink) -> c_int,
) -> Result<Vec<Position>, String> {
    Ok(Answers::gather(PlytreeImageSink { add_image, fail_with }, "images", call)?.images)
}

impl<Sink> Answers<Sink> {
    fn gather(
        sink: Sink,
        name: &str,
        call: impl FnOnce(*mut Sink) -> c_int,
    ) -> Result<Self, String> {
        let mut answers = Answers {
            sink,
            moves: Vec::new(),
            turns: Vec::new(),
            images: Vec::new(),
            failure: None,
        };
        match (call((&raw mut answers).cast()), answers.failure.take()) {
            (_, Some(cause)) => Err(cause),
            (0, None) => Ok(answers),
            (code, None) => Err(format!("{name} returned {code}")),
        }
    }
}

/// Adds to the answers behind `sink`, unless they have failed.
///
/// # Safety
/// `sink` is from [`Answers::gather`], whose call is still running on this thread.
unsafe fn amend<Sink>(
    sink: *mut Sink,
    change: impl FnOnce(&mut Answers<Sink>) -> Result<(), String>,
) {
    // SAFETY: it points to a whole `Answers`, which nothing else uses during the call.
    let answers = unsafe { sink.cast::<Answers<Sink>>().as_mut() };
    if let Some(answers @ Answers { failure: None, .. }) = answers {
        answers.failure = match answers.moves.len() + answers.turns.len() + answers.images.len() {
            MAX_ANSWERS => Some(format!("one call added more than {MAX_ANSWERS} moves")),
            _ => change(answers).err(),
        };
    }
}

unsafe extern "C" fn add_move(sink: *mut PlytreeSink, route: *const PlytreeRoute) {
    // SAFETY: a callable passes the sink that it was handed, and its own route or null.
    unsafe {
        amend(sink, |answers| {
            answers.moves.push(route.as_ref().ok_or("a route is NULL")?.to_move()?);
            Ok(())
        });
    }
}

unsafe extern "C" fn add_turn(sink: *mut PlytreeSink, code: u32, next: *const PlytreeBoard) {
    // SAFETY: a callable passes the sink that it was handed, and its own board or null.
    unsafe {
        amend(sink, |answers| {
            let next = Position::try_from(next.as_ref().ok_or("a board is NULL")?);
            answers
                .turns
                .push(Turn { code, next: next.map_err(|error| format!("move {code}: {error}"))? });
            Ok(())
        });
    }
}

unsafe extern "C" fn add_image(sink: *mut PlytreeImageSink, image: *const PlytreeBoard) {
    // SAFETY: a callable passes the sink that it was handed, and its own board or null.
    unsafe {
        amend(sink, |answers| {
            let image = Position::try_from(image.as_ref().ok_or("a board is NULL")?);
            answers.images.push(image.map_err(|error| format!("an image: {error}"))?);
            Ok(())
        });
    }
}

unsafe extern "C" fn fail_with<Sink>(sink: *mut Sink, message: *const c_char) -> c_int {
    // SAFETY: a callable passes the sink that it was handed, and a C string or null.
    unsafe {
        let message =
            if message.is_null() { c"a callable failed" } else { CStr::from_ptr(message) };
        amend(sink, |_| Err(message.to_string_lossy().into()));
    }
    -1
}
