//! serde's traits for `Entity`. To any other program it is its bits.
//!
//! serde carries no context down to a field, so an entity inside a foreign value and Vixen find
//! each other through the thread.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::TOMBSTONES;
use crate::entity::Entity;

thread_local! {
    static IS_WRITING: Cell<bool> = const { Cell::new(false) };
    static READING: RefCell<Option<Reading>> = const { RefCell::new(None) };
}

/// Runs its job when it is dropped, and so also after a panic.
struct Finally<Job: FnMut()>(Job);

impl<Job: FnMut()> Drop for Finally<Job> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Whether the `u64` that a serializer has just been given is an entity.
pub(super) fn is_being_written() -> bool {
    IS_WRITING.get()
}

impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        IS_WRITING.set(true);
        let _reset = Finally(|| IS_WRITING.set(false));
        serializer.serialize_u64(self.to_bits())
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if READING.with_borrow(Option::is_some) {
            deserializer.deserialize_any(ReferenceVisitor)
        } else {
            u64::deserialize(deserializer).map(Self::from_bits)
        }
    }
}

/// A reference that a text has, other than to nobody.
pub(super) enum Met {
    Bits,
    Id {
        id: String,
        /// Of its first byte, if the reader lent it from the text.
        address: Option<usize>,
    },
}

/// One pass over the text of a foreign value in a file.
pub(super) struct Reading {
    met: Vec<Met>,
    /// The entity of each id, in the order of meeting them.
    answers: Vec<Entity>,
}

impl Reading {
    /// Runs `read`, in which an id beyond the `answers` gives a stand-in of its own.
    pub(super) fn answering<R>(answers: Vec<Entity>, read: impl FnOnce() -> R) -> (R, Vec<Met>) {
        let mut outer = READING.replace(Some(Self { met: Vec::new(), answers }));
        let _restore = Finally(|| READING.set(outer.take()));
        let result = read();
        (result, READING.take().map_or(Vec::new(), |reading| reading.met))
    }

    /// Forgets what the present reading has met, if there is one.
    pub(super) fn start_again() {
        READING.with_borrow_mut(|reading| {
            if let Some(reading) = reading {
                reading.met.clear();
            }
        });
    }

    fn meet(met: Met) -> Entity {
        READING.with_borrow_mut(|reading| {
            let reading = reading.as_mut().expect("the visitor serves only a reading");
            let index = reading.met.len();
            reading.met.push(met);
            reading.answers.get(index).copied().unwrap_or(Entity::new(index as u32, 1))
        })
    }
}

struct ReferenceVisitor;

impl<'de> Visitor<'de> for ReferenceVisitor {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity's id in double quotes, or `None`")
    }

    fn visit_none<E: de::Error>(self) -> Result<Entity, E> {
        Ok(Entity::NONE)
    }

    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Entity, E> {
        let entity = Entity::from_bits(bits);
        if !entity.is_none() && !TOMBSTONES.contains(&bits) {
            Reading::meet(Met::Bits);
        }
        Ok(entity)
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<Entity, E> {
        Ok(Reading::meet(Met::Id { id: id.to_owned(), address: None }))
    }

    fn visit_borrowed_str<E: de::Error>(self, id: &'de str) -> Result<Entity, E> {
        Ok(Reading::meet(Met::Id { id: id.to_owned(), address: Some(id.as_ptr().addr()) }))
    }
}
