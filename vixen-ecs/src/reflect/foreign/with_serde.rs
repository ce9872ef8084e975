//! `Foreign` as a leaf.

use std::any::{Any, type_name};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::canonical::to_ron;
use super::entity::{Met, Reading};
use super::{FindId, Opaque, Spell, Spelling, metered};
use crate::collections::Foreign;
use crate::entity::Entity;
use crate::reflect::{Access, Leaf, LeafMut, LeafType, Reflect, Shape, TypeInfo, zero};

/// A value of more bytes than these is measured before it is made.
const BYTES_ON_TRUST: u64 = 16 << 20;

/// The value unless it takes more than `room`, and about how many bytes it takes.
fn parse<T: DeserializeOwned>(text: &str, room: u64) -> Result<(Option<Foreign<T>>, u64), String> {
    let trusted = room.min(BYTES_ON_TRUST);
    let (mut value, mut bytes) = metered::from_ron(text, trusted);
    if bytes > trusted && bytes <= room {
        drop(value);
        Reading::start_again();
        (value, bytes) = metered::from_ron(text, room);
    }
    match value {
        _ if bytes > room => Ok((None, bytes)),
        Ok(value) => Ok((Some(value), bytes)),
        Err(why) => Err(format!("this is no `{}`: {}", type_name::<T>(), why.code)),
    }
}

impl<T: Serialize + DeserializeOwned + Clone + 'static> Opaque for Foreign<T> {
    fn write(&self, spell: Spell<'_>) -> Result<String, String> {
        let written = if self.is_linked() {
            to_ron(self, spell)
        } else {
            to_ron(self, &|entity| Spelling::Bits(entity.to_bits()))
        };
        match written {
            // ron leaves a line break in a `char` as it is, where other line ends would change it.
            Ok(text) => Ok(text.replace('\n', "\\n").replace('\r', "\\r")),
            Err(why) => Err(format!("`{}` cannot be written: {why}", type_name::<T>())),
        }
    }

    fn read_ron(&mut self, text: &str, room: u64) -> Result<u64, String> {
        let (value, bytes) = parse(text, room)?;
        if let Some(value) = value {
            *self = value;
        }
        Ok(bytes)
    }

    fn read_written(&mut self, text: &str, room: u64, find: FindId<'_>) -> Result<u64, String> {
        // The first reading only learns the ids.
        let (parsed, met) = Reading::answering(Vec::new(), || parse(text, room));
        let (value, bytes) = parsed?;
        let Some(mut value) = value else { return Ok(bytes) };
        let mut answers = Vec::new();
        let mut has_bits = false;
        for met in met {
            match met {
                Met::Bits => has_bits = true,
                Met::Id { id, address } => {
                    let offset = address.and_then(|at| at.checked_sub(text.as_ptr().addr()));
                    answers.push(find(&id, offset.filter(|&offset| offset < text.len()))?);
                }
            }
        }
        if has_bits && !answers.is_empty() {
            return Err("this has both ids and numbers for entities; write an id for each".into());
        } else if has_bits {
            value.unlink();
        } else if !answers.is_empty() {
            Reading::answering(answers, || value.read_ron(text, room)).0?;
        }
        *self = value;
        Ok(bytes)
    }

    fn link(&mut self) {
        self.get_mut();
    }

    fn is_linked(&self) -> bool {
        !self.is_unlinked()
    }

    fn check(&self) -> Result<(), String> {
        let spell = |entity: Entity| match entity {
            Entity::NONE => Spelling::Nobody,
            _ => Spelling::Id("any"),
        };
        let mut count = 0;
        let mut copy = Self::default();
        let read = copy.read_written(&self.write(&spell)?, u64::MAX, &mut |_, _| {
            count += 1;
            Ok(Entity::new(count, 1))
        });
        read.map_err(|why| format!("what ron writes here does not read back; {why}"))?;
        if (&copy as &dyn Opaque).mentions() >= (self as &dyn Opaque).mentions()
            || !self.is_linked()
        {
            return Ok(());
        }
        Err("what ron writes here does not read back; an entity's id would be taken for a text, so give its enum a tag".into())
    }

    fn boxed(&self) -> Box<dyn Opaque> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, other: &dyn Opaque) {
        self.clone_from((other as &dyn Any).downcast_ref().expect("it is of the same type"));
    }
}

impl<T: Serialize + DeserializeOwned + Clone + 'static> Reflect for Foreign<T> {}

impl<T: Serialize + DeserializeOwned + Clone + 'static> Access for Foreign<T> {
    fn type_info() -> &'static TypeInfo {
        &const { TypeInfo::builtin::<Self>("Foreign", Shape::Leaf(LeafType::Foreign(type_name::<T>))) }
    }

    fn reflected_zero() -> Self {
        Self::default()
    }

    zero::is_zeroable!();

    fn leaf(&self) -> Option<Leaf<'_>> {
        Some(Leaf::Foreign(self))
    }

    fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
        Some(LeafMut::Foreign(self))
    }
}
