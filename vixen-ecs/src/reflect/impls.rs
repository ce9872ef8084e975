//! `Reflect` for the language's types and Vixen's own.

use std::any::Any;
use std::marker::PhantomData;

use super::pack::{Packer, Unpacker, packs_fields};
use super::zero::{self, InArray, Nesting};
use super::{
    Access, Erased, FieldInfo, Fields, Leaf, LeafMut, LeafType, Reflect, Shape, Style, TypeInfo,
};
use crate::collections::{List, Opt, Text};
use crate::entity::Entity;
use crate::tuples::for_each_tuple;

macro_rules! leaves {
    ($($type:ident: $shape:expr, $variant:ident, $read:expr;)*) => {$(
        impl Reflect for $type {}

        impl Access for $type {
            fn type_info() -> &'static TypeInfo {
                &const { TypeInfo::builtin::<Self>(stringify!($type), Shape::Leaf($shape)) }
            }

            fn reflected_zero() -> Self {
                bytemuck::Zeroable::zeroed()
            }

            zero::is_zeroable!();

            #[inline]
            fn leaf(&self) -> Option<Leaf<'_>> {
                Some(Leaf::$variant($read(self)))
            }

            #[inline]
            fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
                Some(LeafMut::$variant(self))
            }
        }
    )*};
}

leaves! {
    bool: LeafType::Bool, Bool, bool::clone;
    char: LeafType::Char, Char, char::clone;
    Text: LeafType::Text, Text, Text::as_str;
    Entity: LeafType::Entity(None), Entity, Entity::clone;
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
        zero::array()
    }

    fn reflected_zeroes<Outer: Nesting>(len: usize) -> Option<Box<dyn Any>> {
        T::reflected_zeroes::<InArray<Outer, N>>(len)
    }

    elements!();

    #[inline]
    fn pack(&self, out: &mut Packer<'_>) {
        self.iter().for_each(|element| element.pack(out));
    }

    #[inline]
    fn unpack(&mut self, input: &mut Unpacker<'_>) {
        self.iter_mut().for_each(|element| element.unpack(input));
    }
}

impl<T: Reflect> Reflect for List<T> {}

impl<T: Reflect> Access for List<T> {
    fn type_info() -> &'static TypeInfo {
        &const { TypeInfo::builtin::<Self>("List", Shape::List(T::type_info)) }
    }

    fn reflected_zero() -> Self {
        Self::new()
    }

    zero::is_zeroable!();

    elements!();

    fn form(&self) -> usize {
        self.len()
    }

    fn set_form(&mut self, len: usize) {
        zero::resize(self.as_mut_vec(), len);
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

    zero::is_zeroable!();

    fn child(&self, index: usize) -> Option<&dyn Reflect> {
        if index == 0 { Some(self.as_ref()?) } else { None }
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
        if index == 0 { Some(self.as_mut()?) } else { None }
    }

    fn form(&self) -> usize {
        self.is_some().into()
    }

    fn set_form(&mut self, len: usize) {
        if len == 0 {
            self.set_zero();
        } else if self.is_none() {
            *self = Self::Some(T::reflected_zero());
        }
    }
}

impl<T: ?Sized + 'static> Reflect for PhantomData<T> {}

impl<T: ?Sized + 'static> Access for PhantomData<T> {
    fn type_info() -> &'static TypeInfo {
        // It is `()`, but for the name that ron may write for it.
        &const {
            let shape = Shape::Struct(Fields::builtin(Style::Tuple, &[]));
            TypeInfo { aliases: &["PhantomData"], ..TypeInfo::builtin::<()>("", shape) }
        }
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
                    TypeInfo::builtin::<Self>("", Shape::Struct(Fields::builtin(Style::Tuple, list)))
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

            packs_fields!($($index)*);
        }
    };
}

for_each_tuple!(tuple);
