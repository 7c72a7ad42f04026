//! The table on the terminal, and the same results as JSON.

use std::time::Duration;

use typecl::Device;

use crate::Result;

/// One comparison with one peer.
pub struct Row<'a> {
    pub name: &'a str,
    pub size: &'a str,
    pub peer: &'a str,
    pub ours: Duration,
    pub theirs: Duration,
    /// For the table only.
    pub note: String,
}

pub struct Report {
    /// The benchmarks that the command line names.
    names: Vec<String>,
    /// The options on the command line that the suite has not taken.
    options: Vec<String>,
    rows: Vec<serde_json::Value>,
    is_kept: bool,
}

impl Report {
    /// If any of `arguments` is a name, only the benchmarks of those names are wanted.
    pub fn new(arguments: impl Iterator<Item = String>) -> Self {
        let (options, names) = arguments.partition(|it| it.starts_with("--"));
        Self {
            names,
            options,
            rows: Vec::new(),
            is_kept: true,
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.names.is_empty() || self.is_named(name)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name)
    }

    pub fn take_options(&mut self) -> Vec<String> {
        std::mem::take(&mut self.options)
    }

    /// For a run that has no rows, and so must leave the last results alone.
    pub fn discard(&mut self) {
        self.is_kept = false;
    }

    pub fn add(&mut self, row: Row<'_>) {
        let Row {
            name, size, peer, ..
        } = row;
        let ratio = row.theirs.div_duration_f64(row.ours);
        let [ours, theirs] = [row.ours, row.theirs].map(|time| format!("{time:.2?}"));
        if self.rows.is_empty() {
            print_columns(["name", "size", "peer", "typecl", "peer's", "ratio", ""]);
        }
        print_columns([
            name,
            size,
            peer,
            &ours,
            &theirs,
            &format!("{ratio:.2}"),
            &row.note,
        ]);
        self.record(name, size, peer, ratio);
    }

    /// For a suite that prints a table of its own.
    pub fn record(&mut self, name: &str, size: &str, peer: &str, ratio: f64) {
        self.rows
            .push(serde_json::json!({"name": name, "size": size, "peer": peer, "ratio": ratio}));
    }

    pub fn save(mut self, suite: &str, device: &Device) -> Result {
        if let Some(option) = self.options.first() {
            return Err(format!("suite {suite} has no option `{option}`").into());
        }
        if !self.is_kept {
            return Ok(());
        }
        if self.rows.is_empty() && !self.names.is_empty() {
            let names = self.names.join("` or `");
            return Err(format!("suite {suite} has no benchmark `{names}`").into());
        }
        (self.rows.iter_mut()).for_each(|row| row["device"] = device.name().into());
        let path = format!("target/bench/{suite}.json");
        std::fs::create_dir_all("target/bench")?;
        std::fs::write(&path, serde_json::to_string_pretty(&self.rows)?)?;
        println!("wrote {path}");
        Ok(())
    }
}

fn print_columns([name, size, peer, ours, theirs, ratio, note]: [&str; 7]) {
    let line = format!("{name:<13} {size:<13} {peer:<26} {ours:>9} {theirs:>9} {ratio:>6}  {note}");
    println!("{}", line.trim_end());
}
