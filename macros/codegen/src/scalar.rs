use nanoserde::{DeBin, SerBin};

/// A type that fits one register. `usize`, `isize` and `char` are the integer of their width.
///
/// A scalar's value travels as a `u64` that holds its bits, zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, SerBin, DeBin)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Scalar {
    /// The host's `usize`.
    pub const USIZE: Self = Self::integer(usize::BITS, false);
    /// The host's `isize`.
    pub const ISIZE: Self = Self::integer(usize::BITS, true);

    /// The narrowest integer type with at least `bits` bits, up to 64.
    pub const fn integer(bits: u32, signed: bool) -> Self {
        match (bits, signed) {
            (..=8, false) => Self::U8,
            (..=16, false) => Self::U16,
            (..=32, false) => Self::U32,
            (_, false) => Self::U64,
            (..=8, true) => Self::I8,
            (..=16, true) => Self::I16,
            (..=32, true) => Self::I32,
            (_, true) => Self::I64,
        }
    }

    /// Size in memory, which is also the alignment.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Significant bits: 1 for `bool`.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            _ => self.bytes() as u32 * 8,
        }
    }

    /// Whether this is `f32` or `f64`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether this is an integer, which `bool` is not.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        Self::integer(self.bits(), false)
    }

    /// The bits of the integer `value`, wrapped to this type.
    pub const fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }

    /// The integer that `bits` stand for in this type.
    pub const fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() {
            ((bits << unused) as i64 >> unused) as i128
        } else {
            bits as i128
        }
    }

    /// The least value of an integer type or `bool`.
    pub const fn min_value(self) -> i128 {
        if self.is_signed() {
            -(1 << (self.bits() - 1))
        } else {
            0
        }
    }

    /// The greatest value of an integer type or `bool`.
    pub const fn max_value(self) -> i128 {
        self.min_value() + (1 << self.bits()) - 1
    }
}
