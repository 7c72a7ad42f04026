//! Draws the large cases of the last run of the plain suite.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::Result;
use crate::plain::{BEFORE_TUNING, FASTER_PEER};

const RESULTS: &str = "target/bench/plain.json";
const CHART: &str = "docs/performance.svg";
const WIDTH: f64 = 720.0;
/// Where the bars' area begins and ends, and the height of a row.
const LEFT: f64 = 130.0;
const RIGHT: f64 = 670.0;
const TOP: f64 = 78.0;
const ROW: f64 = 22.0;

fn mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let logs = Vec::from_iter(ratios.map(f64::ln));
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

pub fn draw() -> Result {
    let text = fs::read_to_string(RESULTS).map_err(|error| format!("{RESULTS}: {error}"))?;
    let rows: Vec<Value> = serde_json::from_str(&text)?;
    let mut bars: Vec<(&str, [f64; 2])> = Vec::new();
    for name in rows.iter().filter_map(|row| row["name"].as_str()) {
        // The last two sizes are the large ones.
        let ratio = |peer: &str| {
            let own = rows
                .iter()
                .filter(|row| row["name"] == name && row["peer"] == peer);
            mean(own.rev().take(2).filter_map(|row| row["ratio"].as_f64()))
        };
        if bars.iter().all(|bar| bar.0 != name) {
            bars.push((
                name,
                [
                    ratio(FASTER_PEER),
                    ratio(&[FASTER_PEER, BEFORE_TUNING].concat()),
                ],
            ));
        }
    }
    bars.sort_by(|a, b| b.1[0].total_cmp(&a.1[0]));
    bars.push((
        "geometric mean",
        [0, 1].map(|at| mean(bars.iter().map(|bar| bar.1[at]))),
    ));
    let ratios = || bars.iter().flat_map(|bar| bar.1);
    if !ratios().all(f64::is_normal) {
        return Err(format!("{RESULTS} lacks results of the plain suite").into());
    }

    let low = ratios().fold(1.0, f64::min).log2().min(-0.1);
    let high = ratios().fold(2.0, f64::max).log2();
    let x = |ratio: f64| LEFT + (RIGHT - LEFT) * (ratio.log2() - low) / (high - low);
    let bottom = TOP + ROW * bars.len() as f64;
    let (height, one) = (bottom + 30.0, x(1.0));
    let device = escaped(rows[0]["device"].as_str().unwrap_or_default());
    let peers = match rows.iter().any(|row| row["peer"] == crate::cubecl::NAME) {
        true => "the faster of OpenCL C and CubeCL",
        false => "OpenCL C",
    };
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="26" font-size="15" font-weight="bold">Speed over the same kernel in {peers}</text>
<text x="16" y="46" fill="#555">{device}, large inputs. A bar is the tuned variant, and a dot the first. The scale is logarithmic.</text>
"##
    );
    for ratio in (low.ceil() as i32..=high as i32).map(|power| 2f64.powi(power)) {
        let (x, top, label) = (x(ratio), TOP - 8.0, bottom + 18.0);
        writeln!(
            svg,
            r##"<path d="M{x:.1} {top}V{bottom}" stroke="#ccc"/><text x="{x:.1}" y="{label}" text-anchor="middle">{ratio}×</text>"##
        )?;
    }
    for (row, &(name, [tuned, first])) in bars.iter().enumerate() {
        let y = TOP + ROW * row as f64 + 4.0;
        let colour = if row + 1 == bars.len() {
            "#c8641b"
        } else {
            "#3b7dbd"
        };
        let (name, end, dot, line) = (escaped(name), x(tuned), x(first), y + 4.5);
        let (label, figure) = (LEFT - 10.0, end.max(dot).max(one) + 8.0);
        writeln!(
            svg,
            r#"<text x="{label}" y="{line}" text-anchor="end">{name}</text><path d="M{one:.1} {y}H{end:.1}" stroke="{colour}" stroke-width="15"/>"#
        )?;
        writeln!(
            svg,
            r##"<circle cx="{dot:.1}" cy="{y}" r="3.5" stroke="#fff"/><text x="{figure:.1}" y="{line}">{tuned:.2}</text>"##
        )?;
    }
    fs::write(CHART, svg + "</svg>\n")?;
    println!("wrote {CHART}");
    Ok(())
}
