//! Image parameters, and their reads and writes.
//!
//! An image's value holds the number of its memory, so references to images are like any others.

use super::value::Value;
use super::{Flow, Lowerer, out_of_shape};
use crate::Scalar;
use crate::ir::{
    Address, BinaryOp, Expr, ExprId, Handle, ImageType, Memory, Sampler, Space, StmtKind,
};
use crate::types::{Kind, Type};

/// The message for a sampled position outside an image, on the host and on the device.
pub fn outside_image(shape: &[usize], position: &[f32]) -> String {
    format!("position out of bounds: the shape is {shape:?} but the position is {position:?}")
}

/// The image that a reference points to.
struct Target {
    ty: ImageType,
    is_written: bool,
    memory: ExprId,
    shape: Vec<ExprId>,
}

impl Lowerer {
    pub(super) fn image_parameter(
        &mut self,
        name: &str,
        target: &Type,
        slot: usize,
        writable: bool,
    ) -> Flow<Value> {
        let ty = match target.kind() {
            Some(Kind::Image(ty, is_written)) if is_written == writable => ty,
            _ => return Err(self.refuse("a kernel takes images as `&Image` or `&mut OutputImage`")),
        };
        let memory = self.kernel.memories.add(Memory {
            name: name.into(),
            ty: ty.channel,
            space: Space::Image { slot, writable, ty },
        });
        let mut scalars = vec![
            self.kernel
                .exprs
                .constant(Scalar::U32, memory.index() as u64),
        ];
        for axis in &["width", "height", "depth"][..ty.coordinates] {
            scalars.push(self.input(&format!("{name}_{axis}"), Scalar::USIZE).1);
        }
        let value = self.unflatten(target, &mut |_, _| scalars.remove(0))?;
        Ok(self.spill_fixed(name, &value).reference())
    }

    pub(super) fn read_image(
        &mut self,
        image: &Value,
        position: &Value,
        texel: &Type,
    ) -> Flow<Value> {
        let image = self.image(image)?;
        let at = self.pixel(&image, position)?;
        self.load_texel(&image, None, &[at], texel)
    }

    /// `sampler` is a tuple of constants, for [`Sampler::from_codes`].
    pub(super) fn sample_image(
        &mut self,
        image: &Value,
        sampler: &Value,
        position: &Value,
        texel: &Type,
    ) -> Flow<Value> {
        let (image, fields, mut at) = (
            self.image(image)?,
            self.flat(sampler)?,
            self.flat(position)?,
        );
        let fields = Vec::from_iter(
            fields
                .into_iter()
                .filter_map(|it| self.kernel.exprs.bits(it)),
        );
        let codes =
            <[u64; 3]>::try_from(fields).map_err(|_| self.expected("a constant sampler"))?;
        let sampler = Sampler::from_codes(codes.map(|code| code as usize));
        if sampler.address == Address::Inside {
            self.check_inside(&image, sampler, &at)?;
        }
        for (axis, coordinate) in at.iter_mut().enumerate() {
            let is_layer = image.ty.is_layered && axis + 1 == image.ty.coordinates;
            let (least, most) = if is_layer {
                Sampler::LAYERS
            } else {
                sampler.range()
            };
            // Selects, since `fmax` is a call on some drivers. A NaN fails the first test.
            for (test, bound) in [(BinaryOp::Gt, least), (BinaryOp::Lt, most)] {
                let bound = self.float(bound);
                let is_inside = self.binary(test, *coordinate, bound);
                *coordinate = self.kernel.exprs.select(is_inside, *coordinate, bound);
            }
        }
        if image.ty.is_layered && sampler.is_normalized {
            return self.sample_in_pixels(&image, sampler, at, texel);
        }
        self.load_texel(&image, Some(sampler), &[at], texel)
    }

