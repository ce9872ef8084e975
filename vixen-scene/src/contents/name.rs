//! What a name in a list of components stands for.

use std::fmt::{self, Display};

use vixen_ecs::__private::{Attachment, ComponentType};
use vixen_ecs::registry;

use super::name_of;
use crate::syntax::Node;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    Component(&'static ComponentType),
    /// One key of an isotope.
    Key(Attachment),
    Unknown(String),
}

impl Name {
    pub(crate) fn of(name: &str) -> Self {
        match registry().find(name) {
            Some(Ok(info)) => Self::Component(info.component_type()),
            _ if let Ok((_, attachment)) = registry().attachment(name) => {
                Self::of_value(attachment)
            }
            _ => Self::Unknown(name.to_owned()),
        }
    }

    pub(crate) fn written(name: Node<'_>) -> Self {
        Self::of(&name.label().unwrap_or_default())
    }

    pub(crate) fn of_value(attachment: Attachment) -> Self {
        if attachment.ty.key_shape().is_some() {
            Self::Key(attachment)
        } else {
            Self::Component(attachment.ty)
        }
    }

    pub(crate) fn ty(&self) -> Option<&'static ComponentType> {
        match *self {
            Self::Component(ty) | Self::Key(Attachment { ty, .. }) => Some(ty),
            Self::Unknown(_) => None,
        }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Component(ty) => f.write_str(super::file_name(ty).unwrap_or_default()),
            Self::Key(attachment) => f.write_str(&name_of(*attachment)),
            Self::Unknown(name) => f.write_str(name),
        }
    }
}
