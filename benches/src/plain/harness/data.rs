//! Random data, on the host and on the device for both sides.

use std::thread;

use fastrand::Rng;
use typecl::atomic::{AtomicU32, Ordering::Relaxed};
use typecl::ocl::builders::KernelBuilder;
use typecl::ocl::{self, OclPrm};
use typecl::{Array, Buffer, Device, Element, Id, ToDims, kernel};

use crate::Result;
use crate::cubecl::Job;
use crate::opencl::{allocate, upload};

/// The elements that share a generator. The data does not depend on the number of threads.
const RUN: usize = 1 << 16;

/// A number, or an array of numbers.
pub trait Value: Element + Copy + PartialEq {
    type Scalar: OclPrm + Into<f64> + bytemuck::Pod;
    const ZERO: Self;

    fn flat(values: &[Self]) -> &[Self::Scalar];

    fn count_differences(
        a: &Buffer<Self>,
        b: &Buffer<Self>,
        count: &mut Buffer<u32>,
    ) -> typecl::Result<()>;
}

#[kernel]
fn count_differences<T: Element + PartialEq>(id: Id<1>, a: &[T], b: &[T], count: &[AtomicU32]) {
    if a[id.x()] != b[id.x()] {
        count[0].fetch_add(1, Relaxed);
    }
}

macro_rules! count_differences {
    () => {
        fn count_differences(
            a: &Buffer<Self>,
            b: &Buffer<Self>,
            count: &mut Buffer<u32>,
        ) -> typecl::Result<()> {
            count_differences::launch::<Self>(a.device(), a.len(), a, b, count)
        }
    };
}

macro_rules! values {
    ($($ty:ty)*) => {$(
        impl Value for $ty {
            type Scalar = Self;
            const ZERO: Self = 0 as _;

            fn flat(values: &[Self]) -> &[Self] {
                values
            }

            count_differences!();
        }

        impl<const N: usize> Value for [$ty; N] {
            type Scalar = $ty;
            const ZERO: Self = [0 as _; N];

            fn flat(values: &[Self]) -> &[$ty] {
                values.as_flattened()
            }

            count_differences!();
        }

        impl Argument for $ty {
            fn pass<'b>(&'b self, kernel: &mut KernelBuilder<'b>) {
                kernel.arg(*self);
            }

            fn send<'b>(&'b self, job: &mut Job<'b>) {
                job.number(bytemuck::bytes_of(self));
            }
        }
    )*};
}

values!(u8 u32 i32 f32);

/// What a kernel in C can take.
pub trait Argument {
    fn pass<'b>(&'b self, kernel: &mut KernelBuilder<'b>);

    /// To CubeCL.
    fn send<'b>(&'b self, job: &mut Job<'b>);
}

/// The same elements on the host, in a buffer of ours and in one of ocl's.
pub struct Data<T: Value, const D: usize> {
    pub host: Array<T, D>,
    pub buffer: Buffer<T, D>,
    pub theirs: ocl::Buffer<T::Scalar>,
}

impl<T: Value, const D: usize> Data<T, D>
where
    [usize; D]: ToDims<D>,
{
    /// Element `i` is `element(random, i)`. All cores take part.
    pub fn random(
        device: &Device,
        shape: [usize; D],
        element: impl Fn(&mut Rng, usize) -> T + Sync,
    ) -> Result<Self> {
        let (mut elements, seed) = (vec![T::ZERO; shape.iter().product()], fastrand::u64(..));
        let cores = thread::available_parallelism()?.get();
        let share = elements.len().div_ceil(cores).next_multiple_of(RUN);
        let fill = |start: usize, part: &mut [T]| {
            for (start, run) in (start..).step_by(RUN).zip(part.chunks_mut(RUN)) {
                let mut random = Rng::with_seed(seed ^ start as u64).fork();
                for (index, value) in (start..).zip(run) {
                    *value = element(&mut random, index);
                }
            }
        };
        thread::scope(|scope| {
            for (index, part) in elements.chunks_mut(share).enumerate() {
                scope.spawn(move || fill(index * share, part));
            }
        });
        Self::new(device, shape, elements)
    }

    pub fn new(device: &Device, shape: [usize; D], elements: Vec<T>) -> Result<Self> {
        Ok(Self {
            buffer: device.upload(&elements)?.reshape(shape)?,
            theirs: upload(device, T::flat(&elements))?,
            host: Array::from_vec(shape, elements)?,
        })
    }

    /// The host's pages cost nothing until they are touched.
    pub fn zeros(device: &Device, shape: [usize; D]) -> Result<Self> {
        let elements = vec![T::ZERO; shape.iter().product()];
        let theirs = allocate(device, T::flat(&elements).len())?;
        theirs.cmd().fill(T::Scalar::default(), None).enq()?;
        Ok(Self {
            buffer: device.zeros(shape)?,
            theirs,
            host: Array::from_vec(shape, elements)?,
        })
    }

    pub fn slice(&self) -> &[T] {
        self.host.as_slice()
    }
}

impl<const D: usize> Data<f32, D>
where
    [usize; D]: ToDims<D>,
{
    /// From 0 to 1.
    pub fn floats(device: &Device, shape: [usize; D]) -> Result<Self> {
        Self::random(device, shape, |random, _| random.f32())
    }
}

impl<T: Value, const D: usize> Argument for Data<T, D> {
    fn pass<'b>(&'b self, kernel: &mut KernelBuilder<'b>) {
        kernel.arg(&self.theirs);
    }

    fn send<'b>(&'b self, job: &mut Job<'b>) {
        job.buffer(T::flat(self.host.as_slice()));
    }
}
