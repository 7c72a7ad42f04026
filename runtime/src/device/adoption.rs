//! Devices from the queues of an ocl program.

use std::sync::Mutex;

use super::{Device, Properties, Session, Shared, discovery};
use crate::util::lock;
use crate::{Error, Result, sys};

impl Device {
    /// A device whose launches and transfers go to `queue`, in order with ocl's commands there.
    ///
    /// Queues of one device and one context give equal devices, which share buffers and built
    /// kernels. typecl keeps the queue and its context until the process ends.
    ///
    /// ```
    /// use typecl::ocl;
    ///
    /// # let ours = typecl::Device::best()?;
    /// # let queue = ocl::Queue::new(&ours.ocl_queue()?.context(), ours.to_ocl(), None)?;
    /// let device = typecl::Device::from_ocl(&queue)?;
    /// assert_eq!(device.ocl_queue()?.as_ptr(), queue.as_ptr());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the queue runs its commands out of order, or its device cannot run typecl's kernels.
    pub fn from_ocl(queue: &ocl::Queue) -> Result<Self> {
        static ADOPTED: Mutex<Vec<&Shared>> = Mutex::new(Vec::new());
        let (listed, foreign) = (discovery::all()?, sys::ForeignQueue::new(queue)?);
        if !foreign.is_in_order {
            return Err(Error::Unshareable {
                object: "queue",
                reason: "it runs commands out of order; make one without that property",
            });
        }
        let mut adopted = lock(&ADOPTED);
        for shared in listed.iter().chain(adopted.iter().copied()) {
            if let Some(first) = shared.session.get()
                && let Some(sibling) = first.queue.adopt_sibling(&foreign)
            {
                return Ok(Self::on_queue(shared, first.adopt(sibling)?));
            }
        }

        let properties = Properties::query(foreign.device)?;
        let index = listed.iter().position(|it| it.id == foreign.device);
        let (index, key) = (index.unwrap_or(listed.len()), listed.len() + adopted.len());
        let shared = Shared::new(index, key, foreign.device, properties);
        let queue = foreign.adopt(shared.properties.stages()?);
        let session = Session::first(queue, shared.properties.limits.memory_bytes)?;
        shared.session.get_or_init(|| session);
        Ok(Self::new(adopted.push_mut(Box::leak(Box::new(shared)))))
    }
}
