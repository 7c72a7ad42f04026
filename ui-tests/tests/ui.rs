//! Each file under `ui/` is one mistake, beside the message that it gets.
//!
//! `TRYBUILD=overwrite cargo test -p typecl-ui-tests` rewrites the messages.

use std::fs;

#[test]
fn mistakes_get_these_messages() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

#[test]
fn each_mistake_gets_one_message_without_generated_names() {
    let folders = fs::read_dir("tests/ui").unwrap();
    let files = folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap());
    let mut messages = Vec::from_iter(files.map(|file| file.unwrap().path()));
    messages.retain(|path| path.extension().is_some_and(|it| it == "stderr"));
    assert!(!messages.is_empty());
    for path in messages {
        let text = fs::read_to_string(&path).unwrap();
        let headings = text
            .lines()
            .filter(|it| it.starts_with("error") || it.starts_with("warning"));
        assert_eq!(headings.count(), 1, "{}", path.display());
        // rustc underlines with underscores too.
        let is_name = |rest: &str| rest.starts_with(char::is_alphabetic);
        assert!(!text.split("__").skip(1).any(is_name), "{}", path.display());
    }
}
