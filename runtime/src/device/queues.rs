//! More queues on one device, waiting for them, and timing their launches.

use std::time::Duration;

use super::Device;
use super::session::Role;
use crate::Result;
use crate::fault::Inbox;
use crate::util::lock;

/// When a launch ran, by the device's clock.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchTime {
    /// The name of its kernel.
    pub kernel: &'static str,
    /// Since the start of the first launch that was timed with it.
    pub start: Duration,
    /// From its start to its end.
    pub duration: Duration,
}

impl Device {
    /// A handle to the same device with a queue of its own, whose commands may run at the same time
    /// as those of the others.
    ///
    /// A launch goes to the queue of the handle that it is given, and a buffer's transfers to that
    /// of [`Buffer::device`](crate::Buffer::device). Any queue can use any of the device's buffers:
    /// commands on one buffer take effect in the order of the calls.
    ///
    /// ```
    /// # use typecl::prelude::*;
    /// # #[kernel]
    /// # fn double(id: Id<1>, data: &mut [f32]) {
    /// #     data[id.x()] *= 2.0;
    /// # }
    /// let device = Device::best()?;
    /// let copies = device.new_queue()?;
    /// let mut data = copies.upload(&[1.0f32, 2.0])?;
    /// double::launch(&device, 2, &mut data)?; // after the upload
    /// assert_eq!(data.to_vec()?, [2.0, 4.0]); // after the launch
    /// # Ok::<(), typecl::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn new_queue(&self) -> Result<Self> {
        self.with_role(Role::Extra)
    }

    /// A new queue whose launches have events with times.
    pub(crate) fn timed_queue(&self) -> Result<Self> {
        self.with_role(Role::Timed)
    }

    fn with_role(&self, role: Role) -> Result<Self> {
        let session = self.session()?.sibling(role)?;
        Ok(Self::on_queue(self.shared, Some(session)))
    }

    /// Sends what is on its queue to the device, and does not wait. Some drivers hold commands back
    /// until something waits for them, so call this before you turn to another device.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn flush(&self) -> Result<()> {
        self.opened().map_or(Ok(()), |it| it.queue.flush())
    }

    /// [`finish`](Self::finish) as a future, for any executor. It waits for what is queued at the
    /// time of this call, and may be dropped or forgotten.
    ///
    /// # Errors
    ///
    /// As `finish` on the thread that makes this call.
    pub fn finished(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        let started = self.session().and_then(|session| {
            session.make_room()?;
            session.ledger.checkpoint(&session.queue)?;
            let (has_output, backlog) = (session.ledger.has_output(), session.backlog());
            Ok((session, has_output, backlog, session.queue.marker()?))
        });
        let inbox = Inbox::current(self.key());
        async move {
            let (session, has_output, backlog, end) = started?;
            end.done().await?;
            session.clear(backlog);
            match has_output {
                true => session.ledger.settle(&session.queue)?,
                false => session.ledger.catch_up()?,
            }
            inbox.and_then(|it| it.report_next()).map_or(Ok(()), Err)
        }
    }

    /// Runs `work` with a handle whose launches the device times, and waits for those launches.
    ///
    /// The handle has a queue of its own. A grid that is split into several commands has a time for
    /// each.
    ///
    /// ```
    /// # use typecl::prelude::*;
    /// # #[kernel]
    /// # fn double(id: Id<1>, data: &mut [f32]) {
    /// #     data[id.x()] *= 2.0;
    /// # }
    /// let device = Device::best()?;
    /// let mut data = device.zeros(1000)?;
    /// let ((), times) = device.profile(|device| double::launch(device, 1000, &mut data))?;
    /// println!("{} took {:?}", times[0].kernel, times[0].duration);
    /// # Ok::<(), typecl::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of `work`, or if the driver fails.
    pub fn profile<R>(
        &self,
        work: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<(R, Vec<LaunchTime>)> {
        let timed = self.timed_queue()?;
        let session = timed.session()?;
        *lock(&session.launches) = Some(Vec::new());
        let result = work(&timed);
        let launches = lock(&session.launches).take().unwrap_or_default();
        let (result, mut first) = (result?, None);
        let times = launches.into_iter().map(|(kernel, event)| {
            let time = event.times()?;
            let since = |from: u64, to: u64| Duration::from_nanos(to.saturating_sub(from));
            Ok(LaunchTime {
                kernel,
                start: since(*first.get_or_insert(time.start), time.start),
                duration: since(time.start, time.end),
            })
        });
        Ok((result, times.collect::<Result<_>>()?))
    }
}
