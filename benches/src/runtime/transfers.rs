//! Transfers, mapping and allocation, against plain ocl and CubeCL.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::Duration;

use typecl::{Device, ocl};

use crate::Result;
use crate::cubecl::{self, Peer};
use crate::measure::{Contender, Pace, race_at};
use crate::opencl::allocate;
use crate::report::{Report, Row};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const SLICES: &[&str] = &["upload", "download"];
const CUBECL_SIZES: [usize; 3] = [4 * KIB, 4 * MIB, 64 * MIB];
const TURN: Duration = Duration::from_millis(4);

/// Gives the contenders, of which the first is ours, their turns and a row.
type Race<'a> = dyn FnMut(&str, [Contender<'_>; 2]) -> Result + 'a;
type Bench = fn(&Device, &[u8], &mut Race<'_>) -> Result;

pub fn run(device: &Device, report: &mut Report) -> Result {
    let largest = if device.kind().is_gpu() { 1024 } else { 64 } * MIB;
    let powers = [6, 12, 14].into_iter().chain(16..=26).chain([28, 30]);
    let all = Vec::from_iter(powers.map(|power| 1 << power));
    let benches: [(&[&str], &[usize], Bench); 5] = [
        (SLICES, &all, slices),
        (&["pinned-up", "pinned-down"], &[16 * MIB, largest], pinned),
        (&["to-vec"], &[4 * KIB, 4 * MIB, 64 * MIB], new_vec),
        (&["map"], &[4 * KIB, 64 * MIB], map),
        (&["allocate"], &[4 * KIB, 64 * MIB], allocation),
    ];
    let (mut data, mut cubecl) = (Vec::new(), None);
    for (names, sizes, bench) in benches {
        if !names.iter().any(|name| report.wants(name)) {
            continue;
        }
        let (known, mut random) = (data.len(), fastrand::Rng::with_seed(1));
        data.resize(largest, 0);
        random.fill(&mut data[known..]);
        for &bytes in sizes.iter().filter(|&&bytes| bytes <= largest) {
            let mut cubecl_times = Vec::new();
            if names == SLICES && CUBECL_SIZES.contains(&bytes) {
                cubecl = cubecl.take().map_or_else(Peer::start, |it| Ok(Some(it)))?;
                let times = cubecl.as_mut().map(|peer| peer.transfers(bytes));
                cubecl_times.extend(SLICES.iter().zip(times.transpose()?.into_iter().flatten()));
            }
            bench(device, &data[..bytes], &mut |name, mut contenders| {
                if report.wants(name) {
                    let rounds = if bytes > 64 * MIB { 5 } else { 11 };
                    let times = race_at(Pace { rounds, turn: TURN }, device, &mut contenders)?;
                    add_row(report, name, bytes, "ocl", [times[0], times[1]]);
                    if let Some(&(_, theirs)) = cubecl_times.iter().find(|it| *it.0 == name) {
                        add_row(report, name, bytes, cubecl::NAME, [times[0], theirs]);
                    }
                }
                Ok(())
            })?;
        }
    }
    Ok(())
}

pub fn add_row(report: &mut Report, name: &str, bytes: usize, peer: &str, times: [Duration; 2]) {
    let [ours, theirs] = times.map(|time| bytes as f64 / time.as_secs_f64() / 1e9);
    report.add(Row {
        name,
        size: &match bytes {
            ..KIB => format!("{bytes} B"),
            KIB..MIB => format!("{} KiB", bytes / KIB),
            _ => format!("{} MiB", bytes / MIB),
        },
        peer,
        ours: times[0],
        theirs: times[1],
        note: format!("{ours:.1} and {theirs:.1} GB/s"),
    });
}

fn check(is_right: bool) -> Result {
    Ok(is_right
        .then_some(())
        .ok_or("a transfer changed its data")?)
}

/// Each upload is waited for, so that neither side gains from queueing several.
fn slices(device: &Device, data: &[u8], race: &mut Race<'_>) -> Result {
    let (mut ours, theirs) = (device.upload(data)?, allocate(device, data.len())?);
    let mut out = vec![0; data.len()];
    ours.read(&mut out)?;
    check(out == data)?;
    race(
        "upload",
        [
            Box::new(|| Ok(ours.write(data).and_then(|()| device.finish())?)),
            Box::new(|| Ok(theirs.write(data).enq().map(|()| device.finish())??)),
        ],
    )?;
    let out = RefCell::new(out);
    race(
        "download",
        [
            Box::new(|| Ok(ours.read(&mut out.borrow_mut())?)),
            Box::new(|| Ok(theirs.read(&mut *out.borrow_mut()).enq()?)),
        ],
    )?;
    check(*out.borrow() == data)
}

/// A download into new memory.
fn new_vec(device: &Device, data: &[u8], race: &mut Race<'_>) -> Result {
    let (ours, theirs) = (device.upload(data)?, crate::opencl::upload(device, data)?);
    check(ours.to_vec()? == data)?;
    race(
        "to-vec",
        [
            Box::new(|| Ok(ours.to_vec().map(drop)?)),
            Box::new(|| Ok(theirs.read(&mut vec![0; data.len()]).enq()?)),
        ],
    )
}

/// The peer is the link itself: one bare transfer of the driver's pinned memory.
#[allow(unsafe_code)]
fn pinned(device: &Device, data: &[u8], race: &mut Race<'_>) -> Result {
    let (mut host, mut back) = (device.pinned(data.len())?, device.pinned(data.len())?);
    let (mut ours, theirs) = (device.zeros(data.len())?, allocate(device, data.len())?);
    host.write(data)?;
    ours.write_pinned(&host)?;
    ours.read_pinned(&mut back)?;
    check(back.as_slice()? == data)?;

    let their_host = ocl::Buffer::<u8>::builder()
        .queue(device.ocl_queue()?.clone())
        .flags(ocl::flags::MEM_ALLOC_HOST_PTR)
        .len(data.len())
        .build()?;
    // SAFETY: this is the buffer's only mapping, and no command uses the buffer.
    let mut mapped = unsafe { their_host.map().read().write().enq() }?;
    mapped.copy_from_slice(data);
    race(
        "pinned-up",
        [
            Box::new(|| Ok(ours.write_pinned(&host).and_then(|()| device.finish())?)),
            Box::new(|| {
                Ok(theirs
                    .write(&mapped[..])
                    .enq()
                    .map(|()| device.finish())??)
            }),
        ],
    )?;
    race(
        "pinned-down",
        [
            Box::new(|| Ok(ours.read_pinned(&mut back).and_then(|()| device.finish())?)),
            Box::new(|| Ok(theirs.read(&mut mapped[..]).enq()?)),
        ],
    )
}

/// Each side looks at one element.
#[allow(unsafe_code)]
fn map(device: &Device, data: &[u8], race: &mut Race<'_>) -> Result {
    let (ours, theirs) = (device.upload(data)?, crate::opencl::upload(device, data)?);
    check(ours.map(|all| all == data)?)?;
    let their_map = || {
        // SAFETY: the buffer is only read.
        let mut mapped = unsafe { theirs.map().read().enq() }?;
        black_box(mapped[0]);
        Ok(mapped.unmap().enq()?)
    };
    let our_map = || Ok(ours.map(|all| _ = black_box(all[0]))?);
    race("map", [Box::new(our_map), Box::new(their_map)])
}

/// A buffer of zeros is made and dropped.
fn allocation(device: &Device, data: &[u8], race: &mut Race<'_>) -> Result {
    let (len, queue) = (data.len() / 4, device.ocl_queue()?);
    let theirs = || {
        let builder = ocl::Buffer::builder().queue(queue.clone()).len(len);
        Ok(builder.fill_val(0u32).build().map(drop)?)
    };
    let ours = || Ok(device.zeros::<u32, 1>(len).map(drop)?);
    race("allocate", [Box::new(ours), Box::new(theirs)])
}
