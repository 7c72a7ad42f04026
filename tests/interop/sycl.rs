use typecl::image::sycl::PiImageDesc;
use typecl::image::*;

use crate::header::{assert_in_c, layout};

#[test]
fn layout_and_type_codes_are_those_of_cl_h() -> typecl::Result<()> {
    let mut facts = Vec::from(layout! {
        PiImageDesc as "cl_image_desc": image_type image_width image_height image_depth
        image_array_size image_row_pitch image_slice_pitch num_mip_levels num_samples buffer
    });
    let kinds = [
        ("1D", Description::<R<u8>, 1>::new(1)?.to_sycl()),
        (
            "1D_BUFFER",
            Description::<R<u8>, 1, Buffered>::new(1)?.to_sycl(),
        ),
        (
            "1D_ARRAY",
            Description::<R<u8>, 2, Layered>::new([1, 1])?.to_sycl(),
        ),
        ("2D", Description::<R<u8>, 2>::new([1, 1])?.to_sycl()),
        (
            "2D_ARRAY",
            Description::<R<u8>, 3, Layered>::new([1, 1, 1])?.to_sycl(),
        ),
        ("3D", Description::<R<u8>, 3>::new([1, 1, 1])?.to_sycl()),
    ];
    facts.extend(
        kinds.map(|(name, it)| (format!("CL_MEM_OBJECT_IMAGE{name}"), it.image_type as usize)),
    );
    assert_in_c(
        "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>",
        &facts,
    );
    Ok(())
}

#[test]
fn descriptions_convert_both_ways_or_name_the_field() -> typecl::Result<()> {
    type Lines = Description<Rg<f32>, 2, Layered>;
    let lines = Lines::new([5, 3])?
        .with_row_pitch(48)?
        .with_slice_pitch(96)?;
    let desc = lines.to_sycl();
    assert_eq!(
        [desc.image_width, desc.image_height, desc.image_array_size],
        [5, 1, 3]
    );
    assert_eq!([desc.image_row_pitch, desc.image_slice_pitch], [48, 96]);
    assert_eq!(
        Lines::from_sycl(&PiImageDesc {
            image_depth: 0,
            ..desc
        })?,
        lines
    );
    let wrong = [
        (
            PiImageDesc {
                num_mip_levels: 2,
                ..desc
            },
            "mip level count",
        ),
        (
            PiImageDesc {
                num_samples: 4,
                ..desc
            },
            "sample count",
        ),
        (
            PiImageDesc {
                image_height: 2,
                ..desc
            },
            "has no height",
        ),
        (
            PiImageDesc {
                image_type: 7,
                ..desc
            },
            "0x7",
        ),
        (
            PiImageDesc {
                image_row_pitch: 8,
                ..desc
            },
            "row pitch of 8 bytes",
        ),
        (
            PiImageDesc {
                buffer: std::ptr::dangling_mut(),
                ..desc
            },
            "has no buffer",
        ),
    ];
    for (desc, cause) in wrong {
        let error = Lines::from_sycl(&desc).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    Ok(())
}
