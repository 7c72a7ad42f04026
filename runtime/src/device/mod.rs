//! Devices: finding one, and what it can do.

mod discovery;
mod properties;
mod session;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

pub use properties::{DeviceKind, Limits};
pub(crate) use session::Session;
use typecl_codegen::compile::Target;

use self::properties::Properties;
use crate::fault::Inbox;
use crate::util::lock;
use crate::{Result, sys};

/// An OpenCL device, with the one queue on which its launches and transfers run in order.
///
/// It is cheap to clone and can be shared between threads. However it was found, a device is the
/// same device, with the same buffers and built kernels. When its last handle and its last buffer
/// are gone, the drop waits for what is still queued.
pub struct Device(&'static Shared);

/// What a process knows about a device. It is found once and stays.
struct Shared {
    index: usize,
    id: sys::DeviceId,
    properties: Properties,
    /// Made on first use, since a context costs time and device memory, and listing needs none.
    session: OnceLock<Session>,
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

    /// Its place in [`all`](Self::all).
    pub fn index(&self) -> usize {
        self.0.index
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &'static str {
        &self.0.properties.name
    }

    /// The name of its driver's platform.
    pub fn platform(&self) -> &'static str {
        &self.0.properties.platform
    }

    /// Whether it is a GPU, a CPU or something else.
    pub fn kind(&self) -> DeviceKind {
        self.0.properties.kind
    }

    /// How large its buffers and launches may be.
    pub fn limits(&self) -> &Limits {
        &self.0.properties.limits
    }

    /// Waits for all that is queued, and writes out what kernels printed.
    ///
    /// # Errors
    ///
    /// The oldest panic among the calling thread's launches on this device that neither a read nor
    /// an earlier `finish` has reported.
    pub fn finish(&self) -> Result<()> {
        self.0.session.get().map_or(Ok(()), Session::finish)?;
        let panic = Inbox::current(self.index()).and_then(|inbox| inbox.report_next());
        panic.map_or(Ok(()), Err)
    }

    /// The device as ocl knows it.
    pub fn to_ocl(&self) -> ocl::Device {
        self.0.id.to_ocl()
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
        &self.0.properties.target
    }

    #[inline]
    pub(crate) fn session(&self) -> Result<&'static Session> {
        match self.0.session.get() {
            Some(session) => Ok(session),
            None => self.0.open(),
        }
    }

    fn new(shared: &'static Shared) -> Self {
        shared.handles.fetch_add(1, Ordering::Relaxed);
        Self(shared)
    }
}

impl Shared {
    /// A failure is not kept: the device may only be busy or full.
    fn open(&self) -> Result<&Session> {
        let _alone = lock(&self.opening);
        if let Some(session) = self.session.get() {
            return Ok(session);
        }
        let session = Session::new(self.id, &self.properties.limits)?;
        Ok(self.session.get_or_init(|| session))
    }
}

impl Clone for Device {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // A CPU driver can crash if the process exits under its running threads.
        if self.0.handles.fetch_sub(1, Ordering::AcqRel) == 1
            && let Some(session) = self.0.session.get()
        {
            let _ = session.finish();
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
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
        write!(f, "{}: {self}", self.index())
    }
}
