//! What belongs at a place of a scene that may be half typed.

use std::borrow::Cow;

use vixen_ecs::__dynamic::{Fields, Hint, LeafType, Shape, Style, path};
use vixen_ecs::{ComponentInfo, FieldInfo, TypeInfo, registry};

use crate::contents::Name;
use crate::diagnostic::Span;
use crate::document::WrittenEntity;
use crate::syntax::sketch::{Level, Step, Walker, content};
use crate::syntax::trivia::indent_of;

/// How many brackets are open in the list of entities, and in one of its rows.
pub(super) const IN_THE_LIST: usize = 2;
pub(super) const IN_A_ROW: usize = 3;
/// Nothing deeper has a meaning here, which bounds the work for each token.
const DEEPEST: usize = 64;

pub(super) fn walk(text: &str) -> Walker<'_> {
    Walker::new(text, starts_a_row)
}

/// A row that is not closed ends where a line that is indented no further starts another.
fn starts_a_row(text: &str, start: usize, levels: &[Level]) -> Option<usize> {
    let (_, indent) = indent_of(text, start)?;
    let (_, of_the_last) = indent_of(text, levels.get(IN_THE_LIST)?.start)?;
    let first = text[start..].strip_prefix('(')?.trim_start();
    let has_key = |key: &&str| first.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
    (indent.len() <= of_the_last.len() && WrittenEntity::KEYS.iter().any(has_key))
        .then_some(IN_THE_LIST)
}

