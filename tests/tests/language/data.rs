//! Structs, enums, arrays and constants, in variables and in buffers.

use std::cmp::Ordering;

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
struct Padded {
    flag: u8,
    wide: f64,
    pair: [u16; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C, align(16))]
struct Lanes([f32; 4]);

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C)]
struct Nested {
    first: f32,
    lanes: Lanes,
    inner: [Padded; 2],
    tuple: (u8, u64),
}

#[kernel]
fn stir(id: Id<1>, extra: Nested, data: &mut [Nested]) {
    let item = &mut data[id.x()];
    item.first += extra.lanes.0[3];
    item.lanes.0[id.x() % 4] = extra.inner[1].wide as f32;
    let which = id.x() % 2;
    item.inner[which].pair[id.x() % 3] += extra.tuple.0 as u16;
    item.inner[1 - which] = Padded {
        flag: 9,
        ..extra.inner[which]
    };
    for x in item.inner[0].pair.iter_mut() {
        *x += 1;
    }
    item.tuple.1 += id.x() as u64;
}

fn nested(seed: u16) -> Nested {
    let padded = |k: u16| Padded {
        flag: k as u8,
        wide: k as f64 / 3.0,
        pair: [k, k + 1, k + 2],
    };
    Nested {
        first: seed as f32,
        lanes: Lanes([0.5, 1.5, 2.5, seed as f32]),
        inner: [padded(seed), padded(seed * 7)],
        tuple: (seed as u8, u64::MAX / 3),
    }
}

