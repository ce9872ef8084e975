//! `Foreign` as a leaf.

use std::any::{Any, type_name};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::canonical::to_ron;
use super::entity::{Met, Reading};
use super::{FindId, Opaque, Spell, Spelling};
use crate::collections::Foreign;
use crate::entity::Entity;
use crate::reflect::{Access, Leaf, LeafMut, LeafType, Reflect, Shape, TypeInfo, zero};

fn parse<T: DeserializeOwned>(text: &str) -> Result<Foreign<T>, String> {
    ron::from_str(text).map_err(|why| format!("this is no `{}`: {}", type_name::<T>(), why.code))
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

    fn read_ron(&mut self, text: &str) -> Result<(), String> {
        *self = parse(text)?;
        Ok(())
    }

    fn read_written(&mut self, text: &str, find: FindId<'_>) -> Result<(), String> {
        // The first reading only learns the ids.
        let (value, met) = Reading::answering(Vec::new(), || parse(text));
        let mut value = value?;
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
            value = Reading::answering(answers, || parse(text)).0?;
        }
        *self = value;
        Ok(())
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
        let read = copy.read_written(&self.write(&spell)?, &mut |_, _| {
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
