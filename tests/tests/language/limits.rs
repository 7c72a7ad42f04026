//! Code that is long, deep or large.

use typecl::prelude::*;
use typecl_tests::same_as_host;

/// Doubles a chain of methods once for each `x`.
macro_rules! chained {
    ([$($chain:tt)*] x $($rest:tt)*) => { chained!([$($chain)* $($chain)*] $($rest)*) };
    ([$($chain:tt)*]) => { same_as_host!([1, 7], |n: u32| -> u32 { n $($chain)* }) };
}

/// Time that doubled with each method would keep this from compiling.
#[test]
fn a_chain_of_128_methods_compiles() {
    chained!([.rotate_left(3).swap_bytes()] x x x x x x);
}

#[test]
fn a_huge_constant_is_refused() {
    const TABLE: &[u8] = &[7; (1 << 20) + 1];

    #[kernel]
    fn by_value(id: Id<1>, out: &mut [u8]) {
        out[id.x()] = <[[[[[[u8; 32]; 32]; 32]; 32]; 32]; 32]>::default()[id.x()][0][0][0][0][0];
    }

    #[kernel]
    fn by_reference(id: Id<1>, out: &mut [u8]) {
        out[id.x()] = TABLE[id.x()];
    }

    for error in [by_value::source(), by_reference::source()].map(Result::unwrap_err) {
        assert!(
            error
                .to_string()
                .ends_with("upload it, and pass the buffer"),
            "{error}"
        );
    }
}
