//! The means and the worst cases of a run.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Summary(BTreeMap<String, Vec<Entry>>);

struct Entry {
    case: String,
    is_large: bool,
    ratio: f64,
}

impl Summary {
    pub fn add(&mut self, series: &str, is_large: bool, case: String, ratio: f64) {
        let entries = self.0.entry(series.into()).or_default();
        entries.push(Entry {
            case,
            is_large,
            ratio,
        });
    }

    pub fn print(&self) {
        if self.0.is_empty() {
            return;
        }
        println!(
            "\n{:<44} {:>6} {:>6}  worst",
            "geometric mean over", "large", "all"
        );
        for (series, entries) in &self.0 {
            let large = mean(entries.iter().filter(|it| it.is_large));
            let all = mean(entries.iter());
            if let Some(Entry { case, ratio, .. }) =
                entries.iter().min_by(|a, b| a.ratio.total_cmp(&b.ratio))
            {
                println!("{series:<44} {large:>6} {all:>6}  {ratio:.2} ({case})");
            }
        }
    }
}

fn mean<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let logs = Vec::from_iter(entries.map(|it| it.ratio.ln()));
    match logs.len() {
        0 => "-".into(),
        count => format!("{:.2}", (logs.iter().sum::<f64>() / count as f64).exp()),
    }
}
