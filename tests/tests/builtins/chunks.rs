//! Arrays that are borrowed from slices.

use typecl::prelude::*;
use typecl_tests::device;

use crate::slices::digest;
use crate::{each_same_as_host, edges};

#[device]
fn total(arrays: &[[u8; 2]]) -> u64 {
    arrays
        .iter()
        .fold(1, |sum, &[a, b]| sum * 100 + u64::from(a * 10 + b))
}

#[test]
fn of_private_arrays_and_constants() {
    const OTHER: [u8; 7] = [9, 8, 7, 6, 5, 4, 3];
    let ends = edges::pairs(&[0, 1, 2, 3], &[3, 4, 5, 7]);
    let inputs = edges::pairs(&[[1, 2, 3, 4, 5, 6, 7]], &ends);
    each_same_as_host!(
        inputs,
        |(mut v, (a, b)): ([u8; 7], (usize, usize))| -> Option<u64> {
            v[a..b].first_chunk::<3>().map(|it| digest(it));
            v[a..b].last_chunk::<3>().map(|it| digest(it));
            v[a..b].as_array().map(|it| u32::from_le_bytes(*it).into());
            v[a..b]
                .split_first_chunk::<2>()
                .map(|(it, rest)| digest(it) + 3 * digest(rest));
            v[a..b].first_chunk::<0>().map(|it| digest(it));
            v[a..b].try_into().ok().map(|it: &[u8; 4]| digest(&it[1..]));
            <[u8; 3]>::try_from(&v[a..b]).ok().map(|it| digest(&it));
            <&[u8; 3]>::try_from(&v[a..b])
                .ok()
                .map(|[first, rest @ ..]| digest(rest) + *first as u64);
            Some(total(v[a..b].as_chunks().0) + digest(v[a..b].as_chunks::<2>().1));
            Some(total(v[1..b].as_chunks().0));
            v[a..b]
                .array_windows()
                .map(|[x, y]| u64::from(x * y))
                .reduce(|x, y| 50 * x + y);
            v[a..b]
                .iter()
                .rposition(|it| it % 3 == 0)
                .map(|it| it as u64);
            v[a..b].first().iter().map(|it| u64::from(**it)).next();
            {
                v[a..b].sort_by_key(|it| std::cmp::Reverse(it % 3));
                Some(digest(&v))
            };
            Some(digest(v[a..b].as_chunks::<2>().0.as_flattened()));
            v[a..b].as_chunks().0.last_chunk::<2>().map(|it| total(it));
            Some(total(
                (if a == 1 { &OTHER } else { &v })[a..b].as_chunks().0,
            ));
            (if a == 1 { &OTHER } else { &v })[a..b]
                .last_chunk::<3>()
                .map(|it| digest(it));
            v.windows(3)
                .take(b)
                .flat_map(|it| it.as_array::<3>())
                .min_by_key(|it| it[a % 3] % 4)
                .map(|it| digest(it));
            {
                *v[a..b].first_chunk_mut()? = [0, 9];
                v[a..b].last_chunk_mut::<2>()?.reverse();
                Some(digest(&v))
            };
            {
                let array: &mut [u8; 3] = (&mut v[a..b]).try_into().ok()?;
                array[a % 3] = 0;
                Some(digest(&v))
            };
            {
                let (pairs, rest) = v[a..b].as_chunks_mut::<2>();
                pairs.reverse();
                pairs.as_flattened_mut().rotate_left(1);
                rest.fill(0);
                Some(digest(&v))
            };
            {
                let mut chunks = v[a..b].chunks_exact(3);
                let first: &[u8; 3] = chunks.next()?.try_into().ok()?;
                Some(digest(first) + digest(chunks.remainder()))
            };
            {
                v[a..b].chunks_exact_mut(3).into_remainder().fill(0);
                Some(digest(&v))
            };
        }
    );
}

#[test]
fn of_buffers_of_structs() {
    type Item = (u8, [u16; 3]);

    #[kernel]
    fn shuffle(id: Id<1>, from: &[Item], to: &mut [Item]) {
        let own = 21 * id.x();
        let block: &[Item; 20] = from[id.x()..][..20].try_into().unwrap();
        *to[own + 1..].first_chunk_mut().unwrap() = *block;
        for [a, b] in to[own..own + 21].as_chunks_mut().0 {
            a.1[id.x()] = b.1[2] + u16::from(b.0);
        }
    }
    let from = Vec::from_iter((0..22).map(|it| (it, [1, 2, 3].map(|k| 100 * k + u16::from(it)))));
    let mut expected = vec![Item::default(); 63];
    let mut to = device().upload(&expected).unwrap();
    shuffle::on_host(3, &from, &mut expected);
    shuffle::launch(&device(), 3, &device().upload(&from).unwrap(), &mut to).unwrap();
    assert_eq!(to.to_vec().unwrap(), expected);
}

#[test]
fn what_a_later_trip_would_make_wrong_is_refused() {
    #[kernel]
    fn kept(_: Id<1>, from: &[u8], out: &mut [u8]) {
        let mut previous = &[0; 2];
        for start in 0..out.len() {
            let pairs = from[start..].as_chunks().0;
            out[start] = previous[0];
            previous = &pairs[0];
        }
    }

    #[kernel]
    fn moved(_: Id<1>, a: &[u8], b: &[u8], out: &mut [[u8; 2]]) {
        let mut from = a;
        for pair in out {
            *pair = *from.first_chunk().unwrap();
            from = b;
        }
    }
    let error = kept::source().unwrap_err().to_string();
    assert!(
        error.contains("cannot keep a reference to its chunks"),
        "{error}"
    );
    let error = moved::source().unwrap_err().to_string();
    assert!(error.contains("a later trip of the loop"), "{error}");
}
