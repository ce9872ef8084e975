//! A safe description of a type, and safe access to its fields.

// A new shape must not fall into an arm that was written for others.
#![warn(clippy::wildcard_enum_match_arm)]

pub(crate) mod assign;
pub(crate) mod copy;
mod foreign;
#[cfg(any(feature = "glam-0-33", feature = "glam-0-34"))]
mod glam;
mod impls;
mod info;
pub(crate) mod look;
mod map;
mod num;
mod number;
pub(crate) mod pack;
pub(crate) mod path;
pub(crate) mod print;
mod value;
pub(crate) mod walk;
pub(crate) mod zero;

use std::any::Any;

pub use foreign::{Opaque, Spelling};
pub use info::{
    FieldInfo, Fields, Hint, KindId, LeafType, MakeDefault, Shape, Style, TypeInfo, VariantInfo,
};
pub use map::{IsKey, Keyed, MapKey};
pub use number::{Number, NumberMut, NumberType};
pub use value::Value;

use self::pack::{Packer, Unpacker};
use crate::collections::Text;
use crate::entity::Entity;

/// A type that scenes, the inspector and checksums can see into.
/// Only `#[derive(Reflect)]` implements this; `#[derive(Component)]` includes it.
///
/// Numbers, `bool`, `char`, arrays, tuples, [`Entity`], [`Handle`](crate::Handle), [`Text`],
/// [`List`](crate::List), [`Opt`](crate::Opt), [`Map`](crate::Map), `Wrapping`, `Saturating` and an
/// `Option` of a `NonZero` have it. So do glam's vectors, quaternions and matrices, with the feature
/// for their version, and `Foreign` with the feature `serde`. Every field of every variant must be
/// `Zeroable`.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Reflect)]
/// #[repr(u8)]
/// enum Step {
///     Idle = 0,
///     Reach { x: f32, y: f32 },
///     #[vixen(alias = "Kill")]
///     Defeat(Entity),
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved, because it is not `Reflect`",
    note = "if it is your own type, derive `Zeroable` and `Reflect` for it",
    note = "if it is another crate's, hold it as `vixen_ecs::Foreign<{Self}>`, with the feature `serde`",
    note = "to leave it out of files, hold it as `#[vixen(skip)] Opt<{Self}>`",
    note = "for a map, use `vixen_ecs::Map`; glam's types need the feature `glam-0-34` or `glam-0-33`"
)]
pub trait Reflect: Access {}

/// The members of [`Reflect`], kept apart so that they never clash with a user's methods.
///
/// A value is a leaf or has children: the fields of a struct or of the current variant, the
/// elements of an array or a list, or what an `Opt` holds.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved, because it is not `Reflect`",
    note = "derive `Reflect` for it, or leave the field out of files with `#[vixen(skip)]`"
)]
#[doc(hidden)]
pub trait Access: Erased {
    fn type_info() -> &'static TypeInfo
    where
        Self: Sized;

    fn reflected_zero() -> Self
    where
        Self: Sized;

    /// What [`zero::Zeroes`] gives, for a type that the compiler knows to be `Zeroable`.
    fn reflected_zeroes<N: zero::Nesting>(_len: usize) -> Option<Box<dyn Any>>
    where
        Self: Sized,
    {
        None
    }

    fn leaf(&self) -> Option<Leaf<'_>> {
        None
    }

    fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
        None
    }

    fn child(&self, _index: usize) -> Option<&dyn Reflect> {
        None
    }

    fn child_mut(&mut self, _index: usize) -> Option<&mut dyn Reflect> {
        None
    }

    /// What decides the children: the index of an enum's variant, or how many values a list, a
    /// map or an `Opt` holds. It is 0 for every other type.
    fn form(&self) -> usize {
        0
    }

    /// Changes the [`form`](Self::form). The children that this creates are zero. A map has
    /// [another way](Keyed::add).
    fn set_form(&mut self, _form: usize) {}

    /// Takes an element that exists out of a list or a map.
    fn remove_element(&mut self, _index: usize) {}

    /// Zeroes this value's own `skip` fields.
    fn zero_skipped(&mut self) {}

    /// For a [flat](pack) type. As it stands, it serves an enum and a leaf that is no number.
    #[inline]
    fn pack(&self, out: &mut Packer<'_>)
    where
        Self: Sized,
    {
        out.put_scalar(self.leaf(), self.form());
    }

    /// The reverse of [`pack`](Self::pack). Skipped fields stay.
    #[inline]
    fn unpack(&mut self, input: &mut Unpacker<'_>)
    where
        Self: Sized,
    {
        if let Some(form) = input.take_scalar(self.leaf_mut()) {
            self.set_form(form);
        }
    }

    fn keyed(&self) -> Option<&dyn Keyed> {
        None
    }

    fn keyed_mut(&mut self) -> Option<&mut dyn Keyed> {
        None
    }
}

/// The members of [`Access`] that need `Self: Sized`, for use through `dyn`.
pub trait Erased: Any {
    fn info(&self) -> &'static TypeInfo;
    fn set_zero(&mut self);
}

impl<T: Access> Erased for T {
    fn info(&self) -> &'static TypeInfo {
        T::type_info()
    }

    fn set_zero(&mut self) {
        zero::overwrite(self);
    }
}

#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Leaf<'a> {
    Bool(bool),
    Char(char),
    Number(Number, NumberType),
    Text(&'a str),
    Entity(Entity),
    Foreign(&'a dyn Opaque),
}

#[doc(hidden)]
pub enum LeafMut<'a> {
    Bool(&'a mut bool),
    Char(&'a mut char),
    Number(NumberMut<'a>),
    Text(&'a mut Text),
    Entity(&'a mut Entity),
    Foreign(&'a mut dyn Opaque),
}
