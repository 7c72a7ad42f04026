//! The operations that built-ins are made of. The runtime's `library` module uses them by name.

use super::frame::intern;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, ExprId, UnaryOp};
use crate::types::Type;

/// Operations on two integers of one type, which wrap.
const BINARY: &[(&str, BinaryOp)] = &[
    ("add", BinaryOp::Add),
    ("sub", BinaryOp::Sub),
    ("mul", BinaryOp::Mul),
    ("shl", BinaryOp::Shl),
    ("shr", BinaryOp::Shr),
    ("min", BinaryOp::Min),
    ("max", BinaryOp::Max),
    ("add_overflows", BinaryOp::AddOverflows),
    ("sub_overflows", BinaryOp::SubOverflows),
    ("mul_overflows", BinaryOp::MulOverflows),
];

const UNARY: &[(&str, UnaryOp)] = &[
    ("neg", UnaryOp::Neg),
    ("bitcast", UnaryOp::Bitcast),
    ("from_half", UnaryOp::FromHalf),
    ("to_half", UnaryOp::ToHalf),
];

/// The functions of which OpenCL has a faster, less exact form for `float`.
const NATIVE: &[&str] = &[
    "cos", "exp", "exp2", "log", "log10", "log2", "rsqrt", "sin", "tan",
];

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}

