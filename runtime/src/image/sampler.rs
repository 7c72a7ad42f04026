//! Samplers, whose types rule out what OpenCL leaves undefined, and their meaning on the host.

use typecl_codegen::ir::{self, Address};
use typecl_codegen::lower::outside_image;

use super::sealed::{Private, Sealed};
use crate::{DeviceType, Element, Lane, Number, Vector};

/// How [`Image::sample`](super::Image::sample) turns a position into a texel: a [`Filter`], an
/// [`Addressing`] and a [`Scale`]. It takes no room, and may be a constant or a kernel's parameter.
///
/// ```
/// use typecl::image::*;
///
/// const TILED: Sampler<Linear, Repeat, Normalized> = Sampler(Linear, Repeat, Normalized);
/// ```
#[derive(DeviceType, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler<I, A, S>(pub I, pub A, pub S);

/// One of the three parts of a sampler.
pub trait Setting: Element + Copy + Sealed {
    /// Its field of the compiler's sampler, as a number.
    const CODE: usize;
}

/// [`Nearest`], or [`Linear`] for texels of `f32`.
#[diagnostic::on_unimplemented(
    message = "texels of `{V}` cannot be filtered by `{Self}`",
    label = "integer texels can only be sampled with `Nearest`",
    note = "for linear filtering, use a format with normalised or float channels, such as `Unorm8`"
)]
pub trait Filter<V>: Setting {}

/// What lies outside the image. [`Repeat`] and [`MirroredRepeat`] need [`Normalized`] positions.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no addressing mode for `{S}` positions",
    label = "OpenCL leaves this sampler undefined",
    note = "`Repeat` and `MirroredRepeat` need `Normalized`; `ClampToEdge`, `ClampToBorder` and `Inside` take either"
)]
pub trait Addressing<S>: Setting {}

/// The unit of a position: [`Normalized`] or [`Unnormalized`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no scale for a sampler's positions",
    label = "expected `Normalized` or `Unnormalized`"
)]
pub trait Scale: Setting {}

macro_rules! options {
    ($(
        $(#[$doc:meta])* $name:ident: impl<$($any:ident)?> $role:path = $value:expr;
    )*) => {$(
        $(#[$doc])*
        #[derive(DeviceType)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        impl Sealed for $name {}

        #[diagnostic::do_not_recommend]
        impl<$($any)?> $role for $name {}

        impl Setting for $name {
            const CODE: usize = $value as usize;
        }
    )*};
}

options! {
    /// The pixel that the position lies in.
    Nearest: impl<V> Filter<V> = false;
    /// A blend of the 2, 4 or 8 pixels whose centres are nearest.
    Linear: impl<> Filter<f32> = true;

    /// The nearest pixel on the edge lies outside.
    ClampToEdge: impl<S> Addressing<S> = Address::ClampToEdge;
    /// Zeros lie outside. It is OpenCL's `CLK_ADDRESS_CLAMP`.
    ClampToBorder: impl<S> Addressing<S> = Address::ClampToBorder;
    /// A position outside is a panic. It is OpenCL's `CLK_ADDRESS_NONE`, checked.
    Inside: impl<S> Addressing<S> = Address::Inside;
    /// Copies of the image lie outside.
    Repeat: impl<> Addressing<Normalized> = Address::Repeat;
    /// Copies of the image lie outside, of which every other one is mirrored.
    MirroredRepeat: impl<> Addressing<Normalized> = Address::MirroredRepeat;

    /// The image reaches from 0 to 1 on each axis.
    Normalized: impl<> Scale = true;
    /// Positions count pixels.
    Unnormalized: impl<> Scale = false;
}

/// Where to sample an image with `N` coordinates.
#[diagnostic::on_unimplemented(
    message = "an image with {N} coordinates cannot be sampled at `{Self}`",
    label = "expected `[f32; {N}]`, or a vector of as many `f32`"
)]
pub trait Position<const N: usize>: DeviceType + Copy {
    #[doc(hidden)]
    fn to_array(self, _: Private) -> [f32; N];
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Position<N> for [f32; N] {
    #[inline]
    fn to_array(self, _: Private) -> [f32; N] {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Position<N> for Vector<f32, N>
where
    f32: Lane<N>,
{
    #[inline]
    fn to_array(self, _: Private) -> [f32; N] {
        Vector::to_array(self)
    }
}

impl<I, A: Addressing<S>, S: Scale> Sampler<I, A, S> {
    /// What section 8.2 of the OpenCL 1.2 specification computes.
    #[track_caller]
    pub(super) fn sample<V: Number, const N: usize>(
        self,
        shape: [usize; N],
        is_layered: bool,
        position: [f32; N],
        texel: impl Fn([usize; N]) -> [V; 4],
    ) -> [V; 4]
    where
        I: Filter<V>,
    {
        let sampler = ir::Sampler::from_codes([I::CODE, A::CODE, S::CODE]);
        let axes = N - usize::from(is_layered);
        let is_inside = |axis: usize| {
            let end = if sampler.is_normalized {
                1.0
            } else {
                shape[axis] as f32
            };
            (0.0..=end).contains(&position[axis])
        };
        if sampler.address == Address::Inside && !(0..axes).all(is_inside) {
            panic!("{}", outside_image(&shape, &position));
        }
        let taps: [_; N] = std::array::from_fn(|axis| match axis < axes {
            true => taps(sampler, position[axis], shape[axis]),
            false => [(Some(layer(position[axis], shape[axis])), 1.0); 2],
        });
        let corner = |corner: usize| {
            let (mut at, mut weight) = ([0; N], 1.0);
            for axis in 0..N {
                let (index, share) = taps[axis][corner >> axis & 1];
                (at[axis], weight) = (index?, weight * share);
            }
            Some((texel(at), weight))
        };
        if !sampler.is_linear {
            return corner(0).map_or([V::ZERO; 4], |(texel, _)| texel);
        }
        let corners = (0..1 << axes).filter_map(corner);
        corners.fold([V::ZERO; 4], |sum, (texel, weight)| {
            std::array::from_fn(|channel| sum[channel] + texel[channel] * weight.cast())
        })
    }
}

fn layer(position: f32, layers: usize) -> usize {
    (position.round_ties_even() as usize).min(layers - 1)
}

/// The two pixels on one axis with their weights, or `None` for the border. The first is the nearest
/// one, if that is all that the sampler takes.
fn taps(sampler: ir::Sampler, position: f32, extent: usize) -> [(Option<usize>, f32); 2] {
    let (least, most) = sampler.range();
    let position = if position.is_nan() {
        least
    } else {
        position.clamp(least, most)
    };
    let folded = match sampler.address {
        Address::Repeat => position - position.floor(),
        Address::MirroredRepeat => (position - 2.0 * (0.5 * position).round_ties_even()).abs(),
        _ => position,
    };
    let scale = if sampler.is_normalized {
        extent as f32
    } else {
        1.0
    };
    let start = folded * scale - if sampler.is_linear { 0.5 } else { 0.0 };
    let (first, fraction, extent) = (start.floor() as i64, start - start.floor(), extent as i64);
    let pixel = |index: i64| match sampler.address {
        Address::Repeat => Some(index.rem_euclid(extent) as usize),
        Address::ClampToBorder => (0..extent).contains(&index).then_some(index as usize),
        _ => Some(index.clamp(0, extent - 1) as usize),
    };
    [(pixel(first), 1.0 - fraction), (pixel(first + 1), fraction)]
}
