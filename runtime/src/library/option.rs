//! The methods of `Option`.

use typecl_macros::builtin;

use crate::DeviceType;

#[builtin]
impl<T: DeviceType> OptionMethods for Option<T> {
    fn unwrap(self) -> T {
        match self {
            Some(value) => value,
            None => panic!("called `Option::unwrap()` on a `None` value"),
        }
    }

    fn expect(self, message: impl Text) -> T {
        match self {
            Some(value) => value,
            None => expect!(message, ""),
        }
    }

    fn map<U: DeviceType>(self, f: impl FnOnce(T) -> U) -> Option<U> {
        match self {
            Some(value) => Some(f(value)),
            None => None,
        }
    }
}

/// A string literal, which exists only in the compiler.
pub trait Text {}

impl Text for &str {}
