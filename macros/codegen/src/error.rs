use crate::ir::Position;

/// Why a kernel that rustc accepted cannot become OpenCL C.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The code does something that rustc could not see, such as mutual recursion.
    #[error("{position}: {reason}")]
    Untranslatable {
        /// Where the code is.
        position: Position,
        /// What is wrong, and what to write instead.
        reason: String,
    },
}
