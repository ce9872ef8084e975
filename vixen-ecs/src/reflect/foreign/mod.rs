//! Reflection of foreign values. Each is a leaf, and is seen only as the RON that serde gives.
#![doc(hidden)]

#[cfg(feature = "serde")]
mod canonical;
#[cfg(feature = "serde")]
mod entity;
#[cfg(feature = "serde")]
mod metered;
#[cfg(feature = "serde")]
mod with_serde;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;

use crate::entity::Entity;

/// The bits of handles whose slots no world has. Each stands for one key whose entity is gone, is
/// written as its number, and is no reference.
const TOMBSTONES: Range<u64> = 0xFFFF_FFFF_8000_0000..0xFFFF_FFFF_F000_0000;

/// How a reference stands in the text of a foreign value.
pub enum Spelling<'a> {
    Bits(u64),
    Id(&'a str),
    Nobody,
}

/// Spells each reference in a foreign value.
pub type Spell<'a> = &'a dyn Fn(Entity) -> Spelling<'a>;

/// Gives the entity that has an id. It is also told where in the text the id lies, if that is known.
pub type FindId<'a> = &'a mut dyn FnMut(&str, Option<usize>) -> Result<Entity, String>;

pub trait Opaque: Any {
    /// `None`, or `Some(..)`. It fails where the type's `Serialize` does.
    fn write(&self, spell: Spell<'_>) -> Result<String, String>;

    /// Reads a text whose references are the bits of handles. It returns about how many bytes the
    /// value takes. If those are more than `room`, it stays as it was.
    fn read_ron(&mut self, text: &str, room: u64) -> Result<u64, String>;

    /// The same for a file's text, whose references are ids. Files before version 3 have bits,
    /// which say nothing of the scene, so a value that has those is left *unlinked*: it keeps its
    /// numbers, and shows no references.
    fn read_written(&mut self, text: &str, room: u64, find: FindId<'_>) -> Result<u64, String>;

    /// Has an unlinked value show its references again.
    fn link(&mut self);

    fn is_linked(&self) -> bool;

    /// Fails unless what it writes in a file can be read again.
    fn check(&self) -> Result<(), String>;

    fn boxed(&self) -> Box<dyn Opaque>;

    /// `other` is of the same type.
    fn copy_from(&mut self, other: &dyn Opaque);
}

impl dyn Opaque {
    /// Its RON with the bits of each handle, or else why it has none.
    pub fn text(&self) -> String {
        self.spelt(&|entity| Spelling::Bits(entity.to_bits()))
    }

    /// Its RON, or else why it has none.
    pub fn spelt(&self, spell: Spell<'_>) -> String {
        self.write(spell).unwrap_or_else(|why| why)
    }

    /// The entities that it refers to, sorted and distinct, without `Entity::NONE`.
    pub fn references(&self) -> Vec<Entity> {
        let mut found = self.gather_references();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// At least as many as the references in its text.
    pub fn mentions(&self) -> usize {
        self.gather_references().len()
    }

    fn gather_references(&self) -> Vec<Entity> {
        let found = RefCell::new(Vec::new());
        // What cannot be written is refused where it is saved.
        _ = self.write(&|entity| {
            found.borrow_mut().extend(entity.some());
            Spelling::Bits(entity.to_bits())
        });
        found.into_inner()
    }

    /// Replaces each reference. serde lends no field, so the value is read again from its text.
    pub fn remap(&mut self, remap: impl FnMut(Entity) -> Entity) {
        let old = self.references();
        let new: Vec<_> = old.iter().copied().map(remap).collect();
        if new == old {
            return;
        }
        let count = self.count_entities();
        let original = self.boxed();
        self.rebuild(&*original, &old, &new);
        // Keys that have all become `NONE` would be one entry, so each gets a tombstone instead.
        if self.count_entities() < count {
            let mut tombstones = original.tombstones_after_own();
            let keep_apart = |entity: Entity| entity.some().or_else(|| tombstones.next());
            let new: Vec<_> = new.into_iter().filter_map(keep_apart).collect();
            self.rebuild(&*original, &old, &new);
        }
    }

    /// Makes it `original` with each of `old`, which are sorted, replaced by that of `new`.
    fn rebuild(&mut self, original: &Self, old: &[Entity], new: &[Entity]) {
        let replaced = |entity| old.binary_search(&entity).map_or(entity, |index| new[index]);
        if let Ok(text) = original.write(&|entity| Spelling::Bits(replaced(entity).to_bits())) {
            // What does not read back is refused where it is saved.
            _ = self.read_ron(&text, u64::MAX);
        }
    }

    /// How many references it has, with those to nobody.
    fn count_entities(&self) -> usize {
        let count = Cell::new(0);
        _ = self.write(&|entity| {
            count.update(|count| count + 1);
            Spelling::Bits(entity.to_bits())
        });
        count.get()
    }

    fn tombstones_after_own(&self) -> impl Iterator<Item = Entity> + use<> {
        let text = self.text();
        let numbers =
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok());
        let own = numbers.filter(|&bits| TOMBSTONES.contains(&bits));
        (own.max().map_or(TOMBSTONES.start, |last| last + 1)..TOMBSTONES.end).map(Entity::from_bits)
    }

    /// Whether the two are equal. `is_same` compares a reference of this with one of `other`.
    pub fn is_like(&self, other: &Self, is_same: &impl Fn(Entity, Entity) -> bool) -> bool {
        let own = self.references();
        let others = other.references();
        if own.is_empty() && others.is_empty() || !self.is_linked() || !other.is_linked() {
            return self == other;
        }
        let mut partners = Vec::new();
        for (index, &entity) in own.iter().enumerate() {
            let likeliest_first = others.get(index).into_iter().chain(&others);
            let mut candidates = likeliest_first.copied().chain([Entity::NONE]);
            match candidates.find(|&candidate| is_same(entity, candidate)) {
                Some(partner) => partners.push(partner),
                None => return false,
            }
        }
        let mut translated = self.boxed();
        let mut partners = partners.into_iter();
        translated.remap(|_| partners.next().unwrap_or_default());
        *translated == *other
    }
}

impl PartialEq for dyn Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}
