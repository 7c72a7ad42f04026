//! Compares a Rust signature with what the driver says of a kernel's parameters.

use std::any::type_name;

use ocl::enums::MemObjectType;
use ocl::ffi;
use typecl_codegen::Scalar;
use typecl_codegen::types::Type;

use super::ExternError;
use crate::buffer::device_size;
use crate::image::{Format, Image, Kind, OutputImage};
use crate::sys::ParameterInfo;
use crate::{Array, Element};

const SCALARS: [&str; 11] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double",
];

/// One parameter of a signature.
#[derive(Debug)]
pub struct Parameter {
    pub(super) name: &'static str,
    form: Form,
}

#[derive(Debug)]
pub enum Form {
    Value(CType),
    Global(CType),
    Local(CType),
    /// The name of its type, and whether it is written.
    Image(&'static str, bool),
    Sampler,
}

/// What an element may be in C.
#[derive(Debug)]
pub struct CType {
    /// Without any, it is whatever has its size.
    names: Vec<String>,
    bytes: usize,
    /// Its name in Rust, if its fields are not in C's order.
    reordered: Option<&'static str>,
}

/// What a reference in a signature can point to.
#[diagnostic::on_unimplemented(
    message = "OpenCL C cannot take a reference to `{Self}`",
    label = "not a slice, an `Array`, an image or an `ocl::Sampler`"
)]
pub trait Target {
    fn form() -> Form;
}

impl<T: Element> Target for [T] {
    fn form() -> Form {
        Form::Global(CType::of::<T>(true))
    }
}

impl<T: Element, const D: usize> Target for Array<T, D> {
    fn form() -> Form {
        <[T]>::form()
    }
}

impl<F: Format, const N: usize, K: Kind<N>> Target for Image<F, N, K> {
    fn form() -> Form {
        Form::Image(image_name(K::TYPE), false)
    }
}

impl<F: Format, const N: usize, K: Kind<N>> Target for OutputImage<F, N, K> {
    fn form() -> Form {
        Form::Image(image_name(K::TYPE), true)
    }
}

fn image_name(kind: MemObjectType) -> &'static str {
    match kind {
        MemObjectType::Image1d => "image1d_t",
        MemObjectType::Image1dArray => "image1d_array_t",
        MemObjectType::Image1dBuffer | MemObjectType::Buffer => "image1d_buffer_t",
        MemObjectType::Image2d => "image2d_t",
        MemObjectType::Image2dArray => "image2d_array_t",
        MemObjectType::Image3d => "image3d_t",
    }
}

impl CType {
    fn of<T: Element>(is_behind_pointer: bool) -> Self {
        let (ty, bytes) = (T::describe(), device_size::<T>());
        let names = match &ty {
            Type::Scalar(scalar) => vec![scalar_name(*scalar).into()],
            Type::Struct(_) if type_name::<T>().starts_with("half::") => vec!["half".into()],
            Type::Struct(it) if type_name::<T>().starts_with("typecl::") => {
                let lanes = it.fields.first().and_then(|field| lanes(&field.ty));
                Vec::from_iter(lanes.map(|(lane, count)| format!("{lane}{count}")))
            }
            // C often sees an array of pixels or points as one of numbers.
            _ => lanes(&ty).map_or(Vec::new(), |(lane, count)| {
                let vector = matches!(count, 2 | 4 | 8 | 16).then(|| format!("{lane}{count}"));
                Vec::from_iter(
                    vector
                        .into_iter()
                        .chain(is_behind_pointer.then(|| lane.into())),
                )
            }),
        };
        Self {
            names,
            bytes,
            reordered: is_reordered(&ty).then(type_name::<T>),
        }
    }

    /// Whether it is the C type `name`. `builds` tells whether the program does with more text.
    fn is(&self, name: &str, builds: &mut dyn FnMut(&str) -> bool) -> bool {
        let name = name.strip_prefix("atomic_").unwrap_or(name);
        if name == "void" || self.names.iter().any(|it| it == name) {
            return true;
        } else if self.names.is_empty() {
            let bytes = self.bytes;
            return builds(&format!(
                "typedef char typecl_probe[sizeof({name}) == {bytes} ? 1 : -1];"
            ));
        }
        // Drivers give the name of a typedef, and C refuses two declarations that differ.
        let declare = |name: &str| format!("void typecl_probe({name} *);");
        !SCALARS.contains(&name.trim_end_matches(|it: char| it.is_ascii_digit()))
            && (self.names.iter()).any(|own| builds(&(declare(name) + &declare(own))))
    }

