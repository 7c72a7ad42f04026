//! Kernels of any length, put together from steps that image and simulation code is made of.

use fastrand::Rng;

const HEAD: &str = "(
    id: Id<2>, t: f32, src: &Array<f32, 2>, weights: &[f32], dst: &mut Array<f32, 2>,
) {
    let [width, height] = src.shape();
    let (x, y) = (id.x(), id.y());
    let mut value = src[id];
    let mut state = (y * width + x) as u32;
";
/// Goes after the head, and hides the variables' types from the syntax.
const HIDING: &str = "    fn same<T: Copy>(value: T) -> T { value }
    let (x, y, width, height, t, weights, mut value, mut state) =
        same((x, y, width, height, t, weights, value, state));
";
const TAIL: &str = "    dst[id] = value + (state >> 8) as f32 / 16777216.0;\n}\n";

/// `$f` stands for a float, and `$n` for a small integer.
const STEPS: &[&str] = &[
    "    value = value * $f + t;\n",
    "    state = state.wrapping_mul(747796405).wrapping_add($n);\n",
    "    value = (value / $f).clamp(0.0, 1.0);\n",
    "    let left = src[[x.saturating_sub($n), y]];
    let right = src[[(x + $n).min(width - 1), y]];
    value += $f * (left + right - 2.0 * value);
",
    "    state ^= state << 13;
    state ^= state >> $n;
",
    "    let mut sum = 0.0;
    for k in 0..$n {
        let row = (y + k) % height;
        sum += weights[k] * src[[x, row]];
    }
    value = 0.5 * (value + sum);
",
    "    let dx = x as f32 - width as f32 / 2.0;
    let dy = y as f32 - height as f32 / $f;
    let distance = (dx * dx + dy * dy).sqrt();
    value *= (-distance * t).exp();
",
    "    if value > $f {
        value = value.ln() + $f;
    } else if state % $n == 0 {
        value = -value;
    }
",
    "    let (mut re, mut im, mut steps) = (value, t, 0);
    while steps < $n && re * re + im * im < 4.0 {
        (re, im) = (re * re - im * im + value, 2.0 * re * im + t);
        steps += 1;
    }
    value += steps as f32;
",
    "    let energy: f32 = weights.iter().take($n).map(|w| w * w).sum();
    value /= energy + $f;
",
    "    value += match state % 4 {
        0 => value.sin(),
        1 | 2 => t * $f,
        _ => 0.0,
    };
",
    "    let colour = [value, value * $f, 1.0 - value];
    value = 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];
",
    "    let position = value.abs() * $f;
    let bin = (position as usize).min(weights.len() - 2);
    let fraction = position - position.floor();
    value = weights[bin] + fraction * (weights[bin + 1] - weights[bin]);
",
];

/// `kernel_{seed}`, which has `lines` lines.
pub fn kernel(seed: u64, lines: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = format!("#[kernel]\nfn kernel_{seed}{HEAD}");
    let mut left = lines - HEAD.lines().count() - TAIL.lines().count();
    while left > 0 {
        let step = STEPS[random.usize(..STEPS.len())];
        if let Some(rest) = left.checked_sub(step.lines().count()) {
            let float = format!("{:.2}", 0.1 + 3.0 * random.f32());
            text += &step
                .replace("$f", &float)
                .replace("$n", &random.u8(2..20).to_string());
            left = rest;
        }
    }
    text + TAIL
}

/// The same kernel, with variables that come from a generic function.
pub fn with_hidden_types(kernel: &str) -> String {
    kernel.replacen(HEAD, &format!("{HEAD}{HIDING}"), 1)
}
