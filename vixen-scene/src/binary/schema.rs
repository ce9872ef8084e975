//! The names and types that a column was written with.

use std::any::TypeId;
use std::fmt;

use vixen_ecs::__dynamic::{
    ComponentType, Fields, KeyShape, LeafType, Number, NumberType, Shape, Style, walk,
};
use vixen_ecs::TypeInfo;

use super::container::{Content, Input, push_count, push_index, push_text};

#[derive(PartialEq)]
pub(super) struct Schema<'a> {
    pub(super) keys: Option<KeySchema<'a>>,
    /// The first is the component's. Types name each other by index, so they may be recursive.
    pub(super) types: Vec<Type<'a>>,
}

#[derive(PartialEq)]
pub(super) enum KeySchema<'a> {
    /// A key is the distance from this.
    Integer(i64),
    Named(Vec<&'a str>),
    Targets,
}

#[derive(PartialEq)]
pub(super) enum Type<'a> {
    Bool,
    Char,
    Text,
    Entity,
    Number(Numeral),
    Struct(FieldSchemas<'a>),
    Enum(Vec<(&'a str, FieldSchemas<'a>)>),
    Array(usize, usize),
    List(usize),
    Opt(usize),
    Map(usize, usize),
    Foreign,
}

/// Fields. Those that go by position have empty names.
#[derive(PartialEq)]
pub(super) struct FieldSchemas<'a> {
    pub(super) is_newtype: bool,
    pub(super) list: Vec<(&'a str, usize)>,
}

/// A number's form in the file: `u`, `i` or `f`, and its width in bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Numeral(u8, u8);

impl Numeral {
    #[inline]
    pub(super) fn of(number: NumberType) -> Self {
        use NumberType::*;
        let class = match number {
            F32 | F64 => b'f',
            I8 | I16 | I32 | I64 | I128 | Isize => b'i',
            U8 | U16 | U32 | U64 | U128 | Usize => b'u',
        };
        let width = match number {
            U8 | I8 => 1,
            U16 | I16 => 2,
            U32 | I32 | F32 => 4,
            U64 | I64 | F64 | Usize | Isize => 8,
            U128 | I128 => 16,
        };
        Self(class, width)
    }

    #[inline]
    pub(super) fn push(self, out: &mut Vec<u8>, number: Number) {
        let bits = match number {
            Number::F32(number) => number.to_bits().into(),
            Number::F64(number) => number.to_bits().into(),
            Number::Signed(_) | Number::Unsigned(_) => number.identity(),
        };
        out.extend(&bits.to_le_bytes()[..self.1.into()]);
    }

    #[inline]
    pub(super) fn read(self, input: &mut Input<'_>) -> Option<Number> {
        let mut bytes = [0; 16];
        bytes.get_mut(..self.1.into())?.copy_from_slice(input.bytes(self.1.into())?);
        let bits = u128::from_le_bytes(bytes);
        let unused = 128 - 8 * self.1;
        Some(match self {
            Self(b'f', 4) => Number::F32(f32::from_bits(bits as u32)),
            Self(b'f', 8) => Number::F64(f64::from_bits(bits as u64)),
            Self(b'i', 1 | 2 | 4 | 8 | 16) => Number::Signed((bits << unused) as i128 >> unused),
            Self(b'u', 1 | 2 | 4 | 8 | 16) => Number::Unsigned(bits),
            _ => return None,
        })
    }
}

/// As Rust spells it.
impl fmt::Display for Numeral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(self.0), 8 * u32::from(self.1))
    }
}

/// Whether this machine holds the type's numbers as the file does, so that a column of nothing
/// else can be copied.
pub(super) fn has_native_numbers(ty: &ComponentType) -> bool {
    let has_other_width = |info: &TypeInfo| matches!(info.shape, Shape::Leaf(LeafType::Number(ty)) if usize::from(Numeral::of(ty).1) != info.size);
    cfg!(target_endian = "little")
        && ty.info.is_some_and(|info| !walk::can_contain(info, has_other_width))
}

/// Numbers types in the order in which they are met.
struct Numbering(Vec<(TypeId, &'static TypeInfo)>);

impl Numbering {
    fn index(&mut self, info: &'static TypeInfo) -> usize {
        self.0.iter().position(|&(id, _)| id == info.id).unwrap_or_else(|| {
            self.0.push((info.id, info));
            self.0.len() - 1
        })
    }

    fn members(&mut self, fields: Fields) -> FieldSchemas<'static> {
        let name = |name| if fields.style == Style::Named { name } else { "" };
        let list = fields
            .list
            .iter()
            .map(|field| (name(field.name()), self.index(field.type_info())))
            .collect();
        FieldSchemas { is_newtype: false, list }
    }

    fn describe(&mut self, info: &TypeInfo) -> Type<'static> {
        match info.shape {
            Shape::Leaf(LeafType::Bool) => Type::Bool,
            Shape::Leaf(LeafType::Char) => Type::Char,
            Shape::Leaf(LeafType::Text) => Type::Text,
            Shape::Leaf(LeafType::Entity(_)) => Type::Entity,
            Shape::Leaf(LeafType::Number(number)) => Type::Number(Numeral::of(number)),
            Shape::Newtype(field) => Type::Struct(FieldSchemas {
                is_newtype: true,
                list: vec![("", self.index(field.type_info()))],
            }),
            Shape::Struct(fields) => Type::Struct(self.members(fields)),
            Shape::Enum(variants) => Type::Enum(
                variants
                    .iter()
                    .map(|variant| (variant.name(), self.members(variant.fields)))
                    .collect(),
            ),
            Shape::Array(element, len) => Type::Array(self.index(element()), len),
            Shape::List(element) => Type::List(self.index(element())),
            Shape::Opt(inner) => Type::Opt(self.index(inner())),
            Shape::Map(key, value) => Type::Map(self.index(key()), self.index(value())),
            Shape::Leaf(LeafType::Foreign(_)) => Type::Foreign,
        }
    }
}