    fn describe(&self, [before, after]: [&str; 2]) -> String {
        let names = self.names.iter().map(|it| format!("`{before}{it}{after}`"));
        match Vec::from_iter(names).join(" or ") {
            none if none.is_empty() => {
                format!("`{before}T{after}` with a `T` of {} bytes", self.bytes)
            }
            names => names,
        }
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 => "char",
        Scalar::U8 | Scalar::Bool => "uchar",
        Scalar::I16 => "short",
        Scalar::U16 => "ushort",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// The scalar and the length of an array of scalars.
fn lanes(ty: &Type) -> Option<(&'static str, usize)> {
    match ty {
        Type::Array(lane, count) => match **lane {
            Type::Scalar(scalar) => Some((scalar_name(scalar), *count)),
            _ => None,
        },
        _ => None,
    }
}

fn is_reordered(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_reordered(element),
        Type::Struct(it) => {
            it.host.as_ref().is_some_and(|it| !it.offsets.is_sorted())
                || it.fields.iter().any(|field| is_reordered(&field.ty))
        }
        _ => false,
    }
}

impl Parameter {
    pub fn value<T: Element>(name: &'static str) -> Self {
        let form = Form::Value(CType::of::<T>(false));
        Self { name, form }
    }

    pub fn shared<T: Target + ?Sized>(name: &'static str) -> Self {
        let form = T::form();
        Self { name, form }
    }

    pub fn local<T: Element>(name: &'static str) -> Self {
        let form = Form::Local(CType::of::<T>(true));
        Self { name, form }
    }

    pub fn sampler(name: &'static str) -> Self {
        let form = Form::Sampler;
        Self { name, form }
    }

    pub(super) fn check(
        &self,
        info: &ParameterInfo,
        builds: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), ExternError> {
        let name = info.type_name.replace("unsigned ", "u");
        let pointee = name.strip_suffix('*').map(str::trim_end);
        let qualifier = match (info.access, info.address_space) {
            (ffi::CL_KERNEL_ARG_ACCESS_READ_ONLY, _) => "read_only ",
            (ffi::CL_KERNEL_ARG_ACCESS_WRITE_ONLY, _) => "write_only ",
            (ffi::CL_KERNEL_ARG_ACCESS_READ_WRITE, _) => "read_write ",
            (_, ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL) => "global ",
            (_, ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT) => "constant ",
            (_, ffi::CL_KERNEL_ARG_ADDRESS_LOCAL) => "local ",
            _ => "",
        };
        // A typedef of a pointer has no star.
        let mut points_to = |ty: &CType| match pointee {
            Some(pointee) => ty.is(pointee, builds),
            None => builds(&format!(
                "typedef char typecl_probe[{} % sizeof(*({name})0) == 0 ? 1 : -1];",
                ty.bytes
            )),
        };
        let (fits, expected) = match &self.form {
            Form::Global(ty) => (
                matches!(qualifier, "global " | "constant ") && points_to(ty),
                ty.describe(["global ", "*"]),
            ),
            Form::Local(ty) => (
                qualifier == "local " && points_to(ty),
                ty.describe(["local ", "*"]),
            ),
            Form::Value(ty) => (
                qualifier.is_empty() && name != "sampler_t" && ty.is(&name, builds),
                ty.describe(["", ""]),
            ),
            Form::Image(image, false) => (
                name == *image && qualifier == "read_only ",
                format!("`read_only {image}`"),
            ),
            Form::Image(image, true) => (
                name == *image && qualifier != "read_only ",
                format!("`write_only {image}`"),
            ),
            Form::Sampler => (name == "sampler_t", "`sampler_t`".into()),
        };
        if let Form::Value(ty) | Form::Global(ty) | Form::Local(ty) = &self.form
            && let Some(element) = ty.reordered
        {
            return Err(ExternError::FieldOrder { element });
        }
        fits.then_some(()).ok_or_else(|| ExternError::Type {
            parameter: self.name,
            c: format!("{qualifier}{name}"),
            expected,
        })
    }
}
