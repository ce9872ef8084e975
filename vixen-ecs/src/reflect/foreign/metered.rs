//! Reading a foreign value within so many bytes. A short text can stand for a huge value, such as
//! a list of `None` whose elements have room for large arrays.
//!
//! A deserializer stands between the value and ron's. It counts each value as its own size or as
//! the sum of what lies in it, whichever is more.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

/// The size from which a collection's elements are only counted, once there is no room for them.
const LARGE_ELEMENT: u64 = 64;

/// What `text` stands for, and about how many bytes that takes. If those are more than `room`,
/// they are the least that it can take, and the result means nothing.
pub(super) fn from_ron<T: DeserializeOwned>(
    text: &str,
    room: u64,
) -> (ron::error::SpannedResult<T>, u64) {
    let meter = Meter { room, held: Cell::new(0), passed_over: Cell::new(0) };
    let seed = Metered { inner: PhantomData, meter: &meter };
    let result = ron::Options::default().from_str_seed(text, seed);
    (result, meter.held.get().saturating_add(meter.passed_over.get()))
}

struct Meter {
    room: u64,
    held: Cell<u64>,
    /// The bytes of the elements that were only counted.
    passed_over: Cell<u64>,
}

impl Meter {
    fn count<T, E: de::Error>(&self, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let least = self.held.get() + size_of::<T>() as u64;
        let value = read()?;
        self.held.update(|held| held.max(least));
        // Up to here it goes on, to learn of large elements further on.
        if self.held.get() / 2 > self.room {
            return Err(E::custom("it is too large"));
        }
        Ok(value)
    }

    fn has_no_room_for(&self, element: u64) -> bool {
        element >= LARGE_ELEMENT && self.held.get() > self.room
    }

    fn pass_over(&self, element: u64) {
        self.passed_over.update(|bytes| bytes.saturating_add(element));
    }
}

/// Wraps a seed, a deserializer, a visitor or an enum.
struct Metered<'m, Inner> {
    inner: Inner,
    meter: &'m Meter,
}

/// Wraps the items of a group.
struct MeteredItems<'m, Inner> {
    inner: Inner,
    meter: &'m Meter,
    /// The size of a map's last value.
    last_value: u64,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Metered<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<S::Value, D::Error> {
        let meter = self.meter;
        meter.count(|| self.inner.deserialize(Metered { inner, meter }))
    }
}

macro_rules! wrap_visitor {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* inner: V) -> Result<V::Value, Self::Error> {
            let meter = self.meter;
            meter.count(|| self.inner.$method($($name,)* Metered { inner, meter }))
        }
    )*};
}

type Name = &'static str;

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Metered<'_, D> {
    type Error = D::Error;

    wrap_visitor! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: Name)
        deserialize_newtype_struct(name: Name)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: &'static [Name])
        deserialize_enum(name: Name, variants: &'static [Name])
    }
}

macro_rules! pass_on {
    ($($method:ident($($name:ident: $type:ty)?))*) => {$(
        fn $method<E: de::Error>(self, $($name: $type)?) -> Result<V::Value, E> {
            self.inner.$method($($name)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Metered<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    pass_on! {
        visit_none() visit_unit() visit_bool(value: bool) visit_char(value: char)
        visit_f32(value: f32) visit_f64(value: f64) visit_i128(value: i128) visit_u128(value: u128)
        visit_i8(value: i8) visit_i16(value: i16) visit_i32(value: i32) visit_i64(value: i64)
        visit_u8(value: u8) visit_u16(value: u16) visit_u32(value: u32) visit_u64(value: u64)
        visit_str(value: &str) visit_borrowed_str(value: &'de str) visit_string(value: String)
        visit_bytes(value: &[u8]) visit_borrowed_bytes(value: &'de [u8])
        visit_byte_buf(value: Vec<u8>)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Metered { inner, meter: self.meter })
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(Metered { inner, meter: self.meter })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(MeteredItems { inner, meter: self.meter, last_value: 0 })
    }

    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(MeteredItems { inner, meter: self.meter, last_value: 0 })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(Metered { inner, meter: self.meter })
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for MeteredItems<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        inner: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let size = size_of::<S::Value>() as u64;
        if !self.meter.has_no_room_for(size) {
            return self.inner.next_element_seed(Metered { inner, meter: self.meter });
        }
        while self.inner.next_element::<IgnoredAny>()?.is_some() {
            self.meter.pass_over(size);
        }
        Ok(None)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for MeteredItems<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        inner: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if !self.meter.has_no_room_for(self.last_value) {
            return self.inner.next_key_seed(Metered { inner, meter: self.meter });
        }
        while self.inner.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {
            self.meter.pass_over(self.last_value);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<S::Value, A::Error> {
        self.last_value = size_of::<S::Value>() as u64;
        self.inner.next_value_seed(Metered { inner, meter: self.meter })
    }
}

impl<'de, 'm, A: EnumAccess<'de>> EnumAccess<'de> for Metered<'m, A> {
    type Error = A::Error;
    type Variant = Metered<'m, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, inner) = self.inner.variant_seed(seed)?;
        Ok((name, Metered { inner, meter: self.meter }))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, inner: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(Metered { inner, meter: self.meter })
    }

    wrap_visitor! {
        tuple_variant(len: usize)
        struct_variant(fields: &'static [Name])
    }
}
