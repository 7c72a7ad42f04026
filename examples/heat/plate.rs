//! The problem, the loop that solves it, and its picture.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use image::{ImageFormat, Rgb, RgbImage};
use typecl::Device;

use crate::strip::Strip;

const COLD: f32 = 20.0;
const HOT: f32 = 100.0;

#[derive(clap::Args)]
pub struct Plate {
    /// The PNG file to write
    #[arg(default_value = "heat.png", value_parser = png_path)]
    pub output: PathBuf,
    /// The plate's width in cells
    #[arg(long, default_value = "768")]
    pub width: NonZeroU32,
    /// The plate's height in cells
    #[arg(long, default_value = "512")]
    pub height: NonZeroU32,
    /// The number of steps in time
    #[arg(long, default_value_t = 2000)]
    pub steps: usize,
}

/// Refuses a bad name before any work is done.
fn png_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_png = ImageFormat::from_path(&path).is_ok_and(|it| it == ImageFormat::Png);
    ensure!(is_png, "the name must end in .png");
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(|it| it.is_dir()),
        "its folder does not exist"
    );
    Ok(path)
}

/// The best device and those of the same name, unless `TYPECL_DEVICE` gives the index of one.
pub fn default_devices() -> Result<Vec<Device>> {
    let (best, mut all) = (Device::best()?, Device::all()?);
    if std::env::var("TYPECL_DEVICE").is_ok_and(|it| it.trim() == best.index().to_string()) {
        return Ok(vec![best]);
    }
    all.retain(|it| (it.platform(), it.name()) == (best.platform(), best.name()));
    Ok(all)
}

impl Plate {
    pub fn shape(&self) -> [usize; 2] {
        [self.width, self.height].map(|extent| extent.get() as usize)
    }

    /// A hot ring, and a hot bar across it.
    pub fn initial(&self, [x, y]: [usize; 2]) -> f32 {
        let [width, height] = self.shape().map(|extent| extent as f32);
        let [x, y] = [x as f32 - width / 2.0, y as f32 - height / 2.0];
        let [x, y] = [x, y].map(|it| it / width.min(height));
        let is_ring = (0.07..0.14).contains(&(x * x + y * y));
        if is_ring || (x - 1.5 * y).abs() < 0.07 {
            HOT
        } else {
            COLD
        }
    }

    pub fn strip(&self, device: &Device, [index, count]: [usize; 2]) -> Result<Strip> {
        let [_, height] = self.shape();
        ensure!(
            count <= height,
            "{height} row(s) cannot be split in {count}: raise --height"
        );
        Ok(Strip::new(device, [index, count], self.shape(), |at| {
            self.initial(at)
        })?)
    }

    /// Takes all steps on this process's strips. `exchange` renews their halos.
    pub fn solve(
        &self,
        strips: &mut [Strip],
        shows_progress: bool,
        mut exchange: impl FnMut(&mut [Strip]) -> Result<()>,
    ) -> Result<()> {
        let tenths = |done: usize| done as u128 * 10 / self.steps as u128;
        for done in (0..self.steps).step_by(strips[0].reach()) {
            let steps = strips[0].reach().min(self.steps - done);
            strips.iter_mut().try_for_each(|it| it.advance(steps))?;
            exchange(strips)?;
            if shows_progress && tenths(done + steps) > tenths(done) {
                eprintln!("step {} of {}", done + steps, self.steps);
            }
        }
        Ok(())
    }

    /// From black through red and yellow to white.
    pub fn save(&self, cells: &[f32]) -> Result<()> {
        let picture = RgbImage::from_fn(self.width.get(), self.height.get(), |x, y| {
            let heat = (cells[y as usize * self.shape()[0] + x as usize] - COLD) / (HOT - COLD);
            Rgb([0.0, 1.0, 2.0].map(|start| ((3.0 * heat - start) * 255.0) as u8))
        });
        let path = self.output.display();
        (picture.save(&self.output)).with_context(|| format!("cannot write {path}"))?;
        println!("wrote {path}");
        Ok(())
    }
}

#[cfg(test)]
impl Plate {
    /// No number of strips divides its height, and no halo its steps.
    pub fn awkward() -> Self {
        let [width, height] = [37, 53].map(|extent| NonZeroU32::new(extent).unwrap());
        Self {
            output: PathBuf::new(),
            width,
            height,
            steps: 41,
        }
    }

    /// The whole plate as plain Rust.
    pub fn solve_on_host(&self) -> Vec<f32> {
        let shape @ [width, height] = self.shape();
        let cells = (0..width * height).map(|at| self.initial([at % width, at / width]));
        let mut old = typecl::Array::from_vec(shape, cells.collect()).unwrap();
        let mut new = old.clone();
        for _ in 0..self.steps {
            crate::strip::diffuse::on_host(shape, &old, &mut new);
            std::mem::swap(&mut old, &mut new);
        }
        old.into_vec()
    }
}
