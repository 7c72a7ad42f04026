//! The plain suite's kernels. Each takes the buffers and then the numbers of its twin in C.
//! They run without bounds checks, which is CubeCL's faster way.

use cubecl::prelude::*;

#[cube(launch_unchecked)]
pub fn saxpy(y: &mut Array<f32>, x: &Array<f32>, a: f32, n: usize) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        y[i] += a * x[i];
    }
}

#[cube(launch_unchecked)]
pub fn grey(out: &mut Array<u8>, rgb: &Array<u8>, n: usize) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        let sum = 77 * rgb[3 * i] as u32 + 150 * rgb[3 * i + 1] as u32 + 29 * rgb[3 * i + 2] as u32;
        out[i] = (sum >> 8) as u8;
    }
}

#[cube]
fn pixel(src: &Array<u8>, width: i32, x: i32, y: i32) -> i32 {
    src[(y * width + x) as usize] as i32
}

#[cube(launch_unchecked)]
pub fn sobel(dst: &mut Array<u8>, src: &Array<u8>, width: i32, height: i32) {
    let x = ABSOLUTE_POS_X as i32;
    let y = ABSOLUTE_POS_Y as i32;
    if x < width && y < height {
        let left = max(x - 1, 0);
        let right = min(x + 1, width - 1);
        let up = max(y - 1, 0);
        let down = min(y + 1, height - 1);
        let falling = pixel(src, width, right, down) - pixel(src, width, left, up);
        let rising = pixel(src, width, right, up) - pixel(src, width, left, down);
        let gx = falling + rising + 2 * (pixel(src, width, right, y) - pixel(src, width, left, y));
        let gy = falling - rising + 2 * (pixel(src, width, x, down) - pixel(src, width, x, up));
        let strength = f32::sqrt((gx * gx + gy * gy) as f32);
        dst[(y * width + x) as usize] = min(strength as u32, 255) as u8;
    }
}

#[cube(launch_unchecked)]
pub fn convolution(
    dst: &mut Array<f32>,
    src: &Array<f32>,
    weights: &Array<f32>,
    width: i32,
    height: i32,
) {
    let x = ABSOLUTE_POS_X as i32;
    let y = ABSOLUTE_POS_Y as i32;
    if x < width && y < height {
        let mut sum = 0.0f32;
        #[unroll]
        for j in 0..5i32 {
            #[unroll]
            for i in 0..5i32 {
                let at = clamp(y + j - 2, 0, height - 1) * width + clamp(x + i - 2, 0, width - 1);
                sum += weights[(j * 5 + i) as usize] * src[at as usize];
            }
        }
        dst[(y * width + x) as usize] = sum;
    }
}

#[cube(launch_unchecked)]
pub fn jacobi(next: &mut Array<f32>, old: &Array<f32>, width: usize, height: usize) {
    let x = ABSOLUTE_POS_X as usize;
    let y = ABSOLUTE_POS_Y as usize;
    let i = y * width + x;
    if x > 0 && y > 0 && x < width - 1 && y < height - 1 {
        next[i] = 0.25 * (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]);
    } else if x < width && y < height {
        next[i] = old[i];
    }
}

#[cube(launch_unchecked)]
pub fn stencil3d(
    next: &mut Array<f32>,
    old: &Array<f32>,
    rate: f32,
    nx: usize,
    ny: usize,
    nz: usize,
) {
    let x = ABSOLUTE_POS_X as usize;
    let y = ABSOLUTE_POS_Y as usize;
    let z = ABSOLUTE_POS_Z as usize;
    if x > 0 && y > 0 && z > 0 && x < nx - 1 && y < ny - 1 && z < nz - 1 {
        let i = (z * ny + y) * nx + x;
        let around = old[i - 1]
            + old[i + 1]
            + old[i - nx]
            + old[i + nx]
            + old[i - nx * ny]
            + old[i + nx * ny];
        next[i] = old[i] + rate * (around - 6.0 * old[i]);
    }
}

#[cube(launch_unchecked)]
pub fn transpose(dst: &mut Array<f32>, src: &Array<f32>, width: usize, height: usize) {
    let x = ABSOLUTE_POS_X as usize;
    let y = ABSOLUTE_POS_Y as usize;
    if x < width && y < height {
        dst[x * height + y] = src[y * width + x];
    }
}

