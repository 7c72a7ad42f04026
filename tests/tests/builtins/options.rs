use std::cmp::Ordering;

use crate::{each_same_as_host, edges};

#[test]
fn options() {
    let values = [None, Some(0), Some(3), Some(u8::MAX)];
    each_same_as_host!(edges::pairs(&values, &values), |(mut a, mut b): (
        Option<u8>,
        Option<u8>
    )|
     -> Option<u8> {
        Some(a.is_some() as u8 + 2 * b.is_none() as u8);
        Some(a.is_some_and(|x| x > 1) as u8 + 2 * b.is_none_or(|x| x > 1) as u8);
        Some(a.unwrap());
        Some(a.expect("no {value}"));
        Some(a.unwrap_or(7) ^ b.unwrap_or_default());
        Some(a.unwrap_or_else(|| b.unwrap()));
        a.map(|x| x + 1);
        a.map(u8::count_ones).map(|x| x as u8);
        Some(a.map_or(9, |x| x / 2));
        Some(a.map_or_else(|| b.unwrap(), |x| 6 / x));
        a.and(b);
        a.and_then(|x| x.checked_sub(b?));
        a.filter(|x| *x > 1);
        a.or(b);
        a.or_else(|| Some(b.unwrap()));
        a.xor(b);
        a.zip(b).map(|(x, y)| x.wrapping_sub(y));
        a.take().xor(a);
        a.replace(5).and(a);
        {
            *a.insert(5) += 1;
            a
        };
        {
            *a.get_or_insert(5) /= 2;
            a
        };
        {
            *a.get_or_insert_with(|| b.unwrap()) /= 2;
            a
        };
        {
            if let Some(x) = a.as_mut() {
                *x /= 2;
            }
            a
        };
        a.as_ref().or(b.as_ref()).copied();
        b.as_mut().cloned();
        a.map(|_| b).flatten();
        a.is_some().then(|| b.unwrap());
        a.is_some().then_some(4);
    });
}

#[test]
fn results() {
    type Outcome = Result<u8, i8>;
    let values = [Ok(0), Ok(3), Err(-1), Err(i8::MIN)];
    each_same_as_host!(edges::pairs(&values, &values), |(mut a, b): (
        Outcome,
        Outcome
    )|
     -> Outcome {
        Ok(a.is_ok() as u8 + 2 * b.is_err() as u8);
        Ok(a.is_ok_and(|x| x > 1) as u8 + 2 * b.is_err_and(|x| x < -1) as u8);
        a.ok().ok_or(5);
        a.ok().ok_or_else(|| b.err().unwrap());
        Ok(a.unwrap());
        Ok(a.expect("no value"));
        Err(a.unwrap_err());
        Err(a.expect_err("no error"));
        Ok(a.unwrap_or(7) ^ b.unwrap_or_default());
        Ok(a.unwrap_or_else(|x| x.unsigned_abs()));
        a.map(|x| x + 1).map_err(|x| -x);
        Ok(a.map_or(9, |x| x / 2));
        Ok(a.map_or_else(|x| x as u8, |x| 6 / x));
        a.and(b);
        a.and_then(|x| Ok(x + b?));
        a.or(b);
        a.or_else(|x| b.map_err(|y| x ^ y));
        a.as_ref().map(|x| *x).map_err(|x| *x);
        {
            if let Err(x) = a.as_mut() {
                *x /= 2;
            }
            a
        };
    });
}

#[test]
fn orderings() {
    let values = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    each_same_as_host!(edges::pairs(&values, &values), |(a, b): (
        Ordering,
        Ordering
    )|
     -> i8 {
        a.is_eq() as i8 + 2 * a.is_ne() as i8 + 4 * a.is_lt() as i8;
        a.is_le() as i8 + 2 * a.is_gt() as i8 + 4 * a.is_ge() as i8;
        a.reverse() as i8;
        a.then(b) as i8;
        a.then_with(|| b) as i8;
    });
}
