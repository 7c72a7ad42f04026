//! The table on the terminal, and the same results as JSON.

use std::time::Duration;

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
    filter: Option<String>,
    rows: Vec<serde_json::Value>,
}

impl Report {
    /// With a `filter`, only the benchmark of that name is wanted.
    pub fn new(filter: Option<String>) -> Self {
        print_columns(["name", "size", "peer", "typecl", "peer's", "ratio", ""]);
        let rows = Vec::new();
        Self { filter, rows }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter == name)
    }

    pub fn add(&mut self, row: Row<'_>) {
        let Row {
            name, size, peer, ..
        } = row;
        let ratio = row.theirs.div_duration_f64(row.ours);
        let [ours, theirs] = [row.ours, row.theirs].map(|time| format!("{time:.2?}"));
        print_columns([
            name,
            size,
            peer,
            &ours,
            &theirs,
            &format!("{ratio:.2}"),
            &row.note,
        ]);
        self.rows
            .push(serde_json::json!({"name": name, "size": size, "peer": peer, "ratio": ratio}));
    }

    pub fn save(self, suite: &str) -> Result {
        if let (Some(filter), []) = (&self.filter, &self.rows[..]) {
            return Err(format!("suite {suite} has no benchmark `{filter}`").into());
        }
        let path = format!("target/bench/{suite}.json");
        std::fs::create_dir_all("target/bench")?;
        std::fs::write(&path, serde_json::to_string_pretty(&self.rows)?)?;
        println!("wrote {path}");
        Ok(())
    }
}

fn print_columns([name, size, peer, ours, theirs, ratio, note]: [&str; 7]) {
    let line = format!("{name:<12} {size:<12} {peer:<26} {ours:>9} {theirs:>9} {ratio:>6}  {note}");
    println!("{}", line.trim_end());
}
