//! Control flow, variables and patterns.

use typecl::prelude::*;
use typecl_tests::same_as_host;

#[device]
fn first_multiple(of: u32, from: u32) -> u32 {
    let mut n = from;
    loop {
        if n % of == 0 {
            return n;
        }
        n += 1;
    }
}

#[test]
fn loops_labels_and_returns() {
    same_as_host!(0..40, |n: u32| -> [u32; 6] {
        let mut sum = 0;
        'outer: for i in 0..n {
            let mut j = 0;
            while j < i {
                j += 1;
                match (i + j) % 7 {
                    0 => continue 'outer,
                    1 => continue,
                    5 if i > 20 => break 'outer,
                    6 => break,
                    _ => sum += j,
                }
            }
            sum += 100;
        }
        let mut k = n;
        let steps = loop {
            k = k * 3 + 1;
            if k > 1000 {
                break k / 2;
            }
        };
        let class = 'class: {
            if n < 3 {
                break 'class 0;
            }
            if n % 2 == 0 { 1 } else { 2 }
        };
        let late;
        if n > 5 {
            late = n * 2;
        } else {
            late = 7;
        }
        let shadowed = {
            let n = n + 1;
            n * n
        } + n;
        [sum, steps, class, late, shadowed, first_multiple(n, 17)]
    });
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum Shape {
    Empty,
    Circle(f32),
    Rectangle { width: f32, height: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Point {
    x: i32,
    y: i32,
}

const ORIGIN: Point = Point { x: 0, y: 0 };
const LIMIT: i32 = 10;

#[test]
fn patterns() {
    let inputs = (-3..14).flat_map(|x| (-1..3).map(move |y| (x, y)));
    same_as_host!(inputs, |(x, y): (i32, i32)| -> ([i32; 8], f32) {
        let a = match x {
            i32::MIN..0 => -1,
            0 | 2 | 4 => 0,
            n @ 5..=LIMIT if n != y + 6 => n,
            12.. => 99,
            _ => 50,
        };
        let b = match (Point { x, y }) {
            ORIGIN => 0,
            Point { x: 0, y } | Point { x: y, y: 0 } => y,
            Point { x, .. } => x * 10,
        };
        let c = match (x, y) {
            (n, _) | (_, n) if n == 2 => n + 40,
            (.., -1) => -5,
            _ => 1,
        };
        let [first, middle @ .., last] = [x, y, x + y, x * y];
        let all = [x, y, 3, 4];
        let d = match &all[0..(y + 1) as usize] {
            [] => 0,
            [only] => *only,
            [head, rest @ ..] => head + rest.len() as i32,
        };
        let found = if x > 3 { Some((x, y)) } else { None };
        let e = if let Some((p, q)) = found
            && p > 5
            && let 1 | 2 = q
        {
            p * q
        } else {
            -1
        };
        let (mut p, mut q) = (x, y);
        (p, q) = (q, p + q);
        [p, _] = [p + 1, 0];
        let shape = match y {
            0 => Shape::Empty,
            1 => Shape::Circle(x as f32),
            _ => Shape::Rectangle {
                width: 2.0,
                height: x as f32,
            },
        };
        let area = match &shape {
            Shape::Empty => 0.0,
            Shape::Circle(radius) => 3.0 * radius * radius,
            Shape::Rectangle { width, height } => width * height,
        };
        let Shape::Circle(_) = shape else {
            return ([a, b, c, d, e, p, q, first + last + middle[1]], area);
        };
        (
            [a, b, c, d, e, p, q, matches!(x, 1..5 | 9 if y > 0) as i32],
            area,
        )
    });
}

#[test]
fn iterators() {
    same_as_host!(0..9, |n: usize| -> [usize; 5] {
        let mut data = [3, 1, 4, 1, 5, 9, 2, 6];
        for (i, x) in data.iter_mut().enumerate().skip(n) {
            *x += i;
        }
        let mut it = (0..n).step_by(2).map(|x| x * x);
        it.next();
        let mut rest = 0;
        while let Some(x) = it.next() {
            rest += x;
        }
        [
            data.iter().rev().take(n).fold(0, |a, b| a * 10 + b),
            data.iter()
                .zip(1..)
                .filter(|(x, _)| **x > n)
                .map(|(x, k)| x * k)
                .sum(),
            data.iter().any(|&x| x == n) as usize,
            rest,
            data[n],
        ]
    });
}