/// Reads a count, and then as many things.
fn read_list<'a, T>(
    input: &mut Input<'a>,
    mut read: impl FnMut(&mut Input<'a>) -> Option<T>,
) -> Option<Vec<T>> {
    (0..input.count()?).map(|_| read(input)).collect()
}

fn push_list<T>(out: &mut Vec<u8>, list: &[T], push: impl Fn(&mut Vec<u8>, &T)) {
    push_count(out, list.len());
    list.iter().for_each(|item| push(out, item));
}

impl<'a> Schema<'a> {
    pub(super) fn of(ty: &ComponentType) -> Option<Self> {
        let mut numbering = Numbering(Vec::new());
        let mut types = Vec::new();
        numbering.index(ty.info?);
        while let Some(&(_, info)) = numbering.0.get(types.len()) {
            types.push(numbering.describe(info));
        }
        let keys = ty.key_shape().map(|shape| match shape {
            KeyShape::Integer(range) => KeySchema::Integer(*range.start() as i64),
            KeyShape::Named(names) => KeySchema::Named(names.iter().map(|key| key.name).collect()),
        });
        Some(Self { keys: keys.or(ty.relation().map(|_| KeySchema::Targets)), types })
    }

    pub(super) fn push(&self, out: &mut Vec<u8>) {
        match &self.keys {
            None | Some(KeySchema::Targets) => {}
            Some(KeySchema::Integer(start)) => {
                out.extend([0].into_iter().chain(start.to_le_bytes()))
            }
            Some(KeySchema::Named(names)) => {
                out.push(1);
                push_list(out, names, |out, name| push_text(out, name));
            }
        }
        push_list(out, &self.types, |out, ty| ty.push(out));
    }

    pub(super) fn read(mut input: Input<'a>, content: Content) -> Option<Self> {
        let keys = if content != Content::Isotope {
            if content == Content::Relation { Some(KeySchema::Targets) } else { None }
        } else if input.flag()? {
            Some(KeySchema::Named(read_list(&mut input, Input::text)?))
        } else {
            Some(KeySchema::Integer(i64::from_le_bytes(input.read()?)))
        };
        let types = read_list(&mut input, Type::read)?;
        if input.0.is_empty() { Some(Self { keys, types }) } else { None }
    }
}

impl<'a> Type<'a> {
    fn push(&self, out: &mut Vec<u8>) {
        match self {
            Self::Bool => out.push(b'b'),
            Self::Char => out.push(b'c'),
            Self::Text => out.push(b't'),
            Self::Entity => out.push(b'e'),
            Self::Foreign => out.push(b'F'),
            Self::Map(key, value) => {
                out.push(b'M');
                [*key, *value].into_iter().for_each(|index| push_index(out, index));
            }
            Self::Number(Numeral(class, width)) => out.extend([class, width]),
            Self::Struct(members) => {
                out.push(b'S');
                members.push(out);
            }
            Self::Enum(variants) => {
                out.push(b'E');
                push_list(out, variants, |out, (name, members)| {
                    push_text(out, name);
                    members.push(out);
                });
            }
            Self::Array(element, len) => {
                out.push(b'A');
                push_index(out, *element);
                push_count(out, *len);
            }
            Self::List(inner) | Self::Opt(inner) => {
                out.push(if matches!(self, Self::List(_)) { b'L' } else { b'O' });
                push_index(out, *inner);
            }
        }
    }

    fn read(input: &mut Input<'a>) -> Option<Self> {
        Some(match input.read::<u8>()? {
            b'b' => Self::Bool,
            b'c' => Self::Char,
            b't' => Self::Text,
            b'e' => Self::Entity,
            class @ (b'u' | b'i' | b'f') => Self::Number(Numeral(class, input.read()?)),
            b'S' => Self::Struct(FieldSchemas::read(input)?),
            b'E' => Self::Enum(read_list(input, |input| {
                Some((input.text()?, FieldSchemas::read(input)?))
            })?),
            b'A' => Self::Array(input.index()?, u64::from_le_bytes(input.read()?).try_into().ok()?),
            b'F' => Self::Foreign,
            b'M' => Self::Map(input.index()?, input.index()?),
            b'L' => Self::List(input.index()?),
            b'O' => Self::Opt(input.index()?),
            _ => return None,
        })
    }
}

impl<'a> FieldSchemas<'a> {
    fn push(&self, out: &mut Vec<u8>) {
        out.push(self.is_newtype.into());
        push_list(out, &self.list, |out, &(name, ty)| {
            push_text(out, name);
            push_index(out, ty);
        });
    }

    fn read(input: &mut Input<'a>) -> Option<Self> {
        Some(Self {
            is_newtype: input.flag()?,
            list: read_list(input, |input| Some((input.text()?, input.index()?)))?,
        })
    }
}
