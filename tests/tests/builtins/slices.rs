use std::{array, mem};

use typecl::prelude::*;
use typecl_tests::device;

use crate::{each_same_as_host, edges};

/// A number that depends on each element and its place.
#[device]
pub fn digest(slice: &[u8]) -> u64 {
    let mut digest = 1;
    for &element in slice {
        digest = digest * 256 + element as u64;
    }
    digest
}

/// The first `len` of some bytes, and two numbers to use on them.
type Input = ([u8; 6], usize, usize, usize);

fn inputs(bytes: [u8; 6]) -> impl Iterator<Item = Input> {
    let numbers = [0, 1, 2, 4, 5, 6, 7, usize::MAX];
    let pairs = edges::pairs(&[0, 1, 5, 6], &edges::pairs(&numbers, &numbers));
    pairs
        .into_iter()
        .map(move |(len, (a, b))| (bytes, len, a, b))
}

#[test]
fn selection() {
    each_same_as_host!(
        inputs([1, 2, 3, 4, 5, 6]),
        |(mut v, len, a, b): Input| -> Option<u64> {
            Some(digest(&v[..len][a..b]));
            Some(digest(&v[..len][a..=b]));
            Some(digest(&v[..len][a..]));
            Some(digest(&v[..len][..b]));
            Some(digest(&v[..len][..=b]));
            Some(digest(&v[..]));
            Some(u32::from_le_bytes(v[a..b].try_into().unwrap()).into());
            {
                let mut range = a..=b;
                range.next();
                Some(digest(&v[..len][range]))
            };
            {
                let mut range = a..=b;
                range.next();
                v[..len].get(range).map(digest)
            };
            v[..len].get(a).map(|&it| it.into());
            v[..len].get(a..b).map(digest);
            v[..len].get(a..=b).map(digest);
            v[..len].get(a..).map(digest);
            v[..len].get(..b).map(digest);
            v[..len].get(..=b).map(digest);
            v.get(..).map(digest);
            {
                *v[..len].get_mut(a)? = 9;
                Some(digest(&v))
            };
            {
                v.get_mut(a..b)?.fill(9);
                Some(digest(&v))
            };
            Some(*v[..len].first()? as u64 + 8 * *v[..len].last()? as u64);
            {
                *v[..len].first_mut()? = 8;
                *v[..len].last_mut()? += 1;
                Some(digest(&v))
            };
            v[..len]
                .split_first()
                .map(|(x, rest)| digest(rest) * *x as u64);
            v[..len]
                .split_last()
                .map(|(x, rest)| digest(rest) * *x as u64);
            {
                let (x, rest) = v[..len].split_first_mut()?;
                rest.fill(*x);
                Some(digest(&v))
            };
            {
                let (x, rest) = v[..len].split_last_mut()?;
                rest.fill(*x);
                Some(digest(&v))
            };
            {
                let (x, y) = v[..len].split_at(a);
                Some(digest(x) * 3 + digest(y))
            };
            {
                let (x, y) = v[..len].split_at_mut(a);
                x.fill(y.len() as u8);
                Some(digest(&v))
            };
            v[..len]
                .split_at_checked(a)
                .map(|(x, y)| digest(x) * 3 + digest(y));
            {
                v[..len].split_at_mut_checked(a)?.1.fill(0);
                Some(digest(&v))
            };
            Some(v[..len].is_empty() as u64 + v.as_slice().len() as u64);
        }
    );
}

#[test]
#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
fn unchecked_selection() {
    let valid = inputs([1, 2, 3, 4, 5, 6]).filter(|&(_, _, a, b)| a <= b && b < 6);
    // SAFETY: both numbers are in order and in bounds.
    each_same_as_host!(valid, |(mut v, _, a, b): Input| -> u64 {
        unsafe { *v.get_unchecked(a) as u64 + digest(v.get_unchecked(a..=b)) };
        unsafe {
            *v.get_unchecked_mut(a) = 9;
            v.get_unchecked_mut(b..).reverse();
            digest(&v)
        };
    });
}

