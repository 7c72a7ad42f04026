//! `typecl::algorithms`.

use typecl::algorithms::{self, Sum};

use super::peers::{Case, Peers, download, expect};
use crate::Result;
use crate::measure::random_bytes;
use crate::opencl::{allocate, copy, upload};

const BOOST: &str = "Boost.Compute";

/// Small whole numbers around 0 have the same sums in any order.
fn whole_floats(len: usize) -> Vec<f32> {
    let whole = |byte: u8| f32::from(byte % 16) - f32::from(byte / 16);
    random_bytes(len).into_iter().map(whole).collect()
}

/// Both bring the sum to the host.
pub fn sum(peers: &mut Peers<'_>, len: usize) -> Result {
    let (device, libraries, values) = (peers.device, peers.libraries, whole_floats(len));
    let (ours, theirs) = (device.upload(&values)?, upload(device, &values)?);
    let expected: f32 = values.iter().sum();
    for (who, sum) in [
        ("typecl", algorithms::sum(device, &ours)?),
        (BOOST, libraries.sum(&theirs)?),
    ] {
        expect(sum == expected, who, "sum")?;
    }
    let case = Case {
        name: "sum",
        size: len.to_string(),
        pytorch: None,
        work: (4 * len, "GB/s"),
    };
    peers.race(
        case,
        Box::new(|| Ok(algorithms::sum(device, &ours).map(drop)?)),
        vec![
            (BOOST, Box::new(|| libraries.sum(&theirs).map(drop))),
            ("a copy", copy(device, 4 * len)?),
        ],
    )
}

pub fn scan(peers: &mut Peers<'_>, len: usize) -> Result {
    let (device, libraries, values) = (peers.device, peers.libraries, whole_floats(len));
    let (ours, mut our_sums) = (device.upload(&values)?, device.zeros(len)?);
    let (theirs, their_sums) = (upload(device, &values)?, allocate(device, len)?);
    algorithms::inclusive_scan(device, &ours, Sum, &mut our_sums)?;
    libraries.scan(&theirs, &their_sums)?;
    for (who, sums) in [
        ("typecl", our_sums.to_vec()?),
        (BOOST, download(&their_sums)?),
    ] {
        let mut total = 0.0;
        let is_right = values.iter().zip(sums).all(|(&value, sum)| {
            total += value;
            sum == total
        });
        expect(is_right, who, "scan")?;
    }
    let pytorch = Some(("PyTorch", &[len][..]));
    peers.race(
        Case {
            name: "scan",
            size: len.to_string(),
            pytorch,
            work: (8 * len, "GB/s"),
        },
        Box::new(|| {
            Ok(algorithms::inclusive_scan(
                device,
                &ours,
                Sum,
                &mut our_sums,
            )?)
        }),
        vec![(BOOST, Box::new(|| libraries.scan(&theirs, &their_sums)))],
    )
}

/// Each run first copies the unsorted keys.
pub fn sort(peers: &mut Peers<'_>, len: usize) -> Result {
    let (device, libraries, mut rng) = (peers.device, peers.libraries, fastrand::Rng::with_seed(1));
    let mut keys = Vec::from_iter((0..len).map(|_| rng.u32(..)));
    let (ours, mut our_sorted) = (device.upload(&keys)?, device.zeros::<u32, 1>(len)?);
    let (theirs, their_sorted) = (upload(device, &keys)?, allocate(device, len)?);
    let run_ours = |sorted: &mut typecl::Buffer<u32>| -> Result {
        sorted.copy_at(0, &ours, ..)?;
        Ok(algorithms::sort(device, sorted)?)
    };
    let run_theirs = || {
        theirs.copy(&their_sorted, None, None).enq()?;
        libraries.sort(&their_sorted)
    };
    run_ours(&mut our_sorted)?;
    run_theirs()?;
    keys.sort_unstable();
    expect(our_sorted.to_vec()? == keys, "typecl", "sort")?;
    expect(download(&their_sorted)? == keys, BOOST, "sort")?;
    let pytorch = Some(("PyTorch", &[len][..]));
    peers.race(
        Case {
            name: "sort",
            size: len.to_string(),
            pytorch,
            work: (len, "G keys/s"),
        },
        Box::new(|| run_ours(&mut our_sorted)),
        vec![(BOOST, Box::new(run_theirs))],
    )
}
