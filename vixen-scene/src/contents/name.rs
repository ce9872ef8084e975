//! What a name in a list of components, or at the start of a path, stands for.

use std::fmt::{self, Display};
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, ComponentType, path};
use vixen_ecs::{Entity, Error, registry};

use super::{Ids, file_name, id_of_target};
use crate::syntax::Node;
use crate::syntax::literal::{push_text, spelt};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    Component(&'static ComponentType),
    /// One key of an isotope.
    Key(Attachment),
    /// The edge to the entity that has this id.
    Edge(&'static ComponentType, Arc<str>),
    Unknown(String),
}

/// Has the registry read a name, and notes the id of its target instead of looking for that.
fn read<T>(
    text: &str,
    lookup: impl FnOnce(
        &mut dyn FnMut(&str) -> Result<Entity, String>,
    ) -> Result<(Attachment, T), Error>,
) -> Result<(Name, T), Error> {
    let mut id = None;
    let (attachment, rest) = lookup(&mut |spelt| {
        // Otherwise `Likes.amount` would be the edge to "amount".
        if !text[..spelt.as_ptr().addr() - text.as_ptr().addr()].ends_with('[') {
            return Err("a target's id comes first, in brackets, as `[id]`".to_owned());
        }
        id = Some(path::read_id(spelt).into());
        Ok(Entity::NONE)
    })?;
    Ok((
        id.map_or_else(|| Name::of_value(attachment, &[]), |id| Name::Edge(attachment.ty, id)),
        rest,
    ))
}

impl Name {
    pub(crate) fn of(name: &str) -> Self {
        match registry().find(name) {
            Some(Ok(info)) => Self::Component(info.component_type()),
            _ => Self::of_one_value(name).unwrap_or_else(|_| Self::Unknown(name.to_owned())),
        }
    }

    /// An isotope needs its key here, and a relation its target.
    pub(crate) fn of_one_value(name: &str) -> Result<Self, Error> {
        Ok(read(name, |find| Ok((registry().attachment(name, find)?.1, ())))?.0)
    }

    /// The one value that a path starts with, and the rest of the path.
    pub(crate) fn split(path: &str) -> Result<(Self, &str), Error> {
        read(path, |find| registry().split_path(path, find).map(|(_, value, rest)| (value, rest)))
    }

    pub(crate) fn written(name: Node<'_>) -> Self {
        Self::of(&name.label().unwrap_or_default())
    }

    /// A target that has none of `ids` is shown as `..`.
    pub(crate) fn of_value(attachment: Attachment, ids: &Ids) -> Self {
        match attachment.target() {
            Some(target) => {
                Self::Edge(attachment.ty, id_of_target(ids, target).unwrap_or("..").into())
            }
            None if attachment.ty.is_keyed() => Self::Key(attachment),
            None => Self::Component(attachment.ty),
        }
    }

    pub(crate) fn ty(&self) -> Option<&'static ComponentType> {
        match *self {
            Self::Component(ty) | Self::Key(Attachment { ty, .. }) | Self::Edge(ty, _) => Some(ty),
            Self::Unknown(_) => None,
        }
    }

    /// The name without its key or its target.
    pub(crate) fn whole(&self) -> Self {
        self.ty().map_or_else(|| self.clone(), Self::Component)
    }

    /// Its key or its target, as the map of its component has it.
    pub(crate) fn map_key(&self) -> Option<String> {
        match self {
            Self::Key(Attachment { ty, key }) => Some(ty.key_shape()?.spell(*key)),
            Self::Edge(_, id) => Some(spelt(push_text, id)),
            Self::Component(_) | Self::Unknown(_) => None,
        }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.ty().and_then(file_name).unwrap_or_default();
        match self {
            Self::Component(_) => f.write_str(name),
            Self::Key(attachment) => f.write_str(&attachment.spell(name)),
            Self::Edge(_, id) => write!(f, "{name}[{}]", path::spell_id(id)),
            Self::Unknown(name) => f.write_str(name),
        }
    }
}