/// A kind of value.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Unknown,
    Scene,
    Rows,
    Row,
    OwnId,
    /// That of a parent.
    Id,
    PartId,
    Kind,
    Prefab,
    Flag,
    Components,
    Resources,
    Sets,
    /// A list of the names of components, and one of those.
    Names,
    Name,
    /// The map of an isotope or of a relation.
    Keyed(&'static ComponentInfo),
    Value(&'static TypeInfo),
}

/// What the keys of a group are.
#[derive(Clone, Copy)]
pub(super) enum Keys {
    None,
    OfScene,
    OfRow,
    Components,
    Resources,
    Paths,
    Of(&'static ComponentInfo),
    Fields(Fields),
    /// Those of a map.
    Values(&'static TypeInfo),
}

impl Keys {
    pub(super) fn are_of_the_format(self) -> bool {
        matches!(self, Self::OfScene | Self::OfRow)
    }
}

#[derive(Clone)]
pub(super) struct Meaning {
    pub(super) slot: Slot,
    /// Such as `Light.colour.x`, within a component or a resource.
    pub(super) path: String,
    pub(super) component: Option<&'static ComponentInfo>,
    /// The last field on the way, and the type that has it.
    pub(super) field: Option<(&'static FieldInfo, &'static TypeInfo)>,
    pub(super) hint: Option<Hint>,
}

/// The type whose children the items of a bracket are, and its fields if it has any.
fn group_of(
    mut info: &'static TypeInfo,
    name: Option<&str>,
) -> (&'static TypeInfo, Option<Fields>) {
    for _ in 0..DEEPEST {
        let is_its_own = match info.shape {
            Shape::Opt(_) => name == Some("Some"),
            Shape::Newtype(field) => {
                name == Some(info.name) || matches!(field.type_info().shape, Shape::Leaf(_))
            }
            _ => true,
        };
        match info.wrapped() {
            Some(inner) if !is_its_own => info = inner,
            _ => break,
        }
    }
    let fields = match info.shape {
        Shape::Struct(fields) => Some(fields),
        Shape::Enum(variants) => {
            name.and_then(|name| info.variant(name)).map(|index| variants[index].fields)
        }
        _ => None,
    };
    (info, fields)
}

impl Meaning {
    /// That of the value of the last level's item.
    pub(super) fn of(text: &str, levels: &[Level]) -> Self {
        let slot = if levels.len() > DEEPEST { Slot::Unknown } else { Slot::Scene };
        let mut meaning =
            Self { slot, path: String::new(), component: None, field: None, hint: None };
        for level in levels.iter().take(DEEPEST) {
            meaning.enter(text, level);
        }
        meaning
    }

    /// What the keys are, if this is the group of `level`.
    pub(super) fn keys(&self, text: &str, level: &Level) -> Keys {
        let name = level.name.clone().map(|name| content(&text[name]));
        match (self.slot, level.bracket) {
            (Slot::Scene, b'(') => Keys::OfScene,
            (Slot::Row, b'(') => Keys::OfRow,
            (Slot::Components, b'{') => Keys::Components,
            (Slot::Resources, b'{') => Keys::Resources,
            (Slot::Sets, b'{') => Keys::Paths,
            (Slot::Keyed(info), b'{') => Keys::Of(info),
            (Slot::Value(info), bracket) => match group_of(info, name.as_deref()) {
                (_, Some(fields)) if fields.style == Style::Named && bracket == b'(' => {
                    Keys::Fields(fields)
                }
                (map, _) if bracket == b'{' => map.key().map_or(Keys::None, Keys::Values),
                _ => Keys::None,
            },
            _ => Keys::None,
        }
    }

    fn enter(&mut self, text: &str, level: &Level) {
        let name = level.name.clone().map(|name| content(&text[name]));
        let key = level.key.clone().map(|key| content(&text[key]));
        let slot = match (self.slot, key.as_deref()) {
            (Slot::Value(info), _) => self.enter_value(info, text, level),
            (slot, None) if name.as_deref() == Some("Some") => Some(slot),
            (Slot::Scene, Some("entities")) => Some(Slot::Rows),
            (Slot::Scene, Some("resources")) => Some(Slot::Resources),
            (Slot::Rows, _) => Some(Slot::Row),
            (Slot::Row, Some(key)) => slot_in_a_row(key),
            (Slot::Names, _) => Some(Slot::Name),
            (Slot::Components, Some(name)) => self.enter_component(registry().get(name).ok()),
            (Slot::Resources, Some(name)) => self.enter_component(registry().resource(name).ok()),
            (Slot::Keyed(info), Some(key)) => {
                self.path += &format!("[{}]", path::spell_id(key));
                Some(Slot::Value(info.type_info()))
            }
            (Slot::Sets, Some(path)) => self.enter_path(path),
            _ => None,
        };
        self.slot = slot.unwrap_or(Slot::Unknown);
    }

    fn enter_component(&mut self, info: Option<&'static ComponentInfo>) -> Option<Slot> {
        let info = info?;
        self.component = Some(info);
        info.name().clone_into(&mut self.path);
        Some(if info.component_type().is_keyed() {
            Slot::Keyed(info)
        } else {
            Slot::Value(info.type_info())
        })
    }

    fn enter_field(&mut self, owner: &'static TypeInfo, field: &'static FieldInfo) -> Option<Slot> {
        self.field = Some((field, owner));
        self.hint = field.hint.or(self.hint);
        self.path.extend([".", field.name()]);
        Some(Slot::Value(field.type_info()))
    }

    fn enter_value(&mut self, info: &'static TypeInfo, text: &str, level: &Level) -> Option<Slot> {
        let name = level.name.clone().map(|name| content(&text[name]));
        let (info, fields) = group_of(info, name.as_deref());
        let key = level.key.clone().map(|key| &text[key]);
        if let Some(fields) = fields {
            let index = match key {
                Some(key) => fields.position(&content(key))?,
                None if fields.style == Style::Named => return None,
                None => level.index,
            };
            return self.enter_field(info, fields.list.get(index)?);
        }
        match info.shape {
            Shape::Leaf(LeafType::Foreign(_)) => return Some(Slot::Value(info)),
            Shape::Newtype(_) | Shape::Opt(_) => return info.wrapped().map(Slot::Value),
            Shape::Map(..) => self.path += &format!("[{}]", key?),
            _ => self.path += &format!("[{}]", level.index),
        }
        info.element().map(Slot::Value)
    }

    /// For a key of `set`.
    pub(super) fn enter_path(&mut self, whole: &str) -> Option<Slot> {
        let (name, fields) = Name::split(whole).ok()?;
        let component = registry().of(name.ty()?)?;
        self.component = Some(component);
        self.path = name.to_string();
        let mut info = component.type_info();
        for segment in path::segments(fields) {
            let owner = info.unwrapped();
            let is_it =
                |field: &&FieldInfo| field.name() == segment || field.aliases.contains(&segment);
            info = match owner.fields().iter().find(is_it) {
                Some(field) => self.enter_field(owner, field).map(|_| field.type_info())?,
                None => owner.element()?,
            };
        }
        whole.clone_into(&mut self.path);
        Some(Slot::Value(info))
    }

    /// Whether a text here is an id.
    pub(super) fn takes_an_id(&self) -> bool {
        match self.slot {
            Slot::OwnId | Slot::Id | Slot::PartId => true,
            Slot::Value(info) => is_a_reference(info),
            _ => false,
        }
    }
}

/// A `Foreign` may hold one anywhere.
pub(super) fn is_a_reference(info: &TypeInfo) -> bool {
    matches!(info.unwrapped().shape, Shape::Leaf(LeafType::Entity(_) | LeafType::Foreign(_)))
}

pub(super) fn slot_in_a_row(key: &str) -> Option<Slot> {
    Some(match key {
        "id" => Slot::OwnId,
        "parent" => Slot::Id,
        "part" => Slot::PartId,
        "kind" => Slot::Kind,
        "prefab" => Slot::Prefab,
        "disabled" | "removed" => Slot::Flag,
        "components" => Slot::Components,
        "set" => Slot::Sets,
        "disabled_components" | "remove" => Slot::Names,
        _ => return None,
    })
}

/// A place in a text, outside its comments.
pub(super) struct Cursor<'t> {
    pub(super) text: &'t str,
    pub(super) offset: usize,
    /// The word, number or text that it touches.
    pub(super) atom: Option<Span>,
    /// Whether a colon follows that.
    pub(super) is_on_a_key: bool,
    /// It has passed the atom.
    pub(super) walker: Walker<'t>,
}

impl<'t> Cursor<'t> {
    pub(super) fn at(text: &'t str, offset: usize) -> Option<Self> {
        let mut cursor = Self { text, offset, atom: None, is_on_a_key: false, walker: walk(text) };
        let is_reached =
            |(start, is_atom): (usize, bool)| start < offset || start == offset && is_atom;
        while cursor.walker.peek().is_some_and(is_reached) {
            let (span, is_key) = match cursor.walker.next()? {
                Step::Key(span) => (span, true),
                Step::Atom(span) => (span, false),
                Step::Closed(..) | Step::Other => continue,
            };
            if offset <= span.end {
                cursor.atom = Some(span);
                cursor.is_on_a_key = is_key;
                return Some(cursor);
            }
        }
        if cursor.walker.is_in_a_comment(offset) { None } else { Some(cursor) }
    }

    pub(super) fn levels(&self) -> &[Level] {
        &self.walker.levels
    }

    /// That of the value which it is in, or whose key it is on.
    pub(super) fn meaning(&self) -> Meaning {
        Meaning::of(self.text, self.levels())
    }

    /// Those of the group that it is in, and the meaning of that.
    pub(super) fn keys(&self) -> (Keys, Meaning) {
        keys_of(self.text, self.levels())
    }

    pub(super) fn content(&self) -> Option<Cow<'t, str>> {
        Some(content(&self.text[self.atom.clone()?]))
    }
}

pub(super) fn keys_of(text: &str, levels: &[Level]) -> (Keys, Meaning) {
    let group = Meaning::of(text, &levels[..levels.len().saturating_sub(1)]);
    (levels.last().map_or(Keys::None, |level| group.keys(text, level)), group)
}
