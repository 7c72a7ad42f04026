//! What is known of the parameters and results of `std`'s common methods.

use super::known::{Known, Primitive};

/// Methods of numbers, which outrank those of any trait: the first letters of the types that have
/// them, and the types of their parameters and of their result where that is not `Self`.
struct Numeric {
    kinds: &'static str,
    names: &'static str,
    parameter: Option<Primitive>,
    result: Option<Primitive>,
}

impl Numeric {
    fn has(&self, name: &str) -> bool {
        self.names.split(' ').any(|it| it == name)
    }
}

const fn uniform(kinds: &'static str, names: &'static str) -> Numeric {
    Numeric {
        kinds,
        names,
        parameter: None,
        result: None,
    }
}

const NUMERIC: &[Numeric] = &[
    uniform("fiu", "min max clamp div_euclid rem_euclid"),
    uniform("fi", "abs signum"),
    uniform(
        "f",
        "sqrt mul_add floor ceil round trunc fract recip copysign hypot powf exp exp2 ln log2 \
         log10 sin cos tan asin acos atan atan2 tanh",
    ),
    uniform(
        "iu",
        "wrapping_add wrapping_sub wrapping_mul wrapping_neg saturating_add saturating_sub \
         saturating_mul",
    ),
    uniform("u", "div_ceil abs_diff"),
    Numeric {
        parameter: Some("i32"),
        ..uniform("f", "powi")
    },
    Numeric {
        parameter: Some("u32"),
        ..uniform(
            "iu",
            "pow rotate_left rotate_right wrapping_shl wrapping_shr",
        )
    },
    Numeric {
        result: Some("u32"),
        ..uniform("iu", "count_ones leading_zeros trailing_zeros")
    },
    Numeric {
        result: Some("bool"),
        ..uniform("f", "is_nan is_finite")
    },
];

/// The types of the parameters and of the result, if `name` is a method that `ty` has itself.
pub fn of_number(ty: Primitive, name: &str) -> Option<(Primitive, Primitive)> {
    let mut own = NUMERIC.iter().filter(|it| it.kinds.contains(&ty[..1]));
    let method = own.find(|it| it.has(name))?;
    Some((method.parameter.unwrap_or(ty), method.result.unwrap_or(ty)))
}

/// The type of a method's arguments. For a closure, that of its parameter.
pub fn argument(receiver: &Known, name: &str) -> Known {
    match (receiver, name) {
        (Known::Number(Some(ty)), _) => Known::Number(of_number(ty, name).map(|it| it.0)),
        (Known::Iterator(_), "take" | "skip" | "step_by") => Known::USIZE,
        (Known::Iterator(item), "map" | "for_each" | "all" | "any" | "position") => {
            Known::Closure(item.clone())
        }
        (Known::Iterator(item), "filter" | "find" | "take_while" | "skip_while") => {
            Known::Closure(item.clone().borrowed().into())
        }
        _ => Known::Nothing,
    }
}

/// Whether the method is nothing but the compiler's intrinsic of the same name.
pub fn is_intrinsic(receiver: &Known, name: &str) -> bool {
    const ADAPTORS: &[&str] = &[
        "copied",
        "enumerate",
        "filter",
        "map",
        "rev",
        "skip",
        "take",
    ];
    matches!(receiver, Known::Iterator(_)) && ADAPTORS.contains(&name)
}

/// Whether the method takes an iterator by value and depends on its items alone.
pub fn is_consumer(receiver: &Known, name: &str) -> bool {
    const CONSUMERS: &[&str] = &["count", "fold", "for_each", "product", "reduce", "sum"];
    matches!(receiver, Known::Iterator(_)) && CONSUMERS.contains(&name)
}

/// `last` is the last argument.
pub fn result(receiver: &Known, name: &str, last: Known) -> Known {
    let iterator = |item: Known| Known::Iterator(item.into());
    match (receiver, receiver.peeled().0, name) {
        (Known::Number(Some(ty)), ..) => {
            of_number(ty, name).map_or(Known::Nothing, |it| Known::named(it.1))
        }
        (Known::Number(None), ..) if NUMERIC.iter().any(|it| it.has(name)) => Known::Number(None),
        // Not of an array, where a user's trait would come first.
        (_, Known::Slice(_) | Known::Grid(..), "len") => Known::USIZE,
        (_, _, "iter" | "iter_mut") => iterator(receiver.element().borrowed()),
        (_, Known::Grid(..), "shape") => Known::Array(Known::USIZE.into()),
        (Known::Iterator(item), ..) => match (name, (**item).clone(), last) {
            ("take" | "skip" | "step_by" | "rev" | "filter" | "take_while" | "skip_while", ..) => {
                receiver.clone()
            }
            ("copied" | "cloned", item, _) => iterator(item.target()),
            ("enumerate", item, _) => iterator(Known::Tuple(vec![Known::USIZE, item])),
            ("zip", item, other) => iterator(Known::Tuple(vec![item, other.item()])),
            ("map", _, Known::Closure(result)) => Known::Iterator(result),
            ("count", ..) => Known::USIZE,
            _ => Known::Nothing,
        },
        _ => Known::Nothing,
    }
}
