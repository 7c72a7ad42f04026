//! The OpenCL libraries. They are compiled and loaded when first needed, so nothing else depends on them.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs;
use std::process::Command;
use std::ptr::null_mut;

use libloading::Library;
use typecl::Device;
use typecl::ocl::Buffer;

use crate::Result;
use crate::measure::Contender;

const SOURCE: &str = include_str!("opencl.cpp");
const FOLDER: &str = "target/bench/peers";

type Handle = *mut c_void;

/// Each method passes its C++ function the queue, and buffers that are as long as it says.
#[derive(Clone, Copy)]
pub struct Libraries {
    library: &'static Library,
    queue: Handle,
}

impl Libraries {
    pub fn load(device: &Device) -> Result<Self> {
        let [source, built] = ["opencl.cpp", "opencl.so"].map(|name| format!("{FOLDER}/{name}"));
        if !(fs::exists(&built)? && fs::read_to_string(&source).is_ok_and(|it| it == SOURCE)) {
            compile(&source, &built)?;
        }
        // SAFETY: it is what `SOURCE` compiles to.
        let library = unsafe { Library::new(&built) }?;
        Ok(Self {
            // Boost keeps its programs in statics, which must outlive the driver's threads.
            library: Box::leak(Box::new(library)),
            queue: device.ocl_queue()?.as_ptr(),
        })
    }

    /// # Safety
    ///
    /// `F` is the type of the function `name`.
    unsafe fn function<F: Copy>(self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library stays loaded.
        Ok(*unsafe { self.library.get::<F>(name.as_bytes()) }?)
    }

    pub fn sum(self, values: &Buffer<f32>) -> Result<f32> {
        type Sum = unsafe extern "C" fn(Handle, Handle, usize, *mut f32) -> c_int;
        let mut sum = 0.0;
        // SAFETY: see the type's comment.
        let status = unsafe {
            self.function::<Sum>("boost_sum")?(self.queue, values.as_ptr(), values.len(), &mut sum)
        };
        check("Boost.Compute", status).map(|()| sum)
    }

    pub fn scan(self, values: &Buffer<f32>, out: &Buffer<f32>) -> Result {
        type Scan = unsafe extern "C" fn(Handle, Handle, usize, Handle) -> c_int;
        assert_eq!(values.len(), out.len());
        // SAFETY: see the type's comment.
        check("Boost.Compute", unsafe {
            self.function::<Scan>("boost_scan")?(
                self.queue,
                values.as_ptr(),
                out.len(),
                out.as_ptr(),
            )
        })
    }

    pub fn sort(self, keys: &Buffer<u32>) -> Result {
        type Sort = unsafe extern "C" fn(Handle, Handle, usize) -> c_int;
        // SAFETY: see the type's comment.
        check("Boost.Compute", unsafe {
            self.function::<Sort>("boost_sort")?(self.queue, keys.as_ptr(), keys.len())
        })
    }

    pub fn sgemm(self, sizes: [usize; 3], matrices: &[Buffer<f32>; 3]) -> Result {
        type Sgemm = unsafe extern "C" fn(Handle, *const usize, Handle, Handle, Handle) -> c_int;
        let [a, b, c] = matrices.each_ref().map(|it| it.as_ptr());
        // SAFETY: CLBlast checks the sizes of its buffers.
        check("CLBlast", unsafe {
            self.function::<Sgemm>("clblast_sgemm")?(self.queue, sizes.as_ptr(), a, b, c)
        })
    }

    /// The forward transforms of `peer`, which is `clFFT` or `VkFFT`, for a width, a height and a batch.
    pub fn fft<'a>(
        self,
        peer: &'a str,
        sizes: [usize; 3],
        buffers: [&'a Buffer<f32>; 2],
    ) -> Result<Contender<'a>> {
        type Run = unsafe extern "C" fn(*mut Transform) -> c_int;
        assert!((buffers.iter()).all(|it| it.len() == 2 * sizes.iter().product::<usize>()));
        let [run, free] = ["run", "free"].map(|it| format!("{}_{it}", peer.to_lowercase()));
        // SAFETY: these are their types.
        let (run, free) = unsafe { (self.function::<Run>(&run)?, self.function(&free)?) };
        // The plan points into it, so it must not move.
        let mut transform = Box::new(Transform {
            sizes,
            queue: self.queue,
            buffers: buffers.map(|it| it.as_ptr()),
            plan: null_mut(),
            free,
        });
        Ok(Box::new(move || {
            // SAFETY: see the type's comment. The buffers outlive the closure.
            check(peer, unsafe { run(&mut *transform) })
        }))
    }
}

/// It starts as the C++ struct does.
#[repr(C)]
struct Transform {
    sizes: [usize; 3],
    queue: Handle,
    buffers: [Handle; 2],
    plan: Handle,
    free: unsafe extern "C" fn(*mut Transform),
}

impl Drop for Transform {
    fn drop(&mut self) {
        // SAFETY: `free` goes with the function that made the plan, if there is one.
        unsafe { (self.free)(self) }
    }
}

fn check(peer: &str, status: c_int) -> Result {
    match status {
        0 => Ok(()),
        _ => Err(format!("{peer} failed with status {status}").into()),
    }
}

fn compile(source: &str, built: &str) -> Result {
    fs::create_dir_all(FOLDER)?;
    let _ = fs::remove_file(built);
    fs::write(source, SOURCE)?;
    let mut command = Command::new("c++");
    command.args(["-O1", "-w", "-shared", "-fPIC", source, "-o", built]);
    match command.args(["-lclblast", "-lclFFT", "-lOpenCL"]).status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(
            "the peers did not compile. They need these Debian packages: \
                  g++ libboost-dev libclblast-dev libclfft-dev libvkfft-dev"
                .into(),
        ),
    }
}
