//! Components that an entity can hold several of, and their keys.

use std::ops::RangeInclusive;

use super::Stored;

/// A type of which an entity can hold one for each key.
/// Only `#[derive(Component)]` with `#[vixen(isotope = Key)]` implements this.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Copy, IsotopeKey)]
/// enum Slot { Primary, Sidearm }
///
/// #[derive(Clone, Zeroable, Component)]
/// #[vixen(isotope = Slot)]
/// struct Ammo { rounds: u32 }
///
/// let mut world = World::new();
/// let player = world.spawn(());
/// world.isotopes_mut::<Ammo>().insert(player, Slot::Primary, Ammo { rounds: 30 })?;
/// world.isotopes_mut::<Ammo>().get_or_add(player, Slot::Sidearm)?.rounds += 8;
/// let rounds = world.isotopes::<Ammo>().of(player).map(|(_, ammo)| ammo.rounds);
/// assert_eq!(rounds.sum::<u32>(), 38);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an isotope",
    note = "put `#[vixen(isotope = Key)]` beside `#[derive(Component)]`"
)]
pub trait Isotope: Stored {
    /// What tells an entity's values apart.
    type Key: IsotopeKey;
}

/// The key of an [`Isotope`]: an integer of up to 64 bits, or a field-less `Copy` enum with
/// `#[derive(IsotopeKey)]`. Integers are ordered by value, and variants as they are declared.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of an isotope",
    note = "use an integer, or a field-less enum with `#[derive(Clone, Copy, IsotopeKey)]`"
)]
pub trait IsotopeKey: KeyCodec + Copy + Send + Sync + 'static {}

/// Any isotope's key, in the order of the typed keys, or the bits of an edge's target. Other
/// components have the key 0.
pub type Key = u64;

#[doc(hidden)]
pub trait KeyCodec {
    const KEY_SHAPE: &'static KeyShape;
    fn encode_key(self) -> Key;
    fn decode_key(key: Key) -> Self;
}

#[doc(hidden)]
pub enum KeyShape {
    /// A key is the distance from the start of the range.
    Integer(RangeInclusive<i128>),
    /// A key is an index into the names.
    Named(&'static [KeyName]),
}

#[doc(hidden)]
pub struct KeyName {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
}

impl KeyShape {
    /// How many keys there are, or `Key::MAX` if that is less.
    pub fn count(&self) -> Key {
        match self {
            Self::Integer(range) => {
                Key::try_from(range.end() - range.start() + 1).unwrap_or(Key::MAX)
            }
            Self::Named(names) => names.len() as Key,
        }
    }

    pub fn contains(&self, key: Key) -> bool {
        key < self.count() || self.count() == Key::MAX
    }

    /// The key as files and paths spell it.
    pub fn spell(&self, key: Key) -> String {
        match self {
            Self::Integer(range) => (range.start() + i128::from(key)).to_string(),
            Self::Named(names) => names[key as usize].name.to_owned(),
        }
    }

    /// The key that [`spell`](Self::spell) spells so, or advice on what to write instead.
    pub fn parse(&self, text: &str) -> Result<Key, String> {
        match self {
            Self::Integer(range) => match text.parse::<i128>() {
                Ok(number) if range.contains(&number) => Ok((number - range.start()) as Key),
                _ => Err(format!("expected an integer from {} to {}", range.start(), range.end())),
            },
            Self::Named(names) => names
                .iter()
                .position(|key| key.name == text || key.aliases.contains(&text))
                .map(|index| index as Key)
                .ok_or_else(|| crate::suggest::advice(text, names.iter().map(|key| key.name))),
        }
    }
}

macro_rules! integer_keys {
    ($($integer:ty)*) => {$(
        impl IsotopeKey for $integer {}

        impl KeyCodec for $integer {
            const KEY_SHAPE: &'static KeyShape =
                &KeyShape::Integer(Self::MIN as i128..=Self::MAX as i128);

            fn encode_key(self) -> Key {
                (self as i128 - Self::MIN as i128) as Key
            }

            fn decode_key(key: Key) -> Self {
                (key as i128 + Self::MIN as i128) as Self
            }
        }
    )*};
}

integer_keys!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
