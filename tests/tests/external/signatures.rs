use typecl::error::ExternError;
use typecl::image::{DeviceImage, Image, OutputImage, R};
use typecl::prelude::*;
use typecl::{Result, half::f16, ocl};
use typecl_tests::device;

use crate::refusal;

/// A constant, so that nothing is checked at compile time.
const SOURCE: &str = "
    typedef float real;
    typedef struct { uchar tag; int count; } point;
    kernel void numbers(unsigned int a, float4 b, point c, constant float *d, global real *out) {
        out[0] = a + b.w + c.tag + c.count + d[0];
    }
    kernel void halves(global const half *in, global const uchar *pixels, global float *out) {
        out[0] = vload_half(1, in) + pixels[4];
    }
    kernel void images(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, sampler, at + (int2)(1, 0)));
    }
    kernel void ints(global int *a) {}
    kernel void reals(global real *a) {}
    kernel void points(global point *a) {}
    kernel void quads(global float4 *a) {}
    kernel void tile(local float *a) {}
    kernel void wide(ulong a) {}
    kernel void canvas(write_only image2d_t a) {}
";

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Point {
    tag: bool,
    count: i32,
}

#[test]
fn numbers_vectors_structs_and_typedefs_arrive() -> Result<()> {
    #[extern_kernel(source = SOURCE)]
    fn numbers(id: Id<1>, a: u32, b: Vec4<f32>, c: Point, d: &[f32], out: &mut [f32]);
    #[extern_kernel(source = SOURCE)]
    fn halves(id: Id<1>, input: &[f16], pixels: &Array<[u8; 3], 2>, out: &mut [f32]);

    let (device, out) = (&device(), &mut device().zeros(1)?);
    let (b, d) = (Vec4::new(0.0, 0.0, 0.0, 20.0), device.upload(&[0.5])?);
    let (tag, count) = (true, 300);
    unsafe { numbers::launch(device, 1, 4000, b, Point { tag, count }, &d, out)? };
    assert_eq!(out.to_vec()?, [4321.5]);

    let input = device.upload(&[f16::ZERO, f16::from_f32(0.25)])?;
    let pixels = device.upload(&[[1, 2, 3], [4, 5, 6]])?.reshape([1, 2])?;
    unsafe { halves::launch(device, 1, &input, &pixels, out)? };
    assert_eq!(out.to_vec()?, [5.25]);
    Ok(())
}

#[test]
fn images_and_ocls_samplers_arrive() -> Result<()> {
    use ocl::enums::{AddressingMode::ClampToEdge, FilterMode::Nearest};

    #[extern_kernel(source = SOURCE)]
    fn images(
        id: Id<2>,
        src: &Image<R<f32>, 2>,
        by: &ocl::Sampler,
        dst: &mut OutputImage<R<f32>, 2>,
    );

    let device = device();
    let context = device.ocl_queue()?.context();
    let sampler = ocl::Sampler::new(&context, false, ClampToEdge, Nearest).unwrap();
    let src = DeviceImage::from_pixels(&device, [2, 2], &[1.0, 2.0, 3.0, 4.0])?;
    let mut dst = DeviceImage::zeros(&device, [2, 2])?;
    unsafe { images::launch(&device, [2, 2], &src, &sampler, &mut dst)? };
    assert_eq!(dst.to_vec()?, [2.0, 2.0, 4.0, 4.0]);
    Ok(())
}

/// The refusal of a signature with one parameter.
macro_rules! refused {
    ($name:ident($ty:ty), $argument:expr) => {{
        #[extern_kernel(source = SOURCE)]
        fn $name(id: Id<1>, a: $ty);
        refusal(unsafe { $name::launch(&device(), 1, $argument) })
    }};
}

#[test]
fn another_type_is_an_error_that_names_both() -> Result<()> {
    let device = device();
    let image = DeviceImage::zeros(&device, [1, 1])?;
    let cases = [
        (
            refused!(ints(&[u32]), &device.zeros(1)?),
            "global int*",
            "`global uint*`",
        ),
        (refused!(ints(usize), 0), "global int*", "`ulong`"),
        (
            refused!(reals(&[i32]), &device.zeros(1)?),
            "global real*",
            "`global int*`",
        ),
        (
            refused!(quads(&[f32]), &device.zeros(1)?),
            "global float4*",
            "`global float*`",
        ),
        (
            refused!(tile(&[f32]), &device.zeros(1)?),
            "local float*",
            "`global float*`",
        ),
        (
            refused!(wide(&[u64]), &device.zeros(1)?),
            "ulong",
            "`global ulong*`",
        ),
        (refused!(wide(u32), 0), "ulong", "`uint`"),
        (
            refused!(canvas(&Image<R<f32>, 2>), &image),
            "write_only image2d_t",
            "`read_only image2d_t`",
        ),
        (
            refused!(points(&[(u16, u16)]), &device.zeros(1)?),
            "global point*",
            "`global T*` with a `T` of 4 bytes",
        ),
    ];
    for (error, c, expected) in cases {
        let (parameter, c, expected) = ("a", c.into(), expected.into());
        assert_eq!(
            error,
            ExternError::Type {
                parameter,
                c,
                expected
            }
        );
    }
    Ok(())
}

#[test]
fn a_wrong_name_count_or_field_order_is_an_error() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    struct Loose(u8, u32, u8);

    assert_eq!(refused!(absent(u32), 0), ExternError::Missing);
    assert_eq!(
        refused!(numbers(u32), 0),
        ExternError::Arity { rust: 1, c: 5 }
    );
    let error = refused!(points(&[Loose]), &device().zeros(1)?);
    assert!(matches!(error, ExternError::FieldOrder { .. }), "{error}");
    Ok(())
}
