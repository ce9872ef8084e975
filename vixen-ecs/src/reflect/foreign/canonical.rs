//! Writing a foreign value so that equal values give equal text.
//!
//! A serializer stands between the value and ron's. It sorts the entries of hashed collections,
//! makes all NaNs one, and spells references. Everything else it passes on.

use std::any::type_name;

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::{Spell, Spelling, TOMBSTONES, entity};
use crate::entity::Entity;

pub(super) fn to_ron(value: &impl Serialize, spell: Spell<'_>) -> Result<String, ron::Error> {
    ron::to_string(&Canonical { inner: value, spell })
}

/// Wraps a value, a serializer, or one of the serializer's groups.
struct Canonical<'a, Inner> {
    inner: Inner,
    spell: Spell<'a>,
}

impl<'a, Inner> Canonical<'a, Inner> {
    fn around<Other>(&self, inner: Other) -> Canonical<'a, Other> {
        Canonical { inner, spell: self.spell }
    }
}

impl<T: Serialize> Serialize for Canonical<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(self.around(serializer))
    }
}

/// Whether a collection, or an iterator over one, has an order that means nothing. Only its name
/// can tell. `IndexMap` and `LinkedHashMap` are not among these.
fn is_hashed<Collection>() -> bool {
    let name = type_name::<Collection>().trim_start_matches('&');
    let path = name.split('<').next().unwrap_or(name);
    let homes = ["std::collections::hash::", "hashbrown::"];
    homes.iter().any(|home| path.starts_with(home))
        || matches!(path.rsplit("::").next(), Some("HashMap" | "HashSet"))
}

/// The entries, by the text of their keys if they come from a hashed `Collection`.
fn in_order<Collection, K: Serialize, V: Serialize>(
    entries: impl Iterator<Item = (K, V)>,
    spell: Spell<'_>,
) -> Result<Vec<(K, V)>, ron::Error> {
    if !is_hashed::<Collection>() {
        return Ok(entries.collect());
    }
    let mut keyed = Vec::new();
    for (key, value) in entries {
        keyed.push((to_ron(&key, spell)?, (key, value)));
    }
    // Two keys are written alike where both are entities that are gone.
    let text = |(_, value): &(K, V)| to_ron(value, spell).ok();
    keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| text(&a.1).cmp(&text(&b.1))));
    Ok(keyed.into_iter().map(|(_, entry)| entry).collect())
}

macro_rules! pass_on {
    ($($method:ident($($name:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($name: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($name),*)
        }
    )*};
}

macro_rules! wrap_value {
    ($($method:ident($($name:ident: $type:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($name: $type,)* value: &T) -> Result<S::Ok, S::Error> {
            let value = self.around(value);
            self.inner.$method($($name,)* &value)
        }
    )*};
}

macro_rules! wrap_group {
    ($($group:ident: $method:ident($($name:ident: $type:ty),*);)*) => {$(
        type $group = Canonical<'a, S::$group>;

        fn $method(self, $($name: $type),*) -> Result<Self::$group, S::Error> {
            Ok(Canonical { inner: self.inner.$method($($name),*)?, spell: self.spell })
        }
    )*};
}

type Name = &'static str;

impl<'a, S: Serializer> Serializer for Canonical<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_u64(self, number: u64) -> Result<S::Ok, S::Error> {
        if !entity::is_being_written() || TOMBSTONES.contains(&number) {
            return self.inner.serialize_u64(number);
        }
        match (self.spell)(Entity::from_bits(number)) {
            Spelling::Bits(bits) => self.inner.serialize_u64(bits),
            Spelling::Id(id) => self.inner.serialize_str(id),
            Spelling::Nobody => self.inner.serialize_none(),
        }
    }

    fn serialize_f32(self, number: f32) -> Result<S::Ok, S::Error> {
        self.inner.serialize_f32(if number.is_nan() { number.abs() } else { number })
    }

    fn serialize_f64(self, number: f64) -> Result<S::Ok, S::Error> {
        self.inner.serialize_f64(if number.is_nan() { number.abs() } else { number })
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<S::Ok, S::Error> {
        let Self { inner: serializer, spell } = self;
        let items = items.into_iter().map(|item| (item, ()));
        let items = in_order::<I, _, _>(items, spell).map_err(S::Error::custom)?;
        serializer.collect_seq(items.into_iter().map(|(inner, ())| Canonical { inner, spell }))
    }

    fn collect_map<K, V, I>(self, entries: I) -> Result<S::Ok, S::Error>
    where
        K: Serialize,
        V: Serialize,
        I: IntoIterator<Item = (K, V)>,
    {
        let Self { inner: serializer, spell } = self;
        let wrap =
            |(key, value)| (Canonical { inner: key, spell }, Canonical { inner: value, spell });
        let entries = in_order::<I, _, _>(entries.into_iter(), spell).map_err(S::Error::custom)?;
        serializer.collect_map(entries.into_iter().map(wrap))
    }

    pass_on! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_i128(value: i128);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u128(value: u128);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    wrap_value! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }

    wrap_group! {
        SerializeSeq: serialize_seq(len: Option<usize>);
        SerializeTuple: serialize_tuple(len: usize);
        SerializeTupleStruct: serialize_tuple_struct(name: Name, len: usize);
        SerializeTupleVariant: serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize);
        SerializeMap: serialize_map(len: Option<usize>);
        SerializeStruct: serialize_struct(name: Name, len: usize);
        SerializeStructVariant: serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize);
    }
}

macro_rules! groups {
    ($($group:ident: $($method:ident($($key:ident)?)),*;)*) => {$(
        impl<G: ser::$group> ser::$group for Canonical<'_, G> {
            type Ok = G::Ok;
            type Error = G::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), G::Error> {
                let value = self.around(value);
                self.inner.$method($($key,)? &value)
            })*

            fn end(self) -> Result<G::Ok, G::Error> {
                self.inner.end()
            }
        }
    )*};
}

groups! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}