    /// What a normalised sampler gives, without one. PoCL 3.1 scales an array's layer too.
    fn sample_in_pixels(
        &mut self,
        image: &Target,
        sampler: Sampler,
        at: Vec<ExprId>,
        texel: &Type,
    ) -> Flow<Value> {
        use BinaryOp::*;
        let blends_edges = sampler.address == Address::Repeat && sampler.is_linear;
        let [zero, half, two] = [0.0, 0.5, 2.0].map(|value| self.float(value));
        let mut positions = vec![at.clone()];
        for axis in 0..at.len() - 1 {
            let folded = match sampler.address {
                Address::Repeat => {
                    let whole = self.float_call("floor", at[axis]);
                    self.binary(Sub, at[axis], whole)
                }
                Address::MirroredRepeat => {
                    let pairs = self.binary(Mul, half, at[axis]);
                    let pairs = self.float_call("rint", pairs);
                    let even = self.binary(Mul, two, pairs);
                    let rest = self.binary(Sub, at[axis], even);
                    self.float_call("fabs", rest)
                }
                _ => at[axis],
            };
            let extent = self.kernel.exprs.cast(image.shape[axis], Scalar::F32);
            let mut pixel = self.binary(Mul, folded, extent);
            if sampler.address == Address::Repeat {
                let is_inside = self.binary(Lt, pixel, extent);
                pixel = self.kernel.exprs.select(is_inside, pixel, zero);
            }
            positions
                .iter_mut()
                .for_each(|position| position[axis] = pixel);
            if blends_edges {
                // What a border of zeros leaves out at one edge, a copy past the other edge adds.
                let [before, after] = [Sub, Add].map(|op| self.binary(op, pixel, extent));
                let middle = self.binary(Mul, half, extent);
                let is_low = self.binary(Lt, pixel, middle);
                let (copy, mut copies) = (
                    self.kernel.exprs.select(is_low, after, before),
                    positions.clone(),
                );
                copies.iter_mut().for_each(|position| position[axis] = copy);
                positions.append(&mut copies);
            }
        }
        let has_border = blends_edges || sampler.address == Address::ClampToBorder;
        let sampler = Sampler {
            address: if has_border {
                Address::ClampToBorder
            } else {
                Address::ClampToEdge
            },
            is_normalized: false,
            ..sampler
        };
        self.load_texel(image, Some(sampler), &positions, texel)
    }

    fn float_call(&mut self, name: &'static str, operand: ExprId) -> ExprId {
        (self.kernel.exprs).add(Expr::Call(name, [operand].into()), Scalar::F32)
    }

    pub(super) fn write_image(
        &mut self,
        image: &Value,
        position: &Value,
        texel: &Value,
    ) -> Flow<Value> {
        let (image, mut channels) = (self.image(image)?, self.flat(texel)?);
        let mut exprs = self.pixel(&image, position)?;
        channels.resize(4, self.kernel.exprs.constant(image.ty.channel, 0));
        exprs.append(&mut channels);
        self.with_memory(&image, &self.candidates(&image), &|this, memory| {
            let exprs = exprs.clone();
            this.emit(StmtKind::StoreTexel { memory, exprs });
            Ok(Value::unit())
        })
    }

    fn image(&mut self, reference: &Value) -> Flow<Target> {
        let image = self.peel(reference.clone().into())?;
        let image = self.read(image)?;
        let Some(Kind::Image(ty, is_written)) = image.ty.kind() else {
            return Err(self.expected("an image"));
        };
        let mut shape = self.flat(&image)?;
        Ok(Target {
            ty,
            is_written,
            memory: shape.remove(0),
            shape,
        })
    }

    fn flat(&mut self, value: &Value) -> Flow<Vec<ExprId>> {
        let mut scalars = Vec::new();
        self.flatten(value, &mut scalars).map(|()| scalars)
    }

    fn float(&mut self, value: f32) -> ExprId {
        self.kernel
            .exprs
            .constant(Scalar::F32, value.to_bits().into())
    }

