//! Numbers of every width, behind one interface.

#![doc(hidden)]

use std::fmt;

use super::pack::{Packer, Unpacker};
use super::{Access, Leaf, LeafMut, LeafType, Reflect, Shape, TypeInfo, zero};

/// A number, widened without loss.
#[derive(Clone, Copy)]
pub enum Number {
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
}

impl Number {
    /// Bits that are equal exactly when two numbers of one type are the same; all NaNs are.
    pub fn identity(self) -> u128 {
        match self {
            Self::Signed(number) => number as u128,
            Self::Unsigned(number) => number,
            Self::F32(_) | Self::F64(_) if self.to_f64().is_nan() => u128::MAX,
            Self::F32(_) | Self::F64(_) => self.to_f64().to_bits().into(),
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Signed(number) => number as f64,
            Self::Unsigned(number) => number as f64,
            Self::F32(number) => number.into(),
            Self::F64(number) => number,
        }
    }

    pub(super) fn to_integer<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        match self {
            Self::Signed(number) => T::try_from(number).ok(),
            Self::Unsigned(number) => T::try_from(number).ok(),
            Self::F32(_) | Self::F64(_) => {
                let whole = self.to_f64() as i128;
                let is_exact = whole as f64 == self.to_f64() && whole != i128::MAX;
                if is_exact { T::try_from(whole).ok() } else { None }
            }
        }
    }

    fn to_f32(self) -> Option<f32> {
        let narrowed = match self {
            Self::Signed(number) => number as f32,
            Self::Unsigned(number) => number as f32,
            Self::F32(number) => number,
            Self::F64(number) => number as f32,
        };
        if narrowed.is_finite() == self.to_f64().is_finite() { Some(narrowed) } else { None }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

/// The shortest text that reads back as the same number.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(number) => fmt::Display::fmt(number, f),
            Self::Unsigned(number) => fmt::Display::fmt(number, f),
            Self::F32(number) => fmt::Debug::fmt(number, f),
            Self::F64(number) => fmt::Debug::fmt(number, f),
        }
    }
}

/// A number that cannot lend its bits, since it must not become 0.
pub trait NonZeroPlace {
    fn number(&self) -> (Number, NumberType);
    fn set(&mut self, number: Number) -> bool;
}

macro_rules! numbers {
    ($($variant:ident($type:ident) as $wide:ident by $narrow:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum NumberType {
            $($variant),*
        }

        pub enum NumberMut<'a> {
            $($variant(&'a mut $type),)*
            NonZero(&'a mut dyn NonZeroPlace),
        }

        impl NumberType {
            /// The size of the type on a 64-bit machine.
            pub(crate) fn portable_size(self) -> usize {
                match self {
                    _ if matches!(self, Self::Usize | Self::Isize) => 8,
                    $(Self::$variant => size_of::<$type>()),*
                }
            }

            /// The range of the type, in words.
            pub(super) fn range(self) -> String {
                match self {
                    $(Self::$variant => format!("{:?} to {:?}", $type::MIN, $type::MAX)),*
                }
            }
        }

        impl NumberMut<'_> {
            /// Stores `number` if the type has room for it, and says whether it had.
            #[inline]
            #[must_use]
            pub fn set(self, number: Number) -> bool {
                match self {
                    $(Self::$variant(place) => $narrow(number).map(|n| *place = n).is_some(),)*
                    Self::NonZero(place) => place.set(number),
                }
            }

            pub fn get(&self) -> Number {
                match self {
                    $(Self::$variant(place) => Number::$wide(**place as _),)*
                    Self::NonZero(place) => place.number().0,
                }
            }

            #[inline]
            pub fn number_type(&self) -> NumberType {
                match self {
                    $(Self::$variant(_) => NumberType::$variant,)*
                    Self::NonZero(place) => place.number().1,
                }
            }

            /// The address and size of the number, if any bits make one.
            pub(crate) fn extent(self) -> Option<(usize, usize)> {
                match self {
                    $(Self::$variant(place) => Some(((&raw mut *place).addr(), size_of::<$type>())),)*
                    Self::NonZero(_) => None,
                }
            }
        }

        $(
            impl Reflect for $type {}

            impl Access for $type {
                fn type_info() -> &'static TypeInfo {
                    const SHAPE: Shape = Shape::Leaf(LeafType::Number(NumberType::$variant));
                    &const { TypeInfo::builtin::<Self>(stringify!($type), SHAPE) }
                }

                fn reflected_zero() -> Self {
                    Self::default()
                }

                zero::is_zeroable!();

                fn leaf(&self) -> Option<Leaf<'_>> {
                    Some(Leaf::Number(Number::$wide(*self as _), NumberType::$variant))
                }

                fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
                    Some(LeafMut::Number(NumberMut::$variant(self)))
                }

                #[inline]
                fn pack(&self, out: &mut Packer<'_>) {
                    out.put(self.to_ne_bytes());
                }

                #[inline]
                fn unpack(&mut self, input: &mut Unpacker<'_>) {
                    *self = Self::from_ne_bytes(input.take());
                }
            }

            impl From<$type> for super::Value {
                fn from(number: $type) -> Self {
                    Self::from_number(Number::$wide(number as _))
                }
            }
        )*
    };
}

numbers! {
    U8(u8) as Unsigned by Number::to_integer;
    U16(u16) as Unsigned by Number::to_integer;
    U32(u32) as Unsigned by Number::to_integer;
    U64(u64) as Unsigned by Number::to_integer;
    U128(u128) as Unsigned by Number::to_integer;
    Usize(usize) as Unsigned by Number::to_integer;
    I8(i8) as Signed by Number::to_integer;
    I16(i16) as Signed by Number::to_integer;
    I32(i32) as Signed by Number::to_integer;
    I64(i64) as Signed by Number::to_integer;
    I128(i128) as Signed by Number::to_integer;
    Isize(isize) as Signed by Number::to_integer;
    F32(f32) as F32 by Number::to_f32;
    F64(f64) as F64 by |number: Number| Some(number.to_f64());
}

impl NumberType {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}
