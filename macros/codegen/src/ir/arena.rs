use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A list that only grows, indexed by typed handles.
#[derive(Clone, Debug)]
pub struct Arena<T>(Vec<T>);

/// The place of a `T` in its [`Arena`].
pub struct Handle<T>(u32, PhantomData<fn() -> T>);

impl<T> Arena<T> {
    /// Appends `item`.
    pub fn add(&mut self, item: T) -> Handle<T> {
        self.0.push(item);
        Handle::at(self.0.len() - 1)
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The items with their handles, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Handle<T>, &T)> {
        let items = self.0.iter().enumerate();
        items.map(|(index, item)| (Handle::at(index), item))
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        &self.0[handle.index()]
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        &mut self.0[handle.index()]
    }
}

impl<T> Handle<T> {
    /// No item has this one.
    pub(super) const NONE: Self = Self(u32::MAX, PhantomData);

    /// The handle of the item that was added after `index` others.
    pub fn at(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    /// How many items were added before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

// Written out, because derives would demand the same traits of `T`.
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}
