//! A driver's build log, in the user's terms.

/// What drivers call the text that they were given.
const WHOLE_TEXT: [&str; 4] = ["input.cl:", "<kernel>:", "<source>:", "<program source>:"];

/// Some drivers ignore `#line` in their log, and one that refuses the options may write none.
pub(super) fn explain(log: &str, text: &str, options: &str) -> String {
    if log.is_empty() {
        return format!("it gave no reason, and the build options are {options:?}");
    }
    let lines = log
        .lines()
        .map(|line| relocated(line, text).unwrap_or_else(|| line.into()));
    Vec::from_iter(lines).join("\n")
}

fn relocated(message: &str, text: &str) -> Option<String> {
    let rest = WHOLE_TEXT
        .iter()
        .find_map(|name| message.strip_prefix(name))?;
    let (number, rest) = rest.split_once(':')?;
    let above = Vec::from_iter(
        text.lines()
            .take(number.parse::<usize>().ok()?.checked_sub(1)?),
    );
    let mut upwards = above.iter().rev().enumerate();
    let (distance, mark) =
        upwards.find_map(|(at, line)| Some((at, line.strip_prefix("#line ")?)))?;
    let (first, file) = mark.split_once(' ')?;
    let number = first.parse::<usize>().ok()?.checked_add(distance)?;
    Some(format!("{}:{number}:{rest}", file.trim_matches('"')))
}

#[test]
fn places_in_the_whole_text_become_places_in_files() {
    let text = "#define A\n#line 7 \"a.cl\"\nx\ny\n#line 1 \"b.h\"\nz";
    let log = "<kernel>:4:2: y\ninput.cl:6:1: z\n<kernel>:1:1: A\nb.h:1:1: z";
    let expected = "a.cl:8:2: y\nb.h:1:1: z\n<kernel>:1:1: A\nb.h:1:1: z";
    assert_eq!(explain(log, text, ""), expected);
}
