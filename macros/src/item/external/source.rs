//! One text from a file of OpenCL C and all that it includes.
//!
//! The program then needs no file where it runs, and the text alone is the key of its binary.
//! Conditions are left to the driver, and `#line` keeps each line's own place in its messages.

use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Guarded headers are repeated wherever they are included, so a text can grow exponentially.
const MAX_BYTES: usize = 32 << 20;

pub struct Source {
    pub text: String,
    /// Each file that went into it.
    pub files: Vec<PathBuf>,
    /// Whether it leaves no include to the driver.
    pub is_whole: bool,
    /// The crate's folder, from which all other paths start.
    root: PathBuf,
    folders: Vec<PathBuf>,
    /// Whether the build options give the driver folders of its own.
    driver_searches: bool,
    /// The files that are being added, by their place in `files`, and whether each is guarded.
    open: Vec<(usize, bool)>,
    /// How many `#if`s are open.
    depth: usize,
}

/// A line as the preprocessor sees it.
pub struct Line<'a> {
    /// As it was written, which may be several lines.
    pub raw: &'a str,
    /// Without comments and continuations.
    pub code: String,
}

impl Line<'_> {
    /// The name of its directive, and what follows that.
    pub fn directive(&self) -> Option<(&str, &str)> {
        let rest = self.code.trim().strip_prefix('#')?.trim_start();
        let end = rest.find(|it: char| !it.is_ascii_alphabetic());
        let (name, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some((name, rest.trim_start()))
    }
}

pub fn lines(mut text: &str) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        let (mut code, mut rest) = (String::new(), text);
        let (mut quote, mut is_comment) = (None, false);
        while let Some(next) = rest.chars().next() {
            let mut used = next.len_utf8();
            match next {
                '\n' => {
                    rest = &rest[1..];
                    break;
                }
                '\\' if rest[1..].starts_with('\n') => used = 2,
                _ if is_comment => {}
                '\\' if quote.is_some() && rest[1..].starts_with(['"', '\'', '\\']) => used = 2,
                '/' if quote.is_none() && rest.starts_with("//") => is_comment = true,
                '/' if quote.is_none() && rest.starts_with("/*") => {
                    used = rest[2..].find("*/").map_or(rest.len(), |end| end + 4);
                    code.push(' ');
                }
                _ => {
                    if matches!(next, '"' | '\'') && quote.is_none_or(|open| open == next) {
                        quote = quote.xor(Some(next));
                    }
                    code.push(next);
                }
            }
            rest = &rest[used..];
        }
        let raw = &text[..text.len() - rest.len()];
        text = rest;
        (!raw.is_empty()).then_some(Line { raw, code })
    })
}

/// `text` as a string literal of C.
fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace(char::is_control, " "))
}

fn normalized(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // The empty line ends a continuation on the last one.
    text.replace("\r\n", "\n").replace('\r', "\n") + "\n\n"
}

impl Source {
    pub fn new(root: PathBuf, folders: Vec<PathBuf>, driver_searches: bool) -> Self {
        Self {
            text: String::new(),
            files: Vec::new(),
            is_whole: true,
            root,
            folders,
            driver_searches,
            open: Vec::new(),
            depth: 0,
        }
    }

    /// Adds a string literal that starts on `line` of the Rust file `name`.
    pub fn add_inline(&mut self, text: &str, name: &str, line: usize) -> Result<(), String> {
        self.add(&normalized(text), name, line.max(1), Path::new(""))
    }

    pub fn add_file(&mut self, path: &Path) -> Result<(), String> {
        let full = self.root.join(path);
        let unreadable = |error| format!("cannot read {}: {error}", full.display());
        let bytes = std::fs::read(&full).map_err(unreadable)?;
        let (name, full) = (
            path.to_string_lossy(),
            full.canonicalize().map_err(unreadable)?,
        );
        if bytes.contains(&0) {
            return Err(format!(
                "{name} has NUL bytes, as UTF-16 does; save it as UTF-8"
            ));
        }
        let index = self.files.iter().position(|known| *known == full);
        let index = index.unwrap_or_else(|| {
            self.files.push(full);
            self.files.len() - 1
        });
        if let Some(&(_, is_guarded)) = self.open.iter().find(|it| it.0 == index) {
            return match is_guarded {
                true => Ok(()),
                false => self.refuse(&format!("{name} includes itself; give it `#pragma once`")),
            };
        }

        // Other encodings can only matter in comments.
        let text = normalized(&String::from_utf8_lossy(&bytes));
        let is_once = lines(&text).any(|line| line.directive() == Some(("pragma", "once")));
        let first = lines(&text).find(|line| !line.code.trim().is_empty());
        let has_guard =
            first.is_some_and(|it| matches!(it.directive(), Some(("ifndef" | "if", _))));
        self.open.push((index, is_once || has_guard));
        if is_once {
            let guard = format!("TYPECL_INCLUDED_{index}");
            let _ = writeln!(self.text, "#ifndef {guard}\n#define {guard}");
        }
        self.add(&text, &name, 1, path.parent().unwrap_or(path))?;
        if is_once {
            self.text += "#endif\n";
        }
        self.open.pop();
        Ok(())
    }

