//! The words of a type that is nothing but numbers, read and written straight in its memory.

use vixen_ecs::__dynamic::{ComponentType, LeafType, Number, NumberType, Shape, Values};
use vixen_ecs::TypeInfo;

use super::scale::Scale;

pub(super) struct PlainNumber {
    offset: usize,
    ty: NumberType,
    scale: Scale,
}

impl PlainNumber {
    /// Those that are sent, if the type is nothing but numbers of at most one word.
    pub(super) fn all_of(ty: &'static ComponentType) -> Option<Vec<Self>> {
        Values::new(ty).as_plain_bytes()?;
        let mut numbers = Vec::new();
        list_numbers(ty.info?, 0, Scale::EXACT, &mut numbers)?;
        Some(numbers)
    }

    /// From the memory of its value.
    #[inline]
    pub(super) fn word(&self, value: &[u8]) -> u64 {
        let bytes = &value[self.offset..];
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
    pub(super) fn write(&self, word: u64, value: &mut [u8]) {
        match self.ty {
            NumberType::F32 => self.put(self.scale.f32_of(word).to_ne_bytes(), value),
            NumberType::F64 => self.put(self.scale.f64_of(word).to_ne_bytes(), value),
            NumberType::U8 | NumberType::I8 => self.put([word as u8], value),
            NumberType::U16 | NumberType::I16 => self.put((word as u16).to_ne_bytes(), value),
            NumberType::U32 | NumberType::I32 => self.put((word as u32).to_ne_bytes(), value),
            NumberType::U64 | NumberType::I64 => self.put(word.to_ne_bytes(), value),
            NumberType::Usize | NumberType::Isize => self.put((word as usize).to_ne_bytes(), value),
            NumberType::U128 | NumberType::I128 => unreachable!("it has more than one word"),
        }
    }

    #[inline]
    fn put<const SIZE: usize>(&self, bytes: [u8; SIZE], value: &mut [u8]) {
        *value[self.offset..].first_chunk_mut().expect("it lies in the value") = bytes;
    }
}

/// The numbers of a plain value follow one another, so their sizes give their places.
fn list_numbers(
    info: &TypeInfo,
    mut offset: usize,
    scale: Scale,
    numbers: &mut Vec<PlainNumber>,
) -> Option<()> {
    match info.shape {
        Shape::Leaf(LeafType::Number(ty)) if info.size <= size_of::<u64>() => {
            numbers.push(PlainNumber { offset, ty, scale })
        }
        Shape::Array(element, length) => {
            for index in 0..length {
                list_numbers(element(), offset + index * element().size, scale, numbers)?;
            }
        }
        Shape::Newtype(_) | Shape::Struct(_) => {
            for field in info.fields() {
                if !field.is_private {
                    list_numbers(field.type_info(), offset, scale.within(field), numbers)?;
                }
                offset += field.type_info().size;
            }
        }
        _ => return None,
    }
    Some(())
}
