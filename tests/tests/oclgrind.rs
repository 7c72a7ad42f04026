//! What only Oclgrind can show. `make test-drivers` runs these under `oclgrind --data-races`.

use typecl::ocl::enums::{DeviceInfo, DeviceInfoResult};
use typecl::ocl::flags::DeviceFpConfig;
use typecl::prelude::*;
use typecl_tests::{Child, device};

const LINE_OF_THE_RACE: u32 = line!() + 4;

#[kernel]
fn scatter(id: Id<1>, to: &[u32], out: &mut [u32]) {
    out[to[id.x()] as usize] = id.x() as u32;
}

/// What Oclgrind says of a launch with these indices.
fn reports(to: [u32; 4]) -> String {
    let mut child = Child::new(|| {
        let (to, mut out) = (device().upload(&to).unwrap(), device().zeros(4).unwrap());
        scatter::launch(&device(), 4, &to, &mut out).unwrap();
        out.to_vec().unwrap();
    });
    // The report is wanted here, so it must not reach the log, where any is a failure.
    child.env_remove("OCLGRIND_LOG").run().stderr
}

#[test]
fn a_race_that_depends_on_data_is_reported_at_its_rust_line() {
    let reports = reports([3, 1, 0, 1]);
    assert!(reports.contains("Write-write data race"), "{reports}");
    let place = format!("At line {LINE_OF_THE_RACE} ");
    let lines = reports.lines().filter(|line| line.contains(&place));
    assert_eq!(
        lines.filter(|line| line.contains(file!())).count(),
        2,
        "{reports}"
    );
}

#[test]
fn the_same_kernel_on_other_data_is_not() {
    let reports = reports([3, 1, 0, 2]);
    assert!(
        reports.contains("Oclgrind") && !reports.contains("race"),
        "{reports}"
    );
}

#[test]
fn division_and_roots_are_exact_where_the_driver_does_not_promise_it() {
    #[kernel]
    fn both(id: Id<1>, operands: &[[f32; 2]], results: &mut [[f32; 2]]) {
        let [a, b] = operands[id.x()];
        results[id.x()] = [a / b, a.sqrt()];
    }
    let floats = device().to_ocl().info(DeviceInfo::SingleFpConfig).unwrap();
    let exact = DeviceFpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT;
    assert!(
        matches!(floats, DeviceInfoResult::SingleFpConfig(it) if !it.contains(exact)),
        "{floats}"
    );

    let least = f32::from_bits(1);
    let edges = [
        0.0,
        -0.0,
        1.0,
        -3.0,
        least,
        3.0 * least,
        f32::MIN_POSITIVE,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    let mut operands = Vec::from_iter(edges.iter().flat_map(|&a| edges.map(|b| [a, b])));
    let scattered = |i: u32, odd| f32::from_bits(i.wrapping_mul(odd));
    operands.extend((1..10_000).map(|i| [scattered(i, 0x9E37_79B9), scattered(i, 0x85EB_CA6B)]));

    let (len, input) = (operands.len(), device().upload(&operands).unwrap());
    let (mut results, mut expected) = (device().zeros(len).unwrap(), vec![[0.0; 2]; len]);
    both::launch(&device(), len, &input, &mut results).unwrap();
    both::on_host(len, &operands, &mut expected);
    let bits = |pair: [f32; 2]| pair.map(|it| (!it.is_nan()).then_some(it.to_bits()));
    for (i, found) in results.to_vec().unwrap().into_iter().enumerate() {
        assert_eq!(bits(found), bits(expected[i]), "{:?}", operands[i]);
    }
}
