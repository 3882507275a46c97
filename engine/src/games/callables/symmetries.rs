//! The symmetries that both kinds of game from callables may declare.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::{Answer, Position};
use crate::rules::{Error, Result};

type Images = dyn Fn(&Position) -> Result<Vec<Position>> + Send + Sync;

/// A callable from a position to its images, if the game has one.
#[derive(Clone, Default)]
pub(super) struct Symmetries(Option<Arc<Images>>);

// A `PieceGame` is unwind safe if its two callables are, and programs rely on that. This one's answer
// depends on its argument alone, so a panic leaves nothing half changed.
impl UnwindSafe for Symmetries {}
impl RefUnwindSafe for Symmetries {}

impl Symmetries {
    pub(super) fn new<A: Answer<Vec<Position>>>(
        images: impl Fn(&Position) -> A + Send + Sync + 'static,
    ) -> Symmetries {
        Symmetries(Some(Arc::new(move |position| images(position).into_result())))
    }

    pub(super) fn each_image(
        &self,
        position: &Position,
        visit: impl FnMut(Position),
    ) -> Result<()> {
        let Some(images) = &self.0 else { return Ok(()) };
        let images = images(position)?;
        if let Some(odd) = images.iter().find(|image| !image.is_shaped_like(position)) {
            return Err(Error::Rules(format!(
                "in {position}, an image has {}, and the game has {}",
                odd.describe_shape(),
                position.describe_shape()
            )));
        }
        images.into_iter().for_each(visit);
        Ok(())
    }
}

impl fmt::Debug for Symmetries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Symmetries").finish_non_exhaustive()
    }
}