    /// The `int` coordinates of a pixel, after a check. No image is longer than an `int` counts.
    fn pixel(&mut self, image: &Target, position: &Value) -> Flow<Vec<ExprId>> {
        let (at, mut holds) = (self.flat(position)?, self.kernel.exprs.bool(true));
        for (&extent, &at) in image.shape.iter().zip(&at) {
            let inside = self.binary(BinaryOp::Lt, at, extent);
            holds = self.binary(BinaryOp::And, holds, inside);
        }
        self.check_with(holds, [&image.shape[..], &at].concat(), |bits| {
            let (shape, at) = bits.split_at(bits.len() / 2);
            out_of_shape(shape, at)
        })?;
        Ok(Vec::from_iter(
            at.into_iter()
                .map(|at| self.kernel.exprs.cast(at, Scalar::I32)),
        ))
    }

    fn check_inside(&mut self, image: &Target, sampler: Sampler, at: &[ExprId]) -> Flow<()> {
        let (mut holds, start) = (self.kernel.exprs.bool(true), self.float(0.0));
        let axes = image.ty.coordinates - usize::from(image.ty.is_layered);
        for (&extent, &at) in image.shape.iter().zip(at).take(axes) {
            let end = match sampler.is_normalized {
                true => self.float(1.0),
                false => self.kernel.exprs.cast(extent, Scalar::F32),
            };
            for (low, high) in [(start, at), (at, end)] {
                let is_ordered = self.binary(BinaryOp::Le, low, high);
                holds = self.binary(BinaryOp::And, holds, is_ordered);
            }
        }
        self.check_with(holds, [&image.shape, at].concat(), |bits| {
            let (shape, at) = bits.split_at(bits.len() / 2);
            let shape = Vec::from_iter(shape.iter().map(|&extent| extent as usize));
            outside_image(
                &shape,
                &Vec::from_iter(at.iter().map(|&bits| f32::from_bits(bits as u32))),
            )
        })
    }

    /// The sum of the texels at `positions`.
    fn load_texel(
        &mut self,
        image: &Target,
        sampler: Option<Sampler>,
        positions: &[Vec<ExprId>],
        texel: &Type,
    ) -> Flow<Value> {
        self.with_memory(image, &self.candidates(image), &|this, memory| {
            let mut sum = Vec::new();
            for at in positions {
                let channels = [(); 4].map(|()| this.new_value(image.ty.channel));
                this.emit(StmtKind::LoadTexel {
                    values: channels.map(|it| it.0).into(),
                    memory,
                    sampler,
                    at: at.clone(),
                });
                let mut earlier = sum.into_iter();
                sum = Vec::from(channels.map(|(_, channel)| {
                    earlier
                        .next()
                        .map_or(channel, |sum| this.binary(BinaryOp::Add, sum, channel))
                }));
            }
            this.unflatten(texel, &mut |_, _| sum.remove(0))
        })
    }

    /// The memories that `image` may be.
    fn candidates(&self, image: &Target) -> Vec<Handle<Memory>> {
        let known = self.kernel.exprs.bits(image.memory);
        let is_like = |&memory: &Handle<Memory>| {
            known.is_none_or(|known| known == memory.index() as u64)
                && matches!(
                    self.kernel.memories[memory].space,
                    Space::Image { ty, writable, .. } if (ty, writable) == (image.ty, image.is_written)
                )
        };
        (0..self.kernel.memories.len())
            .map(Handle::at)
            .filter(is_like)
            .collect()
    }

    /// OpenCL C has no variable that can hold an image, so each candidate gets a branch.
    fn with_memory(
        &mut self,
        image: &Target,
        candidates: &[Handle<Memory>],
        access: &dyn Fn(&mut Self, Handle<Memory>) -> Flow<Value>,
    ) -> Flow<Value> {
        match *candidates {
            [] => Err(self.refuse("this image is not a parameter of the kernel; pass it as one")),
            [memory] => access(self, memory),
            [memory, ref others @ ..] => {
                let number = self
                    .kernel
                    .exprs
                    .constant(Scalar::U32, memory.index() as u64);
                let is_it = self.binary(BinaryOp::Eq, image.memory, number);
                let otherwise = |this: &mut Self| this.with_memory(image, others, access);
                self.choose_path(is_it, |this| access(this, memory), otherwise)
            }
        }
    }
}
