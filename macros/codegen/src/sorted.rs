//! Ordered collections for few keys, or keys that come nearly in order. Each type of B-tree would
//! add a tenth of a second to every user's first build.

use std::ops::Range;

/// A map that is a sorted list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortedMap<K, V>(Vec<(K, V)>);

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    fn find(&self, key: &K) -> Result<usize, usize> {
        self.0.binary_search_by(|entry| entry.0.cmp(key))
    }

    /// The value of `key`.
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(key).ok().map(|at| &self.0[at].1)
    }

    /// The value of `key`, which `make` gives if there is none.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let found = self.find(&key);
        let at = found.unwrap_or_else(|at| {
            self.0.insert(at, (key, make()));
            at
        });
        &mut self.0[at].1
    }

    /// Adds or replaces the value of `key`.
    pub fn insert(&mut self, key: K, value: V) {
        match self.find(&key) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => self.0.insert(at, (key, value)),
        }
    }

    /// Keeps the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    /// All entries, in order.
    pub fn entries(&self) -> &[(K, V)] {
        &self.0
    }

    /// The entries whose keys are in `keys`.
    pub fn range(&self, keys: Range<K>) -> &[(K, V)] {
        let [start, end] =
            [keys.start, keys.end].map(|key| self.find(&key).unwrap_or_else(|at| at));
        &self.0[start..end]
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.iter().map(|entry| &entry.0)
    }

    /// The values, in the order of their keys.
    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.0.into_iter().map(|entry| entry.1)
    }
}

/// A set that is a sorted list.
pub type SortedSet<K> = SortedMap<K, ()>;

impl<K: Ord> SortedSet<K> {
    /// Adds `key`, and returns whether it is new.
    pub fn add(&mut self, key: K) -> bool {
        let len = self.0.len();
        self.insert(key, ());
        self.0.len() > len
    }

    /// Adds the keys of `other`, and returns whether any is new.
    pub fn add_all(&mut self, other: &Self) -> bool
    where
        K: Copy,
    {
        other
            .keys()
            .fold(false, |is_new, &key| self.add(key) | is_new)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::SortedMap;

    #[test]
    fn agrees_with_a_b_tree() {
        let (mut list, mut tree) = (SortedMap::default(), BTreeMap::new());
        for step in 0..200u32 {
            let key = step * step % 61;
            if step % 3 == 0 {
                list.insert(key, step);
                tree.insert(key, step);
            } else {
                *list.get_or_insert_with(key, || 7) += 1;
                *tree.entry(key).or_insert(7) += 1;
            }
            let keys = step % 50..step % 50 + 9;
            let expected =
                Vec::from_iter(tree.range(keys.clone()).map(|(&key, &value)| (key, value)));
            assert_eq!(list.range(keys), expected);
            assert_eq!(list.get(&step), tree.get(&step));
        }
        assert_eq!(list.entries(), Vec::from_iter(tree));
    }
}
