//! Iterator chains beside the loops that one would write in their place. Each work item reduces one
//! row of two matrices.

use typecl::prelude::*;

use crate::Result;
use crate::measure::race;
use crate::report::{Report, Row};

pub const NAME: &str = "chains";
const ROW: usize = 256;

type Launch =
    fn(&Device, usize, usize, &Buffer<f32>, &Buffer<f32>, &mut Buffer<f32>) -> typecl::Result<()>;

/// Two kernels for each pair of bodies, in which `a` and `b` are rows of `n` elements.
macro_rules! pairs {
    (|$a:ident, $b:ident, $n:ident| $($name:ident: $chain:expr, $looped:expr;)*) => {
        const PAIRS: &[(&str, [Launch; 2])] = &[$((
            stringify!($name),
            [pairs!(@kernel $a $b $n $chain), pairs!(@kernel $a $b $n $looped)],
        )),*];
    };
    (@kernel $a:ident $b:ident $n:ident $body:expr) => {{
        #[kernel]
        #[allow(unused_variables, clippy::needless_range_loop)]
        fn reduce(id: Id<1>, $n: usize, $a: &[f32], $b: &[f32], out: &mut [f32]) {
            let start = id.x() * $n;
            let ($a, $b) = (&$a[start..start + $n], &$b[start..start + $n]);
            out[id.x()] = $body;
        }
        reduce::launch
    }};
}

pairs! {
    |a, b, n|
    zip_sum: a.iter().zip(b).map(|(x, y)| x * y).sum(), {
        let mut sum = 0.0;
        for i in 0..n {
            sum += a[i] * b[i];
        }
        sum
    };
    filter_count: a.iter().filter(|&&x| x > 0.5).count() as f32, {
        let mut count = 0usize;
        for i in 0..n {
            if a[i] > 0.5 {
                count += 1;
            }
        }
        count as f32
    };
    rev_fold: a.iter().rev().fold(0.0, |sum, x| sum * 0.5 + x), {
        let mut sum = 0.0;
        for i in 0..n {
            sum = sum * 0.5 + a[n - 1 - i];
        }
        sum
    };
    windows: a.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum(), {
        let mut sum = 0.0;
        for i in 1..n {
            sum += (a[i] - a[i - 1]).abs();
        }
        sum
    };
    chunks_exact: a.chunks_exact(4).map(|it| it[0] * it[1] + it[2] * it[3]).sum(), {
        let mut sum = 0.0;
        for i in 0..n / 4 {
            sum += a[4 * i] * a[4 * i + 1] + a[4 * i + 2] * a[4 * i + 3];
        }
        sum
    };
    skip_step_by: a.iter().enumerate().skip(1).step_by(2).map(|(i, x)| i as f32 * x).sum(), {
        let mut sum = 0.0;
        for half in 0..n / 2 {
            let i = 2 * half + 1;
            sum += i as f32 * a[i];
        }
        sum
    };
    position: a.iter().position(|&x| x > 0.995).unwrap_or(n) as f32, {
        let mut found = n;
        for i in 0..n {
            if a[i] > 0.995 {
                found = i;
                break;
            }
        }
        found as f32
    };
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    let rows = if device.kind().is_gpu() {
        1 << 18
    } else {
        1 << 12
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut matrix = || device.upload(&Vec::from_iter((0..rows * ROW).map(|_| random.f32())));
    let (a, b) = (&matrix()?, &matrix()?);
    for (name, [chain, looped]) in PAIRS {
        let (mut ours, mut theirs) = (device.zeros(rows)?, device.zeros(rows)?);
        chain(device, rows, ROW, a, b, &mut ours)?;
        looped(device, rows, ROW, a, b, &mut theirs)?;
        if ours.to_vec()? != theirs.to_vec()? {
            return Err(format!("the chain `{name}` and its loop differ").into());
        }
        let times = race(
            device,
            &mut [
                Box::new(|| Ok(chain(device, rows, ROW, a, b, &mut ours)?)),
                Box::new(|| Ok(looped(device, rows, ROW, a, b, &mut theirs)?)),
            ],
        )?;
        report.add(Row {
            name: NAME,
            size: &format!("{rows}×{ROW}"),
            peer: &format!("{name} as a loop"),
            ours: times[0],
            theirs: times[1],
            note: String::new(),
        });
    }
    Ok(())
}
