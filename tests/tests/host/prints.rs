use typecl::Result;
use typecl::prelude::*;
use typecl_tests::{Child, Output, device};

use crate::kernels::add;

#[kernel]
fn show(id: Id<1>, values: &[u32]) {
    println!("> {} %d", values[id.x()]);
}

fn output_of(body: impl FnOnce(Device) -> Result<()>) -> (Vec<String>, String) {
    let Output { stdout, stderr } = Child::new(|| body(device()).unwrap()).run();
    let lines = stdout
        .lines()
        .filter_map(|line| Some(line.split_once("> ")?.1));
    (
        lines
            .map(|line| line.trim_end_matches(" %d").to_owned())
            .collect(),
        stderr,
    )
}

#[test]
fn lines_come_out_by_the_next_read_or_finish_or_the_last_drop() {
    let (lines, _) = output_of(|device| {
        show::launch(&device, 1, &device.upload(&[1])?)?;
        device.upload(&[0])?.to_vec()?;
        println!("> read");
        show::launch(&device, 1, &device.upload(&[2])?)?;
        device.finish()?;
        println!("> finished");
        show::launch(&device, 1, &device.upload(&[3])?)
    });
    assert_eq!(lines, ["1", "read", "2", "finished", "3"]);
}

#[test]
fn launches_print_in_order_however_many_there_are() {
    let (lines, _) = output_of(|device| {
        let mut counter = device.zeros(1)?;
        for _ in 0..100 {
            show::launch(&device, 1, &counter)?;
            add::launch(&device, 1, 1, &mut counter)?;
        }
        device.finish()
    });
    assert_eq!(
        lines,
        (0..100).map(|count| count.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn a_panicking_launch_prints_but_not_one_that_inherits() {
    let (lines, _) = output_of(|device| {
        let mut values = device.upload(&[7])?;
        show::launch(&device, 2, &values)?;
        assert!(device.finish().is_err());
        add::launch(&device, 2, 1, &mut values)?;
        show::launch(&device, 1, &values)?;
        assert!(device.finish().is_err());
        Ok(())
    });
    assert_eq!(lines, ["7"]);
}

#[test]
fn output_that_does_not_fit_is_cut_at_a_line_and_said_to_be() {
    const ITEMS: usize = 1 << 20;
    let (lines, stderr) =
        output_of(|device| show::launch(&device, ITEMS, &device.upload(&vec![7; ITEMS])?));
    assert!((10_000..ITEMS).contains(&lines.len()), "{}", lines.len());
    assert!(lines.iter().all(|line| line == "7"));
    assert!(
        stderr.contains("kernel `show` printed more than"),
        "{stderr}"
    );
}
