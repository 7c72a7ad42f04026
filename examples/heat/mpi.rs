//! The same plate over MPI, with one device for each rank. It needs an MPI library and libclang:
//!
//! ```sh
//! cargo build --release --features mpi --example heat_mpi
//! mpirun -n 2 target/release/examples/heat_mpi
//! ```

mod plate;
mod strip;

use anyhow::{Context, Result};
use clap::Parser;
use mpi::point_to_point::send_receive_replace_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use self::plate::{Plate, default_devices};
use self::strip::{Edge, Strip};

/// Solves the heat equation over the ranks of an MPI job.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    plate: Plate,
}

/// Even ranks start with the rank below and odd ones with that above, so all pairs swap at once.
fn exchange(world: &SimpleCommunicator, strip: &mut Strip) -> Result<()> {
    let mut neighbours = [
        (Edge::Bottom, world.rank() + 1),
        (Edge::Top, world.rank() - 1),
    ];
    neighbours.rotate_left(world.rank() as usize % 2);
    for (edge, rank) in neighbours {
        // Reading also waits for the steps, which keeps progress true with a single rank.
        let mut rim = strip.rim(edge)?;
        if (0..world.size()).contains(&rank) {
            let neighbour = world.process_at_rank(rank);
            send_receive_replace_into(&mut rim[..], &neighbour, &neighbour);
            strip.set_halo(edge, &rim)?;
        }
    }
    Ok(())
}

/// Rank 0 gets the whole plate, and the others nothing.
fn solve(plate: &Plate, world: &SimpleCommunicator) -> Result<Option<Vec<f32>>> {
    let (rank, devices) = (world.rank(), default_devices()?);
    let rank_on_machine = world.split_shared(rank).rank() as usize;
    let device = &devices[rank_on_machine % devices.len()];
    println!("rank {rank}: device {device:?}");
    let mut strips = [plate.strip(device, [rank, world.size()].map(|it| it as usize))?];
    plate.solve(&mut strips, rank == 0, |it| exchange(world, &mut it[0]))?;

    let mut cells = strips[0].to_vec()?;
    if rank > 0 {
        world.process_at_rank(0).send(&cells[..]);
        return Ok(None);
    }
    for rank in 1..world.size() {
        cells.extend(world.process_at_rank(rank).receive_vec::<f32>().0);
    }
    Ok(Some(cells))
}

/// Runs the job, and then `finish` on rank 0. An error ends all ranks, which would else wait for ever.
fn run(plate: &Plate, finish: impl FnOnce(Vec<f32>) -> Result<()>) -> Result<()> {
    let universe = mpi::initialize().context("MPI is already running")?;
    let world = universe.world();
    if let Err(error) = solve(plate, &world).and_then(|cells| cells.map_or(Ok(()), finish)) {
        eprintln!("rank {}: {error:#}", world.rank());
        world.abort(1);
    }
    Ok(())
}

fn main() -> Result<()> {
    let Options { plate } = Options::parse();
    run(&plate, |cells| plate.save(&cells))
}

/// It starts itself under `mpirun`, on the loopback interface only.
#[test]
fn one_two_and_four_ranks_give_the_bits_of_one_device() -> Result<()> {
    const RESULT: &str = "TYPECL_TEST_RESULT";
    let plate = Plate::awkward();
    let bytes = |cells: Vec<f32>| Vec::from_iter(cells.into_iter().flat_map(f32::to_ne_bytes));
    if let Some(path) = std::env::var_os(RESULT) {
        return run(&plate, |cells| Ok(std::fs::write(path, bytes(cells))?));
    }

    let mut whole = plate.strip(&typecl_tests::device(), [0, 1])?;
    whole.advance(plate.steps)?;
    assert!(whole.to_vec()? == plate.solve_on_host());
    let folder = tempfile::tempdir()?;
    for ranks in ["1", "2", "4"] {
        let result = folder.path().join(ranks);
        // Open MPI takes its options from the environment too, and MPICH ignores them there.
        let output = std::process::Command::new("mpirun")
            .args(["-n", ranks])
            .arg(std::env::current_exe()?)
            .args(["--nocapture", "--test-threads", "1"])
            .env(RESULT, &result)
            .env("MPIEXEC_TIMEOUT", "300")
            .env("OMPI_ALLOW_RUN_AS_ROOT", "1")
            .env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
            .env("OMPI_MCA_rmaps_base_oversubscribe", "1")
            .env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
            .env("OMPI_MCA_btl", "self,tcp")
            .env("OMPI_MCA_btl_tcp_if_include", "lo")
            .env("OMPI_MCA_oob_tcp_if_include", "lo")
            .output()
            .context("cannot start mpirun")?;
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(
            std::fs::read(result)? == bytes(whole.to_vec()?),
            "{ranks} ranks"
        );
    }
    Ok(())
}