    fn add(&mut self, text: &str, name: &str, first: usize, folder: &Path) -> Result<(), String> {
        // The driver ignores a `#line` in a branch that it skips.
        let (mut number, mut is_lost, mut has_included) = (first, true, false);
        for line in lines(text) {
            if is_lost {
                let _ = writeln!(self.text, "#line {number} {}", quoted(name));
            }
            let (directive, rest) = line.directive().unwrap_or_default();
            match directive {
                "include" => self
                    .include(rest, folder, &line)
                    .map_err(|error| format!("{name}:{number}: {error}"))?,
                "pragma" if rest == "once" => {}
                _ => self.text += line.raw,
            }
            match directive {
                "if" | "ifdef" | "ifndef" => self.depth += 1,
                "endif" => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            let is_replaced = directive == "include" || (directive, rest) == ("pragma", "once");
            has_included |= is_replaced;
            is_lost = is_replaced || has_included && matches!(directive, "elif" | "else" | "endif");
            number += line.raw.matches('\n').count();
        }
        match self.text.len() {
            ..=MAX_BYTES => Ok(()),
            _ => Err(format!(
                "with its includes, the text is over {} MiB",
                MAX_BYTES >> 20
            )),
        }
    }

    fn include(&mut self, operand: &str, folder: &Path, line: &Line<'_>) -> Result<(), String> {
        let between = |open, close| operand.strip_prefix(open)?.strip_suffix(close);
        let (own, system) = (between('"', '"'), between('<', '>'));
        let nearby = own.map(|_| folder).into_iter();
        let folders = nearby.chain(self.folders.iter().map(PathBuf::as_path));
        let mut folders = folders.chain(own.map(|_| Path::new("")));
        let found = own.or(system).and_then(|name| {
            folders.find_map(|it| Some(it.join(name)).filter(|it| self.root.join(it).is_file()))
        });
        match found {
            Some(path) => self.add_file(&path),
            None if own.is_some() && !self.driver_searches => self.refuse(&format!(
                "cannot find {operand}; name its folder with `include = \"…\"`"
            )),
            None => {
                self.is_whole = false;
                self.text += line.raw;
                Ok(())
            }
        }
    }

    /// Under a condition, only the driver knows whether it matters.
    fn refuse(&mut self, message: &str) -> Result<(), String> {
        if self.depth == 0 {
            return Err(message.into());
        }
        let _ = writeln!(self.text, "#error {}", quoted(&message.replace('"', "'")));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_continuations_are_not_code() {
        let text = "a /* \n#include \"x\" */ b\n// c \\\n#include \"y\"\n\"/*\\\"\" d\\\ne\n#error don't\n/* f";
        let code = Vec::from_iter(lines(text).map(|line| line.code));
        assert_eq!(code, ["a   b", "", "\"/*\" de", "#error don't", " "]);
        assert_eq!(String::from_iter(lines(text).map(|line| line.raw)), text);
    }

    #[test]
    fn a_files_name_stays_text() {
        assert_eq!(quoted("a\"\n#error\\"), r#""a\" #error\\""#);
    }

    #[test]
    fn a_missing_header_is_refused_at_once_unless_it_is_under_a_condition() {
        let add = |text| {
            let mut source = Source::new(PathBuf::new(), Vec::new(), false);
            source.add_inline(text, "k.rs", 7).map(|()| source.text)
        };
        let error = add("\r\n#include \"absent.h\"").unwrap_err();
        assert!(
            error.starts_with("k.rs:8: cannot find \"absent.h\""),
            "{error}"
        );
        let text = add("#if X\n#include \"absent.h\"\n#endif").unwrap();
        assert!(text.contains("#error \"cannot find 'absent.h'"), "{text}");
    }
}
