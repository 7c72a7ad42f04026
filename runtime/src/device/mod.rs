//! Devices: finding one, and what it can do.

mod adoption;
mod discovery;
mod properties;
mod queues;
mod session;

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

pub use properties::{DeviceKind, Limits};
pub use queues::LaunchTime;
pub(crate) use session::{Context, Session};
use typecl_codegen::compile::{Target, Unsupported, Vendor};

use self::properties::Properties;
use crate::fault::Inbox;
use crate::util::lock;
use crate::{Result, sys};

/// An OpenCL device, and one of its queues, on which launches and transfers run in order.
///
/// It is cheap to clone and can be shared between threads. However it was found, a device is the
/// same device, with the same queue, buffers and built kernels. [`new_queue`](Self::new_queue)
/// gives a handle with another queue, which is still equal to this one. When a queue's last handle
/// and last buffer are gone, the drop waits for what is still on it.
pub struct Device {
    shared: &'static Shared,
    /// Unless it is the first.
    queue: Option<&'static Session>,
}

/// What a process knows about a device. It is found once and stays.
struct Shared {
    index: usize,
    key: usize,
    id: sys::DeviceId,
    properties: Properties,
    /// Made on first use, since a context costs time and device memory, and listing needs none.
    session: OnceLock<&'static Session>,
    opening: Mutex<()>,
    handles: AtomicUsize,
}

impl Device {
    /// The device that `TYPECL_DEVICE` selects, as [`find`](Self::find) reads it. If that is unset
    /// or empty: a discrete GPU, or else another GPU, an accelerator or the CPU, in that order.
    ///
    /// # Errors
    ///
    /// If no driver is installed, or no device matches.
    pub fn best() -> Result<Self> {
        let selector = std::env::var_os("TYPECL_DEVICE").unwrap_or_default();
        Self::find(&selector.to_string_lossy())
    }

    /// The best device that `selector` fits: `gpu`, `cpu`, an index into [`all`](Self::all), or
    /// part of the name of a device or its platform, in any letter case.
    ///
    /// # Errors
    ///
    /// If no driver is installed, or no device matches.
    pub fn find(selector: &str) -> Result<Self> {
        discovery::find(selector).map(Self::new)
    }

