//! Functions that OpenCL has and Rust lacks. Each also runs on the host.
//!
//! ```
//! use typecl::math::erfc;
//! use typecl::prelude::*;
//!
//! #[device]
//! fn normal_cdf<T: Float>(x: T) -> T {
//!     erfc(-x * T::FRAC_1_SQRT_2) * T::from_f64(0.5)
//! }
//! assert_eq!(normal_cdf(0.0), 0.5);
//! ```

use crate::{Float, Int, device};

/// The error function. A device is within 16 ULP.
#[device]
pub fn erf<T: Float>(x: T) -> T {
    x.opencl_erf()
}

/// `1 - erf(x)`, without the cancellation for a large `x`. A device is within 16 ULP.
#[device]
pub fn erfc<T: Float>(x: T) -> T {
    x.opencl_erfc()
}

/// `1 / x.sqrt()`, in one instruction on most GPUs. A device is within 2 ULP.
#[device]
pub fn rsqrt<T: Float>(x: T) -> T {
    x.opencl_rsqrt()
}

/// The upper half of the exact product.
#[device]
pub fn mul_hi<T: Int>(a: T, b: T) -> T {
    a.opencl_mul_hi(b)
}
