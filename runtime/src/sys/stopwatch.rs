//! Times single launches of a queue that has no times, since those cost every launch something.

use std::sync::OnceLock;

use super::{Event, Queue};
use crate::Result;

/// A second queue, with times. It is made on first use.
#[derive(Default)]
pub struct Stopwatch(OnceLock<Result<Queue>>);

impl Stopwatch {
    /// Has `launch` queue one command, which runs in its place in the order of `queue`. It has no
    /// event if the driver cannot time it. After an error, nothing is queued.
    pub fn time(
        &self,
        queue: &Queue,
        launch: impl FnOnce(&Queue) -> Result<Option<Event>>,
    ) -> Result<Option<Event>> {
        let join = || {
            let timed = self.0.get_or_init(|| queue.sibling(true)).as_ref().ok()?;
            timed.wait_for(&queue.marker().ok()?).ok()?;
            Some(timed)
        };
        let Some(timed) = (!queue.is_timed).then(join).flatten() else {
            return launch(queue);
        };
        let event = launch(timed)?;
        if timed.marker().and_then(|end| queue.wait_for(&end)).is_err() {
            let _ = timed.finish();
        }
        Ok(event)
    }
}
