//! The prices of European calls and puts.

use typecl::prelude::*;

use super::lines;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

/// The normal distribution's integral, by the polynomial of Abramowitz and Stegun.
#[device]
fn normal(x: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * x.abs());
    let series =
        k * (0.31938154 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212559 + k * 1.3302745))));
    let tail = 0.3989423 * (-0.5 * x * x).exp() * series;
    if x > 0.0 { 1.0 - tail } else { tail }
}

#[kernel]
fn black_scholes(
    id: Id<1>,
    rate: f32,
    volatility: f32,
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    prices: &mut [[f32; 2]],
) {
    let (spot, strike, time) = (spots[id.x()], strikes[id.x()], years[id.x()]);
    let spread = volatility * time.sqrt();
    let d1 = ((spot / strike).ln() + (rate + 0.5 * volatility * volatility) * time) / spread;
    let (n1, n2) = (normal(d1), normal(d1 - spread));
    let discounted = strike * (-rate * time).exp();
    let call = spot * n1 - discounted * n2;
    let put = discounted * (1.0 - n2) - spot * (1.0 - n1);
    prices[id.x()] = [call, put];
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "black_scholes",
    on_gpu: lines([4096, 1_000_003, 1 << 26, 67_108_859]),
    on_cpu: lines([4096, 100_003, 1 << 20, 1_048_573]),
    source: "
float normal(float x)
{
    const float k = 1.0f / (1.0f + 0.2316419f * fabs(x));
    const float series = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * (-1.8212559f + k * 1.3302745f))));
    const float tail = 0.3989423f * exp(-0.5f * x * x) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

__kernel void black_scholes(__global float2 *restrict prices, __global const float *restrict spots,
                            __global const float *restrict strikes, __global const float *restrict years,
                            float rate, float volatility, uint n)
{
    const uint i = get_global_id(0);
    if (i >= n) return;
    const float spot = spots[i], strike = strikes[i], time = years[i];
    const float spread = volatility * sqrt(time);
    const float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    const float n1 = normal(d1), n2 = normal(d1 - spread);
    const float discounted = strike * exp(-rate * time);
    prices[i] = (float2)(spot * n1 - discounted * n2, discounted * (1.0f - n2) - spot * (1.0f - n1));
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, ..]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (rate, volatility) = (0.02f32, 0.3f32);
    let between = |low: f32, high: f32| {
        Data::random(device, [n], |random, _| low + (high - low) * random.f32())
    };
    let (spots, strikes, years) = (
        between(5.0, 30.0)?,
        between(1.0, 100.0)?,
        between(0.25, 10.0)?,
    );
    bench.compare(Case {
        grid: [n],
        work: Work::Bytes(20 * n),
        output: Data::zeros(device, [n])?,
        launch: &|out| {
            black_scholes::launch(
                device,
                [n],
                rate,
                volatility,
                &spots.buffer,
                &strikes.buffer,
                &years.buffer,
                out,
            )
        },
        on_host: &|grid, out| {
            black_scholes::on_host(
                grid,
                rate,
                volatility,
                spots.slice(),
                strikes.slice(),
                years.slice(),
                out.as_mut_slice(),
            )
        },
        arguments: &[&spots, &strikes, &years, &rate, &volatility, &(n as u32)],
        tolerance: 1e-4,
        writes: None,
    })
}
