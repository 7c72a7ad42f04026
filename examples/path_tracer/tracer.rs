//! Follows rays among spheres. Every operation is exact, so all devices give the same picture.

#[path = "vector.rs"]
mod vector;

use std::ops::Range;

use typecl::prelude::*;
pub use vector::Vec3;

type Color = Vec3;

const MAX_BOUNCES: u32 = 16;

/// O'Neill's PCG32.
#[derive(DeviceType)]
struct Random(u64);

#[device]
impl Random {
    fn new(seed: u64) -> Self {
        let mut random = Self(seed);
        random.bits();
        random
    }

    fn bits(&mut self) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        ((((self.0 >> 18) ^ self.0) >> 27) as u32).rotate_right((self.0 >> 59) as u32)
    }

    /// From 0 to 1.
    fn fraction(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    fn color(&mut self) -> Color {
        Color::new(self.fraction(), self.fraction(), self.fraction())
    }

    fn direction(&mut self) -> Vec3 {
        loop {
            let point = 2.0 * self.color() - Vec3::ONE;
            if (1e-6..1.0).contains(&point.dot(point)) {
                return point.unit();
            }
        }
    }
}

#[derive(DeviceType)]
struct Ray {
    origin: Vec3,
    direction: Vec3,
}

#[derive(Clone, Copy, DeviceType)]
pub enum Material {
    Diffuse(Color),
    Metal { albedo: Color, fuzz: f32 },
    Glass { index: f32 },
    Light(Color),
}

#[derive(Clone, Copy, DeviceType)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
    pub material: Material,
}

#[derive(DeviceType)]
struct Hit<'a> {
    distance: f32,
    point: Vec3,
    normal: Vec3,
    is_outside: bool,
    material: &'a Material,
}

#[device]
trait Shape {
    fn hit(&self, ray: &Ray, range: Range<f32>) -> Option<Hit<'_>>;
}

#[device]
impl Shape for Sphere {
    fn hit(&self, ray: &Ray, range: Range<f32>) -> Option<Hit<'_>> {
        let offset = self.center - ray.origin;
        let middle = ray.direction.dot(offset);
        let discriminant = middle * middle - (offset.dot(offset) - self.radius.powi(2));
        if discriminant < 0.0 {
            return None;
        }
        let root = discriminant.sqrt();
        let distance = [middle - root, middle + root]
            .into_iter()
            .find(|it| range.contains(it))?;
        let point = ray.origin + distance * ray.direction;
        let outward = (point - self.center) / self.radius;
        let is_outside = ray.direction.dot(outward) < 0.0;
        Some(Hit {
            distance,
            point,
            normal: if is_outside { outward } else { -outward },
            is_outside,
            material: &self.material,
        })
    }
}

#[device]
impl<T: Shape> Shape for [T] {
    fn hit(&self, ray: &Ray, range: Range<f32>) -> Option<Hit<'_>> {
        self.iter()
            .filter_map(|shape| shape.hit(ray, range.clone()))
            .min_by(|a, b| a.distance.partial_cmp(&b.distance).unwrap())
    }
}

#[device]
impl Material {
    /// What it lets through of a ray, and where that goes.
    fn scatter(&self, ray: &Ray, hit: &Hit, random: &mut Random) -> Option<(Color, Vec3)> {
        match *self {
            Self::Diffuse(albedo) => Some((albedo, hit.normal + random.direction())),
            Self::Metal { albedo, fuzz } => {
                let out = ray.direction.reflect(hit.normal) + fuzz * random.direction();
                (out.dot(hit.normal) > 0.0).then_some((albedo, out))
            }
            Self::Glass { index } => {
                let ratio = if hit.is_outside { 1.0 / index } else { index };
                // Schlick's approximation.
                let head_on = ((1.0 - ratio) / (1.0 + ratio)).powi(2);
                let reflected =
                    head_on + (1.0 - head_on) * (1.0 + ray.direction.dot(hit.normal)).powi(5);
                let out = ray
                    .direction
                    .refract(hit.normal, ratio)
                    .filter(|_| random.fraction() > reflected)
                    .unwrap_or_else(|| ray.direction.reflect(hit.normal));
                Some((Color::ONE, out))
            }
            Self::Light(_) => None,
        }
    }
}

