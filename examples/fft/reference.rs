//! Compares transforms with those of `rustfft` in `f64`.

use rustfft::FftPlanner;
use rustfft::num_complex::Complex64;

use super::fft::Complex;

fn widen(points: &[Complex]) -> Vec<Complex64> {
    Vec::from_iter(
        points
            .iter()
            .map(|it| Complex64::new(it.re.into(), it.im.into())),
    )
}

/// The root of the mean square of the errors in `output`, over that of the right results.
pub fn error(extents: &[usize], input: &[Complex], output: &[Complex]) -> f64 {
    let (mut points, mut stride) = (widen(input), 1);
    for &len in extents {
        let fft = FftPlanner::new().plan_fft_forward(len);
        for block in points.chunks_mut(len * stride) {
            for first in 0..stride {
                let mut line = Vec::from_iter(block[first..].iter().step_by(stride).copied());
                fft.process(&mut line);
                (0..len).for_each(|at| block[first + at * stride] = line[at]);
            }
        }
        stride *= len;
    }
    let errors = points
        .iter()
        .zip(widen(output))
        .map(|(a, b)| (a - b).norm_sqr());
    (errors.sum::<f64>() / points.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt()
}
