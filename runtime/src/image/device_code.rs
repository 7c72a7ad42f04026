//! What the methods of images do on a device.

use typecl_codegen::ir::ImageType;
use typecl_codegen::types::{self, Type};
use typecl_macros::builtin;

use super::{Addressing, Buffered, Filter, Format, Image, Kind, OutputImage, Sampler, Scale};
use crate::DeviceType;

macro_rules! device_types {
    ($($image:ident $is_written:literal)*) => {$(
        impl<F: Format, const N: usize, K: Kind<N>> DeviceType for $image<F, N, K> {
            const PLAIN: bool = false;
            const SCALARS: usize = 1 + N;

            fn describe() -> Type {
                describe::<F, N, K>($is_written)
            }

            /// An image of the host's is none of a kernel's.
            fn flatten(&self, bits: &mut Vec<u64>) {
                (u32::MAX, self.shape()).flatten(bits);
            }
        }
    )*};
}

device_types!(Image false OutputImage true);

fn describe<F: Format, const N: usize, K: Kind<N>>(is_written: bool) -> Type {
    let Type::Scalar(channel) = F::Value::describe() else {
        unreachable!("a channel is a number")
    };
    let image = ImageType {
        coordinates: N,
        is_layered: K::IS_LAYERED,
        is_buffered: K::TYPE == <Buffered as Kind<1>>::TYPE,
        channel,
    };
    let fields = [
        ("memory", u32::describe()),
        ("shape", <[usize; N]>::describe()),
    ];
    Type::structure(types::Kind::Image(image, is_written), fields)
}

// These leave out the bounds of the originals where they can, so a mistake gets one error.
#[builtin]
impl<F: Format, const N: usize, K: Kind<N>> ImageMethods for Image<F, N, K> {
    fn shape(&self) -> [usize; N] {
        intrinsic!(field(self, 1u8) as _)
    }

    fn read<P: DeviceType>(&self, position: P) -> F::Texel {
        intrinsic!(image_read(self, position) as F::Texel)
    }

    fn sample<I: Filter<F::Value>, A: Addressing<S>, S: Scale, P: DeviceType>(
        &self,
        _sampler: Sampler<I, A, S>,
        position: P,
    ) -> F::Texel {
        let sampler = (I::IS_LINEAR, A::ADDRESS_INDEX, S::IS_NORMALIZED);
        intrinsic!(image_sample(self, sampler, position) as F::Texel)
    }
}

#[builtin]
impl<F: Format, const N: usize, K: Kind<N>> OutputImageMethods for OutputImage<F, N, K> {
    fn shape(&self) -> [usize; N] {
        intrinsic!(field(self, 1u8) as _)
    }

    fn write<P: DeviceType>(&mut self, position: P, texel: F::Texel) {
        intrinsic!(image_write(self, position, texel) as ())
    }
}
