//! The runtime: devices, buffers, grids, launches and panics. These tests need only a driver.

mod dims;
