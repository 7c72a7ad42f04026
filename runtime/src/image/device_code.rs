//! What the methods of images do on a device.

use typecl_codegen::ir::ImageType;
use typecl_codegen::types::{self, Type};
use typecl_macros::builtin;

use super::sampler::Setting;
use super::{Buffered, Format, Image, Kind, OutputImage, Sampler};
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

    fn sample<I: Setting, A: Setting, S: Setting, P: DeviceType>(
        &self,
        _sampler: Sampler<I, A, S>,
        position: P,
    ) -> F::Texel {
        let sampler = (I::CODE, A::CODE, S::CODE);
        intrinsic!(image_sample(self, sampler, position) as F::Texel)
    }
}

#[builtin]
impl<F: Format, const N: usize, K: Kind<N>> OutputImageMethods for OutputImage<F, N, K> {
    fn shape(&self) -> [usize; N] {
        intrinsic!(field(self, 1u8) as _)
    }

    fn write<P: DeviceType, T: DeviceType>(&mut self, position: P, texel: T) {
        intrinsic!(image_write(self, position, texel) as ())
    }
}

// Calls in the wrong direction fail these bounds, which says more than a missing method does.

#[diagnostic::on_unimplemented(
    message = "a kernel cannot write to an `Image`",
    label = "it is only read and sampled",
    note = "take an image that the kernel writes as `&mut OutputImage`"
)]
pub trait IsOutput {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot read or sample an `OutputImage`",
    label = "it is only written",
    note = "OpenCL lets no kernel both read and write one image: read a second one, as `&Image`"
)]
pub trait IsInput {}

macro_rules! wrong_direction {
    ($($set:ident for $image:ident: $bound:ident { $($name:ident($($argument:ident),*) -> $result:ty;)* })*) => {$(
        impl<F: Format, const N: usize, K: Kind<N>> $image<F, N, K> {$(
            #[doc(hidden)]
            pub fn $name<$($argument),*>(&self, $(_: $argument),*) -> $result
            where
                Self: $bound,
            {
                unreachable!("nothing meets the bound")
            }
        )*}

        #[builtin]
        impl<F: Format, const N: usize, K: Kind<N>> $set for $image<F, N, K> {$(
            fn $name<$($argument: DeviceType),*>(&self, $(_: $argument),*) -> $result {
                intrinsic!(blank() as $result)
            }
        )*}
    )*};
}

wrong_direction! {
    NoWrites for Image: IsOutput { write(P, T) -> (); }
    NoReads for OutputImage: IsInput { read(P) -> F::Texel; sample(S, P) -> F::Texel; }
}
