#[allow(dead_code)]
#[path = "../../../examples/flow/lattice.rs"]
mod example;

use std::cell::RefCell;

use example::{Fluid, Q, step};
use typecl::prelude::*;

use super::Race;
use crate::Result;
use crate::opencl::{allocate, product, upload};

const FLUID: Fluid = Fluid {
    omega: 1.8,
    inflow: [0.1, 0.0],
};

pub fn run(race: &mut Race<'_>) -> Result {
    let device = race.device;
    let shape @ [width, height] = race.by_device([4000, 2000], [640, 160]);
    let (full, len) = ([width, height, Q], width * height * Q);
    let sites = Array::from_vec(shape, example::channel(shape))?;
    let old = Array::from_vec(
        full,
        Vec::from_iter((0..len).map(|_| 0.1 + 0.02 * fastrand::f32())),
    )?;
    let mut expected = Array::from_vec(full, vec![0.0; len])?;
    step::on_host(shape, FLUID, &sites, &old, &mut expected);

    let c_sites = upload(
        device,
        &Vec::from_iter(sites.as_slice().iter().map(|&it| it as u8)),
    )?;
    let (c_old, c_new) = (
        upload(device, old.as_slice())?,
        allocate::<f32>(device, len)?,
    );
    let twins = race.twins(include_str!("flow.cl"), &shape, |kernel| {
        kernel
            .arg(FLUID.omega)
            .arg(FLUID.inflow[0])
            .arg(FLUID.inflow[1]);
        kernel
            .arg(c_sites.clone())
            .arg(c_old.clone())
            .arg(c_new.clone());
        kernel.arg(width as i32).arg(height as i32);
    })?;

    let sites = device.upload(sites.as_slice())?.reshape(shape)?;
    let old = device.upload(old.as_slice())?.reshape(full)?;
    let new = RefCell::new(device.zeros(full)?);
    race.run(
        &product(&shape),
        Box::new(|| {
            Ok(step::launch(
                device,
                shape,
                FLUID,
                &sites,
                &old,
                &mut *new.borrow_mut(),
            )?)
        }),
        || Ok(new.borrow().to_vec()? == expected.as_slice()),
        twins,
        |_| {
            Ok((super::take(&c_new)?.iter().zip(expected.as_slice()))
                .all(|(a, b)| (a - b).abs() < 1e-5))
        },
    )
}