impl Lowerer {
    /// `ty` is the result's type, where that is not the first argument's.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        ty: Option<Type>,
    ) -> Flow<Value> {
        if let Some(op) = find(BINARY, name) {
            let [left, right] = self.scalars(arguments)?;
            let right = self.kernel.exprs.cast(right, self.kernel.exprs.ty(left));
            let result = self.binary(op, left, right);
            return Ok(self.scalar_value(result));
        }
        if let Some(op) = find(UNARY, name) {
            let [operand] = self.scalars(arguments)?;
            let ty = self.result_type(ty, operand);
            let exprs = &mut self.kernel.exprs;
            let result = match op {
                UnaryOp::Bitcast if !ty.is_float() && !exprs.ty(operand).is_float() => {
                    exprs.cast(operand, ty)
                }
                _ => exprs.add(Expr::Unary(op, operand), ty),
            };
            return Ok(self.scalar_value(result));
        }
        match (name, &arguments[..], ty) {
            ("cast", [value], Some(Type::Scalar(ty))) => self.cast(value.clone(), ty),
            ("overflow_checks", [], _) => Ok(self.bool_value(self.current().overflow_checks)),
            ("fast_math", [], _) => Ok(self.bool_value(self.options.fast_math)),
            ("is_scalar", [value], _) => Ok(self.bool_value(matches!(value.ty, Type::Scalar(_)))),
            ("is_integer", [value], _) => {
                Ok(self.bool_value(matches!(value.ty, Type::Scalar(ty) if ty.is_integer())))
            }
            ("is_constant", [value], _) => {
                let scalar = self.scalar(value.clone())?;
                Ok(self.bool_value(self.kernel.exprs.bits(scalar).is_some()))
            }
            ("unroll", [count, body], ty) => self.unroll(count, body, ty),
            // What an `Option` that is known to be `Some` holds.
            ("payload", [option], _) => Ok(option.parts()[1].parts().remove(0)),
            // The value as it is, under whatever type the built-in gives it.
            ("same", [value], _) => Ok(value.clone()),
            ("read", [reference], _) => {
                let place = self.deref(reference.clone().into())?;
                self.read(place.into())
            }
            ("peel", [value], _) => {
                let target = self.peel(value.clone().into())?;
                self.read(target)
            }
            ("field" | "borrow_field", [value, index], _) => {
                let index = self.scalar(index.clone())?;
                let index = self.kernel.exprs.bits(index).unwrap_or(0) as usize;
                let whole = self.peel(value.clone().into())?;
                let field = self.part(&whole, index);
                match name {
                    "field" => self.read(field),
                    _ => Ok(self.stored(field, false).reference()),
                }
            }
            ("split", [whole], _) => {
                let whole = self.peel(whole.clone().into())?;
                let mut fields = self.read(whole)?.parts();
                let rest = Value::tuple(fields.split_off(1));
                Ok(Value::tuple([fields.remove(0), rest]))
            }
            ("unsplit", [_, _], Some(ty)) => {
                let leaves = Value::tuple(arguments).leaves;
                Ok(Value { ty, leaves })
            }
            ("discriminant", [value], Some(Type::Scalar(ty))) => {
                let value = self.peel(value.clone().into())?;
                match self.read(value)? {
                    value @ Value {
                        ty: Type::Enum(_), ..
                    } => self.cast(value, ty),
                    _ => Ok(self.blank(&Type::Scalar(ty))),
                }
            }
            ("blank", [], Some(ty)) => Ok(self.blank(&ty)),
            ("len", [sequence], _) => {
                let len = self.sequence(sequence.clone().into(), false)?.len;
                Ok(self.scalar_value(len))
            }
            ("element", [sequence, index], _) => {
                let sequence = self.sequence(sequence.clone().into(), false)?;
                let index = self.scalar(index.clone())?;
                Ok(self.element(&sequence, index).reference())
            }
            ("subslice", [sequence, bounds @ ..], _) => {
                let sequence = self.sequence(sequence.clone().into(), false)?;
                let [start, len] = self.scalars(bounds.to_vec())?;
                Ok(self.subslice(&sequence, start, len).reference())
            }
            ("flattened", [arrays], _) => self.flattened(arrays),
            ("as_arrays", [slice], Some(ty)) => self.as_arrays(slice, &ty),
            (
                "array_element" | "array_element_unchecked" | "array_contains",
                [array, position],
                _,
            ) => self.array_element(array, position, name),
            ("image_read", [image, at], Some(ty)) => self.read_image(image, at, &ty),
            ("image_sample", [image, by, at], Some(ty)) => self.sample_image(image, by, at, &ty),
            ("image_write", [image, at, texel], _) => self.write_image(image, at, texel),
            (_, _, ty) => self.iterator_intrinsic(name, arguments, ty),
        }
    }

    /// Calls `body` with each constant below `count`. If `ty` is an array, it holds the results.
    fn unroll(&mut self, count: &Value, body: &Value, ty: Option<Type>) -> Flow<Value> {
        let count = self.scalar(count.clone())?;
        let count = (self.kernel.exprs.bits(count)).ok_or_else(|| self.expected("a constant"))?;
        let mut results = Vec::new();
        for index in 0..count as usize {
            let index = self.kernel.exprs.usize(index);
            let result = self.call_closure(body.clone(), vec![self.scalar_value(index)])?;
            if let Some(Type::Array(element, _)) = &ty {
                results.push(self.coerce(result, element)?);
            }
        }
        Ok(match ty {
            Some(Type::Array(element, _)) => self.array((*element).clone(), &results),
            _ => Value::unit(),
        })
    }

    pub(super) fn opencl_call(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        ty: Option<Type>,
    ) -> Flow<Value> {
        let operands = arguments.into_iter().map(|it| self.scalar(it));
        let operands = operands.collect::<Flow<Box<[_]>>>()?;
        let first = *operands
            .first()
            .ok_or_else(|| self.expected("an operand"))?;
        let ty = self.result_type(ty, first);
        let name = match self.options.fast_math && ty == Scalar::F32 && NATIVE.contains(&name) {
            true => intern(&format!("native_{name}")),
            false => intern(name),
        };
        let result = (self.kernel.exprs).add(Expr::Call(name, operands), ty);
        Ok(self.scalar_value(result))
    }

    fn result_type(&self, given: Option<Type>, operand: ExprId) -> Scalar {
        match given {
            Some(Type::Scalar(ty)) => ty,
            _ => self.kernel.exprs.ty(operand),
        }
    }

    pub(super) fn scalars<const N: usize>(&mut self, values: Vec<Value>) -> Flow<[ExprId; N]> {
        let scalars = values.into_iter().map(|it| self.scalar(it));
        let scalars = scalars.collect::<Flow<Vec<_>>>()?.try_into();
        scalars.map_err(|_| self.expected("another number of operands"))
    }

    /// `&array[position]` for an `Array`, with a check of each axis or without, or only its answer.
    fn array_element(&mut self, array: &Value, position: &Value, name: &str) -> Flow<Value> {
        let array = self.peel(array.clone().into())?;
        let array = self.read(array)?;
        let [elements, extents] = self.fields(&array)?;
        let (mut shape, mut at) = (Vec::new(), Vec::new());
        self.flatten(&extents, &mut shape)?;
        self.flatten(position, &mut at)?;

        let (mut holds, mut index) = (self.kernel.exprs.bool(true), self.kernel.exprs.usize(0));
        for (&extent, &at) in shape.iter().zip(&at) {
            let inside = self.binary(BinaryOp::Lt, at, extent);
            holds = self.binary(BinaryOp::And, holds, inside);
        }
        match name {
            "array_contains" => return Ok(self.scalar_value(holds)),
            "array_element_unchecked" => holds = self.kernel.exprs.bool(true),
            _ => {}
        }
        for (&extent, &at) in shape.iter().zip(&at).rev() {
            let start = self.binary(BinaryOp::Mul, index, extent);
            index = self.binary(BinaryOp::Add, start, at);
        }
        self.check_with(holds, [shape, at].concat(), |bits| {
            let (shape, at) = bits.split_at(bits.len() / 2);
            out_of_shape(shape, at)
        })?;
        let elements = self.sequence(elements.into(), false)?;
        Ok(self.element(&elements, index).reference())
    }
}

/// The message for an index outside an `Array`, on the host and on the device.
pub fn out_of_shape<T: std::fmt::Debug>(shape: &[T], index: &[T]) -> String {
    format!("index out of bounds: the shape is {shape:?} but the index is {index:?}")
}
