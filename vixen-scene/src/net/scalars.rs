//! The words of a type that are always in the same places, and where a packed value has them.

use vixen_ecs::__dynamic::{
    AnyComponent, LeafType, Number, NumberType, Packer, Shape, Unpacker, packed_size,
};
use vixen_ecs::TypeInfo;

use super::image::are_alike;
use super::scale::Scale;

/// A number, a `bool`, a `char`, a reference, or an enum without fields.
struct Scalar {
    offset: usize,
    /// What it is packed as.
    ty: NumberType,
    scale: Scale,
    /// `None` if it takes more than that to tell whether a word is valid.
    greatest: Option<u64>,
}

/// Those that are sent, up to the first piece whose words are not always as many.
pub(super) struct Scalars {
    list: Vec<Scalar>,
    /// Of the fields so far, private ones too.
    size: usize,
    is_direct: bool,
    takes_any_words: bool,
    has_private_fields: bool,
}

impl Scalars {
    pub(super) fn of(info: &TypeInfo) -> Self {
        let mut scalars = Self {
            list: Vec::new(),
            size: 0,
            is_direct: packed_size(info).is_some(),
            takes_any_words: false,
            has_private_fields: false,
        };
        let is_whole = scalars.add(info, Scale::EXACT).is_some();
        let is_unbounded = |scalar: &Scalar| scalar.greatest == Some(u64::MAX);
        scalars.is_direct &= is_whole;
        scalars.takes_any_words = is_whole && scalars.list.iter().all(is_unbounded);
        scalars
    }

    /// `None` where the list ends.
    fn add(&mut self, info: &TypeInfo, scale: Scale) -> Option<()> {
        let (ty, greatest) = match info.shape {
            Shape::Leaf(LeafType::Number(ty)) if info.size <= size_of::<u64>() => {
                (ty, Some(u64::MAX))
            }
            Shape::Leaf(LeafType::Bool) => (NumberType::U8, Some(1)),
            Shape::Leaf(LeafType::Char) => (NumberType::U32, None),
            Shape::Leaf(LeafType::Entity(_)) => {
                self.is_direct = false;
                (NumberType::U64, None)
            }
            Shape::Enum(variants) if packed_size(info).is_some() => {
                (NumberType::U32, (variants.len() as u64).checked_sub(1))
            }
            Shape::Array(element, length) => {
                return (0..length).try_for_each(|_| self.add(element(), scale));
            }
            Shape::Newtype(_) | Shape::Struct(_) => return self.add_fields(info, scale),
            _ => return None,
        };
        self.list.push(Scalar { offset: self.size, ty, scale, greatest });
        self.size += packed_size(info)?;
        Some(())
    }

    fn add_fields(&mut self, info: &TypeInfo, scale: Scale) -> Option<()> {
        for field in info.fields() {
            if field.is_private {
                self.has_private_fields = true;
                self.size += packed_size(field.type_info()).unwrap_or(0);
            } else {
                self.add(field.type_info(), scale.within(field))?;
            }
        }
        Some(())
    }

    /// Whether a packed value gives all of its words, and takes them, with no reference among them.
    #[inline]
    pub(super) fn is_direct(&self) -> bool {
        self.is_direct
    }

    /// Whether `new` is valid if `old` is, and has the same references and the same size.
    #[inline]
    pub(super) fn allow(&self, old: &[u64], new: &[u64]) -> bool {
        if self.takes_any_words {
            return true;
        }
        let is_allowed = |((old, new), scalar): ((&u64, &u64), &Scalar)| {
            old == new || scalar.greatest.is_some_and(|greatest| *new <= greatest)
        };
        let fixed = self.list.len().min(old.len());
        old.iter().zip(new).zip(&self.list).all(is_allowed)
            && are_alike(&old[fixed..], &new[fixed..])
    }

    /// For a [direct](Self::is_direct) type.
    #[inline]
    pub(super) fn words(&self, packed: &[u8]) -> impl Iterator<Item = u64> {
        self.list.iter().map(|scalar| scalar.word(packed))
    }

    /// The reverse of [`words`](Self::words), for valid ones. Private and skipped fields stay.
    #[inline]
    pub(super) fn write(&self, words: &[u64], value: &mut dyn AnyComponent, packed: &mut Vec<u8>) {
        packed.resize(self.size, 0);
        if self.has_private_fields {
            value.pack_into(&mut Packer(packed));
        }
        for (scalar, &word) in self.list.iter().zip(words) {
            scalar.write(word, packed);
        }
        value.unpack_from(&mut Unpacker(packed));
    }
}

impl Scalar {
    #[inline]
    fn word(&self, packed: &[u8]) -> u64 {
        let bytes = &packed[self.offset..];
        macro_rules! read {
            ($($variant:ident $type:ident $wide:ident;)*) => {
                match self.ty {
                    $(NumberType::$variant => {
                        Number::$wide($type::from_ne_bytes(*bytes.first_chunk().expect("it lies in the value")) as _)
                    })*
                }
            };
        }
        self.scale.word_of(read! {
            F32 f32 F32; F64 f64 F64;
            U8 u8 Unsigned; U16 u16 Unsigned; U32 u32 Unsigned; U64 u64 Unsigned; U128 u128 Unsigned; Usize usize Unsigned;
            I8 i8 Signed; I16 i16 Signed; I32 i32 Signed; I64 i64 Signed; I128 i128 Signed; Isize isize Signed;
        })
    }

    /// The reverse of [`word`](Self::word).
    #[inline]
    fn write(&self, word: u64, packed: &mut [u8]) {
        match self.ty {
            NumberType::F32 => self.put(self.scale.f32_of(word).to_ne_bytes(), packed),
            NumberType::F64 => self.put(self.scale.f64_of(word).to_ne_bytes(), packed),
            NumberType::U8 | NumberType::I8 => self.put([word as u8], packed),
            NumberType::U16 | NumberType::I16 => self.put((word as u16).to_ne_bytes(), packed),
            NumberType::U32 | NumberType::I32 => self.put((word as u32).to_ne_bytes(), packed),
            NumberType::U64 | NumberType::I64 => self.put(word.to_ne_bytes(), packed),
            NumberType::Usize | NumberType::Isize => {
                self.put((word as usize).to_ne_bytes(), packed)
            }
            NumberType::U128 | NumberType::I128 => unreachable!("it has more than one word"),
        }
    }

    #[inline]
    fn put<const SIZE: usize>(&self, bytes: [u8; SIZE], packed: &mut [u8]) {
        *packed[self.offset..].first_chunk_mut().expect("it lies in the value") = bytes;
    }
}
