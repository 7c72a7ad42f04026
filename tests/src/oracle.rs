//! Runs one function on the device and as plain Rust, and compares what comes of it.

use std::fmt::Debug;

use typecl::{Buffer, Element};

use crate::{HostPanic, device, host_panic};

/// Asserts that a closure gives the same results and panics on the device as on the host, for each
/// of some inputs. The inputs go through a buffer, so no compiler can fold them.
///
/// ```text
/// same_as_host!([1, 2, 255], |x: u8| -> u8 { x.wrapping_add(1) });
/// ```
///
/// It returns the result or the panic of each input.
#[macro_export]
macro_rules! same_as_host {
    ($inputs:expr, |$pattern:tt: $input:ty| -> $output:ty $body:block) => {
        $crate::same_as_host!([], $inputs, |$pattern: $input| -> $output $body)
    };
    ([$($option:tt)*], $inputs:expr, |$pattern:tt: $input:ty| -> $output:ty $body:block) => {{
        #[typecl::device]
        fn function($pattern: $input) -> $output $body

        #[typecl::kernel($($option)*)]
        fn each(id: typecl::Id<1>, inputs: &[$input], outputs: &mut [$output]) {
            outputs[id.x()] = function(inputs[id.x()]);
        }

        $crate::compare(&Vec::<$input>::from_iter($inputs), function, |inputs, outputs| {
            each::launch(inputs.device(), inputs.len(), inputs, outputs)
        })
    }};
}

/// What [`same_as_host`] runs. Results are compared as `Debug` text, which tells apart all floats
/// but NaNs.
#[track_caller]
pub fn compare<I: Element + Copy + Debug, O: Element + Debug>(
    inputs: &[I],
    function: impl Fn(I) -> O,
    launch: impl Fn(&Buffer<I>, &mut Buffer<O>) -> typecl::Result<()>,
) -> Vec<Result<O, HostPanic>> {
    assert!(!inputs.is_empty());
    let on_device = |inputs: &[I]| {
        let mut outputs = device().zeros(inputs.len())?;
        launch(&device().upload(inputs)?, &mut outputs)?;
        outputs.to_vec()
    };
    let expected = Vec::from_iter(inputs.iter().map(|&input| {
        let mut output = None;
        let panic = host_panic(|| output = Some(function(input)));
        output.ok_or_else(|| panic.unwrap())
    }));
    let mut sound = Vec::new();
    for (&input, expected) in inputs.iter().zip(&expected) {
        match (expected, expected.is_err().then(|| on_device(&[input]))) {
            (Ok(output), _) => sound.push((input, output)),
            (Err(panic), Some(Err(typecl::Error::Panic(found)))) => {
                let is_same = panic.is_reported_as(&HostPanic::from(&found));
                assert!(
                    is_same,
                    "for {input:?}, expected {panic:?}, found {found:?}"
                );
            }
            (Err(panic), found) => panic!("for {input:?}, expected {panic:?}, found {found:?}"),
        }
    }
    let found = on_device(&Vec::from_iter(sound.iter().map(|it| it.0)));
    let found = found.unwrap_or_else(|error| panic!("{error}"));
    for ((input, expected), found) in sound.iter().zip(found) {
        assert_eq!(
            format!("{found:?}"),
            format!("{expected:?}"),
            "device and host, for {input:?}"
        );
    }
    expected
}
