use crate::{each_same_as_host, edges};

#[test]
fn ascii() {
    let characters = ('\0'..='\u{17f}').chain(['\u{7ff}', '\u{800}', '\u{1_0041}', char::MAX]);
    each_same_as_host!(characters.map(|it| (it, it as u8)), |(mut c, mut b): (
        char,
        u8
    )|
     -> (u32, u8) {
        (c.is_ascii().into(), b.is_ascii().into());
        (c.is_ascii_uppercase().into(), b.is_ascii_uppercase().into());
        (c.is_ascii_lowercase().into(), b.is_ascii_lowercase().into());
        (
            c.is_ascii_alphabetic().into(),
            b.is_ascii_alphabetic().into(),
        );
        (c.is_ascii_digit().into(), b.is_ascii_digit().into());
        (c.is_ascii_hexdigit().into(), b.is_ascii_hexdigit().into());
        (
            c.is_ascii_alphanumeric().into(),
            b.is_ascii_alphanumeric().into(),
        );
        (c.is_ascii_graphic().into(), b.is_ascii_graphic().into());
        (
            c.is_ascii_punctuation().into(),
            b.is_ascii_punctuation().into(),
        );
        (
            c.is_ascii_whitespace().into(),
            b.is_ascii_whitespace().into(),
        );
        (c.is_ascii_control().into(), b.is_ascii_control().into());
        (c.to_ascii_uppercase().into(), b.to_ascii_uppercase());
        (c.to_ascii_lowercase().into(), b.to_ascii_lowercase());
        {
            c.make_ascii_uppercase();
            b.make_ascii_uppercase();
            (c.into(), b)
        };
        {
            c.make_ascii_lowercase();
            b.make_ascii_lowercase();
            (c.into(), b)
        };
        (
            c.eq_ignore_ascii_case(&'k').into(),
            b.eq_ignore_ascii_case(&(b ^ 32)).into(),
        );
        (c.len_utf8() as u32, c.len_utf16() as u8);
        ('m'.clamp('\u{5}', c).into(), char::from(b).min('a') as u8);
    });
}

#[test]
fn digits_and_codes() {
    let codes =
        Vec::from_iter((0..130).chain([0xd7ff, 0xd800, 0xdfff, 0xe000, 0x10_ffff, 0x11_0000]));
    each_same_as_host!(
        edges::pairs(&codes, &[1, 2, 10, 11, 36, 37]),
        |(code, radix): (u32, u32)| -> Option<u32> {
            char::from_u32(code).map(u32::from);
            char::from_digit(code, radix).map(u32::from);
            char::from_u32(code)?.to_digit(radix);
            Some(char::from_u32(code)?.is_digit(radix).into());
        }
    );
}
