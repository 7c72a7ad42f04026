//! References and sub-slices into buffers, private arrays and constants.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

const TABLE: [u32; 4] = [10, 20, 30, 40];

#[device]
fn pick<'a>(which: usize, a: &'a [u32], b: &'a [u32], c: &'a [u32]) -> &'a [u32] {
    match which % 3 {
        0 => a,
        1 => return &b[1..3],
        _ => c,
    }
}

#[device]
fn larger<'a>(a: &'a mut u32, b: &'a mut u32) -> &'a mut u32 {
    if *a > *b { a } else { b }
}

#[derive(Clone, Copy, DeviceType)]
struct View<'a> {
    items: &'a [u32],
    scale: &'a u32,
}

#[device]
impl View<'_> {
    fn total(&self) -> u32 {
        self.items.iter().map(|item| item * self.scale).sum()
    }
}

#[kernel]
fn mix(id: Id<1>, input: &[u32], out: &mut [[u32; 4]]) {
    let i = id.x();
    let own = [i as u32, 1, 2, 3];
    let chosen = pick(i, input, &own, &TABLE);
    let out = &mut out[i];
    out[0] = View {
        items: chosen,
        scale: &input[i],
    }
    .total();

    let mut private = 5;
    out[1] = i as u32;
    *larger(&mut private, &mut out[1]) += 100;
    out[2] = private;

    let mut cursor: &[u32] = &own;
    let mut places = [&TABLE[0], &input[0]];
    for step in 0..i {
        let target = &mut cursor;
        *target = pick(step, &TABLE, input, target);
        places[step % 2] = &cursor[1];
    }
    out[3] = cursor[0] + places[0] + places[1];
}

#[test]
fn a_reference_may_point_to_any_memory() {
    let input = Vec::from_iter(1..=12);
    let mut out = device().zeros(12).unwrap();
    mix::launch(&device(), 12, &device().upload(&input).unwrap(), &mut out).unwrap();
    let mut expected = [[0; 4]; 12];
    mix::on_host(12, &input, &mut expected);
    assert_eq!(out.to_vec().unwrap(), expected);
}

#[device]
fn first(items: &[i32]) -> i32 {
    items[0] + items.len() as i32
}

#[device]
fn read(value: &i32) -> i32 {
    *value
}

#[test]
fn references_are_coerced() {
    same_as_host!(0..4, |n: i32| -> [i32; 6] {
        let (short, long) = ([n, 1], [2, 3, n]);
        let either: &[i32] = if n > 1 { &short } else { &long };
        let all: [&[i32]; 2] = [&short, &long];
        let pair: (&[i32], &i32) = (&long, &&n);
        let measure = |items: &[i32]| items.len() as i32;
        let mut swapped = short;
        let [a, b] = &mut swapped;
        std::mem::swap(a, b);
        [
            first(&&&short[0..2]) + read(&&n),
            first(either),
            first(all[n as usize % 2]),
            first(pair.0) + pair.1,
            measure(&long) + measure(&either),
            swapped[1] + -&n + &n * &2,
        ]
    });
}

type Picture = Array<u16, 2>;

#[device]
fn pixel_or(picture: &Picture, at: [usize; 2], default: u16) -> u16 {
    match picture.get(at) {
        Some(&value) => value,
        None => default,
    }
}

#[kernel]
fn shift(id: Id<2>, source: &Picture, target: &mut Array<u16, 2>) {
    let [x, y] = id.coordinates();
    target[id] = pixel_or(source, [x + 1, y], source.as_slice()[source.len() - 1]);
    target[[x, y]] += source.shape()[y % 2] as u16;
}

#[test]
fn arrays_pass_to_helpers() {
    let source = Array::from_vec([5, 3], Vec::from_iter(0..15)).unwrap();
    let uploaded = device()
        .upload(source.as_slice())
        .unwrap()
        .reshape([5, 3])
        .unwrap();
    let mut target = device().zeros([5, 3]).unwrap();
    shift::launch(&device(), [5, 3], &uploaded, &mut target).unwrap();
    let mut expected = Array::filled([5, 3], 0).unwrap();
    shift::on_host([5, 3], &source, &mut expected);
    assert_eq!(target.to_vec().unwrap(), expected.into_vec());
}

#[device]
fn chosen(values: &mut [u32; 2], choose: impl Fn(u32) -> bool) -> &mut u32 {
    &mut values[choose(values[0]) as usize]
}

#[test]
fn the_result_of_a_call_is_coerced() {
    same_as_host!([1, 2], |n: u32| -> [u32; 3] {
        let (mut values, mut option) = ([n, 7], Some(n));
        let of_method: &u32 = option.get_or_insert(3);
        let of_function: &u32 = chosen(&mut values, |it| it > 1);
        let of_trait = Some(n as u8).map(From::from).unwrap_or(0u32);
        [*of_method, *of_function, of_trait]
    });
}
