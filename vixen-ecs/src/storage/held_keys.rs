//! The keys of one isotope that one entity holds, in order, with their rows.

use std::{mem, slice};

use crate::component::Key;

type KeyPage = Vec<(Key, u32)>;

/// A page that outgrows this is split, so that a new key never shifts many others.
const LONGEST_PAGE: usize = 512;

pub(super) enum HeldKeys {
    Few(KeyPage),
    /// Two or more pages, none of them empty.
    Many(Vec<KeyPage>),
}

impl Default for HeldKeys {
    fn default() -> Self {
        Self::Few(KeyPage::new())
    }
}

impl HeldKeys {
    #[inline]
    fn pages(&self) -> &[KeyPage] {
        match self {
            Self::Few(page) => slice::from_ref(page),
            Self::Many(pages) => pages,
        }
    }

    fn pages_mut(&mut self) -> &mut [KeyPage] {
        match self {
            Self::Few(page) => slice::from_mut(page),
            Self::Many(pages) => pages,
        }
    }

    /// The page and the position where `key` is, or belongs.
    #[inline]
    fn search(&self, key: Key) -> (usize, usize) {
        let pages = self.pages();
        let page = pages[..pages.len() - 1].partition_point(|page| page[page.len() - 1].0 < key);
        (page, pages[page].partition_point(|&(other, _)| other < key))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.last().is_none()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Key> {
        self.pages().iter().flatten().map(|&(key, _)| key)
    }

    pub(super) fn last(&self) -> Option<Key> {
        Some(self.pages().last()?.last()?.0)
    }

    /// The first key that is not below `least`, with its row.
    #[inline]
    pub(super) fn at_least(&self, least: Key) -> Option<(Key, u32)> {
        let (page, at) = self.search(least);
        self.pages()[page].get(at).copied()
    }

    pub(super) fn set(&mut self, key: Key, row: u32) {
        let (index, at) = self.search(key);
        let page = &mut self.pages_mut()[index];
        match page.get_mut(at) {
            Some(entry) if entry.0 == key => entry.1 = row,
            _ => page.insert(at, (key, row)),
        }
        if page.len() > LONGEST_PAGE {
            let upper = page.split_off(LONGEST_PAGE / 2);
            match self {
                Self::Few(lower) => *self = Self::Many(vec![mem::take(lower), upper]),
                Self::Many(pages) => pages.insert(index + 1, upper),
            }
        }
    }

    /// Returns the key's row, if it was there.
    pub(super) fn remove(&mut self, key: Key) -> Option<u32> {
        let (index, at) = self.search(key);
        let page = &mut self.pages_mut()[index];
        page.get(at).filter(|entry| entry.0 == key)?;
        let (_, row) = page.remove(at);
        if let Self::Many(pages) = self
            && pages[index].is_empty()
        {
            pages.remove(index);
            if let [only] = &mut pages[..] {
                *self = Self::Few(mem::take(only));
            }
        }
        Some(row)
    }

    pub(super) fn clear(&mut self) {
        match self {
            Self::Few(page) => page.clear(),
            Self::Many(_) => *self = Self::default(),
        }
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::Few(own), Self::Few(page)) => own.clone_from(page),
            (own, Self::Few(page)) => *own = Self::Few(page.clone()),
            (own, Self::Many(pages)) => *own = Self::Many(pages.clone()),
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.pages_mut().iter_mut().for_each(Vec::shrink_to_fit);
    }
}
