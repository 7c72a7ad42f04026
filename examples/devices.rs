//! Lists this machine's OpenCL devices and what each supports: `cargo run --example devices`.

use std::io::{ErrorKind, Write};

use anyhow::Result;
use typecl::Device;
use typecl::ocl::enums::{DeviceInfo, MemObjectType};

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes >> 10),
        0x10_0000..0x4000_0000 => format!("{} MiB", bytes >> 20),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
    }
}

/// A heading and a text for each line about `device`.
fn describe(device: &Device) -> Result<Vec<(&'static str, String)>> {
    let (limits, ask) = (device.limits(), |name| device.to_ocl().info(name));
    let [all, buffer] = [limits.memory_bytes, limits.allocation_bytes].map(size);
    let [local, private] = [limits.local_bytes, limits.private_bytes].map(|it| size(it as u64));
    let (kind, units) = (device.kind(), limits.compute_units);
    let (items, extents) = (limits.group_size, limits.group_extents);
    let mut lines = vec![
        ("kind", format!("{kind:?}, {units} compute units")),
        ("driver", ask(DeviceInfo::DriverVersion)?.to_string()),
        ("memory", format!("{all}, at most {buffer} in one buffer")),
        ("work group", format!("{items} items within {extents:?}")),
        ("local memory", local),
        ("private memory", private),
    ];
    if let Some(images) = &limits.images {
        let (plane, volume, layers) = (images.plane, images.volume, images.layers);
        let formats = device.image_formats(MemObjectType::Image2d)?;
        let largest = format!("up to {plane:?}, {volume:?} and {layers} layers");
        lines.push(("images", largest));
        for formats in formats.chunk_by(|a, b| a.order == b.order) {
            let names = Vec::from_iter(formats.iter().map(ToString::to_string));
            lines.push(("2-D formats", names.join(" ")));
        }
    } else {
        lines.push(("images", "none".into()));
    }
    let lacks = device.lacks();
    lines.extend(lacks.iter().map(|it| ("kernels", format!("it {it}"))));
    if lacks.is_empty() {
        lines.push(("kernels", "all that typecl translates".into()));
    }
    Ok(lines)
}

fn list(out: &mut impl Write) -> Result<()> {
    // A wrong `TYPECL_DEVICE` is one reason to want the list.
    let (devices, best) = (Device::all()?, Device::best());
    for device in &devices {
        let is_best = best.as_ref() == Ok(device);
        let mark = if is_best { ", the default" } else { "" };
        writeln!(out, "{}: {device}{mark}", device.index())?;
        match describe(device) {
            Ok(lines) => (lines.iter()).try_for_each(|(a, b)| writeln!(out, "   {a:<15}{b}"))?,
            Err(error) => writeln!(out, "   cannot be opened: {error}")?,
        }
    }
    Ok(best.map(drop)?)
}

fn main() -> Result<()> {
    let is_closed = |error: &std::io::Error| error.kind() == ErrorKind::BrokenPipe;
    match list(&mut std::io::stdout()) {
        Err(error) if error.downcast_ref().is_some_and(is_closed) => Ok(()),
        result => result,
    }
}

#[test]
fn every_device_is_listed_and_one_is_the_default() -> Result<()> {
    let (device, mut out) = (typecl_tests::device(), Vec::new());
    list(&mut out)?;
    let text = String::from_utf8(out)?;
    let headings = Vec::from_iter(text.lines().filter(|it| !it.starts_with(' ')));
    assert_eq!(headings.len(), Device::all()?.len());
    let default = format!("{}: {device}, the default", device.index());
    assert_eq!(headings[device.index()], default);
    assert_eq!(text.matches("the default").count(), 1);
    assert!(text.contains("Rgba<Unorm8>"), "{text}");
    Ok(())
}
