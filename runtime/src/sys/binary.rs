//! Programs as a driver saves them.

use std::ptr::null_mut;

use ocl::{core, ffi};

use super::{Kernel, Queue, ask, check, create};
use crate::Result;

impl Queue {
    /// All that a binary depends on besides its source and options.
    pub fn describe_driver(&self) -> Result<Vec<String>> {
        let ask = |name| ask!(clGetDeviceInfo(self.device.as_raw(), name));
        let names = [
            ffi::CL_DEVICE_VENDOR,
            ffi::CL_DEVICE_NAME,
            ffi::CL_DEVICE_VERSION,
            ffi::CL_DRIVER_VERSION,
            ffi::CL_DEVICE_EXTENSIONS,
        ];
        names
            .into_iter()
            .map(|name| Ok(ask(name)?.text()))
            .collect()
    }

    /// The program of a kernel that was built for this queue's device.
    pub fn binary(&self, kernel: &Kernel) -> Result<Vec<u8>> {
        let program = kernel.2.as_ptr();
        let ask = |name| ask!(clGetProgramInfo(program, name));
        // The context may have other devices, each with a place in these lists.
        let (devices, sizes) = (
            ask(ffi::CL_PROGRAM_DEVICES)?,
            ask(ffi::CL_PROGRAM_BINARY_SIZES)?,
        );
        let mut binaries = Vec::from_iter(sizes.sizes().map(|size| vec![0u8; size]));
        let mut places = Vec::from_iter(binaries.iter_mut().map(Vec::as_mut_ptr));
        let bytes = size_of_val(&places[..]);
        // SAFETY: each place has room for the size that the driver gave.
        check("clGetProgramInfo", unsafe {
            ffi::clGetProgramInfo(
                program,
                ffi::CL_PROGRAM_BINARIES,
                bytes,
                places.as_mut_ptr().cast(),
                null_mut(),
            )
        })?;
        let mut pairs = devices.sizes().zip(binaries);
        let own = pairs.find(|(device, _)| *device == self.device.as_raw() as usize);
        Ok(own.map(|(_, binary)| binary).unwrap_or_default())
    }

    /// As [`build`](Self::build). Drivers trust a binary, so it must be one that
    /// [`binary`](Self::binary) gave for the same driver.
    pub fn load(
        &self,
        binary: &[u8],
        options: &str,
        entry: &str,
    ) -> Result<Result<Kernel, String>> {
        let (context, device) = (self.context.as_ptr(), self.device.as_raw());
        // SAFETY: each list has one entry, and the binary has that length.
        let program = create("clCreateProgramWithBinary", |code| unsafe {
            ffi::clCreateProgramWithBinary(
                context,
                1,
                &device,
                &binary.len(),
                &binary.as_ptr(),
                null_mut(),
                code,
            )
        })?;
        // SAFETY: the program is new, and this is its one owner.
        self.finish_build(
            unsafe { core::Program::from_raw_create_ptr(program) },
            options,
            entry,
        )
    }
}
