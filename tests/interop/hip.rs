use typecl::half::f16;
use typecl::image::hip::*;
use typecl::image::*;

use crate::header::{assert_in_c, layout};

#[test]
fn layout_and_constants_are_the_header_s() {
    let mut facts = Vec::from(layout!(ChannelFormatDesc as "hipChannelFormatDesc": x y z w f));
    facts.extend(layout! {
        HipArray as "hipArray": data as "data", desc as "desc", r#type as "type", width as "width",
        height as "height", depth as "depth", format as "Format", num_channels as "NumChannels",
        is_drv as "isDrv", texture_type as "textureType",
    });
    facts.extend(
        CONSTANTS
            .iter()
            .map(|&(name, value)| (name.into(), value as usize)),
    );
    assert_in_c(
        "#define __HIP_PLATFORM_AMD__\n#include <hip/hip_runtime_api.h>",
        &facts,
    );
}

#[test]
fn kinds_and_formats_convert_both_ways() {
    fn convert<F: Format, const N: usize, K: Kind<N>>(shape: impl typecl::ToDims<N>) -> HipArray {
        let description = Description::<F, N, K>::new(shape).unwrap();
        let array = description.to_hip().unwrap();
        // HIP's own constructors leave the texture type 0.
        let from_driver = HipArray {
            is_drv: true,
            desc: Default::default(),
            texture_type: 0,
            ..array
        };
        for array in [array, from_driver] {
            assert!(Description::<F, N, K>::from_hip(&array).unwrap() == description);
        }
        array
    }
    let shape = |it: HipArray| ([it.width, it.height, it.depth], it.r#type, it.texture_type);
    assert_eq!(
        shape(convert::<R<u8>, 1, Plain>(5)),
        ([5, 0, 0], 0, TEXTURE_1D)
    );
    assert_eq!(
        shape(convert::<R<i8>, 2, Plain>([5, 4])),
        ([5, 4, 0], 0, TEXTURE_2D)
    );
    assert_eq!(
        shape(convert::<R<u16>, 3, Plain>([5, 4, 3])),
        ([5, 4, 3], 0, TEXTURE_3D)
    );
    assert_eq!(
        shape(convert::<R<u32>, 2, Layered>([5, 4])),
        ([5, 0, 4], ARRAY_LAYERED, TEXTURE_1D_LAYERED)
    );
    assert_eq!(
        shape(convert::<R<f32>, 3, Layered>([5, 4, 3])),
        ([5, 4, 3], ARRAY_LAYERED, TEXTURE_2D_LAYERED)
    );

    let format = |it: HipArray| {
        (
            [it.desc.x, it.desc.y, it.desc.z, it.desc.w],
            it.desc.f,
            it.format,
            it.num_channels,
        )
    };
    assert_eq!(
        format(convert::<Rg<f16>, 1, Plain>(1)),
        ([16, 16, 0, 0], KIND_FLOAT, FORMAT_HALF, 2)
    );
    assert_eq!(
        format(convert::<Rgba<i32>, 1, Plain>(1)),
        ([32; 4], KIND_SIGNED, FORMAT_SIGNED_INT32, 4)
    );
}

#[test]
fn what_one_side_lacks_is_an_error() -> typecl::Result<()> {
    type Plane = Description<R<u8>, 2>;
    let array = Plane::new([5, 4])?.to_hip()?;
    let errors = [
        (
            Description::<R<Unorm8>, 1>::new(1)?.to_hip().err(),
            "normalised channels of R<Unorm8>",
        ),
        (
            Description::<Bgra<u8>, 1>::new(1)?.to_hip().err(),
            "channel order of Bgra<u8>",
        ),
        (
            Description::<R<u8>, 1, Buffered>::new(1)?.to_hip().err(),
            "over a buffer",
        ),
        (
            Plane::new([1usize << 32, 1])?.to_hip().err(),
            "extent of 4294967296",
        ),
        (
            Plane::new([5, 4])?.with_row_pitch(8)?.to_hip().err(),
            "pitches",
        ),
        (
            Plane::from_hip(&HipArray {
                r#type: ARRAY_CUBEMAP,
                ..array
            })
            .err(),
            "cube map",
        ),
        (
            Plane::from_hip(&HipArray {
                r#type: ARRAY_LAYERED,
                ..array
            })
            .err(),
            "layered flag",
        ),
        (
            Plane::from_hip(&HipArray { depth: 6, ..array }).err(),
            "has no depth",
        ),
        (
            Plane::from_hip(&HipArray { height: 0, ..array }).err(),
            "height must be at least 1",
        ),
        (
            Plane::from_hip(&HipArray {
                num_channels: 3,
                ..array
            })
            .err(),
            "channel count",
        ),
        (
            Description::<R<u8>, 3>::from_hip(&array).err(),
            "texture type",
        ),
    ];
    for (error, cause) in errors {
        assert!(
            error
                .as_ref()
                .is_some_and(|it| it.to_string().contains(cause)),
            "{error:?}"
        );
    }
    Ok(())
}
