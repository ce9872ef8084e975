//! `Reflect` for the language's types and Vixen's own.

use std::marker::PhantomData;

use super::{Access, FieldInfo, Fields, Leaf, LeafMut, Reflect, Shape, Style, TypeInfo};
use crate::collections::{List, Opt, Text};
use crate::entity::Entity;
use crate::tuples::for_each_tuple;

macro_rules! leaves {
    ($($type:ident: $shape:expr, $variant:ident, $read:expr;)*) => {$(
        impl Reflect for $type {}

        impl Access for $type {
            fn type_info() -> &'static TypeInfo {
                &const { TypeInfo::builtin::<Self>(stringify!($type), $shape) }
            }

            fn reflected_zero() -> Self {
                bytemuck::Zeroable::zeroed()
            }

            fn leaf(&self) -> Option<Leaf<'_>> {
                Some(Leaf::$variant($read(self)))
            }

            fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
                Some(LeafMut::$variant(self))
            }
        }
    )*};
}

leaves! {
    bool: Shape::Bool, Bool, bool::clone;
    char: Shape::Char, Char, char::clone;
    Text: Shape::Text, Text, Text::as_str;
    Entity: Shape::Entity(None), Entity, Entity::clone;
}

/// The children of anything that derefs to a slice.
macro_rules! elements {
    () => {
        fn child(&self, index: usize) -> Option<&dyn Reflect> {
            Some(self.get(index)?)
        }

        fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
            Some(self.get_mut(index)?)
        }
    };
}

impl<T: Reflect, const N: usize> Reflect for [T; N] {}

impl<T: Reflect, const N: usize> Access for [T; N] {
    fn type_info() -> &'static TypeInfo {
        &const { TypeInfo::builtin::<Self>("", Shape::Array(T::type_info, N)) }
    }

    fn reflected_zero() -> Self {
        std::array::from_fn(|_| T::reflected_zero())
    }

    elements!();
}

impl<T: Reflect> Reflect for List<T> {}

impl<T: Reflect> Access for List<T> {
    fn type_info() -> &'static TypeInfo {
        &const { TypeInfo::builtin::<Self>("List", Shape::List(T::type_info)) }
    }

    fn reflected_zero() -> Self {
        Self::new()
    }

    elements!();

    fn form(&self) -> usize {
        self.len()
    }

    fn set_form(&mut self, len: usize) {
        self.as_mut_vec().resize_with(len, T::reflected_zero);
    }

    fn remove_element(&mut self, index: usize) {
        self.remove(index);
    }
}

impl<T: Reflect> Reflect for Opt<T> {}

impl<T: Reflect> Access for Opt<T> {
    fn type_info() -> &'static TypeInfo {
        &const { TypeInfo::builtin::<Self>("Opt", Shape::Opt(T::type_info)) }
    }

    fn reflected_zero() -> Self {
        Self::None
    }

    fn child(&self, index: usize) -> Option<&dyn Reflect> {
        Some(self.as_ref().filter(|_| index == 0)?)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
        Some(self.as_mut().filter(|_| index == 0)?)
    }

    fn form(&self) -> usize {
        self.is_some().into()
    }

    fn set_form(&mut self, len: usize) {
        match len {
            0 => *self = Self::None,
            _ => _ = self.get_or_insert_with(T::reflected_zero),
        }
    }
}

impl<T: ?Sized + 'static> Reflect for PhantomData<T> {}

impl<T: ?Sized + 'static> Access for PhantomData<T> {
    fn type_info() -> &'static TypeInfo {
        <()>::type_info()
    }

    fn reflected_zero() -> Self {
        Self
    }
}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<$($type: Reflect),*> Reflect for ($($type,)*) {}

        #[allow(clippy::unused_unit)]
        impl<$($type: Reflect),*> Access for ($($type,)*) {
            fn type_info() -> &'static TypeInfo {
                &const {
                    let list = &const { [$(FieldInfo::builtin(stringify!($index), $type::type_info)),*] };
                    TypeInfo::builtin::<Self>("", Shape::Struct(Fields { style: Style::Tuple, list }))
                }
            }

            fn reflected_zero() -> Self {
                ($($type::reflected_zero(),)*)
            }

            fn child(&self, index: usize) -> Option<&dyn Reflect> {
                match index {
                    $($index => Some(&self.$index),)*
                    _ => None,
                }
            }

            fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
                match index {
                    $($index => Some(&mut self.$index),)*
                    _ => None,
                }
            }
        }
    };
}

for_each_tuple!(tuple);
