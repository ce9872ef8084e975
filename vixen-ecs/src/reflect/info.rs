//! The description of a reflected type.

use std::any::TypeId;
use std::{fmt, slice};

use super::{NumberType, Reflect};

/// The description of a [`Reflect`](trait@crate::Reflect) type, for building an editor.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// struct Lamp {
///     /// In metres.
///     range: f32,
/// }
///
/// let range = &vixen_ecs::registry().get("Lamp")?.type_info().fields()[0];
/// assert_eq!((range.name(), range.docs()), ("range", "In metres."));
/// assert_eq!(range.type_info().to_string(), "f32");
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
pub struct TypeInfo {
    #[doc(hidden)]
    pub id: TypeId,
    #[doc(hidden)]
    pub size: usize,
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub aliases: &'static [&'static str],
    #[doc(hidden)]
    pub docs: &'static str,
    /// The file and the line that declare it, as the compiler names those. `None` for Vixen's own.
    #[doc(hidden)]
    pub source: Option<(&'static str, u32)>,
    #[doc(hidden)]
    pub is_replicated: bool,
    /// Whether it has a `skip` field of its own.
    #[doc(hidden)]
    pub skips: bool,
    #[doc(hidden)]
    pub shape: Shape,
    /// Says whether there is a declared default, without evaluating it.
    #[doc(hidden)]
    pub default: fn() -> Option<MakeDefault>,
}

#[doc(hidden)]
pub type MakeDefault = fn() -> Box<dyn Reflect>;

/// What a field's attributes tell an editor. No load consults it.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Hint {
    Colour,
    /// The least and the greatest of each number in the field.
    Range(f64, f64),
    /// A text names a file, whose path from the project's root is this with the text for `{}`.
    File(&'static str),
}

/// A function, because a type may contain a list of itself.
type InfoFn = fn() -> &'static TypeInfo;

#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Shape {
    Leaf(LeafType),
    /// A tuple struct of one field.
    Newtype(&'static FieldInfo),
    Struct(Fields),
    Enum(&'static [VariantInfo]),
    Array(InfoFn, usize),
    List(InfoFn),
    Opt(InfoFn),
    /// Of keys, and of values.
    Map(InfoFn, InfoFn),
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum LeafType {
    Bool,
    Char,
    Number(NumberType),
    Text,
    Entity(Option<KindId>),
    /// It gives the name of the type inside.
    Foreign(fn() -> &'static str),
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct KindId {
    pub name: &'static str,
    pub type_id: TypeId,
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Fields {
    pub style: Style,
    pub list: &'static [FieldInfo],
    /// The names of old fields, which are read and dropped.
    pub retired: &'static [&'static str],
}

/// How fields are written in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Style {
    Named,
    Tuple,
    /// Written by position, and read by position or by name.
    Vector,
}

/// A field of a struct or of a variant. The fields of a tuple are named `0`, `1` and so on.
pub struct FieldInfo {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub aliases: &'static [&'static str],
    #[doc(hidden)]
    pub docs: &'static str,
    #[doc(hidden)]
    pub info: InfoFn,
    #[doc(hidden)]
    pub hint: Option<Hint>,
    /// These two say how it is replicated.
    #[doc(hidden)]
    pub is_private: bool,
    #[doc(hidden)]
    pub precision: Option<f64>,
}

/// A variant of an enum.
pub struct VariantInfo {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub aliases: &'static [&'static str],
    #[doc(hidden)]
    pub docs: &'static str,
    #[doc(hidden)]
    pub fields: Fields,
}

impl TypeInfo {
    /// The value of its `DefaultComponent`, if it is one.
    #[doc(hidden)]
    pub fn declared_default(&self) -> Option<Box<dyn Reflect>> {
        (self.default)().map(|make| make())
    }

    /// Whether it is one of glam's, whose four numbers mean nothing apart.
    #[doc(hidden)]
    pub fn is_quaternion(&self) -> bool {
        let is_vector =
            matches!(self.shape, Shape::Struct(fields) if fields.style == Style::Vector);
        is_vector && matches!(self.name, "Quat" | "DQuat")
    }

    pub(crate) const fn builtin<T: 'static>(name: &'static str, shape: Shape) -> Self {
        let id = TypeId::of::<T>();
        let size = size_of::<T>();
        Self {
            id,
            size,
            name,
            aliases: &[],
            docs: "",
            source: None,
            is_replicated: false,
            skips: false,
            shape,
            default: || None,
        }
    }

    /// The type's doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// The fields of a struct, a tuple or a vector, without the skipped ones; otherwise none.
    pub fn fields(&self) -> &'static [FieldInfo] {
        match self.shape {
            Shape::Struct(fields) => fields.list,
            Shape::Newtype(field) => slice::from_ref(field),
            Shape::Leaf(_)
            | Shape::Enum(_)
            | Shape::Array(..)
            | Shape::List(_)
            | Shape::Opt(_)
            | Shape::Map(..) => &[],
        }
    }

    /// The variants of an enum; otherwise none.
    pub fn variants(&self) -> &'static [VariantInfo] {
        if let Shape::Enum(variants) = self.shape { variants } else { &[] }
    }

    /// What an array, a `List` or an `Opt` holds, or the values of a `Map`.
    pub fn element(&self) -> Option<&'static TypeInfo> {
        match self.shape {
            Shape::Array(element, _)
            | Shape::List(element)
            | Shape::Opt(element)
            | Shape::Map(_, element) => Some(element()),
            Shape::Leaf(_) | Shape::Newtype(_) | Shape::Struct(_) | Shape::Enum(_) => None,
        }
    }

    /// The keys of a `Map`.
    pub fn key(&self) -> Option<&'static TypeInfo> {
        if let Shape::Map(key, _) = self.shape { Some(key()) } else { None }
    }

    /// What a number's type holds, in words.
    #[doc(hidden)]
    pub fn range(&self) -> String {
        let Shape::Leaf(LeafType::Number(ty)) = self.shape else { return String::new() };
        ty.range() + if self.name.starts_with("NonZero") { ", but not 0" } else { "" }
    }

    /// The type of every child and key that a value can have.
    #[doc(hidden)]
    pub fn inner_types(&self) -> impl Iterator<Item = &'static TypeInfo> + use<> {
        let in_variants = self.variants().iter().flat_map(VariantInfo::fields);
        self.fields()
            .iter()
            .chain(in_variants)
            .map(FieldInfo::type_info)
            .chain(self.element())
            .chain(self.key())
    }

    /// What a newtype or an `Opt` holds, and may be written as.
    #[doc(hidden)]
    #[inline]
    pub fn wrapped(&self) -> Option<&'static TypeInfo> {
        match self.shape {
            Shape::Newtype(field) => Some(field.type_info()),
            Shape::Opt(inner) => Some(inner()),
            Shape::Leaf(_)
            | Shape::Struct(_)
            | Shape::Enum(_)
            | Shape::Array(..)
            | Shape::List(_)
            | Shape::Map(..) => None,
        }
    }

    /// The type inside all of its newtypes and `Opt`s.
    #[doc(hidden)]
    pub fn unwrapped(&self) -> &Self {
        self.wrapped().map_or(self, Self::unwrapped)
    }

    /// The index of the variant with this name or alias.
    #[doc(hidden)]
    pub fn variant(&self, name: &str) -> Option<usize> {
        let mut variants = self.variants().iter();
        variants.position(|variant| variant.name == name || variant.aliases.contains(&name))
    }

    /// The kind that a `Handle` asks for.
    #[doc(hidden)]
    pub fn handle_kind(&self) -> Option<KindId> {
        if let Shape::Leaf(LeafType::Entity(kind)) = self.shape { kind } else { None }
    }
}

