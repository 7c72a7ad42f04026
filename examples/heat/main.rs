//! Heat spreads in a plate that is split over devices: `cargo run --release --example heat`.
//!
//! With PoCL, `POCL_DEVICES="pthread pthread"` gives two devices, or `"cpu cpu"` from version 4.

mod plate;
mod strip;

use anyhow::Result;
use clap::Parser;
use typecl::Device;

use self::plate::{Plate, default_devices};
use self::strip::Edge;

/// Solves the heat equation over several OpenCL devices.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    plate: Plate,
    /// A device, by index or name; repeat it for more [default: the best and all like it]
    #[arg(long)]
    device: Vec<String>,
}

fn solve(plate: &Plate, devices: &[Device]) -> Result<Vec<f32>> {
    let strips = (0..).zip(devices);
    let strips = strips.map(|(index, device)| plate.strip(device, [index, devices.len()]));
    let mut strips = strips.collect::<Result<Vec<_>>>()?;
    plate.solve(&mut strips, true, |strips| {
        for lower in 1..strips.len() {
            let [upper, lower] = strips.get_disjoint_mut([lower - 1, lower])?;
            lower.set_halo(Edge::Top, &upper.rim(Edge::Bottom)?)?;
            upper.set_halo(Edge::Bottom, &lower.rim(Edge::Top)?)?;
        }
        // A single strip has waited for nothing, and progress would run ahead of it.
        Ok(devices.iter().try_for_each(Device::finish)?)
    })?;
    let parts = strips.iter().map(|strip| strip.to_vec());
    Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
}

fn main() -> Result<()> {
    let Options { plate, device } = Options::parse();
    let devices = match device.is_empty() {
        true => default_devices()?,
        false => (device.iter().map(|it| Device::find(it))).collect::<Result<_, _>>()?,
    };
    devices.iter().for_each(|it| println!("device {it:?}"));
    plate.save(&solve(&plate, &devices)?)
}

/// With one GPU alone, all strips are on that.
#[test]
fn any_number_of_strips_on_two_devices_gives_the_bits_of_plain_rust() {
    let mut child = typecl_tests::Child::new(|| {
        let (plate, devices) = (Plate::awkward(), default_devices().unwrap());
        let is_pocl = typecl_tests::device().platform() == "Portable Computing Language";
        let is_one = std::env::var_os("TYPECL_DEVICE").is_some();
        assert!(!is_pocl || is_one || devices.len() >= 2, "{devices:?}");
        for count in [1, 2, 5] {
            let devices = Vec::from_iter(devices.iter().cycle().take(count).cloned());
            assert!(
                solve(&plate, &devices).unwrap() == plate.solve_on_host(),
                "{count}"
            );
        }
        assert!(solve(&plate, &vec![devices[0].clone(); 54]).is_err());
    });
    // PoCL passes over the names that it does not know.
    child.env("POCL_DEVICES", "pthread pthread cpu cpu").run();
}

#[test]
fn a_cosine_decays_as_the_heat_equation_says() -> Result<()> {
    let (side, steps, device) = (32, 50, typecl_tests::device());
    let wave = std::f32::consts::PI / side as f32;
    let mode =
        |[x, y]: [usize; 2]| ((x as f32 + 0.5) * wave).cos() * ((y as f32 + 0.5) * wave).cos();
    let mut strip = strip::Strip::new(&device, [0, 1], [side; 2], mode)?;
    strip.advance(steps)?;
    let decay = (-0.2 * 2.0 * wave * wave * steps as f32).exp();
    for (at, found) in strip.to_vec()?.into_iter().enumerate() {
        assert!((found - decay * mode([at % side, at / side])).abs() < 1e-3);
    }
    Ok(())
}
