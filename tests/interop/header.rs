//! Asks a C compiler what a header says.

use std::process::Command;

/// Where `scripts/fetch-hip-headers` puts them.
const HIP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/hip/usr/include");

/// Asserts that each C expression has its value, after `preamble`.
pub fn assert_in_c(preamble: &str, facts: &[(String, usize)]) {
    assert!(!facts.is_empty());
    let mut source = format!("#include <stddef.h>\n{preamble}\n");
    for (expression, value) in facts {
        source +=
            &format!("_Static_assert({expression} == {value}, \"{expression} is not {value}\");\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("facts.c");
    std::fs::write(&path, source).unwrap();
    let output = Command::new("cc")
        .args(["-fsyntax-only", "-I", HIP])
        .arg(path)
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{log}\n`make test` fetches missing headers"
    );
}

pub fn field_size<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

/// The size and alignment of a struct, and the offset and size of each field.
macro_rules! layout {
    ($rust:ty as $c:literal: $($field:ident as $name:expr),* $(,)?) => {
        [
            (format!("sizeof({})", $c), size_of::<$rust>()),
            (format!("_Alignof({})", $c), align_of::<$rust>()),
            $(
                (format!("offsetof({}, {})", $c, $name), std::mem::offset_of!($rust, $field)),
                (
                    format!("sizeof((({} *)0)->{})", $c, $name),
                    $crate::header::field_size(|it: &$rust| &it.$field),
                ),
            )*
        ]
    };
    ($rust:ty as $c:literal: $($field:ident)*) => {
        layout!($rust as $c: $($field as stringify!($field)),*)
    };
}
pub(crate) use layout;
