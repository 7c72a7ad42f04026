//! Small things that `std` lacks.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex` even if a thread panicked with it: nothing here is left half changed by a panic.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The unsigned integer of 1, 2, 4 or 8 bytes in the host's byte order, or else 0.
#[inline]
pub fn native_integer(bytes: &[u8]) -> u64 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => bytes.try_into().map_or(0, u64::from_ne_bytes),
    }
}

/// Enters a `tracing` span until the result is dropped. Without that feature it does nothing.
macro_rules! span {
    ($name:literal $(, $field:ident = $value:expr)*) => {{
        #[cfg(feature = "tracing")]
        let span = tracing::debug_span!(target: "typecl", $name $(, $field = $value)*).entered();
        #[cfg(not(feature = "tracing"))]
        let span = std::marker::PhantomData::<()>;
        #[cfg(not(feature = "tracing"))]
        let _ = || ($($value,)*);
        span
    }};
}

pub(crate) use span;
