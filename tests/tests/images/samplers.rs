//! Every sampler on every kind of image, against the host's.

use typecl::Error;
use typecl::image::*;
use typecl::prelude::*;
use typecl_tests::{HostPanic, device, host_panic};

use crate::model::dims;

#[device]
fn each_addressing<I: Filter<f32>, const N: usize, K: Kind<N> + Sampled>(
    filter: I,
    image: &Image<Rgba<Unorm8>, N, K>,
    [normalized, pixels]: [[f32; N]; 2],
) -> [Vec4<f32>; 6] {
    [
        image.sample(Sampler(filter, ClampToEdge, Unnormalized), pixels),
        image.sample(Sampler(filter, ClampToBorder, Unnormalized), pixels),
        image.sample(Sampler(filter, ClampToEdge, Normalized), normalized),
        image.sample(Sampler(filter, ClampToBorder, Normalized), normalized),
        image.sample(Sampler(filter, Repeat, Normalized), normalized),
        image.sample(Sampler(filter, MirroredRepeat, Normalized), normalized),
    ]
}

#[kernel]
fn each_sampler<const N: usize, K: Kind<N> + Sampled>(
    id: Id<1>,
    image: &Image<Rgba<Unorm8>, N, K>,
    positions: &[[[f32; N]; 2]],
    out: &mut [[[Vec4<f32>; 6]; 2]],
) {
    let at = positions[id.x()];
    out[id.x()] = [
        each_addressing(Nearest, image, at),
        each_addressing(Linear, image, at),
    ];
}

fn compare<const N: usize, K: Kind<N> + Sampled>(shape: Dims<N>) -> typecl::Result<()> {
    let pixels = (0..shape.len()).map(|n| [37, 101, 211, 13].map(|step| (n * step + 9) as u8));
    let image = Image::<Rgba<Unorm8>, N, K>::from_pixels(shape, pixels.collect())?;
    // In sixteenths of a pixel and never on an edge between two, where rounding decides.
    let mut random = fastrand::Rng::with_seed(1);
    let mut positions = Vec::from_iter((0..400).map(|_| {
        let extents = shape.extents().map(|extent| extent as i32);
        let pixels = extents.map(|it| (random.i32(-16 * it..24 * it) * 2 + 1) as f32 / 16.0);
        let mut normalized = std::array::from_fn(|axis| pixels[axis] / extents[axis] as f32);
        if K::IS_LAYERED {
            normalized[N - 1] = pixels[N - 1];
        }
        [normalized, pixels]
    }));
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e9, -1e30];
    positions.extend(wild.map(|value| [[value; N]; 2]));

    let (device, len) = (device(), positions.len());
    let (mut expected, mut found) = (vec![Default::default(); len], device.zeros(len)?);
    each_sampler::on_host(len, &image, &positions, &mut expected);
    let (image, buffer) = (
        DeviceImage::from_image(&device, &image)?,
        device.upload(&positions)?,
    );
    each_sampler::launch::<N, K>(&device, len, &image, &buffer, &mut found)?;
    let mut wrong = Vec::new();
    for ((found, expected), at) in found.to_vec()?.iter().zip(&expected).zip(&positions) {
        // GPUs keep 8 bits of each weight.
        for (filter, tolerance) in [1e-6, N as f32 / 256.0].into_iter().enumerate() {
            for (mode, (&a, &b)) in found[filter].iter().zip(&expected[filter]).enumerate() {
                if !(a - b)
                    .abs()
                    .to_array()
                    .iter()
                    .all(|&error| error <= tolerance)
                {
                    wrong.push(format!(
                        "filter {filter}, mode {mode} at {at:?}: {a:?} for {b:?}"
                    ));
                }
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} differ: {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(8)]
    );
    Ok(())
}

#[test]
fn lines() -> typecl::Result<()> {
    compare::<1, Plain>(dims([5, 1, 1]))
}

#[test]
fn layers_of_lines() -> typecl::Result<()> {
    compare::<2, Layered>(dims([5, 3, 1]))
}

#[test]
fn planes() -> typecl::Result<()> {
    compare::<2, Plain>(dims([5, 3, 1]))
}

#[test]
fn layers_of_planes() -> typecl::Result<()> {
    compare::<3, Layered>(dims([5, 4, 3]))
}

#[test]
fn volumes() -> typecl::Result<()> {
    compare::<3, Plain>(dims([5, 4, 3]))
}

#[test]
fn the_host_s_samplers_give_known_values() -> typecl::Result<()> {
    let line = Image::<R<f32>, 1>::from_pixels(4, vec![10.0, 20.0, 30.0, 70.0])?;
    assert_eq!(
        line.sample(Sampler(Nearest, ClampToEdge, Unnormalized), [1.99]),
        20.0
    );
    assert_eq!(
        line.sample(Sampler(Linear, ClampToEdge, Unnormalized), [2.75]),
        40.0
    );
    assert_eq!(
        line.sample(Sampler(Linear, ClampToEdge, Normalized), [1.0]),
        70.0
    );
    assert_eq!(
        line.sample(Sampler(Linear, ClampToBorder, Normalized), [1.0]),
        35.0
    );
    assert_eq!(
        line.sample(Sampler(Linear, Repeat, Normalized), [1.0]),
        40.0
    );
    assert_eq!(
        line.sample(Sampler(Nearest, Repeat, Normalized), [-0.3]),
        30.0
    );
    assert_eq!(
        line.sample(Sampler(Nearest, MirroredRepeat, Normalized), [-0.3]),
        20.0
    );
    Ok(())
}

const EXACT: Sampler<Nearest, Inside, Unnormalized> = Sampler(Nearest, Inside, Unnormalized);

#[kernel]
fn inside(id: Id<1>, image: &Image<R<i16>, 2>, at: Vec2<f32>, out: &mut [[i32; 2]]) {
    let normalized = Sampler(Nearest, Inside, Normalized);
    out[id.x()] = [image.sample(EXACT, at), image.sample(normalized, at / 1.5)];
}

#[test]
fn inside_panics_outside() -> typecl::Result<()> {
    let image = Image::from_pixels([2, 2], vec![-1, -2, -3, -4])?;
    let on_device = DeviceImage::from_image(&device(), &image)?;
    let positions = [
        [0.9, 1.5],
        [2.1, 0.0],
        [0.0, -0.1],
        [1.6, 0.0],
        [f32::NAN, 0.0],
    ];
    for (index, at) in positions.map(Vec2::from).into_iter().enumerate() {
        let (mut expected, mut found) = ([[0; 2]], device().zeros(1)?);
        let panic = host_panic(|| inside::on_host(1, &image, at, &mut expected));
        inside::launch(&device(), 1, &on_device, at, &mut found)?;
        assert_eq!(panic.is_some(), index > 0);
        match found.to_vec() {
            Err(Error::Panic(found)) => assert_eq!(Some(HostPanic::from(&found)), panic),
            found => assert_eq!([found?[0], expected[0]], [[-3, -4]; 2]),
        }
    }
    Ok(())
}
