//! Every built-in, on edge values of every type, against the host.

#![allow(
    clippy::clone_on_copy,
    clippy::double_ended_iterator_last,
    clippy::drop_non_drop,
    clippy::into_iter_on_ref,
    clippy::map_flatten,
    clippy::op_ref,
    clippy::unnecessary_sort_by,
    clippy::while_let_on_iterator,
    reason = "each form has device code of its own"
)]

mod characters;
mod chunks;
mod compounds;
mod edges;
mod floats;
mod halves;
mod integers;
mod iterators;
mod lookup;
mod nested;
mod options;
mod slices;
mod wrapping;

/// Compares many expressions with the host's, each on every input, in one kernel.
///
/// An expression is a case of its own, so that its panics hide nothing of the others.
#[macro_export]
macro_rules! each_same_as_host {
    ($inputs:expr, |$pattern:tt: $input:ty| -> $output:ty { $($case:expr;)* }) => {{
        #[typecl::device]
        #[allow(unused_variables, unused_mut, unused_assignments)]
        fn select(case: usize, $pattern: $input) -> $output {
            let mut at = 0usize;
            $(
                if case == at {
                    return $case;
                }
                at += 1;
            )*
            unreachable!()
        }

        let (inputs, cases) = (Vec::<$input>::from_iter($inputs), [$(stringify!($case)),*]);
        let _names = $crate::Cases(&cases);
        typecl_tests::same_as_host!(
            (0..cases.len()).flat_map(|case| inputs.iter().map(move |&input| (case, input))),
            |(case, input): (usize, $input)| -> $output { select(case, input) }
        )
    }};
}

/// Lists the cases by number if a test fails.
struct Cases<'a>(&'a [&'a str]);

impl Drop for Cases<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for (number, case) in self.0.iter().enumerate() {
                eprintln!("case {number}: {case}");
            }
        }
    }
}
