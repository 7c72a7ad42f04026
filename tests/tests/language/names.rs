//! Raw identifiers, other scripts, and text that would mean something in C.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

use crate::{messages, results};

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct r#Größe<r#T> {
    r#type: T,
    länge: r#u8,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum r#Token {
    r#If { r#in: u32 },
    r#Else(u32),
    Конец,
}

#[device]
trait r#Match {
    fn r#match(&self) -> u32;
}

#[device]
impl Match for Token {
    fn r#match(&self) -> u32 {
        match *self {
            Self::If { r#in } => r#in,
            r#Token::r#Else(r#value) => value.r#wrapping_add(1),
            Token::Конец => r#u32::MAX,
        }
    }
}

#[device]
fn r#fn(r#loop: u32, 数: u32) -> u32 {
    'r#while: for r#for in 0..r#loop {
        'r#inner: loop {
            match r#for > 数 {
                true => break 'r#while,
                false => break 'inner,
            }
        }
    }
    r#loop + 数
}

#[test]
fn a_raw_identifier_is_the_plain_one() {
    let found = same_as_host!(0..3, |r#n: u32| -> (Größe<u32>, u32) {
        let x = 1;
        let r#x = x + n;
        let token = [Token::If { r#in: x }, Token::Else(r#x), Token::Конец][n as r#usize];
        let r#type = token.r#match();
        let Größe { r#länge, .. } = r#Größe { r#type, länge: 2 };
        let r#Some(r#move) = r#Some(r#fn(x, 1)).map(|r#it| it.r#min(3)) else {
            r#unreachable!()
        };
        (Größe { r#type, länge }, r#move)
    });
    let found = results(found).into_iter().map(|it| (it.0.r#type, it.1));
    assert_eq!(Vec::from_iter(found), [(1, 2), (3, 3), (u32::MAX, 3)]);
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct 点 {
    横: i32,
    纵: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum 形 {
    空,
    线 { 端: 点 },
}

#[device]
impl 点 {
    const 原点: Self = Self { 横: 0, 纵: 1 };

    fn 新(横: i32) -> Self {
        点 { 横, ..点::原点 }
    }
}

#[kernel]
fn 画(编号: Id<1>, r#ref: i32, 图: &mut [形]) {
    图[编号.x()] = match 图[编号.x()] {
        形::空 => 形::线 {
            端: 点::新(r#ref)
        },
        形::线 { .. } => 形::空,
    };
}

#[test]
fn a_script_needs_no_capitals() -> typecl::Result<()> {
    let mut shapes = device().upload(&[形::空, 形::线 { 端: 点::原点 }])?;
    画::launch(&device(), 2, 7, &mut shapes)?;
    assert_eq!(shapes.to_vec()?, [形::线 { 端: 点::新(7) }, 形::空]);
    画::launch(&device(), 3, 7, &mut shapes)?;
    let error = shapes.to_vec().unwrap_err().to_string();
    assert!(error.contains("kernel `画`"), "{error}");
    Ok(())
}

#[test]
fn formats_stay_text() {
    let found = same_as_host!(0..8, |n: usize| -> u8 {
        let (r#type, चौड़ाई, größe) = (n + 1, n + 2, n + 3);
        match n {
            0 => panic!("%s%n%d \"); */ ??/\n#error \\\0\r\u{202e}{n}"),
            1 => panic!(r#"{{"{n}"}} {{{größe}}} {}"#, "%s\"\n"),
            2 => panic!("{type} {n:type$}"),
            3 => panic!("{n:{>4} {größe:}>चौड़ाई$} {n:$<3}"),
            4 => panic!("{type} {n}", r#type = 1.5, r#n = größe),
            5 => panic!("{n:é^0größe$.चौड़ाई$} { }", r#type),
            6 => None.expect("100% \"{n}\"\n"),
            _ => {
                assert!(n == b'{' as usize + b'"' as usize);
                0
            }
        }
    });
    assert_eq!(messages(found).len(), 8);
}