impl Fields {
    pub(crate) const fn builtin(style: Style, list: &'static [FieldInfo]) -> Self {
        Self { style, list, retired: &[] }
    }

    /// The index of the field with this name or alias.
    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|field| field.name == name || field.aliases.contains(&name))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.list.iter().map(|field| field.name)
    }
}

impl FieldInfo {
    pub(crate) const fn builtin(name: &'static str, info: InfoFn) -> Self {
        Self { name, aliases: &[], docs: "", info, hint: None, is_private: false, precision: None }
    }

    /// Its name in files and paths.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// Its type.
    pub fn type_info(&self) -> &'static TypeInfo {
        (self.info)()
    }
}

impl VariantInfo {
    /// Its name in files.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// Its fields, without the skipped ones.
    pub fn fields(&self) -> &'static [FieldInfo] {
        self.fields.list
    }
}

/// The type's name, as in `List<Step>`.
impl fmt::Display for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Array(element, len) => write!(f, "[{}; {len}]", element()),
            Shape::List(element) | Shape::Opt(element) => write!(f, "{}<{}>", self.name, element()),
            Shape::Map(key, value) => write!(f, "Map<{}, {}>", key(), value()),
            Shape::Leaf(LeafType::Foreign(name)) => write!(f, "Foreign<{}>", name()),
            Shape::Leaf(LeafType::Entity(Some(kind))) => write!(f, "Handle<{}>", kind.name),
            Shape::Struct(fields) if self.name.is_empty() => {
                let types: Vec<_> = fields.list.iter().map(|f| f.type_info().to_string()).collect();
                write!(f, "({})", types.join(", "))
            }
            Shape::Leaf(_) | Shape::Newtype(_) | Shape::Struct(_) | Shape::Enum(_) => {
                f.write_str(self.name)
            }
        }
    }
}

impl fmt::Debug for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for FieldInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.type_info())
    }
}

impl fmt::Debug for VariantInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
