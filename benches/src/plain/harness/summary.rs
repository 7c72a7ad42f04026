//! The table of a run, with its means and worst cases.

use std::time::Duration;

use serde_json::{Value, from_value};

use crate::opencl::Floats;
use crate::report::Report;
use crate::{Result, cubecl};

/// Of strict C and CubeCL.
pub const FASTER_PEER: &str = "the faster peer";
/// It follows the name of a peer.
pub const BEFORE_TUNING: &str = ", before tuning";

/// The entries of each peer.
#[derive(Default)]
pub struct Summary(Vec<(String, Vec<Entry>)>);

struct Entry {
    case: String,
    is_large: bool,
    ratio: f64,
}

impl Summary {
    /// Prints and records what a race gave.
    pub fn add(&mut self, report: &mut Report, result: &Value, is_large: bool) -> Result {
        let text = |key| result[key].as_str().unwrap_or_default();
        let [untuned, tuned] = ["untuned", "tuned"].map(|key| from_value(result[key].clone()));
        let (untuned, tuned, name, size): (f64, f64, _, _) =
            (untuned?, tuned?, text("name"), text("size"));
        let peers: Vec<(String, f64)> = from_value(result["peers"].clone())?;
        let time = |peer| peers.iter().find(|it| it.0 == peer).map(|it| it.1);
        let names = [Floats::Strict.peer(), Floats::Default.peer(), cubecl::NAME];
        let [strict, default, cubecl] = names.map(time);
        let faster = [strict, cubecl].into_iter().flatten().reduce(f64::min);

        if self.0.is_empty() {
            print_columns([
                "name",
                "size",
                "typecl",
                "rate, of a copy",
                "C",
                "lax C",
                "CubeCL",
                "first",
                "tactic (tried in launches, time)",
            ]);
        }
        let ratio =
            |peer: Option<f64>, ours| peer.map_or("-".into(), |it| format!("{:.2}", it / ours));
        print_columns([
            name,
            size,
            &format!("{:.1?}", Duration::from_secs_f64(tuned)),
            text("rate"),
            &ratio(strict, tuned),
            &ratio(default, tuned),
            &ratio(cubecl, tuned),
            &ratio(strict, untuned),
            text("note"),
        ]);
        let series = [
            (names[0].into(), strict, tuned),
            (names[1].into(), default, tuned),
            (names[2].into(), cubecl, tuned),
            (FASTER_PEER.into(), faster, tuned),
            ([names[0], BEFORE_TUNING].concat(), strict, untuned),
            ([FASTER_PEER, BEFORE_TUNING].concat(), faster, untuned),
        ];
        self.0.resize_with(series.len(), Default::default);
        for ((peer, theirs, ours), (label, entries)) in series.into_iter().zip(&mut self.0) {
            if let Some(ratio) = theirs.map(|it| it / ours) {
                report.record(name, size, &peer, ratio);
                let case = format!("{name} {size}");
                entries.push(Entry {
                    case,
                    is_large,
                    ratio,
                });
            }
            *label = peer;
        }
        Ok(())
    }

    pub fn print(&self) {
        if self.0.is_empty() {
            return;
        }
        println!(
            "\n{:<32} {:>6} {:>6}  worst",
            "geometric mean over", "large", "all"
        );
        for (series, entries) in &self.0 {
            let large = mean(entries.iter().filter(|it| it.is_large));
            let all = mean(entries.iter());
            if let Some(Entry { case, ratio, .. }) =
                entries.iter().min_by(|a, b| a.ratio.total_cmp(&b.ratio))
            {
                println!("{series:<32} {large:>6} {all:>6}  {ratio:.2} ({case})");
            }
        }
    }
}

fn print_columns([name, size, time, rate, strict, default, cubecl, first, note]: [&str; 9]) {
    println!(
        "{name:<13} {size:<14} {time:>7} {rate:>15} {strict:>5} {default:>5} {cubecl:>6} {first:>5}  {note}"
    );
}

fn mean<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let logs = Vec::from_iter(entries.map(|it| it.ratio.ln()));
    match logs.len() {
        0 => "-".into(),
        count => format!("{:.2}", (logs.iter().sum::<f64>() / count as f64).exp()),
    }
}