#[cube(launch_unchecked)]
pub fn matmul(c: &mut Array<f32>, a: &Array<f32>, b: &Array<f32>, n: usize, m: usize, k: usize) {
    let column = ABSOLUTE_POS_X as usize;
    let row = ABSOLUTE_POS_Y as usize;
    if column < n && row < m {
        let mut sum = 0.0f32;
        for i in 0..k {
            sum = fma(a[row * k + i], b[i * n + column], sum);
        }
        c[row * n + column] = sum;
    }
}

#[cube(launch_unchecked)]
pub fn matvec(
    out: &mut Array<f32>,
    matrix: &Array<f32>,
    vector: &Array<f32>,
    columns: usize,
    rows: usize,
) {
    let row = ABSOLUTE_POS_X as usize;
    if row < rows {
        let mut sum = 0.0f32;
        for i in 0..columns {
            sum += matrix[row * columns + i] * vector[i];
        }
        out[row] = sum;
    }
}

#[cube(launch_unchecked)]
pub fn nbody(
    accelerations: &mut Array<f32>,
    bodies: &Array<Vector<f32, Const<4>>>,
    softening: f32,
    n: usize,
) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        let own = bodies[i];
        let mut ax = 0.0f32;
        let mut ay = 0.0f32;
        let mut az = 0.0f32;
        for j in 0..n {
            let other = bodies[j];
            let dx = other[0] - own[0];
            let dy = other[1] - own[1];
            let dz = other[2] - own[2];
            let square = dx * dx + dy * dy + dz * dz + softening;
            let pull = other[3] / (square * f32::sqrt(square));
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        accelerations[3 * i] = ax;
        accelerations[3 * i + 1] = ay;
        accelerations[3 * i + 2] = az;
    }
}

#[cube]
fn normal(x: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * f32::abs(x));
    let series =
        k * (0.31938154 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212559 + k * 1.3302745))));
    let tail = 0.3989423 * f32::exp(-0.5 * x * x) * series;
    select(x > 0.0, 1.0 - tail, tail)
}

#[cube(launch_unchecked)]
pub fn black_scholes(
    prices: &mut Array<f32>,
    spots: &Array<f32>,
    strikes: &Array<f32>,
    years: &Array<f32>,
    rate: f32,
    volatility: f32,
    n: usize,
) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        let spot = spots[i];
        let strike = strikes[i];
        let time = years[i];
        let spread = volatility * f32::sqrt(time);
        let d1 = (f32::ln(spot / strike) + (rate + 0.5 * volatility * volatility) * time) / spread;
        let n1 = normal(d1);
        let n2 = normal(d1 - spread);
        let discounted = strike * f32::exp(-rate * time);
        prices[2 * i] = spot * n1 - discounted * n2;
        prices[2 * i + 1] = discounted * (1.0 - n2) - spot * (1.0 - n1);
    }
}

#[cube(launch_unchecked)]
pub fn mandelbrot(out: &mut Array<u32>, limit: u32, width: u32, height: u32) {
    if ABSOLUTE_POS_X < width && ABSOLUTE_POS_Y < height {
        let re = ABSOLUTE_POS_X as f32 / width as f32 * 3.0 - 2.0;
        let im = ABSOLUTE_POS_Y as f32 / height as f32 * 2.5 - 1.25;
        let mut x = 0.0f32;
        let mut y = 0.0f32;
        let mut steps = 0u32;
        while steps < limit && x * x + y * y <= 4.0 {
            let next = x * x - y * y + re;
            y = 2.0 * x * y + im;
            x = next;
            steps += 1;
        }
        out[(ABSOLUTE_POS_Y * width + ABSOLUTE_POS_X) as usize] = steps;
    }
}

#[cube(launch_unchecked)]
pub fn kmeans(
    labels: &mut Array<u32>,
    points: &Array<f32>,
    centroids: &Array<f32>,
    n: usize,
    dimensions: usize,
    k: usize,
) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        let mut nearest = 0u32;
        let mut least = 3.0e38f32;
        for centroid in 0..k {
            let mut distance = 0.0f32;
            for d in 0..dimensions {
                let gap = points[i * dimensions + d] - centroids[centroid * dimensions + d];
                distance += gap * gap;
            }
            if distance < least {
                nearest = centroid as u32;
                least = distance;
            }
        }
        labels[i] = nearest;
    }
}