#[test]
fn changes() {
    each_same_as_host!(
        inputs([5, 2, 6, 2, 1, 4]),
        |(mut v, len, a, b): Input| -> u64 {
            {
                v[..len].swap(a, b);
                digest(&v)
            };
            {
                v[..len].reverse();
                digest(&v)
            };
            {
                v[..len].rotate_left(a);
                digest(&v)
            };
            {
                v[..len].rotate_right(a);
                digest(&v)
            };
            {
                let mut n = 0;
                v.as_mut_slice()[..len].fill_with(|| {
                    n += 1;
                    n
                });
                digest(&v)
            };
            {
                let mut w = [(0, 0); 6];
                w[..len].fill((1, 2));
                digest(&w.map(|(x, y)| x + y))
            };
            {
                v[..len].copy_from_slice(&[9, 8, 7, 6, 5, 4][..a.min(6)]);
                digest(&v)
            };
            {
                let (x, y) = v.split_at_mut(a.min(6));
                x.swap_with_slice(&mut y[..len.min(1)]);
                digest(&v)
            };
            {
                v[..len].sort();
                digest(&v)
            };
            {
                v[..len].sort_unstable();
                digest(&v)
            };
            {
                v[..len].sort_by(|x, y| (y / 2).cmp(&(x / 2)));
                digest(&v)
            };
            {
                v[..len].sort_unstable_by(|x, y| y.cmp(x));
                digest(&v)
            };
            {
                v[..len].sort_by_key(|x| x % 2);
                digest(&v)
            };
            {
                v[..len].sort_unstable_by_key(|x| !x);
                digest(&v)
            };
            {
                for chunk in v[..len].chunks_mut(a) {
                    chunk.reverse();
                }
                digest(&v)
            };
            {
                for chunk in v[..len].chunks_exact_mut(a) {
                    chunk.reverse();
                }
                digest(&v)
            };
            {
                let [x, y, ..] = &mut v;
                mem::swap(x, y);
                digest(&v)
            };
            mem::replace(&mut v[a], 9) as u64 + digest(&v);
            digest(&mem::take(&mut v)) + digest(&v);
            digest(&array::from_fn::<_, 3, _>(|at| v[at + len]));
            {
                let w: [usize; 40] = array::from_fn(|at| at * len);
                w.map(|x| x + 1)[a] as u64
            };
            *v.each_ref()[a] as u64;
            {
                let [_, x, ..] = v.each_mut();
                *x = 0;
                digest(&v)
            };
        }
    );
}

#[test]
fn searches() {
    let inputs = inputs([1, 2, 2, 2, 5, 5]).chain(inputs([0, 4, 4, 6, 7, 1]));
    each_same_as_host!(inputs, |(v, len, a, b): Input| -> Result<usize, usize> {
        v[..len].binary_search(&(a as u8));
        v[..len].binary_search_by(|x| (*x as usize).cmp(&a));
        v[..len].binary_search_by_key(&a, |&x| x as usize / 2);
        Ok(v[..len].partition_point(|&x| (x as usize) < a));
        Ok(v[..len].contains(&(a as u8)).into());
        Ok(v[..len].is_sorted().into());
        Ok(v[..len].starts_with(&v[..a.min(6)]).into());
        Ok(v[..len].ends_with(&v[a.min(b).min(6)..b.min(6)]).into());
        Ok((a..b).contains(&len) as usize + 2 * (a..=b).contains(&len) as usize);
        Ok((a..).contains(&len) as usize + 2 * (..b).contains(&len) as usize);
        Ok((..=b).contains(&len).into());
        Ok((a as f32..=f32::NAN).contains(&1.0) as usize + 2 * (0.0..a as f32).is_empty() as usize);
        Ok((a..b).is_empty() as usize + 2 * (a..=b).is_empty() as usize);
        Ok((a..b).len() ^ (a as u8..=b as u8).len());
        Ok(*(a..=b).start() / 2 + *(a..=b).end() / 4);
        {
            let mut range = a..=b;
            range.next();
            Ok(range.contains(&b) as usize + 2 * range.is_empty() as usize)
        };
    });
}

#[test]
#[allow(unsafe_code)]
fn unchecked_positions_in_an_array() -> typecl::Result<()> {
    #[kernel]
    fn transpose(id: Id<2>, source: &Array<u8, 2>, target: &mut Array<u8, 2>) {
        // SAFETY: the grid has the target's shape, which is the source's in reverse.
        unsafe { *target.get_unchecked_mut(id) = *source.get_unchecked([id.y(), id.x()]) };
    }

    let source = device().upload(&[1u8, 2, 3, 4, 5, 6])?.reshape([3, 2])?;
    let mut target = device().zeros([2, 3])?;
    transpose::launch(&device(), [2, 3], &source, &mut target)?;
    assert_eq!(target.to_vec()?, [1, 4, 2, 5, 3, 6]);
    assert!(!transpose::source()?.contains("atomic_cmpxchg"));
    Ok(())
}
