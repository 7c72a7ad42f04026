//! The bytes of one file: a checksum of the rest, the length of the key, the key and the value.
//!
//! The whole key is there, so two keys with the same file name cannot be confused.

use std::hash::{DefaultHasher, Hasher};

/// It may change with Rust's version, which only makes old entries misses.
pub fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

pub fn encode(key: &[u8], value: &[u8]) -> Vec<u8> {
    let rest = [&(key.len() as u64).to_le_bytes(), key, value].concat();
    [&hash(&rest).to_le_bytes(), &rest[..]].concat()
}

/// The value, if the file is whole and has this key.
pub fn decode(key: &[u8], file: Vec<u8>) -> Option<Vec<u8>> {
    let (checksum, rest) = file.split_first_chunk()?;
    let value = rest
        .strip_prefix(&(key.len() as u64).to_le_bytes())?
        .strip_prefix(key)?;
    (*checksum == hash(rest).to_le_bytes()).then(|| value.to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_with_the_same_key_gives_its_value() {
        let file = encode(b"key", b"value");
        assert_eq!(decode(b"key", file.clone()), Some(b"value".to_vec()));
        for other in [&b"ke"[..], b"keyv", b"kez", b""] {
            assert_eq!(decode(other, file.clone()), None);
        }
        for at in 0..file.len() {
            assert_eq!(decode(b"key", file[..at].to_vec()), None);
            let mut changed = file.clone();
            changed[at] ^= 1;
            assert_eq!(decode(b"key", changed), None);
        }
    }
}
