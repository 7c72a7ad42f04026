//! Images and samplers.

use super::Printer;
use super::literal::type_name;
use crate::Scalar;
use crate::compile::Parameter;
use crate::ir::{
    Address, ExprId, Handle, ImageType, Kernel, Memory, Sampler, Space, StmtKind, walk,
};

/// Whether `kernel` needs the extension `cl_khr_3d_image_writes`.
pub fn writes_3d_image(kernel: &Kernel) -> bool {
    let mut found = false;
    walk(&kernel.body, &mut |stmt| {
        if let StmtKind::StoreTexel { memory, .. } = stmt.kind {
            found |= object_type(image_type(kernel, memory)) == "image3d_t";
        }
    });
    found
}

fn image_type(kernel: &Kernel, memory: Handle<Memory>) -> ImageType {
    match kernel.memories[memory].space {
        Space::Image { ty, .. } => ty,
        _ => unreachable!("only images have texels"),
    }
}

fn object_type(ty: ImageType) -> &'static str {
    match (ty.coordinates, ty.is_layered) {
        (1, _) if ty.is_buffered => "image1d_buffer_t",
        (1, _) => "image1d_t",
        (2, true) => "image1d_array_t",
        (2, false) => "image2d_t",
        (_, true) => "image2d_array_t",
        (_, false) => "image3d_t",
    }
}

fn suffix(channel: Scalar) -> &'static str {
    match channel {
        Scalar::F32 => "f",
        Scalar::I32 => "i",
        _ => "ui",
    }
}

impl Printer<'_> {
    pub(super) fn image_parameter(
        &mut self,
        slot: usize,
        writable: bool,
        ty: ImageType,
        name: &str,
    ) -> &'static str {
        let access = if writable {
            "__write_only"
        } else {
            "__read_only"
        };
        let declaration = format!("{access} {} {name}", object_type(ty));
        self.parameters.push((Parameter::Buffer(slot), declaration));
        access
    }

    pub(super) fn texel_access(&mut self, kind: &StmtKind) {
        match *kind {
            StmtKind::LoadTexel {
                ref values,
                memory,
                sampler,
                ref at,
            } => {
                let (channel, image) =
                    (self.kernel.memories[memory].ty, self.declared(memory).name);
                let sampler = sampler.map_or(String::new(), |it| format!("{}, ", self.sampler(it)));
                let (name, at) = (self.namer.name(&format!("{image}_texel")), self.vector(at));
                let (ty, suffix) = (type_name(channel), suffix(channel));
                self.line(format_args!(
                    "const {ty}4 {name} = read_image{suffix}({image}, {sampler}{at});"
                ));
                for (lane, value) in values.iter().enumerate() {
                    self.values[value.index()] = format!("{name}.s{lane}");
                }
            }
            StmtKind::StoreTexel { memory, ref exprs } => {
                let (at, texel) = exprs.split_at(exprs.len() - 4);
                let (at, texel) = (self.vector(at), self.vector(texel));
                let (suffix, image) = (
                    suffix(self.kernel.memories[memory].ty),
                    self.declared(memory).name,
                );
                self.line(format_args!("write_image{suffix}({image}, {at}, {texel});"));
            }
            _ => unreachable!("not an access to a texel"),
        }
    }

    /// One lane as it is, and three with a fourth.
    fn vector(&mut self, lanes: &[ExprId]) -> String {
        let ty = type_name(self.kernel.exprs.ty(lanes[0]));
        let mut lanes = Vec::from_iter(lanes.iter().map(|&lane| self.typed(lane).to_string()));
        lanes.resize(lanes.len().next_power_of_two(), format!("({ty})0"));
        match lanes.len() {
            1 => lanes.remove(0),
            len => format!("({ty}{len})({})", lanes.join(", ")),
        }
    }

    /// The name of a constant at file scope.
    fn sampler(&mut self, sampler: Sampler) -> String {
        let (scale, unit) = match sampler.is_normalized {
            true => ("TRUE", "normalized"),
            false => ("FALSE", "pixels"),
        };
        let filter = if sampler.is_linear {
            "LINEAR"
        } else {
            "NEAREST"
        };
        let address = match sampler.address {
            Address::ClampToEdge | Address::Inside => "CLAMP_TO_EDGE",
            Address::ClampToBorder => "CLAMP",
            Address::Repeat => "REPEAT",
            Address::MirroredRepeat => "MIRRORED_REPEAT",
        };
        let name = format!("typecl_{filter}_{address}_{unit}").to_lowercase();
        let definition = format!(
            "__constant sampler_t {name} =\n    \
             CLK_FILTER_{filter} | CLK_ADDRESS_{address} | CLK_NORMALIZED_COORDS_{scale};\n"
        );
        if !self.tables.contains(&definition) {
            self.tables.push(definition);
        }
        name
    }
}