#[cube(launch_unchecked)]
pub fn spmv(
    y: &mut Array<f32>,
    starts: &Array<u32>,
    columns: &Array<u32>,
    values: &Array<f32>,
    x: &Array<f32>,
    rows: usize,
) {
    let row = ABSOLUTE_POS_X as usize;
    if row < rows {
        let mut sum = 0.0f32;
        for i in starts[row] as usize..starts[row + 1] as usize {
            sum += values[i] * x[columns[i] as usize];
        }
        y[row] = sum;
    }
}

#[cube(launch_unchecked)]
pub fn fir(out: &mut Array<f32>, signal: &Array<f32>, taps: &Array<f32>, count: usize, n: usize) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        let mut sum = 0.0f32;
        for k in 0..count {
            sum += taps[k] * signal[i + k];
        }
        out[i] = sum;
    }
}

#[cube(launch_unchecked)]
pub fn life(next: &mut Array<u8>, old: &Array<u8>, width: usize, height: usize) {
    let x = ABSOLUTE_POS_X as usize;
    let y = ABSOLUTE_POS_Y as usize;
    if x < width && y < height {
        let mut alive = 0u32;
        #[unroll]
        for dy in 0..3usize {
            #[unroll]
            for dx in 0..3usize {
                alive += old[(y + height + dy - 1) % height * width + (x + width + dx - 1) % width]
                    as u32;
            }
        }
        next[y * width + x] = u8::cast_from(alive == 3 || (alive == 4 && old[y * width + x] == 1));
    }
}

#[cube(launch_unchecked)]
pub fn resize(
    dst: &mut Array<f32>,
    src: &Array<f32>,
    scale: f32,
    width: usize,
    height: usize,
    columns: usize,
    rows: usize,
) {
    let x = ABSOLUTE_POS_X as usize;
    let y = ABSOLUTE_POS_Y as usize;
    if x < columns && y < rows {
        let u = x as f32 * scale;
        let v = y as f32 * scale;
        let left = min(u as usize, width - 1);
        let top = min(v as usize, height - 1);
        let right = min(left + 1, width - 1);
        let bottom = min(top + 1, height - 1);
        let s = u - left as f32;
        let t = v - top as f32;
        let upper = src[top * width + left] * (1.0 - s) + src[top * width + right] * s;
        let lower = src[bottom * width + left] * (1.0 - s) + src[bottom * width + right] * s;
        dst[y * columns + x] = upper * (1.0 - t) + lower * t;
    }
}

#[cube(launch_unchecked)]
pub fn particles(all: &mut Array<f32>, dt: f32, n: usize) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        all[6 * i + 5] -= 9.81 * dt;
        #[unroll]
        for axis in 0..3usize {
            let at = 6 * i + axis;
            let place = all[at] + all[at + 3] * dt;
            all[at] = place;
            if place < 0.0 || place > 1.0 {
                all[at] = clamp(place, 0.0, 1.0);
                all[at + 3] *= -0.9;
            }
        }
    }
}

#[cube(launch_unchecked)]
pub fn pool(dst: &mut Array<f32>, src: &Array<f32>, nx: usize, ny: usize, nz: usize) {
    let x = ABSOLUTE_POS_X as usize;
    let y = ABSOLUTE_POS_Y as usize;
    let z = ABSOLUTE_POS_Z as usize;
    if x < nx && y < ny && z < nz {
        let mut greatest = f32::new(-3.0e38);
        #[unroll]
        for dy in 0..2usize {
            #[unroll]
            for dx in 0..2usize {
                greatest = max(
                    greatest,
                    src[(z * 2 * ny + 2 * y + dy) * 2 * nx + 2 * x + dx],
                );
            }
        }
        dst[(z * ny + y) * nx + x] = greatest;
    }
}

#[cube(launch_unchecked)]
pub fn lookup(
    places: &mut Array<u32>,
    table: &Array<u32>,
    keys: &Array<u32>,
    entries: usize,
    n: usize,
) {
    let i = ABSOLUTE_POS_X as usize;
    if i < n {
        let key = keys[i];
        let mut low = 0usize;
        let mut high = entries;
        while low < high {
            let middle = (low + high) / 2;
            if table[middle] < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        places[i] = low as u32;
    }
}