#[test]
fn structs_have_one_layout_on_both_sides() {
    let mut expected = Vec::from_iter((0..25).map(nested));
    let mut data = device().upload(&expected).unwrap();
    stir::launch(&device(), 25, nested(99), &mut data).unwrap();
    stir::on_host(25, nested(99), &mut expected);
    assert_eq!(data.to_vec().unwrap(), expected);
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(i8)]
enum Level {
    Low = -2,
    Middle,
    High = 100,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum Token {
    End,
    Letter(char, bool),
    Number { value: f64, level: Level },
    List([Option<u8>; 2]),
}

#[test]
fn enums_go_through_buffers() {
    let inputs = [
        Token::End,
        Token::Letter('é', true),
        Token::Letter('a', false),
        Token::Number {
            value: 1.5,
            level: Level::Middle,
        },
        Token::Number {
            value: 2.5,
            level: Level::High,
        },
        Token::List([Some(3), None]),
    ];
    same_as_host!(
        inputs,
        |token: Token| -> (Token, i32, Result<Ordering, Level>) {
            let mut next = token;
            let mut number = 0;
            match &mut next {
                Token::End => next = Token::List([None, Some(1)]),
                Token::Letter(letter @ 'a'..='z', flag) => (*letter, *flag) = ('€', !*flag),
                Token::Letter(letter, _) => number = *letter as i32,
                Token::Number { value, level } => {
                    number = *level as i32;
                    *value *= 2.0;
                    *level = Level::Low;
                }
                Token::List(items) => items[1] = items[0],
            }
            (
                next,
                number,
                if next == token {
                    Err(Level::High)
                } else {
                    Ok(number.cmp(&0))
                },
            )
        }
    );
}

#[test]
fn a_small_enum_takes_small_tags() {
    let bytes = |ty| typecl_codegen::layout::Layout::of(&ty).bytes;
    let types = [
        Level::describe(),
        <Option<u8>>::describe(),
        <Option<u16>>::describe(),
        <Option<f32>>::describe(),
    ];
    assert_eq!(types.map(bytes), [1, 2, 4, 8]);

    type Row = ([Level; 3], Option<u16>);
    let rows = [
        ([Level::Low, Level::High, Level::Middle], None),
        ([Level::High; 3], Some(513)),
    ];
    same_as_host!(rows, |(levels, count): Row| -> Row {
        let [a, b, c] = levels;
        ([c, a, b], count.xor(Some(a as u16)))
    });
}

const SQUARES: [u32; 64] = {
    let mut table = [0; 64];
    let mut i = 0;
    while i < 64 {
        table[i] = (i * i) as u32;
        i += 1;
    }
    table
};
const GRID: [[i8; 3]; 2] = [[1, -2, 3], [-4, 5, -6]];
const WORDS: [&[u8]; 3] = [b"a", b"", b"xyz"];
static STOPS: [(f32, Option<Level>); 2] = [(0.25, None), (0.75, Some(Level::High))];

type Row = [i8; 3];

#[test]
fn constants_and_tables() {
    same_as_host!(0..66, |i: usize| -> (
        u32,
        Row,
        u8,
        (f32, Option<Level>),
        usize,
        u32
    ) {
        const LOCAL: usize = SQUARES.len() / 8;
        let mut word = b"?!"[i % 2];
        for letter in WORDS[i % 3] {
            word ^= letter;
        }
        let mut copy = SQUARES;
        copy[i % 64] += 1;
        let row: Row = GRID[i % 2];
        let size = size_of::<Row>() + LOCAL + const { 2 + 3 };
        (
            SQUARES[i],
            row,
            word,
            STOPS[i % 2],
            size,
            copy[7] + copy[i % 64],
        )
    });
}

#[test]
fn a_table_lies_in_constant_memory() {
    #[kernel]
    fn look_up(id: Id<1>, out: &mut [u32]) {
        out[id.x()] = SQUARES[out[id.x()] as usize];
    }
    let source = look_up::source().unwrap();
    assert!(source.contains("constant uint"), "{source}");
}

#[device]
fn reversed<const N: usize>(mut items: [u32; N]) -> [u32; N] {
    for i in 0..N / 2 {
        (items[i], items[N - 1 - i]) = (items[N - 1 - i], items[i]);
    }
    items
}

#[test]
fn arrays_are_values() {
    same_as_host!(
        0..20,
        |n: usize| -> ([[u32; 40]; 2], [[u8; 2]; 3], [u32; 0]) {
            let mut long = [n as u32; 40];
            long[n] = 1000;
            let before = long;
            long[0] += 1;
            let mut both = [if n % 2 == 0 { before } else { reversed(long) }; 2];
            both[n % 2][n + 1] = before[0];
            both = [both[1], both[0]];
            let mut small = [[1, 2]; 3];
            small[n % 3] = [small[0][1], n as u8];
            (both, small, [])
        }
    );
}

#[device]
fn half(n: i32) -> Option<i32> {
    if n % 2 == 0 { Some(n / 2) } else { None }
}

#[derive(Clone, Copy, Debug, DeviceType)]
struct Failure(i64);

#[device]
impl From<u8> for Failure {
    fn from(code: u8) -> Self {
        Self(code as i64 * 10)
    }
}

#[device]
fn positive(n: i32) -> Result<i32, u8> {
    if n > 0 { Ok(n) } else { Err(3) }
}

#[test]
fn question_marks_return_early() {
    same_as_host!(-2..13, |n: i32| -> Result<Option<i32>, Failure> {
        fn quarter(n: i32) -> Option<i32> {
            half(half(n)?)
        }
        let twice = |n| -> Result<i32, u8> { Ok(positive(n)? + positive(10 - n)? * 2) };
        Ok(quarter(twice(n)?))
    });
}

#[test]
fn a_large_private_array_runs_or_is_refused() {
    #[kernel]
    fn scatter<const N: usize>(id: Id<1>, out: &mut [u32]) {
        let mut counts = [0u32; N];
        for i in 0..N {
            counts[(i * 7 + id.x()) % N] += i as u32;
        }
        out[id.x()] = counts[out[id.x()] as usize % N];
    }
    let mut expected = Vec::from_iter(0..600);
    let mut out = device().upload(&expected).unwrap();
    scatter::launch::<16_384>(&device(), 600, &mut out).unwrap();
    scatter::on_host::<16_384>(600, &mut expected);
    assert_eq!(out.to_vec().unwrap(), expected);

    let error = scatter::launch::<{ 1 << 28 }>(&device(), 600, &mut out).unwrap_err();
    assert!(error.to_string().contains("private"), "{error}");
}
