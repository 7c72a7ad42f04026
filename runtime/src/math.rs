//! Functions of OpenCL that Rust lacks. They run on the host too.
