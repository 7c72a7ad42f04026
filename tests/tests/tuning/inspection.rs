//! What a user can see of a launch, and what it costs the driver.

use typecl::Result;
use typecl::prelude::*;
use typecl::tuning::{Mode, Tactic, inspect};
use typecl_tests::{Child, device};

use crate::clock::ARGUMENTS_SET;

#[kernel]
fn add(id: Id<1>, amount: u32, data: &mut [u32]) {
    data[id.x()] = data[id.x()].wrapping_add(amount);
}

#[test]
fn it_shows_the_launches_of_its_own_scope_with_the_tactics_that_they_had() -> Result<()> {
    let device = device();
    let mut data = device.zeros(64)?;
    let (tactic, mut inner) = ("group=4".parse::<Tactic>().unwrap(), Vec::new());
    let outer = inspect(|| {
        Mode::Force(tactic).scope(|| {
            inner = inspect(|| Mode::Off.scope(|| add::launch(&device, 64, 1, &mut data)))?;
            add::launch(&device, 0, 2, &mut data)?;
            add::launch(&device, 64, 4, &mut data)
        })
    })?;
    assert_eq!(data.to_vec()?, [5; 64]);
    assert_eq!((inner.len(), outer.len()), (1, 2));
    assert_ne!(outer[0].group(), [4]);
    assert_eq!((outer[1].kernel(), outer[1].group()), ("add", &[4][..]));
    assert_eq!(outer[1].tactic(), tactic);
    assert!(outer[1].source()?.contains("amount"));
    Ok(())
}

#[test]
fn it_gives_the_line_of_each_check_that_stays() -> Result<()> {
    const START: u32 = line!();
    #[kernel]
    fn gather(id: Id<1>, from: &[u32], indices: &[u32], to: &mut [u32]) {
        let index = indices[id.x()] as usize;
        let value = from[index];
        to[id.x()] = value;
    }

    let device = device();
    let (zeros, mut to) = (device.zeros(8)?, device.zeros(4)?);
    let mut lines = |grid: usize| -> Result<Vec<u32>> {
        let checks =
            inspect(|| gather::launch(&device, grid, &zeros, &zeros, &mut to))?[0].checks()?;
        assert!(checks.iter().all(|it| it.file == file!()));
        Ok(checks.iter().map(|it| it.line - START).collect())
    };
    assert_eq!((lines(4)?, lines(5)?), (vec![4], vec![4, 5]));
    assert!(device.finish().is_err());
    Ok(())
}

#[test]
fn only_arguments_that_changed_are_set_again() {
    fn test() -> Result<()> {
        let device = device();
        let (mut a, mut b) = (device.zeros(8)?, device.zeros(8)?);
        let arguments_set = |amount, data: &mut Buffer<u32>| {
            add::launch(&device, 8, amount, data).map(|()| ARGUMENTS_SET.take())
        };
        assert!(arguments_set(1, &mut a)? >= 2);
        assert_eq!(arguments_set(1, &mut a)?, 0);
        assert_eq!(arguments_set(2, &mut a)?, 1);
        assert_eq!(arguments_set(2, &mut b)?, 1);
        assert_eq!((a.to_vec()?, b.to_vec()?), (vec![4; 8], vec![2; 8]));

        // The next buffer may get the address of this one.
        drop(b);
        device.release_memory()?;
        let mut c = device.zeros(8)?;
        assert!(arguments_set(2, &mut c)? >= 1);
        assert_eq!(c.to_vec()?, [2; 8]);
        Ok(())
    }
    Child::new(|| test().unwrap()).run();
}
