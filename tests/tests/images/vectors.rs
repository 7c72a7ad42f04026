//! Vectors: their layout, their meaning, and that a device agrees.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

#[test]
fn sizes_and_alignments_are_opencl_s() {
    fn layout<T>() -> [usize; 2] {
        [size_of::<T>(), align_of::<T>()]
    }
    assert_eq!(layout::<Vec2<u8>>(), [2, 2]);
    assert_eq!(layout::<Vec3<i16>>(), [8, 8]);
    assert_eq!(layout::<Vec3<f32>>(), [16, 16]);
    assert_eq!(layout::<Vec4<f32>>(), [16, 16]);
    assert_eq!(layout::<Vec8<u32>>(), [32, 32]);
    assert_eq!(layout::<Vec16<f64>>(), [128, 128]);
}

#[test]
fn known_values() {
    let (a, b) = (Vec3::new(1.0f32, 2.0, 2.0), Vec3::new(-4.0, 5.0, 0.5));
    assert_eq!((a.dot(b), a.length()), (7.0, 3.0));
    assert_eq!(a.cross(b).to_array(), [-9.0, -8.5, 13.0]);
    assert_eq!(
        (2.0 * a - b / 2.0 + [0.0, 0.0, 1.0]).to_array(),
        [4.0, 1.5, 4.75]
    );
    assert_eq!(b.swizzle([2, 2, 0, 1]).to_array(), [0.5, 0.5, -4.0, 5.0]);
    assert_eq!(b.cast::<u8>().extend(9), Vec4::new(0, 5, 0, 9));
    assert_eq!(
        Vec2::new(f32::NAN, 1.0)
            .min(Vec2::new(2.0, f32::NAN))
            .to_array(),
        [2.0, 1.0]
    );
    assert_eq!(
        format!("{:?}", !Vec2::new(1u8, 2) << 1 & 0xf7),
        "[244, 242]"
    );
}

#[test]
fn geometry_has_the_host_s_bits() {
    let vector = |n: i32| Vec3::new(n as f32 / 7.0, 1.0 / (n as f32 + 0.3), (n * n) as f32);
    let inputs = (-20..20).map(|n| (vector(n), vector(3 - 2 * n)));
    same_as_host!(
        inputs,
        |(a, b): (Vec3<f32>, Vec3<f32>)| -> (Vec4<f32>, Vec2<i16>, f32, bool) {
            let mut sum = a.cross(b).normalize() * a.dot(b) - 0.5 * b;
            for _ in 0..3 {
                sum += -a.max(b).abs() % 1.5;
                sum[1] *= sum.z();
            }
            let picked = sum.swizzle([2, 0]) + a.xy();
            (
                sum.extend(a.length()),
                picked.cast::<i16>(),
                sum.min(a).sum(),
                a == b,
            )
        }
    );
}

#[test]
fn integer_lanes_overflow_as_numbers_do() {
    let inputs = (0..12u8).map(|n| Vec16::from_array(std::array::from_fn(|at| n * at as u8)));
    let results = same_as_host!(inputs, |v: Vec16<u8>| -> Vec8<u64> {
        let mut mixed = (v + v) ^ (!v >> 1) | 3;
        mixed &= v / 3;
        mixed
            .swizzle([15, 1, 2, 14, 4, 5, 9, 7])
            .map(|lane| lane as u64 + 1)
            << 33
    });
    assert!(results[0].is_ok());
    assert_eq!(results[11].is_err(), cfg!(debug_assertions));
}

#[test]
fn a_lane_s_index_is_checked() {
    let results = same_as_host!(0..5, |at: usize| -> i32 { Vec3::new(4, 5, 6)[at] });
    assert!(results[2].is_ok() && results[3].is_err());
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Particle {
    mass: f32,
    velocity: Vec4<f32>,
}

#[kernel]
fn push(id: Id<1>, force: Vec4<f32>, particles: &mut [Particle]) {
    let particle = &mut particles[id.x()];
    particle.velocity += force / particle.mass;
}

#[test]
fn structs_of_vectors_have_one_layout() -> typecl::Result<()> {
    assert_eq!(size_of::<Particle>(), 32);
    let particle = |mass| Particle {
        mass,
        velocity: Vec4::splat(mass),
    };
    let (mut particles, force) = (
        [1.0, 2.0, 4.0].map(particle),
        Vec4::new(4.0, 8.0, 0.0, -4.0),
    );
    let mut buffer = device().upload(&particles)?;
    push::launch(&device(), 3, force, &mut buffer)?;
    push::on_host(3, force, &mut particles);
    assert_eq!(buffer.to_vec()?, particles);
    assert_eq!(particles[2].velocity, Vec4::new(5.0, 6.0, 4.0, 3.0));
    let source = push::source()?;
    assert!(
        !source.contains("for (") && !source.contains("[4];"),
        "{source}"
    );
    Ok(())
}
