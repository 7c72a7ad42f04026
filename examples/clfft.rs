//! Hands a buffer to clFFT between two kernels, without a copy:
//! `cargo run --release --features clfft --example clfft`. It needs Debian's `libclfft-dev`.

// Calling a C library is unsafe, and so is giving it a buffer.
#![allow(unsafe_code)]

use std::f32::consts::TAU;
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use typecl::ocl::ffi::{cl_command_queue, cl_context, cl_event, cl_mem};
use typecl::ocl::prm::Float2;
use typecl::prelude::*;

#[link(name = "clFFT")]
unsafe extern "C" {
    fn clfftSetup(data: *const u8) -> i32;
    fn clfftTeardown() -> i32;
    fn clfftCreateDefaultPlan(
        plan: *mut usize,
        context: cl_context,
        dimensions: u32,
        lengths: *const usize,
    ) -> i32;
    fn clfftDestroyPlan(plan: *mut usize) -> i32;
    fn clfftEnqueueTransform(
        plan: usize,
        direction: i32,
        queue_count: u32,
        queues: *mut cl_command_queue,
        wait_count: u32,
        waits: *const cl_event,
        events: *mut cl_event,
        inputs: *mut cl_mem,
        outputs: *mut cl_mem,
        scratch: cl_mem,
    ) -> i32;
}

const FORWARD: i32 = -1;

/// A Hann window, so that a tone between two bins does not leak far.
#[kernel]
fn window(id: Id<1>, samples: &[f32], out: &mut [Vec2<f32>]) {
    let weight = 0.5 - 0.5 * (TAU * id.x() as f32 / samples.len() as f32).cos();
    out[id.x()] = Vec2::new(weight * samples[id.x()], 0.0);
}

/// Scaled so that a tone in the middle of a bin gives its own amplitude.
#[kernel]
fn amplitude(id: Id<1>, bins: &[Vec2<f32>], out: &mut [f32]) {
    out[id.x()] = 4.0 * bins[id.x()].length() / bins.len() as f32;
}

/// A transform in place, of interleaved complex `f32`, which is clFFT's default. clFFT's state is
/// global, so a process has one of these at a time.
struct Fft(usize);

fn check(call: &str, status: i32) -> Result<()> {
    ensure!(status == 0, "{call} failed with status {status}");
    Ok(())
}

impl Fft {
    fn new(device: &Device, len: usize) -> Result<Self> {
        let (context, mut plan) = (device.ocl_queue()?.context(), 0);
        // SAFETY: clFFT takes null for its defaults, and one dimension has one length.
        unsafe {
            check("clfftSetup", clfftSetup(null()))?;
            let status = clfftCreateDefaultPlan(&mut plan, context.as_ptr(), 1, &len);
            check("clfftCreateDefaultPlan", status).map(|()| Self(plan))
        }
    }

    /// # Safety
    ///
    /// `data` has the plan's length.
    unsafe fn forward(&self, data: &mut Buffer<Vec2<f32>>) -> Result<()> {
        // SAFETY: clFFT's commands go to the buffer's own queue, and the handle ends here.
        let shared = unsafe { data.to_ocl::<Float2>()? };
        let (mut queue, mut memory) = (data.device().ocl_queue()?.as_ptr(), shared.as_ptr());
        let (waits, events, outputs, scratch) = (null(), null_mut(), null_mut(), null_mut());
        // SAFETY: there is one queue and one input, whose length the caller answers for.
        check("clfftEnqueueTransform", unsafe {
            clfftEnqueueTransform(
                self.0,
                FORWARD,
                1,
                &mut queue,
                0,
                waits,
                events,
                &mut memory,
                outputs,
                scratch,
            )
        })
    }
}

impl Drop for Fft {
    fn drop(&mut self) {
        // SAFETY: nothing uses the plan or the library any more.
        unsafe {
            clfftDestroyPlan(&mut self.0);
            clfftTeardown();
        }
    }
}

/// The amplitude of each frequency below half the rate of the samples.
fn spectrum(device: &Device, samples: &[f32]) -> Result<Vec<f32>> {
    let (len, fft) = (samples.len(), Fft::new(device, samples.len())?);
    let (mut bins, mut amplitudes) = (device.zeros(len)?, device.zeros(len / 2)?);
    window::launch(device, len, &device.upload(samples)?, &mut bins)?;
    // SAFETY: both have `len` elements.
    unsafe { fft.forward(&mut bins)? };
    amplitude::launch(device, len / 2, &bins, &mut amplitudes)?;
    Ok(amplitudes.to_vec()?)
}

/// One second of a chord, at `rate` samples a second.
fn chord(rate: usize) -> Vec<f32> {
    let tone = |at: usize, (hertz, amplitude): (usize, f32)| {
        amplitude * (TAU * (at * hertz % rate) as f32 / rate as f32).sin()
    };
    let tones = [(220, 1.0), (277, 0.5), (330, 0.25)];
    Vec::from_iter((0..rate).map(|at| tones.iter().map(|&it| tone(at, it)).sum::<f32>()))
}

fn main() -> Result<()> {
    let device = Device::best()?;
    println!("device: {device}");
    for (hertz, around) in (1..).zip(spectrum(&device, &chord(8192))?.windows(3)) {
        if around[1] > around[0].max(around[2]).max(0.01) {
            println!("{hertz} Hz: amplitude {:.3}", around[1]);
        }
    }
    Ok(())
}

#[test]
fn the_spectrum_is_that_of_a_plain_fourier_sum() -> Result<()> {
    const LEN: usize = 1000;
    let samples = chord(LEN);
    let mut windowed = [Vec2::splat(0.0); LEN];
    window::on_host(LEN, &samples, &mut windowed);
    let found = spectrum(&typecl_tests::device(), &samples)?;
    for (bin, &found) in found.iter().enumerate() {
        let terms = windowed.iter().enumerate().map(|(at, sample)| {
            let angle = std::f64::consts::TAU * (at * bin) as f64 / LEN as f64;
            Vec2::new(angle.cos(), -angle.sin()) * f64::from(sample.x())
        });
        let expected = 4.0 * terms.fold(Vec2::splat(0.0), |a, b| a + b).length() / LEN as f64;
        assert!((f64::from(found) - expected).abs() < 1e-4, "bin {bin}");
    }
    assert!((found[277] - 0.5).abs() < 1e-4);
    Ok(())
}
