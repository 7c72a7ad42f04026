//! What can go wrong only with a kernel that is written in OpenCL C.

use crate::error::axis_name;

/// Why an [`#[extern_kernel]`](macro@crate::extern_kernel) did not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExternError {
    /// The value of a define would reach into the lines after it.
    #[error(
        "the value {value:?} of `{name}` is not one line of C: leave out line breaks, `/*` and a last `\\`"
    )]
    Define {
        /// The macro's name.
        name: &'static str,
        /// Its value.
        value: String,
    },

    /// The driver refused the OpenCL C or the build options.
    #[error("{device} could not build it:\n{log}")]
    Build {
        /// The driver's build log.
        log: String,
        /// The device's name.
        device: &'static str,
    },

    /// The program has no kernel of this name.
    #[error("the OpenCL C has no such kernel: set its name with `name = \"…\"`")]
    Missing,

    /// The signature and the C have different numbers of parameters.
    #[error("it has {c} parameter(s) in OpenCL C, but {rust} after its `Id` in Rust")]
    Arity {
        /// The parameters in Rust, after the `Id`.
        rust: usize,
        /// Those in the C.
        c: usize,
    },

    /// A parameter has another type in the C.
    #[error("parameter `{parameter}` is `{c}` in OpenCL C, but its Rust type needs {expected}")]
    Type {
        /// The parameter's name.
        parameter: &'static str,
        /// Its type in the C.
        c: String,
        /// The C type of its Rust type.
        expected: String,
    },

    /// rustc has not kept the fields of a struct in C's order.
    #[error("Rust has reordered the fields in `{element}`: give each struct in it `#[repr(C)]`")]
    FieldOrder {
        /// The name of the element type.
        element: &'static str,
    },

    /// The grid is not made of whole groups.
    #[error(
        "{extent} on axis {} is no multiple of the group's {group}: launch over \
         `next_multiple_of({group})`, if the C guards its accesses",
        axis_name(*axis)
    )]
    PartialGroup {
        /// The axis, from 0 for x.
        axis: usize,
        /// The grid's extent on that axis.
        extent: usize,
        /// The group's.
        group: usize,
    },

    /// A view starts where the device cannot start a buffer.
    #[error(
        "the view for `{parameter}` starts at byte {start}, but OpenCL C can only take one that \
         starts at a multiple of {alignment}: pass the buffer and an offset"
    )]
    MisalignedView {
        /// The parameter's name.
        parameter: &'static str,
        /// The view's start, in bytes.
        start: usize,
        /// The device's base alignment, in bytes.
        alignment: usize,
    },
}
