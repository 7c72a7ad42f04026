//! The general C of everyday kernels. Overflow checks are stated, so that it is the same in release.

use typecl::prelude::*;

fn snapshot(name: &str, source: typecl::Result<String>) {
    let source = source.unwrap();
    crate::compile(&source, "");
    insta::assert_snapshot!(name, crate::without_lines(&source));
}

#[test]
fn saxpy() {
    #[kernel(overflow_checks = false)]
    fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
        y[id.x()] += a * x[id.x()];
    }
    snapshot("saxpy", saxpy::source());
}

#[test]
fn smooth() {
    #[device]
    fn mean(a: f32, b: f32) -> f32 {
        (a + b) / 2.0
    }
    #[kernel(overflow_checks = true)]
    fn smooth(id: Id<2>, src: &Array<f32, 2>, dst: &mut Array<f32, 2>) {
        let [width, _] = src.shape();
        let right = (id.x() + 1).min(width - 1);
        dst[id] = mean(src[id], src[[right, id.y()]]);
    }
    snapshot("smooth", smooth::source());
}

#[test]
fn escape_time() {
    #[kernel(overflow_checks = false)]
    fn escape_time(id: Id<1>, points: &[[f32; 2]], limit: u32, counts: &mut [u32]) {
        let [re, im] = points[id.x()];
        let (mut x, mut y, mut count) = (0.0, 0.0, 0);
        while count < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
            count += 1;
        }
        counts[id.x()] = count;
    }
    snapshot("escape_time", escape_time::source());
}

#[test]
fn options() {
    #[device]
    fn before(index: usize) -> Option<usize> {
        if index == 0 {
            return None;
        }
        Some(index - 1)
    }
    #[device]
    fn previous(items: &[u32], index: usize) -> Option<u32> {
        let index = before(index)?;
        if index < items.len() {
            Some(items[index])
        } else {
            None
        }
    }
    #[kernel(overflow_checks = false)]
    fn options(id: Id<1>, items: &[u32], out: &mut [u32]) {
        if let Some(item) = previous(items, id.x()) {
            out[id.x()] = item;
        }
    }
    snapshot("options", options::source());
}

#[test]
fn iterator_chain() {
    #[kernel(overflow_checks = false)]
    fn chain(id: Id<1>, x: &[f32], y: &[f32], out: &mut [f32]) {
        let products = x.iter().zip(y).map(|(a, b)| a * b);
        out[id.x()] = products.filter(|&product| product > 0.0).sum();
    }
    snapshot("iterator_chain", chain::source());
}

#[test]
fn small_array() {
    #[kernel(overflow_checks = false)]
    #[allow(clippy::needless_range_loop)]
    fn channel_sums(id: Id<1>, pixels: &[[u8; 3]], out: &mut [[u32; 3]]) {
        let mut sums = [0; 3];
        for pixel in pixels {
            for channel in 0..3 {
                sums[channel] += pixel[channel] as u32;
            }
        }
        out[id.x()] = sums;
    }
    snapshot("small_array", channel_sums::source());
}