#[device]
fn radiance(mut ray: Ray, world: &(impl Shape + ?Sized), random: &mut Random) -> Color {
    const HORIZON: Color = Color::new(0.9, 0.8, 0.7);
    const ZENITH: Color = Color::new(0.1, 0.3, 0.7);
    let mut filter = Color::ONE;
    for _ in 0..MAX_BOUNCES {
        let Some(hit) = world.hit(&ray, 1e-3..f32::INFINITY) else {
            let height = ray.direction.y.max(0.0).sqrt();
            return filter * ((1.0 - height) * HORIZON + height * ZENITH);
        };
        if let Material::Light(color) = hit.material {
            return filter * *color;
        }
        let Some((albedo, direction)) = hit.material.scatter(&ray, &hit, random) else {
            break;
        };
        filter *= albedo;
        ray = Ray {
            origin: hit.point,
            direction: direction.unit(),
        };
    }
    Color::ZERO
}

#[kernel]
pub fn render(id: Id<2>, world: &[Sphere], samples: u32, picture: &mut Array<[u8; 3], 2>) {
    let [width, height] = picture.shape().map(|extent| extent as f32);
    let mut random = Random::new((id.y() << 16 | id.x()) as u64);
    let sample = |_| {
        let right = (id.x() as f32 + random.fraction() - width / 2.0) / height;
        let up = 0.3 - (id.y() as f32 + random.fraction()) / height;
        let ray = Ray {
            origin: Vec3::new(0.0, 1.7, 7.0),
            direction: Vec3::new(right, up, -1.6).unit(),
        };
        radiance(ray, world, &mut random)
    };
    let total: Color = (0..samples).map(sample).sum();
    let mean: [f32; 3] = (total / samples as f32).into();
    picture[id] = mean.map(f32::sqrt).map(|channel| (256.0 * channel) as u8);
}

/// The ground, three large spheres and many small ones.
pub fn scene() -> Vec<Sphere> {
    let on_ground = |x, z, radius, material| Sphere {
        center: Vec3::new(x, radius, z),
        radius,
        material,
    };
    let mut world = vec![
        Sphere {
            center: Vec3::new(0.0, -200.0, 0.0),
            radius: 200.0,
            material: Material::Diffuse(Color::splat(0.5)),
        },
        on_ground(-2.2, 0.0, 1.0, Material::Diffuse(Color::new(0.7, 0.2, 0.1))),
        on_ground(0.0, 0.0, 1.0, Material::Glass { index: 1.5 }),
        on_ground(
            2.2,
            0.0,
            1.0,
            Material::Metal {
                albedo: Color::splat(0.8),
                fuzz: 0.0,
            },
        ),
    ];
    let mut random = Random::new(1);
    for row in [-4.5, -3.0, -1.8, 1.2, 2.2, 3.1] {
        for column in -5..5 {
            let (color, radius) = (random.color() * random.color(), 0.17);
            let material = match random.bits() % 8 {
                0 => Material::Glass { index: 1.5 },
                1 => Material::Light(4.0 * color),
                2 | 3 => Material::Metal {
                    albedo: 0.5 * (color + Color::ONE),
                    fuzz: 0.3 * random.fraction(),
                },
                _ => Material::Diffuse(color),
            };
            let x = column as f32 + 0.6 * random.fraction();
            let mut sphere = on_ground(x, row + 0.5 * random.fraction(), radius, material);
            sphere.center = world[0].center
                + (world[0].radius + radius) * (sphere.center - world[0].center).unit();
            world.push(sphere);
        }
    }
    world
}
