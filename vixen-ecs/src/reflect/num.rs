//! `Reflect` for the types of `std::num` whose zero is a value.

use std::num::{NonZero, Saturating, Wrapping};

use super::number::NonZeroPlace;
use super::pack::packs_fields;
use super::{
    Access, FieldInfo, Leaf, LeafMut, LeafType, Number, NumberMut, NumberType, Reflect, Shape,
    TypeInfo, zero,
};

macro_rules! wrappers {
    ($($wrapper:ident)*) => {$(
        impl<T: Reflect> Reflect for $wrapper<T> {}

        impl<T: Reflect> Access for $wrapper<T> {
            fn type_info() -> &'static TypeInfo {
                &const {
                    let field = &const { FieldInfo::builtin("0", T::type_info) };
                    TypeInfo::builtin::<Self>(stringify!($wrapper), Shape::Newtype(field))
                }
            }

            fn reflected_zero() -> Self {
                Self(T::reflected_zero())
            }

            fn child(&self, index: usize) -> Option<&dyn Reflect> {
                if index == 0 { Some(&self.0) } else { None }
            }

            fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
                if index == 0 { Some(&mut self.0) } else { None }
            }

            packs_fields!(0);
        }
    )*};
}

wrappers!(Wrapping Saturating);

macro_rules! non_zeroes {
    ($($type:ident $variant:ident $wide:ident)*) => {$(
        impl NonZeroPlace for NonZero<$type> {
            fn number(&self) -> (Number, NumberType) {
                (Number::$wide(self.get() as _), NumberType::$variant)
            }

            fn set(&mut self, number: Number) -> bool {
                number.to_integer().and_then(Self::new).map(|new| *self = new).is_some()
            }
        }

        // It has no zero, and so can stand only where it is written, which is in no flat type.
        impl Reflect for NonZero<$type> {}

        impl Access for NonZero<$type> {
            fn type_info() -> &'static TypeInfo {
                const SHAPE: Shape = Shape::Leaf(LeafType::Number(NumberType::$variant));
                &const { TypeInfo::builtin::<Self>(concat!("NonZero", stringify!($variant)), SHAPE) }
            }

            fn reflected_zero() -> Self {
                const { Self::new(1).unwrap() }
            }

            fn leaf(&self) -> Option<Leaf<'_>> {
                let (number, ty) = self.number();
                Some(Leaf::Number(number, ty))
            }

            fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
                Some(LeafMut::Number(NumberMut::NonZero(self)))
            }
        }

        impl Reflect for Option<NonZero<$type>> {}

        impl Access for Option<NonZero<$type>> {
            fn type_info() -> &'static TypeInfo {
                &const { TypeInfo::builtin::<Self>("Option", Shape::Opt(NonZero::<$type>::type_info)) }
            }

            fn reflected_zero() -> Self {
                None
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
                *self = (len > 0).then(|| self.unwrap_or_else(NonZero::reflected_zero));
            }
        }
    )*};
}

non_zeroes! {
    u8 U8 Unsigned u16 U16 Unsigned u32 U32 Unsigned u64 U64 Unsigned u128 U128 Unsigned
    usize Usize Unsigned i8 I8 Signed i16 I16 Signed i32 I32 Signed i64 I64 Signed
    i128 I128 Signed isize Isize Signed
}
