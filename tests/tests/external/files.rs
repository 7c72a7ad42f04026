use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use typecl::Result;
use typecl::error::ExternError;
use typecl::prelude::*;
use typecl_tests::{Child, device, intercept};

use crate::refusal;

type Pointer = *mut std::ffi::c_void;

static SOURCE_BUILDS: AtomicUsize = AtomicUsize::new(0);

intercept!(
    clCreateProgramWithSource(
        context: Pointer, count: u32, sources: Pointer, lengths: Pointer, code: Pointer
    ) -> Pointer,
    |next| {
        SOURCE_BUILDS.fetch_add(1, SeqCst);
        next(context, count, sources, lengths, code)
    }
);

const FACTOR: f32 = -0.5;

/// Declares kernels of a file with a byte order mark, CRLF, and headers that include each other.
macro_rules! windows {
    ($($name:ident: $ty:ty, $($option:meta),*;)*) => {$(
        #[extern_kernel(
            file = "tests/external/cl/windows.cl", include = "tests/external/cl/headers",
            $($option),*
        )]
        fn $name(id: Id<1>, data: &mut [$ty]);
    )*};
}

windows! {
    affine: f32, define(REAL = "float", FACTOR = FACTOR);
    clear: f32, define(REAL = "float", FACTOR = FACTOR);
    of_integers: i32, define(REAL = "int", FACTOR = -3), name = "affine";
    mistyped: u32, define(REAL = "float", FACTOR = FACTOR), name = "affine";
    broken: f32, define(REAL = "float", FACTOR = 1, BROKEN), name = "clear";
    on_the_host: f32, define(REAL = "float", FACTOR = 1, ON_THE_HOST), name = "clear";
    injected: f32, define(REAL = "float\n#error", FACTOR = 1), name = "clear";
    misconfigured: f32, define(REAL = "float", FACTOR = 1), name = "clear", options = "-no-such-option";
}

fn log_of(result: Result<()>) -> String {
    match refusal(result) {
        ExternError::Build { log, .. } => log,
        other => panic!("{other}"),
    }
}

#[test]
fn a_file_runs_with_its_includes_and_defines() -> Result<()> {
    let device = device();
    let (mut floats, mut integers) = (device.upload(&[2.0, 4.0])?, device.upload(&[2, 4])?);
    unsafe { affine::launch(&device, 2, &mut floats)? };
    unsafe { of_integers::launch(&device, 2, &mut integers)? };
    assert_eq!(floats.to_vec()?, [99.0, 98.0]);
    assert_eq!(integers.to_vec()?, [94, 88]);
    assert!(affine::source()?.starts_with("#define REAL float\n#define FACTOR (-0.5f)\n"));
    Ok(())
}

#[test]
fn build_errors_name_the_file_and_the_line() -> Result<()> {
    const LINE: u32 = line!();
    #[extern_kernel(source = r"
        kernel void inline_mistake(global float *data) {
            data[0] = misspelt;
        }
    ")]
    fn inline_mistake(id: Id<1>, data: &mut [f32]);

    let (device, data) = (&device(), &mut device().zeros(1)?);
    let log = log_of(unsafe { broken::launch(device, 1, data) });
    assert!(
        log.contains("cl/windows.cl:19:") && log.contains("cl/scale.h:6:"),
        "{log}"
    );
    let log = log_of(unsafe { on_the_host::launch(device, 1, data) });
    assert!(
        log.contains("windows.cl:7:") && log.contains("absent.h"),
        "{log}"
    );
    let log = log_of(unsafe { inline_mistake::launch(device, 1, data) });
    assert!(log.contains(&format!("{}:{}:", file!(), LINE + 3)), "{log}");
    let log = log_of(unsafe { misconfigured::launch(device, 1, data) });
    assert!(log.contains("-no-such-option"), "{log}");
    Ok(())
}

#[test]
fn a_define_stays_on_its_line() -> Result<()> {
    let error = refusal(unsafe { injected::launch(&device(), 1, &mut device().zeros(1)?) });
    assert!(matches!(error, ExternError::Define { name: "REAL", .. }));
    Ok(())
}

#[test]
fn kernels_share_a_build_and_a_later_process_needs_none_but_still_checks_types() {
    fn run() -> Result<()> {
        let (device, mut data) = (device(), device().upload(&[2.0, 4.0])?);
        unsafe { affine::launch(&device, 2, &mut data)? };
        unsafe { clear::launch(&device, 1, &mut data)? };
        assert_eq!(data.to_vec()?, [0.0, 98.0]);
        println!("{} builds", SOURCE_BUILDS.load(SeqCst));
        let error = refusal(unsafe { mistyped::launch(&device, 1, &mut device.zeros(1)?) });
        assert!(matches!(error, ExternError::Type { .. }));
        Ok(())
    }

    let mut child = Child::new(|| run().unwrap());
    let cache = tempfile::tempdir().unwrap();
    child.env("TYPECL_CACHE", cache.path().join("cache"));
    assert!(child.run().stdout.contains("1 builds"));
    assert!(child.run().stdout.contains("0 builds"));
}