    /// Every device of every installed driver.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn all() -> Result<Vec<Self>> {
        Ok(discovery::all()?.iter().map(Self::new).collect())
    }

    /// Its place in [`all`](Self::all), or that list's length for a sub-device from ocl.
    pub fn index(&self) -> usize {
        self.shared.index
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &'static str {
        &self.shared.properties.name
    }

    /// The name of its driver's platform.
    pub fn platform(&self) -> &'static str {
        &self.shared.properties.platform
    }

    /// Whether it is a GPU, a CPU or something else.
    pub fn kind(&self) -> DeviceKind {
        self.shared.properties.kind
    }

    /// How large its buffers and launches may be.
    pub fn limits(&self) -> &Limits {
        &self.shared.properties.limits
    }

    /// What kernels cannot do on it. A launch that needs one of these is an
    /// [`Error::Unsupported`](crate::Error::Unsupported).
    pub fn lacks(&self) -> Vec<Unsupported> {
        let target = self.target();
        let all = [
            (Unsupported::F64, target.has_f64),
            (Unsupported::Subnormals, target.has_subnormals),
            (
                Unsupported::DivideSqrt,
                target.has_exact_divide_sqrt || target.has_f64,
            ),
            (Unsupported::LongAtomics, target.has_long_atomics),
            (Unsupported::Fences, target.vendor != Vendor::Other),
            (Unsupported::VolumeWrites, target.writes_3d_images),
        ];
        Vec::from_iter(all.into_iter().filter_map(|(it, has)| (!has).then_some(it)))
    }

    /// Waits for all that is on its queue, and writes out what kernels printed.
    ///
    /// # Errors
    ///
    /// The oldest panic among the calling thread's launches on this device that neither a read nor
    /// an earlier `finish` has reported.
    pub fn finish(&self) -> Result<()> {
        self.opened().map_or(Ok(()), Session::finish)?;
        let panic = Inbox::current(self.key()).and_then(|inbox| inbox.report_next());
        panic.map_or(Ok(()), Err)
    }

    /// The bytes that its buffers and images hold.
    pub fn memory_in_use(&self) -> u64 {
        self.opened().map_or(0, |it| it.context.pool.used_bytes())
    }

    /// Waits for all its queues, and gives the memory that it keeps of dropped buffers back to the
    /// driver. typecl does that itself when it runs short, so this only helps other libraries.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn release_memory(&self) -> Result<()> {
        self.opened()
            .map_or(Ok(()), |it| it.context.release_memory())
    }

    /// The device as ocl knows it.
    pub fn to_ocl(&self) -> ocl::Device {
        self.shared.id.to_ocl()
    }

    /// Its queue, from which ocl also gives the context. Commands that you put on it run in order
    /// with typecl's.
    ///
    /// # Errors
    ///
    /// If the driver cannot open the device.
    pub fn ocl_queue(&self) -> Result<&ocl::Queue> {
        Ok(self.session()?.queue.as_ocl())
    }

    pub(crate) fn target(&self) -> &Target {
        &self.shared.properties.target
    }

    /// Whether it is Oclgrind, whose times mean nothing, and which cannot take several threads.
    #[inline]
    pub(crate) fn is_simulated(&self) -> bool {
        self.platform() == "Oclgrind"
    }

    /// A handle with the first queue, which does not keep the last other one from waiting for that.
    pub(crate) fn uncounted(&self) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self {
            shared: self.shared,
            queue: None,
        })
    }

    /// A small number that sets it apart from every unequal device.
    #[inline]
    pub(crate) fn key(&self) -> usize {
        self.shared.key
    }

    #[inline]
    pub(crate) fn session(&self) -> Result<&'static Session> {
        self.opened().map_or_else(|| self.shared.open(), Ok)
    }

    #[inline]
    fn opened(&self) -> Option<&'static Session> {
        self.queue.or_else(|| self.shared.session.get().copied())
    }

    fn new(shared: &'static Shared) -> Self {
        crate::tuning::guard_exit();
        Self::on_queue(shared, None)
    }

    /// The caller has counted the handle in `queue`.
    fn on_queue(shared: &'static Shared, queue: Option<&'static Session>) -> Self {
        shared.handles.fetch_add(1, Ordering::Relaxed);
        Self { shared, queue }
    }
}

impl Shared {
    fn new(index: usize, key: usize, id: sys::DeviceId, properties: Properties) -> Self {
        Self {
            index,
            key,
            id,
            properties,
            session: OnceLock::new(),
            opening: Mutex::new(()),
            handles: AtomicUsize::new(0),
        }
    }

    /// A failure is not kept: the device may only be busy or full.
    fn open(&self) -> Result<&'static Session> {
        let _alone = lock(&self.opening);
        if let Some(session) = self.session.get() {
            return Ok(session);
        }
        let queue = sys::Queue::new(self.id, self.properties.stages()?)?;
        let session = Session::first(queue, self.properties.limits.memory_bytes)?;
        Ok(self.session.get_or_init(|| session))
    }
}

impl Clone for Device {
    fn clone(&self) -> Self {
        if let Some(session) = self.queue {
            session.handles.fetch_add(1, Ordering::Relaxed);
        }
        Self::on_queue(self.shared, self.queue)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // A CPU driver can crash if the process exits under its running threads.
        let is_last = |handles: &AtomicUsize| handles.fetch_sub(1, Ordering::AcqRel) == 1;
        if let Some(session) = self.queue
            && is_last(&session.handles)
        {
            let _ = session.finish();
        }
        if is_last(&self.shared.handles)
            && let Some(session) = self.shared.session.get()
        {
            let _ = session.finish();
            session.context.pool.clear();
        }
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.shared, other.shared)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.platform())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.index())?;
        let listed = discovery::all().map_or(0, <[_]>::len);
        match self.key().checked_sub(listed) {
            Some(context) => write!(f, " in ocl's context {context}"),
            None => Ok(()),
        }
    }
}
