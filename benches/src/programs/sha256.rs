//! SHA-256 of many messages of different lengths.

use std::num::Wrapping;
use std::ops::Range;

use sha2::Digest;
use typecl::prelude::*;

use super::Race;
use crate::Result;
use crate::measure::random_bytes;
use crate::opencl::{allocate, upload};

const K: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];
const H: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

#[derive(Clone, DeviceType)]
struct Sha256 {
    state: [u32; 8],
}

impl Default for Sha256 {
    fn default() -> Self {
        Self { state: H }
    }
}

#[device]
impl Sha256 {
    fn compress(&mut self, block: &[u8; 64]) {
        let mut w = [0u32; 64];
        for (word, bytes) in w.iter_mut().zip(block.chunks_exact(4)) {
            *word = u32::from_be_bytes(bytes.try_into().unwrap());
        }
        for i in 16..64 {
            let s0 = w[i - 15].rotate_right(7) ^ w[i - 15].rotate_right(18) ^ (w[i - 15] >> 3);
            let s1 = w[i - 2].rotate_right(17) ^ w[i - 2].rotate_right(19) ^ (w[i - 2] >> 10);
            w[i] = w[i - 16]
                .wrapping_add(s0)
                .wrapping_add(w[i - 7])
                .wrapping_add(s1);
        }
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = self.state;
        for (&k, w) in K.iter().zip(w) {
            let s1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
            let t1 = [s1, (e & f) ^ (!e & g), k, w]
                .into_iter()
                .fold(h, u32::wrapping_add);
            let s0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
            let t2 = (Wrapping(s0) + Wrapping((a & b) ^ (a & c) ^ (b & c))).0;
            (h, g, f, e, d, c, b, a) = (g, f, e, d.wrapping_add(t1), c, b, a, t1.wrapping_add(t2));
        }
        for (s, v) in self.state.iter_mut().zip([a, b, c, d, e, f, g, h]) {
            *s = s.wrapping_add(v);
        }
    }

    fn digest(message: &[u8]) -> [u8; 32] {
        let mut hasher = Self::default();
        let mut blocks = message.chunks_exact(64);
        for block in &mut blocks {
            hasher.compress(block.try_into().expect("64 bytes"));
        }
        let rest = blocks.remainder();
        let mut tail = [0u8; 128];
        tail[..rest.len()].copy_from_slice(rest);
        tail[rest.len()] = 0x80;
        let end = if rest.len() < 56 { 64 } else { 128 };
        tail[end - 8..end].copy_from_slice(&(message.len() as u64 * 8).to_be_bytes());
        let (blocks, _) = tail[..end].as_chunks::<64>();
        for block in blocks {
            hasher.compress(block);
        }
        let mut out = [0; 32];
        for (dst, byte) in out
            .iter_mut()
            .zip(hasher.state.iter().flat_map(|word| word.to_be_bytes()))
        {
            *dst = byte;
        }
        out
    }
}

#[kernel]
fn hash(id: Id<1>, bytes: &[u8], spans: &[Range<u32>], digests: &mut [[u8; 32]]) {
    let span = &spans[id.x()];
    digests[id.x()] = Sha256::digest(&bytes[span.start as usize..span.end as usize]);
}

pub fn run(race: &mut Race<'_>) -> Result {
    let (device, count) = (race.device, race.by_device(1 << 21, 1 << 15));
    let mut ends = vec![0];
    (0..count).for_each(|at| ends.push(ends[at] + fastrand::u32(0..256)));
    let bytes = random_bytes(ends[count] as usize);
    let spans = Vec::from_iter(ends.windows(2).map(|it| it[0]..it[1]));
    let digest =
        |span: &Range<u32>| sha2::Sha256::digest(&bytes[span.start as usize..span.end as usize]);
    let expected = Vec::from_iter(spans.iter().flat_map(digest));

    let (c_bytes, c_ends) = (upload(device, &bytes)?, upload(device, &ends)?);
    let c_digests = allocate::<u8>(device, 32 * count)?;
    let list = |words: &[u32]| String::from_iter(words.iter().map(|it| format!("{it}u, ")));
    let tables = format!(
        "__constant uint K[] = {{{}}}, H[] = {{{}}};\n",
        list(&K),
        list(&H)
    );
    let twins = race.twins(&(tables + include_str!("sha256.cl")), &[count], |kernel| {
        kernel
            .arg(c_bytes.clone())
            .arg(c_ends.clone())
            .arg(c_digests.clone())
            .arg(count as u32);
    })?;

    let (bytes, spans) = (device.upload(&bytes)?, device.upload(&spans)?);
    let digests = std::cell::RefCell::new(device.zeros(count)?);
    race.run(
        &count.to_string(),
        Box::new(|| {
            Ok(hash::launch(
                device,
                count,
                &bytes,
                &spans,
                &mut *digests.borrow_mut(),
            )?)
        }),
        || Ok(digests.borrow().to_vec()?.as_flattened() == expected),
        twins,
        |_| Ok(super::take(&c_digests)? == expected),
    )
}
