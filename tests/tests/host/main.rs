//! The runtime: devices, buffers, grids, launches and panics. These tests need only a driver.

mod allocations;
mod buffers;
mod devices;
mod dims;
#[cfg(target_os = "linux")]
mod driver_calls;
mod extremes;
mod gate;
mod kernels;
mod launches;
mod limits;
mod panics;
mod prints;
mod queues;
mod transfers;
