//! Holds a queue still, so that a missing wait shows every time.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use typecl::{Device, ocl};

/// No later command of a queue starts until this opens.
pub struct Gate {
    open: Sender<()>,
    keeper: JoinHandle<bool>,
}

impl Gate {
    /// It opens by itself in the end, so that a call which blocks fails its test without a hang.
    pub fn close(device: &Device) -> Self {
        Self::close_for(device, Duration::from_secs(60))
    }

    /// Long enough for a command that does not wait to overtake.
    pub fn close_briefly(device: &Device) -> impl Sized + use<> {
        Self::close_for(device, Duration::from_millis(100))
    }

    fn close_for(device: &Device, time: Duration) -> Self {
        let queue = device.ocl_queue().unwrap();
        let event = ocl::Event::user(&queue.context()).unwrap();
        drop(queue.enqueue_marker(Some(&event)).unwrap());
        let (open, opened) = mpsc::channel();
        let own = open.clone();
        let keeper = thread::spawn(move || {
            let timed_out = opened.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            event.set_complete().unwrap();
            drop(own);
            timed_out
        });
        Self { open, keeper }
    }

    #[track_caller]
    pub fn open(self) {
        let _ = self.open.send(());
        assert!(!self.keeper.join().unwrap(), "a call waited for the queue");
    }
}
