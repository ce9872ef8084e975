//! Reflection of foreign values. Each is a leaf, and is seen only as the RON that serde gives.

#![doc(hidden)]

use std::any::Any;

pub trait Opaque: Any {
    /// `None`, or `Some(..)`. It fails where the type's `Serialize` does.
    fn to_ron(&self) -> Result<String, String>;

    fn read_ron(&mut self, text: &str) -> Result<(), String>;

    /// Fails unless what it writes can be read again.
    fn check(&self) -> Result<(), String>;

    /// `other` is of the same type.
    fn copy_from(&mut self, other: &dyn Opaque);
}

impl dyn Opaque {
    /// Its RON, or else why it has none.
    pub fn text(&self) -> String {
        self.to_ron().unwrap_or_else(|why| why)
    }
}

impl PartialEq for dyn Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.to_ron() == other.to_ron()
    }
}

#[cfg(feature = "serde")]
mod with_serde {
    use std::any::{Any, type_name};

    use serde::Serialize;
    use serde::de::DeserializeOwned;

    use super::Opaque;
    use crate::collections::Foreign;
    use crate::reflect::{Access, Leaf, LeafMut, LeafType, Reflect, Shape, TypeInfo, zero};

    impl<T: Serialize + DeserializeOwned + Clone + 'static> Opaque for Foreign<T> {
        fn to_ron(&self) -> Result<String, String> {
            // ron leaves a line break in a `char` as it is, where other line ends would change it.
            ron::to_string(self)
                .map(|text| text.replace('\n', "\\n").replace('\r', "\\r"))
                .map_err(|why| format!("`{}` cannot be written: {why}", type_name::<T>()))
        }

        fn read_ron(&mut self, text: &str) -> Result<(), String> {
            let read = ron::from_str(text).map(|value| *self = value);
            read.map_err(|why| format!("this is no `{}`: {}", type_name::<T>(), why.code))
        }

        fn check(&self) -> Result<(), String> {
            let read = Self::default().read_ron(&self.to_ron()?);
            read.map_err(|why| format!("what ron writes here does not read back; {why}"))
        }

        fn copy_from(&mut self, other: &dyn Opaque) {
            self.clone_from((other as &dyn Any).downcast_ref().expect("it is of the same type"));
        }
    }

    impl<T: Serialize + DeserializeOwned + Clone + 'static> Reflect for Foreign<T> {}

    impl<T: Serialize + DeserializeOwned + Clone + 'static> Access for Foreign<T> {
        fn type_info() -> &'static TypeInfo {
            &const {
                TypeInfo::builtin::<Self>("Foreign", Shape::Leaf(LeafType::Foreign(type_name::<T>)))
            }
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
}
