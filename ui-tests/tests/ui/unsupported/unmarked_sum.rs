use typecl::prelude::*;

#[derive(DeviceType)]
struct Total(u32);

impl std::iter::Sum<u32> for Total {
    fn sum<I: Iterator<Item = u32>>(items: I) -> Self {
        Self(items.sum())
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [Total]) {
    out[id.x()] = (0..4u32).sum();
}

fn main() {}
