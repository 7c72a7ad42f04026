//! Moving many bytes in the host's memory.

use std::mem::MaybeUninit;

/// As `ptr::copy_nonoverlapping`, with stores that go past the caches. Those need not read their
/// lines first, and leave none for the device to fetch from a core.
pub(super) unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    const LINE: usize = 64;
    /// Less does not pay for the fence.
    const MIN_BYTES: usize = 2048;
    // SAFETY: every part lies within `bytes`, for which the caller answers.
    let copy = |start, end: usize| unsafe {
        to.add(start)
            .copy_from_nonoverlapping(from.add(start), end - start)
    };
    if !cfg!(target_arch = "x86_64") || bytes < MIN_BYTES {
        return copy(0, bytes);
    }
    let start = to.addr().wrapping_neg() % LINE;
    let end = bytes - (bytes - start) % LINE;
    copy(0, start);
    copy(end, bytes);
    // SAFETY: `start..end` is at least one whole line of `to`, and x86-64 has SSE2. Unlike an
    // intrinsic, assembly may load padding.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(
            "2:",
            "movups {a}, [{from} + {at}]",
            "movups {b}, [{from} + {at} + 16]",
            "movups {c}, [{from} + {at} + 32]",
            "movups {d}, [{from} + {at} + 48]",
            "movntps [{to} + {at}], {a}",
            "movntps [{to} + {at} + 16], {b}",
            "movntps [{to} + {at} + 32], {c}",
            "movntps [{to} + {at} + 48], {d}",
            "add {at}, 64",
            "cmp {at}, {end}",
            "jb 2b",
            "sfence",
            from = in(reg) from,
            to = in(reg) to,
            end = in(reg) end,
            at = inout(reg) start => _,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
    }
}

/// Asks for huge pages under new memory that is about to be filled, where the faults of small ones
/// would take longer than the transfer.
pub(super) fn expect_filling<T>(room: &mut [MaybeUninit<T>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        const MADV_HUGEPAGE: std::ffi::c_int = 14;
        unsafe extern "C" {
            fn madvise(
                start: *mut std::ffi::c_void,
                bytes: usize,
                advice: std::ffi::c_int,
            ) -> std::ffi::c_int;
        }
        let skip = room.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let pages = size_of_val(room).saturating_sub(skip) / HUGE_PAGE;
        if pages > 1 {
            // SAFETY: the pages lie in `room`, and the advice changes no byte. It may fail.
            unsafe {
                madvise(
                    room.as_mut_ptr().byte_add(skip).cast(),
                    pages * HUGE_PAGE,
                    MADV_HUGEPAGE,
                )
            };
        }
    }
    let _ = room;
}

#[test]
fn streaming_copies_exactly_its_bytes_at_any_alignment() {
    let from = Vec::from_iter((0..5000).map(|at| (at % 251) as u8));
    for (offset, bytes) in (0..70).flat_map(|at| [0, 2047, 2048, 4096 + at / 2].map(|it| (at, it)))
    {
        let (mut to, mut expected) = (vec![255; 5000], vec![255; 5000]);
        expected[offset..][..bytes].copy_from_slice(&from[3..][..bytes]);
        // SAFETY: both have room.
        unsafe { stream(from[3..].as_ptr(), to[offset..].as_mut_ptr(), bytes) };
        assert!(to == expected, "{bytes} at {offset}");
    }
}
